"""Conversion of a piece to strokes and text labels. Points are complex centimetres, y up."""

from dataclasses import replace

import numpy as np
import shapely

from garment_core.geometry.edge import compute_arc_lengths, normalize_vector
from garment_core.layout.panel_layout import to_polygon
from garment_core.paper.drawing import (
    CHARACTER_WIDTH_RATIO,
    Drawing,
    Stroke,
    TextLabel,
    close_loop,
    to_reading_direction,
)
from garment_core.paper.title_placement import place_grainline_and_title
from garment_core.sewing.piece import Mark, Piece, PieceSide

ARROWHEAD = np.array([1 + 0.35j, 0, 1 - 0.35j])  # of length 1, with its tip at 0, pointing left
GRAIN_ARROWHEAD_LENGTH_CM = 0.7
MIN_FULL_ARROW_LENGTH_CM = 6  # A shorter grainline has smaller arrowheads.
MAX_FOLD_BRACKET_DEPTH_CM = 1.6
FOLD_ARROWHEAD_FRACTION = 0.35  # of the bracket's depth

MIN_NOTCH_LENGTH_CM = 0.3
MAX_NOTCH_LENGTH_CM = 0.5
NOTCH_ALLOWANCE_FRACTION = 0.6
BUTTON_CROSS_RADIUS_CM = 0.5
OPENING_LINE_INSET_CM = 0.4

MIN_SIDE_FONT_SIZE_CM = 0.3
MAX_SEAM_FONT_SIZE_CM = 0.75
MAX_NOTE_FONT_SIZE_CM = 0.55
PREFERRED_TEXT_FRACTION = 0.5  # of a side's length
MAX_TEXT_FRACTION = 0.8  # A note that is longer than this at the smallest size is dropped.
MIN_LABELED_ALLOWANCE_CM = 1  # A narrower allowance has no room for text.
MAX_SEAM_NUMBER_OFFSET_CM = 0.75
SEAM_NUMBER_POSITION = 0.36  # as a fraction of the side, which keeps it clear of the middle notch
OUTER_NOTE_OFFSET_CM = 0.55
INNER_NOTE_GAP_CM = 0.2
INNER_NOTE_OFFSET_PER_SIZE = 0.6

POCKET_FONT_SIZE_CM = 0.6
MARK_FONT_SIZE_CM = 0.45
OPENING_TEXT_OFFSET_CM = 1.4
MARK_TEXT_OFFSET_CM = 0.3
MARK_TEXT_POSITION = 0.15  # as a fraction of a pleat or a slash
TANGENT_STEP = 0.01  # as a fraction of a line's length


def build_drawing(piece: Piece, garment_name: str, is_unfolded: bool = False) -> Drawing:
    """Return the drawing of `piece`. One for the fold is drawn as a half, unless `is_unfolded`."""
    piece = replace(piece, is_on_fold=False) if is_unfolded else piece.to_printed_piece()
    strokes = [Stroke("cut", close_loop(piece.cut_line), "cut")]
    labels: list[TextLabel] = []
    for side in piece.sides:
        strokes.append(Stroke("sew", side.points, side.name))
        if side_label := _build_side_label(side):
            labels.append(side_label)
    for mark in piece.marks:
        strokes += [Stroke("marks", line, mark.kind) for line in compute_mark_lines(mark, piece)]
        if mark.text:
            labels.append(_build_mark_label(mark))

    title_lines = [f"{piece.letter}  {piece.title}", piece.to_cut, garment_name]
    grainline, title_labels = place_grainline_and_title(piece, title_lines)
    strokes += _build_grainline_strokes(grainline)
    if piece.is_on_fold:
        strokes += _build_fold_bracket(piece.sides[-1])
    name = f"{piece.letter} {piece.title}"
    return Drawing(name, piece.cut_line, tuple(strokes), (*labels, *title_labels))


def _build_grainline_strokes(grainline: np.ndarray) -> list[Stroke]:
    start, end = grainline
    scale = min(1, abs(end - start) / MIN_FULL_ARROW_LENGTH_CM)
    arrowhead = GRAIN_ARROWHEAD_LENGTH_CM * scale * normalize_vector(end - start) * ARROWHEAD
    return [
        Stroke("grain", grainline, "grain"),
        Stroke("grain", start + arrowhead, "arrow"),
        Stroke("grain", end - arrowhead, "arrow"),
    ]


def _build_fold_bracket(fold: PieceSide) -> list[Stroke]:
    """Return a bracket over the middle 60% of `fold`, whose two arrows point at it."""
    top, bottom = fold.points
    depth = min(MAX_FOLD_BRACKET_DEPTH_CM, abs(top - bottom) / 4)
    tips = np.array([0.8 * top + 0.2 * bottom, 0.2 * top + 0.8 * bottom])
    arrowhead = FOLD_ARROWHEAD_FRACTION * depth * ARROWHEAD
    return [
        Stroke("grain", np.array([tips[0], *(tips + depth), tips[1]]), "fold"),
        *(Stroke("grain", tip + arrowhead, "arrow") for tip in tips),
    ]


