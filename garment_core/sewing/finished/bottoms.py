"""The finished measurements of a drafted skirt or trousers, below any waistband."""

from dataclasses import replace

import numpy as np

from garment_core.geometry.edge import Edge
from garment_core.roles import BodySide, Face, PanelRole
from garment_core.sewing.finished.lines import PanelGroup, interpolate_y, measure_limb_end
from schemas.body import Measurements

BASE_SKIRT_ROLES = (PanelRole.SKIRT, PanelRole.GORE, PanelRole.GODET)  # above any tiers


def measure_trousers(garment: PanelGroup, waistband_depth: float) -> dict[str, float]:
    """Return centimetres by name. `length` excludes the waistband, and the rises include it."""
    leg = garment.select_panels(PanelRole.LEG, body_side=BodySide.LEFT)
    front = leg.select_panels(PanelRole.LEG, face=Face.FRONT)
    back = leg.select_panels(PanelRole.LEG, face=Face.BACK)
    cuff = garment.select_panels(PanelRole.LEG_CUFF, PanelRole.LEG_FRILL, body_side=BodySide.LEFT)
    cuff_depth, opening = measure_limb_end(leg, cuff)
    crotch_level = front.get_points("inseam").imag.max()
    measurements = {
        "hips": 2 * leg.measure_width(front.get_points("hip").imag.min()),
        "hem": opening,
        "length": front.measure_edges("hip", "outseam") + cuff_depth,
        "inseam": front.measure_edges("inseam") + cuff_depth,
        "front_rise": front.measure_edges("centre") + waistband_depth,
        "back_rise": back.measure_edges("centre") + waistband_depth,
    }
    if leg.get_points("hem").imag.max() < crotch_level:
        measurements["thigh"] = leg.measure_width(crotch_level)
    return measurements


def measure_skirt(garment: PanelGroup, body: Measurements) -> dict[str, float]:
    """Return centimetres by name. `hips` is absent if the skirt does not cover them."""
    base = garment.select_panels(*BASE_SKIRT_ROLES)
    sections = [base, *_split_tiers(garment)]
    measurements = {
        "hem": sections[-1].measure_edges("hem"),
        "length": sum(map(_measure_section_length, sections)),
    }
    hip_level = body.hip_level
    if base.get_lines("left_hip"):
        hip_level = base.get_points("left_hip").imag.min()
    for section in sections:
        girth = _measure_section_girth(section, hip_level)
        if girth is not None:
            return measurements | {"hips": girth}
    return measurements


def _split_tiers(garment: PanelGroup) -> list[PanelGroup]:
    """Return a group for each tier, from the top down."""
    panels = garment.select_panels(PanelRole.TIER).panels
    return [
        replace(garment, panels=tuple(panel for panel in panels if panel.tier_index == index))
        for index in sorted({panel.tier_index for panel in panels})
    ]


def _get_top_arcs(section: PanelGroup) -> list[Edge]:
    """Return the top edges of a section that is cut from a circle, and none for other sections."""
    return [edge for panel in section.panels for edge in panel.side("top") if edge.sweep]


def _measure_hem_depths(section: PanelGroup, arc: Edge) -> np.ndarray:
    """Return the radial distance from `arc` to each point of the hem."""
    return np.abs(section.get_points("hem") - arc.arc_center) - abs(arc.start - arc.arc_center)


def _measure_section_length(section: PanelGroup) -> float:
    """Measure down the centre back, or down the centre of a gore."""
    gores = section.select_panels(PanelRole.GORE)
    back = gores or section.select_panels(PanelRole.SKIRT, PanelRole.TIER, face=Face.BACK)
    if arcs := _get_top_arcs(back):
        return float(_measure_hem_depths(back, arcs[0]).max())
    return interpolate_y(back.get_points("top"), 0) - interpolate_y(back.get_points("hem"), 0)


def _measure_section_girth(section: PanelGroup, level: float) -> float | None:
    """Return the girth at `level`, or None unless `section` covers that level all the way round."""
    if arcs := _get_top_arcs(section):
        first = arcs[0]
        depth = first.arc_center.imag - abs(first.start - first.arc_center) - level
        if 0 <= depth <= _measure_hem_depths(section, first).min():
            return sum(arc.length + abs(arc.sweep) * depth for arc in arcs)
    elif section.get_points("hem").imag.max() < level < section.get_points("top").imag.min():
        return section.measure_width(level)
    return None
