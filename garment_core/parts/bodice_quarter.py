"""One quarter of a top's trunk, with its hem, side, armhole, neckline and darts.

Its outline runs along the hem, up the side, over the armhole and the shoulder, along the neckline,
and down the centre edge.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge, normalize_vector, to_direction
from garment_core.geometry.outline import (
    MIN_DART_WIDTH_CM,
    cut_wedges,
    find_max_clear_fraction,
    plan_darts,
)
from garment_core.panel import Panel, Pen, assign_edge_roles, get_start_z
from garment_core.parts.bodice_block import BodiceBlock, compute_bust_depth, has_free_hem
from garment_core.parts.front_opening import FrontOpening
from garment_core.parts.neckline import NecklineShape
from garment_core.parts.shoulders import (
    NECK_LABEL,
    OFF_SHOULDER_ARMHOLE_FRACTION,
    SHOULDER_START_OFFSET_CM,
    TOP_LABEL,
    Shoulders,
)
from garment_core.roles import BodySide, EdgeRole, PanelRole

MAX_RAGLAN_NECK_CM = 3  # of each quarter's neckline, which the sleeve takes
MAX_RAGLAN_NECK_FRACTION = 0.3
RAGLAN_CONTROL = 0.25 + 0.1j  # in the frame where the seam runs from 0 to 1
MIN_HEM_CURVE_CM = 0.05  # A hem whose ends differ less in level is straight.
CAPE_LIFT_DEGREES = 4  # of a cape's side seam above the arm
BUST_DART_DEPTH_FRACTION = 0.75  # of the distance from the side seam to the bust point
MIN_BUST_DART_DEPTH_CM = 0.2
FRONT_DART_DEPTH_FRACTION = 0.9  # of the height from the hem to the bust dart or the bust line
MIN_WAIST_DART_DEPTH_CM = 4


@dataclass(frozen=True)
class BodiceQuarter:
    """A drafted quarter, with the lines that its sleeve and its collar are drafted from."""

    panel: Panel
    block: BodiceBlock
    armhole: list[Edge]  # from the underarm to the shoulder tip, as a set-in sleeve would have it
    neckline: list[Edge]  # from the neck point to the centre, with any part that a raglan takes


@dataclass(frozen=True)
class QuarterGuides:
    """The construction lines that a quarter is drawn between."""

    block: BodiceBlock
    shoulders: Shoulders
    side_points: list[complex]  # from the hem up to the underarm; empty for a cape
    side_controls: tuple[complex, ...]  # relative control points, if that side is curved
    neckline_level: float  # at the centre line
    neckline_shape: NecklineShape
    opening: FrontOpening


class _UpperOutline(NamedTuple):
    """The edges from the side of the hem up to the start of the quarter's own neckline."""

    side: list[Edge]
    top: list[Edge]  # the armhole and shoulder, a raglan seam, part of an armhole, or nothing
    armhole: list[Edge]  # as in `BodiceQuarter`
    neckline_start: complex


def draft_quarter(brief: Brief, guides: QuarterGuides) -> BodiceQuarter:
    """Return the left front or left back of a top.

    The outline starts as straight cuts, which cannot cross. The armhole, the cutaway and the
    neckline are then shaped in turn, each as far as it stays clear of the other edges.
    """
    block, shoulders, opening = guides.block, guides.shoulders, guides.opening
    shoulder_tip, neck_point = shoulders.locate_seam_ends(block, guides.neckline_level)
    center_neck = complex(opening.gap_fraction * (neck_point.real - 1), guides.neckline_level)
    raglan_neckline = []
    neckline_start = neck_point
    if shoulders.style == "Raglan":
        chord = center_neck - neck_point
        raglan_length = min(MAX_RAGLAN_NECK_CM, MAX_RAGLAN_NECK_FRACTION * abs(chord))
        neckline_start = neck_point + raglan_length * normalize_vector(chord)
        raglan_neckline = [Edge(neck_point, neckline_start, "neck")]
    neckline_slope = 0.0
    if guides.neckline_shape.kind == "VNeckHalf":  # Only a V continues across an overlap.
        neckline_slope = (neckline_start - center_neck).imag / (neckline_start - center_neck).real
    hem_width = min(block.side_points[0].real, block.shoulder_corner.real)

    def draw_center_edge(cutaway_scale: float) -> list[Edge]:
        hem_level = block.center_hem.imag
        return opening.draw_edges(center_neck, neckline_slope, hem_level, cutaway_scale * hem_width)

    straight_center = [Edge(neck_point, center_neck), *draw_center_edge(0)]
    upper = _draw_upper_outline(
        brief, guides, shoulder_tip, neck_point, neckline_start, straight_center
    )
    cutaway_scale = 1
    if opening.cutaway_fraction:
        cutaway_scale = find_max_clear_fraction(draw_center_edge, upper.side + upper.top)
    center_edges = draw_center_edge(cutaway_scale)
    hem = _draw_hem(guides, center_edges[-1].end, upper.side[0])
    neck_chord = Edge(upper.neckline_start, center_neck, "neck")
    edges = [hem, *upper.side, *upper.top, neck_chord, *center_edges]
    edges = _cut_waist_darts(brief, block, edges)

    outer_edges = edges[: -len(center_edges) - 1]  # from the hem to the start of the neckline
    if shoulders.is_bare(block):
        neckline = [neck_chord.replace_label(TOP_LABEL)]
    else:
        neckline = _draw_neckline(brief, guides, neck_chord, outer_edges + center_edges)
    panel = _build_panel(brief, guides, [*outer_edges, *neckline, *center_edges])
    return BodiceQuarter(panel, block, upper.armhole, raglan_neckline + neckline)


