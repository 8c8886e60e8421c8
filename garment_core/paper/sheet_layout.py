"""Packing of drawings onto one sheet of unlimited length. Sizes are complex centimetres."""

from collections.abc import Sequence
from typing import NamedTuple

from garment_core.layout.panel_layout import to_polygon
from garment_core.paper.drawing import Drawing
from garment_core.sewing.nesting import OutlinePacker

DRAWING_GAP_CM = 1.0
# The width of a roughly square sheet, over the square root of its drawings' bounding boxes' area.
# Set by inspection.
SQUARE_SHEET_WIDTH_RATIO = 1.25


class Sheet(NamedTuple):
    """Placed drawings. The sheet runs right and down from the origin."""

    drawings: list[Drawing]
    size: complex


def pack_sheets(
    drawings: Sequence[Drawing], widths: Sequence[float], page_length: float = 0
) -> list[Sheet]:
    """Return a sheet of `drawings` for each of `widths`, widened if a drawing needs that.

    A drawing that is shorter than `page_length` does not cross a page break.
    """
    packer = OutlinePacker([drawing.outline for drawing in drawings], DRAWING_GAP_CM)
    sheets = []
    for width in widths:
        shifts, size = packer.pack_outlines(width, page_length=page_length)
        placed_drawings = [
            drawing.apply_shift(shift) for drawing, shift in zip(drawings, shifts, strict=True)
        ]
        sheets.append(Sheet(placed_drawings, size))
    return sheets


def pack_square_sheet(drawings: Sequence[Drawing]) -> Sheet:
    area = sum(to_polygon(drawing.outline).envelope.area for drawing in drawings)
    (sheet,) = pack_sheets(drawings, [SQUARE_SHEET_WIDTH_RATIO * area**0.5])
    return sheet
