"""Projecting a garment's pixels, through each view's camera and drape, onto its flat panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from garment_core.layout.panel_layout import get_texture_zone, group_coplanar_panels
from garment_core.pattern import Pattern
from schemas.perception import PRINTS, Box, Region
from schemas.texture import Zone
from sim_core.camera import View
from sim_core.mesh.geometry import (
    build_neighbor_mean_matrix,
    compute_vertex_normals,
    interpolate_barycentric,
)
from sim_core.rendering.rasterizer import compute_pixel_barycentrics, rasterize_mesh
from sim_core.rendering.uv_atlas import Atlas, UVChart, build_atlas
from sim_core.solver.solver import Drape
from vision_core.perception.image_io import crop_window
from vision_core.scene import Scene
from vision_core.texture import colors
from vision_core.texture.pixel_filter import select_reliable_pixels


@dataclass(frozen=True)
class ProjectionConfig:
    """Set by inspection."""

    window_row_range: tuple[int, int] = (600, 1300)  # at which the photo's window is sampled
    texels_per_cm_range: tuple[float, float] = (4.0, 7.0)
    max_texel_count: float = 1.2e6
    # A lock of hair or a strap is often too thin to win its pixels, but raises their probability.
    max_occluder_probability: float = 0.15
    min_unoccluded_fraction: float = 0.5  # of a mask. Below it, that probability is ignored.
    primary_view_weight: float = 2.0  # in choosing the view that gives the garment's colors
    min_facing_cosine: float = 0.35  # between the cloth's normal and the direction to the camera
    depth_tolerance_m: float = 0.015  # behind the garment's nearest surface
    fold_width_cm: float = 1.5  # Wider variations in lighting are taken for shading.
    smoothing_length_cm: float = 2.5  # A drape's smaller folds are not the photo's.


PROJECTION = ProjectionConfig()


class GarmentView(NamedTuple):
    """A garment in one photo. `mask` has the shape of the scene's perception result."""

    photo: Image.Image
    scene: Scene
    mask: np.ndarray
    weight: float = 1.0  # lower for a generated view


@dataclass(frozen=True)
class ViewPixels:
    """A `GarmentView` at the photo's resolution. Its arrays have the shape of `view`."""

    lab: np.ndarray  # (rows, columns, 3)
    mask: np.ndarray  # with its holes filled, such as a face in a logo
    reliable: np.ndarray  # the part of `mask` that certainly shows the garment
    view: View
    pixels_per_cm: float
    artwork_logits: np.ndarray  # the router's, for placed artwork against plain cloth
    weight: float = 1.0


@dataclass(frozen=True)
class AtlasObservation:
    """What the views show of each texel. The arrays have the shape of `atlas`."""

    pattern: Pattern
    atlas: Atlas
    lab: np.ndarray  # (rows, columns, 3)
    on_panel: np.ndarray  # the mask of texels that are part of a panel
    in_mask: np.ndarray  # of those that face a camera and project into its `ViewPixels.mask`
    reliable: np.ndarray  # the same for `ViewPixels.reliable`
    view_quality: np.ndarray  # the cosine to the camera, times the view's weight
    artwork_logits: np.ndarray
    level_cm: np.ndarray  # the height above the floor as worn
    photo_position: np.ndarray  # (rows, columns, 2): x and y in percent of the first view, or NaN
    garment_colors: np.ndarray  # (n, 3): the mask's colors, whether or not the drape reaches them

    @cached_property
    def zones(self) -> dict[Zone, list[UVChart]]:
        charts_by_zone: dict[Zone, list[UVChart]] = {}
        for chart in self.atlas.charts:
            panel = self.pattern.panels[chart.panel_names[0]]
            zone = get_texture_zone(panel, host=self.pattern.panels.get(panel.lies_on))
            charts_by_zone.setdefault(zone, []).append(chart)
        return charts_by_zone

    @cached_property
    def unshaded_lab(self) -> np.ndarray:
        """`lab` without the shading of folds."""
        sigma = PROJECTION.fold_width_cm * self.atlas.texels_per_cm
        return colors.remove_shading(self.lab, self.reliable, sigma)

    def get_chart_mask(self, charts: Sequence[UVChart]) -> np.ndarray:
        mask = np.zeros(self.atlas.shape, bool)
        for chart in charts:
            mask[chart.texel_slices] = True
        return mask

    def get_box_mask(self, boxes: Sequence[Box]) -> np.ndarray:
        """Return the mask of the texels that the first view shows inside `boxes`."""
        x, y = np.moveaxis(self.photo_position, 2, 0)
        mask = np.zeros(self.atlas.shape, bool)
        for box in boxes:
            mask |= box.contains_point(x, y)
        return mask

    def measure_area_cm2(self, mask: np.ndarray) -> float:
        return float(mask.sum() / self.atlas.texels_per_cm**2)

    def sort_charts_by_coverage(self, charts: Sequence[UVChart]) -> list[UVChart]:
        """Return `charts`, those with the most reliable texels first."""
        return sorted(charts, key=lambda chart: -self.reliable[chart.texel_slices].sum())


