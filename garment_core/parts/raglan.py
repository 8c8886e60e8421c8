"""The cap of a raglan sleeve, which includes the shoulder corner of the trunk."""

from math import sqrt
from typing import NamedTuple

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge, normalize_vector, to_direction
from garment_core.geometry.outline import find_max_fraction
from garment_core.parts.bodice_quarter import BodiceQuarter, draw_raglan_seam

MAX_SEAM_HEIGHT_FRACTION = 0.98  # of the raglan seam's chord, so that it is never vertical
BISECTION_COUNT = 20


class _ShoulderCorner(NamedTuple):
    """The corner that one quarter gives up, in the sleeve's frame, with the shoulder tip at 0."""

    neck_point: complex
    seam_top: complex  # where the raglan seam meets the neckline
    seam_chord: float  # the distance from there to the underarm

    def locate_underarm(self, y: float) -> complex:
        """Return the point at `y` that is `seam_chord` from the top of the seam."""
        width = sqrt(self.seam_chord**2 - (self.seam_top.imag - y) ** 2)
        return complex(self.seam_top.real - width, y)

    def draw_cap(self, y: float) -> list[Edge]:
        """Return the edges from an underarm at `y`, by way of the neck, to the shoulder tip."""
        underarm = self.locate_underarm(y)
        # The trunk's seam and this one curve away from each other.
        unit_seam = draw_raglan_seam(0, 1).to_mirrored()
        return [
            unit_seam.apply_transform(underarm - self.seam_top, underarm),
            Edge(self.seam_top, self.neck_point, "neck"),
            Edge(self.neck_point, 0, "overarm"),
        ]


def draft_raglan_cap(
    brief: Brief, quarters: tuple[BodiceQuarter, BodiceQuarter], girth: float
) -> tuple[list[Edge], list[Edge]]:
    """Return the front and back of the cap, each from the underarm to the shoulder tip at 0.

    The underarm is as low as the trunk's raglan seams allow, in a sleeve that is `girth` round.
    """
    bend_angle = max(brief.design.sleeve.sleeve_angle - brief.body.shoulder_incl, 0)
    shoulder_direction = to_direction(90 + bend_angle / 2)
    front, back = (_extract_corner(quarter, shoulder_direction) for quarter in quarters)
    min_y = max(
        corner.seam_top.imag - MAX_SEAM_HEIGHT_FRACTION * corner.seam_chord
        for corner in (front, back)
    )
    max_y = max(min_y, 0)

    def interpolate_y(fraction: float) -> float:
        return max_y + fraction * (min_y - max_y)

    def is_wide_enough(fraction: float) -> bool:
        y = interpolate_y(fraction)
        return -(front.locate_underarm(y) + back.locate_underarm(y)).real >= girth

    underarm_y = interpolate_y(find_max_fraction(is_wide_enough, BISECTION_COUNT))
    return front.draw_cap(underarm_y), back.draw_cap(underarm_y)


def _extract_corner(quarter: BodiceQuarter, shoulder_direction: complex) -> _ShoulderCorner:
    """Return the corner of `quarter`, rotated so that its shoulder runs along that direction."""
    shoulder_tip = quarter.armhole[0].end
    raglan_neckline = quarter.neckline[0]
    (seam,) = quarter.panel.side("armhole")
    rotation = shoulder_direction / normalize_vector(raglan_neckline.start - shoulder_tip)
    return _ShoulderCorner(
        neck_point=rotation * (raglan_neckline.start - shoulder_tip),
        seam_top=rotation * (raglan_neckline.end - shoulder_tip),
        seam_chord=abs(seam.end - seam.start),
    )
