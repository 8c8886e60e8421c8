"""Trousers and shorts, in four panels.

Each panel has its centre seam on x = 0. The fork, or crotch extension, reaches from there towards
-x, and the outseam lies towards +x.
"""

from dataclasses import dataclass
from math import pi

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge, normalize_vector
from garment_core.geometry.outline import MIN_DART_WIDTH_CM, Wedge, cut_wedges
from garment_core.panel import Panel, Part, Pen, Ring, Seam, assign_edge_roles, get_start_z
from garment_core.parts.cuff import draft_cuff, is_added_below_hem
from garment_core.parts.hip_yoke import HipYoke, Waistline, compute_hip_girth, draw_seam_below_hip
from garment_core.roles import BodySide, EdgeRole, Face, PanelRole

# These values are GarmentCode's.
THIGH_EASE_CM = 5.0
INSEAM_INSET_CM = 2.0  # of a straight inseam's lower end from the crotch point
# The seat needs more length than the belly. The surplus is eased into the side seam.
BACK_HEIGHT_RATIO = 1.1
DART_DEPTH_FRACTION = 0.8  # of the yoke's height
CROTCH_CURVE_FRACTION = 0.45  # of the yoke's height, at which the rise becomes straight

MIN_BACK_FORK_CM = 3.0
MIN_LENGTH_BELOW_HIPS_CM = 8
MIN_LEG_FRACTION = 0.2  # the length that a cuff leaves below the hips, relative to their level
MIN_CUFF_LIMIT_CM = 2.0  # A cuff may be this deep, however short the leg is.
LEG_EASE_FRACTION = 0.5  # of the design's ease, at the thigh and the knee
MAX_FLARE_RATE = 6  # cm of girth for each cm below the hips
KNEE_FLARE_FRACTION = 0.36  # how much of the hem's flare the unbowed seams have at the knee
MAX_BOW_FRACTION = 0.25  # of the inseam's height
PLEAT_DEPTH_CM = 4  # It is stitched down for this length plus its width.
DEFAULT_DART_POSITION_CM = 8  # It places a pleat on a front that has no dart.
CROTCH_GAP_CM = 0.5  # between the crotch point and the body's centre plane, at the start
# The leg's girth relative to the thigh's, by level relative to the crotch's.
LEG_GIRTH_PROFILE = (0.12, 0.4, 0.6, 1), (0.48, 0.66, 0.7, 1.0)


@dataclass(frozen=True)
class _LegLevels:
    """The horizontal construction lines of a leg, and the depth of its cuff."""

    crotch: float
    outer_hem: float  # where the outseam ends, above any cuff
    inner_hem: float  # where the inseam ends. It is lower than `outer_hem` on very short legs.
    bottom: float  # below any cuff
    cuff_depth: float


@dataclass(frozen=True)
class _LegWidths:
    """The widths of a leg. Every seam has the same flare and bow, so fronts and backs match."""

    front_fork: float
    back_fork: float
    hem_girth: float
    flare: float  # how far each seam moves outwards at the hem
    bow: float  # how far the control points of each seam move outwards at the knee
    pleat: float  # the intake of each front's pleat


def draft_trousers(brief: Brief, waistline: Waistline) -> Part:
    """Return both legs with their cuffs, joined along the front and back rise."""
    hip_girth = compute_hip_girth(brief, "pants", brief.design.pants.ease)
    levels = _compute_levels(brief, waistline)
    widths = _compute_widths(brief, waistline, hip_girth, levels)
    front, back = (
        _draft_leg_panel(brief, waistline, hip_girth, levels, widths, face) for face in Face
    )
    leg_seams = [
        Seam(front[name], back[name], gathered=name == "hip")
        for name in ("hip", "outseam", "inseam")
    ]
    left_leg = Part([front, back], leg_seams)
    left_leg += _draft_leg_cuff(brief, left_leg, levels)
    right_leg = left_leg.to_mirrored()

    pairs = list(zip(right_leg.panels[:2], (front, back), strict=True))
    rise_seams = [Seam(right["centre"], left["centre"]) for right, left in pairs]
    front_waist, back_waist = (right["top"].to_reversed() + left["top"] for right, left in pairs)
    sizes = {
        "top_edge": waistline.level,
        "bottom_edge": levels.bottom,
        "hip_width": hip_girth / pi,
        "hem_width": 2 * (widths.hem_girth + widths.pleat) / pi,
    }
    return Part([], rise_seams, sizes, top=Ring(front_waist, back_waist)) + left_leg + right_leg