class _ProjectedTexels(NamedTuple):
    """The n texels on panels, in one view."""

    indices: tuple[np.ndarray, ...]  # rows and columns of the atlas
    levels_cm: np.ndarray
    pixel_positions: np.ndarray  # (2, n): rows and columns of the view
    cosines: np.ndarray  # to the camera; 0 where the garment hides itself


def extract_view_pixels(garment_view: GarmentView) -> ViewPixels:
    """Return the photo's window in CIELAB, with the garment's masks at that resolution."""
    photo, scene, low_resolution_mask, weight = garment_view
    perception = scene.perception
    _, top, _, bottom = perception.window
    row_count = int(np.clip(photo.height * (bottom - top), *PROJECTION.window_row_range))
    view = scene.measurer.view.resize_to_height(row_count)

    def resize_map(values: np.ndarray) -> np.ndarray:
        return np.array(Image.fromarray(values.astype(np.float32)).resize(view.shape[::-1]))

    probabilities = perception.region_probabilities
    mask = resize_map(low_resolution_mask) > 0.5
    skin_mask = resize_map(probabilities[Region.SKIN] + probabilities[Region.HAIR]) > 0.5
    occlusion = resize_map(probabilities[Region.HAIR] + probabilities[Region.ACCESSORY])
    filled_mask = ndimage.binary_fill_holes(mask)
    unoccluded = filled_mask & (occlusion < PROJECTION.max_occluder_probability)
    if (unoccluded & mask).sum() > PROJECTION.min_unoccluded_fraction * mask.sum():
        filled_mask = unoccluded
    lab = colors.to_lab(np.array(crop_window(photo, perception.window, view.shape)))
    pixels_per_cm = view.shape[0] / perception.shape[0] / scene.measurer.pixel_size_cm
    reliable = select_reliable_pixels(lab, mask & filled_mask, skin_mask, pixels_per_cm)
    logits = perception.print_logits
    artwork_logits = resize_map(logits[PRINTS.index("logo")] - logits[PRINTS.index("solid")])
    return ViewPixels(lab, filled_mask, reliable, view, pixels_per_cm, artwork_logits, weight)


def select_garment_colors(views: Sequence[ViewPixels]) -> np.ndarray:
    """Return the reliable colors (n, 3) of the view with the largest weighted area of them."""
    areas = [view.weight * view.reliable.sum() / view.pixels_per_cm**2 for view in views]
    areas[0] *= PROJECTION.primary_view_weight
    best_view = views[int(np.argmax(areas))]
    return best_view.lab[best_view.reliable]


def back_project_views(views: Sequence[ViewPixels], drapes: Sequence[Drape]) -> AtlasObservation:
    """Give each texel its color in the view that faces it best. `drapes` has one for each view."""
    pattern = drapes[0].cloth.pattern
    texels_per_cm = float(np.clip(views[0].pixels_per_cm, *PROJECTION.texels_per_cm_range))
    panel_groups = group_coplanar_panels(pattern)
    atlas = build_atlas(pattern, panel_groups, texels_per_cm, PROJECTION.max_texel_count)
    observation = AtlasObservation(
        pattern=pattern,
        atlas=atlas,
        lab=np.zeros((*atlas.shape, 3), np.float32),
        on_panel=np.zeros(atlas.shape, bool),
        in_mask=np.zeros(atlas.shape, bool),
        reliable=np.zeros(atlas.shape, bool),
        view_quality=np.zeros(atlas.shape, np.float32),
        artwork_logits=np.zeros(atlas.shape, np.float32),
        level_cm=np.zeros(atlas.shape, np.float32),
        photo_position=np.full((*atlas.shape, 2), np.nan, np.float32),
        garment_colors=select_garment_colors(views),
    )
    for index, (view, drape) in enumerate(zip(views, drapes, strict=True)):
        texels = _project_texels(view.view, drape, atlas)
        if index == 0:
            observation.on_panel[texels.indices] = True
            observation.level_cm[texels.indices] = texels.levels_cm
        _merge_view(observation, view, texels, is_primary=index == 0)
    return observation


