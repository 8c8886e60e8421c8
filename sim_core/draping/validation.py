"""Detection of the defects of a drape, and of their locations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from schemas.metrics import DrapeReport
from sim_core.mesh.cloth_mesh import BELT_PLY
from sim_core.mesh.geometry import compute_surface_area, interpolate_barycentric
from sim_core.solver.collider import Collider
from sim_core.solver.intersections import IntersectionDetector
from sim_core.solver.solver import Drape

SQUARE_CM_PER_SQUARE_M = 1e4


@dataclass(frozen=True)
class ValidationThresholds:
    """The limits beyond which a drape has a defect. Set by inspection."""

    max_vertex_depth_m: float = 0.001  # inside the body
    max_face_depth_m: float = 0.012  # of a face's centroid; a deeper face passes through a limb
    max_excess_strain: float = 0.12  # beyond the fabric's own stretch
    # An edge runs across the grain if its x extent is more than this fraction of its length.
    min_cross_grain_cosine: float = 0.9
    max_overstretched_area_m2: float = 0.02
    # Of the rest and posed area ratios, the one that is further from this value is reported.
    central_area_ratio: float = 1.1
    # A garment has fallen off if its top is below this fraction of the body's height.
    min_top_height_fraction: float = 0.3
    # Tautness is 1 at `max_excess_strain` plus this fraction of the fabric's stretch.
    taut_stretch_fraction: float = 0.5


THRESHOLDS = ValidationThresholds()


class EdgeStrains(NamedTuple):
    """One row for each side of each triangle, so an interior edge occurs twice."""

    vertex_indices: np.ndarray  # (edges, 2)
    flat_vectors_m: np.ndarray  # (edges,) complex
    strains: np.ndarray  # (edges,) the change in length, as a fraction of the flat length


def validate_drape(
    rest_drape: Drape, rest_collider: Collider, posed_drape: Drape | None = None
) -> DrapeReport:
    """Return the report of one garment, without the intersections, which take longer to find.

    `posed_drape` contributes only to the area ratio.
    """
    cloth = rest_drape.cloth
    vertices = rest_drape.vertices
    area_ratios = [
        SQUARE_CM_PER_SQUARE_M
        * compute_surface_area(drape.vertices, cloth.faces)
        / cloth.pattern.area
        for drape in (rest_drape, posed_drape or rest_drape)
    ]
    area_ratio = max(area_ratios, key=lambda ratio: abs(ratio - THRESHOLDS.central_area_ratio))

    penetrating_vertices = _find_penetrating_points(
        vertices, rest_collider, THRESHOLDS.max_vertex_depth_m
    )
    penetrating_faces = _find_penetrating_points(
        vertices[cloth.faces].mean(1), rest_collider, THRESHOLDS.max_face_depth_m
    )
    locations = {}
    if len(penetrating_vertices):
        locations["vertices_in_body"] = _describe_location(rest_drape, penetrating_vertices)

    min_top_height = THRESHOLDS.min_top_height_fraction * rest_collider.vertices[:, 1].max()
    return DrapeReport(
        vertices_in_body=len(penetrating_vertices),
        faces_through_body=len(penetrating_faces),
        area_ratio=round(area_ratio, 3),
        fallen=bool(vertices[:, 1].max() < min_top_height),
        at_rest=rest_drape.is_settled,
        too_small=_locate_overstretched_area(rest_drape),
        places=locations,
    )


def validate_layers(
    rest_drapes: Sequence[Drape],
    posed_drapes: Sequence[Drape],
    rest_collider: Collider,
    posed_collider: Collider,
) -> list[DrapeReport]:
    """Return a complete report for each of some garments that are worn together.

    For an outfit with no pose, pass the same sequence object as `rest_drapes` and `posed_drapes`.
    """
    rest_intersections = find_intersecting_vertices(rest_drapes, rest_collider)
    if posed_drapes is rest_drapes:
        posed_intersections = rest_intersections
    else:
        posed_intersections = find_intersecting_vertices(posed_drapes, posed_collider)

    reports = []
    for rest_drape, posed_drape, rest_vertices_by_kind, posed_vertices_by_kind in zip(
        rest_drapes, posed_drapes, rest_intersections, posed_intersections, strict=True
    ):
        report = validate_drape(rest_drape, rest_collider, posed_drape)
        counts = {kind: len(vertices) for kind, vertices in rest_vertices_by_kind.items()}
        counts["crossings_in_pose"] = sum(map(len, posed_vertices_by_kind.values()))
        locations = report.places | {
            kind: _describe_location(rest_drape, vertices)
            for kind, vertices in rest_vertices_by_kind.items()
            if len(vertices)
        }
        reports.append(report.model_copy(update={**counts, "places": locations}))
    return reports


def find_intersecting_vertices(
    drapes: Sequence[Drape], collider: Collider
) -> list[dict[str, np.ndarray]]:
    """Return, for each garment, the index of one vertex of each edge that passes through a face.

    The keys are the `DrapeReport` fields for edges through the body, the garment itself, and other
    garments.
    """
    vertex_counts = [len(drape.vertices) for drape in drapes]
    offsets = np.cumsum([0, *vertex_counts[:-1]])
    detector = IntersectionDetector(
        np.concatenate([drape.vertices for drape in drapes]),
        np.concatenate(
            [drape.cloth.faces + offset for drape, offset in zip(drapes, offsets, strict=True)]
        ),
    )
    vertex_garments = np.repeat(range(len(drapes)), vertex_counts)
    all_edges = detector.all_edge_indices
    edges, faces = detector.find_intersections(all_edges, tolerance=0).T
    body_edges = detector.find_intersections(all_edges, collider.full_mesh, tolerance=0)[:, 0]
    edge_garments = vertex_garments[detector.edges[edges, 0]]
    is_self_intersection = edge_garments == vertex_garments[detector.faces[faces, 0]]
    edges_by_kind = {
        "edges_through_body": body_edges,
        "edges_through_self": edges[is_self_intersection],
        "edges_through_others": edges[~is_self_intersection],
    }

    results: list[dict[str, np.ndarray]] = [{} for _ in drapes]
    for kind, edge_indices in edges_by_kind.items():
        vertices = detector.edges[np.unique(edge_indices), 0]
        for garment_index, offset in enumerate(offsets):
            garment_vertices = vertices[vertex_garments[vertices] == garment_index]
            results[garment_index][kind] = garment_vertices - offset
    return results


def compute_edge_strains(drape: Drape) -> EdgeStrains:
    cloth = drape.cloth
    point_indices = np.c_[cloth.flat_faces.ravel(), np.roll(cloth.flat_faces, 1, 1).ravel()]
    vertex_indices = cloth.point_to_vertex[point_indices]
    flat_starts, flat_ends = cloth.flat_points_cm[point_indices.T]
    flat_vectors_m = (flat_starts - flat_ends) / 100
    starts, ends = drape.vertices[vertex_indices.T]
    strains = np.linalg.norm(starts - ends, axis=1) / np.abs(flat_vectors_m) - 1
    return EdgeStrains(vertex_indices, flat_vectors_m, strains)


def compute_tautness(drape: Drape) -> np.ndarray:
    """Return a value for each vertex: 0 where the cloth is slack, and 1 at its limit of stretch."""
    edges = compute_edge_strains(drape)
    starts = edges.vertex_indices[:, 0]
    mean_strains = np.bincount(starts, edges.strains.clip(0)) / np.bincount(starts).clip(1)
    fabric_strain = THRESHOLDS.taut_stretch_fraction * drape.cloth.pattern.fabric.stretch
    return (mean_strains / (fabric_strain + THRESHOLDS.max_excess_strain)).clip(0, 1)


def _locate_overstretched_area(drape: Drape) -> str | None:
    """Return where a large area is overstretched across the grain, or None. Belts are exempt."""
    cloth = drape.cloth
    vertex_indices, flat_vectors, strains = compute_edge_strains(drape)
    is_cross_grain = np.abs(flat_vectors.real) > (
        THRESHOLDS.min_cross_grain_cosine * np.abs(flat_vectors)
    )
    is_belt = cloth.vertex_plies[vertex_indices[:, 0]] == BELT_PLY
    is_overstretched = strains > cloth.pattern.fabric.stretch + THRESHOLDS.max_excess_strain
    vertices = np.unique(vertex_indices[is_cross_grain & ~is_belt & is_overstretched])
    if len(vertices) * cloth.spacing_m**2 > THRESHOLDS.max_overstretched_area_m2:
        return _describe_location(drape, vertices)
    return None


def _describe_location(drape: Drape, vertex_indices: np.ndarray) -> str:
    """Return text that names the panel with most of `vertex_indices`, and their median height."""
    cloth = drape.cloth
    indices_by_panel = {
        name: vertex_indices[np.isin(vertex_indices, cloth.point_to_vertex[points])]
        for name, points in cloth.panel_slices.items()
    }
    panel_name = max(indices_by_panel, key=lambda name: len(indices_by_panel[name]))
    height_cm = 100 * np.median(drape.vertices[indices_by_panel[panel_name], 1])
    return f"{panel_name}, {height_cm:.0f} cm above the floor"


def _find_penetrating_points(points: np.ndarray, collider: Collider, depth_m: float) -> np.ndarray:
    """Return the indices of the `points` (n, 3) that are more than `depth_m` inside the body."""
    inside = np.flatnonzero(collider.full_mesh.contains_points(points))
    corners, weights = collider.full_mesh.find_closest_points(points[inside])
    skin_points = interpolate_barycentric(collider.vertices, corners, weights)
    return inside[np.linalg.norm(points[inside] - skin_points, axis=1) > depth_m]
