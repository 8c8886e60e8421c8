"""Grouping of stitches into the seams that are sewn in one pass, and the notches of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from garment_core.geometry.edge import normalize_vector
from garment_core.pattern import EdgeRef, Pattern
from garment_core.sewing.panel_merging import MergedPanel, map_stitched_edges

# These thresholds are set by inspection.
MIN_CORNER_ANGLE_RAD = 0.6
MIN_NOTCHED_LENGTH_CM = 9.0  # A longer seam has a notch at its middle.
MIN_QUARTERED_LENGTH_CM = 70.0  # A longer seam has a notch at each quarter.
DOUBLE_NOTCH_SPACING_CM = 1.0


@dataclass(frozen=True)
class ContinuousSeam:
    """Each edge of `a` is sewn to the edge of `b` that has the same index."""

    a: tuple[EdgeRef, ...]
    b: tuple[EdgeRef, ...]
    same_direction: bool
    lengths: tuple[float, float]  # of `a` and `b`, in centimetres

    def locate_notches(self, pattern: Pattern) -> list[tuple[EdgeRef, float]]:
        """Return the notches of both sides, each as an edge and a fraction of its length."""
        edge_lengths = [pattern.get_edge(edge_ref).length for edge_ref in self.a]
        vertex_fractions = np.cumsum([0, *edge_lengths]) / self.lengths[0]
        # The integer part of a position is an index in `a`, and the rest a fraction of that edge.
        positions = np.interp(
            self._get_notch_fractions(pattern), vertex_fractions, range(len(vertex_fractions))
        )
        notches = []
        for position in positions:
            index, fraction = int(position), float(position % 1)
            notches.append((self.a[index], fraction))
            notches.append((self.b[index], fraction if self.same_direction else 1 - fraction))
        return notches

    def _get_notch_fractions(self, pattern: Pattern) -> list[float]:
        """Return fractions of the whole seam. A back armhole has a double notch."""
        length = min(self.lengths)
        if length <= MIN_NOTCHED_LENGTH_CM:
            return []
        is_behind_body = pattern.panels[self.a[0][0]].translation[2] < 0
        if is_behind_body and pattern.get_edge(self.a[0]).name == "armhole":
            offset = DOUBLE_NOTCH_SPACING_CM / 2 / length
            return [0.5 - offset, 0.5 + offset]
        return [0.25, 0.5, 0.75] if length > MIN_QUARTERED_LENGTH_CM else [0.5]


def find_dart_legs(pattern: Pattern) -> set[EdgeRef]:
    """Return the edges that are sewn to an adjacent edge of their own panel."""
    legs = set()
    for stitch in pattern.stitches:
        (name_a, index_a), (name_b, index_b) = stitch.a, stitch.b
        last_index = len(pattern.panels[name_a].edges) - 1
        if name_a == name_b and abs(index_a - index_b) in (1, last_index):
            legs |= {stitch.a, stitch.b}
    return legs


def compute_turn_angle(before: np.ndarray, after: np.ndarray) -> float:
    """Return the anticlockwise turn in radians where polyline `before` meets `after`."""
    outgoing = normalize_vector(after[1] - after[0])
    incoming = normalize_vector(before[-1] - before[-2])
    return float(np.angle(outgoing / incoming))


def find_continuous_seams(
    pattern: Pattern, merged_panels: Sequence[MergedPanel]
) -> list[ContinuousSeam]:
    """Return every seam between `merged_panels`, excluding darts.

    A seam continues over darts. It ends at a corner, at the end of an armhole, and where the piece
    on either side changes.
    """
    partners = map_stitched_edges(pattern)
    is_same_direction = {
        edge_ref: stitch.same_direction
        for stitch in pattern.stitches
        for edge_ref in (stitch.a, stitch.b)
    }
    successors = _map_smooth_successors(pattern, merged_panels)

    def find_continuation(edge_ref: EdgeRef) -> EdgeRef | None:
        successor = successors[edge_ref]
        if successor is None or successor not in partners:
            return None
        if _is_armhole(pattern, edge_ref) != _is_armhole(pattern, successor):
            return None
        if is_same_direction[edge_ref]:
            is_continuous = successors[partners[edge_ref]] == partners[successor]
        else:
            is_continuous = successors[partners[successor]] == partners[edge_ref]
        return successor if is_continuous else None

    continuations = {
        edge_ref: find_continuation(edge_ref) for edge_ref in successors if edge_ref in partners
    }
    continued_edges = set(continuations.values())
    visited_edges: set[EdgeRef] = set()
    seams = []
    for first_edge in continuations:
        if first_edge in visited_edges or first_edge in continued_edges:
            continue
        side_a = [first_edge]
        while (next_edge := continuations[side_a[-1]]) and partners[next_edge] not in side_a:
            side_a.append(next_edge)
        side_b = [partners[edge_ref] for edge_ref in side_a]
        visited_edges.update(side_a, side_b)
        lengths = (_sum_edge_lengths(pattern, side_a), _sum_edge_lengths(pattern, side_b))
        seams.append(
            ContinuousSeam(tuple(side_a), tuple(side_b), is_same_direction[first_edge], lengths)
        )
    return seams


def _map_smooth_successors(
    pattern: Pattern, merged_panels: Sequence[MergedPanel]
) -> dict[EdgeRef, EdgeRef | None]:
    """Return the next edge of each edge's piece, skipping darts, or None if a corner is between."""
    dart_legs = find_dart_legs(pattern)
    successors: dict[EdgeRef, EdgeRef | None] = {}
    for merged in merged_panels:
        loop = [edge_ref for edge_ref in merged.loop if edge_ref not in dart_legs]
        for edge_ref, next_ref in zip(loop, loop[1:] + loop[:1], strict=True):
            points, next_points = merged.get_edge_points(edge_ref), merged.get_edge_points(next_ref)
            has_dart_between = abs(points[-1] - next_points[0]) > 1e-6
            is_smooth = (
                has_dart_between
                or abs(compute_turn_angle(points, next_points)) < MIN_CORNER_ANGLE_RAD
            )
            successors[edge_ref] = next_ref if is_smooth else None
    return successors


def _is_armhole(pattern: Pattern, edge_ref: EdgeRef) -> bool:
    return pattern.get_edge(edge_ref).name == "armhole"


def _sum_edge_lengths(pattern: Pattern, edge_refs: Sequence[EdgeRef]) -> float:
    return sum(pattern.get_edge(edge_ref).length for edge_ref in edge_refs)
