"""The underarm, shoulder tip and neck point of one half of a top, with its armhole and straps."""

from dataclasses import dataclass

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import Panel, Part, Pen, Seam, assign_edge_roles, get_start_z
from garment_core.parts.bodice_block import BodiceBlock, is_cape
from garment_core.roles import BodySide, EdgeRole, PanelRole
from schemas.design import Design

STRAPPED_STYLES = ("Straps", "Halter", "Bib")
NECK_LABEL = "left_collar"  # on a neckline that the solver holds beside the neck
TOP_LABEL = "strapless_top"  # on a top edge that the solver holds at its level

# A panel whose cloth goes over a shoulder starts this far below the level at which it is drawn.
SHOULDER_START_OFFSET_CM = 6.0
ARMHOLE_EASE_CM = 2.5
OFF_SHOULDER_ARMHOLE_FRACTION = 0.55  # of the armhole, which an off-shoulder top keeps
TIP_INSET_CM = 1  # of the shoulder tip, from the body's shoulder and from the underarm
MIN_SHOULDER_SEAM_CM = 1.0
MIN_SIDE_SEAM_CM = 2  # below the underarm of a straight top
MIN_SIDE_SEAM_ABOVE_BUST_CM = 0.6  # on a fitted bodice
BIB_UNDERARM_ABOVE_WAIST_CM = 4
# The neck point's distance from the centre line, as fractions of the neck's width.
MIN_NECK_X_FRACTION = 0.39
HALTER_NECK_X_FRACTION = 0.42
# The smallest depths of a neckline, below its neck point or a strap's tip.
MIN_FRONT_NECK_DEPTH_CM = 3.0
MIN_BACK_NECK_DEPTH_CM = 0.5
MIN_STRAPPED_NECK_DEPTH_CM = 4
RAGLAN_EXTRA_NECK_DEPTH_CM = 2
# The length of a strap from the shoulder line, if the neckline allows it. A bib's is the longest.
STRAP_LENGTHS_CM = {"Straps": 13, "Halter": 8}
MIN_STRAP_LENGTH_CM = 2
MIN_STRAP_FOOT_ABOVE_NECKLINE_CM = 1.5
MIN_STRAP_FOOT_ABOVE_UNDERARM_CM = 2
HALTER_NAPE_ALLOWANCE_CM = 2  # by which the strap behind the neck is longer than `neck_x`
# The depth of an armhole's curve, by the drop of the shoulder in cm.
ARMHOLE_CURVE_BY_DROP = (0, 8), (1, 0.25)


def get_shoulder_style(design: Design) -> str | None:
    """Return `shirt.shoulders` where it applies, "Strapless", "Raglan", or otherwise None."""
    if design.meta.upper == "FittedShirt" and design.shirt.strapless:
        return "Strapless"
    style = design.shirt.shoulders
    if style and (style != "Cape" or is_cape(design)):
        return style
    return "Raglan" if design.sleeve.raglan and not design.sleeve.sleeveless else None


