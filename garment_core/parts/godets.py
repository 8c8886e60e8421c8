"""A skirt with godets: triangles that are sewn into notches in its hem."""

from dataclasses import replace
from math import hypot, pi, sqrt

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import MIN_CLOTH_WIDTH_CM, Wedge, cut_wedges
from garment_core.panel import Interface, Panel, Part, Pen, Seam, assign_edge_roles
from garment_core.parts.skirts import SkirtSection, draft_gathered_skirt, draft_pencil_skirt
from garment_core.parts.tube import sew_tube
from garment_core.roles import EdgeRole, PanelRole

MIN_NOTCH_WIDTH_CM = 1
MIN_NOTCH_DEPTH_CM = 2
GODET_STANDOFF_RATIO = 1.2  # A godet starts this much further from the body than its skirt panel.


def draft_godet_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a pencil or gathered skirt, with half of its godets in front and half behind."""
    is_pencil = brief.design.godet_skirt.base == "PencilSkirt"
    draft_base = draft_pencil_skirt if is_pencil else draft_gathered_skirt
    base = draft_base(brief, replace(section, is_complete=False))
    base_front, base_back = base.panels
    front, front_godets = _insert_godets(brief, base_front)
    back, back_godets = _insert_godets(brief, base_back)
    skirt = sew_tube(front, back) + front_godets + back_godets
    hem_girth = sum(panel["hem"].length for panel in skirt.panels)
    return replace(skirt, sizes=base.sizes | {"hem_width": hem_girth / pi})


def _insert_godets(brief: Brief, panel: Panel) -> tuple[Panel, Part]:
    """Return `panel` with a notch for each of its godets, and the godets with their seams."""
    options = brief.design.godet_skirt
    godet_count = options.num_inserts // 2
    panel = _cut_notches(brief, panel, godet_count)
    notch_legs = panel["godet"].directed_edges
    x, y, z = panel.translation
    godets, seams = [], []
    for index in range(godet_count):
        first_leg, second_leg = notch_legs[2 * index : 2 * index + 2]
        godet = Panel(
            f"ins_{panel.name}_{godet_count - 1 - index}",
            _draw_godet(panel.edges[first_leg.edge_index], options.insert_w),
            (x, y, GODET_STANDOFF_RATIO * z),
            role=PanelRole.GODET,
            face=panel.face,
        )
        godets.append(godet)
        seams.append(Seam(Interface((first_leg, second_leg)), godet["godet"]))
    return panel, Part(godets, seams)


def _cut_notches(brief: Brief, panel: Panel, notch_count: int) -> Panel:
    """Return `panel` with evenly spaced notches, whose legs are as long as a godet's sides."""
    options = brief.design.godet_skirt
    hem_index = panel["hem"].directed_edges[0].edge_index
    pitch = panel.edges[hem_index].length / notch_count
    leg_length = hypot(options.insert_w / 2, options.insert_depth)
    max_width = 2 * sqrt(leg_length**2 - MIN_NOTCH_DEPTH_CM**2)
    gap = brief.limit(
        "godet-skirt.cuts_distance",
        options.cuts_distance,
        "to suit the size of the godets",
        low=max(MIN_CLOTH_WIDTH_CM, pitch - max_width),
        high=pitch - MIN_NOTCH_WIDTH_CM,
    )
    width = pitch - gap
    depth = sqrt(leg_length**2 - width**2 / 4)
    notches = [Wedge((index + 0.5) * pitch, width, depth) for index in range(notch_count)]
    edges, cut_depth = cut_wedges(panel.edges, hem_index, notches, "godet")
    brief.limit(
        "godet-skirt.insert_depth",
        depth,
        "to stay within the skirt",
        high=cut_depth,
        quantity="the depth of each godet's notch",
    )
    return replace(panel, edges=edges)


def _draw_godet(notch_leg: Edge, hem_width: float) -> tuple[Edge, ...]:
    """Return a triangle that hangs from the end of `notch_leg`, with sides as long as it."""
    apex = notch_leg.end
    # A notch that had to be shallower takes a smaller godet.
    half_width = min(hem_width / 2, 0.95 * notch_leg.length)
    apex_to_corner = complex(half_width, -sqrt(notch_leg.length**2 - half_width**2))
    pen = Pen(apex + apex_to_corner).to(apex, "godet")
    pen.to(apex - apex_to_corner.conjugate(), "godet")
    return assign_edge_roles(pen.close("hem"), {"hem": EdgeRole.HEM})
