"""The section that every skirt is drafted from, and the pencil and gathered skirts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import pi, radians, tan

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge, mirror_point
from garment_core.geometry.outline import Wedge, cut_wedges, split_off_slit
from garment_core.panel import Panel, Part, Pen, assign_edge_roles
from garment_core.parts.hip_yoke import (
    HIP_EASE_FRACTION,
    HipYoke,
    Waistline,
    compute_hip_girth,
    draw_seam_below_hip,
)
from garment_core.parts.pleats import add_pleats
from garment_core.parts.tube import build_front_and_back, draw_trapezoid, sew_tube
from garment_core.roles import EdgeRole, Face, PanelRole

SLIT_WIDTH_CM = 2.0
MIN_SLIT_DEPTH_CM = 0.2
# The seat needs more length than the belly. The surplus is eased into the side seam.
BACK_HEIGHT_RATIO = 1.05
DART_DEPTH_RATIOS = {Face.FRONT: 0.8, Face.BACK: 0.9}  # to the hip depth
# The legs are narrower than the hips, but must have room to stand apart.
MIN_HEM_TO_HIP_RATIO = 0.88
MAX_HEM_SLANT_FRACTION = 0.9  # of the length below the hips


@dataclass(frozen=True)
class SkirtSection:
    """A skirt, or one tier of it, that is to be drafted."""

    waistline: Waistline
    length: float  # from the waistline to the bottom edge
    tier_index: int | None = None  # None for the section that hangs from the waist
    is_complete: bool = True  # False where godets or tiers leave no room for slits and pleats
    is_lowest: bool = True  # False if a tier is sewn below it

    @property
    def edge_roles(self) -> dict[str, EdgeRole]:
        """The roles of its edges by name. A seam between two tiers has none."""
        roles = {}
        if self.tier_index is None:
            roles["top"] = EdgeRole.WAIST
        if self.is_lowest:
            roles["hem"] = EdgeRole.HEM
        return roles

    def build_panels(
        self, front_edges: Sequence[Edge], back_edges: Sequence[Edge]
    ) -> tuple[Panel, Panel]:
        """Return its front and back panels, with their names and roles."""
        front_edges = assign_edge_roles(front_edges, self.edge_roles)
        back_edges = assign_edge_roles(back_edges, self.edge_roles)
        if self.tier_index is None:
            return build_front_and_back("skirt_{}", front_edges, back_edges, PanelRole.SKIRT)
        name_template = f"skirt_{{}}_{self.tier_index}"
        return build_front_and_back(
            name_template, front_edges, back_edges, PanelRole.TIER, self.tier_index
        )

    def build_sizes(self, hip_girth: float, hem_girth: float) -> Part:
        """Return a part that holds only the section's sizes."""
        level = self.waistline.level
        sizes = {
            "top_edge": level,
            "bottom_edge": level - self.length,
            "hip_width": hip_girth / pi,
            "hem_width": hem_girth / pi,
        }
        return Part(sizes=sizes)


