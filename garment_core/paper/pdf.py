"""A pattern as PDF: tiled for a printer or a copy shop, or as one layered page for a projector."""

import io
from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import cast

import numpy as np
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    PdfObject,
    TextStringObject,
)
from reportlab.lib.units import cm

from garment_core.paper.drawing import Drawing, DrawingLayer, Stroke
from garment_core.paper.instruction_pages import draw_instruction_pages
from garment_core.paper.page_tiling import draw_tile_pages, plan_tiling
from garment_core.paper.pdf_canvas import create_canvas, draw_labels, draw_strokes, save_canvas
from garment_core.paper.sheet_layout import Sheet
from garment_core.sewing.instructions import SewingInstructions
from garment_core.sewing.piece_set import PieceSet

A4_SIZE_CM = 21 + 29.7j
LETTER_SIZE_CM = 21.59 + 27.94j
A0_SIZE_CM = 84.1 + 118.9j
MAX_PAGE_LENGTH_CM = 508.0  # Viewers open at most 14,400 units, so a larger page needs a UserUnit.

LAYER_TITLES: dict[DrawingLayer, str] = {
    "grid": "Grid of 10 cm",
    "cut": "Cut lines",
    "sew": "Sew lines",
    "marks": "Notches and marks",
    "grain": "Grainlines",
    "labels": "Labels",
}
PROJECTOR_BORDER_CM = 30.0  # It lets any piece be scrolled to the middle of the table.
PROJECTOR_WIDTH_SCALE = 3
PROJECTOR_FONT_SCALE = 1.1
GRID_SPACING_CM = 10
GRID_GRAY = 0.7


def render_tiled_pdf(
    piece_set: PieceSet,
    instructions: SewingInstructions,
    drawings: Sequence[Drawing],
    page_size: complex,
) -> bytes:
    """Return the instruction pages, followed by `drawings` on pages of `page_size` centimetres."""
    file = io.BytesIO()
    canvas = create_canvas(file, instructions.title, page_size)
    tiling = plan_tiling(drawings, page_size)
    draw_instruction_pages(canvas, page_size, piece_set, instructions, tiling)
    draw_tile_pages(canvas, tiling, instructions.title)
    save_canvas(canvas)
    return file.getvalue()


def render_copy_shop_pdf(drawings: Sequence[Drawing], legend: Drawing, title: str) -> bytes:
    """Return `drawings` on A0 pages. The page with `legend` comes first."""
    file = io.BytesIO()
    canvas = create_canvas(file, title, A0_SIZE_CM)
    tiling = plan_tiling([*drawings, legend], A0_SIZE_CM)
    legend_index = len(drawings)
    legend_page = next(page for page, indices in tiling.pages.items() if legend_index in indices)
    pages = {legend_page: tiling.pages[legend_page]} | tiling.pages
    draw_tile_pages(canvas, replace(tiling, pages=pages), title)
    save_canvas(canvas)
    return file.getvalue()


def render_projector_pdf(sheet: Sheet, title: str) -> bytes:
    """Return `sheet` on one page, with thick lines on layers that a viewer can hide."""
    size = sheet.size + 2 * PROJECTOR_BORDER_CM * (1 + 1j)
    user_unit = ceil(max(size.real, size.imag) / MAX_PAGE_LENGTH_CM)
    file = io.BytesIO()
    canvas = create_canvas(file, title, size / user_unit)
    canvas.scale(1 / user_unit, 1 / user_unit)
    canvas.translate(cm * PROJECTOR_BORDER_CM, cm * (size.imag - PROJECTOR_BORDER_CM))
    strokes = _build_grid(PROJECTOR_BORDER_CM * (-1 + 1j), size)
    strokes += [stroke for drawing in sheet.drawings for stroke in drawing.strokes]
    labels = [label for drawing in sheet.drawings for label in drawing.labels]
    for layer in LAYER_TITLES:
        canvas.addLiteral(f"/OC /{layer} BDC")  # This begins the content of an optional layer.
        canvas.setStrokeGray(GRID_GRAY if layer == "grid" else 0.0)
        layer_strokes = [stroke for stroke in strokes if stroke.layer == layer]
        draw_strokes(canvas, layer_strokes, PROJECTOR_WIDTH_SCALE)
        if layer == "labels":
            draw_labels(canvas, labels, PROJECTOR_FONT_SCALE)
        canvas.addLiteral("EMC")
    save_canvas(canvas)
    return _add_layer_catalog(file, user_unit)


def _build_grid(top_left: complex, size: complex) -> list[Stroke]:
    endpoints = np.arange(2)
    vertical_lines = [
        Stroke("grid", top_left + x - 1j * size.imag * endpoints)
        for x in np.arange(0, size.real, GRID_SPACING_CM)
    ]
    horizontal_lines = [
        Stroke("grid", top_left - 1j * y + size.real * endpoints)
        for y in np.arange(0, size.imag, GRID_SPACING_CM)
    ]
    return vertical_lines + horizontal_lines


def _add_layer_catalog(file: io.BytesIO, user_unit: int) -> bytes:
    """Return the PDF in `file` with its layers and `user_unit` declared: ReportLab cannot."""
    writer = PdfWriter(clone_from=file)
    writer.pdf_header = "%PDF-1.6"
    groups = {
        str(layer): writer._add_object(
            _build_dictionary(Type=NameObject("/OCG"), Name=TextStringObject(title))
        )
        for layer, title in LAYER_TITLES.items()
    }
    group_array = ArrayObject(groups.values())
    properties = _build_dictionary(OCGs=group_array, D=_build_dictionary(Order=group_array))
    writer.root_object.update(_build_dictionary(OCProperties=properties))
    page = writer.pages[0]
    resources = cast(DictionaryObject, page["/Resources"])
    resources.update(_build_dictionary(Properties=_build_dictionary(**groups)))
    page.update(_build_dictionary(UserUnit=NumberObject(user_unit)))
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def _build_dictionary(**values: PdfObject) -> DictionaryObject:
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in values.items()})
