"""The binary glTF (GLB) writer."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from pygltflib import GLTF2
from scipy.spatial.transform import Rotation

from schemas.body import Camera
from schemas.outfit import to_file_name
from sim_core.export.materials import get_surface_finish
from sim_core.mesh.geometry import compute_vertex_normals
from sim_core.render import Surface, compute_vertex_colors, parse_linear_color

COMPONENT_TYPES = {"float32": 5126, "uint32": 5125, "uint16": 5123}
ACCESSOR_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}  # by component count
CAMERA_NEAR_PLANE_M = 0.05

SHEEN_EXTENSION = "KHR_materials_sheen"
# The sheen takes most of its color from the cloth, because a white sheen makes dark cloth gray.
# These values were set by inspection.
SHEEN_WHITE_FRACTION = 0.05
SHEEN_CLOTH_COLOR_FRACTION = 0.5
SHEEN_ROUGHNESS = 0.6


class GltfBuilder:
    """Accumulates a glTF document and its one binary buffer.

    The `add_` methods return the index of the new entry, unless they state otherwise.
    """

    def __init__(self) -> None:
        self.binary_buffer = bytearray()
        self.document: dict[str, list[Any]] = {}
        self._byte_offsets: dict[bytes, int] = {}

    def add_entry(self, array_name: str, **properties: Any) -> int:
        """Append an object to a top-level array of the document, such as "nodes"."""
        entries = self.document.setdefault(array_name, [])
        entries.append(properties)
        return len(entries) - 1

    def add_buffer_view(self, values: np.ndarray) -> int:
        """Add a view of the bytes of `values`. Identical data is stored once."""
        data = values.tobytes()
        if data not in self._byte_offsets:
            self._byte_offsets[data] = len(self.binary_buffer)
            padding = bytes(-len(data) % 4)
            self.binary_buffer += data + padding
        return self.add_entry(
            "bufferViews", buffer=0, byteOffset=self._byte_offsets[data], byteLength=len(data)
        )

    def add_accessor(
        self,
        values: np.ndarray,
        dtype: str = "float32",
        bounded: bool = False,
        sparse: bool = False,
    ) -> int:
        """Add an accessor with one element for each row of `values`, converted to `dtype`.

        `bounded` records the minimum and maximum. `sparse` stores only the rows that are not zero.
        """
        rows = values.reshape(len(values), -1).astype(dtype)
        properties: dict[str, Any] = {}
        if bounded:
            properties["min"] = rows.min(0).tolist()
            properties["max"] = rows.max(0).tolist()
        if sparse:
            # pygltflib would write an offset of 0, which is invalid without a buffer view.
            properties["byteOffset"] = None
            properties["sparse"] = self._add_sparse_storage(rows)
        else:
            properties["bufferView"] = self.add_buffer_view(rows)
        return self.add_entry(
            "accessors",
            componentType=COMPONENT_TYPES[dtype],
            count=len(rows),
            type=ACCESSOR_TYPES[rows.shape[1]],
            **properties,
        )

    def add_mesh(
        self,
        surface: Surface,
        extra_attributes: dict[str, int] | None = None,
        **primitive_properties: Any,
    ) -> int:
        """Add `surface` as a mesh with one primitive. `extra_attributes` maps names to accessors.

        A surface with a texture mapping is split at its seams, and the copies share a normal.
        """
        mapping = surface.texture_mapping
        attributes = self.add_geometry_attributes(*compute_vertex_attributes(surface))
        attributes |= extra_attributes or {}
        if mapping:
            attributes["TEXCOORD_0"] = self.add_accessor(mapping.uv)
        if surface.heatmap is not None:
            colors = compute_vertex_colors(surface)
            if mapping:
                colors = colors[mapping.point_to_vertex]
            attributes["COLOR_0"] = self.add_accessor(colors)
        faces = mapping.faces if mapping else surface.faces
        primitive = primitive_properties | {
            "attributes": attributes,
            "indices": self.add_accessor(faces.ravel(), "uint32"),
            "material": self._add_material(surface),
        }
        return self.add_entry("meshes", name=get_node_name(surface), primitives=[primitive])

    def add_geometry_attributes(self, positions: np.ndarray, normals: np.ndarray) -> dict[str, int]:
        """Add accessors for `positions` and `normals`, and return them by attribute name."""
        return {
            "POSITION": self.add_accessor(positions, bounded=True),
            "NORMAL": self.add_accessor(normals),
        }

    def to_bytes(self, root_nodes: list[int]) -> bytes:
        """Complete the document with a scene of `root_nodes`, and return the file. Call it once."""
        self.add_entry("buffers", byteLength=len(self.binary_buffer))
        self.add_entry("scenes", nodes=root_nodes)
        with warnings.catch_warnings(action="ignore"):  # pygltflib expects a URI for every image.
            document = self.document | {"scene": 0}
            gltf = GLTF2.from_dict(document)  # ty: ignore[missing-attribute]
        gltf.set_binary_blob(bytes(self.binary_buffer))
        return b"".join(gltf.save_to_bytes())

    def _add_sparse_storage(self, rows: np.ndarray) -> dict[str, Any]:
        """Store the nonzero `rows`, and return an accessor's `sparse` property."""
        # Row 0 is always stored, because the format requires at least one.
        indices = np.union1d(0, np.flatnonzero(rows.any(1))).astype("uint32")
        return {
            "count": len(indices),
            "indices": {
                "bufferView": self.add_buffer_view(indices),
                "componentType": COMPONENT_TYPES["uint32"],
            },
            "values": {"bufferView": self.add_buffer_view(rows[indices])},
        }

    def _add_material(self, surface: Surface) -> int:
        """Add the material of `surface`. With a heatmap, the vertex colors are its only color."""
        finish = get_surface_finish(surface)
        color = parse_linear_color(surface.color)
        pbr: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": finish.roughness}
        extensions = {}
        if surface.heatmap is None:
            if surface.material and surface.material.image:
                pbr["baseColorTexture"] = {"index": self._add_texture(surface.material.jpeg_bytes)}
            else:
                pbr["baseColorFactor"] = [*color.tolist(), 1]
            if finish.sheen:
                self.document["extensionsUsed"] = [SHEEN_EXTENSION]
                tint = SHEEN_WHITE_FRACTION + SHEEN_CLOTH_COLOR_FRACTION * color
                extensions[SHEEN_EXTENSION] = {
                    "sheenColorFactor": (finish.sheen * tint).tolist(),
                    "sheenRoughnessFactor": SHEEN_ROUGHNESS,
                }
        return self.add_entry(
            "materials",
            name=get_node_name(surface),
            doubleSided=True,
            pbrMetallicRoughness=pbr,
            extensions=extensions,
        )

    def _add_texture(self, jpeg_bytes: bytes) -> int:
        buffer_view = self.add_buffer_view(np.frombuffer(jpeg_bytes, np.uint8))
        image = self.add_entry("images", bufferView=buffer_view, mimeType="image/jpeg")
        return self.add_entry("textures", source=image)


