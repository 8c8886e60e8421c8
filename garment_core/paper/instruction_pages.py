"""The pages before a tiled pattern: a cover, and then sizes, materials, layouts and steps."""

from collections.abc import Callable, Sequence
from xml.sax.saxutils import escape

import numpy as np
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import cm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, Paragraph, Table
from shapely.ops import polylabel

from garment_core.layout.panel_layout import to_polygon
from garment_core.paper.drawing import Stroke, TextLabel, close_loop
from garment_core.paper.fonts import BOLD_FONT, REGULAR_FONT, split_text_runs
from garment_core.paper.legend import build_test_square, format_legend_text
from garment_core.paper.page_tiling import Tiling, format_page_name
from garment_core.paper.pdf_canvas import draw_labels, draw_strokes, render_drawing
from garment_core.sewing.cutting_layout import CuttingLayout
from garment_core.sewing.instructions import FINISHED_MEASUREMENTS_NOTE, SewingInstructions
from garment_core.sewing.piece_set import PieceSet

BODY_STYLE = ParagraphStyle(
    "body",
    fontName=REGULAR_FONT,
    bulletFontName=REGULAR_FONT,
    fontSize=10,
    leading=13,
    spaceAfter=4,
)
STEP_STYLE = ParagraphStyle("step", BODY_STYLE, leftIndent=20)
HEADING_STYLE = ParagraphStyle(
    "heading", BODY_STYLE, fontName=BOLD_FONT, fontSize=13, spaceBefore=12, spaceAfter=7
)
TITLE_STYLE = ParagraphStyle("title", HEADING_STYLE, fontSize=22, leading=27, spaceBefore=0)
WARNING_STYLE = ParagraphStyle(
    "warning",
    BODY_STYLE,
    fontName=BOLD_FONT,
    borderWidth=1,
    borderColor="black",
    borderPadding=5,
    spaceBefore=8,
    spaceAfter=12,
)
# Without FONTNAME, a table refers to Helvetica, which is not embedded.
TABLE_STYLE = (("FONTNAME", (0, 0), (-1, -1), REGULAR_FONT), ("LEFTPADDING", (0, 0), (-1, -1), 0))
ALIGN_TOP = ("VALIGN", (0, 0), (-1, -1), "TOP")
ROW_RULES = ("LINEBELOW", (0, 0), (-1, -1), 0.3, "#bbbbbb")
TAPING_INSTRUCTIONS = (
    "Print at 100%, on one side of the paper. Trim the right and bottom edges of each page along "
    "its frame. Lay the pages out as on this map, so that the half diamonds meet, and tape them."
)

PAGE_MARGIN_CM = 1.5
TEST_SQUARE_SIZE_CM = 10.4 + 10.4j
TEST_SQUARE_COLUMN_CM = 10.7
BODY_TABLE_INDENT_CM = 10.5
# These are the widths of all but the last column of each table.
BODY_COLUMNS_CM = (2.5,)
FINISHED_COLUMNS_CM = (4.5,)
MATERIAL_COLUMNS_CM = (2.6,)
PIECE_COLUMNS_CM = (1, 6)

OUTLINE_WIDTH_SCALE = 0.6
MAP_BOTTOM_GAP_CM = 0.3
MAP_GRID_GRAY = 0.65
MAP_LETTER_SIZE_CM = 0.45
MAX_PAGE_NAME_SIZE_CM = 0.25
PAGE_NAME_OFFSET = 1.2 - 0.8j  # from the page's corner, in font sizes
MAX_LAYOUT_HEIGHT_CM = 7
LAYOUT_MARGIN_CM = 0.5  # above and below the cloth, for the names of its edges
LAYOUT_TEXT_SIZE_CM = 0.3
CLOTH_EDGE_WIDTH_SCALE = 3


class _Diagram(Flowable):
    """A box of `size` centimetres. `draw_content` draws with the origin at its top left corner."""

    def __init__(self, size: complex, draw_content: Callable[[Canvas], None]) -> None:
        super().__init__()
        self.width = cm * size.real
        self.height = cm * size.imag
        self._draw_content = draw_content

    def draw(self) -> None:
        self.canv.translate(0, self.height)
        self._draw_content(self.canv)


