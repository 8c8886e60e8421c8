"""Skirts that are cut from a circle: plain, high-low, or in gores."""

from math import atan, atan2, cos, degrees, pi, sin, sqrt, tan

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import Wedge, cut_wedges
from garment_core.panel import (
    TRUNK_STANDOFF_CM,
    Interface,
    Panel,
    Part,
    Pen,
    Ring,
    Seam,
    assign_edge_roles,
)
from garment_core.parts.hip_yoke import HIP_EASE_FRACTION
from garment_core.parts.pleats import add_pleats
from garment_core.parts.skirts import SkirtSection
from garment_core.parts.tube import draw_ring_sector, draw_trapezoid, sew_tube
from garment_core.roles import PanelRole

MIN_FRONT_LENGTH_CM = 2.0  # of a high-low skirt
MAX_SWEEP_RAD = 3.9 * pi  # Each half must be less than a full circle.
MIN_HEM_BULGE_CM = 0.01  # A gore's hem is otherwise straight.
SLIT_MARGIN_CM = 0.5  # between a slit and a side seam
HEM_INDEX = 2  # in an outline of top, left, hem and right


def draft_circle_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a skirt whose front and back are equal sectors of a ring."""
    waistline = section.waistline
    sweep = _compute_sweep(brief, section)
    edges = draw_ring_sector(1j * waistline.level, waistline.girth / 2, sweep / 2, section.length)
    front, back = section.build_panels(*_cut_slit(brief, section, edges, edges))
    if section.is_complete:
        front, back = (add_pleats(brief, panel, waistline.girth) for panel in (front, back))
    return sew_tube(front, back, has_aligned_sides=False) + _build_sector_sizes(section, sweep)


def draft_high_low_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a full circle skirt whose hem is set off centre, towards the back."""
    waistline, back_length = section.waistline, section.length
    waist_radius = waistline.girth / (2 * pi)
    front_length = brief.limit(
        "flare-skirt.asymm.front_length",
        brief.design.flare_skirt.asymm.front_length * back_length,
        "to leave enough to cut",
        low=min(MIN_FRONT_LENGTH_CM, back_length),
        quantity="the length at the centre front",
    )
    # By the intersecting chords theorem, this puts the front and back hems on one circle.
    side_radius = sqrt((waist_radius + front_length) * (waist_radius + back_length))
    center = 1j * (waistline.level + waist_radius)

    def draw_half(center_length: float) -> tuple[Edge, ...]:
        hem_sweep = -4 * atan((waist_radius + center_length) / side_radius)
        pen = Pen(center - waist_radius).to(center + waist_radius, "top", sweep=pi)
        pen.to(center + side_radius, "left").to(center - side_radius, "hem", sweep=hem_sweep)
        return pen.close("right")

    outlines = _cut_slit(brief, section, draw_half(front_length), draw_half(back_length))
    tube = sew_tube(*section.build_panels(*outlines), has_aligned_sides=False)
    hip_girth = 2 * pi * (waist_radius + waistline.hip_depth)
    hem_girth = pi * (2 * waist_radius + front_length + back_length)
    return tube + section.build_sizes(hip_girth, hem_girth)