def draw_raglan_seam(underarm: complex, neck: complex) -> Edge:
    return Edge.from_relative_controls(underarm, neck, "armhole", RAGLAN_CONTROL)


def _draw_upper_outline(
    brief: Brief,
    guides: QuarterGuides,
    shoulder_tip: complex,
    neck_point: complex,
    neckline_start: complex,
    straight_center: list[Edge],
) -> _UpperOutline:
    """Return the side and the top of the quarter, as its shoulder style has them.

    `straight_center` is the unshaped neckline and centre edge, which the armhole must clear.
    """
    block, shoulders = guides.block, guides.shoulders
    shoulder = Edge(shoulder_tip, neck_point, "shoulder")
    if shoulders.style == "Cape":
        side = [_draw_cape_side(brief, shoulder_tip, block)]
        return _UpperOutline(side, [shoulder], [], neckline_start)
    underarm = guides.side_points[-1]
    center_neck = straight_center[0].end
    if shoulders.is_bare(block) and shoulders.style != "OffShoulder":
        side = _draw_side_seam(brief, guides, underarm, center_neck)
        return _UpperOutline(side, [], [], underarm)

    def draw_armhole(shaping: float) -> list[Edge]:
        return shoulders.draw_armhole(brief.design, underarm, shoulder_tip, shaping)

    side = _draw_side_seam(brief, guides, neckline_start, center_neck)
    other_edges = [*straight_center, _draw_hem(guides, block.center_hem, side[0]), *side]
    armhole = draw_armhole(find_max_clear_fraction(draw_armhole, other_edges))
    if shoulders.style == "Raglan":
        raglan_seam = draw_raglan_seam(underarm, neckline_start)
        return _UpperOutline(side, [raglan_seam], armhole, neckline_start)
    if shoulders.style == "OffShoulder":
        lower_armhole, _ = armhole[0].split_at_fractions([OFF_SHOULDER_ARMHOLE_FRACTION])
        return _UpperOutline(side, [lower_armhole], armhole, lower_armhole.end)
    return _UpperOutline(side, [*armhole, shoulder], armhole, neckline_start)


def _build_panel(brief: Brief, guides: QuarterGuides, edges: list[Edge]) -> Panel:
    block, shoulders = guides.block, guides.shoulders
    edge_roles = {
        "neck": EdgeRole.NECKLINE,
        "armhole": EdgeRole.ARMHOLE,
        "hem": EdgeRole.HEM if has_free_hem(brief.design) else EdgeRole.WAIST,
    }
    if shoulders.has_seam:  # Otherwise the edge of that name is sewn to a strap.
        edge_roles["shoulder"] = EdgeRole.SHOULDER
    if guides.opening.is_openable:
        edge_roles["centre"] = edge_roles["opening"] = EdgeRole.FRONT_EDGE
    start_y = 0 if shoulders.is_bare(block) else -SHOULDER_START_OFFSET_CM
    return Panel(
        f"left_{block.face.initial}torso",
        assign_edge_roles(edges, edge_roles),
        (0, start_y, get_start_z(block.face)),
        label="arm" if shoulders.style == "Cape" else "body",
        role=PanelRole.TORSO,
        body_side=BodySide.LEFT,
        face=block.face,
    )


