"""The cap of a sleeve. Its top is at 0, and it hangs along -y with its underarm towards -x."""

from math import acos, degrees

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import POLYLINE_POINT_COUNT, Edge, normalize_vector, to_direction

# The handles of the cap's curve, as fractions of its chord: at the top by the armhole's length in
# cm, and at the underarm by `sleeve.opening_dir_mix`.
TOP_HANDLE = (20, 34), (0.46, 0.6)
UNDERARM_HANDLE = (-0.9, -0.5, -0.2, 0.1, 0.4, 0.8), (0.3, 0.25, 0.28, 0.33, 0.37, 0.44)
# The factor on the cap's angle, by the drop of the shoulder in cm.
ANGLE_SCALE_BY_DROP = (0, 12), (1, 0.4)
MAX_WIDTH_FRACTION = 0.99  # of the chords' total length, so that the cap keeps some height
BALANCE_TOLERANCE_CM = 0.2


def draft_sleeve_cap(
    brief: Brief, armhole_lengths: tuple[float, float], shoulder_drop: float, min_girth: float
) -> list[Edge]:
    """Return a front and a back curve of `armhole_lengths`, each from the underarm to the top.

    A steeper sleeve has a taller cap, as far as that leaves a girth of `min_girth` at the underarm.
    """
    options = brief.design.sleeve
    angle = max(options.sleeve_angle, brief.body.shoulder_incl)
    angle *= float(np.interp(shoulder_drop, *ANGLE_SCALE_BY_DROP))
    unit_cap = _draw_unit_cap(angle, options.opening_dir_mix, max(armhole_lengths))
    total_chord = sum(armhole_lengths) / unit_cap.length
    girth = brief.limit(
        "sleeve.sleeve_angle",
        total_chord * to_direction(angle).real,
        "to fit the arm",
        low=min_girth,
        high=MAX_WIDTH_FRACTION * total_chord,
        quantity="the girth of the sleeve at the underarm",
    )
    limited_angle = degrees(acos(girth / total_chord))
    unit_cap = _draw_unit_cap(limited_angle, options.opening_dir_mix, max(armhole_lengths))
    return [unit_cap.apply_transform(length / unit_cap.length) for length in armhole_lengths]


def balance_cap_halves(front: Edge, back: Edge) -> tuple[list[Edge], list[Edge]]:
    """Return the same cap, divided so that its front and back are equally tall and wide.

    Each half runs from the underarm to the new top, which is at 0.
    """
    # Unfold the back to +x, and rotate the whole cap until its two underarm points are level.
    rotation = 1 / normalize_vector(-back.start.conjugate() - front.start)
    front = front.apply_transform(rotation)
    back = back.to_mirrored().to_reversed().apply_transform(rotation)
    center_x = (front.start + back.end).real / 2
    front_edges, back_edges = [front], [back]
    if center_x > BALANCE_TOLERANCE_CM:
        before_center, after_center = _split_at_x(back, center_x)
        front_edges, back_edges = [front, before_center], [after_center]
    elif center_x < -BALANCE_TOLERANCE_CM:
        before_center, after_center = _split_at_x(front, center_x)
        front_edges, back_edges = [before_center], [after_center, back]
    shift = -back_edges[0].start
    return (
        [edge.apply_transform(1, shift) for edge in front_edges],
        [edge.apply_transform(1, shift).to_mirrored().to_reversed() for edge in back_edges[::-1]],
    )


def _split_at_x(edge: Edge, x: float) -> list[Edge]:
    """Return `edge`, along which x increases, in two segments that meet at `x`."""
    fractions = np.linspace(0, 1, POLYLINE_POINT_COUNT)
    fraction = float(np.interp(x, edge.sample_points(fractions).real, fractions))
    return edge.split_at_fractions([fraction])


def _draw_unit_cap(angle: float, direction_mix: float, armhole_length: float) -> Edge:
    """Return half a cap whose chord has length 1, and rises at `angle` degrees to a level top.

    At the underarm, a positive `direction_mix` turns the curve from its chord towards the
    horizontal, and a negative one towards the vertical.
    """
    underarm = -to_direction(angle)
    axis_term = -direction_mix if direction_mix > 0 else 1j * direction_mix
    direction = normalize_vector((1 - direction_mix) * underarm + axis_term)
    top_handle = float(np.interp(armhole_length, *TOP_HANDLE))
    underarm_handle = float(np.interp(direction_mix, *UNDERARM_HANDLE))
    return Edge(underarm, 0, "armhole", (underarm - underarm_handle * direction, -top_handle))
