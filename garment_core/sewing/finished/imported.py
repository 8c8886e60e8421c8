"""The hem of an imported specification, whose edges have no names."""

from collections import defaultdict
from collections.abc import Hashable
from math import pi

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.transform import Rotation

from garment_core.panel import Panel
from garment_core.pattern import EdgeRef, Pattern
from garment_core.roles import PanelRole
from garment_core.sewing.panel_merging import map_stitched_edges
from garment_core.sewing.seams import compute_turn_angle
from garment_core.sewing.truing import TRUING

LEVEL_TOLERANCE_CM = 1.0


def find_hem_edges(pattern: Pattern) -> list[EdgeRef]:
    """Return the loop of unstitched edges at the bottom of the garment, if it is only a hem.

    A loop with a corner may also run along a slit or an open front, so the result is then empty.
    """
    levels = {
        (name, index): _get_lowest_level(panel, edge.polyline)
        for name, panel in pattern.panels.items()
        if panel.label != "arm" or panel.role is PanelRole.TORSO
        for index, edge in enumerate(panel.edges)
    }
    partners = map_stitched_edges(pattern)
    lowest = min(
        (edge_ref for edge_ref in levels if edge_ref not in partners),
        key=levels.__getitem__,
        default=None,
    )
    if lowest is None or levels[lowest] > min(levels.values()) + LEVEL_TOLERANCE_CM:
        return []
    vertices = _merge_stitched_vertices(pattern)
    angles = _sum_corner_angles(pattern, vertices)
    free_edges = [edge_ref for edge_ref in vertices if edge_ref not in partners]
    loops = DisjointSet(vertices[edge_ref] for edge_ref in vertices)
    for edge_ref in free_edges:
        loops.merge(vertices[edge_ref], vertices[_get_next_edge(pattern, edge_ref)])
    loop = [
        edge_ref for edge_ref in free_edges if loops.connected(vertices[edge_ref], vertices[lowest])
    ]
    is_smooth = all(
        abs(angles[vertex] - pi) < TRUING.max_kink_rad for vertex in loops.subset(vertices[lowest])
    )
    is_only_hem = not any(
        pattern.get_edge(edge_ref).label or pattern.panels[edge_ref[0]].ply for edge_ref in loop
    )
    return loop if is_smooth and is_only_hem else []


def _get_lowest_level(panel: Panel, points: np.ndarray) -> float:
    rotation = Rotation.from_euler("xyz", panel.rotation, degrees=True).as_matrix()
    levels = rotation[1, 0] * points.real + rotation[1, 1] * points.imag
    return float(levels.min() + panel.translation[1])


def _get_next_edge(pattern: Pattern, edge_ref: EdgeRef) -> EdgeRef:
    name, index = edge_ref
    return name, (index + 1) % len(pattern.panels[name].edges)


def _merge_stitched_vertices(pattern: Pattern) -> DisjointSet:
    """Return the sets of vertices that are sewn together, each named by the edge that it starts."""
    vertices = DisjointSet(
        (name, index) for name, panel in pattern.panels.items() for index in range(len(panel.edges))
    )
    for stitch in pattern.stitches:
        ends_a, ends_b = (
            [edge_ref, _get_next_edge(pattern, edge_ref)] for edge_ref in (stitch.a, stitch.b)
        )
        for a, b in zip(ends_a, ends_b if stitch.same_direction else ends_b[::-1], strict=True):
            vertices.merge(a, b)
    return vertices


def _sum_corner_angles(pattern: Pattern, vertices: DisjointSet) -> dict[Hashable, float]:
    """Return the angle of cloth round each vertex of the sewn garment, in radians."""
    angles: dict[Hashable, float] = defaultdict(float)
    for name, panel in pattern.panels.items():
        orientation = np.sign(panel.signed_area)
        for index, edge in enumerate(panel.edges):
            turn = orientation * compute_turn_angle(panel.edges[index - 1].polyline, edge.polyline)
            angles[vertices[name, index]] += pi - turn
    return angles
