"""The binary USD writer, for still surfaces and for point caches."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, UsdShade, Vt

from sim_core.export.materials import get_surface_finish
from sim_core.render import Surface, get_atlas_path, parse_linear_color

VALUE_TYPES = Sdf.ValueTypeNames
DEFAULT_FRAME_RATE = 25  # frames per second


def to_usd(frames: Sequence[Sequence[Surface]], frame_rate: float = DEFAULT_FRAME_RATE) -> bytes:
    """Return a USDC file in meters, with +Y up, that plays `frames` at `frame_rate` per second.

    Every frame must have the same surfaces, and only their vertices may differ.
    """
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.SetTimeCodesPerSecond(frame_rate)
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(len(frames) - 1)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, "/outfit").GetPrim())
    for index, surface_frames in enumerate(zip(*frames, strict=True)):
        mesh = _define_mesh(stage, surface_frames, index)
        binding = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim())
        binding.Bind(_define_material(stage, surface_frames[0], index))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "cache.usdc"
        stage.GetRootLayer().Export(str(path))
        return path.read_bytes()


def _define_mesh(stage: Usd.Stage, surface_frames: Sequence[Surface], index: int) -> UsdGeom.Mesh:
    """Add the mesh of surface number `index`. Its points are time samples if it has many frames."""
    surface = surface_frames[0]
    mesh = UsdGeom.Mesh.Define(stage, f"/outfit/{Tf.MakeValidIdentifier(surface.name)}_{index}")
    mesh.GetPrim().SetDisplayName(surface.name)
    mesh.CreateFaceVertexIndicesAttr(_to_int_array(surface.faces))
    mesh.CreateFaceVertexCountsAttr(_to_int_array(np.full(len(surface.faces), 3)))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(True)
    mesh.CreateDisplayColorAttr([tuple(parse_linear_color(surface.color))])
    for frame_index, frame in enumerate(surface_frames):
        time_code = frame_index if len(surface_frames) > 1 else Usd.TimeCode.Default()
        mesh.GetPointsAttr().Set(Vt.Vec3fArray.FromNumpy(frame.vertices), time_code)
    if mapping := surface.texture_mapping:
        primvars = UsdGeom.PrimvarsAPI(mesh)
        uv = primvars.CreatePrimvar("st", VALUE_TYPES.TexCoord2fArray, "faceVarying")
        uv.Set(Vt.Vec2fArray.FromNumpy(mapping.bottom_left_uv))
        uv.SetIndices(_to_int_array(mapping.faces))
    return mesh


def _define_material(stage: Usd.Stage, surface: Surface, index: int) -> UsdShade.Material:
    """Add the preview material of surface number `index`, with its atlas if it has one."""
    material = UsdShade.Material.Define(stage, f"/outfit/materials/material{index}")
    shader = _define_shader(stage, material, "UsdPreviewSurface")
    shader.CreateInput("roughness", VALUE_TYPES.Float).Set(get_surface_finish(surface).roughness)
    color_input = shader.CreateInput("diffuseColor", VALUE_TYPES.Color3f)
    color_input.Set(tuple(parse_linear_color(surface.color)))
    if surface.material and surface.material.image:
        uv_reader = _define_shader(stage, material, "UsdPrimvarReader_float2")
        texture = _define_shader(stage, material, "UsdUVTexture")
        uv_reader.CreateInput("varname", VALUE_TYPES.String).Set("st")
        texture.CreateInput("file", VALUE_TYPES.Asset).Set(f"./{get_atlas_path(index)}")
        uv_input = texture.CreateInput("st", VALUE_TYPES.Float2)
        uv_input.ConnectToSource(uv_reader.CreateOutput("result", VALUE_TYPES.Float2))
        color_input.ConnectToSource(texture.CreateOutput("rgb", VALUE_TYPES.Float3))
    surface_output = material.CreateSurfaceOutput()
    surface_output.ConnectToSource(shader.CreateOutput("surface", VALUE_TYPES.Token))
    return material


def _define_shader(
    stage: Usd.Stage, material: UsdShade.Material, shader_id: str
) -> UsdShade.Shader:
    shader = UsdShade.Shader.Define(stage, material.GetPath().AppendChild(shader_id))
    shader.CreateIdAttr(shader_id)
    return shader


def _to_int_array(values: np.ndarray) -> Vt.IntArray:
    return Vt.IntArray.FromNumpy(values.ravel().astype(np.int32))