def draft_gored_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a skirt of equal gores, which start in a ring round the body."""
    gore_count = brief.design.flare_skirt.skirt_many_panels.n_panels
    front_count = gore_count // 2
    sweep = _compute_sweep(brief, section)
    top, left, hem, right = _draw_gore(brief, section, sweep)
    edges = assign_edge_roles((top, left, hem, right), section.edge_roles)
    # At this radius the hems of neighbouring gores do not overlap.
    radius = max(TRUNK_STANDOFF_CM, abs(hem.end - hem.start) / (2 * tan(pi / gore_count)))
    gores = []
    for index in range(gore_count):
        yaw = 2 * pi * (index + 0.5 - front_count / 2) / gore_count
        translation = (radius * sin(yaw), 0, radius * cos(yaw))
        rotation = (0, degrees(yaw), 0)
        gores.append(
            Panel(f"skirt_panel_{index}", edges, translation, rotation, role=PanelRole.GORE)
        )
    seams = [
        Seam(gores[index - 1]["left"], gore["right"].to_reversed())
        for index, gore in enumerate(gores)
    ]
    front_waist = sum((gore["top"] for gore in gores[:front_count]), Interface())
    back_waist = sum((gore["top"] for gore in gores[front_count:]), Interface())
    waist = Ring(front_waist, back_waist.to_reversed(), has_aligned_sides=False)
    return Part(gores, seams, top=waist) + _build_sector_sizes(section, sweep)


def _draw_gore(brief: Brief, section: SkirtSection, sweep: float) -> tuple[Edge, ...]:
    """Return the outline of one gore, of a skirt that makes `sweep` radians of a circle."""
    options, waistline = brief.design.flare_skirt.skirt_many_panels, section.waistline
    flare = sweep * section.length / options.n_panels / 2
    top, left, hem, right = draw_trapezoid(
        1j * waistline.level, waistline.girth / options.n_panels, flare, section.length
    )
    # A hem that arches upwards may be no steeper than the sides that it starts from.
    max_arch_height = min(
        0.5 * hem.length * tan(0.475 * atan2(section.length, flare)), 0.8 * section.length
    )
    bulge = brief.limit(
        "flare-skirt.skirt-many-panels.panel_curve",
        options.panel_curve * hem.length,
        "to stay within the panel and above the floor",
        low=-max_arch_height,
        high=waistline.level - section.length,
        quantity="the depth of each gore's hem curve",
    )
    if abs(bulge) > MIN_HEM_BULGE_CM:
        hem = Edge(hem.start, hem.end, "hem", sweep=-4 * atan(2 * bulge / hem.length))
    return top, left, hem, right


def _compute_sweep(brief: Brief, section: SkirtSection) -> float:
    """Return the radians of a circle that the skirt makes: at least enough to clear the hips."""
    waistline = section.waistline
    sweep = 2 * pi * brief.design.flare_skirt.suns
    if section.tier_index is not None:
        return sweep
    waist_to_hip = max(waistline.level - brief.body.hip_level, waistline.hip_depth)
    hip_girth = brief.limit(
        "flare-skirt.suns",
        waistline.girth + sweep * waist_to_hip,
        "to fit the hips",
        low=brief.compute_min_girth(brief.body.hips, HIP_EASE_FRACTION),
        quantity="the girth at the hips",
    )
    return min((hip_girth - waistline.girth) / waist_to_hip, MAX_SWEEP_RAD)


def _build_sector_sizes(section: SkirtSection, sweep: float) -> Part:
    waistline = section.waistline
    return section.build_sizes(
        hip_girth=waistline.girth + sweep * waistline.hip_depth,
        hem_girth=waistline.girth + sweep * section.length,
    )


def _cut_slit(
    brief: Brief, section: SkirtSection, front_edges: tuple[Edge, ...], back_edges: tuple[Edge, ...]
) -> tuple[tuple[Edge, ...], tuple[Edge, ...]]:
    """Return the front and back outlines, with the design's slit cut into the hem of one."""
    options = brief.design.flare_skirt.cut
    if not (options.add and section.is_complete):
        return front_edges, back_edges
    is_in_front = options.place > 0
    edges = front_edges if is_in_front else back_edges
    hem_length = edges[HEM_INDEX].length
    width = min(options.width * section.length, hem_length / 2)
    depth = options.depth * section.length
    position = max(abs(options.place) * hem_length, width / 2 + SLIT_MARGIN_CM)
    position = min(position, hem_length - width / 2 - SLIT_MARGIN_CM)
    edges, cut_depth = cut_wedges(edges, HEM_INDEX, [Wedge(position, width, depth)], "slit")
    brief.limit(
        "flare-skirt.cut.depth",
        depth,
        "to stay within the panel",
        high=cut_depth,
        quantity="the depth of the slit",
    )
    return (edges, back_edges) if is_in_front else (front_edges, edges)
