"""Packing of flat panels into one texture image, all at the same scale.

A *panel point* is complex, in centimeters, on a panel that is oriented face up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from garment_core.layout.panel_layout import (
    compute_bounding_box,
    orient_face_up,
    pack_boxes_in_rows,
)
from garment_core.pattern import Pattern
from sim_core.mesh.cloth_mesh import ClothMesh

CHART_MARGIN_CM = 3.0  # around each chart's panels; enough for a hem
# The row widths that packing tries, relative to the side of a square with the charts' total area.
ROW_WIDTH_RATIOS = (1, 1.1, 1.2, 1.35, 1.5)


@dataclass(frozen=True)
class UVChart:
    """The rectangle of an atlas that holds a group of panels."""

    panel_names: tuple[str, ...]
    texel_slices: tuple[slice, slice]  # rows and columns of the atlas
    origin_cm: complex  # the panel point at the top left corner

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in texels."""
        rows, columns = self.texel_slices
        return columns.stop - columns.start, rows.stop - rows.start


@dataclass(frozen=True)
class Atlas:
    """The layout of a texture image that has `shape` (rows, columns)."""

    texels_per_cm: float
    shape: tuple[int, int]
    charts: tuple[UVChart, ...]

    def compute_texel_coordinates(self, cloth: ClothMesh) -> np.ndarray:
        """Return the column and row (points, 2) of each flat point of `cloth`."""
        texels = np.empty(len(cloth.flat_points_cm), complex)
        for chart in self.charts:
            rows, columns = chart.texel_slices
            chart_start = complex(columns.start, rows.start)
            for name in chart.panel_names:
                points = cloth.panel_slices[name]
                face_up = orient_face_up(cloth.pattern.panels[name], cloth.flat_points_cm[points])
                offsets_cm = face_up - chart.origin_cm
                texels[points] = self.texels_per_cm * offsets_cm.conj() + chart_start
        return np.c_[texels.real, texels.imag]

    def to_panel_point(self, chart: UVChart, row: float, column: float) -> complex:
        """Return the panel point at the corner of a texel, whose indices are within `chart`."""
        return chart.origin_cm + complex(column, -row) / self.texels_per_cm

    def compute_chart_corners(self, chart: UVChart) -> np.ndarray:
        """Return the panel points at the top left, top right, bottom left and bottom right."""
        width, height = chart.size
        return np.array(
            [
                self.to_panel_point(chart, row, column)
                for row in (0, height)
                for column in (0, width)
            ]
        )


def build_atlas(
    pattern: Pattern,
    panel_groups: Sequence[Sequence[str]],
    texels_per_cm: float,
    max_texel_count: float = 6e6,
) -> Atlas:
    """Return an atlas with one chart for each of `panel_groups`, which hold panel names.

    `texels_per_cm` is lowered if the charts would otherwise exceed `max_texel_count`.
    """
    boxes = [_compute_group_box(pattern, group) for group in panel_groups]
    area_cm2 = sum(size.real * size.imag for _, size in boxes)
    density = min(texels_per_cm, (max_texel_count / area_cm2) ** 0.5)
    # Sizes and positions in the atlas are complex, as column + i * row.
    chart_sizes = {
        index: complex(ceil(density * size.real), ceil(density * size.imag))
        for index, (_, size) in enumerate(boxes)
    }
    packings = [
        pack_boxes_in_rows(chart_sizes, ratio * density * area_cm2**0.5)
        for ratio in ROW_WIDTH_RATIOS
    ]
    chart_starts, atlas_size = min(packings, key=lambda packing: packing[1].real * packing[1].imag)

    charts = []
    for index, (group, (origin_cm, _)) in enumerate(zip(panel_groups, boxes, strict=True)):
        start = chart_starts[index]
        stop = start + chart_sizes[index]
        rows = slice(int(start.imag), int(stop.imag))
        columns = slice(int(start.real), int(stop.real))
        charts.append(UVChart(tuple(group), (rows, columns), origin_cm))
    return Atlas(density, (int(atlas_size.imag), int(atlas_size.real)), tuple(charts))


def _compute_group_box(pattern: Pattern, panel_names: Sequence[str]) -> tuple[complex, complex]:
    """Return the top left panel point and the size of the panels, including the margin."""
    panels = [pattern.panels[name] for name in panel_names]
    outlines = np.concatenate([orient_face_up(panel, panel.outline) for panel in panels])
    return compute_bounding_box(outlines, CHART_MARGIN_CM)