def _merge_view(
    observation: AtlasObservation, view: ViewPixels, texels: _ProjectedTexels, is_primary: bool
) -> None:
    """Overwrite the texels of `observation` that `view` shows better, in matched lighting."""
    max_indices = np.array(view.mask.shape)[:, None] - 1
    rows, columns = texels.pixel_positions.astype(int).clip(0, max_indices)
    is_visible = view.mask[rows, columns] & (texels.cosines > PROJECTION.min_facing_cosine)
    is_reliable = view.reliable[rows, columns]
    qualities = view.weight * texels.cosines
    # A quality is at most 1, so a reliable pixel outranks any other.
    old_ranks = observation.reliable[texels.indices] + observation.view_quality[texels.indices]
    is_better = is_visible & (is_reliable + qualities > old_ranks)
    if not is_better.any() or not view.reliable.any():
        return

    indices = tuple(axis_indices[is_better] for axis_indices in texels.indices)
    positions = texels.pixel_positions[:, is_better]
    channels = [
        ndimage.map_coordinates(view.lab[..., channel], positions - 0.5, order=1)
        for channel in range(3)
    ]
    target_lightness = np.median(observation.garment_colors[:, 0]) - colors.BLACK_POINT[0]
    view_lightness = np.median(view.lab[view.reliable, 0]) - colors.BLACK_POINT[0]
    max_shading = colors.SHADING.max_fold_shading
    factor = (target_lightness / view_lightness).clip(1 / max_shading, max_shading)
    observation.lab[indices] = colors.scale_lighting(np.stack(channels, 1), factor)
    observation.in_mask[indices] = True
    observation.reliable[indices] = is_reliable[is_better]
    observation.view_quality[indices] = qualities[is_better]
    observation.artwork_logits[indices] = view.artwork_logits[rows, columns][is_better]
    if is_primary:
        observation.photo_position[indices] = 100 * positions[::-1].T / view.mask.shape[::-1]


def _project_texels(view: View, drape: Drape, atlas: Atlas) -> _ProjectedTexels:
    cloth = drape.cloth
    vertices = _smooth_vertices(drape)
    to_camera = view.camera.position - vertices
    normals = compute_vertex_normals(vertices, cloth.faces)
    vertex_cosines = (normals * to_camera).sum(1) / np.hypot.reduce(to_camera, 1)
    projected = view.project_points(vertices)
    vertex_values = np.c_[projected, vertex_cosines, 100 * vertices[:, 1]]

    ply_depths = 2 - cloth.vertex_plies[cloth.point_to_vertex] / 10  # Outer plies are nearer.
    atlas_points = np.c_[atlas.compute_texel_coordinates(cloth), ply_depths]
    face_map, _ = rasterize_mesh(atlas_points, cloth.flat_faces, atlas.shape)
    columns, rows, depths, cosines, levels_cm = interpolate_barycentric(
        vertex_values[cloth.point_to_vertex].astype(np.float32),
        *compute_pixel_barycentrics(atlas_points.astype(np.float32), cloth.flat_faces, face_map),
    ).T

    # The padding hides the texels that project outside the view.
    _, depth_map = rasterize_mesh(projected, cloth.faces, view.shape)
    nearest_depths = np.pad(depth_map, 1, constant_values=-np.inf)[
        (rows + 1).clip(0, view.shape[0] + 1).astype(int),
        (columns + 1).clip(0, view.shape[1] + 1).astype(int),
    ]
    cosines = np.where(depths < nearest_depths + PROJECTION.depth_tolerance_m, cosines, 0)
    indices = np.nonzero(face_map >= 0)
    return _ProjectedTexels(indices, levels_cm, np.stack([rows, columns]), cosines)


def _smooth_vertices(drape: Drape) -> np.ndarray:
    """Return the vertices of `drape` without its small folds. Its free edges do not move."""
    cloth = drape.cloth
    vertices = drape.vertices
    neighbor_mean = build_neighbor_mean_matrix(cloth.vertex_count, cloth.faces)
    for _ in range(round((PROJECTION.smoothing_length_cm / 100 / cloth.spacing_m) ** 2)):
        smoothed = (vertices + neighbor_mean @ vertices) / 2
        vertices = np.where(cloth.free_edge_mask[:, None], vertices, smoothed)
    return vertices