def compute_mark_lines(mark: Mark, piece: Piece) -> list[np.ndarray]:
    """Return the polylines that show `mark` on `piece`."""
    match mark.kind:
        case "button":
            arm = BUTTON_CROSS_RADIUS_CM * np.array([-1, 1])
            return [mark.points[0] + arm, mark.points[0] + arm * 1j]
        case "notch":
            return [compute_notch_line(mark, piece)]
        case "opening":
            return [_compute_opening_line(mark, piece)]
        case _:
            return [mark.points]


def compute_notch_line(mark: Mark, piece: Piece) -> np.ndarray:
    """Return the two ends of a notch: on the cut line, and part of the way to the sew line."""
    sew_point, outer_point = mark.points
    outward = normalize_vector(outer_point - sew_point)
    cut_ring = to_polygon(piece.cut_line).exterior
    distance = cut_ring.project(shapely.Point(outer_point.real, outer_point.imag))
    start = complex(*cut_ring.interpolate(distance).coords[0])
    length = max(NOTCH_ALLOWANCE_FRACTION * abs(start - sew_point), MIN_NOTCH_LENGTH_CM)
    return np.array([start, start - outward * min(MAX_NOTCH_LENGTH_CM, length)])


def _compute_opening_line(mark: Mark, piece: Piece) -> np.ndarray:
    """Return a line just inside the sew line, with a bar at each end."""
    tangents = np.gradient(mark.points)
    offsets = OPENING_LINE_INSET_CM * 1j * tangents / np.abs(tangents)
    midpoint = (mark.points + offsets)[len(tangents) // 2]
    if not shapely.contains_xy(to_polygon(piece.sew_line), midpoint.real, midpoint.imag):
        offsets = -offsets
    return np.r_[mark.points[0], mark.points + offsets, mark.points[-1]]


def _sample_line(points: np.ndarray, fraction: float) -> tuple[complex, complex]:
    """Return the point at `fraction` of a polyline's length, and the unit tangent there."""
    arc_lengths = compute_arc_lengths(points)
    fractions = fraction + np.array([-TANGENT_STEP, TANGENT_STEP])
    before, after = np.interp(fractions * arc_lengths[-1], arc_lengths, points)
    return (before + after) / 2, normalize_vector(after - before + 1e-9)


def _build_side_label(side: PieceSide) -> TextLabel | None:
    """Return the label with the seam number and the note of `side`, if it has one."""
    text = _format_side_text(side)
    if not text or side.name == "dart":
        return None
    max_size = MAX_SEAM_FONT_SIZE_CM if side.seam_number else MAX_NOTE_FONT_SIZE_CM
    fitted_size = PREFERRED_TEXT_FRACTION * side.length / (CHARACTER_WIDTH_RATIO * len(text))
    size = min(max_size, max(MIN_SIDE_FONT_SIZE_CM, fitted_size))

    has_room_in_allowance = side.allowance >= MIN_LABELED_ALLOWANCE_CM
    position = 0.5
    if has_room_in_allowance and not side.note:
        position = SEAM_NUMBER_POSITION
        inward_offset = -min(side.allowance / 2, MAX_SEAM_NUMBER_OFFSET_CM)
    elif has_room_in_allowance and not side.seam_number:
        inward_offset = -OUTER_NOTE_OFFSET_CM
    else:
        inward_offset = INNER_NOTE_GAP_CM + INNER_NOTE_OFFSET_PER_SIZE * size
    point, tangent = _sample_line(side.points, position)
    center = point + 1j * tangent * inward_offset
    return TextLabel(text, center, size, to_reading_direction(tangent))


def _format_side_text(side: PieceSide) -> str:
    """Return the seam number and the note of `side`, or a short form if they would not fit."""
    number = str(side.seam_number) if side.seam_number else ""
    note = f"hem {side.allowance:g} cm" if side.note == "hem" else side.note
    text = f"{number}  {note}".strip()
    min_width = CHARACTER_WIDTH_RATIO * MIN_SIDE_FONT_SIZE_CM * len(text)
    if min_width <= MAX_TEXT_FRACTION * side.length:
        return text
    return "fold" if side.name == "fold" else number


def _build_mark_label(mark: Mark) -> TextLabel:
    """Return the text of `mark`: in a pocket's outline, or beside a line, towards the origin."""
    if mark.kind == "place":
        return TextLabel(mark.text, mark.points[:-1].mean(), POCKET_FONT_SIZE_CM)
    if mark.kind == "opening":
        position, offset = 0.5, OPENING_TEXT_OFFSET_CM
    else:
        position, offset = MARK_TEXT_POSITION, MARK_TEXT_OFFSET_CM
    point, tangent = _sample_line(mark.points, position)
    inward = 1j * tangent * np.sign((point.conjugate() * -1j * tangent).real or 1)
    center = point + inward * offset
    return TextLabel(mark.text, center, MARK_FONT_SIZE_CM, to_reading_direction(tangent))
