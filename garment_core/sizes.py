"""Measures the size that a numeric parameter moves, on a drafted pattern.

A size is written in one of these forms, where PANELS is a glob of panel names and EDGE is the name
of some of their edges:

    KEY                   a key of `Pattern.sizes`, or the fabric's bending_length or thickness
    area PANELS           the side of a square with the panels' total area
    folds PANELS          the number of pressed lines
    length PANELS EDGE    the total length, as in "length right_sleeve* hem"
    level PANELS EDGE     the midrange of y
    across PANELS EDGE    the midrange of the distance from the centre line
    leaning PANELS EDGE   the angle that an arc turns through, or a line's angle from upright
    peak PANELS EDGE      how far along its chord a curve bulges
    slant PANELS EDGE     how much higher the wearer's right end is than the left
    round PANELS EDGE     the distance round the hem from the wearer's left to a slit
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from math import atan2, degrees

import numpy as np

from garment_core.geometry.edge import Edge
from garment_core.panel import Panel
from garment_core.pattern import Pattern


def measure_size(pattern: Pattern, size: str) -> float | None:
    """Return `size` in centimetres or degrees, or None if `pattern` lacks the part that has it."""
    measure, *selectors = size.split()
    if not selectors:
        fabric_sizes = {
            "bending_length": 100 * pattern.fabric.bending_length,  # from m
            "thickness": pattern.fabric.thickness / 10,  # from mm
        }
        return (pattern.sizes | fabric_sizes).get(measure)
    panels = [panel for name, panel in pattern.panels.items() if fnmatchcase(name, selectors[0])]
    if not panels:
        return None
    if measure == "area":
        return float(sum(abs(panel.signed_area) for panel in panels) ** 0.5)
    if measure == "folds":
        return sum(len(panel.folds) for panel in panels) or None
    edge_name = selectors[1]
    edges = [edge for panel in panels for edge in panel.side(edge_name)]
    if measure == "length":
        return sum(edge.length for edge in edges)
    if not edges:
        return None
    if measure == "round":
        return _measure_slit_position(panels, edge_name)
    return float(_EDGE_MEASURES[measure](edges))


def _measure_slit_position(panels: list[Panel], slit_name: str) -> float:
    """Return the length of hem from the wearer's left to the only slit, negative at the back."""
    (panel,) = (panel for panel in panels if panel.side(slit_name))
    first_hem, last_hem = panel.side("hem")
    return last_hem.length if panel.translation[2] > 0 else -first_hem.length


def _sample_top_down(edges: list[Edge]) -> np.ndarray:
    """Return the points (n,) of a chain of edges, from its higher end to its lower."""
    points = np.concatenate([edge.polyline for edge in edges])
    return points if points[0].imag >= points[-1].imag else points[::-1]


def _compute_midrange(values: np.ndarray) -> float:
    return float(values.min() + values.max()) / 2


def _measure_lean_angle(edges: list[Edge]) -> float:
    """Return the degrees that arcs turn through, or a line's from upright towards the centre."""
    if edges[0].sweep:
        return degrees(sum(abs(edge.sweep) for edge in edges))
    first, second = _sample_top_down(edges)[:2]
    return degrees(atan2(abs(first.real) - abs(second.real), first.imag - second.imag))


def _measure_peak_position(edges: list[Edge]) -> float:
    """Return the distance along the chord to the centroid of the area between chord and curve."""
    points = _sample_top_down(edges)
    chord = points[-1] - points[0]
    relative_points = (points - points[0]) / chord
    areas = np.abs(relative_points.imag[1:] * np.diff(relative_points.real)) + 1e-12
    return float(abs(chord) * np.average(relative_points.real[1:], weights=areas))


def _measure_slant(edges: list[Edge]) -> float:
    points = _sample_top_down(edges)
    return float((points[points.real.argmin()] - points[points.real.argmax()]).imag)


_EDGE_MEASURES: dict[str, Callable[[list[Edge]], float]] = {
    "level": lambda edges: _compute_midrange(_sample_top_down(edges).imag),
    "across": lambda edges: _compute_midrange(np.abs(_sample_top_down(edges).real)),
    "leaning": _measure_lean_angle,
    "peak": _measure_peak_position,
    "slant": _measure_slant,
}
