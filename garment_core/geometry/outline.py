"""Operations on a closed loop of edges that keep it from crossing itself. Lengths are in cm."""

from collections.abc import Callable, Sequence
from math import inf, sin
from typing import NamedTuple

import numpy as np
import shapely

from garment_core.geometry.edge import Edge, compute_arc_lengths, normalize_vector

# These limits were set by inspection.
MIN_CLOTH_WIDTH_CM = 0.4  # the narrowest cloth that is left between two cuts
MIN_DART_WIDTH_CM = 0.3
MIN_SHAPING_FRACTION = 1e-3  # At exactly 0, a shape may have edges of no length.
# A chain meets its neighbours at its ends, so only its interior must keep the full clearance.
# Nearer its ends, it must keep that clearance divided by END_CLEARANCE_RATIO.
INTERIOR_FRACTIONS = np.linspace(0.12, 0.88, 60)
END_CLEARANCE_RATIO = 200


class Wedge(NamedTuple):
    """A triangle that is cut in from an edge: a dart, a slit or a godet's notch."""

    position: float  # the distance along the edge to the midpoint of the opening
    width: float
    depth: float


def compute_signed_area(edges: Sequence[Edge]) -> float:
    """Return the exact area of a loop in cm², positive if the loop runs anticlockwise."""
    area = 0.0
    for edge in edges:
        area += _compute_cross_product(edge.start, edge.end) / 2
        # A curve adds the area between itself and its chord.
        if edge.sweep:
            radius = abs(edge.start - edge.arc_center)
            area += radius**2 * (edge.sweep - sin(edge.sweep)) / 2
        elif len(edge.controls) == 1:
            area += _compute_cross_product(edge.controls[0] - edge.start, edge.end - edge.start) / 3
        elif edge.controls:
            first, second, chord = (point - edge.start for point in (*edge.controls, edge.end))
            area += 0.15 * (
                _compute_cross_product(first, second) + _compute_cross_product(first, chord)
            ) + 0.3 * _compute_cross_product(second, chord)
    return area


