"""The left halves of collars that stand on the neckline, or fall back from it."""

from dataclasses import replace
from typing import NamedTuple

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import Interface, Panel, Part, Pen, Seam, get_start_z
from garment_core.parts.bodice_quarter import BodiceQuarter
from garment_core.parts.tube import draw_ring_sector
from garment_core.roles import BodySide, Face, PanelRole

COLLAR_PLY = 2  # outside a pocket on the same panel
COLLAR_STANDOFF_CM = 18.0  # how far before or behind the body's axis a band starts
BAND_START_DEPTHS_CM = {Face.FRONT: 5, Face.BACK: 2}  # below the nape
FALL_STANDOFF_RATIO = 1.15  # A fall starts this much further from the body than its host.
TAPERED_END_DEPTH_CM = 0.8
MAX_STAND_HEIGHT_CM = 4
FALL_SWEEP_RAD = 0.7  # of each quarter of a shirt collar's fall
SOFT_LAPEL_CONTROL = 0.7 - 0.2j  # in the frame where its outer edge runs from 0 to 1


class NeckSeams(NamedTuple):
    """The left half of the neckline. Both interfaces run from the shoulder to the centre."""

    front: Interface
    back: Interface


def draft_band_collar(
    brief: Brief,
    neck_seams: NeckSeams,
    depth: float,
    is_tapered: bool = False,
    role: PanelRole = PanelRole.COLLAR,
) -> Part:
    """Return two upright strips. With `is_tapered`, the front one narrows towards the centre."""
    center_depth = TAPERED_END_DEPTH_CM if is_tapered else depth
    front = _draft_band_panel(brief, role, Face.FRONT, neck_seams.front.length, depth, center_depth)
    back = _draft_band_panel(brief, role, Face.BACK, neck_seams.back.length, depth, depth)
    return attach_collar(neck_seams, front, back)


def draft_shirt_collar(brief: Brief, neck_seams: NeckSeams, depth: float) -> Part:
    """Return a stand, and a fall that is cut on a curve so that it spreads over the shoulders."""
    stand_height = min(1.4 + 0.3 * depth, MAX_STAND_HEIGHT_CM)
    fall_depth = stand_height + 0.8 + 0.1 * depth  # The fall covers the neck seam.
    stand = draft_band_collar(brief, neck_seams, stand_height, role=PanelRole.COLLAR_STAND)
    falls, seams = [], []
    for host in stand.panels:
        (roll_line,) = host.side("top")
        top_center = (roll_line.start + roll_line.end) / 2
        top, side, outer, center = draw_ring_sector(
            top_center, roll_line.length, FALL_SWEEP_RAD, fall_depth
        )
        if host.face is Face.FRONT:  # The outer edge stops short of the centre, in a point.
            spread_fraction = min(0.35, 0.3 * depth / outer.length)
            arc, _ = outer.split_at_fractions([1 - spread_fraction])
            collar_point = arc.end + 0.3 * (center.start - center.end)
            outer = Edge(outer.start, collar_point, "hem", sweep=arc.sweep)
            end = Edge(collar_point, top.start, "point")
        else:
            end = center.replace_name("centre")
        fall = _build_fall_panel(host, (top, side.replace_name("side"), outer, end))
        falls.append(fall)
        seams.append(Seam(host["top"], fall["top"]))
    front_fall, back_fall = falls
    return stand + Part(falls, [*seams, Seam(front_fall["side"], back_fall["side"])])


def draft_soft_lapel(
    brief: Brief, quarters: tuple[BodiceQuarter, BodiceQuarter], neck_seams: NeckSeams, depth: float
) -> Part:
    """Return a lapel that falls back from the front neckline, and a back that stands or falls."""
    front_quarter, back_quarter = quarters
    neck_point = front_quarter.neckline[0].start
    break_point = neck_point - 1j * neck_seams.front.length
    outer = Edge.from_relative_controls(
        break_point, neck_point + depth, "outer", SOFT_LAPEL_CONTROL
    )
    pen = Pen(neck_point).to(break_point, "neck").append_edges([outer])
    front = _build_fall_panel(front_quarter.panel, pen.close("side"))

    back_length = neck_seams.back.length
    if brief.design.collar.component.lapel_standing:
        back = _draft_band_panel(brief, PanelRole.COLLAR, Face.BACK, back_length, depth, depth)
    else:
        sweep = sum(abs(edge.sweep) for edge in back_quarter.neckline)
        top_center = complex(back_length / 2, neck_point.imag)
        top, left, hem, right = draw_ring_sector(top_center, back_length, sweep, depth)
        edges = tuple(
            edge.to_reversed().replace_name(name)
            for edge, name in ((top, "neck"), (right, "centre"), (hem, "outer"), (left, "side"))
        )
        back = _build_fall_panel(back_quarter.panel, edges)
    return attach_collar(neck_seams, front, back)


def attach_collar(neck_seams: NeckSeams, front: Panel, back: Panel) -> Part:
    """Return `front` and `back`, sewn to the neckline and to each other.

    Each needs a "neck" from the shoulder to the centre, and a "side" that ends at the shoulder.
    """
    seams = [
        Seam(neck_seams.front, front["neck"]),
        Seam(neck_seams.back, back["neck"]),
        Seam(front["side"], back["side"]),
    ]
    return Part([front, back], seams)


def build_pressed_panel(host: Panel, edges: tuple[Edge, ...]) -> Panel:
    """Return a collar panel that lies flat on `host`, and is held to it."""
    return host.covered(
        f"left_collar_{host.face}",
        edges,
        COLLAR_PLY,
        role=PanelRole.COLLAR,
        body_side=host.body_side,
        face=host.face,
    )


def _build_fall_panel(host: Panel, edges: tuple[Edge, ...]) -> Panel:
    """Return a collar panel that folds back from its seam, and hangs freely outside `host`."""
    x, y, z = host.translation
    translation = (x, y, FALL_STANDOFF_RATIO * z)
    return replace(build_pressed_panel(host, edges), translation=translation, held=None)


def _draft_band_panel(
    brief: Brief, role: PanelRole, face: Face, length: float, depth: float, center_depth: float
) -> Panel:
    """Return a strip that is `depth` tall at the shoulder and `center_depth` tall at the centre."""
    pen = Pen(length).to(0, "neck").to(1j * center_depth, "centre").to(length + 1j * depth, "top")
    start_y = brief.body.nape_level - BAND_START_DEPTHS_CM[face]
    return Panel(
        f"left_{role}_{face}",
        pen.close("side"),
        (0, start_y, get_start_z(face, COLLAR_STANDOFF_CM)),
        role=role,
        body_side=BodySide.LEFT,
        face=face,
    )
