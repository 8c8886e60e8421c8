"""The test square for checking the print scale, and the text that explains a sheet."""

from textwrap import wrap

import numpy as np

from garment_core.paper.drawing import UNIT_SQUARE, Drawing, Stroke, TextLabel
from garment_core.sewing.instructions import SewingInstructions
from garment_core.sewing.piece_set import PieceSet
from schemas.units import CM_PER_INCH

METRIC_SQUARE_CM = 10.0
INCH_SQUARE_CM = 4 * CM_PER_INCH
SQUARE_TEXT = (
    "Test square",
    "Measure it before you cut.",
    "The solid square must be 10 cm each way.",
    "The dashed one must be 4 inches.",
    "If not, print again at 100% (actual size).",
)
SQUARE_TEXT_TOP_CM = 3
SQUARE_LINE_SPACING_CM = 0.9
SQUARE_HEADING_SIZE_CM = 0.7
SQUARE_TEXT_SIZE_CM = 0.42

LEGEND_WIDTH_CM = 33
MIN_LEGEND_HEIGHT_CM = 10.5
LEGEND_HEADER_HEIGHT_CM = 3
TITLE_CENTER_CM = 22 - 1j
MAX_TITLE_SIZE_CM = 1.2
MAX_TITLE_EXTENT_CM = 20  # the font size times the number of characters
NOTE_TOP_CM = 2.6
NOTE_LINE_SPACING_CM = 0.85
NOTE_SIZE_CM = 0.6
NOTE_LINE_LENGTH = 60  # characters
LISTED_MEASUREMENT_COUNT = 4  # height, bust, waist and hips


def build_test_square() -> Drawing:
    """Return squares of 10 cm and 4 inches, whose top left corners are at the origin."""
    strokes = (
        Stroke("cut", METRIC_SQUARE_CM * UNIT_SQUARE, "10 cm"),
        Stroke("sew", INCH_SQUARE_CM * UNIT_SQUARE[1:4], "4 in"),
    )
    labels = tuple(
        TextLabel(
            text,
            METRIC_SQUARE_CM / 2 - 1j * (SQUARE_TEXT_TOP_CM + SQUARE_LINE_SPACING_CM * row),
            SQUARE_HEADING_SIZE_CM if row == 0 else SQUARE_TEXT_SIZE_CM,
        )
        for row, text in enumerate(SQUARE_TEXT)
    )
    return Drawing("test square", INCH_SQUARE_CM * UNIT_SQUARE[:-1], strokes, labels)


def build_legend_drawing(piece_set: PieceSet, instructions: SewingInstructions) -> Drawing:
    """Return the test square beside the notes that a sheet without instruction pages needs."""
    body_rows = instructions.body[:LISTED_MEASUREMENT_COUNT]
    notes = (
        instructions.warning,
        "; ".join(f"{label} {value}" for label, value in body_rows),
        format_legend_text(piece_set),
    )
    lines = [line for note in notes for line in wrap(note, NOTE_LINE_LENGTH)]
    title_size = min(MAX_TITLE_SIZE_CM, MAX_TITLE_EXTENT_CM / len(instructions.title))
    labels = [TextLabel(instructions.title, TITLE_CENTER_CM, title_size)]
    for row, line in enumerate(lines):
        center = TITLE_CENTER_CM.real - 1j * (NOTE_TOP_CM + NOTE_LINE_SPACING_CM * row)
        labels.append(TextLabel(line, center, NOTE_SIZE_CM))

    height = max(MIN_LEGEND_HEIGHT_CM, LEGEND_HEADER_HEIGHT_CM + NOTE_LINE_SPACING_CM * len(lines))
    outline = np.array([0, LEGEND_WIDTH_CM, LEGEND_WIDTH_CM - 1j * height, -1j * height])
    square = build_test_square()
    return Drawing("key", outline, square.strokes, (*square.labels, *labels))


def format_legend_text(piece_set: PieceSet) -> str:
    allowance = piece_set.cutting.allowance
    if allowance:
        allowance_note = f"Seam allowances of {allowance:g} cm are included."
    else:
        allowance_note = "There are no seam allowances."
    return (
        f"Cut on the solid line, and sew on the dashed one. {allowance_note} Edges with the same "
        "number are sewn together. Lay each arrow along the selvedge."
    )
