"""Placement of the title and the grainline inside a piece. Points are complex centimetres."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely.ops import polylabel

from garment_core.geometry.edge import normalize_vector
from garment_core.geometry.outline import to_line_string
from garment_core.layout.panel_layout import to_polygon
from garment_core.paper.drawing import (
    CHARACTER_WIDTH_RATIO,
    VERTICAL_TOLERANCE,
    TextLabel,
    to_reading_direction,
)
from garment_core.sewing.piece import Piece, to_complex_points

MAX_CLEARANCE_CM = 1e3


@dataclass(frozen=True)
class TitleLayoutConfig:
    """Sizes and thresholds, set by inspection.

    A radius is that of the piece's largest inscribed circle. A clearance is the distance from a
    point to the nearer edge along a line.
    """

    center_margin_per_radius: float = 0.9
    max_rotated_radius_cm: float = 6  # In a wider piece, the title is horizontal.
    direction_count: int = 8
    horizontal_preference: float = 2  # Another direction must have this many times the clearance.
    max_text_clearance_cm: float = 16
    min_three_line_radius_cm: float = 2.2
    min_two_line_radius_cm: float = 1.2
    max_two_line_clearance_cm: float = 10  # A longer strip has room for one long line.
    font_sizes_cm: tuple[float, ...] = (1.5, 0.9, 0.9)
    min_font_scale: float = 0.14
    max_text_width_per_clearance: float = 1.35
    max_text_height_per_radius: float = 1.1
    line_spacing: float = 1.3
    # With a smaller ratio of area to perimeter, the grainline may extend into the allowances.
    min_area_per_perimeter_cm: float = 2.2
    grainline_offset_per_radius: float = 0.85  # beside a vertical title
    grainline_offset_per_clearance: float = 0.75  # at the end of any other title
    sufficient_grainline_clearance_cm: float = 5
    grainline_half_length_per_clearance: float = 0.7
    max_grainline_half_length_cm: float = 18


TITLE_LAYOUT = TitleLayoutConfig()


def place_grainline_and_title(piece: Piece, lines: list[str]) -> tuple[np.ndarray, list[TextLabel]]:
    """Return the two ends of the grainline, and labels for up to three `lines` of text.

    Both go where `piece` is widest. In a narrow piece, the text runs along it in fewer lines.
    """
    parts = shapely.get_parts(to_polygon(piece.sew_line).buffer(0))
    shape = max(parts, key=lambda part: part.area)
    center, radius = _find_interior_center(shape)
    direction = _choose_text_direction(shape, center, radius)
    clearance = min(
        _measure_clearance(shape, center, direction), TITLE_LAYOUT.max_text_clearance_cm
    )
    labels = _build_title_labels(lines, center, direction, radius, clearance)

    if abs(direction.real) < VERTICAL_TOLERANCE:
        offset = TITLE_LAYOUT.grainline_offset_per_radius * radius
    else:
        offset = TITLE_LAYOUT.grainline_offset_per_clearance * clearance * direction
    is_thin = shape.area < TITLE_LAYOUT.min_area_per_perimeter_cm * shape.length
    grainline = _place_grainline(
        to_polygon(piece.cut_line) if is_thin else shape,
        center + offset * np.array([1, -1]),
        normalize_vector(1 + 1j) if piece.is_on_bias else 1j,
    )
    return grainline, labels


def _find_interior_center(shape: shapely.Polygon) -> tuple[complex, float]:
    """Return a point far from the boundary of `shape`, and its largest inscribed radius.

    Every point along a strip is equally far, so the one nearest to the centroid is chosen.
    """
    pole = polylabel(shape, 0.1)
    radius = shape.exterior.distance(pole)
    interior = shape.buffer(-TITLE_LAYOUT.center_margin_per_radius * radius)
    nearest = shapely.shortest_line(interior, shape.centroid) if interior.area else pole
    return complex(*nearest.coords[0]), radius


def _measure_clearance(shape: shapely.Polygon, point: complex, direction: complex) -> float:
    """Return the distance from `point` to the boundary of `shape`, either way along `direction`."""
    line = to_line_string(point + direction * np.array([-MAX_CLEARANCE_CM, MAX_CLEARANCE_CM]))
    crossings = to_complex_points(line & shape.boundary)
    return float(np.abs(crossings - point).min(initial=MAX_CLEARANCE_CM))


def _choose_text_direction(shape: shapely.Polygon, center: complex, radius: float) -> complex:
    if radius >= TITLE_LAYOUT.max_rotated_radius_cm:
        return 1 + 0j

    def score_direction(direction: complex) -> float:
        weight = TITLE_LAYOUT.horizontal_preference if direction == 1 else 1
        return _measure_clearance(shape, center, direction) * weight

    count = TITLE_LAYOUT.direction_count
    directions = np.exp(1j * np.pi * np.arange(count) / count)
    return max((to_reading_direction(complex(unit)) for unit in directions), key=score_direction)


def _build_title_labels(
    lines: list[str], center: complex, direction: complex, radius: float, clearance: float
) -> list[TextLabel]:
    """Return `lines` centred on `center`, joined and scaled to fit `radius` and `clearance`."""
    if radius < TITLE_LAYOUT.min_three_line_radius_cm:
        is_long = clearance > TITLE_LAYOUT.max_two_line_clearance_cm
        if is_long or radius < TITLE_LAYOUT.min_two_line_radius_cm:
            lines = [".  ".join(lines)]
        else:
            lines = [lines[0], ".  ".join(lines[1:])]
    sizes = np.array(TITLE_LAYOUT.font_sizes_cm[: len(lines)])
    width = max(
        CHARACTER_WIDTH_RATIO * size * len(text) for size, text in zip(sizes, lines, strict=True)
    )
    scale = min(
        1,
        TITLE_LAYOUT.max_text_width_per_clearance * clearance / width,
        TITLE_LAYOUT.max_text_height_per_radius * radius / sizes.sum(),
    )
    sizes *= max(scale, TITLE_LAYOUT.min_font_scale)
    offsets = TITLE_LAYOUT.line_spacing * (sizes.sum() / 2 - sizes.cumsum() + sizes / 2)
    return [
        TextLabel(text, center + 1j * direction * offset, float(size), direction)
        for text, size, offset in zip(lines, sizes, offsets, strict=True)
    ]


def _place_grainline(
    shape: shapely.Polygon, candidate_centers: np.ndarray, grain_direction: complex
) -> np.ndarray:
    """Return the ends of a grainline through the first of `candidate_centers` with most room."""

    def score_center(center: complex) -> int:
        clearance = _measure_clearance(shape, center, grain_direction)
        return round(min(clearance, TITLE_LAYOUT.sufficient_grainline_clearance_cm))

    center = max(candidate_centers, key=score_center)
    clearance = _measure_clearance(shape, center, grain_direction)
    half_length = min(
        TITLE_LAYOUT.grainline_half_length_per_clearance * clearance,
        TITLE_LAYOUT.max_grainline_half_length_cm,
    )
    return center + grain_direction * half_length * np.array([-1, 1])