def _compute_levels(brief: Brief, waistline: Waistline) -> _LegLevels:
    options, body = brief.design.pants, brief.body
    min_length = waistline.hip_depth + MIN_LENGTH_BELOW_HIPS_CM
    length = waistline.compute_length_to_hem(brief, "pants", options.length, min_length)
    hip_to_bottom = length - waistline.hip_depth
    bottom_level = hem_level = waistline.hip_level - hip_to_bottom
    cuff_depth = options.cuff.cuff_len * body.hip_level
    if is_added_below_hem(options.cuff):
        cuff_depth = brief.limit(
            "pants.cuff.cuff_len",
            cuff_depth,
            "to leave a leg above it",
            high=max(hip_to_bottom - MIN_LEG_FRACTION * body.hip_level, MIN_CUFF_LIMIT_CM),
            quantity="the depth of the cuff",
        )
        hem_level += cuff_depth
    max_drop = max(waistline.hip_level - hem_level - 2 * body.crotch_hip_diff, 0)
    drop = brief.limit("pants.drop", options.drop, "to stay above the hem", high=max_drop)
    crotch_level = waistline.hip_level - body.crotch_hip_diff - drop
    return _LegLevels(
        crotch=crotch_level,
        outer_hem=hem_level,
        inner_hem=min(hem_level, crotch_level - body.crotch_hip_diff / 2),
        bottom=bottom_level,
        cuff_depth=cuff_depth,
    )


def _compute_widths(
    brief: Brief, waistline: Waistline, hip_girth: float, levels: _LegLevels
) -> _LegWidths:
    options, body = brief.design.pants, brief.body
    front_fork = (body.hips - body.hip_back_width) / 8  # as in GarmentCode
    min_thigh_girth = brief.compute_min_girth(body.leg_circ, LEG_EASE_FRACTION)
    total_fork = brief.limit(
        "pants.width",
        options.width * (body.leg_circ - body.hips / 2 + THIGH_EASE_CM),
        "to fit the thigh",
        low=max(front_fork + MIN_BACK_FORK_CM, min_thigh_girth - hip_girth / 2),
        quantity="the total of the crotch extensions",
    )
    straight_girth = hip_girth / 2 + total_fork - 2 * INSEAM_INSET_CM
    hem_girth = brief.limit(
        "pants.flare",
        straight_girth + (options.flare - 1) * body.leg_circ,
        "to fit the leg",
        low=brief.compute_min_girth(_estimate_leg_girth(brief, levels.outer_hem)),
        high=straight_girth + MAX_FLARE_RATE * (waistline.hip_level - levels.outer_hem),
        quantity="the girth at the end of each leg",
    )
    unbowed_knee_girth = straight_girth + KNEE_FLARE_FRACTION * (hem_girth - straight_girth)
    body_knee_girth = _estimate_leg_girth(brief, (levels.crotch + levels.outer_hem) / 2)
    knee_girth = brief.limit(
        "pants.knee",
        options.knee * unbowed_knee_girth,
        "to fit the leg",
        low=min(unbowed_knee_girth, brief.compute_min_girth(body_knee_girth, LEG_EASE_FRACTION)),
        quantity="the girth at the knee",
    )
    # Each of the four seam edges moves by three quarters of the bow.
    max_bow = MAX_BOW_FRACTION * (levels.crotch - levels.inner_hem)
    bow = float(np.clip((knee_girth - unbowed_knee_girth) / 3, -max_bow, max_bow))
    return _LegWidths(
        front_fork=front_fork,
        back_fork=total_fork - front_fork,
        hem_girth=hem_girth,
        flare=(hem_girth - straight_girth) / 4,
        bow=bow,
        pleat=options.pleat if options.pleat >= MIN_DART_WIDTH_CM else 0.0,
    )


