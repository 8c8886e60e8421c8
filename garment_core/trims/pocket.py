"""Patch pockets, on the chest, the hips or the seat."""

from typing import Literal, NamedTuple

import shapely

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import concatenate_polylines, to_line_string
from garment_core.panel import Panel, Part, Pen
from garment_core.roles import BodySide, Face, PanelRole
from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import ALWAYS, choice, number

# These sizes were set by inspection.
MIN_POCKET_WIDTH_CM = 3.0  # A pocket that would be narrower is omitted.
MIN_CENTER_ABOVE_HEM_CM = 12
MAX_WIDTH_TO_CLEARANCE_RATIO = 1.6  # The clearance is from its centre to the panel's outline.
CHEST_WIDTH_RATIO = 0.85
SEAT_INSET_CM = 2  # how much nearer the centre line a seat pocket is than a hip pocket
# The corners below the top edge, in units of half the width. The bottom two are cut off.
LOWER_CORNERS = (1 - 0.7j, 0.7 - 1j, -0.7 - 1j, -1 - 0.7j)

GLOSSARY = {
    "Left": ("Left only", "One, on the wearer's left."),
    "Both": ("A pair", "One on each side."),
}
_HAS_BOTTOM = ALWAYS.where(
    "there is a bottom",
    lambda values: values["meta.bottom"],
    "dress",
    "jumpsuit",
    "skirt",
    "trousers",
)
_HAS_POCKETS = ALWAYS.where(
    "there are patch pockets",
    lambda values: (
        (if_.TOP.predicate(values) and values["pocket.chest"])
        or values["pocket.hips"]
        or (_HAS_BOTTOM.predicate(values) and values["pocket.seat"])
    ),
)


class Options(Model):
    chest: Literal["Left", "Both"] | None = choice(
        None, "Are there patch pockets on the chest?", if_.TOP
    )
    hips: bool = choice(False, "Is there a pair of patch pockets at the hips, in front?", ALWAYS)
    seat: bool = choice(False, "Is there a pair of patch pockets behind?", _HAS_BOTTOM)
    size: float = number(
        12,
        "How wide is each pocket?",
        _HAS_POCKETS,
        "7 three fingers 10 a hand 15 a spread hand 20",
        "+area pocket_*",
    )


class _PocketPlan(NamedTuple):
    """A pocket that the design requests, before it is fitted to its panel."""

    name: str
    role: PanelRole
    face: Face
    host_roles: tuple[PanelRole, ...]  # It goes on the first of these that the garment has.
    center: complex  # on the wearer's left
    width: float


def add(options: Options, brief: Brief, garment: Part) -> Part:
    """Return each requested pocket for which `garment` has a panel with enough room."""
    pockets = []
    for body_side in BodySide:
        for plan in _plan_pockets(options, brief, body_side):
            host = _find_host(garment, plan, body_side)
            pocket = _draft_patch_pocket(brief, host, plan, body_side) if host else None
            if pocket:
                pockets.append(pocket)
    return Part(pockets)


def _plan_pockets(options: Options, brief: Brief, body_side: BodySide) -> list[_PocketPlan]:
    body = brief.body
    hip_center = complex(0.135 * body.hips, body.hip_level + 0.15 * body.hips_line)
    plans = []
    if options.chest == "Both" or (options.chest == "Left" and body_side is BodySide.LEFT):
        center = complex(0.1 * body.bust, body.nape_level - 0.62 * body.vert_bust_line)
        width = options.size * CHEST_WIDTH_RATIO
        hosts = (PanelRole.TORSO,)
        plans.append(_PocketPlan("chest", PanelRole.CHEST_POCKET, Face.FRONT, hosts, center, width))
    if options.hips:
        hosts = (PanelRole.LEG, PanelRole.SKIRT, PanelRole.TORSO)
        plans.append(
            _PocketPlan("hip", PanelRole.HIP_POCKET, Face.FRONT, hosts, hip_center, options.size)
        )
    if options.seat:
        center = hip_center - SEAT_INSET_CM
        hosts = (PanelRole.LEG, PanelRole.SKIRT)
        plans.append(
            _PocketPlan("seat", PanelRole.SEAT_POCKET, Face.BACK, hosts, center, options.size)
        )
    return plans


def _find_host(garment: Part, plan: _PocketPlan, body_side: BodySide) -> Panel | None:
    for role in plan.host_roles:
        for panel in garment.panels:
            if (panel.role, panel.face) == (role, plan.face) and panel.body_side in (
                body_side,
                None,
            ):
                return panel
    return None


def _draft_patch_pocket(
    brief: Brief, host: Panel, plan: _PocketPlan, body_side: BodySide
) -> Panel | None:
    """Return the pocket on `host`, or None if there is no room for it.

    It moves up from a hem, and shrinks to stay on its panel. It may cover a dart.
    """
    host_edges = [edge for edge in host.edges if edge.name != "dart"]
    hem_level = min(edge.end.imag for edge in host_edges)
    center = complex(
        plan.center.real if body_side is BodySide.LEFT else -plan.center.real,
        max(plan.center.imag, hem_level + MIN_CENTER_ABOVE_HEM_CM),
    )
    width = brief.limit(
        "pocket.size",
        plan.width,
        "to fit on its panel",
        high=MAX_WIDTH_TO_CLEARANCE_RATIO * _measure_clearance(host_edges, center),
        quantity="the width of a pocket",
    )
    if width < MIN_POCKET_WIDTH_CM:
        return None
    half_width = width / 2
    pen = Pen(center + half_width * (-1 + 1j)).to(center + half_width * (1 + 1j), "top")
    for corner in LOWER_CORNERS:
        pen.to(center + half_width * corner, "topstitched")
    return host.covered(
        f"pocket_{plan.name}_{body_side}",
        pen.close("topstitched"),
        role=plan.role,
        body_side=body_side,
        face=plan.face,
    )


def _measure_clearance(edges: list[Edge], point: complex) -> float:
    """Return the distance from `point` to the loop `edges`, or 0 if it is outside the loop."""
    outline = to_line_string(concatenate_polylines(edges))
    location = shapely.Point(point.real, point.imag)
    return outline.distance(location) if shapely.Polygon(outline).contains(location) else 0.0
