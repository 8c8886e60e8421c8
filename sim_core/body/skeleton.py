"""Forward kinematics and linear blend skinning. Leading axes are batch axes."""

from typing import cast

import numpy as np
from scipy.spatial.transform import Rotation

from schemas.body import JOINTS, Pose

# The index of each joint's parent, which precedes it. The root has -1.
JOINT_PARENTS = (-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 0, 17, 18)
JOINT_INDICES: dict[str, int] = {name: index for index, name in enumerate(JOINTS)}


def get_rotation_vectors(pose: Pose) -> np.ndarray:
    """Return the local rotation vectors (joints, 3) of `pose`, in radians."""
    return np.radians([pose.rotations.get(name, (0.0, 0.0, 0.0)) for name in JOINTS])


def compose_rotations(outer: Rotation, inner: Rotation) -> Rotation:
    """Return `outer * inner`, which SciPy annotates as possibly `NotImplemented`."""
    return cast(Rotation, outer * inner)


def compute_joint_transforms(joints: np.ndarray, rotation_vectors: np.ndarray) -> np.ndarray:
    """Return each joint's affine transform (..., joints, 3, 4) from the rest pose to the pose.

    `joints` are the rest positions, and `rotation_vectors` the local rotations in radians. Both
    are (..., joints, 3).
    """
    rotations = Rotation.from_rotvec(rotation_vectors.reshape(-1, 3)).as_matrix()
    rotations = rotations.reshape(*rotation_vectors.shape, 3)
    translations = joints[..., None] - rotations @ joints[..., None]
    transforms = np.concatenate([rotations, translations], axis=-1)
    for joint, parent in enumerate(JOINT_PARENTS[1:], 1):
        transforms[..., joint, :, :] = transforms[..., parent, :, :3] @ transforms[..., joint, :, :]
        transforms[..., joint, :, 3] += transforms[..., parent, :, 3]
    return transforms


def skin_points(points: np.ndarray, weights: np.ndarray, transforms: np.ndarray) -> np.ndarray:
    """Return `points` (..., n, 3) moved by the joints' `transforms` and `weights` (n, joints)."""
    flat_transforms = transforms.reshape(*transforms.shape[:-2], 12)
    blended = (weights @ flat_transforms).reshape(*points.shape, 4)
    return np.einsum("...ij,...j->...i", blended[..., :3], points) + blended[..., 3]


def subtract_stance(pose: Pose, stance: Pose | None) -> Pose:
    """Convert a `pose` of the template to one for a mesh whose rest pose is `stance`.

    The rotation vectors are subtracted, which is accurate for the small angles of a stance.
    """
    differences = get_rotation_vectors(pose) - get_rotation_vectors(stance or Pose())
    rotations = np.degrees(differences).round(2).tolist()
    return Pose(rotations=dict(zip(JOINTS, rotations, strict=True)), shift=pose.shift)
