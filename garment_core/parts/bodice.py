"""A whole top: two halves, each with its trunk, sleeve, collar and hem band.

Both halves are drafted as left halves, and one is then mirrored. In an asymmetric top, the design's
own parameters shape the right half, and its `left` group shapes the left.
"""

from dataclasses import dataclass, replace
from math import pi
from typing import NamedTuple

from garment_core.brief import MIN_HEM_LEVEL_CM, Brief
from garment_core.panel import Panel, Part, Pen, Ring, Seam, to_right_name
from garment_core.parts.bodice_block import (
    MIN_SIDE_LENGTH_CM,
    BodiceBlock,
    compute_bust_depth,
    compute_hem_level,
    compute_side_length,
    compute_waist_shaping,
    draft_fitted_blocks,
    draft_straight_blocks,
    has_free_hem,
    is_cape,
    true_side_seams,
)
from garment_core.parts.bodice_quarter import BodiceQuarter, QuarterGuides, draft_quarter
from garment_core.parts.collars import (
    NeckSeams,
    draft_band_collar,
    draft_shirt_collar,
    draft_soft_lapel,
)
from garment_core.parts.front_opening import FrontOpening
from garment_core.parts.hood import draft_hood
from garment_core.parts.lapels import draft_pressed_collar
from garment_core.parts.neckline import NecklineShape
from garment_core.parts.shoulders import (
    SHOULDER_START_OFFSET_CM,
    STRAPPED_STYLES,
    Shoulders,
    draft_straps,
    get_shoulder_style,
)
from garment_core.parts.sleeve import draft_sleeve
from garment_core.roles import BodySide, Face, PanelRole
from schemas.design import Design
from schemas.design.neck import CollarStyle

MIN_CENTER_LENGTH_CM = 1.5  # from the neckline to the hem
MIN_LIFTED_SIDE_SEAM_CM = 1.5  # from a curved hem to the underarm
MIN_BAND_LIMIT_CM = 2  # A hem band may be this deep, however short the top is.
SLEEVED_STYLES = (None, "Raglan", "OffShoulder")


class _HemShape(NamedTuple):
    """How a straight top's hem is finished. A top has a band, or a lift and a tail."""

    band_depth: float = 0.0
    side_lift: float = 0.0  # how far the hem curves up at the sides
    tail_length: float = 0.0  # how much longer the back is at its centre


@dataclass(frozen=True)
class _BodiceHalf:
    """The construction of one half, before its quarters are drawn."""

    brief: Brief
    blocks: tuple[BodiceBlock, BodiceBlock]  # front and back
    shoulders: Shoulders


@dataclass(frozen=True)
class _SharedFeatures:
    """What the two halves must agree on, so that they meet at the centre."""

    front_neckline_level: float
    back_neckline_level: float
    opening: FrontOpening
    collar_style: CollarStyle | None
    hem: _HemShape


def draft_bodice(brief: Brief, max_hem_level: float) -> Part:
    """Return the top of the design. Trousers that are sewn to it set `max_hem_level`."""
    design = brief.design
    hem_level = compute_hem_level(brief, max_hem_level)
    side_length = compute_side_length(brief, hem_level)
    can_shape_hem = design.meta.upper == "Shirt" and has_free_hem(design) and not is_cape(design)
    hem = _plan_hem_shape(brief, hem_level, side_length) if can_shape_hem else _HemShape()
    halves = [
        _construct_half(half_brief, hem_level, side_length, hem)
        for half_brief in _list_half_briefs(brief)
    ]
    if hem.side_lift:
        underarm_level = min(half.shoulders.underarm_level for half in halves)
        max_lift = underarm_level - hem_level - MIN_LIFTED_SIDE_SEAM_CM
        side_lift = brief.limit("hem.curve", hem.side_lift, "to leave a side seam", high=max_lift)
        hem = hem._replace(side_lift=side_lift)

    opening = FrontOpening()
    if is_tailored(design) and design.shirt.openfront:
        opening = FrontOpening.from_brief(brief, can_shape_hem)
    shared = _SharedFeatures(
        front_neckline_level=_compute_neckline_level(halves, Face.FRONT, 0.0),
        back_neckline_level=_compute_neckline_level(halves, Face.BACK, hem.tail_length),
        opening=opening,
        collar_style=design.collar.component.style if is_tailored(design) else None,
        hem=hem,
    )
    parts = [_draft_half(half, shared) for half in halves]
    bodice = _join_halves(left=parts[-1], right=parts[0].to_mirrored(), opening=opening)
    return bodice + Part(sizes={"bottom_edge": hem_level})


