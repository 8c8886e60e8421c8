"""Rendering of strokes and text labels on a ReportLab canvas."""

import io
from collections.abc import Iterable
from threading import Lock

import numpy as np
from reportlab import rl_config
from reportlab.lib.units import cm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfgen.canvas import Canvas

from garment_core.paper.drawing import Drawing, DrawingLayer, Stroke, TextLabel
from garment_core.paper.fonts import REGULAR_FONT, split_text_runs

LINE_WIDTHS_PT: dict[DrawingLayer, float] = {
    "cut": 1.2,
    "sew": 0.6,
    "marks": 0.9,
    "grain": 0.9,
    "grid": 0.2,
}
SEW_LINE_DASHES_PT = (9, 4)
ROUND_LINE_JOIN = 1
BASELINE_OFFSET_RATIO = 0.35  # of the font size, below the centre of a label

# ASCII85 encoding is slow, and only makes a file larger.
rl_config.useA85 = 0  # ty: ignore[missing-attribute]
_SAVE_LOCK = Lock()


def create_canvas(file: io.BytesIO, title: str, page_size: complex) -> Canvas:
    """Return a canvas with reproducible output, which asks viewers to print it unscaled.

    `page_size` is width + height * 1j, in centimetres.
    """
    size_pt = (page_size.real * cm, page_size.imag * cm)
    canvas = Canvas(file, size_pt, invariant=True, initialFontName=REGULAR_FONT)
    canvas.setTitle(title)
    canvas.setCreator("DressAgent")
    canvas.setViewerPreference("PrintScaling", "None")
    return canvas


def save_canvas(canvas: Canvas) -> None:
    """Write the PDF. Font subsetting seeks in a buffer that all threads share, so it is locked."""
    with _SAVE_LOCK:
        canvas.save()


def draw_strokes(canvas: Canvas, strokes: Iterable[Stroke], width_scale: float = 1) -> None:
    """Draw `strokes` in the style of their layers, with widths and dashes times `width_scale`."""
    canvas.setLineJoin(ROUND_LINE_JOIN)
    sew_line_dashes = [length * width_scale for length in SEW_LINE_DASHES_PT]
    for stroke in strokes:
        canvas.setLineWidth(width_scale * LINE_WIDTHS_PT[stroke.layer])
        canvas.setDash(sew_line_dashes if stroke.layer == "sew" else [])
        first_point, *other_points = (cm * stroke.points).tolist()
        path = canvas.beginPath()
        path.moveTo(first_point.real, first_point.imag)
        for point in other_points:
            path.lineTo(point.real, point.imag)
        canvas.drawPath(path)
    canvas.setDash([])


def draw_labels(canvas: Canvas, labels: Iterable[TextLabel], font_scale: float = 1) -> None:
    """Draw each of `labels` centred on its position, in the fonts that its characters need."""
    for label in labels:
        canvas.saveState()
        canvas.translate(cm * label.center.real, cm * label.center.imag)
        canvas.rotate(float(np.angle(label.direction, deg=True)))
        size_pt = cm * font_scale * label.size
        runs = split_text_runs(label.text)
        width_pt = sum(pdfmetrics.stringWidth(run.text, run.font_name, size_pt) for run in runs)
        text_object = canvas.beginText(-width_pt / 2, -BASELINE_OFFSET_RATIO * size_pt)
        for run in runs:
            text_object.setFont(run.font_name, size_pt)
            text_object.textOut(run.text)
        canvas.drawText(text_object)
        canvas.restoreState()


def render_drawing(canvas: Canvas, drawing: Drawing) -> None:
    draw_strokes(canvas, drawing.strokes)
    draw_labels(canvas, drawing.labels)
