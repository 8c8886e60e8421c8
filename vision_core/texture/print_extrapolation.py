"""Extending a print that has no repeat from the observed texels over the whole garment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from garment_core.notions import CLOSURE_KINDS
from garment_core.panel import Panel
from garment_core.roles import BodySide, Face, PanelRole
from sim_core.rendering.uv_atlas import CHART_MARGIN_CM, UVChart
from vision_core.texture import colors
from vision_core.texture.back_projection import AtlasObservation
from vision_core.texture.quilting import (
    BlockSet,
    Quilter,
    collect_blocks,
    synthesize_seamless_tile,
)
from vision_core.texture.zones import ZONE_THRESHOLDS

# Returns the mean color (rows, 3) that each row of a chart should have.
RowColorGuide = Callable[[UVChart], np.ndarray]


@dataclass(frozen=True)
class ExtrapolationConfig:
    """Set by inspection."""

    block_side_cm: float = 11.0
    min_block_coverage: float = 0.6
    placket_half_width_cm: float = 4.5  # The throat is twice as wide.
    throat_depth_cm: float = 20.0
    mirror_gap_size_cm: float = 3.0  # of the filter that parts observed from mirrored texels
    # Two charts are a mirror pair within these distances:
    max_top_offset_cm: float = 10.0
    max_position_offset_cm: float = 3.0
    # Rows guide the colors if at most this fraction of the variance is within one level.
    max_residual_variance_fraction: float = 0.75
    min_level_fraction: float = 0.15  # of the texels of the best observed level


CONFIG = ExtrapolationConfig()


def extrapolate_print(
    observation: AtlasObservation, chart_groups: Sequence[Sequence[UVChart]]
) -> np.ndarray:
    """Return the whole atlas in CIELAB. Each of `chart_groups` is cut from one fabric.

    The better observed of a mirror pair, such as a front and a back, is filled first and mirrored
    onto the other. So borders and color blocks run around the body, and meet at the seams.
    """
    texels_per_cm = observation.atlas.texels_per_cm
    reliable = observation.reliable
    margin_size = round(2 * CHART_MARGIN_CM * texels_per_cm)
    target_mask = ndimage.maximum_filter(observation.on_panel, margin_size)
    base_color = colors.estimate_fabric_color(observation.garment_colors)
    atlas_lab = np.where(reliable[..., None], observation.unshaded_lab, base_color)
    guides = {}
    for charts in observation.zones.values():
        zone_guide = _build_row_color_guide(observation, charts)
        guides |= {chart.panel_names: zone_guide for chart in charts}
    print_mask = ~_compute_placket_mask(observation)
    gap_size = round(CONFIG.mirror_gap_size_cm * texels_per_cm)

    for charts in chart_groups:
        source_mask = reliable & print_mask & observation.get_chart_mask(charts)
        blocks = _collect_print_blocks(observation, source_mask)
        if not blocks:
            continue
        quilter = Quilter(blocks)
        filled_charts: list[UVChart] = []
        for chart in observation.sort_charts_by_coverage(charts):
            box = chart.texel_slices
            lab = atlas_lab[box]
            known_mask = reliable[box]
            mirror_charts = [c for c in filled_charts if _is_mirror_pair(observation, chart, c)]
            if mirror_charts:
                sources, is_copied = _map_mirrored_texels(observation, mirror_charts[0], chart)
                is_copied &= target_mask[sources] & print_mask[sources]
                is_copied &= ~ndimage.maximum_filter(known_mask, gap_size)
                lab = np.where(is_copied[..., None], atlas_lab[sources], lab)
                known_mask = known_mask | is_copied
            guide = guides[chart.panel_names]
            row_colors = guide(chart) if guide else None
            atlas_lab[box] = quilter.fill_unknown(lab, known_mask, target_mask[box], row_colors)
            filled_charts.append(chart)
    return atlas_lab


def _collect_print_blocks(observation: AtlasObservation, mask: np.ndarray) -> BlockSet | None:
    """Return blocks from `mask`. Small ones are slow, so large ones are synthesized from them."""
    side = CONFIG.block_side_cm * observation.atlas.texels_per_cm
    blocks = collect_blocks(observation.unshaded_lab, mask, round(side), CONFIG.min_block_coverage)
    if not blocks or blocks.side >= side / 2:
        return blocks
    odd_side = colors.to_odd_size(side)
    tile = synthesize_seamless_tile(blocks, 3 * odd_side)
    return collect_blocks(tile, np.ones(tile.shape[:2], bool), odd_side, 0) or blocks


def _compute_placket_mask(observation: AtlasObservation) -> np.ndarray:
    """Return the mask of the throat and of a fastened front's placket, which show no print."""
    atlas = observation.atlas
    pattern = observation.pattern
    fastened_names = {
        name
        for notion in pattern.notions
        if notion.kind in CLOSURE_KINDS
        for name, _ in notion.places
    }
    throat_row_count = round(CONFIG.throat_depth_cm * atlas.texels_per_cm)
    mask = np.zeros(atlas.shape, bool)
    for chart in atlas.charts:
        front_names = {name for name in chart.panel_names if _is_left_front(pattern.panels[name])}
        if not front_names:
            continue
        x_cm = chart.origin_cm.real + np.arange(chart.size[0]) / atlas.texels_per_cm
        chart_mask = mask[chart.texel_slices]
        if front_names & fastened_names:
            chart_mask |= np.abs(x_cm) < CONFIG.placket_half_width_cm
        chart_mask[:throat_row_count] |= np.abs(x_cm) < 2 * CONFIG.placket_half_width_cm
    return mask