def draw_instruction_pages(
    canvas: Canvas,
    page_size: complex,
    piece_set: PieceSet,
    instructions: SewingInstructions,
    tiling: Tiling,
) -> None:
    """Add the cover and the instructions to `canvas`, whose pages are `page_size` centimetres."""
    width = page_size.real - 2 * PAGE_MARGIN_CM
    height = page_size.imag - 2 * PAGE_MARGIN_CM
    _draw_flowables(canvas, _build_cover(instructions, tiling, width, height), width, height)
    _draw_flowables(canvas, _build_sections(piece_set, instructions, width), width, height)


def _draw_flowables(canvas: Canvas, flowables: list[Flowable], width: float, height: float) -> None:
    """Fill as many pages as `flowables` need. ReportLab removes each from the list once drawn."""
    margin_pt = cm * PAGE_MARGIN_CM
    while flowables:
        frame = Frame(margin_pt, margin_pt, cm * width, cm * height, 0, 0, 0, 0)
        frame.addFromList(flowables, canvas)
        if flowables:
            fragments = frame.split(flowables[0], canvas)
            if fragments and frame.add(fragments[0], canvas):
                flowables[:1] = fragments[1:]
        canvas.showPage()


def _build_cover(
    instructions: SewingInstructions, tiling: Tiling, width: float, height: float
) -> list[Flowable]:
    """Return the title, the test square, the wearer's sizes, and a page map that fills the rest."""
    flowables: list[Flowable] = [_build_paragraph(instructions.title, TITLE_STYLE)]
    if instructions.warning:
        flowables.append(_build_paragraph(instructions.warning, WARNING_STYLE))
    test_square = _Diagram(
        TEST_SQUARE_SIZE_CM, lambda canvas: render_drawing(canvas, build_test_square())
    )
    body_section = [
        _build_paragraph("Drafted for", HEADING_STYLE),
        _build_table(instructions.body, BODY_COLUMNS_CM, width - BODY_TABLE_INDENT_CM),
    ]
    column_widths_pt = [TEST_SQUARE_COLUMN_CM * cm, (width - TEST_SQUARE_COLUMN_CM) * cm]
    flowables += [
        Table([[test_square, body_section]], column_widths_pt, style=[*TABLE_STYLE, ALIGN_TOP]),
        _build_paragraph(f"Taping the {len(tiling.pages)} pattern pages", HEADING_STYLE),
        _build_paragraph(TAPING_INSTRUCTIONS),
    ]
    used_height_pt = sum(
        item.wrap(cm * width, cm * height)[1] + item.getSpaceBefore() + item.getSpaceAfter()
        for item in flowables
    )
    map_height = height - used_height_pt / cm - MAP_BOTTOM_GAP_CM
    return [*flowables, _build_page_map(tiling, complex(width, map_height))]


def _build_sections(
    piece_set: PieceSet, instructions: SewingInstructions, width: float
) -> list[Flowable]:
    """Return everything after the cover."""
    flowables: list[Flowable] = []
    if instructions.finished_rows:
        flowables += [
            _build_paragraph("Finished measurements", HEADING_STYLE),
            _build_paragraph(FINISHED_MEASUREMENTS_NOTE),
            _build_table(instructions.finished_rows, FINISHED_COLUMNS_CM, width),
        ]
    piece_rows = [(piece.letter, piece.title, piece.to_cut) for piece in piece_set.pieces]
    flowables += [
        _build_paragraph("What you need", HEADING_STYLE),
        _build_table(instructions.materials, MATERIAL_COLUMNS_CM, width),
        _build_paragraph("Pieces", HEADING_STYLE),
        _build_paragraph(format_legend_text(piece_set)),
        _build_table(piece_rows, PIECE_COLUMNS_CM, width),
    ]
    flowables += [_build_layout_section(layout, width) for layout in instructions.cutting_layouts]
    flowables.append(_build_paragraph("Sewing", HEADING_STYLE))
    for number, step in enumerate(instructions.steps, 1):
        flowables.append(_build_paragraph(step, STEP_STYLE, bullet=f"{number}."))
    return flowables


def _build_paragraph(
    text: str, style: ParagraphStyle = BODY_STYLE, bullet: str | None = None
) -> Paragraph:
    """Return `text` with its markup characters escaped, in the fonts that its characters need."""
    font_name = style.fontName  # ty: ignore[missing-attribute]
    markup = "".join(
        f'<font name="{run.font_name}">{escape(run.text)}</font>'
        for run in split_text_runs(text, font_name)
    )
    return Paragraph(markup, style, bulletText=bullet)


