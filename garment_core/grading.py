"""Grading: adapt an outfit that was made for one body, so that it fits another the same way."""

from math import pi

import numpy as np

from garment_core.brief import Room
from garment_core.constructions import fit_drafted_size
from garment_core.drafting import compute_layer_room, draft
from garment_core.parameter_solver import solve_parameter
from garment_core.parameters import edited, list_active_parameters
from schemas.body import Measurements
from schemas.design import Design
from schemas.outfit import Outfit

KNEE_HEIGHT_FRACTION = 0.285  # the knee's level divided by the body's height


def compute_landmark_levels(body: Measurements) -> list[float]:
    """Return the heights in centimetres of the floor, knee, crotch, hips, waist, bust and nape."""
    knee = KNEE_HEIGHT_FRACTION * body.height
    crotch = body.hip_level - body.crotch_hip_diff
    bust = body.nape_level - body.vert_bust_line
    return [0, knee, crotch, body.hip_level, body.waist_level, bust, body.nape_level]


def regrade_outfit(outfit: Outfit, old_body: Measurements, new_body: Measurements) -> Outfit:
    """Return `outfit`, which was designed on `old_body`, with its designs graded for `new_body`.

    Hems keep their relative positions between body landmarks, and sleeves their fraction of the
    arm. The ease at bust and hips stays the same in centimetres, except that cloth which is cut
    smaller than the body keeps its stretch ratio.
    """
    for garment in outfit.garments:
        room = compute_layer_room(outfit, garment.name)
        design = _regrade_design(garment.design, old_body, new_body, room)
        outfit = outfit.replace_garment(garment.name, design=design)
    return outfit


def _regrade_design(
    design: Design, old_body: Measurements, new_body: Measurements, room: Room
) -> Design:
    old_sizes = draft(design, old_body, room).sizes
    for parameter in list_active_parameters(design):
        if parameter.spec.channel != "width":
            continue
        if parameter.name.startswith("shirt."):
            size_name, old_girth, new_girth = "width", old_body.bust, new_body.bust
        else:
            size_name, old_girth, new_girth = "hip_width", old_body.hips, new_body.hips
        # A drafted width is the diameter of a circle with the garment's girth.
        old_diameter, new_diameter = old_girth / pi, new_girth / pi
        if old_sizes.get(size_name, 0) > old_diameter:
            width = old_sizes[size_name] + new_diameter - old_diameter
            value = solve_parameter(design, new_body, room, size_name, parameter, width)
            design = edited(design, {parameter.name: value})
    if old_sizes.get("sleeve_end"):
        sleeve_end = old_sizes["sleeve_end"] * new_body.arm_length / old_body.arm_length
        design = fit_drafted_size(design, new_body, room, "sleeve_end", sleeve_end)
    old_levels = compute_landmark_levels(old_body)
    new_levels = compute_landmark_levels(new_body)
    hem_level = float(np.interp(old_sizes["bottom_edge"], old_levels, new_levels))
    return fit_drafted_size(design, new_body, room, "bottom_edge", hem_level)
