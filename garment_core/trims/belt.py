"""A belt, or a sash with hanging ends. It goes round the outside, and draws the garment in."""

from dataclasses import replace
from math import pi
from typing import Literal

from garment_core.brief import MIN_HEM_LEVEL_CM, Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import MAX_PLY, TRUNK_STANDOFF_CM, Panel, Part, Seam
from garment_core.parts.bodice_block import is_cape
from garment_core.parts.tube import build_front_and_back, draw_ring_sector, draw_trapezoid, sew_tube
from garment_core.roles import BodySide, PanelRole
from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import ALWAYS, choice, number

BELT_PLY = MAX_PLY  # outside every lapel, pocket and overlap
BELT_LABEL = "belt"  # on the top edge, which the solver holds at its level
# These sizes were set by inspection.
BELT_CLEARANCE_CM = 0.8  # from the body, besides the thickness of the garment
MIN_DEPTH_BELOW_NAPE_FRACTION = 0.75  # of the distance from the nape to the waist
MAX_SASH_END_WIDTH_CM = 5
MIN_SASH_END_LENGTH_CM = 1
KNOT_GAP_RANGE = (0.49, 0.51)  # between the two ends, as fractions of the front's bottom edge

GLOSSARY = {
    "Belt": ("Belt", "A plain strap round the body."),
    "Sash": ("Sash", "A band that is tied in front, with two ends that hang."),
}
_IS_POSSIBLE = ALWAYS.where("the garment is no cape", lambda values: not if_.CAPE.predicate(values))
_IS_WORN = _IS_POSSIBLE.where("there is a belt or a sash", lambda values: values["belt.style"])


class Options(Model):
    style: Literal["Belt", "Sash"] | None = choice(None, "Is anything tied round it?", _IS_POSSIBLE)
    level: float = number(
        1,
        "Where does the belt sit?",
        _IS_WORN,
        "0.2 low on the hips 0.5 on the hip bones 0.85 at the waist 1.15 under the bust 1.5",
        "+level belt_front top",
    )
    width: float = number(
        3.5,
        "How wide is the belt?",
        _IS_WORN,
        "1.5 a finger 2.5 two fingers 5 a hand 10",
        "+length belt_front left",
    )
    ends: float = number(
        35,
        "How far do the ends of the sash hang?",
        _IS_POSSIBLE.having("belt.style", "Sash"),
        "10 to the hips 26 down the thigh 50 to the knee 70",
        "+area belt_end_*",
    )


def add(options: Options, brief: Brief, garment: Part) -> Part:
    """Return the belt or sash, or an empty part if the design has none or is a cape."""
    if options.style is None or is_cape(brief.design):
        return Part()
    width = options.width
    top_level = _compute_top_level(options, brief, garment)
    girth_allowance = 2 * pi * (BELT_CLEARANCE_CM + 0.1 * brief.design.fabric.thickness)  # from mm
    top_length, bottom_length = (
        (brief.interpolate_body_girth(level) + girth_allowance) / 2
        for level in (top_level, top_level - width)
    )
    sweep = (bottom_length - top_length) / width
    top, left, bottom, right = draw_ring_sector(1j * top_level, top_length, sweep, width)
    top = top.replace_label(BELT_LABEL)
    is_sash = options.style == "Sash"
    front_bottom = _split_at_knot(bottom, width) if is_sash else [bottom]
    panels = build_front_and_back(
        "belt_{}", (top, left, *front_bottom, right), (top, left, bottom, right), PanelRole.BELT
    )
    front, back = (replace(panel, ply=BELT_PLY) for panel in panels)
    belt = sew_tube(front, back)
    return belt + _draft_sash_ends(options, brief, front, top_level) if is_sash else belt


def _compute_top_level(options: Options, brief: Brief, garment: Part) -> float:
    """Return the level of the belt's top edge, limited so that the belt lies on `garment`."""
    body, sizes = brief.body, garment.sizes
    max_level = sizes["top_edge"]
    if "width" in sizes:
        max_level = body.nape_level - MIN_DEPTH_BELOW_NAPE_FRACTION * body.waist_line
    return brief.limit(
        "belt.level",
        body.hip_level + options.level * body.hips_line + options.width / 2,
        "to lie on the garment",
        low=sizes["bottom_edge"] + options.width,
        high=max_level,
        quantity="the height of the belt above the floor",
    )


def _split_at_knot(bottom: Edge, belt_width: float) -> list[Edge]:
    """Return the front's `bottom` edge in five segments. The sash ends are sewn to two of them."""
    end_fraction = min(belt_width, MAX_SASH_END_WIDTH_CM) / bottom.length
    gap_start, gap_end = KNOT_GAP_RANGE
    segments = bottom.split_at_fractions(
        [gap_start - end_fraction, gap_start, gap_end, gap_end + end_fraction]
    )
    names = ("hem", "knot_left", "hem", "knot_right", "hem")
    return [segment.replace_name(name) for segment, name in zip(segments, names, strict=True)]


def _draft_sash_ends(options: Options, brief: Brief, front: Panel, top_level: float) -> Part:
    """Return the two hanging ends, with the seams that join them to the sash's `front`."""
    max_length = max(top_level - options.width - MIN_HEM_LEVEL_CM, MIN_SASH_END_LENGTH_CM)
    length = brief.limit("belt.ends", options.ends, "to clear the floor", high=max_length)
    ends, seams = [], []
    for body_side in BodySide:
        knot_name = f"knot_{body_side}"
        (knot,) = front.side(knot_name)
        end = Panel(
            f"belt_end_{body_side}",
            draw_trapezoid((knot.start + knot.end) / 2, knot.length, 0.1 * options.width, length),
            (0, 0, TRUNK_STANDOFF_CM),
            ply=BELT_PLY,
            role=PanelRole.SASH_END,
            body_side=body_side,
        )
        ends.append(end)
        seams.append(Seam(front[knot_name].to_reversed(), end["top"]))
    return Part(ends, seams)
