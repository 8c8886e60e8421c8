import io

import numpy as np
import pytest
import trimesh
from PIL import Image

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.roles import COLLAR_ROLES
from schemas.texture import Texture, Tile
from sim_core.export.gltf import to_glb
from sim_core.mesh.triangulation import triangulate_pattern
from sim_core.rendering.texture_baking import bake_material
from sim_core.solver.solver import Drape
from sim_core.wearing import surfaces

GRAY_RAMP = Image.fromarray(np.linspace(0, 255, 64).astype(np.uint8)[:, None].repeat(4, 1))
STRIPES = Texture(tiles=(Tile(file="textures/a.png", across=(5, 0), down=(0, -7)),))


@pytest.fixture(scope="module", params=[("top", "shirt"), ("trousers", "jeans")], ids="-".join)
def cloth(request, body):
    kind, style = request.param
    return triangulate_pattern(draft(ordinary(kind, style), body.measurements), 0.02)


@pytest.fixture(scope="module")
def visual(cloth, body):
    """The material and UVs of `cloth`, in gray stripes on red, as trimesh reads them from glTF."""
    material = bake_material(cloth.pattern, "#ff0000", STRIPES, {"textures/a.png": GRAY_RAMP})
    drape = Drape(cloth, np.random.default_rng(0).random((cloth.vertex_count, 3)))
    glb_file = to_glb(surfaces(body.rest, {"garment": drape}, {"garment": material}))
    scene = trimesh.load_scene(io.BytesIO(glb_file), "glb", process=False)
    return scene.geometry["garment"].visual


def compute_texel_triangles(cloth, visual):
    """Return the complex texel coordinates (3, faces) of the corners of each face."""
    texels = (visual.uv * visual.material.baseColorTexture.size) @ (1, 1j)
    return texels[cloth.flat_faces.T]


def sample_point_colors(visual):
    colors = trimesh.visual.uv_to_color(visual.uv, visual.material.baseColorTexture)
    return colors[:, :3].astype(int)


def test_material_is_double_sided_and_not_metallic(visual):
    assert visual.material.doubleSided
    assert visual.material.metallicFactor == 0


def test_uvs_lie_inside_atlas(visual):
    assert visual.uv.min() > 0
    assert visual.uv.max() < 1


def test_uvs_have_uniform_scale(cloth, visual):
    texel_a, texel_b, _ = compute_texel_triangles(cloth, visual)
    flat_a, flat_b, _ = cloth.flat_points_cm[cloth.flat_faces.T]
    scales = np.abs(texel_a - texel_b) / np.abs(flat_a - flat_b)
    assert np.ptp(scales) < 0.01 * scales.mean()


def test_uvs_are_not_mirrored(cloth, visual):
    a, b, c = compute_texel_triangles(cloth, visual)
    signed_areas = ((b - a).conj() * (c - a)).imag
    assert (signed_areas > 0).all()


def test_tile_hides_base_color_even_at_panel_edges(visual):
    channel_spreads = np.ptp(sample_point_colors(visual), axis=1)
    assert channel_spreads.max() < 30


def test_stripes_align_across_vertical_seams(cloth, visual):
    gray_levels = sample_point_colors(visual)[:, 0]
    differences = []
    for stitch in cloth.pattern.stitches:
        panel_name, _ = stitch.a
        edge_name = cloth.pattern.get_edge(stitch.a).name
        is_collar = cloth.pattern.panels[panel_name].role in COLLAR_ROLES
        if edge_name not in ("side", "outseam", "centre") or is_collar:
            continue
        second_points = cloth.edge_points[stitch.b]
        if not stitch.same_direction:
            second_points = second_points[::-1]
        differences.append(gray_levels[cloth.edge_points[stitch.a]] - gray_levels[second_points])
    # The ramp repeats, so gray levels are compared modulo 256.
    cyclic_differences = (np.concatenate(differences) + 128) % 256 - 128
    assert np.median(np.abs(cyclic_differences)) < 15