def _build_table(
    rows: Sequence[Sequence[str]], leading_widths: Sequence[float], total_width: float
) -> Table:
    """Return a ruled table whose last column takes the rest of `total_width`, in centimetres."""
    widths = (*leading_widths, total_width - sum(leading_widths))
    return Table(
        [[_build_paragraph(cell) for cell in row] for row in rows],
        [cm * width for width in widths],
        style=[*TABLE_STYLE, ALIGN_TOP, ROW_RULES],
        hAlign="LEFT",
    )


def _draw_labeled_outlines(
    canvas: Canvas, outlines: Sequence[tuple[str, np.ndarray]], font_size: float
) -> None:
    for text, points in outlines:
        draw_strokes(canvas, [Stroke("cut", close_loop(points))], OUTLINE_WIDTH_SCALE)
        center = complex(*polylabel(to_polygon(points), 0.05).coords[0])
        draw_labels(canvas, [TextLabel(text, center, font_size)])


def _build_page_map(tiling: Tiling, max_size: complex) -> _Diagram:
    """Return a diagram of the pages and the pieces on them, within `max_size` centimetres."""
    tile_size = tiling.tile_size
    row_count, column_count = np.max(list(tiling.pages), axis=0) + 1
    scale = min(
        max_size.real / (column_count * tile_size.real),
        max_size.imag / (row_count * tile_size.imag),
    )

    def draw_map(canvas: Canvas) -> None:
        font_size = min(MAX_PAGE_NAME_SIZE_CM, scale * tile_size.real / 4)
        canvas.setStrokeGray(MAP_GRID_GRAY)
        for page in tiling.pages:
            corner = tiling.get_page_corner(page)
            draw_strokes(canvas, [Stroke("grid", scale * (corner + tiling.frame))])
            name_center = scale * corner + font_size * PAGE_NAME_OFFSET
            draw_labels(canvas, [TextLabel(format_page_name(page), name_center, font_size)])
        canvas.setStrokeGray(0)
        # The name of a drawing starts with the letter of its piece.
        outlines = [
            (drawing.name.split()[0], scale * drawing.outline) for drawing in tiling.sheet.drawings
        ]
        _draw_labeled_outlines(canvas, outlines, MAP_LETTER_SIZE_CM)

    return _Diagram(complex(max_size.real, scale * row_count * tile_size.imag), draw_map)


def _build_layout_section(layout: CuttingLayout, width: float) -> Table:
    """Return the heading and the diagram of `layout`, in a table that keeps them on one page."""
    arrangement = "folded lengthwise" if layout.is_folded else "in one layer, face up"
    heading = f"Cutting: {layout.size.imag / 100:.2f} m of cloth, {arrangement}"
    return Table(
        [[_build_paragraph(heading, HEADING_STYLE)], [_build_layout_diagram(layout, width)]],
        style=[*TABLE_STYLE, ("TOPPADDING", (0, 0), (0, 0), 12)],
        splitByRow=0,
        colWidths=[cm * width],
    )


def _build_layout_diagram(layout: CuttingLayout, width: float) -> _Diagram:
    """Return a diagram with the cloth's length across the page, and any fold at the bottom."""
    cloth_width, cloth_length = layout.size.real, layout.size.imag
    scale = min(width / cloth_length, MAX_LAYOUT_HEIGHT_CM / cloth_width)

    def to_diagram_coordinates(points: np.ndarray) -> np.ndarray:
        return 1j * scale * (points - cloth_width) - 1j * LAYOUT_MARGIN_CM

    def draw_layout(canvas: Canvas) -> None:
        corners = to_diagram_coordinates(
            np.array([0, cloth_width, cloth_width - 1j * cloth_length, -1j * cloth_length, 0])
        )
        draw_strokes(canvas, [Stroke("grid", corners)], CLOTH_EDGE_WIDTH_SCALE)
        outlines = [(text, to_diagram_coordinates(points)) for text, points in layout.outlines]
        _draw_labeled_outlines(canvas, outlines, LAYOUT_TEXT_SIZE_CM)
        top_text, bottom_text = ("selvedges", "fold") if layout.is_folded else ("selvedge",) * 2
        offset = 1j * LAYOUT_MARGIN_CM / 2
        labels = [
            TextLabel(top_text, (corners[1] + corners[2]) / 2 + offset, LAYOUT_TEXT_SIZE_CM),
            TextLabel(bottom_text, (corners[0] + corners[3]) / 2 - offset, LAYOUT_TEXT_SIZE_CM),
        ]
        draw_labels(canvas, labels)

    return _Diagram(complex(width, scale * cloth_width + 2 * LAYOUT_MARGIN_CM), draw_layout)