def _is_left_front(panel: Panel) -> bool:
    return (panel.role, panel.body_side, panel.face) == (PanelRole.TORSO, BodySide.LEFT, Face.FRONT)


def _is_mirror_pair(observation: AtlasObservation, first: UVChart, second: UVChart) -> bool:
    """Return whether the charts start opposite each other, front to back or left to right."""
    if abs(first.origin_cm.imag - second.origin_cm.imag) >= CONFIG.max_top_offset_cm:
        return False
    panels = observation.pattern.panels
    first_position = np.array(panels[first.panel_names[0]].translation)
    second_position = np.array(panels[second.panel_names[0]].translation)
    return any(
        np.abs(first_position * signs - second_position).max() < CONFIG.max_position_offset_cm
        for signs in ((1, 1, -1), (-1, 1, 1))
    )


def _map_mirrored_texels(
    observation: AtlasObservation, source: UVChart, chart: UVChart
) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Return the atlas indices that mirror each texel of `chart`, and which are inside `source`."""
    shift = observation.atlas.texels_per_cm * (-chart.origin_cm.conjugate() - source.origin_cm)
    width, height = chart.size
    rows = np.arange(height) - round(shift.imag)
    columns = round(shift.real) - 1 - np.arange(width)
    source_width, source_height = source.size
    clipped_rows = rows.clip(0, source_height - 1)
    clipped_columns = columns.clip(0, source_width - 1)
    row_slice, column_slice = source.texel_slices
    indices = np.ix_(clipped_rows + row_slice.start, clipped_columns + column_slice.start)
    return indices, np.outer(clipped_rows == rows, clipped_columns == columns)


def _build_row_color_guide(
    observation: AtlasObservation, charts: Sequence[UVChart]
) -> RowColorGuide | None:
    """Return a guide if the colors of `charts` change with height, as in a border or a yoke."""
    mask = observation.reliable & observation.get_chart_mask(charts)
    if observation.measure_area_cm2(mask) < ZONE_THRESHOLDS.min_area_cm2:
        return None
    lab = observation.unshaded_lab[mask]
    levels_cm = observation.level_cm[mask].round().astype(int)
    min_level_cm = levels_cm.min()
    bins = levels_cm - min_level_cm
    counts = np.bincount(bins)
    means = colors.compute_bin_sums(bins, lab) / counts.clip(1)[:, None]
    residual_variance = (lab - means[bins]).var(0).sum()
    if residual_variance > CONFIG.max_residual_variance_fraction * lab.var(0).sum():
        return None
    observed_bins = np.flatnonzero(counts > CONFIG.min_level_fraction * counts.max())

    def compute_row_colors(chart: UVChart) -> np.ndarray:
        on_panel = observation.on_panel[chart.texel_slices]
        rows = np.flatnonzero(on_panel.any(1)) if on_panel.any() else np.zeros(1, int)
        level_sums = (observation.level_cm[chart.texel_slices] * on_panel).sum(1)
        mean_levels = level_sums[rows] / on_panel.sum(1)[rows].clip(1)
        row_levels = np.interp(np.arange(len(on_panel)), rows, mean_levels)
        channels = [
            np.interp(row_levels, min_level_cm + observed_bins, channel[observed_bins])
            for channel in means.T
        ]
        return np.stack(channels, 1)

    return compute_row_colors
