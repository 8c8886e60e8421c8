"""A sheet as a true-size SVG, with a group for each piece and an id on each stroke."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from garment_core.paper.drawing import DrawingLayer, Stroke, TextLabel
from garment_core.paper.sheet_layout import Sheet

MM_PER_CM = 10
LAYER_STYLES: dict[DrawingLayer, dict[str, str]] = {
    "cut": {"stroke": "#111", "stroke-width": "0.5"},
    "sew": {"stroke": "#555", "stroke-width": "0.3", "stroke-dasharray": "4 2"},
    "marks": {"stroke": "#111", "stroke-width": "0.4"},
    "grain": {"stroke": "#111", "stroke-width": "0.4"},
}


def to_svg(sheet: Sheet, title: str) -> str:
    """Return the SVG document for `sheet`. Its units are millimetres, with y down."""
    width = f"{MM_PER_CM * sheet.size.real:.1f}"
    height = f"{MM_PER_CM * sheet.size.imag:.1f}"
    attributes = {
        "xmlns": "http://www.w3.org/2000/svg",
        "width": f"{width}mm",
        "height": f"{height}mm",
        "viewBox": f"0 0 {width} {height}",
        "font-family": "Helvetica, Arial, sans-serif",
        "text-anchor": "middle",
    }
    root = Element("svg", attributes)
    SubElement(root, "title").text = title
    for drawing in sheet.drawings:
        group_id = re.sub(r"\W+", "-", drawing.name)
        group = SubElement(root, "g", id=group_id)
        for index, stroke in enumerate(drawing.strokes):
            _add_path(group, stroke, f"{group_id}-{index}-{stroke.name.replace(' ', '-')}")
        for label in drawing.labels:
            _add_text(group, label)
    return tostring(root, "unicode") + "\n"


def _add_path(group: Element, stroke: Stroke, path_id: str) -> None:
    is_closed = stroke.points[0] == stroke.points[-1]
    points = stroke.points[:-1] if is_closed else stroke.points
    path_data = "M" + " L".join(map(_format_point, points))
    if is_closed:
        path_data += " Z"
    attributes = {"id": path_id, "class": stroke.layer, "d": path_data, "fill": "none"}
    SubElement(group, "path", attributes | LAYER_STYLES[stroke.layer])


def _add_text(group: Element, label: TextLabel) -> None:
    angle = -np.angle(label.direction, deg=True)
    attributes = {
        "transform": f"translate({_format_point(label.center)}) rotate({angle:.1f})",
        "font-size": f"{MM_PER_CM * label.size:.1f}",
        "dy": "0.35em",
    }
    SubElement(group, "text", attributes).text = label.text


def _format_point(point: complex) -> str:
    return f"{MM_PER_CM * point.real:.3f},{-MM_PER_CM * point.imag:.3f}"
