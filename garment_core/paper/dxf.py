"""Pieces as DXF-AAMA/ASTM, in millimetres, and a CSV table of their seams."""

import csv
import io
import re
from datetime import datetime
from importlib.metadata import version

import numpy as np
from ezdxf.addons import gerber_D6673
from ezdxf.document import Drawing as DxfDocument
from ezdxf.layouts import BaseLayout, BlockLayout

from garment_core.geometry.outline import to_line_string
from garment_core.paper.drawing import TextLabel
from garment_core.paper.piece_drawing import build_drawing, compute_mark_lines, compute_notch_line
from garment_core.paper.sheet_layout import DRAWING_GAP_CM
from garment_core.paper.title_placement import place_grainline_and_title
from garment_core.sewing.nesting import OutlinePacker
from garment_core.sewing.piece import Mark, Piece, to_complex_points
from garment_core.sewing.piece_set import PieceSet, SeamSide

# ASTM D6673 gives these layers their meanings.
CUT_LAYER = "1"
CORNER_POINT_LAYER = "2"
CURVE_POINT_LAYER = "3"
NOTCH_LAYER = "4"
GRAIN_LAYER = "7"
INTERNAL_LINE_LAYER = "8"
DRILL_LAYER = "13"
SEW_LAYER = "14"
ANNOTATION_LAYER = "15"

MM_PER_CM = 10
MAX_BLOCK_NAME_LENGTH = 31  # in DXF R12
MIN_CORNER_POINT_ANGLE_RAD = 0.35  # Set by inspection.
SIMPLIFY_TOLERANCE_CM = 0.002
TEXT_HEIGHT_RATIO = 0.7  # DXF gives the height of a capital, which is less than the font size.
HALF_CHARACTER_WIDTH_RATIO = 0.4  # of that height
STYLE_TEXT_TOP_CM = 16
STYLE_TEXT_HEIGHT_CM = 1
STYLE_TEXT_SPACING_CM = 1.5
PIECE_TEXT_OFFSET_CM = 3  # below the title
PIECE_TEXT_HEIGHT_CM = 0.5
PIECE_TEXT_SPACING_CM = 0.8
SEAM_SIDE_COLUMNS = ("piece", "copy", "start_x", "start_y", "end_x", "end_y", "length")


def format_block_name(piece: Piece) -> str:
    name = re.sub(r"[^A-Z0-9]+", "_", f"{piece.letter} {piece.title}".upper())
    return name[:MAX_BLOCK_NAME_LENGTH]


def to_dxf(piece_set: PieceSet, title: str, timestamp: datetime) -> bytes:
    """Return a file with a block for each piece. Each is unfolded, as draping programs expect."""
    document = DxfDocument.new("R12")
    model_space = document.modelspace()
    packer = OutlinePacker([piece.cut_line for piece in piece_set.pieces], 2 * DRAWING_GAP_CM)
    shifts, _ = packer.pack_outlines(piece_set.cutting.cloth_width)
    for piece, shift in zip(piece_set.pieces, shifts, strict=True):
        block_name = format_block_name(piece)
        _draw_piece(document.blocks.new(block_name), piece, title)
        model_space.add_blockref(
            block_name, _to_millimeters(shift), dxfattribs={"layer": CUT_LAYER}
        )
    style_fields = {
        "Style Name": title,
        "Creation Date": f"{timestamp:%d-%m-%Y}",
        "Creation Time": f"{timestamp:%H:%M}",
        "Author": f"DressAgent;DressAgent;{version('dressagent')}",
        "Sample Size": "MTM",
        "Grade Rule Table": "",
        "Units": "METRIC",
        "ASTM/D13 Proposal 1 Version": "D6673-10",
        "Curve Tolerance": "0.25",
    }
    for row, (key, value) in enumerate(style_fields.items()):
        start = 1j * (STYLE_TEXT_TOP_CM - STYLE_TEXT_SPACING_CM * row)
        _add_text(model_space, f"{key}: {value}", start, STYLE_TEXT_HEIGHT_CM, CUT_LAYER)
    stream = io.StringIO()
    gerber_D6673.export_stream(document, stream)
    return stream.getvalue().encode("ascii")


def _draw_piece(block: BlockLayout, piece: Piece, title: str) -> None:
    sew_line = np.concatenate([_simplify_line(side.points)[:-1] for side in piece.sides])
    _add_loop(block, piece.cut_line, CUT_LAYER, corner_points=[])
    _add_loop(block, sew_line, SEW_LAYER, corner_points=[side.points[0] for side in piece.sides])
    for mark in piece.marks:
        _add_mark(block, mark, piece)
    (grain_start, grain_end), title_labels = place_grainline_and_title(piece, [piece.title])
    block.add_line(
        _to_millimeters(grain_start), _to_millimeters(grain_end), dxfattribs={"layer": GRAIN_LAYER}
    )
    piece_fields = (
        f"Piece Name: {block.name}",
        f"Quantity: {piece.face_up_count},{piece.face_down_count}",
        "Size: MTM",
        "Material: SELF",
    )
    for row, text in enumerate(piece_fields):
        start = title_labels[0].center - 1j * (PIECE_TEXT_OFFSET_CM + PIECE_TEXT_SPACING_CM * row)
        _add_text(block, text, start, PIECE_TEXT_HEIGHT_CM, CUT_LAYER)
    for label in build_drawing(piece, title, is_unfolded=True).labels:
        _add_annotation(block, label)