def _compute_cross_product(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


def concatenate_polylines(edges: Sequence[Edge]) -> np.ndarray:
    """Return the points (n,) of a chain of edges. A straight edge contributes only its ends."""
    return np.concatenate(
        [edge.polyline if edge.controls or edge.sweep else (edge.start, edge.end) for edge in edges]
    )


def to_line_string(points: np.ndarray) -> shapely.LineString:
    """Convert complex `points` (n,) to a Shapely line."""
    return shapely.linestrings(np.ascontiguousarray(points, complex).view(float).reshape(-1, 2))


def cut_wedges(
    edges: Sequence[Edge], edge_index: int, wedges: Sequence[Wedge], name: str
) -> tuple[tuple[Edge, ...], float]:
    """Cut `wedges` into one edge of a loop, making each shallower if it would reach another edge.

    `wedges` must be in order, and must not overlap each other or the ends of the edge. Their legs
    are named `name`. Return the new loop and the smallest depth that was cut, or infinity if none.
    """
    if not wedges:
        return tuple(edges), inf
    edge = edges[edge_index]
    obstacle = concatenate_polylines([*edges[edge_index + 1 :], *edges[:edge_index]])
    inward_rotation = 1j if compute_signed_area(edges) > 0 else -1j
    fractions = [
        (wedge.position + sign * wedge.width / 2) / edge.length
        for wedge in wedges
        for sign in (-1, 1)
    ]
    segments = edge.split_at_fractions(fractions)
    new_edges = [segments[0]]
    min_depth = inf
    for wedge, opening, next_segment in zip(wedges, segments[1::2], segments[2::2], strict=True):
        midpoint = (opening.start + opening.end) / 2
        inward = inward_rotation * normalize_vector(opening.end - opening.start)
        max_depth = _compute_max_wedge_depth(
            (obstacle - midpoint) / inward * 1j, abs(opening.end - opening.start) / 2
        )
        depth = min(wedge.depth, max(max_depth - 2 * MIN_CLOTH_WIDTH_CM, 0.5 * max_depth))
        apex = midpoint + depth * inward
        new_edges += [Edge(opening.start, apex, name), Edge(apex, opening.end, name), next_segment]
        min_depth = min(min_depth, depth)
    return (*edges[:edge_index], *new_edges, *edges[edge_index + 1 :]), min_depth


def _compute_max_wedge_depth(obstacle: np.ndarray, half_width: float) -> float:
    """Return the height of the tallest isosceles triangle that the polyline `obstacle` allows.

    The triangle's base runs along the x axis, from `-half_width` to `half_width`.
    """
    x, y = obstacle.real, obstacle.imag
    # The apex must be below every point at which the polyline crosses the y axis.
    i = np.flatnonzero(x[:-1] * x[1:] < 0)
    crossing_heights = y[i] + (y[i + 1] - y[i]) * x[i] / (x[i] - x[i + 1])
    apex_limit = crossing_heights[crossing_heights > 0].min(initial=inf)
    # The legs must pass below every vertex that is above the base.
    is_above = (np.abs(x) < half_width) & (y > 0)
    leg_limit = (y[is_above] / (1 - np.abs(x[is_above]) / half_width)).min(initial=inf)
    return float(min(apex_limit, leg_limit))


def plan_darts(
    position: float, intake: float, depth: float, edge_length: float, is_paired: bool
) -> list[Wedge]:
    """Return one dart, or two if `is_paired`, that together shorten an edge by `intake`.

    They start near `position`, which is measured from the centre line and reduced to keep them
    within `edge_length`. An intake below `MIN_DART_WIDTH_CM` gives no dart.
    """
    if intake < MIN_DART_WIDTH_CM:
        return []
    position = min(position, 0.75 * (edge_length - intake))
    if not is_paired:
        return [Wedge(position + intake / 2, intake, depth)]
    inner_dart = Wedge(0.75 * position + intake / 4, intake / 2, depth)
    outer_dart = Wedge(1.25 * position + 3 * intake / 4, intake / 2, 0.9 * depth)
    return [inner_dart, outer_dart]


def find_max_clear_fraction(
    draw_chain: Callable[[float], Sequence[Edge]], other_edges: Sequence[Edge]
) -> float:
    """Return the largest fraction, up to 1, at which `draw_chain(fraction)` clears `other_edges`.

    The chain must be clear of them at a fraction near 0. It may touch them at its own ends.
    """
    obstacles = shapely.multilinestrings(
        [to_line_string(concatenate_polylines([edge])) for edge in other_edges]
    )

    def measure_clearance(fraction: float) -> float:
        points = np.concatenate([edge.polyline for edge in draw_chain(fraction)])
        points[[0, -1]] += 0.1 * (points[[1, -2]] - points[[0, -1]])  # Detach the two ends.
        arc_lengths = compute_arc_lengths(points)
        interior = np.interp(INTERIOR_FRACTIONS * arc_lengths[-1], arc_lengths, points)
        chain_distance, interior_distance = shapely.distance(
            [to_line_string(points), to_line_string(interior)], obstacles
        )
        return float(min(interior_distance, END_CLEARANCE_RATIO * chain_distance))

    if measure_clearance(1) >= MIN_CLOTH_WIDTH_CM:
        return 1.0
    # Where even the unshaped chain lacks the full clearance, require most of what it has.
    min_clearance = min(MIN_CLOTH_WIDTH_CM, 0.8 * measure_clearance(MIN_SHAPING_FRACTION) + 1e-6)
    max_fraction = find_max_fraction(lambda fraction: measure_clearance(fraction) >= min_clearance)
    return max(max_fraction, MIN_SHAPING_FRACTION)


def find_max_fraction(predicate: Callable[[float], bool], bisection_count: int = 10) -> float:
    """Return the largest fraction from 0 to 1 that satisfies `predicate`, found by bisection."""
    if predicate(1):
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(bisection_count):
        midpoint = (low + high) / 2
        if predicate(midpoint):
            low = midpoint
        else:
            high = midpoint
    return low


def split_off_slit(edge: Edge, slit_length: float, at_start: bool = False) -> list[Edge]:
    """Return `edge` in two segments, with the last `slit_length` of it, or the first, as a slit.

    The slit is renamed NAME_slit, so that a seam on NAME leaves it open. If the slit is too short
    to cut, return the edge alone.
    """
    if slit_length < MIN_CLOTH_WIDTH_CM:
        return [edge]
    fraction = slit_length / edge.length
    slit_name = f"{edge.name}_slit"
    if at_start:
        slit, seam = edge.split_at_fractions([fraction])
        return [slit.replace_name(slit_name), seam]
    seam, slit = edge.split_at_fractions([1 - fraction])
    return [seam, slit.replace_name(slit_name)]