def _draft_leg_panel(
    brief: Brief,
    waistline: Waistline,
    hip_girth: float,
    levels: _LegLevels,
    widths: _LegWidths,
    face: Face,
) -> Panel:
    """Return the left leg's panel on `face`. A pleat moves the whole side seam outwards."""
    if face is Face.FRONT:
        height_ratio, fork, pleat = 1, widths.front_fork, widths.pleat
    else:
        height_ratio, fork, pleat = BACK_HEIGHT_RATIO, widths.back_fork, 0.0
    yoke = HipYoke.from_waistline(
        brief, waistline, hip_girth, face, height_ratio, DART_DEPTH_FRACTION * height_ratio
    )
    center_waist = 1j * yoke.side_waist.imag
    outer_hem = complex(yoke.side_hip.real + widths.flare, levels.outer_hem)
    inner_hem = complex(-fork + INSEAM_INSET_CM - widths.flare, levels.inner_hem)
    crotch_point = complex(-fork, levels.crotch)
    crotch_curve_height = CROTCH_CURVE_FRACTION * height_ratio * waistline.hip_depth
    crotch_curve_top = 1j * (waistline.hip_level + crotch_curve_height)

    outseam = _bow_seam(draw_seam_below_hip(yoke.side_hip, outer_hem, "outseam"), widths.bow)
    side_edges = [edge.apply_transform(1, pleat) for edge in (yoke.draw_side_seam("hip"), outseam)]
    inseam_direction = normalize_vector(complex(-widths.flare, levels.inner_hem - levels.crotch))
    inseam_control = inner_hem - 0.7 * abs(crotch_point - inner_hem) * inseam_direction
    inseam = _bow_seam(Edge(inner_hem, crotch_point, "inseam", (inseam_control,)), -widths.bow)

    pen = Pen(center_waist).to(yoke.side_waist + pleat, "top")
    pen.append_edges(side_edges).to(inner_hem, "hem").append_edges([inseam])
    pen.to(crotch_curve_top, "centre", 1j * levels.crotch)
    edges, _ = cut_wedges(pen.close("centre"), 0, _plan_waist_wedges(yoke, pleat), "dart")
    rise_role = EdgeRole.FRONT_RISE if face is Face.FRONT else EdgeRole.BACK_RISE
    edge_roles = {"top": EdgeRole.WAIST, "hem": EdgeRole.HEM, "centre": rise_role}
    return Panel(
        f"pant_{face.initial}_l",
        assign_edge_roles(edges, edge_roles),
        (CROTCH_GAP_CM + fork, 0, get_start_z(face)),
        label="leg",
        role=PanelRole.LEG,
        body_side=BodySide.LEFT,
        face=face,
    )


def _plan_waist_wedges(yoke: HipYoke, pleat: float) -> list[Wedge]:
    """Return the darts of `yoke`, after a short one for a pleat of intake `pleat`, if any."""
    darts = [dart._replace(position=dart.position + pleat) for dart in yoke.darts]
    if not pleat:
        return darts
    dart_start = DEFAULT_DART_POSITION_CM
    if yoke.darts:
        dart_start = yoke.darts[0].position - yoke.darts[0].width / 2
    return [Wedge(0.6 * dart_start + pleat / 2, pleat, PLEAT_DEPTH_CM + pleat), *darts]


def _draft_leg_cuff(brief: Brief, leg: Part, levels: _LegLevels) -> Part:
    options = brief.design.pants.cuff
    front, back = leg.panels
    girth = (front["hem"].length + back["hem"].length) / options.top_ruffle
    if is_added_below_hem(options):
        body_girth = max(
            _estimate_leg_girth(brief, levels.outer_hem), _estimate_leg_girth(brief, levels.bottom)
        )
        girth = brief.limit(
            "pants.cuff.top_ruffle",
            girth,
            "to fit the leg",
            low=brief.compute_min_girth(body_girth),
            quantity="the girth of the cuff",
        )
    return draft_cuff(options, "pant_l", leg, girth, levels.cuff_depth)


def _bow_seam(seam: Edge, bow: float) -> Edge:
    """Return the quadratic `seam` with its midpoint moved along x by three quarters of `bow`."""
    if not bow:
        return seam
    (control,) = seam.controls
    cubic_controls = tuple((end + 2 * control) / 3 + bow for end in (seam.start, seam.end))
    return Edge(seam.start, seam.end, seam.name, cubic_controls)


def _estimate_leg_girth(brief: Brief, level: float) -> float:
    """Return the girth of one of the body's legs at `level`."""
    body = brief.body
    relative_level = level / (body.hip_level - body.crotch_hip_diff)
    return body.leg_circ * float(np.interp(relative_level, *LEG_GIRTH_PROFILE))
