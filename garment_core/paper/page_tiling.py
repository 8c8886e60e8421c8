"""Division of a sheet into pages that are taped together. Sizes are complex centimetres."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import ceil

import numpy as np
import shapely
from reportlab.lib.units import cm
from reportlab.pdfgen.canvas import Canvas

from garment_core.geometry.outline import to_line_string
from garment_core.paper.drawing import (
    CHARACTER_WIDTH_RATIO,
    UNIT_SQUARE,
    Drawing,
    Stroke,
    TextLabel,
)
from garment_core.paper.pdf_canvas import draw_labels, draw_strokes, render_drawing
from garment_core.paper.sheet_layout import DRAWING_GAP_CM, Sheet, pack_sheets

PRINTER_MARGIN_CM = 1.0
MIN_LARGE_FORMAT_WIDTH_CM = 50.0
# These two are set by inspection.
CANDIDATE_WIDTH_COUNT = 6
ROW_PENALTY_PAGES = 0.25  # the cost of each row, which favours a short sheet

BLEED_CM = 0.15  # Lines run this far past the frame, so that a rough trim leaves no gap.
FRAME_GRAY = 0.55
FRAME_WIDTH_SCALE = 2
MARGIN_TEXT_GRAY = 0.45
FOOTER_OFFSET_CM = 0.35
FOOTER_SIZE_CM = 0.3
WATERMARK_GRAY = 0.88
WATERMARK_SIZE_CM = 3
HALF_DIAMOND = np.array([-1, -1j, 1])
DIAMOND_RADIUS_CM = 0.7
DIAMOND_POSITIONS = (0.2, 0.8)  # as fractions of a side of the frame
NEIGHBOR_TEXT_OFFSET_CM = 0.4
NEIGHBOR_TEXT_SIZE_CM = 0.35
NEIGHBOR_STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # across the top, right, bottom and left sides

PageIndex = tuple[int, int]  # a row and a column


@dataclass(frozen=True)
class Tiling:
    """A sheet and its pages, in the order of printing. Blank pages are omitted."""

    sheet: Sheet
    tile_size: complex  # a page without its margins
    pages: dict[PageIndex, list[int]]  # the indices of the drawings on each

    def get_page_corner(self, page: PageIndex) -> complex:
        """Return the position on the sheet of the top left corner of `page`."""
        row, column = page
        return complex(column * self.tile_size.real, -row * self.tile_size.imag)

    @property
    def frame(self) -> np.ndarray:
        """The closed outline of a tile, clockwise from its top left corner at the origin."""
        return UNIT_SQUARE.real * self.tile_size.real + 1j * UNIT_SQUARE.imag * self.tile_size.imag


def format_page_name(page: PageIndex) -> str:
    """Return "row.column", counted from 1. Both are numbers, since pieces have the letters."""
    row, column = page
    return f"{row + 1}.{column + 1}"


def plan_tiling(drawings: Sequence[Drawing], page_size: complex) -> Tiling:
    """Pack `drawings` onto few pages. On large pages, keep each on one page where it fits."""
    tile_size = page_size - 2 * PRINTER_MARGIN_CM * (1 + 1j)
    min_width = max(np.ptp(drawing.outline.real) + 2 * DRAWING_GAP_CM for drawing in drawings)
    min_column_count = ceil(min_width / tile_size.real)
    if tile_size.real > MIN_LARGE_FORMAT_WIDTH_CM:
        (sheet,) = pack_sheets(drawings, [min_column_count * tile_size.real], tile_size.imag)
        return _tile_sheet(sheet, tile_size)

    def compute_cost(tiling: Tiling) -> float:
        row_count = tiling.sheet.size.imag / tile_size.imag
        return len(tiling.pages) + ROW_PENALTY_PAGES * row_count

    column_counts = np.arange(min_column_count, min_column_count + CANDIDATE_WIDTH_COUNT)
    sheets = pack_sheets(drawings, (tile_size.real * column_counts).tolist())
    return min((_tile_sheet(sheet, tile_size) for sheet in sheets), key=compute_cost)


def _tile_sheet(sheet: Sheet, tile_size: complex) -> Tiling:
    """Find the pages that the strokes and labels of each drawing touch."""
    width, height = tile_size.real, tile_size.imag
    row_count, column_count = ceil(sheet.size.imag / height), ceil(sheet.size.real / width)
    all_pages = list(product(range(row_count), range(column_count)))
    rows, columns = np.array(all_pages).T
    page_boxes = shapely.STRtree(
        shapely.box(columns * width, -(rows + 1) * height, (columns + 1) * width, -rows * height)
    )
    pages: dict[PageIndex, list[int]] = {}
    for drawing_index, drawing in enumerate(sheet.drawings):
        lines = [to_line_string(stroke.points) for stroke in drawing.strokes]
        lines += [to_line_string(_estimate_label_ends(label)) for label in drawing.labels]
        _, box_indices = page_boxes.query(lines, "intersects")
        for box_index in np.unique(box_indices):
            pages.setdefault(all_pages[box_index], []).append(drawing_index)
    return Tiling(sheet, tile_size, dict(sorted(pages.items())))


def _estimate_label_ends(label: TextLabel) -> np.ndarray:
    extent = label.direction * CHARACTER_WIDTH_RATIO * label.size * len(label.text)
    return label.center + extent * np.array([-0.5, 0.5])


def draw_tile_pages(canvas: Canvas, tiling: Tiling, title: str) -> None:
    """Add each page of `tiling`. A drawing is stored once, as a form that its pages refer to."""
    tile_size, sheet_size = tiling.tile_size, tiling.sheet.size
    for index, drawing in enumerate(tiling.sheet.drawings):
        canvas.beginForm(f"piece{index}", 0, -cm * sheet_size.imag, cm * sheet_size.real, 0)
        render_drawing(canvas, drawing)
        canvas.endForm()
    for number, (page, drawing_indices) in enumerate(tiling.pages.items(), 1):
        canvas.translate(cm * PRINTER_MARGIN_CM, cm * (PRINTER_MARGIN_CM + tile_size.imag))
        footer = f"{title}    page {format_page_name(page)}    ({number} of {len(tiling.pages)})"
        _draw_page_background(canvas, tiling, page, footer)
        clip_path = canvas.beginPath()
        clip_path.rect(
            -BLEED_CM * cm,
            BLEED_CM * cm,
            cm * (tile_size.real + 2 * BLEED_CM),
            -cm * (tile_size.imag + 2 * BLEED_CM),
        )
        canvas.clipPath(clip_path, stroke=0)
        corner = tiling.get_page_corner(page)
        canvas.translate(-cm * corner.real, -cm * corner.imag)
        for index in drawing_indices:
            canvas.doForm(f"piece{index}")
        canvas.showPage()


def _draw_page_background(canvas: Canvas, tiling: Tiling, page: PageIndex, footer: str) -> None:
    """Draw the alignment marks, `footer` and the page's name in gray, and then select black."""
    tile_size = tiling.tile_size
    canvas.setStrokeGray(FRAME_GRAY)
    canvas.setFillGray(MARGIN_TEXT_GRAY)
    _draw_alignment_marks(canvas, tiling, page)
    footer_center = tile_size.real / 2 - 1j * (tile_size.imag + FOOTER_OFFSET_CM)
    draw_labels(canvas, [TextLabel(footer, footer_center, FOOTER_SIZE_CM)])
    canvas.setFillGray(WATERMARK_GRAY)
    watermark = TextLabel(format_page_name(page), tile_size.conjugate() / 2, WATERMARK_SIZE_CM)
    draw_labels(canvas, [watermark])
    canvas.setStrokeGray(0)
    canvas.setFillGray(0)


def _draw_alignment_marks(canvas: Canvas, tiling: Tiling, page: PageIndex) -> None:
    """Draw the frame. Each side with a neighbour gets its name, and half diamonds that meet its."""
    frame = tiling.frame
    draw_strokes(canvas, [Stroke("grid", frame)], FRAME_WIDTH_SCALE)
    for (start, end), (row_step, column_step) in zip(pairwise(frame), NEIGHBOR_STEPS, strict=True):
        neighbor = (page[0] + row_step, page[1] + column_step)
        if neighbor not in tiling.pages:
            continue
        direction = (end - start) / abs(end - start)
        for fraction in DIAMOND_POSITIONS:
            center = start + fraction * (end - start)
            half_diamond = center + DIAMOND_RADIUS_CM * direction * HALF_DIAMOND
            draw_strokes(canvas, [Stroke("marks", half_diamond)])
        label = TextLabel(
            f"to {format_page_name(neighbor)}",
            (start + end) / 2 - NEIGHBOR_TEXT_OFFSET_CM * 1j * direction,
            NEIGHBOR_TEXT_SIZE_CM,
            direction if direction.real + direction.imag > 0 else -direction,
        )
        draw_labels(canvas, [label])