def is_tailored(design: Design) -> bool:
    """Return whether the top can have a collar, and can open in front."""
    return not design.left.enable_asym and get_shoulder_style(design) in (None, "Raglan", "Cape")


def _list_half_briefs(brief: Brief) -> list[Brief]:
    """Return one brief for a symmetric top, or those of the right and the left half."""
    design = brief.design
    if not design.left.enable_asym:
        return [brief]
    if design.shirt.shoulders == "Halter":
        styles = get_shoulder_style(design), get_shoulder_style(design.to_left_half())
        if "Strapless" in styles:  # Half a halter would hang from nothing.
            shirt = design.shirt.model_copy(update={"shoulders": "Straps"})
            design = design.model_copy(update={"shirt": shirt})
    return [
        replace(brief, design=design),
        replace(brief, design=design.to_left_half(), parameter_prefix="left."),
    ]


def _plan_hem_shape(brief: Brief, hem_level: float, side_length: float) -> _HemShape:
    """Return the design's hem. The caller limits its lift, which depends on the armholes."""
    options = brief.design.hem
    if options.band:
        max_depth = max(side_length - MIN_SIDE_LENGTH_CM, MIN_BAND_LIMIT_CM)
        band_depth = brief.limit(
            "hem.band_depth", options.band_depth, "to suit so short a top", high=max_depth
        )
        return _HemShape(band_depth=band_depth)
    max_tail = hem_level - MIN_HEM_LEVEL_CM
    tail_length = brief.limit("hem.tail", options.tail, "to clear the floor", high=max_tail)
    return _HemShape(side_lift=options.curve, tail_length=tail_length)


def _construct_half(
    brief: Brief, hem_level: float, side_length: float, hem: _HemShape
) -> _BodiceHalf:
    if brief.design.meta.upper == "FittedShirt":
        front, back = draft_fitted_blocks(brief)
    else:
        front, back = draft_straight_blocks(
            brief, hem_level + hem.band_depth, side_length - hem.band_depth
        )
    blocks = front, replace(back, center_hem=back.center_hem - 1j * hem.tail_length)
    return _BodiceHalf(brief, blocks, Shoulders.from_blocks(brief, blocks))


def _compute_neckline_level(halves: list[_BodiceHalf], face: Face, tail_length: float) -> float:
    """Return the level at which the neckline on `face` meets the centre line in both halves."""
    brief = halves[0].brief
    block_index = 0 if face is Face.FRONT else 1
    block = halves[0].blocks[block_index]
    collar = brief.design.collar
    relative_depth = collar.fc_depth if face is Face.FRONT else collar.bc_depth
    requested_level = block.shoulder_corner.imag - relative_depth * compute_bust_depth(brief.body)
    min_level = block.center_hem.imag + tail_length + MIN_CENTER_LENGTH_CM
    max_level = min(
        half.shoulders.compute_max_neckline_level(half.blocks[block_index]) for half in halves
    )
    # The notice gives a depth, which is measured from the shoulder line at the centre.
    top_level = block.locate_shoulder_point(0).imag
    depth = brief.limit(
        f"collar.{face.initial}c_depth",
        top_level - requested_level,
        "to lie between shoulder and hem",
        low=top_level - max_level,
        high=top_level - min_level,
        quantity="the depth of the neckline",
    )
    return top_level - depth


