"""The cut line of a piece: its sew line, offset by the allowance of each side."""

from collections.abc import Sequence

import numpy as np
import shapely

from garment_core.geometry.edge import normalize_vector
from garment_core.geometry.outline import to_line_string
from garment_core.layout.panel_layout import to_polygon
from garment_core.sewing.piece import PieceSide, get_largest_outline, join_sides, pair_with_previous

PRECISION_CM = 0.004
# The corner limits are set by inspection. Angles are the change of direction at the corner.
MAX_MITER_RATIO = 2.0  # A miter that is longer than this many allowances is cut off.
MIN_FILLED_TURN_RAD = 1e-4
MAX_SHALLOW_TURN_RAD = 0.6
HEM_CORNER_TURN_RANGE_RAD = (0.9, 2.2)


def compute_cut_line(sides: Sequence[PieceSide]) -> np.ndarray:
    """Return the anticlockwise cut line around `sides`, in complex centimetres.

    Darts are covered and hem corners are shaped, so that both lie flat once they are folded.
    """
    outer_sides = _cover_darts(sides)
    shapes = [to_polygon(join_sides(sides)), to_polygon(join_sides(outer_sides))]
    for previous_side, side in pair_with_previous(outer_sides):
        if side.allowance:
            line = to_line_string(side.points)
            shapes.append(line.buffer(-side.allowance, single_sided=True, quad_segs=6))
        corner_fill = _build_corner_fill(previous_side, side)
        if corner_fill is not None:
            shapes.append(to_polygon(corner_fill))
    valid_shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    # The small buffer closes the gaps between shapes that only touch.
    union = shapely.union_all(shapely.buffer(valid_shapes, PRECISION_CM, quad_segs=1))
    return get_largest_outline(to_polygon(get_largest_outline(union)).simplify(PRECISION_CM / 2))


def _cover_darts(sides: Sequence[PieceSide]) -> list[PieceSide]:
    """Return `sides` with each dart replaced by the extension across its mouth."""
    return [
        _build_dart_extension(previous_side, side) if side.name == "dart" else side
        for previous_side, side in pair_with_previous(sides)
    ]


def _build_dart_extension(previous_side: PieceSide, dart: PieceSide) -> PieceSide:
    """Return a peak across the mouth of `dart`, which follows `previous_side` once pressed."""
    start, tip, end = dart.points[0], dart.points[len(dart.points) // 2], dart.points[-1]
    mouth_center = (start + end) / 2
    mouth_width = abs(end - start)
    leg_direction = normalize_vector(start - tip)
    # This reflects the direction of the previous side in the dart's first leg.
    reflected_direction = (
        leg_direction**2 * normalize_vector(previous_side.points[-2] - start).conjugate()
    )
    outward = normalize_vector(mouth_center - tip)
    height = 0.0
    if mouth_width > 1e-6:
        height = _intersect_lines(mouth_center, outward, start, reflected_direction, default=0)
    peak = mouth_center + outward * np.clip(height, 0, mouth_width / 2)
    return PieceSide(np.array([start, peak, end]), "dart", dart.allowance)


def _intersect_lines(
    origin: complex,
    direction: complex,
    other_origin: complex,
    other_direction: complex,
    default: float,
) -> float:
    """Return t where `origin` + t * `direction` meets the other line, or `default` if parallel."""
    cross_product = (direction.conjugate() * other_direction).imag
    if abs(cross_product) > 1e-6:
        return ((other_origin - origin).conjugate() * other_direction).imag / cross_product
    return default


def _build_corner_fill(before: PieceSide, after: PieceSide) -> np.ndarray | None:
    """Return the polygon that fills the gap between two sides' allowances, if there is a gap."""
    corner = after.points[0]
    incoming = normalize_vector(corner - before.points[-2])
    outgoing = normalize_vector(after.points[1] - corner)
    turn_angle = np.angle(outgoing / incoming)
    if turn_angle < MIN_FILLED_TURN_RAD or not (before.allowance or after.allowance):
        return None
    # The allowance of `before` ends at `gap_start`, and that of `after` starts at `gap_end`.
    gap_start = corner - 1j * before.allowance * incoming
    gap_end = corner - 1j * after.allowance * outgoing

    if turn_angle < MAX_SHALLOW_TURN_RAD:
        min_allowance = min(before.allowance, after.allowance)
        bisector = normalize_vector(incoming + outgoing)
        miter = corner - 1j * min_allowance * bisector / np.cos(turn_angle / 2)
        return np.array([corner, gap_start, miter, gap_end])

    min_turn, max_turn = HEM_CORNER_TURN_RANGE_RAD
    if (before.note == "hem") != (after.note == "hem") and min_turn < turn_angle < max_turn:
        if after.note == "hem":
            hem_direction, seam_direction = outgoing, incoming
            seam_end, hem_end = gap_start, gap_end
            hem_depth = after.allowance
        else:
            hem_direction, seam_direction = -incoming, -outgoing
            seam_end, hem_end = gap_end, gap_start
            hem_depth = before.allowance
        # Below the hem's fold, the cut line is the reflection of the seam's cut line above it.
        distance = _intersect_lines(seam_end, seam_direction, corner, hem_direction, default=0)
        fold_point = seam_end + seam_direction * distance
        reflected_direction = -(hem_direction**2) * seam_direction.conjugate()
        hem_corner = fold_point + reflected_direction * hem_depth / np.sin(turn_angle)
        return np.array([corner, seam_end, fold_point, hem_corner, hem_end])

    max_allowance = max(before.allowance, after.allowance)
    miter_length = _intersect_lines(gap_start, incoming, gap_end, outgoing, default=np.inf)
    if abs(miter_length) <= MAX_MITER_RATIO * max_allowance:
        return np.array([corner, gap_start, gap_start + miter_length * incoming, gap_end])
    bevel = (gap_start + max_allowance * incoming, gap_end - max_allowance * outgoing)
    return np.array([corner, gap_start, *bevel, gap_end])
