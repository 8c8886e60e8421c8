"""A body in one pose, as the solver's collision geometry."""

from functools import cached_property

import numpy as np
import warp as wp

from sim_core.mesh.geometry import compute_principal_axis, compute_vertex_normals
from sim_core.solver.contacts import DeviceBody
from sim_core.solver.mesh_queries import MeshTree

# Proportions of the body, set by inspection.
HAND_LENGTH_FRACTION = 0.1  # of the height
BICEPS_HEIGHT_WEIGHTS = (0.22, 0.78)  # of the arms' lowest and highest points
# The trunk mesh and the arm mesh overlap where the arm's skinning weight is in this interval.
OVERLAP_START_WEIGHT = 0.05
OVERLAP_WEIGHT_RANGE = 0.9


class Collider:
    """The arms and the trunk as separate meshes, so that cloth between them collides with both.

    `vertices` and `rest_vertices` are (vertices, 3) in metres. `arm_weights` (vertices,) are the
    skinning weights of the arms. The meshes overlap at the shoulder, where they run from 0 to 1.
    """

    def __init__(
        self,
        vertices: np.ndarray,
        rest_vertices: np.ndarray,
        faces: np.ndarray,
        arm_weights: np.ndarray,
    ) -> None:
        self.vertices = vertices
        self.rest_vertices = rest_vertices
        self.faces = faces
        overlap_weights = (arm_weights - OVERLAP_START_WEIGHT) / OVERLAP_WEIGHT_RANGE
        self._trunk_tree = MeshTree(vertices, faces[overlap_weights[faces].min(1) <= 1])
        self._arm_tree = MeshTree(vertices, faces[overlap_weights[faces].max(1) >= 0])
        self.arm_mask = overlap_weights > 1

        # This height in metres is meaningful only in the rest pose.
        arm_heights = vertices[self.arm_mask, 1]
        low_weight, high_weight = BICEPS_HEIGHT_WEIGHTS
        self.biceps_level = float(low_weight * arm_heights.min() + high_weight * arm_heights.max())

        self.device_body = DeviceBody()
        self.device_body.trunk_mesh = self._trunk_tree.mesh.id
        self.device_body.arm_mesh = self._arm_tree.mesh.id
        self.device_body.normals = wp.array(compute_vertex_normals(vertices, faces), wp.vec3)
        self.device_body.displacements = wp.array(vertices - rest_vertices, wp.vec3)
        self.device_body.arm_weights = wp.array(overlap_weights, wp.float32)

    @cached_property
    def wrist_plane(self) -> np.ndarray:
        """The plane (normal, offset) across the left wrist at rest. It faces the shoulder."""
        left_arm = self.rest_vertices[self.arm_mask & (self.rest_vertices[:, 0] > 0)]
        normal = compute_principal_axis(left_arm)
        normal *= np.sign(normal[1])
        hand_length = HAND_LENGTH_FRACTION * self.rest_vertices[:, 1].max()
        return np.r_[normal, (left_arm @ normal).min() + hand_length]

    @cached_property
    def full_mesh(self) -> MeshTree:
        """The whole body as one closed mesh."""
        return MeshTree(self.vertices, self.faces, closed=True)

    def find_closest_points(
        self, points: np.ndarray, arm_mask: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the vertices (n, 3) and barycentric weights (n, 3) of the closest skin points.

        The arms are searched for the `points` (n, 3) in `arm_mask`, and the trunk for the others.
        """
        vertices = np.empty(points.shape, int)
        weights = np.empty(points.shape)
        for tree, mask in ((self._trunk_tree, ~arm_mask), (self._arm_tree, arm_mask)):
            vertices[mask], weights[mask] = tree.find_closest_points(points[mask])
        return vertices, weights