@dataclass(frozen=True)
class Shoulders:
    """The shoulder construction that the front and back of one half share."""

    style: str | None  # as `get_shoulder_style` returns it
    neck_x: float  # where the neckline, or a strap's inner edge, crosses the shoulder line
    tip_x: float  # where the shoulder seam, or a strap, ends
    underarm_level: float
    armhole_depth: float
    drop: float  # how far the shoulder seam continues past the natural tip

    @classmethod
    def from_blocks(cls, brief: Brief, blocks: tuple[BodiceBlock, BodiceBlock]) -> Shoulders:
        """Return the shoulders that fit both the front and the back in `blocks`."""
        design = brief.design
        style = get_shoulder_style(design)
        drop = design.sleeve.drop if style is None else 0.0
        natural_tip_x = brief.body.shoulder_w / 2 - TIP_INSET_CM
        tip_x = sum(_compute_tip_x(block, natural_tip_x) for block in blocks) / 2
        tip_level = sum(block.locate_shoulder_point(tip_x).imag for block in blocks) / 2
        tip_level -= blocks[0].shoulder_slope * max(drop, 0)

        armhole_depth = _compute_armhole_depth(brief, style, blocks, tip_level)
        underarm_level = tip_level - armhole_depth
        if style != "Cape":
            for block in blocks:
                tip_x = min(tip_x, block.locate_side_point(underarm_level).real - TIP_INSET_CM)
        tip_x += drop

        seam_width = design.shirt.strap_width if style in STRAPPED_STYLES else MIN_SHOULDER_SEAM_CM
        neck_x = _compute_neck_x(brief, style, tip_x - seam_width)
        if style in STRAPPED_STYLES:
            tip_x = neck_x + seam_width
        return cls(style, neck_x, tip_x, underarm_level, armhole_depth, drop)

    @property
    def has_seam(self) -> bool:
        """Whether the front and the back are sewn to each other along the shoulder."""
        return self.style in (None, "Cape")

    def is_bare(self, block: BodiceBlock) -> bool:
        """Return whether the quarter on `block` ends below the shoulder, and hangs from nothing."""
        if self.style == "Halter":
            return not block.is_front
        return self.style in ("Strapless", "OffShoulder")

    def compute_max_neckline_level(self, block: BodiceBlock) -> float:
        """Return the highest level at which the neckline of `block` can meet the centre line."""
        if self.style == "Strapless":
            return block.shoulder_corner.imag
        if self.style == "OffShoulder":
            return self.underarm_level + 0.4 * self.armhole_depth
        if self.is_bare(block):
            return self.underarm_level
        if self.style in STRAPPED_STYLES:
            return block.locate_shoulder_point(self.tip_x).imag - MIN_STRAPPED_NECK_DEPTH_CM
        min_depth = MIN_FRONT_NECK_DEPTH_CM if block.is_front else MIN_BACK_NECK_DEPTH_CM
        level = block.locate_shoulder_point(self.neck_x).imag - min_depth
        return level - RAGLAN_EXTRA_NECK_DEPTH_CM if self.style == "Raglan" else level

    def locate_seam_ends(
        self, block: BodiceBlock, neckline_level: float
    ) -> tuple[complex, complex]:
        """Return the shoulder tip and the neck point, on the shoulder line or a strap's foot."""
        shoulder_tip = block.locate_shoulder_point(self.tip_x)
        if self.style not in STRAPPED_STYLES:
            return shoulder_tip, block.locate_shoulder_point(self.neck_x)
        foot_level = max(
            neckline_level + MIN_STRAP_FOOT_ABOVE_NECKLINE_CM,
            self.underarm_level + MIN_STRAP_FOOT_ABOVE_UNDERARM_CM,
        )
        if self.style in STRAP_LENGTHS_CM:
            foot_level = max(foot_level, shoulder_tip.imag - STRAP_LENGTHS_CM[self.style])
        foot_level = min(foot_level, shoulder_tip.imag - MIN_STRAP_LENGTH_CM)
        return complex(self.tip_x, foot_level), complex(self.neck_x, foot_level)

    def draw_armhole(
        self, design: Design, underarm: complex, shoulder_tip: complex, shaping: float
    ) -> list[Edge]:
        """Return the armhole from `underarm` up. As `shaping` falls to 0, it becomes straight."""
        sleeve = design.sleeve
        corner = complex(shoulder_tip.real, underarm.imag)
        midpoint = (underarm + shoulder_tip) / 2
        if self.style in STRAPPED_STYLES:
            control = midpoint + 0.8 * shaping * (corner - midpoint)
            return [Edge(underarm, shoulder_tip, "armhole", (control,))]
        shape = sleeve.armhole_shape if sleeve.sleeveless and self.style is None else "ArmholeCurve"
        if shape == "ArmholeCurve":
            shaping *= float(np.interp(self.drop, *ARMHOLE_CURVE_BY_DROP))
            controls = (0.2 + 0.35j * shaping, 0.5 + 0.2j * shaping)
            return [Edge.from_relative_controls(underarm, shoulder_tip, "armhole", *controls)]
        if shape == "ArmholeAngle":
            shaping *= 1 - 2 * sleeve.smoothing_coeff
        # The corner flattens as the tip comes within 1 cm of being above the underarm.
        shaping *= float(np.clip((underarm - shoulder_tip).real, 0, 1))
        corner = midpoint + shaping * (corner - midpoint)
        return [Edge(underarm, corner, "armhole"), Edge(corner, shoulder_tip, "armhole")]


