"""A front and a back that are sewn into a tube: bands, cuffs, frills and most skirts.

Each half is drawn clockwise, with edges named "top", "left", "hem" and "right".
"""

import cmath
from collections.abc import Sequence

from garment_core.geometry.edge import Edge
from garment_core.panel import Panel, Part, Pen, Ring, Seam, get_start_z
from garment_core.roles import Face, PanelRole

MIN_SWEEP_RAD = 1e-3  # A flatter ring sector is drawn as a rectangle.


def draw_trapezoid(
    top_center: complex, top_width: float, flare: float, depth: float
) -> tuple[Edge, ...]:
    """Return a trapezoid that hangs from `top_center`. Its hem is `flare` wider on each side."""
    pen = Pen(top_center - top_width / 2).to(top_center + top_width / 2, "top")
    pen.to(top_center + complex(top_width / 2 + flare, -depth), "left")
    pen.to(top_center + complex(-top_width / 2 - flare, -depth), "hem")
    return pen.close("right")


def draw_ring_sector(
    top_center: complex, top_length: float, sweep: float, depth: float
) -> tuple[Edge, ...]:
    """Return a sector of `sweep` radians of a ring, which hangs from `top_center`.

    `top_length` is the length of its top arc. With a negative `sweep` it narrows downwards.
    """
    if abs(sweep) < MIN_SWEEP_RAD:
        return draw_trapezoid(top_center, top_length, 0, depth)
    radius = top_length / sweep
    center = top_center + 1j * radius
    right_direction, left_direction = (-1j * cmath.exp(sign * 0.5j * sweep) for sign in (-1, 1))
    pen = Pen(center + radius * right_direction)
    pen.to(center + radius * left_direction, "top", sweep=sweep)
    pen.to(center + (radius + depth) * left_direction, "left")
    pen.to(center + (radius + depth) * right_direction, "hem", sweep=-sweep)
    return pen.close("right")


def build_front_and_back(
    name_template: str,
    front_edges: Sequence[Edge],
    back_edges: Sequence[Edge],
    role: PanelRole,
    tier_index: int = 0,
) -> tuple[Panel, Panel]:
    """Return two panels that go round the trunk. `name_template` has {} for "front" or "back"."""
    front, back = (
        Panel(
            name_template.format(face),
            tuple(edges),
            (0, 0, get_start_z(face)),
            role=role,
            face=face,
            tier_index=tier_index,
        )
        for face, edges in ((Face.FRONT, front_edges), (Face.BACK, back_edges))
    )
    return front, back


def sew_tube(front: Panel, back: Panel, has_aligned_sides: bool = True) -> Part:
    """Return `front` and `back` sewn together at both sides. Seams above the hips are eased."""
    seams = [
        Seam(front[name], back[name], gathered=name.endswith("hip"))
        for name in ("left", "right", "left_hip", "right_hip")
        if front[name]
    ]
    return Part(
        [front, back],
        seams,
        top=Ring(front["top"], back["top"], has_aligned_sides),
        bottom=Ring(front["hem"].to_reversed(), back["hem"].to_reversed()),
    )
