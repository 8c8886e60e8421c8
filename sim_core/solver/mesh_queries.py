"""Batched closest-point, ray and containment queries on a triangle mesh."""

import numpy as np
import warp as wp

from sim_core.device import activate_device
from sim_core.solver.contacts import get_face_vertices

wp.set_module_options({"enable_backward": False})

MAX_CLOSEST_DISTANCE = 1e3  # in the mesh's units; in effect, no limit
MAX_CONTAINMENT_DEPTH_M = 0.2  # A point that is further from the surface counts as outside.


@wp.kernel
def _query_closest_points(
    mesh: wp.uint64,
    points: wp.array[wp.vec3],
    face_vertices: wp.array[wp.vec3i],
    weights: wp.array[wp.vec3],
) -> None:
    """Write the triangle and barycentric weights of the closest point to each of `points`."""
    i = wp.tid()
    query = wp.mesh_query_point_no_sign(mesh, points[i], MAX_CLOSEST_DISTANCE)
    face_vertices[i] = get_face_vertices(mesh, query.face)
    weights[i] = wp.vec3(query.u, query.v, 1.0 - query.u - query.v)


@wp.kernel
def _query_exit_distances(
    mesh: wp.uint64, starts: wp.array[wp.vec3], ends: wp.array[wp.vec3], distances: wp.array[float]
) -> None:
    """Cast a ray from each of `starts` to its end, and write the distance to a back-face hit."""
    i = wp.tid()
    segment = ends[i] - starts[i]
    query = wp.mesh_query_ray(mesh, starts[i], wp.normalize(segment), wp.length(segment))
    distances[i] = wp.where(query.result and wp.dot(query.normal, segment) > 0.0, query.t, wp.inf)


@wp.kernel
def _query_containment(
    mesh: wp.uint64, points: wp.array[wp.vec3], is_inside: wp.array[bool]
) -> None:
    """Write whether each of `points` is inside `mesh`, by its generalized winding number."""
    i = wp.tid()
    query = wp.mesh_query_point_sign_winding_number(mesh, points[i], MAX_CONTAINMENT_DEPTH_M)
    is_inside[i] = query.result and query.sign < 0.0


class MeshTree:
    """A triangle mesh with its bounding-volume hierarchy, on the active Warp device."""

    def __init__(self, vertices: np.ndarray, faces: np.ndarray, closed: bool = False) -> None:
        activate_device()
        self.mesh = wp.Mesh(
            wp.array(vertices, wp.vec3),
            wp.array(faces.ravel(), wp.int32),
            support_winding_number=closed,
        )

    def find_closest_points(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the vertices (n, 3) and barycentric weights (n, 3) of the closest points."""
        face_vertices = wp.empty(len(points), wp.vec3i)
        weights = wp.empty(len(points), wp.vec3)
        inputs = [self.mesh.id, wp.array(points, wp.vec3), face_vertices, weights]
        wp.launch(_query_closest_points, len(points), inputs)
        return face_vertices.numpy(), weights.numpy()

    def find_exit_distances(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the distance (n,) along each segment to its first hit, if that is on a back face.

        The distance is infinite for a segment that hits a front face first, or nothing.
        """
        distances = wp.empty(len(starts), wp.float32)
        inputs = [self.mesh.id, wp.array(starts, wp.vec3), wp.array(ends, wp.vec3), distances]
        wp.launch(_query_exit_distances, len(starts), inputs)
        return distances.numpy()

    def contains_points(self, points: np.ndarray) -> np.ndarray:
        """Return a mask (n,) of the `points` inside the mesh, which must be built as `closed`."""
        is_inside = wp.empty(len(points), wp.bool)
        inputs = [self.mesh.id, wp.array(points, wp.vec3), is_inside]
        wp.launch(_query_containment, len(points), inputs)
        return is_inside.numpy()
