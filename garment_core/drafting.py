"""Drafts a pattern from a design and a body: the bodice, waistband and bottom, then the trims."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from math import inf, pi
from typing import NamedTuple, Protocol

from shapely.errors import GEOSException

from garment_core.brief import Brief, Room
from garment_core.measurement_checks import describe_anomaly
from garment_core.notions import PINNED_WAIST_LABEL, UNPINNED_WAIST_LABEL, plan_notions
from garment_core.panel import Part
from garment_core.parameters import parse_trim_options
from garment_core.parts.bodice import draft_bodice
from garment_core.parts.bodice_block import has_free_hem, is_cape
from garment_core.parts.circle_skirts import (
    draft_circle_skirt,
    draft_gored_skirt,
    draft_high_low_skirt,
)
from garment_core.parts.godets import draft_godet_skirt
from garment_core.parts.hip_yoke import MIN_SKIRT_LENGTH_CM, Waistline
from garment_core.parts.skirts import SkirtSection, draft_gathered_skirt, draft_pencil_skirt
from garment_core.parts.tiers import draft_tiered_skirt
from garment_core.parts.trousers import draft_trousers
from garment_core.parts.waistband import draft_waistband
from garment_core.pattern import Pattern, assemble_pattern
from garment_core.soundness import faults
from garment_core.trims import TRIMS
from schemas.base import InputError
from schemas.body import Measurements
from schemas.design import Design
from schemas.outfit import LOWER_KINDS, Outfit

__all__ = ["draft", "draft_outfit"]

# These values were set by inspection.
LAYER_GAP_CM = 0.38  # between two layers, besides the thickness of the inner one
MAX_RISE_ABOVE_WAIST = 0.2  # of a band's top, as a fraction of the distance from hips to waist
MAX_TROUSER_LIFT_CM = 8.0  # by which a short top may pull trousers up

# How many centimetres each body measurement grows for one centimetre of room.
UPPER_GROWTH_RATES = {
    "bust": 2 * pi,
    "underbust": 2 * pi,
    "wrist": 2 * pi,
    "back_width": pi,
    "neck_w": 2,
    "shoulder_w": 2,
    "armscye_depth": 2,
}
LOWER_GROWTH_RATES = {"hips": 2 * pi, "leg_circ": 2 * pi, "hip_back_width": pi}
WAIST_GROWTH_RATES = {"waist": 2 * pi, "waist_back_width": pi}


class _BottomOptions(Protocol):
    """The parameters that the groups of trousers and of skirts have in common."""

    length: float  # below the hips, as a fraction of `body.hip_level`
    rise: float  # 0 at the hips and 1 at the waist


class _Bottom(NamedTuple):
    """How one value of `meta.bottom` is drafted."""

    group: str  # the parameter group that holds its length and rise
    draft_skirt: Callable[[Brief, SkirtSection], Part] | None  # None for trousers


BOTTOMS = {
    "Pants": _Bottom("pants", None),
    "PencilSkirt": _Bottom("pencil-skirt", draft_pencil_skirt),
    "Skirt2": _Bottom("skirt", draft_gathered_skirt),
    "SkirtCircle": _Bottom("flare-skirt", draft_circle_skirt),
    "AsymmSkirtCircle": _Bottom("flare-skirt", draft_high_low_skirt),
    "SkirtManyPanels": _Bottom("flare-skirt", draft_gored_skirt),
    "SkirtLevels": _Bottom("levels-skirt", draft_tiered_skirt),
}
GROUPS_FITTED_AT_HIPS = ("pencil-skirt", "levels-skirt")  # These skirts must end below the hips.


def draft(design: Design, body: Measurements, room: Room = Room()) -> Pattern:  # noqa: B008
    """Return the pattern of one garment, with `room` for the layers beneath it.

    `body` may be implausible: an outfit.json's measurements are not checked on reading, and a user
    can confirm an unusual value. If drafting for such a body crashes or gives an unsound pattern,
    raise an `InputError` that names the implausible measurement.
    """
    anomaly = describe_anomaly(body)
    if anomaly is None:
        return _draft_pattern(design, body, room)
    try:
        pattern = _draft_pattern(design, body, room)
        if not faults(pattern):
            return pattern
    except InputError:
        raise
    except ArithmeticError, LookupError, ValueError, GEOSException:
        pass
    raise InputError(
        f"The design cannot be drafted for this body. {anomaly} Correct the body's measurements, "
        "or choose another design."
    )


def draft_outfit(outfit: Outfit, body: Measurements) -> dict[str, Pattern]:
    """Return the pattern of each garment by name, from the innermost to the outermost."""
    validate_cape_order(outfit)
    return {
        garment.name: draft(garment.design, body, compute_layer_room(outfit, garment.name))
        for garment in outfit.list_inner_to_outer()
    }


def compute_layer_room(outfit: Outfit, name: str) -> Room:
    """Return the room that the garment `name` needs for the garments beneath it.

    Skirts and trousers count only on the lower half of the body. Every other garment counts on
    both halves, because a top's hem may reach the lower one.
    """
    garments = outfit.list_inner_to_outer()
    inner_layers = [
        (garment.kind, LAYER_GAP_CM + garment.design.fabric.thickness / 10)  # from mm
        for garment in garments[: garments.index(outfit[name])]
    ]
    return Room(
        upper=sum(depth for kind, depth in inner_layers if kind not in LOWER_KINDS),
        lower=sum(depth for _, depth in inner_layers),
    )


def validate_cape_order(outfit: Outfit) -> None:
    """Raise an `InputError` if a top with armholes is worn over a cape."""
    tops = [garment for garment in outfit.list_inner_to_outer() if garment.design.meta.upper]
    for inner, outer in pairwise(tops):
        if is_cape(inner.design) and not is_cape(outer.design):
            raise InputError(
                f"{inner.name} is a cape, and leaves no way into the armholes of {outer.name}. "
                "Wear it outermost, or change its shirt.shoulders."
            )


def _draft_pattern(design: Design, body: Measurements, room: Room) -> Pattern:
    brief = Brief(design, _enlarge_body(body, room))
    garment = _draft_garment(brief)
    for name, options in parse_trim_options(design).items():
        trim = TRIMS[name].add(options, brief, garment)
        garment += replace(trim, sizes={})
    pattern = assemble_pattern(garment)
    return replace(
        pattern,
        fabric=design.fabric,
        room=room,
        notions=plan_notions(pattern, brief),
        limits=tuple(brief.limits),
    )


def _enlarge_body(body: Measurements, room: Room) -> Measurements:
    """Return the measurements of `body` taken over the inner layers that `room` allows for."""
    measurements = {}
    for growth_rates, clearance in (
        (UPPER_GROWTH_RATES, room.upper),
        (LOWER_GROWTH_RATES, room.lower),
        (WAIST_GROWTH_RATES, max(room)),
    ):
        for name, rate in growth_rates.items():
            measurements[name] = getattr(body, name) + rate * clearance
    return body.model_copy(update=measurements)


def _draft_garment(brief: Brief) -> Part:
    """Return the bodice, the waistband and the bottom that the design has, sewn together."""
    design, body, meta = brief.design, brief.body, brief.design.meta
    if has_free_hem(design):
        return draft_bodice(brief, inf)
    bottom = _get_bottom(design)
    # The rise and the band's width are fractions of the distance from the hips to the waist.
    rise = 1.0
    if bottom and meta.upper != "FittedShirt":
        rise = _get_options(design, bottom).rise
    band_width = design.waistband.width if meta.wb else 0.0
    # The waistband's top is at `rise + band_width`, clamped to `max_rise`. Both are fractions of
    # `hips_line`, the distance from the hips to the waist.
    max_rise = 1 if meta.upper else 1 + MAX_RISE_ABOVE_WAIST
    top_level = body.hip_level + body.hips_line * min(rise + band_width, max_rise)

    parts = []
    if meta.upper:
        max_hem_level = inf
        if meta.bottom == "Pants":
            max_hem_level = (
                body.hip_level + (rise + band_width) * body.hips_line + MAX_TROUSER_LIFT_CM
            )
        bodice = draft_bodice(brief, max_hem_level)
        top_level = max(top_level, bodice.sizes["bottom_edge"])
        parts.append(bodice)
    if meta.wb:
        parts.append(draft_waistband(brief, rise, top_level))
    if bottom:
        waistline = Waistline.from_rise(brief, rise, top_level - band_width * body.hips_line)
        parts.append(_draft_bottom(brief, bottom, waistline))

    first_lower_index = 1 if meta.upper else 0
    label = UNPINNED_WAIST_LABEL if meta.upper == "FittedShirt" else PINNED_WAIST_LABEL
    parts[first_lower_index] = _label_top_edges(parts[first_lower_index], label)
    garment = parts[0]
    for part in parts[1:]:
        garment = garment.join_lower_part(part)
    # `Part.__add__` keeps the left operand's sizes, so a bodice's `width` overrides `hip_width`.
    sizes = {"width": garment.sizes["hip_width"]} if "hip_width" in garment.sizes else {}
    return garment + Part(sizes=sizes | {"waist_edge": top_level})


def _get_bottom(design: Design) -> _Bottom | None:
    if design.meta.bottom is None:
        return None
    if design.meta.bottom == "GodetSkirt":  # It has the length and rise of its base skirt.
        return _Bottom(BOTTOMS[design.godet_skirt.base].group, draft_godet_skirt)
    return BOTTOMS[design.meta.bottom]


def _get_options(design: Design, bottom: _Bottom) -> _BottomOptions:
    return getattr(design, bottom.group.replace("-", "_"))


def _draft_bottom(brief: Brief, bottom: _Bottom, waistline: Waistline) -> Part:
    """Return the trousers or the skirt that hangs from `waistline`."""
    if bottom.draft_skirt is None:
        return draft_trousers(brief, waistline)
    min_length = MIN_SKIRT_LENGTH_CM
    if bottom.group in GROUPS_FITTED_AT_HIPS:
        min_length += waistline.hip_depth
    length_fraction = _get_options(brief.design, bottom).length
    length = waistline.compute_length_to_hem(brief, bottom.group, length_fraction, min_length)
    return bottom.draft_skirt(brief, SkirtSection(waistline, length))


def _label_top_edges(part: Part, label: str) -> Part:
    """Return `part` with `label` on every edge of its top ring."""
    assert part.top
    top_edges = {
        (edge.panel_name, edge.edge_index)
        for edge in (part.top.front + part.top.back).directed_edges
    }
    panels = []
    for panel in part.panels:
        edges = tuple(
            edge.replace_label(label) if (panel.name, index) in top_edges else edge
            for index, edge in enumerate(panel.edges)
        )
        panels.append(replace(panel, edges=edges))
    return replace(part, panels=panels)
