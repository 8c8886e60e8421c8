"""The left sleeve, in a front and a back half: set in, raglan, or off the shoulder.

Each half hangs along -y from the shoulder tip at 0. Its overarm seam is on x = 0, and its underarm
seam lies towards -x.
"""

from dataclasses import dataclass
from math import pi

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge, to_direction
from garment_core.panel import Panel, Part, Pen, Seam, assign_edge_roles, get_start_z
from garment_core.parts.bodice_quarter import BodiceQuarter
from garment_core.parts.cuff import draft_cuff, is_added_below_hem
from garment_core.parts.raglan import draft_raglan_cap
from garment_core.parts.shoulders import (
    OFF_SHOULDER_ARMHOLE_FRACTION,
    SHOULDER_START_OFFSET_CM,
    TOP_LABEL,
    Shoulders,
)
from garment_core.parts.sleeve_cap import balance_cap_halves, draft_sleeve_cap
from garment_core.roles import BodySide, EdgeRole, PanelRole

SLEEVE_STANDOFF_CM = 14.0  # how far before or behind the body's axis each half starts
ARM_RADIUS_CM = 4.5
MIN_OVERARM_OFFSET_CM = 2  # how far above the arm the overarm seam starts
MIN_UNDERARM_SEAM_CM = 5.0
# A raglan's seam dips as it leaves the underarm, so its sleeve must be longer.
MIN_RAGLAN_UNDERARM_FRACTION = 0.2  # of the girth at the biceps
MAX_CUFF_FRACTION = 0.7  # of the sleeve's length
# The fractions of the design's ease that a woven sleeve must have.
BICEPS_EASE_FRACTION = 1
ELBOW_EASE_FRACTION = 0.5
HEM_EASE_FRACTION = 0.75
CUFF_EASE_FRACTION = 0.5
# The arm's girth is estimated at these fractions of its length: biceps, forearm and wrist.
ARM_GIRTH_POSITIONS = (0.3, 0.65, 1)
BICEPS_TO_BUST_RATIO = 0.3
FOREARM_TO_BICEPS_RATIO = 0.85
WRIST_ALLOWANCE_CM = 3


@dataclass(frozen=True)
class _SleeveCap:
    """The front and back of the cap, each from the underarm to the shoulder tip."""

    halves: tuple[list[Edge], list[Edge]]
    plain_girth: float  # at the underarm of a set-in cap with no gathers
    gather_ratio: float  # the length of the cap over that of the armhole

    @property
    def height(self) -> float:
        return -self.halves[0][0].start.imag

    @property
    def girth(self) -> float:
        """The girth of the sleeve at the underarm."""
        return -sum(half[0].start.real for half in self.halves)


@dataclass(frozen=True)
class _SleeveSizes:
    """The sizes of the sleeve below its cap."""

    length: float  # from the shoulder tip to the hem, above any cuff
    hem_girth: float
    bow: float  # how far the control point of the underarm seam moves outwards
    cuff_depth: float
    cuff_extension: float  # the length that the cuff adds, which is 0 for a turn-up