def _draft_half(half: _BodiceHalf, shared: _SharedFeatures) -> Part:
    """Return a left half. Its edges named "centre" remain to be sewn to the right half."""
    brief, shoulders = half.brief, half.shoulders
    front, back = quarters = _draft_quarters(half, shared)
    seams = [Seam(front.panel["side"], back.panel["side"])]
    if shoulders.has_seam:
        seams.append(Seam(front.panel["shoulder"], back.panel["shoulder"]))
    part = Part([front.panel, back.panel], seams, _compute_sizes(half, shared))
    if shoulders.style in STRAPPED_STYLES:
        part += draft_straps(shoulders, half.blocks, part)

    neck_seams = NeckSeams(front.panel["neck"], back.panel["neck"])
    if shoulders.style in SLEEVED_STYLES and not brief.design.sleeve.sleeveless:
        sleeve = draft_sleeve(brief, shoulders, quarters)
        part += sleeve
        front_sleeve, back_sleeve = sleeve.panels[:2]
        neck_seams = NeckSeams(  # A raglan sleeve has part of the neckline.
            front_sleeve["neck"].to_reversed() + neck_seams.front,
            back_sleeve["neck"].to_reversed() + neck_seams.back,
        )
    part += _draft_collar(brief, shared.collar_style, quarters, neck_seams)
    if shared.hem.band_depth:  # The band comes first, so that its hem width takes priority.
        return _draft_hem_band(brief, quarters, shared.hem.band_depth) + part
    return part


def _draft_quarters(
    half: _BodiceHalf, shared: _SharedFeatures
) -> tuple[BodiceQuarter, BodiceQuarter]:
    brief, shoulders = half.brief, half.shoulders
    side_seams: list[list[complex]] = [[], []]
    if shoulders.style != "Cape":
        side_seams = true_side_seams(*half.blocks, shoulders.underarm_level, shared.hem.side_lift)
    side_controls = compute_waist_shaping(brief, side_seams, shoulders.neck_x)
    quarters = []
    for block, side_points in zip(half.blocks, side_seams, strict=True):
        level = shared.front_neckline_level if block.is_front else shared.back_neckline_level
        shape = NecklineShape.from_collar(brief.design.collar, shared.collar_style, block.face)
        opening = shared.opening if block.is_front else FrontOpening()
        guides = QuarterGuides(block, shoulders, side_points, side_controls, level, shape, opening)
        quarters.append(draft_quarter(brief, guides))
    return quarters[0], quarters[1]


def _draft_collar(
    brief: Brief,
    style: CollarStyle | None,
    quarters: tuple[BodiceQuarter, BodiceQuarter],
    neck_seams: NeckSeams,
) -> Part:
    depth = brief.design.collar.component.depth
    match style:
        case None:
            return Part()
        case "Turtle" | "Stand":
            is_tapered = style == "Stand" and brief.design.collar.f_collar == "VNeckHalf"
            return draft_band_collar(brief, neck_seams, depth, is_tapered)
        case "ShirtCollar":
            return draft_shirt_collar(brief, neck_seams, depth)
        case "SimpleLapel":
            return draft_soft_lapel(brief, quarters, neck_seams, depth)
        case "Hood2Panels":
            return draft_hood(brief, quarters, neck_seams)
    return draft_pressed_collar(brief, quarters, neck_seams, depth)


