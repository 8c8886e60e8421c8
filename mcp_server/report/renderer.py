"""Rendering report.html from its template."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from PIL import Image
from shapely.ops import polylabel

from garment_core.layout.panel_layout import to_polygon
from garment_core.sewing.instructions import FINISHED_MEASUREMENTS_NOTE, SewingInstructions
from garment_core.sewing.nesting import OutlinePacker
from garment_core.sewing.piece_set import PieceSet
from mcp_server.report.assumptions import CHANNEL_LABELS, find_final_photo_step
from mcp_server.storage.fitting import Fitting
from schemas.outfit import to_file_name
from schemas.results.export import ExportSummary, PhotoGarmentSummary
from sim_core.render import HEATMAP_COLORS

HEIGHT_CHANNELS = ("top_edge", "bottom_edge")  # those that are heights above the floor
COMPARISON_CAPTIONS = ("photo", "result")
JPEG_QUALITY = 88
STANDALONE_PATTERN_COLOR = "#888888"
DRAWING_GAP_CM = 2
DRAWING_WIDTH_FACTOR = 1.5  # the drawing's width over the side of a square of the pieces' area
LABEL_TOLERANCE_CM = 0.5

GarmentSewing = tuple[PieceSet, SewingInstructions]


@dataclass(frozen=True)
class _DrawnPiece:
    letter: str
    cut_points: str  # SVG `points`
    sew_points: str
    label_position: complex


@dataclass(frozen=True)
class _PieceDrawing:
    """A garment's pieces on one small SVG drawing. It is in centimetres, with y down."""

    size: complex  # width + height * 1j
    pieces: list[_DrawnPiece]


@dataclass(frozen=True)
class _GarmentSection:
    name: str
    node_name: str  # in the viewer's GLB
    pattern_url: str  # without a suffix
    color: str
    iou: float | None
    piece_set: PieceSet
    instructions: SewingInstructions
    drawing: _PieceDrawing
    photo_differences: list[tuple[str, str]]


def render_report(
    fitting: Fitting,
    summary: ExportSummary,
    sewing: Mapping[str, GarmentSewing],
    images: Mapping[str, Image.Image],
    viewer_glb: bytes,
) -> bytes:
    """Return report.html, which embeds all that it shows.

    Of `images`, it uses only the photo and the result, if they are there. `viewer_glb` has each
    garment twice: textured, and coloured by strain.
    """
    sections = [
        _build_garment_section(fitting, summary, name, garment_sewing)
        for name, garment_sewing in sewing.items()
    ]
    image_uris = {
        caption: _encode_data_uri(image)
        for caption, image in images.items()
        if caption in COMPARISON_CAPTIONS
    }
    html = _load_template().render(
        fitting=fitting,
        summary=summary,
        garments=sections,
        images=image_uris,
        viewer_glb=base64.b64encode(viewer_glb).decode(),
        heatmap_colors=HEATMAP_COLORS,
        finished_note=FINISHED_MEASUREMENTS_NOTE,
        version=version("dressagent"),
    )
    return html.encode()


@cache
def _load_template() -> Template:
    """Return the template, in which `read_source(name)` gives the text of a file beside it."""
    loader = PackageLoader("mcp_server", "report")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def read_source(name: str) -> str:
        return loader.get_source(environment, name)[0]

    return environment.get_template("report.html", globals={"read_source": read_source})


def _build_garment_section(
    fitting: Fitting, summary: ExportSummary, name: str, sewing: GarmentSewing
) -> _GarmentSection:
    piece_set, instructions = sewing
    garment = summary.garments[name]
    return _GarmentSection(
        name=name,
        node_name=to_file_name(name),
        pattern_url=f"patterns/{quote(to_file_name(name))}",
        color=fitting.outfit[name].color if fitting.outfit else STANDALONE_PATTERN_COLOR,
        iou=garment.overlap if isinstance(garment, PhotoGarmentSummary) else None,
        piece_set=piece_set,
        instructions=instructions,
        drawing=_build_piece_drawing(piece_set),
        photo_differences=_compare_with_photo(fitting, name),
    )


def _encode_data_uri(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=JPEG_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _build_piece_drawing(piece_set: PieceSet) -> _PieceDrawing:
    pieces = [piece.to_printed_piece() for piece in piece_set.pieces]
    area_cm2 = sum(to_polygon(piece.cut_line).envelope.area for piece in pieces)
    packer = OutlinePacker([piece.cut_line for piece in pieces], DRAWING_GAP_CM)
    offsets, size = packer.pack_outlines(DRAWING_WIDTH_FACTOR * area_cm2**0.5)
    drawn_pieces = []
    for piece, offset in zip(pieces, offsets, strict=True):
        innermost_point = polylabel(to_polygon(piece.cut_line), LABEL_TOLERANCE_CM)
        label_position = complex(innermost_point.x, innermost_point.y) + offset
        drawn_pieces.append(
            _DrawnPiece(
                letter=piece.letter,
                cut_points=_format_svg_points(piece.cut_line + offset),
                sew_points=_format_svg_points(piece.sew_line + offset),
                label_position=label_position.conjugate(),
            )
        )
    return _PieceDrawing(size, drawn_pieces)


def _format_svg_points(points: np.ndarray) -> str:
    """Return the complex `points` (n,), whose y is up, as an SVG `points` attribute."""
    return " ".join(f"{point.real:.1f},{-point.imag:.1f}" for point in points)


def _compare_with_photo(fitting: Fitting, name: str) -> list[tuple[str, str]]:
    """Return a (label, text) row for each size: the drape's minus the photo's, in centimetres."""
    step = find_final_photo_step(fitting, name)
    if step is None:
        return []
    cm_per_percent = fitting.figure.height / 100
    rows = []
    for channel, size in step.garments[name].sizes.items():
        label = CHANNEL_LABELS[channel].capitalize()
        if channel in HEIGHT_CHANNELS:
            label += ", above the floor"
        text = "not seen" if size.gap is None else f"{round(size.gap * cm_per_percent):+d} cm"
        rows.append((label, text))
    return rows
