"""Exact detection of cloth edges that pass through triangles."""

import numpy as np
import warp as wp

from sim_core.solver.contacts import get_face_vertices
from sim_core.solver.mesh_queries import MeshTree
from sim_core.solver.topology import compute_edge_keys, pair_half_edges

wp.set_module_options({"enable_backward": False})

MAX_FACES_PER_EDGE = 3  # the length of the vector in which an edge's intersections are recorded
# A miss by less than this, in barycentric coordinates, counts as an intersection by default,
# since rounding could turn it into one.
NEAR_MISS_TOLERANCE = 1e-3
PARALLEL_TOLERANCE = 1e-4  # Below this relative determinant, an edge is parallel to a triangle.


@wp.kernel
def _intersect_edges(
    mesh: wp.uint64,
    is_same_mesh: bool,
    tolerance: float,
    positions: wp.array[wp.vec3],
    edges: wp.array[wp.vec2i],
    intersected_faces: wp.array[wp.vec3i],
) -> None:
    """Test each of `edges` against the triangles of `mesh`, by Moeller and Trumbore's method.

    `edges` index `positions`. If those are the vertices of `mesh`, set `is_same_mesh`, so that an
    edge skips the triangles with which it shares a vertex. `intersected_faces` (edges,) receives
    up to `MAX_FACES_PER_EDGE` face indices for each edge, padded with -1.
    """
    edge = edges[wp.tid()]
    start = positions[edge[0]]
    direction = positions[edge[1]] - start
    faces = wp.vec3i(-1)
    count = int(0)
    for face in wp.mesh_query_aabb(
        mesh, wp.min(start, start + direction), wp.max(start, start + direction)
    ):
        vertices = get_face_vertices(mesh, face)
        is_disjoint = int(1)
        for k in range(3):
            if is_same_mesh and (vertices[k] == edge[0] or vertices[k] == edge[1]):
                is_disjoint = 0
        if is_disjoint == 1 and count < MAX_FACES_PER_EDGE:
            origin = wp.mesh_get_point(mesh, 3 * face)
            first_side = wp.mesh_get_point(mesh, 3 * face + 1) - origin
            second_side = wp.mesh_get_point(mesh, 3 * face + 2) - origin
            p = wp.cross(direction, second_side)
            q = wp.cross(start - origin, first_side)
            determinant = wp.dot(first_side, p)
            if wp.abs(determinant) <= PARALLEL_TOLERANCE * wp.length(first_side) * wp.length(p):
                continue
            inverse_determinant = 1.0 / determinant
            # (u, v) are barycentric coordinates on the triangle, and t runs along the edge.
            u = wp.dot(start - origin, p) * inverse_determinant
            v = wp.dot(direction, q) * inverse_determinant
            t = wp.dot(second_side, q) * inverse_determinant
            if wp.min(wp.min(u, v), wp.min(1.0 - u - v, wp.min(t, 1.0 - t))) > -tolerance:
                faces[count] = face
                count += 1
    intersected_faces[wp.tid()] = faces


class IntersectionDetector:
    """The edges and triangles of a cloth mesh, for repeated searches as its vertices move.

    `edges` (edges, 2) holds each edge's vertices in ascending order, and `edge_faces` (edges, 2)
    the triangle on each of its sides. Those are equal for a boundary edge.
    """

    def __init__(self, vertices: np.ndarray, faces: np.ndarray) -> None:
        self.faces = faces
        self._tree = MeshTree(vertices, faces)
        half_edges = np.sort(np.c_[faces.ravel(), np.roll(faces, -1, 1).ravel()])
        keys = compute_edge_keys(half_edges[:, 0], half_edges[:, 1], len(vertices))
        first, second = pair_half_edges(keys)
        self.edges = half_edges[first]
        self.edge_faces = np.c_[first, second] // 3
        self.all_edge_indices = np.arange(len(self.edges))

    def update_vertices(self, vertices: np.ndarray) -> None:
        self._tree.mesh.points.assign(vertices.astype(np.float32))
        self._tree.mesh.refit()

    def find_intersections(
        self,
        edge_indices: np.ndarray,
        other_mesh: MeshTree | None = None,
        tolerance: float = NEAR_MISS_TOLERANCE,
    ) -> np.ndarray:
        """Return (n, 2) pairs of one of `edge_indices` and a triangle that it passes through.

        The triangles are those of `other_mesh`, or by default those of the cloth itself.
        """
        intersected_faces = wp.empty(len(edge_indices), wp.vec3i)
        inputs = [
            (other_mesh or self._tree).mesh.id,
            other_mesh is None,
            tolerance,
            self._tree.mesh.points,
            wp.array(self.edges[edge_indices], wp.vec2i),
            intersected_faces,
        ]
        wp.launch(_intersect_edges, len(edge_indices), inputs)
        faces = intersected_faces.numpy()
        rows, columns = np.nonzero(faces >= 0)
        return np.c_[edge_indices[rows], faces[rows, columns]]
