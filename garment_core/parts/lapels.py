"""The left halves of collars and lapels that are pressed flat on the shoulders and the chest."""

from garment_core.brief import Brief
from garment_core.geometry.edge import normalize_vector
from garment_core.panel import Part, Pen
from garment_core.parts.bodice_quarter import BodiceQuarter
from garment_core.parts.collars import NeckSeams, attach_collar, build_pressed_panel
from garment_core.parts.neckline import draw_quarter_ellipse

MAX_DEPTH_FRACTION = 0.5  # of the length of half the front neckline
MAX_GORGE_DISTANCE_CM = 13  # from the shoulder down the roll line to a notched lapel's point
MAX_GORGE_FRACTION = 0.45  # of the roll line below the shoulder


def draft_pressed_collar(
    brief: Brief, quarters: tuple[BodiceQuarter, BodiceQuarter], neck_seams: NeckSeams, depth: float
) -> Part:
    """Return a flat collar, a notched lapel or a shawl lapel, drawn on the panels of `quarters`."""
    style = brief.design.collar.component.style
    depth = brief.limit(
        "collar.component.depth",
        depth,
        "to suit so short a neckline",
        high=MAX_DEPTH_FRACTION * neck_seams.front.length,
    )
    shoulder_width = min(depth, 2 + 0.4 * depth)
    panels = []
    for quarter in quarters:
        neck_point, center_neck = quarter.neckline[0].start, quarter.neckline[-1].end
        shoulder_direction = normalize_vector(complex(1, -quarter.block.shoulder_slope))
        outer_shoulder = neck_point + shoulder_width * shoulder_direction
        pen = Pen(neck_point).append_edges([edge.replace_name("neck") for edge in quarter.neckline])
        if not quarter.block.is_front:
            pen.to(center_neck - 1j * shoulder_width, "centre")
            pen.append_edges([draw_quarter_ellipse(outer_shoulder, pen.at, "outer").to_reversed()])
        elif style == "FlatCollar":
            _draw_rounded_front(pen, outer_shoulder, depth)
        else:
            _draw_lapel(pen, neck_point, outer_shoulder, depth, is_notched=style == "NotchedLapel")
        panels.append(build_pressed_panel(quarter.panel, pen.close("side")))
    front, back = panels
    return attach_collar(neck_seams, front, back)


def _draw_rounded_front(pen: Pen, outer_shoulder: complex, depth: float) -> None:
    """Draw a flat collar's outer edge, from the centre neck at `pen.at` to `outer_shoulder`."""
    center_neck = pen.at
    offset_x = min(0.6 * (outer_shoulder - center_neck).real, 0.9 * depth)
    lowest_point = center_neck + complex(offset_x, -depth)
    inner_curve = draw_quarter_ellipse(center_neck, lowest_point, "outer")
    outer_curve = draw_quarter_ellipse(outer_shoulder, lowest_point, "outer").to_reversed()
    pen.append_edges([inner_curve, outer_curve])


def _draw_lapel(
    pen: Pen, neck_point: complex, outer_shoulder: complex, depth: float, is_notched: bool
) -> None:
    """Draw a lapel's outer edge, from the break point at `pen.at` up to `outer_shoulder`."""
    break_point = pen.at
    roll_direction = normalize_vector(break_point - neck_point)
    # The lapel is laid out along the roll line, from the point opposite `outer_shoulder`.
    roll_start = max(((outer_shoulder - neck_point) / roll_direction).real, 0)
    roll_length = abs(break_point - neck_point) - roll_start

    def locate_point(distance: float, depth_fraction: float) -> complex:
        return neck_point + roll_direction * complex(roll_start + distance, depth_fraction * depth)

    if not is_notched:
        controls = locate_point(0.7 * roll_length, 0.9), locate_point(0.2 * roll_length, 1.2)
        pen.to(outer_shoulder, "outer", *controls)
        return
    gorge_distance = min(MAX_GORGE_FRACTION * roll_length, MAX_GORGE_DISTANCE_CM)
    belly_control = locate_point((roll_length + gorge_distance) / 2, 0.62)
    lapel_point = locate_point(gorge_distance, 1)
    notch = locate_point(0.82 * gorge_distance, 0.48)
    collar_point = locate_point(0.62 * gorge_distance, 0.85)
    pen.to(lapel_point, "outer", belly_control)
    pen.to(notch, "outer").to(collar_point, "outer").to(outer_shoulder, "outer")
