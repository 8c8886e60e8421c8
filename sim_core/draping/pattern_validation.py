"""Validation of an imported pattern, before any simulation."""

from itertools import combinations

import numpy as np
import shapely

from garment_core.geometry.outline import to_line_string
from garment_core.panel import Panel
from garment_core.pattern import Pattern
from schemas.base import InputError
from sim_core.draping.initial_placement import transform_to_world

MAX_PANEL_COUNT = 300
MAX_EDGES_PER_PANEL = 500
MAX_EDGE_GAP_CM = 0.1  # between the end of one edge and the start of the next
# The distances below are measured from the center of a standing body. Set by inspection.
BODY_CENTER_M = (0.0, 1.0, 0.0)
MAX_NEAREST_PANEL_DISTANCE_M = 0.9
MAX_PANEL_DISTANCE_M = 4.0


def validate_pattern(pattern: Pattern) -> None:
    """Raise `InputError` if `pattern` is too large, has a bad outline, or is far from the body."""
    if len(pattern.panels) > MAX_PANEL_COUNT:
        raise InputError(
            f"The pattern has {len(pattern.panels)} panels. The limit is {MAX_PANEL_COUNT}."
        )
    distances_m = {}
    for name, panel in pattern.panels.items():
        if len(panel.edges) > MAX_EDGES_PER_PANEL:
            raise InputError(
                f"Panel {name!r} has {len(panel.edges)} edges. The limit is {MAX_EDGES_PER_PANEL}."
            )
        _validate_outline(panel)
        outline_m = transform_to_world(panel, panel.outline)
        distances_m[name] = np.linalg.norm(outline_m - BODY_CENTER_M, axis=1).min()
    furthest_name = max(distances_m, key=lambda name: distances_m[name])
    if (
        min(distances_m.values()) > MAX_NEAREST_PANEL_DISTANCE_M
        or distances_m[furthest_name] > MAX_PANEL_DISTANCE_M
    ):
        raise InputError(
            f"Panel {furthest_name!r} lies {distances_m[furthest_name]:.1f} m from the body. "
            "Place panels in centimetres, round a body that stands at the origin with +Y up."
        )


def _validate_outline(panel: Panel) -> None:
    """Raise `InputError` if the edges of `panel` do not form a loop, or if two of them cross."""
    edges = panel.edges
    for index, edge in enumerate(edges):
        if abs(edges[index - 1].end - edge.start) > MAX_EDGE_GAP_CM:
            raise InputError(
                f"Edge {index} of panel {panel.name!r} does not start where the last one ends."
            )
    if shapely.Polygon(to_line_string(panel.outline)).is_valid:
        return
    # Adjacent edges share an end point, so only the interiors are compared.
    interiors = [to_line_string(edge.polyline[1:-1]) for edge in edges]
    for (first_index, first), (second_index, second) in combinations(enumerate(interiors), 2):
        if first.intersects(second):
            raise InputError(
                f"Edges {first_index} and {second_index} of panel {panel.name!r} cross. "
                "Mend its outline."
            )
