"""Packing of outlines onto a strip of cloth or paper, without rotating them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from garment_core.layout.panel_layout import compute_bounding_box, to_polygon
from garment_core.sewing.piece import to_complex_points

COLUMN_WIDTH_CM = 0.5
# The cost of each column from the left, which breaks near ties in depth. Set by inspection.
COLUMN_PENALTY_CM = 0.01


class _Profile(NamedTuple):
    """An outline as columns, with depths in centimetres below the top of its bounding box."""

    corner: complex  # the top left of the bounding box
    top_depths: np.ndarray
    bottom_depths: np.ndarray


class OutlinePacker:
    """A skyline packer. Each outline, largest first, goes as high as `gap` centimetres allow."""

    def __init__(self, outlines: Sequence[np.ndarray], gap: float) -> None:
        shapes = [to_polygon(outline).buffer(gap / 2, quad_segs=3) for outline in outlines]
        areas = [shape.envelope.area for shape in shapes]
        self._order = sorted(range(len(shapes)), key=lambda index: -areas[index])
        self._profiles = [_compute_profile(shape) for shape in shapes]
        max_column_count = max((len(profile.top_depths) for profile in self._profiles), default=0)
        self.min_width_cm = COLUMN_WIDTH_CM * max_column_count

    def pack_outlines(
        self, width: float, is_at_edge: Sequence[bool] = (), page_length: float = 0
    ) -> tuple[list[complex], complex]:
        """Return the shift of each outline and the size used, in complex centimetres.

        The strip runs right and down from the origin, and is wider than `width` if an outline is.
        Outlines flagged in `is_at_edge` are placed first, against its left side. An outline that is
        shorter than `page_length` does not cross a page break.
        """
        is_at_edge = is_at_edge or [False] * len(self._profiles)
        skyline = np.zeros(int(max(width, self.min_width_cm) / COLUMN_WIDTH_CM))
        shifts = [0j] * len(self._profiles)
        for index in sorted(self._order, key=lambda index: not is_at_edge[index]):
            corner, top_depths, bottom_depths = self._profiles[index]
            # This is the depth at which the outline would rest, for each starting column.
            depths = (sliding_window_view(skyline, len(top_depths)) - top_depths).max(1).clip(0)
            height = bottom_depths.max()
            if height < page_length:
                crosses_break = depths % page_length + height > page_length
                depths[crosses_break] += page_length - depths[crosses_break] % page_length + 1e-6
            column = 0
            if not is_at_edge[index]:
                column = int((depths + COLUMN_PENALTY_CM * np.arange(len(depths))).argmin())
            skyline[column : column + len(top_depths)] = depths[column] + bottom_depths
            shifts[index] = complex(column * COLUMN_WIDTH_CM, -depths[column]) - corner
        used_width = COLUMN_WIDTH_CM * (np.flatnonzero(skyline).max(initial=0) + 1)
        return shifts, complex(used_width, skyline.max())


def _compute_profile(shape: shapely.Polygon) -> _Profile:
    points = to_complex_points(shape.segmentize(COLUMN_WIDTH_CM / 2))
    corner, _ = compute_bounding_box(points)
    columns = ((points - corner).real / COLUMN_WIDTH_CM).astype(int)
    depths = (corner - points).imag
    top_depths = np.full(columns.max() + 1, np.inf)
    bottom_depths = np.zeros(columns.max() + 1)
    np.minimum.at(top_depths, columns, depths)
    np.maximum.at(bottom_depths, columns, depths)
    return _Profile(corner, top_depths, bottom_depths)