def _add_loop(
    block: BlockLayout, loop: np.ndarray, layer: str, corner_points: list[complex]
) -> None:
    """Add `loop` and a point at each vertex. Sharp vertices and `corner_points` are corners."""
    block.add_polyline2d(map(_to_millimeters, loop), close=True, dxfattribs={"layer": layer})
    segments = np.roll(loop, -1) - loop
    is_sharp = np.abs(np.angle(segments / np.roll(segments, 1))) > MIN_CORNER_POINT_ANGLE_RAD
    corner_flags = is_sharp | np.isin(loop, corner_points)
    for point, is_corner in zip(loop, corner_flags.tolist(), strict=True):
        point_layer = CORNER_POINT_LAYER if is_corner else CURVE_POINT_LAYER
        block.add_point(_to_millimeters(point), dxfattribs={"layer": point_layer})


def _add_mark(block: BlockLayout, mark: Mark, piece: Piece) -> None:
    if mark.kind == "notch":
        # A notch is a point whose z is its depth.
        start, end = compute_notch_line(mark, piece)
        angle = round(float(np.angle(end - start, deg=True)) % 360, 1)
        location = (*_to_millimeters(start), round(MM_PER_CM * abs(end - start), 2))
        block.add_point(location, dxfattribs={"layer": NOTCH_LAYER, "angle": angle, "thickness": 1})
    elif mark.kind == "button":
        block.add_point(_to_millimeters(mark.points[0]), dxfattribs={"layer": DRILL_LAYER})
    else:
        (line,) = compute_mark_lines(mark, piece)
        block.add_polyline2d(map(_to_millimeters, line), dxfattribs={"layer": INTERNAL_LINE_LAYER})


def _simplify_line(points: np.ndarray) -> np.ndarray:
    return to_complex_points(to_line_string(points).simplify(SIMPLIFY_TOLERANCE_CM))


def _add_annotation(block: BlockLayout, label: TextLabel) -> None:
    """Add `label` as left-aligned text that is approximately centred on its position."""
    height = TEXT_HEIGHT_RATIO * label.size
    start = label.center - label.direction * HALF_CHARACTER_WIDTH_RATIO * height * len(label.text)
    _add_text(block, label.text, start, height, ANNOTATION_LAYER, label.direction)


def _add_text(
    layout: BaseLayout, text: str, start: complex, height: float, layer: str, direction: complex = 1
) -> None:
    layout.add_text(
        _escape_text(text),
        height=round(MM_PER_CM * height, 1),
        rotation=round(np.angle(direction, deg=True), 1),
        dxfattribs={"layer": layer, "insert": _to_millimeters(start)},
    )


def _escape_text(text: str) -> str:
    """Escape all but printable ASCII, and the three characters that start DXF control codes."""

    def escape_character(match: re.Match[str]) -> str:
        code_units = memoryview(match[0].encode("utf-16-le")).cast("H")
        return "".join(f"\\U+{code_unit:04X}" for code_unit in code_units)

    return re.sub(r"[^ -~]|[\\^%]", escape_character, text)


def _to_millimeters(point: complex) -> tuple[float, float]:
    return round(MM_PER_CM * float(point.real), 2), round(MM_PER_CM * float(point.imag), 2)


def render_seam_table(piece_set: PieceSet) -> bytes:
    """Return CSV with a row for each seam, in its blocks' millimetres. Start is sewn to start."""

    def list_cells(side: SeamSide) -> list[object]:
        return [
            format_block_name(piece_set.pieces[side.piece_index]),
            side.copy_number,
            *_to_millimeters(side.start),
            *_to_millimeters(side.end),
            round(MM_PER_CM * side.length, 1),
        ]

    stream = io.StringIO()
    writer = csv.writer(stream)
    side_columns = [f"{side}_{column}" for side in "ab" for column in SEAM_SIDE_COLUMNS]
    writer.writerow(["seam", *side_columns, "left_open"])
    for seam in piece_set.seams:
        open_length_mm = round(MM_PER_CM * seam.open_length_cm, 1)
        writer.writerow([seam.number, *list_cells(seam.a), *list_cells(seam.b), open_length_mm])
    return stream.getvalue().encode()
