"""Triangulation of a pattern into a `ClothMesh`. Points in a panel are complex, in centimeters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pythoncdt
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from garment_core.geometry.edge import normalize_vector
from garment_core.panel import Panel
from garment_core.pattern import EdgeRef, Pattern
from schemas.base import InputError
from sim_core.mesh.cloth_mesh import ClothMesh

MAX_VERTICES = 200_000


@dataclass(frozen=True)
class LatticeConfig:
    """Limits on the interior points of a panel, in multiples of the spacing. Set by inspection."""

    outline_tolerance: float = 0.05  # for simplifying the outline before it is inset
    outline_clearance: float = 0.55
    fold_clearance: float = 0.6


LATTICE = LatticeConfig()


class _PanelMesh(NamedTuple):
    points: np.ndarray  # (points,) complex, starting with the outline's
    faces: np.ndarray  # (faces, 3), wound in the direction of the outline
    creases: np.ndarray  # (creases, 3), as in `ClothMesh.creases`


def triangulate_pattern(pattern: Pattern, spacing_m: float) -> ClothMesh:
    """Return a mesh of `pattern` whose interior triangles are equilateral with side `spacing_m`.

    The two edges of a stitch get equal numbers of points, which are welded in pairs. Raise
    `InputError` if the mesh would be too large, or if an outline is not a simple polygon.
    """
    spacing_cm = 100 * spacing_m
    if pattern.area / spacing_cm**2 > MAX_VERTICES:
        raise InputError(
            f"The pattern needs more than {MAX_VERTICES} vertices. Check that it is in centimetres."
        )
    segment_counts = _count_edge_segments(pattern, spacing_cm)

    points, faces, creases = [], [], []
    panel_slices: dict[str, slice] = {}
    edge_points: dict[EdgeRef, np.ndarray] = {}
    point_count = 0
    for name, panel in pattern.panels.items():
        counts = [segment_counts[name, index] for index in range(len(panel.edges))]
        panel_mesh = _triangulate_panel(panel, counts, spacing_cm)
        for index, start in enumerate(np.cumsum([0, *counts[:-1]])):
            local_indices = (start + np.arange(counts[index] + 1)) % sum(counts)
            edge_points[name, index] = point_count + local_indices
        points.append(panel_mesh.points)
        faces.append(panel_mesh.faces + point_count)
        creases.append(panel_mesh.creases + np.array([point_count, point_count, 0]))
        panel_slices[name] = slice(point_count, point_count + len(panel_mesh.points))
        point_count += len(panel_mesh.points)

    point_to_vertex = _weld_stitches(pattern, edge_points, point_count)
    flat_faces = np.concatenate(faces)
    # Welding collapses a triangle that has two corners on one vertex, as at the tip of a dart.
    welded_faces = point_to_vertex[flat_faces]
    has_distinct_corners = (welded_faces != np.roll(welded_faces, 1, axis=1)).all(1)
    return ClothMesh(
        pattern=pattern,
        spacing_m=spacing_m,
        flat_points_cm=np.concatenate(points),
        flat_faces=flat_faces[has_distinct_corners],
        panel_slices=panel_slices,
        edge_points=edge_points,
        point_to_vertex=point_to_vertex,
        creases=np.concatenate(creases),
    )


def _count_edge_segments(pattern: Pattern, spacing_cm: float) -> dict[EdgeRef, int]:
    """Return the number of segments of each edge. Both edges of a stitch get the larger count."""
    counts = {
        (name, index): max(1, round(edge.length / spacing_cm))
        for name, panel in pattern.panels.items()
        for index, edge in enumerate(panel.edges)
    }
    for stitch in pattern.stitches:
        counts[stitch.a] = counts[stitch.b] = max(counts[stitch.a], counts[stitch.b])
    return counts


def _weld_stitches(
    pattern: Pattern, edge_points: Mapping[EdgeRef, np.ndarray], point_count: int
) -> np.ndarray:
    """Return the vertex index of each point. Points that stitches join share a vertex."""
    pair_arrays = [np.empty((0, 2), int)]
    for stitch in pattern.stitches:
        second_points = edge_points[stitch.b]
        if not stitch.same_direction:
            second_points = second_points[::-1]
        pair_arrays.append(np.c_[edge_points[stitch.a], second_points])
    pairs = np.concatenate(pair_arrays)
    adjacency = coo_array(
        (np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(point_count, point_count)
    )
    _, point_to_vertex = connected_components(adjacency, directed=False)
    return point_to_vertex


def _triangulate_panel(panel: Panel, segment_counts: list[int], spacing_cm: float) -> _PanelMesh:
    """Return a constrained Delaunay mesh of `panel`, with `segment_counts` along its edges."""
    outline = np.concatenate(
        [
            edge.sample_points(np.arange(count) / count)
            for edge, count in zip(panel.edges, segment_counts, strict=True)
        ]
    )
    polygon = shapely.Polygon(np.c_[outline.real, outline.imag]) if len(outline) >= 3 else None
    if polygon is None or not polygon.is_valid:
        raise InputError(f"The outline of panel {panel.name!r} crosses itself or has no area.")
    interior = polygon.simplify(LATTICE.outline_tolerance * spacing_cm).buffer(
        -LATTICE.outline_clearance * spacing_cm, quad_segs=2
    )
    lattice = _select_contained_points(_build_lattice(polygon, spacing_cm), interior)

    points = outline
    creases = np.empty((0, 3), int)
    for fold in panel.folds:  # The points of a fold replace the lattice points near it.
        fractions = np.linspace(0, 1, round(fold.length / spacing_cm) + 1)
        fold_points = _select_contained_points(fold.sample_points(fractions), interior)
        offsets = ((lattice - fold.start) / normalize_vector(fold.end - fold.start)).imag
        lattice = lattice[np.abs(offsets) > LATTICE.fold_clearance * spacing_cm]
        end_index = np.abs(outline - fold.end).argmin()
        chain = np.r_[len(points) + np.arange(len(fold_points)), end_index]
        signs = np.full(len(fold_points), 1 if fold.name == "ridge" else -1)
        creases = np.r_[creases, np.c_[chain[:-1], chain[1:], signs]]
        points = np.r_[points, fold_points]
    points = np.r_[points, lattice]

    faces = _compute_delaunay_faces(points, len(outline))
    return _PanelMesh(points, faces if panel.signed_area > 0 else faces[:, ::-1], creases)


def _build_lattice(polygon: shapely.Polygon, spacing_cm: float) -> np.ndarray:
    """Return an equilateral lattice (rows, columns) that covers the bounds of `polygon`."""
    left, bottom, right, top = polygon.bounds
    row_heights = np.arange(top, bottom, -spacing_cm * 0.75**0.5)
    row_starts = 0.5 * spacing_cm * (np.arange(len(row_heights)) % 2) + 1j * row_heights
    return np.arange(left, right, spacing_cm) + row_starts[:, None]


def _select_contained_points(points: np.ndarray, region: shapely.Geometry) -> np.ndarray:
    return points[shapely.contains_xy(region, points.real, points.imag)]


def _compute_delaunay_faces(points: np.ndarray, outline_point_count: int) -> np.ndarray:
    """Return counterclockwise faces (faces, 3) inside the loop of the leading `points`."""
    delaunay = pythoncdt.Triangulation(
        pythoncdt.VertexInsertionOrder.AUTO, pythoncdt.IntersectingConstraintEdges.DONT_CHECK, 0.0
    )
    loop = np.arange(outline_point_count, dtype=np.uint32)
    delaunay.insert_vertices(np.c_[points.real, points.imag])
    delaunay.insert_edges(np.c_[loop, np.roll(loop, -1)])
    delaunay.erase_outer_triangles()
    return delaunay.triangles_array()["vertices"].astype(np.int32)