def get_node_name(surface: Surface) -> str:
    name = to_file_name(surface.name)
    return name if surface.heatmap is None else f"{name}.strain"


def compute_vertex_attributes(surface: Surface) -> np.ndarray:
    """Return the positions and normals (2, n, 3) that the file stores for `surface`."""
    normals = compute_vertex_normals(surface.vertices, surface.faces)
    normals[~normals.any(1)] = (0, 1, 0)  # The format does not allow a zero normal.
    attributes = np.stack([surface.vertices, normals])
    if surface.texture_mapping:
        return attributes[:, surface.texture_mapping.point_to_vertex]
    return attributes


def to_glb(surfaces: Sequence[Surface], camera: Camera | None = None) -> bytes:
    """Return a GLB file in meters, with a named node for each of `surfaces` and for `camera`."""
    builder = GltfBuilder()
    root_nodes = [
        builder.add_entry("nodes", name=get_node_name(surface), mesh=builder.add_mesh(surface))
        for surface in surfaces
    ]
    if camera:
        root_nodes.append(_add_camera_node(builder, camera))
    return builder.to_bytes(root_nodes)


def _add_camera_node(builder: GltfBuilder, camera: Camera) -> int:
    perspective = {
        "yfov": float(np.radians(camera.yfov)),
        "aspectRatio": camera.aspect,
        "znear": CAMERA_NEAR_PLANE_M,
    }
    return builder.add_entry(
        "nodes",
        name="photo camera",
        camera=builder.add_entry("cameras", type="perspective", perspective=perspective),
        translation=list(camera.position),
        rotation=Rotation.from_rotvec(camera.rotation, degrees=True).as_quat().tolist(),
    )
