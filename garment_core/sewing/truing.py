"""Truing: curving raw edges, such as hems, so that they cross each seam without a kink."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from garment_core.geometry.edge import compute_arc_lengths, normalize_vector
from garment_core.pattern import EdgeRef, Pattern
from garment_core.sewing.panel_merging import MergedPanel, map_stitched_edges
from garment_core.sewing.seams import compute_turn_angle


@dataclass(frozen=True)
class TruingConfig:
    """Limits on the kinks that are removed, and on the curves that do it. Set by inspection."""

    min_kink_rad: float = 0.03
    max_kink_rad: float = 0.8  # A sharper kink is part of the design.
    max_corner_shift_cm: float = 0.8  # along the seam
    max_curve_length_cm: float = 10
    max_curve_fraction: float = 0.45  # of the shortest edge at the corner
    curve_point_count: int = 13
    min_point_gap_cm: float = 0.05  # between the curve and the next point of the raw edge


TRUING = TruingConfig()


def true_raw_edges(
    pattern: Pattern, merged_panels: Sequence[MergedPanel]
) -> dict[EdgeRef, np.ndarray]:
    """Return the trued polyline of each outer edge, in the coordinates of its piece."""
    drafted_points = {
        edge_ref: merged.get_edge_points(edge_ref)
        for merged in merged_panels
        for edge_ref in merged.loop
    }
    next_edges = {
        edge_ref: next_ref
        for merged in merged_panels
        for edge_ref, next_ref in zip(merged.loop, merged.loop[1:] + merged.loop[:1], strict=True)
    }
    previous_edges = {next_ref: edge_ref for edge_ref, next_ref in next_edges.items()}
    partners = map_stitched_edges(pattern)
    same_direction_edges = {
        edge_ref
        for stitch in pattern.stitches
        if stitch.same_direction
        for edge_ref in (stitch.a, stitch.b)
    }

    trued_points = dict(drafted_points)
    for seam_edge in drafted_points:
        if seam_edge not in partners or seam_edge in same_direction_edges:
            continue
        # Once sewn, `incoming` ends where `seam_edge` starts, and `outgoing` continues from there.
        partner = partners[seam_edge]
        incoming, outgoing = previous_edges[seam_edge], next_edges[partner]
        if incoming in partners or outgoing in partners:
            continue
        turn_angles = (
            compute_turn_angle(drafted_points[incoming], drafted_points[seam_edge]),
            compute_turn_angle(drafted_points[partner], drafted_points[outgoing]),
        )
        kink = sum(turn_angles) - np.pi
        if not TRUING.min_kink_rad < abs(kink) < TRUING.max_kink_rad:
            continue
        min_edge_length = min(
            compute_arc_lengths(drafted_points[edge_ref])[-1]
            for edge_ref in (incoming, outgoing, seam_edge)
        )
        slope = np.tan(kink / 2)
        curve_length = min(
            TRUING.max_curve_fraction * min_edge_length,
            TRUING.max_curve_length_cm,
            2 * TRUING.max_corner_shift_cm / abs(slope),
        )
        raw_points, seam_points = _round_corner(
            trued_points[outgoing], trued_points[partner][::-1], curve_length, slope
        )
        trued_points[outgoing], trued_points[partner] = raw_points, seam_points[::-1]
        raw_points, seam_points = _round_corner(
            trued_points[incoming][::-1], trued_points[seam_edge], curve_length, slope
        )
        trued_points[incoming], trued_points[seam_edge] = raw_points[::-1], seam_points
    return trued_points


def _round_corner(
    raw_points: np.ndarray, seam_points: np.ndarray, curve_length: float, slope: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return both polylines, with the corner at which they start moved along the seam.

    The first `curve_length` centimetres of the raw edge become a parabola, whose gradient differs
    from that of the drafted edge by `slope` at the corner.
    """
    raw_lengths = compute_arc_lengths(raw_points)
    seam_lengths = compute_arc_lengths(seam_points)
    shift = curve_length * slope / 2
    if shift < 0:  # The seam is extended in a straight line.
        displacement = shift * normalize_vector(seam_points[1] - seam_points[0])
    else:
        displacement = np.interp(shift, seam_lengths, seam_points) - seam_points[0]
    distances = curve_length * np.linspace(0, 1, TRUING.curve_point_count) ** 2
    weights = (1 - distances / curve_length) ** 2
    curve = np.interp(distances, raw_lengths, raw_points) + displacement * weights
    remaining_raw = raw_points[raw_lengths > curve_length + TRUING.min_point_gap_cm]
    remaining_seam = seam_points[seam_lengths > max(shift, 0) + 1e-3]
    return np.r_[curve, remaining_raw], np.r_[curve[0], remaining_seam]
