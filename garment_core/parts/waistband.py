"""A waistband: straight, or curved to follow the hips."""

from math import pi

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import Part
from garment_core.parts.hip_yoke import Waistline
from garment_core.parts.tube import build_front_and_back, draw_ring_sector, sew_tube
from garment_core.roles import Face, PanelRole


def draft_waistband(brief: Brief, rise: float, top_level: float) -> Part:
    """Return a band that is cut to sit above `rise`, but no higher than the waist.

    `rise` runs from the hips (0) to the waist (1). The band's top edge is worn at `top_level`.
    """
    options = brief.design.waistband
    depth = options.width * brief.body.hips_line
    top_rise = min(rise + options.width, 1)
    top = bottom = Waistline.from_rise(brief, top_rise, top_level)
    if brief.design.meta.wb == "FittedWB":
        bottom = Waistline.from_rise(brief, top_rise - options.width, top_level - depth)
    body_girth = brief.interpolate_body_girth(top_level - depth / 2)
    girth = brief.limit(
        "waistband.waist",
        options.waist * top.girth,
        "to fit the body",
        low=brief.compute_min_girth(body_girth) * top.girth / bottom.girth,
        quantity="the girth of the waistband",
    )
    scale = girth / top.girth

    def draw_half(face: Face) -> tuple[Edge, ...]:
        top_length = top.get_half_length(face)
        sweep = scale * (bottom.get_half_length(face) - top_length) / depth
        return draw_ring_sector(1j * top_level, scale * top_length, sweep, depth)

    front, back = build_front_and_back(
        "wb_{}", draw_half(Face.FRONT), draw_half(Face.BACK), PanelRole.WAISTBAND
    )
    sizes = {
        "top_edge": top_level,
        "bottom_edge": top_level - depth,
        "hem_width": scale * bottom.girth / pi,
    }
    return sew_tube(front, back) + Part(sizes=sizes)
