"""The five texture tools. Each turns an observation of garment `name` into its appearance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from schemas.outfit import to_file_name
from schemas.perception import Box
from schemas.texture import TEXTURE_DIRECTORY, BaseTool, Patch, Texture, Tile
from sim_core.rendering.texture_baking import compute_panel_top_cm
from sim_core.rendering.uv_atlas import UVChart
from vision_core.texture import colors
from vision_core.texture.back_projection import PROJECTION, AtlasObservation
from vision_core.texture.logo_detection import (
    ARTWORK,
    estimate_artwork_opacity,
    estimate_background_color,
)
from vision_core.texture.periodicity import is_clear_repeat, measure_repeat
from vision_core.texture.print_extrapolation import extrapolate_print
from vision_core.texture.quilting import BlockSet, collect_blocks, synthesize_seamless_tile
from vision_core.texture.repeat_tiling import fold_into_tile
from vision_core.texture.zones import (
    FabricGroup,
    group_zones_by_fabric,
    select_best_observed_charts,
)

# Returns an image with the pixels outside a mask of known ones redrawn, or None if it declines.
Inpainter = Callable[[Image.Image, np.ndarray], Image.Image | None]
SHADING_SIGMA_PERIODS = 0.7  # Shading is removed only at scales over a repeat's own.


@dataclass(frozen=True)
class WeaveConfig:
    """Set by inspection. Distances are in CIELAB."""

    block_side_cm: float = 4.0
    tile_side_cm: float = 18.0
    grain_sigma_cm: float = 0.6  # Finer variation is the weave's grain.
    roughness_sigma_cm: float = 0.5
    max_shading: float = 1.1
    color_distance_scale: float = 8.0  # the distance from the base color that costs 1
    crease_ratio: float = 1.5  # Grain over this multiple of the median roughness is a crease.
    usable_quantile: float = 0.6  # of the texels, by cost
    min_block_coverage: float = 0.15


WEAVE = WeaveConfig()


@dataclass(frozen=True)
class GarmentAppearance:
    """A color, a texture over it, and the texture's images by path."""

    color: str
    texture: Texture = field(default_factory=Texture)
    images: dict[str, Image.Image] = field(default_factory=dict)

    def with_image(self, image: Image.Image, placement: Tile | Patch) -> GarmentAppearance:
        """Return a copy with `image` added on top, as `placement` says."""
        if isinstance(placement, Tile):
            update = {"tiles": (*self.texture.tiles, placement)}
        else:
            update = {"patches": (*self.texture.patches, placement)}
        texture = self.texture.model_copy(update=update)
        return GarmentAppearance(self.color, texture, self.images | {placement.file: image})


def pick_color(
    observation: AtlasObservation, name: str, inpaint: Inpainter | None = None
) -> GarmentAppearance:
    """Return one solid color."""
    color = colors.estimate_fabric_color(observation.garment_colors)
    return GarmentAppearance(colors.to_hex(color))


def weave_tile(
    observation: AtlasObservation, name: str, inpaint: Inpainter | None = None
) -> GarmentAppearance:
    """Return a seamless tile of each fabric's fine grain."""
    appearance = pick_color(observation, name)
    for group in group_zones_by_fabric(observation):
        appearance = _add_weave_tile(appearance, observation, name, group, inpaint)
    return appearance


def repeat_pattern(
    observation: AtlasObservation, name: str, inpaint: Inpainter | None = None
) -> GarmentAppearance:
    """Return one repeat of each fabric's print, or a weave tile for a fabric that has none."""
    appearance = pick_color(observation, name)
    for index, group in enumerate(group_zones_by_fabric(observation, by_repeat=True)):
        charts = select_best_observed_charts(observation, group.zones)
        repeat = measure_repeat(observation, charts)
        if repeat is None or (index > 0 and not is_clear_repeat(repeat)):
            appearance = _add_weave_tile(appearance, observation, name, group)
            continue
        min_frequency = min(abs(wave) for wave in repeat.waves)
        sigma_cm = max(PROJECTION.fold_width_cm, SHADING_SIGMA_PERIODS / min_frequency)
        mask = observation.reliable & observation.get_chart_mask(charts)
        sigma = observation.atlas.texels_per_cm * sigma_cm
        unshaded = replace(observation, lab=colors.remove_shading(observation.lab, mask, sigma))
        repeat_tile = fold_into_tile(unshaded, charts, repeat)
        tile = Tile(
            file=get_texture_path(name, group.zones[0]),
            zones=group.zones,
            across=_round_point(repeat_tile.across_cm),
            down=_round_point(repeat_tile.down_cm),
            anchor=repeat_tile.anchor_panel,
            origin=_round_point(repeat_tile.origin_cm),
        )
        appearance = appearance.with_image(colors.to_image(repeat_tile.lab), tile)
    return appearance


