"""Vertex displacements that remove intersections by shortening their contours.

The method is the intersection contour minimization of Volino and Magnenat-Thalmann (2006).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sim_core.mesh.geometry import build_neighbor_mean_matrix
from sim_core.solver.collider import Collider
from sim_core.solver.contacts import CONTACT_CONFIG, SLEEVE_ZONE
from sim_core.solver.intersections import IntersectionDetector


@dataclass(frozen=True)
class ContourConfig:
    """Dimensionless settings of the contour minimization. They were set by inspection."""

    # All edges are searched once in this many iterations. The others first try the edges whose
    # proximity to an earlier intersection exceeds `min_search_proximity`.
    full_search_interval: int = 6
    min_search_proximity: float = 1e-3
    proximity_decay: float = 0.5  # for each iteration
    diffusion_steps: int = 2  # the rings of neighbors that move with an intersection
    local_direction_weight: float = 0.5  # beside 1 for the whole contour's direction
    # Bounds the gradient of an edge that is nearly parallel to the triangle that it intersects.
    incidence_regularization: float = 0.01


CONTOUR_CONFIG = ContourConfig()


class ContourMinimizer:
    """Tracks the intersections of a cloth mesh from one iteration to the next.

    `layers`, `arm_zones` and `normal_signs` are (vertices,), as on `Solver`. After each call of
    `compute_directions`, `intersection_count` is 0 only if nothing intersects, and `proximity`
    (vertices,) is 1 at an intersection and fades with distance and with time.
    """

    def __init__(
        self,
        vertices: np.ndarray,
        faces: np.ndarray,
        layers: np.ndarray,
        arm_zones: np.ndarray,
        normal_signs: np.ndarray,
    ) -> None:
        self._detector = IntersectionDetector(vertices, faces)
        self._layers = layers
        self._arm_zones = arm_zones
        self._normal_signs = normal_signs
        self._neighbor_mean = build_neighbor_mean_matrix(len(vertices), faces)
        self._iteration = 0
        self.intersection_count = 0
        self.proximity = np.zeros(len(vertices))

    def compute_directions(self, vertices: np.ndarray, body: Collider) -> np.ndarray:
        """Return a direction (vertices, 3) of length at most 1 in which to move each vertex."""
        detector = self._detector
        cloth_pairs, body_pairs = self._find_intersections(vertices, body)
        self.intersection_count = len(cloth_pairs) + len(body_pairs)
        if not self.intersection_count:
            self.proximity[:] = 0
            return np.zeros_like(vertices)

        cloth_directions = self._compute_cloth_directions(vertices, cloth_pairs)
        body_directions = self._compute_body_directions(vertices, body_pairs, body)
        # An edge's two vertices move along its direction, and a triangle's three against it.
        vertex_indices = np.r_[
            detector.edges[cloth_pairs[:, 0]].ravel(),
            detector.faces[cloth_pairs[:, 1]].ravel(),
            detector.edges[body_pairs[:, 0]].ravel(),
        ]
        directions = np.r_[
            cloth_directions.repeat(2, 0),
            -cloth_directions.repeat(3, 0),
            body_directions.repeat(2, 0),
        ]
        field = self._diffuse_directions(vertex_indices, directions)
        influence = field[:, 3]
        self.proximity = np.maximum(
            np.maximum(influence, self._neighbor_mean @ influence),
            CONTOUR_CONFIG.proximity_decay * self.proximity,
        )
        return field[:, :3]

    def compute_smoothing(self, vertices: np.ndarray) -> np.ndarray:
        """Return Laplacian displacements (vertices, 3) that flatten wrinkles at intersections."""
        return self.proximity[:, None] * (self._neighbor_mean @ vertices - vertices)

    def _find_intersections(
        self, vertices: np.ndarray, body: Collider
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the (edge, triangle) pairs (n, 2) with the cloth itself, and those with `body`.

        A search near the earlier intersections is extended to all edges if it finds none.
        """
        detector = self._detector
        detector.update_vertices(vertices)
        self._iteration += 1
        searches = [detector.all_edge_indices]
        if self._iteration % CONTOUR_CONFIG.full_search_interval:
            is_near = self.proximity[detector.edges[:, 0]] > CONTOUR_CONFIG.min_search_proximity
            searches.insert(0, np.flatnonzero(is_near))
        for edge_indices in searches:
            cloth_pairs = detector.find_intersections(edge_indices)
            body_pairs = detector.find_intersections(edge_indices, body.full_mesh)
            if len(cloth_pairs) or len(body_pairs):
                break
        return cloth_pairs, body_pairs

    def _diffuse_directions(self, vertex_indices: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Average `directions` (n, 3) at their `vertex_indices`, and spread them to neighbors.

        Return (vertices, 4): the direction, and an influence that is 1 at those vertices.
        """
        vertex_count = len(self.proximity)
        columns = [np.bincount(vertex_indices, axis, vertex_count) for axis in directions.T]
        counts = np.bincount(vertex_indices, minlength=vertex_count)
        field = np.stack([*columns, counts], axis=1) / np.maximum(counts, 1)[:, None]
        is_source = counts[:, None] > 0
        for _ in range(CONTOUR_CONFIG.diffusion_steps):
            field = np.where(is_source, field, self._neighbor_mean @ field)
        return field

    def _compute_cloth_directions(self, vertices: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Return the direction (n, 3) in which each edge of `pairs` should leave its triangle."""
        detector = self._detector
        edge_indices, face_indices = pairs.T
        triangles = detector.faces[face_indices]
        edge_faces = detector.edge_faces[edge_indices]
        normals = _compute_face_normals(vertices, triangles)
        local_directions = self._compute_shortening_directions(vertices, edge_indices, normals)
        contour_directions = _sum_along_contours(local_directions, edge_faces, face_indices)
        directions = _normalize_rows(
            _normalize_rows(contour_directions)
            + CONTOUR_CONFIG.local_direction_weight * _normalize_rows(local_directions)
        )

        # Between two layers that face the same way, their order decides the direction.
        edge_vertices = detector.edges[edge_indices, 0]
        face_vertices = triangles[:, 0]
        zone_differences = np.abs(self._arm_zones[edge_vertices] - self._arm_zones[face_vertices])
        layer_order = np.sign(self._layers[edge_vertices] - self._layers[face_vertices])
        outward_normals = normals * self._normal_signs[face_vertices, None]
        edge_normals = _compute_face_normals(vertices, detector.faces[edge_faces[:, 0]])
        cosines = self._normal_signs[edge_vertices] * (edge_normals * outward_normals).sum(1)
        is_ordered = (
            (layer_order != 0)
            & (zone_differences < SLEEVE_ZONE)
            & (cosines > CONTACT_CONFIG.min_aligned_cosine)
        )
        return np.where(is_ordered[:, None], layer_order[:, None] * outward_normals, directions)

    def _compute_body_directions(
        self, vertices: np.ndarray, pairs: np.ndarray, body: Collider
    ) -> np.ndarray:
        """Return the direction (n, 3) in which each edge of `pairs` should leave `body`."""
        normals = _compute_face_normals(body.vertices, body.faces[pairs[:, 1]])
        local_directions = self._compute_shortening_directions(vertices, pairs[:, 0], normals)
        return _normalize_rows(
            normals + CONTOUR_CONFIG.local_direction_weight * _normalize_rows(local_directions)
        )

    def _compute_shortening_directions(
        self, vertices: np.ndarray, edge_indices: np.ndarray, normals: np.ndarray
    ) -> np.ndarray:
        """Return the displacement (n, 3) of each edge that most shortens the contour in its faces.

        `normals` (n, 3) are those of the triangles that the edges intersect.
        """
        detector = self._detector
        starts, ends = vertices[detector.edges[edge_indices].T]
        tangents = _normalize_rows(ends - starts)
        incidence = _dot_rows(tangents, normals)
        denominator = incidence**2 + CONTOUR_CONFIG.incidence_regularization

        def compute_face_term(face_indices: np.ndarray) -> np.ndarray:
            triangles = detector.faces[face_indices]
            contour = _normalize_rows(np.cross(normals, _compute_face_normals(vertices, triangles)))
            inward = vertices[triangles].mean(1) - starts
            inward -= tangents * _dot_rows(inward, tangents)
            contour *= np.sign(_dot_rows(contour, inward))
            return contour - _dot_rows(tangents, contour) * incidence / denominator * normals

        first_faces, second_faces = detector.edge_faces[edge_indices].T
        is_interior = (first_faces != second_faces)[:, None]
        second_terms = np.where(is_interior, compute_face_term(second_faces), 0)
        return compute_face_term(first_faces) + second_terms


def _sum_along_contours(
    directions: np.ndarray, edge_faces: np.ndarray, face_indices: np.ndarray
) -> np.ndarray:
    """Return, for each intersection, the sum of `directions` (n, 3) along its whole contour.

    Each intersection is of an edge between `edge_faces` (n, 2) with one of `face_indices` (n,).
    A contour has two sides, one for each surface, and all of one side should move alike. In a graph
    whose nodes are ordered pairs of intersecting triangles, each side is a connected component.
    """
    intersected_faces = np.c_[face_indices, face_indices]
    first_faces = np.r_[edge_faces, intersected_faces].astype(np.int64)
    second_faces = np.r_[intersected_faces, edge_faces]
    nodes, links = np.unique(first_faces << 32 | second_faces, return_inverse=True)
    graph = coo_array((np.ones(len(links)), tuple(links.T)), (len(nodes), len(nodes)))
    _, node_sides = connected_components(graph, directed=False)
    link_sides = node_sides[links[:, 0]]
    link_directions = np.r_[directions, -directions]
    side_sums = np.stack([np.bincount(link_sides, axis) for axis in link_directions.T], axis=1)
    return side_sums[link_sides[: len(directions)]]


def _compute_face_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    a, b, c = vertices[faces.T]
    return _normalize_rows(np.cross(b - a, c - a))


def _normalize_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def _dot_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the dot products (n, 1) of the rows of two (n, 3) arrays."""
    return (first * second).sum(1, keepdims=True)