def draft_sleeve(
    brief: Brief, shoulders: Shoulders, quarters: tuple[BodiceQuarter, BodiceQuarter]
) -> Part:
    """Return the sleeve's front and back, then its cuff, with their seams to `quarters`."""
    cap = _draft_cap(brief, shoulders, quarters)
    sizes = _compute_sleeve_sizes(brief, shoulders, cap)
    # The sleeve starts with its midline on the arm's, so that its seams close on either side of it.
    roll = 90 - brief.body.arm_pose_angle
    overarm_offset = max(cap.girth / 4 - ARM_RADIUS_CM, MIN_OVERARM_OFFSET_CM)
    shoulder_tip = quarters[0].armhole[0].end - 1j * SHOULDER_START_OFFSET_CM
    origin = shoulder_tip + to_direction(roll) * overarm_offset
    panels = []
    for cap_edges, quarter in zip(cap.halves, quarters, strict=True):
        face = quarter.block.face
        underarm = cap_edges[0].start
        inner_hem = complex(underarm.real + (cap.girth - sizes.hem_girth) / 2, -sizes.length)
        side_controls = [(inner_hem + underarm) / 2 - sizes.bow] if sizes.bow else []
        pen = _draw_cap_and_overarm(brief, shoulders, cap_edges, quarter, sizes.length)
        pen.to(inner_hem, "hem").to(underarm, "side", *side_controls)
        panel = Panel(
            f"left_sleeve_{face.initial}",
            assign_edge_roles(pen.edges, {"neck": EdgeRole.NECKLINE}),
            translation=(origin.real, origin.imag, get_start_z(face, SLEEVE_STANDOFF_CM)),
            rotation=(0, 0, roll),
            label="arm",
            role=PanelRole.SLEEVE,
            body_side=BodySide.LEFT,
            face=face,
        )
        panels.append(panel)

    front, back = panels
    seams = [Seam(front[name], back[name]) for name in ("overarm", "side")]
    seams += _build_armhole_seams(shoulders, quarters, panels, is_gathered=cap.gather_ratio > 1)
    sleeve_end = shoulders.drop + sizes.length + sizes.cuff_extension
    sleeve = Part(panels, seams, {"sleeve_end": sleeve_end, "sleeve_width": cap.girth / pi})
    return sleeve + _draft_sleeve_cuff(brief, shoulders, sleeve, sizes)


def _draft_cap(
    brief: Brief, shoulders: Shoulders, quarters: tuple[BodiceQuarter, BodiceQuarter]
) -> _SleeveCap:
    options = brief.design.sleeve
    armhole_lengths = quarters[0].armhole[0].length, quarters[1].armhole[0].length
    min_girth = _compute_min_sleeve_girth(brief, 0, BICEPS_EASE_FRACTION)
    front, back = draft_sleeve_cap(brief, armhole_lengths, shoulders.drop, min_girth)
    plain_girth = -(front.start + back.start).real
    gather_ratio = options.connect_ruffle * (1 + options.cap_ease) if shoulders.style is None else 1
    if shoulders.style == "Raglan":
        halves = draft_raglan_cap(brief, quarters, plain_girth)
    else:
        halves = balance_cap_halves(
            front.apply_transform(gather_ratio), back.apply_transform(gather_ratio)
        )
    return _SleeveCap(halves, plain_girth, gather_ratio)


def _compute_sleeve_sizes(brief: Brief, shoulders: Shoulders, cap: _SleeveCap) -> _SleeveSizes:
    options, body, drop = brief.design.sleeve, brief.body, shoulders.drop
    cuff_depth = options.cuff.cuff_len * body.arm_length
    cuff_extension = 0.0
    if is_added_below_hem(options.cuff):
        cuff_extension = cuff_depth = brief.limit(
            "sleeve.cuff.cuff_len",
            cuff_depth,
            "to leave a sleeve above it",
            high=MAX_CUFF_FRACTION * options.length * body.arm_length,
            quantity="the depth of the cuff",
        )
    min_underarm_length = MIN_UNDERARM_SEAM_CM
    if shoulders.style == "Raglan":
        min_underarm_length = max(min_underarm_length, MIN_RAGLAN_UNDERARM_FRACTION * cap.girth)
    underarm_length = brief.limit(
        "sleeve.length",
        options.length * (body.arm_length - drop - cap.height) - cuff_extension,
        "to leave an underarm seam",
        low=min_underarm_length,
        quantity="the length of the sleeve under the arm",
    )
    length = cap.height + underarm_length
    hem_girth = brief.limit(
        "sleeve.end_width",
        options.end_width * cap.plain_girth,
        "to fit the arm",
        low=max(body.wrist, _compute_min_sleeve_girth(brief, drop + length, HEM_EASE_FRACTION)),
        quantity="the girth at the end of the sleeve",
    )
    straight_girth = (cap.girth + hem_girth) / 2
    midpoint_distance = drop + cap.height + underarm_length / 2
    min_girth = _compute_min_sleeve_girth(brief, midpoint_distance, ELBOW_EASE_FRACTION)
    midpoint_girth = brief.limit(
        "sleeve.width",
        options.width * straight_girth,
        "to fit the arm",
        low=min(straight_girth, min_girth),
        quantity="the girth halfway down the sleeve",
    )
    bow = np.clip(midpoint_girth - straight_girth, -0.4 * underarm_length, 0.8 * underarm_length)
    return _SleeveSizes(length, hem_girth, float(bow), cuff_depth, cuff_extension)


