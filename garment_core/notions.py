"""Plans the closures, elastic, facings, bindings and vents that a design requests or needs.

Lengths are in centimetres. The constants were set by inspection.
"""

from collections.abc import Collection
from math import inf
from typing import Literal, NamedTuple

from garment_core.brief import Brief
from garment_core.parts.bodice import is_tailored
from garment_core.parts.bodice_block import has_free_hem, is_cape
from garment_core.pattern import EdgeRef, Notion, Pattern
from garment_core.roles import BodySide, Face, PanelRole

PINNED_WAIST_LABEL = "lower_interface"  # on a waist edge that the solver holds at its level
UNPINNED_WAIST_LABEL = "waist_seam"  # on a waist edge that hangs from a fitted bodice
CLOSURE_KINDS = ("Zip", "Buttons")
ClosureLocation = Literal["Front", "Back", "Side"]

HEAD_GIRTH_FRACTION = 0.335  # of the body's height
HEAD_GIRTH_RANGE_CM = (54.0, 61.0)
HAND_GIRTH_RATIO = 1.5  # to the girth of the wrist
HEEL_GIRTH_FRACTION = 0.18  # of the body's height
VENT_LENGTH_CM = 9.0  # above a hem or a cuff
NECK_OPENING_LENGTH_CM = 16.0
MIN_WAIST_OPENING_LENGTH_CM = 14
OPENING_END_RISE = 0.1  # where a waist opening ends, from the hips (0) to the waist (1)
MIN_SEAM_ABOVE_CROTCH_CM = 5  # that stays sewn below an opening in trousers


class _Panels(NamedTuple):
    """Selects panels. A field that is None matches every panel."""

    roles: Collection[PanelRole] | None = None
    body_side: BodySide | None = None
    face: Face | None = None


_ALL_PANELS = _Panels()
_TORSO = _Panels([PanelRole.TORSO])
_FRONTS = _Panels([PanelRole.TORSO], face=Face.FRONT)
_LEFT_FRONT = _Panels([PanelRole.TORSO], BodySide.LEFT, Face.FRONT)
_LEFT_BACK = _Panels([PanelRole.TORSO], BodySide.LEFT, Face.BACK)
_LEFT_FRONT_LEG = _Panels([PanelRole.LEG], BodySide.LEFT, Face.FRONT)
_LEFT_BACK_LEG = _Panels([PanelRole.LEG], BodySide.LEFT, Face.BACK)
_SKIRT_FRONT = _Panels([PanelRole.SKIRT], face=Face.FRONT)

# The panels and edge names that a closure may go on. The first that the pattern has is used.
CLOSURE_EDGES: dict[ClosureLocation, list[tuple[_Panels, tuple[str, ...]]]] = {
    "Front": [(_LEFT_FRONT, ("centre",)), (_LEFT_FRONT_LEG, ("centre",))],
    "Back": [(_LEFT_BACK, ("centre",)), (_LEFT_BACK_LEG, ("centre",))],
    "Side": [
        (_LEFT_FRONT, ("side",)),
        (_LEFT_FRONT_LEG, ("hip",)),
        (_SKIRT_FRONT, ("left_hip", "left")),
    ],
}


class _Limb(NamedTuple):
    """The panel roles of a sleeve or a leg, and the name of the seam that its vent opens."""

    role: PanelRole
    cuff_role: PanelRole
    frill_role: PanelRole
    seam_name: str


_SLEEVE = _Limb(PanelRole.SLEEVE, PanelRole.SLEEVE_CUFF, PanelRole.SLEEVE_FRILL, "side")
_LEG = _Limb(PanelRole.LEG, PanelRole.LEG_CUFF, PanelRole.LEG_FRILL, "inseam")