def draft_pencil_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a skirt that darts and curved side seams fit to the hips."""
    options, body = brief.design.pencil_skirt, brief.body
    hip_girth = compute_hip_girth(brief, "pencil-skirt", options.ease)
    hip_to_hem = section.length - section.waistline.hip_depth
    legs_girth = body.hips * max(MIN_HEM_TO_HIP_RATIO, 1 - 0.3 * hip_to_hem / body.hip_level)
    hem_girth = brief.limit(
        "pencil-skirt.flare",
        hip_girth * options.flare,
        "to leave room for the legs",
        low=brief.compute_min_girth(legs_girth),
        quantity="the girth at the hem",
    )
    hem_slant = brief.limit(
        "pencil-skirt.low_angle",
        tan(radians(options.low_angle)) * hem_girth / 4,
        "to keep the hem below the hips",
        low=-MAX_HEM_SLANT_FRACTION * hip_to_hem,
        high=MAX_HEM_SLANT_FRACTION * hip_to_hem,
        quantity="the rise of the hem from the centre to the side",
    )
    front_edges, back_edges = (
        _draw_pencil_half(brief, section, face, hip_girth, hem_girth, hem_slant) for face in Face
    )
    tube = sew_tube(*section.build_panels(front_edges, back_edges))
    return tube + section.build_sizes(hip_girth, hem_girth)


def _draw_pencil_half(
    brief: Brief,
    section: SkirtSection,
    face: Face,
    hip_girth: float,
    hem_girth: float,
    hem_slant: float,
) -> tuple[Edge, ...]:
    """Return the outline on `face`. `hem_slant` lowers the left of the hem and raises its right."""
    options = brief.design.pencil_skirt
    hip_to_hem = section.length - section.waistline.hip_depth
    height_ratio = 1 if face is Face.FRONT else BACK_HEIGHT_RATIO
    yoke = HipYoke.from_waistline(
        brief, section.waistline, hip_girth, face, height_ratio, DART_DEPTH_RATIOS[face]
    )
    side_hem = yoke.side_hip + complex((hem_girth - hip_girth) / 4, -hip_to_hem)
    left_seam = draw_seam_below_hip(yoke.side_hip, side_hem - 1j * hem_slant, "left")
    right_seam = draw_seam_below_hip(yoke.side_hip, side_hem + 1j * hem_slant, "right")
    right_seam = right_seam.to_mirrored().to_reversed()
    left_slit_length = right_slit_length = center_slit_depth = 0.0
    if section.is_complete:
        left_slit_length = options.left_slit * left_seam.length
        right_slit_length = options.right_slit * right_seam.length
        center_slit_fraction = options.front_slit if face is Face.FRONT else options.back_slit
        center_slit_depth = center_slit_fraction * hip_to_hem

    pen = Pen(mirror_point(yoke.side_waist)).to(yoke.side_waist, "top")
    pen.append_edges([yoke.draw_side_seam("left_hip")])
    pen.append_edges(split_off_slit(left_seam, left_slit_length))
    hem_index = len(pen.edges)
    pen.to(right_seam.start, "hem")
    pen.append_edges(split_off_slit(right_seam, right_slit_length, at_start=True))
    edges = (*pen.edges, yoke.draw_side_seam("right_hip").to_mirrored().to_reversed())

    if center_slit_depth > MIN_SLIT_DEPTH_CM:
        slit_width = min(SLIT_WIDTH_CM, center_slit_depth)
        slit = Wedge(edges[hem_index].length / 2, slit_width, center_slit_depth)
        edges, cut_depth = cut_wedges(edges, hem_index, [slit], "slit")
        brief.limit(
            f"pencil-skirt.{face}_slit",
            center_slit_depth,
            "to stay within the panel",
            high=cut_depth,
            quantity="the depth of the slit",
        )
    # The top edge starts at the right side, so the darts are mirrored about its midpoint.
    center_position = yoke.side_waist.real
    darts = [
        dart._replace(position=center_position + sign * dart.position)
        for sign in (-1, 1)
        for dart in yoke.darts
    ]
    edges, _ = cut_wedges(edges, 0, sorted(darts), "dart")
    return edges


def draft_gathered_skirt(brief: Brief, section: SkirtSection) -> Part:
    """Return a skirt of two trapezoids, whose top is gathered or pleated to the part above."""
    options, waistline = brief.design.skirt, section.waistline
    top_girth = waistline.girth  # A tier's waistline already includes its gathers.
    if section.tier_index is None:
        widest_level = max(waistline.level - section.length, waistline.hip_level)
        body_girth = brief.interpolate_body_girth(widest_level)
        top_girth = brief.limit(
            "skirt.ruffle",
            options.ruffle * top_girth,
            "to fit the hips",
            low=brief.compute_min_girth(body_girth, HIP_EASE_FRACTION),
            quantity="the girth before gathering",
        )
    slit_length = 0.0
    if section.is_complete:
        slit_length = options.bottom_cut * max(section.length - waistline.hip_depth, 0)

    def draw_half(face: Face) -> tuple[Edge, ...]:
        top_width = waistline.get_half_length(face) * top_girth / waistline.girth
        top, left, hem, right = draw_trapezoid(
            1j * waistline.level, top_width, options.flare, section.length
        )
        left_edges = split_off_slit(left, slit_length)
        right_edges = split_off_slit(right, slit_length, at_start=True)
        return (top, *left_edges, hem, *right_edges)

    front, back = section.build_panels(draw_half(Face.FRONT), draw_half(Face.BACK))
    if section.is_complete:
        front, back = (add_pleats(brief, panel, top_girth) for panel in (front, back))
    hem_girth = top_girth + 4 * options.flare
    return sew_tube(front, back) + section.build_sizes(top_girth, hem_girth)