def _draw_cap_and_overarm(
    brief: Brief, shoulders: Shoulders, cap_edges: list[Edge], quarter: BodiceQuarter, length: float
) -> Pen:
    """Return a pen that has drawn from the underarm, over the cap, and down to the outer hem."""
    options = brief.design.sleeve
    underarm = cap_edges[0].start
    pen = Pen(underarm)
    if shoulders.style == "OffShoulder":
        (armhole,) = quarter.panel.side("armhole")
        lower_cap, _ = cap_edges[0].split_at_fractions([armhole.length / cap_edges[0].length])
        top_y = (1 - OFF_SHOULDER_ARMHOLE_FRACTION) * 0.9 * underarm.imag
        pen.append_edges([lower_cap]).to(1j * top_y, "neck", label=TOP_LABEL)
    else:
        pen.append_edges(cap_edges)
        # A standing shoulder fills the angle between the shoulder's slope and the sleeve's. It
        # fades out below about 5 degrees.
        angle = options.sleeve_angle - brief.body.shoulder_incl
        angle *= float(np.clip((angle - 4) / 1.2, 0, 1))
        if options.standing_shoulder and angle > 0 and shoulders.style is None:
            standing_length = min(options.standing_shoulder_len, 0.8 * length)
            pen.to(standing_length * to_direction(angle - 90), "overarm")
    return pen.to(-1j * length, "overarm")


def _build_armhole_seams(
    shoulders: Shoulders,
    quarters: tuple[BodiceQuarter, BodiceQuarter],
    sleeve_panels: list[Panel],
    is_gathered: bool,
) -> list[Seam]:
    """Return one seam round a set-in sleeve, or a front and a back seam for any other."""
    front_armhole, back_armhole = (quarter.panel["armhole"] for quarter in quarters)
    front_cap, back_cap = (panel["armhole"] for panel in sleeve_panels)
    if shoulders.style is None:
        armhole = front_armhole + back_armhole.to_reversed()
        return [Seam(armhole, front_cap + back_cap.to_reversed(), is_gathered)]
    return [Seam(front_armhole, front_cap), Seam(back_armhole, back_cap)]


def _draft_sleeve_cuff(
    brief: Brief, shoulders: Shoulders, sleeve: Part, sizes: _SleeveSizes
) -> Part:
    options = brief.design.sleeve.cuff
    girth = sizes.hem_girth / options.top_ruffle
    if sizes.cuff_extension:
        cuff_distance = shoulders.drop + sizes.length + sizes.cuff_extension / 2
        min_girth = _compute_min_sleeve_girth(brief, cuff_distance, CUFF_EASE_FRACTION)
        girth = brief.limit(
            "sleeve.cuff.top_ruffle",
            girth,
            "to fit the arm",
            low=max(brief.body.wrist, min_girth),
            quantity="the girth of the cuff",
        )
    return draft_cuff(options, "sl_left", sleeve, girth, sizes.cuff_depth)


def _compute_min_sleeve_girth(brief: Brief, distance: float, ease_fraction: float) -> float:
    """Return the smallest girth that goes round the arm at `distance` from the shoulder."""
    body = brief.body
    biceps_girth = BICEPS_TO_BUST_RATIO * body.bust
    girths = (biceps_girth, FOREARM_TO_BICEPS_RATIO * biceps_girth, body.wrist + WRIST_ALLOWANCE_CM)
    arm_girth = float(np.interp(distance / body.arm_length, ARM_GIRTH_POSITIONS, girths))
    return brief.compute_min_girth(arm_girth, ease_fraction)