def _draw_hem(guides: QuarterGuides, center_hem: complex, side_seam: Edge) -> Edge:
    """Return a hem that is level at `center_hem`. A cape's also meets `side_seam` squarely."""
    side_hem = side_seam.start
    width = (side_hem - center_hem).real
    center_control = center_hem + 0.5 * width
    if guides.shoulders.style == "Cape":
        side_control = side_hem + 0.3j * width * normalize_vector(side_seam.end - side_hem)
        return Edge(center_hem, side_hem, "hem", (center_control, side_control))
    if abs((side_hem - center_hem).imag) < MIN_HEM_CURVE_CM:
        return Edge(center_hem, side_hem, "hem")
    return Edge(center_hem, side_hem, "hem", (center_control,))


def _draw_cape_side(brief: Brief, shoulder_tip: complex, block: BodiceBlock) -> Edge:
    """Return a cape's side seam, which follows the arm for as far as its hem is below the nape."""
    body = brief.body
    length = body.nape_level - block.side_points[0].imag
    side_hem = shoulder_tip + length * to_direction(CAPE_LIFT_DEGREES - body.arm_pose_angle)
    return Edge(side_hem, shoulder_tip, "side")


def _draw_side_seam(
    brief: Brief, guides: QuarterGuides, neckline_start: complex, center_neck: complex
) -> list[Edge]:
    """Return the side seam from the hem to the underarm, with the bust dart if there is one."""
    points = guides.side_points
    lower_seam = Edge.from_relative_controls(points[0], points[1], "side", *guides.side_controls)
    pen = Pen(points[0]).append_edges([lower_seam])
    if len(points) == 4:
        # The dart stops short of the bust point, and of the neckline's chord.
        dart_midpoint = (points[1] + points[2]) / 2
        inner_points = (guides.block.center_hem, center_neck, neckline_start)
        levels = np.maximum.accumulate([point.imag for point in inner_points])
        inner_x = np.interp(dart_midpoint.imag, levels, [point.real for point in inner_points])
        limit_x = max(brief.body.bust_points / 2, float(inner_x))
        depth = BUST_DART_DEPTH_FRACTION * (dart_midpoint.real - limit_x)
        dart_apex = dart_midpoint - max(depth, MIN_BUST_DART_DEPTH_CM)
        pen.to(dart_apex, "dart").to(points[2], "dart")
    if len(points) > 2:
        pen.to(points[-1], "side")
    return pen.edges


def _cut_waist_darts(brief: Brief, block: BodiceBlock, edges: list[Edge]) -> list[Edge]:
    """Return the loop `edges` with darts that shorten its first edge to the block's waist width."""
    body, hem_length = brief.body, edges[0].length
    if block.waist_width is None or hem_length - block.waist_width < MIN_DART_WIDTH_CM:
        return edges
    if block.is_front:
        position = body.bust_points / 2
        depth = FRONT_DART_DEPTH_FRACTION * (block.side_points[1] - block.center_hem).imag
    else:
        position = body.bum_points / 2
        depth = (block.shoulder_corner.imag - body.waist_level) - compute_bust_depth(body)
    darts = plan_darts(
        position,
        hem_length - block.waist_width,
        max(depth, MIN_WAIST_DART_DEPTH_CM),
        hem_length,
        is_paired=not block.is_front,
    )
    darted_edges, _ = cut_wedges(edges, 0, darts, "dart")
    return list(darted_edges)


def _draw_neckline(
    brief: Brief, guides: QuarterGuides, chord: Edge, other_edges: list[Edge]
) -> list[Edge]:
    """Return the neckline between the ends of `chord`, flattened if it would meet `other_edges`."""

    def draw_edges(shaping: float) -> list[Edge]:
        return guides.neckline_shape.draw_edges(chord.start, chord.end, shaping)

    shaping = 1
    if guides.neckline_shape.kind != "VNeckHalf":
        shaping = find_max_clear_fraction(draw_edges, other_edges)
    edges = draw_edges(shaping)
    if shaping < 1:
        brief.limit(
            f"collar.{guides.block.face.initial}_collar",
            sum(edge.length for edge in draw_edges(1)),
            "to keep the neckline within the panel",
            high=sum(edge.length for edge in edges),
            quantity="the length of half the neckline",
        )
    return [edge.replace_label(NECK_LABEL) for edge in edges]
