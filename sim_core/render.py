"""Renderable surfaces, and shaded images and label maps of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor
from scipy.spatial.transform import Rotation

from schemas.texture import TEXTURE_DIRECTORY
from sim_core.camera import View
from sim_core.mesh.geometry import compute_vertex_normals, interpolate_barycentric
from sim_core.rendering.rasterizer import compute_pixel_barycentrics, rasterize_mesh
from sim_core.rendering.shading import (
    compute_direct_light,
    compute_edge_shadow_factors,
    compute_occlusion_factors,
    decode_srgb,
    shade_pixels,
)
from sim_core.rendering.texture_baking import GarmentMaterial

__all__ = ["picture"]

BODY_COLOR = "#c9b6a6"
BACKDROP = (239, 239, 238)
HEATMAP_COLORS = ("#aab4c0", "#f2d13d", "#d7191c")
HEATMAP_STOPS = (0.15, 0.5, 1)  # the value that has each of `HEATMAP_COLORS`
SUPERSAMPLING = 2  # samples along each side of a pixel
CROP_MARGIN_SAMPLES = 4


@dataclass(frozen=True)
class TextureMapping:
    """The mapping of a garment's mesh to its atlas. A seam's vertex has a point in each panel."""

    material: GarmentMaterial
    uv: np.ndarray  # (points, 2) fractions of the atlas, from its top left
    faces: np.ndarray  # (faces, 3) point indices
    point_to_vertex: np.ndarray  # (points,) vertex indices

    @property
    def bottom_left_uv(self) -> np.ndarray:
        """The coordinates with the origin at the bottom left, as OBJ and USD define them."""
        return self.uv * (1, -1) + (0, 1)


@dataclass(frozen=True)
class Surface:
    """A named triangle mesh with its appearance."""

    name: str
    vertices: np.ndarray  # (vertices, 3) in meters
    faces: np.ndarray  # (faces, 3) vertex indices
    color: str  # sRGB, such as "#336699"
    heatmap: np.ndarray | None = None  # (vertices,) from 0 to 1; replaces the color and the texture
    texture_mapping: TextureMapping | None = None

    @property
    def material(self) -> GarmentMaterial | None:
        return self.texture_mapping.material if self.texture_mapping else None


def get_atlas_path(surface_index: int) -> str:
    return f"{TEXTURE_DIRECTORY}/atlas{surface_index}.jpg"


def encode_atlas_files(surfaces: Sequence[Surface]) -> dict[str, bytes]:
    """Return the JPEG files that OBJ and USD files of `surfaces` refer to, by relative path."""
    return {
        get_atlas_path(index): surface.material.jpeg_bytes
        for index, surface in enumerate(surfaces)
        if surface.material and surface.material.image
    }


def parse_linear_color(color: str) -> np.ndarray:
    """Return an sRGB `color`, such as "#336699", as linear RGB (3,)."""
    return decode_srgb(np.array(ImageColor.getrgb(color)) / 255)


def compute_vertex_colors(surface: Surface) -> np.ndarray:
    """Return linear RGB (vertices, 3): the heatmap's colors if there is one, or the solid color."""
    if surface.heatmap is None:
        return np.tile(parse_linear_color(surface.color), (len(surface.vertices), 1))
    stop_colors = np.array([parse_linear_color(color) for color in HEATMAP_COLORS])
    channels = [np.interp(surface.heatmap, HEATMAP_STOPS, channel) for channel in stop_colors.T]
    return np.stack(channels, axis=1)