def _draft_hem_band(
    brief: Brief, quarters: tuple[BodiceQuarter, BodiceQuarter], depth: float
) -> Part:
    """Return the left half of a band, with the seams that gather the hems of `quarters` to it."""
    hem_level = quarters[0].panel.side("hem")[0].start.imag
    hem_girth = 2 * sum(quarter.panel["hem"].length for quarter in quarters)
    body_girth = brief.interpolate_body_girth(hem_level - depth / 2)
    band_girth = brief.limit(
        "hem.band_fit",
        brief.design.hem.band_fit * hem_girth,
        "to fit the body",
        low=min(hem_girth, brief.compute_min_girth(body_girth)),
        quantity="the girth of the hem band",
    )
    bands, seams = [], []
    for quarter in quarters:
        host, face = quarter.panel, quarter.block.face
        center_top = host.side("hem")[0].start
        side_top = center_top + host["hem"].length * band_girth / hem_girth
        pen = Pen(center_top).to(side_top, "top").to(side_top - 1j * depth, "side")
        band = Panel(
            f"left_hem_{face.initial}",
            pen.to(center_top - 1j * depth, "hem").close("centre"),
            host.translation,
            role=PanelRole.HEM_BAND,
            body_side=BodySide.LEFT,
            face=face,
        )
        bands.append(band)
        seams.append(Seam(host["hem"], band["top"], gathered=band_girth < hem_girth))
    front_band, back_band = bands
    seams.append(Seam(front_band["side"], back_band["side"]))
    return Part(bands, seams, {"hem_width": band_girth / pi})


def _compute_sizes(half: _BodiceHalf, shared: _SharedFeatures) -> dict[str, float]:
    """Return the sizes of a symmetric top that is made of two such halves."""
    shoulders, front = half.shoulders, half.blocks[0]
    neck_depth = half.brief.body.nape_level - shared.front_neckline_level
    if shoulders.is_bare(front):
        top_level = max(shared.front_neckline_level, shoulders.underarm_level)
        sizes = {"top_edge": top_level, "neck_depth": neck_depth}
    else:
        neck_point = front.locate_shoulder_point(shoulders.neck_x)
        sizes = {
            "top_edge": neck_point.imag - SHOULDER_START_OFFSET_CM,
            # The curve of the chest takes up the rest of the offset.
            "neck_depth": neck_depth + SHOULDER_START_OFFSET_CM / 4,
            "neck_width": 2 * shoulders.neck_x,
        }
    if shoulders.style != "Cape":
        sizes["armhole_depth"] = shoulders.armhole_depth
        sizes["width"] = 2 * sum(block.chest_width for block in half.blocks) / pi
        sizes["hem_width"] = 2 * sum(block.finished_hem_width for block in half.blocks) / pi
    return sizes


def _join_halves(left: Part, right: Part, opening: FrontOpening) -> Part:
    """Return both halves, sewn together at the centre wherever `opening` is closed."""
    center_seams = [
        Seam(panel["centre"], right[to_right_name(panel.name)]["centre"])
        for panel in left.panels
        if panel["centre"] and _is_sewn_at_center(panel, opening)
    ]
    left_front, left_back = _get_torso_panels(left)
    right_front, right_back = _get_torso_panels(right)
    right_panels = list(right.panels)
    if opening.overlap:  # The right front lies over the left, and is held to it.
        held_levels = opening.compute_held_levels(right_front.side("centre")[0])
        outer_front = replace(right_front, lies_on=left_front.name, held=held_levels)
        right_panels[right_panels.index(right_front)] = outer_front
    sizes = right.sizes | left.sizes
    for name in left.sizes.keys() & right.sizes.keys():
        sizes[name] = (left.sizes[name] + right.sizes[name]) / 2
    hem = Ring(
        front=right_front["hem"].to_reversed() + left_front["hem"],
        back=right_back["hem"].to_reversed() + left_back["hem"],
    )
    seams = left.seams + right.seams + center_seams
    return Part(left.panels + right_panels, seams, sizes, bottom=hem)


def _get_torso_panels(half: Part) -> list[Panel]:
    return [panel for panel in half.panels if panel.role is PanelRole.TORSO]


def _is_sewn_at_center(panel: Panel, opening: FrontOpening) -> bool:
    """Return whether the simulated pattern joins the "centre" edges of `panel` and its mirror."""
    if panel.face is not Face.FRONT:
        return True
    if panel.role is PanelRole.TORSO:
        return not opening.overlap
    if panel.role is PanelRole.HEM_BAND:
        return opening.is_closed_at_hem
    return opening.is_closed_at_neck
