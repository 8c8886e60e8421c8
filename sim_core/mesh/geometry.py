"""Geometry functions for triangle meshes with `vertices` (n, 3) and `faces` (m, 3)."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree

CANDIDATE_TRIANGLE_COUNT = 4  # tested for each point in `locate_in_triangles`


def compute_vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return unit normals (n, 3), each the area-weighted mean of the adjacent faces' normals."""
    a, b, c = vertices.take(faces.T, 0)
    corner_normals = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = np.stack(
        [np.bincount(faces.ravel(), component, len(vertices)) for component in corner_normals.T],
        axis=1,
    )
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-20)


def compute_surface_area(vertices: np.ndarray, faces: np.ndarray) -> float:
    a, b, c = vertices[faces.T]
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


def compute_principal_axis(points: np.ndarray) -> np.ndarray:
    """Return the unit vector, of either sign, along which `points` (n, 3) vary most."""
    _, eigenvectors = np.linalg.eigh(np.cov(points.T))
    return eigenvectors[:, -1]


def interpolate_barycentric(
    values: np.ndarray, corners: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return per-vertex `values` (n, k) interpolated at some points, as (points, k).

    Each point is given by three vertex indices in `corners` (points, 3), and by `weights`.
    """
    return np.einsum("nc,nck->nk", weights, values.take(corners, 0))


def locate_in_triangles(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of the triangle that contains each point, and its weights (points, 3).

    `points` (points,) and `triangles` (m, 3) are complex. A point outside every triangle gets the
    nearby triangle whose smallest barycentric weight is the least negative.
    """
    centroids = triangles.mean(1)
    tree = KDTree(np.c_[centroids.real, centroids.imag])
    neighbor_ranks = range(1, min(len(centroids), CANDIDATE_TRIANGLE_COUNT) + 1)
    _, candidates = tree.query(np.c_[points.real, points.imag], neighbor_ranks)
    to_corners = triangles[candidates] - points[:, None, None]
    weights = (np.roll(to_corners, -1, 2).conj() * np.roll(to_corners, -2, 2)).imag
    weights /= weights.sum(2, keepdims=True)
    best = np.arange(len(points)), weights.min(2).argmax(1)
    return candidates[best], weights[best]


def build_neighbor_mean_matrix(vertex_count: int, faces: np.ndarray) -> csr_array:
    """Return the square matrix that averages per-vertex values over each vertex's neighbors."""
    half_edges = faces.ravel(), np.roll(faces, 1, 1).ravel()
    adjacency = coo_array((np.ones(faces.size), half_edges), (vertex_count, vertex_count))
    adjacency = adjacency + adjacency.T
    return (adjacency / np.maximum(adjacency.sum(1), 1)[:, None]).tocsr()