def merge_surfaces(surfaces: Sequence[Surface]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the vertices and faces of `surfaces` as one mesh, and each vertex's surface index."""
    vertex_counts = [len(surface.vertices) for surface in surfaces]
    offsets = np.cumsum([0, *vertex_counts[:-1]])
    vertices = np.concatenate([surface.vertices for surface in surfaces])
    faces = np.concatenate(
        [surface.faces + offset for surface, offset in zip(surfaces, offsets, strict=True)]
    )
    return vertices, faces, np.repeat(range(len(surfaces)), vertex_counts)


def render_label_map(surfaces: Sequence[Surface], view: View) -> np.ndarray:
    """Return the index of the surface that is visible at each pixel of `view`, or -1."""
    vertices, faces, surface_indices = merge_surfaces(surfaces)
    face_map, _ = rasterize_mesh(view.project_points(vertices), faces, view.shape)
    return np.where(face_map >= 0, surface_indices[faces[face_map, 0]], -1)


def picture(surfaces: Sequence[Surface], view: View) -> Image.Image:
    """Return a shaded, antialiased RGB image of `surfaces` in `view`, on a plain backdrop."""
    sample_view = view.resize_to_height(SUPERSAMPLING * view.shape[0])
    sample_size = np.array(sample_view.shape[::-1])
    vertices, faces, _ = merge_surfaces(surfaces)
    points = sample_view.project_points(vertices)

    # Only the bounding box of the surfaces is rasterized and shaded.
    crop_start, crop_stop = _compute_crop_box(points, sample_size)
    crop_width, crop_height = crop_stop - crop_start
    points[:, :2] -= crop_start
    face_map, depth_map = rasterize_mesh(points, faces, (crop_height, crop_width))
    coverage_mask = face_map >= 0
    corners, weights = compute_pixel_barycentrics(points.astype(np.float32), faces, face_map)

    camera_to_world = Rotation.from_rotvec(view.camera.rotation, degrees=True).as_matrix()
    normals = (compute_vertex_normals(vertices, faces) @ camera_to_world).astype(np.float32)
    max_depth_m = float(np.float32(depth_map.max(where=coverage_mask, initial=0)))
    sample_size_m = sample_view.compute_pixel_size_m(max_depth_m)
    light = compute_direct_light(interpolate_barycentric(normals, corners, weights))
    light *= compute_occlusion_factors(depth_map, coverage_mask, sample_view.shape[0])
    light *= compute_edge_shadow_factors(depth_map, coverage_mask, sample_size_m)

    base_colors = _sample_base_colors(surfaces, face_map[coverage_mask], corners, weights)
    samples = np.array(Image.new("RGB", (crop_width, crop_height), BACKDROP))
    samples[coverage_mask] = shade_pixels(base_colors, light)
    image = Image.new("RGB", tuple((sample_size + SUPERSAMPLING - 1) // SUPERSAMPLING), BACKDROP)
    image.paste(Image.fromarray(samples).reduce(SUPERSAMPLING), tuple(crop_start // SUPERSAMPLING))
    return image


def _compute_crop_box(points: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and stop (column, row) of a box around `points` in an image of `size`.

    The box is not empty, and its corners are multiples of `SUPERSAMPLING`.
    """
    start = (points[:, :2].min(0) - CROP_MARGIN_SAMPLES).clip(0, size - SUPERSAMPLING)
    start = start.astype(int) // SUPERSAMPLING * SUPERSAMPLING
    stop = (points[:, :2].max(0) + CROP_MARGIN_SAMPLES).clip(start + SUPERSAMPLING, size)
    stop = stop.astype(int) // SUPERSAMPLING * SUPERSAMPLING
    return start, stop


def _sample_base_colors(
    surfaces: Sequence[Surface], face_indices: np.ndarray, corners: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the unlit linear RGB (pixels, 3) of each covered pixel.

    `face_indices` (pixels,) and `corners` (pixels, 3) index the merged mesh of `surfaces`.
    """
    vertex_colors = np.concatenate([compute_vertex_colors(surface) for surface in surfaces])
    vertex_colors = vertex_colors.astype(np.float32)
    if any(surface.heatmap is not None for surface in surfaces):
        colors = interpolate_barycentric(vertex_colors, corners, weights)
    else:
        colors = vertex_colors[corners[:, 0]]

    first_face = 0
    for surface in surfaces:
        mapping = surface.texture_mapping
        if mapping and mapping.material.image and surface.heatmap is None:
            local_faces = face_indices - first_face
            pixel_mask = (local_faces >= 0) & (local_faces < len(surface.faces))
            uv_corners = mapping.faces[local_faces[pixel_mask]]
            uv = interpolate_barycentric(mapping.uv, uv_corners, weights[pixel_mask])
            colors[pixel_mask] = _sample_texture(mapping.material.image, uv)
        first_face += len(surface.faces)
    return colors


def _sample_texture(image: Image.Image, uv: np.ndarray) -> np.ndarray:
    """Return the linear RGB (n, 3) of the texels of `image` that contain `uv` (n, 2)."""
    columns, rows = (uv * image.size).astype(int).clip(0, np.array(image.size) - 1).T
    decoding_table = decode_srgb(np.arange(256) / 255)
    return decoding_table[np.asarray(image)[rows, columns]]
