"""The shapes of half a neckline, from the neck point on the shoulder to the centre line."""

from math import atan2, radians, tan
from typing import NamedTuple

from garment_core.geometry.edge import Edge
from garment_core.roles import Face
from schemas.design.neck import Collar, CollarStyle, Neckline

ELLIPSE_HANDLE_FRACTION = 0.55  # With handles of this length, a cubic curve is a quarter ellipse.
SIMPLE_LAPEL_CONTROL = 0.5 + 0.3j  # of the bowed V under that collar
MAX_SLANT_FRACTION = 0.95  # of the width, so that a trapezoid keeps a bottom edge
# The front and back necklines that a collar requires. None leaves the design's own.
REQUIRED_NECKLINES: dict[CollarStyle | None, tuple[Neckline | None, Neckline | None]] = {
    "Turtle": ("CircleNeckHalf", "CircleNeckHalf"),
    "Hood2Panels": ("CircleNeckHalf", "CircleNeckHalf"),
    "SimpleLapel": (None, "CircleNeckHalf"),
    "FlatCollar": ("RoundNeckHalf", "RoundNeckHalf"),
    "NotchedLapel": ("VNeckHalf", "RoundNeckHalf"),
    "ShawlLapel": ("VNeckHalf", "RoundNeckHalf"),
}


class NecklineShape(NamedTuple):
    """The design's choices for the front or the back neckline."""

    kind: Neckline
    angle: float  # degrees: the sweep of an arc, or the angle of a trapezoid's side
    control: complex  # of a bowed V, in the frame where its chord runs from 0 to 1
    is_flipped: bool

    @classmethod
    def from_collar(cls, collar: Collar, style: CollarStyle | None, face: Face) -> NecklineShape:
        """Return the neckline on `face`. A collar's `style` may override its kind."""
        front_kind, back_kind = REQUIRED_NECKLINES.get(style, (None, None))
        if face is Face.BACK:
            control = complex(collar.b_bezier_x, collar.b_bezier_y)
            return cls(back_kind or collar.b_collar, collar.bc_angle, control, collar.b_flip_curve)
        control = complex(collar.f_bezier_x, collar.f_bezier_y)
        if style == "SimpleLapel":
            control = SIMPLE_LAPEL_CONTROL
        return cls(front_kind or collar.f_collar, collar.fc_angle, control, collar.f_flip_curve)

    def draw_edges(self, neck_point: complex, center_neck: complex, shaping: float) -> list[Edge]:
        """Return the neckline's edges. As `shaping` falls from 1 to 0, every shape becomes a V."""
        sign = -1 if self.is_flipped else 1
        match self.kind:
            case "CircleNeckHalf":
                extent = neck_point - center_neck
                sweep = -2 * shaping * atan2(extent.imag, extent.real)
                return [Edge(neck_point, center_neck, "neck", sweep=sweep)]
            case "CircleArcNeckHalf":
                sweep = -sign * shaping * radians(self.angle)
                return [Edge(neck_point, center_neck, "neck", sweep=sweep)]
            case "RoundNeckHalf":
                controls = tuple(
                    _scale_from_chord(control, neck_point, center_neck, shaping)
                    for control in draw_quarter_ellipse(neck_point, center_neck, "neck").controls
                )
                return [Edge(neck_point, center_neck, "neck", controls)]
            case "CurvyNeckHalf":
                wave = 0.3j * sign * shaping
                controls = (0.4 - wave, 0.8 + wave)
                return [Edge.from_relative_controls(neck_point, center_neck, "neck", *controls)]
            case "Bezier2NeckHalf":
                control = complex(self.control.real, sign * shaping * self.control.imag)
                return [Edge.from_relative_controls(neck_point, center_neck, "neck", control)]
            case "SquareNeckHalf" | "TrapezoidNeckHalf":
                corner = self._locate_corner(neck_point, center_neck, shaping)
                return [Edge(neck_point, corner, "neck"), Edge(corner, center_neck, "neck")]
        return [Edge(neck_point, center_neck, "neck")]

    def _locate_corner(self, neck_point: complex, center_neck: complex, shaping: float) -> complex:
        """Return the bottom corner of a square or trapezoid neckline.

        As `shaping` falls to a half, sides that spread outwards become upright. Below a half, the
        corner moves towards the chord.
        """
        extent = neck_point - center_neck
        slant = 0.0
        if self.kind == "TrapezoidNeckHalf":
            slant = extent.imag * tan(radians(self.angle - 90))
        slant = max(slant, slant * max(2 * shaping - 1, 0))
        slant = min(slant, MAX_SLANT_FRACTION * extent.real)
        corner = complex(neck_point.real - slant, center_neck.imag)
        return _scale_from_chord(corner, neck_point, center_neck, min(2 * shaping, 1))


def _scale_from_chord(point: complex, start: complex, end: complex, scale: float) -> complex:
    """Return `point` scaled about the midpoint of `start` and `end`."""
    midpoint = (start + end) / 2
    return midpoint + scale * (point - midpoint)


def draw_quarter_ellipse(start: complex, end: complex, name: str) -> Edge:
    """Return a quarter of an ellipse that leaves `start` vertically and reaches `end` level."""
    corner = complex(start.real, end.imag)
    controls = tuple(point + ELLIPSE_HANDLE_FRACTION * (corner - point) for point in (start, end))
    return Edge(start, end, name, controls)