class _EdgeIndex:
    """Finds and measures the edges of one pattern."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._sewn_edges = {ref for stitch in pattern.stitches for ref in (stitch.a, stitch.b)}

    def find_edges(self, panels: _Panels, *names: str) -> list[EdgeRef]:
        """Return the edges of `panels` whose name or label is one of `names`."""
        return [
            (panel_name, index)
            for panel_name, panel in self._pattern.panels.items()
            if (panels.roles is None or panel.role in panels.roles)
            and panels.body_side in (None, panel.body_side)
            and panels.face in (None, panel.face)
            for index, edge in enumerate(panel.edges)
            if edge.name in names or edge.label in names
        ]

    def find_raw_edges(self, panels: _Panels, *names: str) -> list[EdgeRef]:
        """Return those of `find_edges` that are sewn to nothing."""
        return [ref for ref in self.find_edges(panels, *names) if ref not in self._sewn_edges]

    def sum_lengths(self, edge_refs: list[EdgeRef]) -> float:
        return sum(self._pattern.get_edge(ref).length for ref in edge_refs)


def plan_notions(pattern: Pattern, brief: Brief) -> tuple[Notion, ...]:
    """Return the closures of `pattern`, then its elastic, facings and bindings, then its vents."""
    design, finish = brief.design, brief.design.finish
    edges = _EdgeIndex(pattern)
    notions = _plan_closures(pattern, brief, edges)

    def add_notion(kind: str, edge_refs: list[EdgeRef], max_length: float = inf) -> None:
        if edge_refs:
            length = min(edges.sum_lengths(edge_refs), max_length)
            notions.append(Notion(kind, tuple(edge_refs), round(length, 1)))

    waist_edges = edges.find_edges(_ALL_PANELS, PINNED_WAIST_LABEL, UNPINNED_WAIST_LABEL)
    if waist_edges and _has_elastic_waist(brief):
        body_girth = brief.interpolate_body_girth(pattern.sizes["waist_edge"])
        add_notion("Elastic", waist_edges, max_length=body_girth)
    elif not design.meta.wb:
        add_notion("Facing", edges.find_raw_edges(_ALL_PANELS, PINNED_WAIST_LABEL))
    default_neck_finish = "Binding" if design.fabric.is_knit else "Facing"
    add_notion(finish.neckline or default_neck_finish, edges.find_raw_edges(_ALL_PANELS, "neck"))
    add_notion(finish.armholes or "Binding", edges.find_raw_edges(_ALL_PANELS, "armhole"))
    add_notion("Facing", edges.find_raw_edges(_FRONTS, "centre", "opening"))
    return (*notions, *_plan_vents(brief, edges))


def _plan_vents(brief: Brief, edges: _EdgeIndex) -> list[Notion]:
    """Return a vent for each sleeve or leg whose hem or cuff a hand or a heel would not pass."""
    stretch_ratio = 1 + brief.design.fabric.stretch
    hand_girth = HAND_GIRTH_RATIO * brief.body.wrist
    heel_girth = HEEL_GIRTH_FRACTION * brief.body.height
    vents = []
    for limb, required_girth in ((_SLEEVE, hand_girth), (_LEG, heel_girth)):
        for body_side in BodySide:
            hem_girths = [
                edges.sum_lengths(edges.find_edges(_Panels([role], body_side), "hem"))
                for role in (limb.role, limb.cuff_role)
            ]
            if any(0 < girth * stretch_ratio < required_girth for girth in hem_girths):
                limb_seam = edges.find_edges(_Panels([limb.role], body_side), limb.seam_name)
                cuff_panels = _Panels([limb.cuff_role, limb.frill_role], body_side)
                cuff_seam = edges.find_edges(cuff_panels, "right")
                vents.append(Notion("Vent", (*limb_seam, *cuff_seam), VENT_LENGTH_CM))
    return vents


def _has_elastic_waist(brief: Brief) -> bool:
    """Return whether elastic is requested, or is all that can hold up a gathered skirt."""
    design, meta = brief.design, brief.design.meta
    is_unbanded_skirt = meta.bottom == "Skirt2" and not (meta.wb or meta.upper)
    return design.finish.closure == "Elastic" or (is_unbanded_skirt and design.skirt.ruffle > 1)


def _plan_closures(pattern: Pattern, brief: Brief, edges: _EdgeIndex) -> list[Notion]:
    """Return the requested closure. A garment that cannot be put on without one gets a zip."""
    design = brief.design
    requested_kind = design.finish.closure if design.finish.closure in CLOSURE_KINDS else None
    neck_passes, waist_passes = _check_passages(brief, edges)

    lapped_edges = edges.find_raw_edges(_LEFT_FRONT, "centre")
    open_edges = edges.find_raw_edges(_LEFT_FRONT, "opening")
    if lapped_edges or (open_edges and not design.shirt.fastened):
        closures = []
        if requested_kind or lapped_edges:
            front_edges = lapped_edges or open_edges
            length = round(edges.sum_lengths(front_edges), 1)
            closures.append(Notion(requested_kind or "Buttons", tuple(front_edges), length))
        if not (waist_passes or has_free_hem(design)):  # The front opens only as far as the waist.
            location = "Side" if _has_usable_side_seam(brief) else "Back"
            closures.append(_build_seam_closure(pattern, brief, edges, "Zip", location))
        return closures

    kind = requested_kind or "Zip"
    if design.meta.upper and design.shirt.openfront and is_tailored(design):
        # The fronts meet edge to edge, so the simulated pattern has a seam between them.
        return [_build_seam_closure(pattern, brief, edges, kind, "Front")]
    if neck_passes and waist_passes and not requested_kind:
        return []
    location = design.finish.closure_at if requested_kind else _get_default_location(brief)
    if location == "Side" and not (neck_passes and _has_usable_side_seam(brief)):
        location = "Back"
    if location == "Back" and edges.find_edges(_Panels([PanelRole.HOOD]), "neck"):
        location = "Front"
    is_neck_only = waist_passes and not requested_kind
    return [_build_seam_closure(pattern, brief, edges, kind, location, is_neck_only)]


def _get_default_location(brief: Brief) -> ClosureLocation:
    meta = brief.design.meta
    if meta.upper:
        return "Back"
    return "Front" if meta.bottom == "Pants" else "Side"


def _has_usable_side_seam(brief: Brief) -> bool:
    """Return whether a side seam runs through the waist, and a zip there would admit the wearer."""
    meta = brief.design.meta
    if meta.upper and (meta.bottom == "Pants" or is_cape(brief.design)):
        return False
    return meta.bottom != "SkirtManyPanels"


def _build_seam_closure(
    pattern: Pattern,
    brief: Brief,
    edges: _EdgeIndex,
    kind: str,
    location: ClosureLocation,
    is_neck_only: bool = False,
) -> Notion:
    """Return a closure that opens the seam at `location`, down to the hips or to a top's hem.

    With `is_neck_only`, the opening is only long enough for the head to pass.
    """
    body, meta = brief.body, brief.design.meta
    edge_refs = []
    for panels, edge_names in CLOSURE_EDGES[location]:
        edge_refs = edges.find_edges(panels, *edge_names)
        if edge_refs:
            break
    top_level = pattern.sizes["top_edge" if meta.upper else "waist_edge"]
    if is_neck_only:
        panel_name, _ = edge_refs[0]
        neck_y = max(pattern.get_edge(ref).polyline.imag.max() for ref in edge_refs)
        neck_level = float(neck_y) + pattern.panels[panel_name].translation[1]
        end_level = neck_level - NECK_OPENING_LENGTH_CM
    elif meta.bottom:
        end_level = min(
            body.hip_level + OPENING_END_RISE * body.hips_line,
            top_level - MIN_WAIST_OPENING_LENGTH_CM,
        )
    else:
        end_level = 0
    if meta.bottom == "Pants":
        crotch_level = body.hip_level - body.crotch_hip_diff
        end_level = max(end_level, crotch_level + MIN_SEAM_ABOVE_CROTCH_CM)
    length = top_level - max(end_level, pattern.sizes["bottom_edge"])
    return Notion(kind, tuple(edge_refs), round(length, 1), location, round(end_level, 1))


def _check_passages(brief: Brief, edges: _EdgeIndex) -> tuple[bool, bool]:
    """Return whether the closed neck passes over the head, and the waist over the bust or hips."""
    design, body = brief.design, brief.body
    stretch_ratio = 1 + design.fabric.stretch
    waist_girth = edges.sum_lengths(
        edges.find_edges(_ALL_PANELS, PINNED_WAIST_LABEL, UNPINNED_WAIST_LABEL)
    )
    if not design.meta.upper:
        return True, stretch_ratio * waist_girth >= body.hips
    neck_girth = edges.sum_lengths(
        edges.find_edges(_TORSO, "neck", "opening")
        + edges.find_edges(_Panels([PanelRole.SLEEVE]), "neck")
    )
    hem_girth = edges.sum_lengths(
        edges.find_edges(_Panels([PanelRole.HEM_BAND]), "top") or edges.find_edges(_TORSO, "hem")
    )
    if design.meta.bottom == "Pants":  # The wearer steps into a jumpsuit through its neck.
        hips_pass = stretch_ratio * min(neck_girth, waist_girth, hem_girth) >= body.hips
        return hips_pass, hips_pass
    min_head_girth, max_head_girth = HEAD_GIRTH_RANGE_CM
    head_girth = min(max(HEAD_GIRTH_FRACTION * body.height, min_head_girth), max_head_girth)
    has_straps = bool(edges.find_edges(_Panels([PanelRole.STRAP]), "foot"))
    neck_passes = stretch_ratio * neck_girth >= head_girth or has_straps
    waist_passes = stretch_ratio * min(waist_girth or hem_girth, hem_girth) >= body.bust
    return neck_passes, waist_passes