def _compute_tip_x(block: BodiceBlock, natural_tip_x: float) -> float:
    """Return x of the shoulder tip. A side that leans outwards draws it in a little."""
    lean = float(np.clip(block.side_slope, -0.6, 0.6)) * block.shoulder_slope
    return (natural_tip_x - lean * block.shoulder_corner.real) / (1 - lean)


def _compute_armhole_depth(
    brief: Brief, style: str | None, blocks: tuple[BodiceBlock, BodiceBlock], tip_level: float
) -> float:
    """Return the vertical distance from `tip_level` to the underarm."""
    body = brief.body
    min_underarm_level = max(
        block.side_points[-2].imag
        + (MIN_SIDE_SEAM_ABOVE_BUST_CM if block.waist_width else MIN_SIDE_SEAM_CM)
        for block in blocks
    )
    if style == "Bib":
        return tip_level - max(min_underarm_level, body.waist_level + BIB_UNDERARM_ABOVE_WAIST_CM)
    depth = (body.armscye_depth + ARMHOLE_EASE_CM) * (1 + brief.design.sleeve.connecting_width)
    if style == "Cape":
        return depth
    return brief.limit(
        "sleeve.connecting_width",
        depth,
        "to leave a side seam",
        high=tip_level - min_underarm_level,
        quantity="the depth of the armhole",
    )


def _compute_neck_x(brief: Brief, style: str | None, max_x: float) -> float:
    """Return x of the neck point, which is at most `max_x`."""
    body, relative_width = brief.body, brief.design.collar.width
    if style in ("Halter", "Strapless", "OffShoulder"):
        return min(HALTER_NECK_X_FRACTION * body.neck_w, max_x)
    # A width of 0 is the neck's own, 1 is 2 cm short of each shoulder, and -1 is closed.
    width_range = body.shoulder_w - 4 - body.neck_w if relative_width > 0 else body.neck_w
    return brief.limit(
        "collar.width",
        (body.neck_w + relative_width * width_range) / 2,
        "to lie between neck and armhole",
        low=brief.compute_min_girth(MIN_NECK_X_FRACTION * body.neck_w),
        high=max_x,
        quantity="the half-width of the neckline",
    )


def draft_straps(
    shoulders: Shoulders, blocks: tuple[BodiceBlock, BodiceBlock], trunk: Part
) -> Part:
    """Return two straps that meet on the shoulder, with the seams that join them to `trunk`.

    A halter's back strap is not sewn to the trunk. It runs to the nape, and meets the other half's.
    """
    width = shoulders.tip_x - shoulders.neck_x
    edge_roles = {"inner": EdgeRole.NECKLINE, "upper": EdgeRole.NECKLINE, "outer": EdgeRole.ARMHOLE}
    if shoulders.style != "Halter":
        edge_roles["head"] = EdgeRole.SHOULDER
    straps, seams = [], []
    for block, host in zip(blocks, trunk.panels, strict=True):
        shoulder_level = block.locate_shoulder_point(shoulders.neck_x + width / 2).imag
        if shoulders.is_bare(block):
            head_x = shoulders.neck_x + HALTER_NAPE_ALLOWANCE_CM
            pen = Pen(complex(head_x, shoulder_level - width / 2))
            pen.to(pen.at + 1j * width, "head")
            pen.to(1j * pen.at.imag, "upper")
            edges = pen.to(pen.at - 1j * width, "centre").close("lower")
        else:
            (foot,) = host.side("shoulder")
            pen = Pen(foot.end).to(foot.start, "foot")
            pen.to(complex(shoulders.tip_x, shoulder_level), "outer")
            pen.to(complex(shoulders.neck_x, shoulder_level), "head")
            edges = pen.close("inner", label=NECK_LABEL)
        strap = Panel(
            f"left_strap_{block.face.initial}",
            assign_edge_roles(edges, edge_roles),
            (0, -SHOULDER_START_OFFSET_CM, get_start_z(block.face)),
            role=PanelRole.STRAP,
            body_side=BodySide.LEFT,
            face=block.face,
        )
        straps.append(strap)
        if not shoulders.is_bare(block):
            seams.append(Seam(host["shoulder"], strap["foot"].to_reversed()))
    front_strap, back_strap = straps
    return Part(straps, [*seams, Seam(front_strap["head"], back_strap["head"])])