def continue_print(
    observation: AtlasObservation, name: str, inpaint: Inpainter | None = None
) -> GarmentAppearance:
    """Return a patch for each chart, with the observed print extended over all of it."""
    appearance = pick_color(observation, name)
    reliable = observation.reliable
    if not reliable.any():
        return appearance
    chart_groups = [group.charts for group in group_zones_by_fabric(observation)]
    lab = extrapolate_print(observation, chart_groups)
    if inpaint:
        lab = _inpaint_unknown_texels(inpaint, lab, reliable, observation.unshaded_lab[reliable])
    atlas_image = colors.to_image(lab)
    for chart in observation.sort_charts_by_coverage(observation.atlas.charts):
        path = get_texture_path(name, chart.panel_names[0])
        width, height = chart.size
        patch = _create_patch(observation, path, chart, np.s_[0:height, 0:width])
        rows, columns = chart.texel_slices
        image = atlas_image.crop((columns.start, rows.start, columns.stop, rows.stop))
        appearance = appearance.with_image(image, patch.model_copy(update={"fills": True}))
    return appearance


def paste_logo(
    observation: AtlasObservation,
    name: str,
    base_tool: BaseTool = "PickColor",
    boxes: Sequence[Box] = (),
) -> GarmentAppearance:
    """Return the artwork as patches over `base_tool`, which sees only the cloth around it."""
    background_color = estimate_background_color(observation)
    if boxes and base_tool in ("RepeatPattern", "ContinuePrint"):  # These have no single color.
        opacity = (observation.get_box_mask(boxes) & observation.in_mask).astype(np.float32)
    else:
        opacity = estimate_artwork_opacity(observation, background_color, boxes)
    margin_size = colors.to_odd_size(observation.atlas.texels_per_cm)
    near_artwork = ndimage.maximum_filter(opacity > 0, margin_size)
    garment_colors = observation.garment_colors
    distances = colors.compute_shade_distance(garment_colors, background_color)
    is_plain = distances < ARTWORK.ink_distances[1]
    background = replace(
        observation,
        reliable=observation.reliable & ~near_artwork,
        garment_colors=garment_colors[is_plain] if is_plain.any() else garment_colors,
    )
    appearance = BASE_GENERATORS[base_tool](background, name, None)
    for chart in observation.atlas.charts:
        chart_opacity = opacity[chart.texel_slices]
        if not chart_opacity.any():
            continue
        (box,) = ndimage.find_objects((chart_opacity > 0).astype(int))
        image = colors.to_image(observation.lab[chart.texel_slices][box])
        image.putalpha(Image.fromarray((255 * chart_opacity[box]).astype(np.uint8)))
        path = get_texture_path(name, f"logo-{chart.panel_names[0]}")
        appearance = appearance.with_image(image, _create_patch(observation, path, chart, box))
    return appearance


BASE_GENERATORS: dict[
    BaseTool, Callable[[AtlasObservation, str, Inpainter | None], GarmentAppearance]
] = {
    "PickColor": pick_color,
    "WeaveTile": weave_tile,
    "RepeatPattern": repeat_pattern,
    "ContinuePrint": continue_print,
}


def get_texture_path(garment_name: str, part_name: str) -> str:
    return f"{TEXTURE_DIRECTORY}/{to_file_name(garment_name)}.{part_name}.png"


