"""The body's mesh, for any height, shape and pose."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from schemas.body import JOINTS, SHAPE_COUNT, Figure, Pose
from sim_core.body.hand_pose import curl_fingers
from sim_core.body.packing import unpack_mesh
from sim_core.body.skeleton import (
    JOINT_INDICES,
    compute_joint_transforms,
    get_rotation_vectors,
    skin_points,
)

TEMPLATE_PATH = Path(__file__).with_name("body.npz")
MAX_SHAPE_COEFFICIENT = 8  # in standard deviations; the bound on a fitted shape
# A vertex of another mesh takes its skinning weights from this many vertices, by inverse distance.
TRANSFER_NEIGHBOR_COUNT = 4
TRANSFER_DISTANCE_OFFSET_M = 1e-4
MIN_HAND_CLOSURE = 0.01  # A hand that is closed less is left open.


@dataclass(frozen=True)
class BodyTemplate:
    """The shape space, at a height of one. Its points are the vertices, then the joints."""

    mean: np.ndarray  # (points, 3)
    basis: np.ndarray  # (shapes, points, 3); empty for a user's mesh
    weights: np.ndarray  # (points, joints), for skinning
    faces: np.ndarray  # (faces, 3)
    landmarks: dict[str, int]  # point indices by name, joints included

    def sum_joint_weights(self, *prefixes: str) -> np.ndarray:
        """Return each vertex's total skinning weight for the joints with these name `prefixes`."""
        columns = [index for name, index in JOINT_INDICES.items() if name.startswith(prefixes)]
        return self.weights[: -len(JOINTS), columns].sum(1)

    @cached_property
    def arm_weights(self) -> np.ndarray:
        return self.sum_joint_weights("shoulder", "elbow", "wrist")


@cache
def load_body_template() -> BodyTemplate:
    """Return the template that the package ships. `dressagent-train body` builds its file."""
    data = np.load(TEMPLATE_PATH)
    vertex_weights = data["weights"]
    weights = np.r_[vertex_weights, np.eye(len(JOINTS))]
    landmarks = dict(zip(data["landmark_names"].tolist(), data["landmarks"].tolist(), strict=True))
    landmarks |= {name: len(vertex_weights) + index for name, index in JOINT_INDICES.items()}
    return BodyTemplate(
        mean=data["mean"].astype(float),
        basis=data["basis"].astype(float),
        weights=weights / weights.sum(1, keepdims=True),
        faces=data["faces"].astype(np.int32),
        landmarks=landmarks,
    )


@dataclass(frozen=True)
class Body:
    """A template's `points` (points, 3) for one person, in metres. `body[name]` is a landmark."""

    points: np.ndarray
    template: BodyTemplate

    @classmethod
    def from_figure(cls, figure: Figure) -> Body:
        """Return the rest pose: standing on y = 0, facing +Z, with straight arms at 45 degrees.

        A figure that holds a mesh gives that mesh, in the stance in which it was supplied.
        """
        template = load_body_template()
        shape = np.pad(figure.shape, (0, SHAPE_COUNT - len(figure.shape)))
        points = template.mean + np.tensordot(shape, template.basis, 1)
        points[:, 1] -= points[:, 1].min()
        body = cls(points * figure.height / 100 / points[:, 1].max(), template)
        if figure.mesh is None:
            return body
        return body.apply_pose(figure.stance or Pose()).transfer_skeleton(*unpack_mesh(figure.mesh))

    @property
    def vertices(self) -> np.ndarray:
        return self.points[: -len(JOINTS)]

    @property
    def joints(self) -> np.ndarray:
        return self.points[-len(JOINTS) :]

    @property
    def faces(self) -> np.ndarray:
        return self.template.faces

    def __getitem__(self, landmark: str) -> np.ndarray:
        return self.points[self.template.landmarks[landmark]]

    def transfer_skeleton(self, vertices: np.ndarray, faces: np.ndarray) -> Body:
        """Return another mesh with this body's joints, and its nearest weights and landmarks."""
        template = self.template
        distances, neighbors = KDTree(self.vertices).query(vertices, TRANSFER_NEIGHBOR_COUNT)
        inverse_distances = 1 / (distances + TRANSFER_DISTANCE_OFFSET_M)
        blend_weights = inverse_distances / inverse_distances.sum(1, keepdims=True)
        vertex_weights = np.einsum("nk,nkj->nj", blend_weights, template.weights[neighbors])
        points = np.r_[vertices, self.joints]
        _, landmark_indices = KDTree(points).query(self.points[list(template.landmarks.values())])
        mesh_template = BodyTemplate(
            mean=points,
            basis=np.empty((0, *points.shape)),
            weights=np.r_[vertex_weights, np.eye(len(JOINTS))],
            faces=faces,
            landmarks=dict(zip(template.landmarks, landmark_indices.tolist(), strict=True)),
        )
        return Body(points, mesh_template)

    def apply_pose(self, pose: Pose, fraction: float = 1.0) -> Body:
        """Return this body, which must be at rest, moved `fraction` of the way to `pose`."""
        transforms = compute_joint_transforms(self.joints, fraction * get_rotation_vectors(pose))
        points = self.close_hands((fraction * pose.fists[0], fraction * pose.fists[1]))
        points = skin_points(points, self.template.weights, transforms)
        return Body(points + fraction * np.array(pose.shift), self.template)

    def close_hands(self, closures: tuple[float, float]) -> np.ndarray:
        """Return this resting body's points, with the left and right hands closed by `closures`.

        The hands of a user's mesh may have any pose, so they are left as they are.
        """
        points = self.points.copy()
        is_user_mesh = len(self.template.basis) == 0
        if is_user_mesh:
            return points
        for wrist, closure in zip(("wrist_left", "wrist_right"), closures, strict=True):
            if closure > MIN_HAND_CLOSURE:
                hand = np.flatnonzero(self.template.sum_joint_weights(wrist) > 0.5)
                points[hand] = curl_fingers(
                    points[hand], self.joints[JOINT_INDICES[wrist]], closure
                )
        return points
