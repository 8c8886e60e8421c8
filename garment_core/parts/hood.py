"""The left side of a hood. It is drawn in profile, facing +x, with its neck seam near y = 0."""

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import concatenate_polylines, find_max_fraction, to_line_string
from garment_core.panel import Panel, Part, Pen, Seam
from garment_core.parts.bodice_quarter import BodiceQuarter
from garment_core.parts.collars import NeckSeams
from garment_core.roles import BodySide, PanelRole

# These values are GarmentCode's.
CROWN_X_RATIO = 1.2  # to the half-width of the neckline
BACK_SEAM_CONTROL = 0.2 - 0.5j  # in the frame where that seam runs from 0 to 1

# The handles of a neck curve as a fraction of its chord, by the chord's vertical extent in cm.
NECK_HANDLE = (8, 14, 22, 35), (0.42, 0.46, 0.49, 0.6)
SHAPING_SAFETY_FACTOR = 1.15  # The outline must stay simple with this much more shaping.
MIN_FRONT_NECK_WIDTH_CM = 2
MIN_HEIGHT_CM = 10  # above the shoulder point
LOWERED_TILT_DEGREES = 65.0


def draft_hood(
    brief: Brief, quarters: tuple[BodiceQuarter, BodiceQuarter], neck_seams: NeckSeams
) -> Part:
    """Return the left side of a hood, with the seam that joins it to the neckline."""
    options, body = brief.design.collar.component, brief.body
    # Each runs from the centre of a neckline to its neck point.
    front_extent, back_extent = (
        quarter.neckline[0].start - quarter.neckline[-1].end for quarter in quarters
    )
    neck_width = back_extent.real

    def draw_outline(shaping: float) -> list[Edge]:
        back_neck = _draw_neck_curve(-back_extent, 0, neck_seams.back.length, shaping)
        nape, shoulder_point = back_neck.start, back_neck.end
        chin_x = max(neck_width, shoulder_point.real + MIN_FRONT_NECK_WIDTH_CM)
        chin = complex(chin_x, -front_extent.imag)
        front_neck = _draw_neck_curve(shoulder_point, chin, neck_seams.front.length, shaping)
        height = max(
            options.hood_length * body.head_l + neck_width / 2, shoulder_point.imag + MIN_HEIGHT_CM
        )
        front_crown = complex(max(CROWN_X_RATIO * neck_width, chin_x), height)
        back_crown = front_crown - neck_width * options.hood_depth
        back_seam = Edge.from_relative_controls(back_crown, nape, "centre", BACK_SEAM_CONTROL)
        pen = Pen(nape).append_edges([back_neck, front_neck])
        return pen.to(front_crown, "face").to(back_crown, "centre").append_edges([back_seam]).edges

    def is_simple(shaping: float) -> bool:
        points = concatenate_polylines(draw_outline(SHAPING_SAFETY_FACTOR * shaping))
        return to_line_string(points[:-1]).is_simple

    # Under a very deep neckline, the curves are flattened well before they would meet.
    edges = draw_outline(find_max_fraction(is_simple))
    tilt = 0 if options.hood_up else LOWERED_TILT_DEGREES
    hood = Panel(
        "left_hood",
        tuple(edges),
        translation=(neck_width + 4, body.nape_level, -2 - 0.08 * tilt),  # beside the head
        rotation=(-90, tilt - 90, 90),
        role=PanelRole.HOOD,
        body_side=BodySide.LEFT,
    )
    return Part([hood], [Seam(neck_seams.back.to_reversed() + neck_seams.front, hood["neck"])])


def _draw_neck_curve(start: complex, target: complex, length: float, shaping: float) -> Edge:
    """Return an S curve of `length` from `start` towards `target`, level at both of its ends."""
    chord = target - start
    handle = shaping * float(np.interp(abs(chord.imag), *NECK_HANDLE)) * abs(chord)
    curve = Edge(0, chord, "neck", (handle, chord - handle))
    return curve.apply_transform(length / curve.length, start)