def _add_weave_tile(
    appearance: GarmentAppearance,
    observation: AtlasObservation,
    name: str,
    group: FabricGroup,
    inpaint: Inpainter | None = None,
) -> GarmentAppearance:
    """Return `appearance` with a tile for the zones of `group`, if any of them was observed."""
    mask = observation.reliable & observation.get_chart_mask(group.charts)
    if not mask.any():
        return appearance
    is_only_fabric = len(group.charts) == len(observation.atlas.charts)
    fabric_colors = observation.garment_colors if is_only_fabric else observation.lab[mask]
    base_color = colors.estimate_fabric_color(fabric_colors)
    texels_per_cm = observation.atlas.texels_per_cm
    side = round(WEAVE.tile_side_cm * texels_per_cm)
    block_side = round(WEAVE.block_side_cm * texels_per_cm)
    blocks = _collect_weave_blocks(observation, mask, base_color, block_side)
    if blocks:
        lab = synthesize_seamless_tile(blocks, side)
        if inpaint:  # It redraws only the interior, so that the edges still meet.
            interior = np.pad(np.ones((side - 2 * block_side,) * 2, bool), block_side)
            lab = _inpaint_unknown_texels(inpaint, lab, ~interior, lab.reshape(-1, 3))
        local_means = ndimage.gaussian_filter(lab, (texels_per_cm, texels_per_cm, 0), mode="wrap")
        lab += base_color - local_means
    else:
        lab = np.tile(base_color, (side, side, 1))
    side_cm = round(side / texels_per_cm, 3)
    path = get_texture_path(name, group.zones[0])
    tile = Tile(file=path, zones=group.zones, across=(side_cm, 0), down=(0, -side_cm))
    return appearance.with_image(colors.to_image(lab), tile)


def _collect_weave_blocks(
    observation: AtlasObservation, mask: np.ndarray, base_color: np.ndarray, block_side: int
) -> BlockSet | None:
    """Return blocks of the grain in `mask`, added to `base_color`.

    The best texels face the camera, have the base color, and are on no crease, seam or button.
    """
    texels_per_cm = observation.atlas.texels_per_cm
    lab = observation.lab
    grain = lab - colors.compute_weighted_blur(lab, mask, WEAVE.grain_sigma_cm * texels_per_cm)
    sigma = WEAVE.roughness_sigma_cm * texels_per_cm
    roughness = np.sqrt(colors.compute_weighted_blur(np.square(grain).sum(2), mask, sigma).clip(0))
    median_roughness = np.median(roughness[mask])
    distances = colors.compute_shade_distance(lab - grain, base_color, WEAVE.max_shading)
    costs = (
        distances / WEAVE.color_distance_scale
        + roughness / (median_roughness + 0.1)
        - observation.view_quality
    )
    max_amplitude = WEAVE.crease_ratio * median_roughness + 0.1
    grain /= np.hypot(1, np.linalg.norm(grain, axis=2, keepdims=True) / max_amplitude)
    usable_mask = mask & (costs <= np.quantile(costs[mask], WEAVE.usable_quantile))
    return collect_blocks(base_color + grain, usable_mask, block_side, WEAVE.min_block_coverage)


def _inpaint_unknown_texels(
    inpaint: Inpainter, lab: np.ndarray, known_mask: np.ndarray, observed_lab: np.ndarray
) -> np.ndarray:
    """Return `lab` redrawn outside `known_mask`, in colors near those of `observed_lab` (n, 3)."""
    image = inpaint(colors.to_image(lab), known_mask)
    if image is None:
        return lab
    generated = colors.to_lab(np.array(image))[~known_mask]
    result = lab.copy()
    result[~known_mask] = colors.clamp_to_palette(generated, observed_lab)
    return result


def _create_patch(
    observation: AtlasObservation, path: str, chart: UVChart, box: tuple[slice, ...]
) -> Patch:
    """Return the patch that places the image `path` on the rows and columns `box` of `chart`."""
    rows, columns = box
    corner_cm = observation.atlas.to_panel_point(chart, rows.start, columns.start)
    top_cm = compute_panel_top_cm(observation.pattern, chart.panel_names[0])
    return Patch(
        file=path,
        panels=chart.panel_names,
        corner=(round(corner_cm.real, 3), round(corner_cm.imag - top_cm, 3)),
        width=round((columns.stop - columns.start) / observation.atlas.texels_per_cm, 3),
    )


def _round_point(point: complex) -> tuple[float, float]:
    return round(point.real, 3), round(point.imag, 3)
