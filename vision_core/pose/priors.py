"""Priors on standing and seated poses: degrees of freedom, and residuals for unlikely stances."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from schemas.body import JOINTS, Vector
from schemas.perception import KEYPOINTS
from sim_core.body.skeleton import JOINT_INDICES
from vision_core.perception.keypoints import (
    ANKLES,
    ELBOWS,
    HIPS,
    KEYPOINT_CONFIDENCE,
    KEYPOINT_DEPTH,
    KEYPOINT_XY,
    KNEES,
    MIN_KEYPOINT_CONFIDENCE,
    SHOULDERS,
    WRISTS,
)

X_AXIS = (1.0, 0.0, 0.0)  # toward the wearer's left
Y_AXIS = (0.0, 1.0, 0.0)  # up
Z_AXIS = (0.0, 0.0, 1.0)  # forward
ARM_AXIS = (0.707, -0.707, 0.0)  # along the left arm in the rest pose
ELBOW_AXIS = (-0.707, -0.707, 0.0)  # the left elbow's hinge

# The parser puts ears and hips nearer the midline than the mesh has them, by these fractions of
# the distance to the opposite keypoint. It also overstates depths.
_INSET_BY_BODY_PART = {"ear": 0.12, "hip": 0.07}
KEYPOINT_INSETS = np.array([_INSET_BY_BODY_PART.get(name.split("_")[0], 0) for name in KEYPOINTS])
DEPTH_SCALE = 0.7  # true depth over predicted depth


@dataclass(frozen=True)
class StancePriors:
    """Set by inspection. A `sigma` divides an error, and a `loss_scale` is in sigmas."""

    # A person is seated if the knees are less than this many torso lengths below the hips.
    seated_knee_drop: float = 0.25
    seated_knee_drop_per_m: float = 3.0  # added for each meter that the knees are nearer
    balance_sigma_m: float = 0.015  # The ankles are expected one sigma behind the hips.
    balance_loss_scale: float = 5.0
    foot_height_sigma_m: float = 0.025
    foot_height_loss_scale: float = 2.0
    # The wrists stay in front of a surface that starts behind the hips and bulges at the belly.
    belly_depth_m: float = 0.19
    belly_half_width_m: float = 0.21
    max_wrist_setback_m: float = 0.05
    wrist_sigma_m: float = 0.02
    wrist_loss_scale: float = 4.0
    # The forearms stay outside an elliptic cylinder.
    trunk_half_width_m: float = 0.18
    trunk_half_depth_m: float = 0.15
    trunk_sigma: float = 0.04  # of the ellipse's radius
    min_shin_distance_m: float = 0.11
    shin_sigma_m: float = 0.01


STANCE_PRIORS = StancePriors()
LIMB_SAMPLE_FRACTIONS = np.array([0, 0.35, 0.7])  # of the way down a forearm or a shin


class DegreeOfFreedom(NamedTuple):
    """A joint's rotation about one axis, with its Gaussian prior and its limits in degrees."""

    joint: str
    axis: Vector
    mean: float
    sigma: float
    low: float = -180
    high: float = 180


# The means, sigmas and limits below are set by inspection. The spine's sigmas are about X, Y and Z.
# They hold the trunk upright, because one photo hardly shows a lean toward the camera.
_SPINE_SIGMAS = {
    "pelvis": (2, 0, 4),  # The pelvis has no yaw of its own: that is the whole body's.
    "lumbar": (3, 6, 4),
    "ribs": (2, 6, 3),
    "chest": (2, 5, 3),
    "neck": (6, 12, 6),
    "head": (8, 22, 7),
}
_SPINE_FREEDOMS = [
    DegreeOfFreedom(joint, axis, 0, sigma)
    for joint, sigmas in _SPINE_SIGMAS.items()
    for axis, sigma in zip((X_AXIS, Y_AXIS, Z_AXIS), sigmas, strict=True)
    if sigma
]
_LEFT_LIMB_FREEDOMS = [
    DegreeOfFreedom("clavicle", Y_AXIS, 0, 5),
    DegreeOfFreedom("clavicle", Z_AXIS, -3, 5),
    DegreeOfFreedom("shoulder", Z_AXIS, -31, 20, -55, 130),
    DegreeOfFreedom("shoulder", X_AXIS, 0, 15),
    DegreeOfFreedom("shoulder", ARM_AXIS, 0, 35),
    DegreeOfFreedom("elbow", ELBOW_AXIS, 20, 35, 0, 145),
    DegreeOfFreedom("elbow", Z_AXIS, 0, 8),
    DegreeOfFreedom("hip", X_AXIS, 0, 12, -125, 35),
    DegreeOfFreedom("hip", Y_AXIS, 0, 10),
    DegreeOfFreedom("hip", Z_AXIS, -4, 10),
    DegreeOfFreedom("knee", X_AXIS, 4, 12, -3, 145),
    DegreeOfFreedom("knee", Z_AXIS, 0, 3),
    DegreeOfFreedom("ankle", X_AXIS, 8, 15, -25, 50),
    DegreeOfFreedom("ankle", Y_AXIS, 5, 18),
]
_SEATED_OVERRIDES = {("hip", X_AXIS): -72, ("knee", X_AXIS): 78}


def _assign_side(freedom: DegreeOfFreedom, side: str) -> DegreeOfFreedom:
    """Return a left limb's `freedom` for the joint on `side`, with a mirrored axis on the right."""
    x, y, z = freedom.axis
    axis = (x, y, z) if side == "left" else (x, -y, -z)
    return freedom._replace(joint=f"{freedom.joint}_{side}", axis=axis)


DEGREES_OF_FREEDOM = [
    *_SPINE_FREEDOMS,
    *(_assign_side(freedom, "left") for freedom in _LEFT_LIMB_FREEDOMS),
    *(_assign_side(freedom, "right") for freedom in _LEFT_LIMB_FREEDOMS),
]
STANDING_ANGLES, ANGLE_SIGMAS, MIN_ANGLES, MAX_ANGLES = np.array(
    [(freedom.mean, freedom.sigma, freedom.low, freedom.high) for freedom in DEGREES_OF_FREEDOM]
).T
SEATED_ANGLES = np.array(
    [
        _SEATED_OVERRIDES.get((freedom.joint.split("_")[0], freedom.axis), freedom.mean)
        for freedom in DEGREES_OF_FREEDOM
    ]
)
# (degrees of freedom, joints, 3): the rotation vectors for one radian of each angle.
_ROTATION_BASIS = np.array(
    [
        np.outer(np.eye(len(JOINTS))[JOINT_INDICES[freedom.joint]], freedom.axis)
        for freedom in DEGREES_OF_FREEDOM
    ]
)


def is_seated(keypoints: np.ndarray) -> bool:
    """Return whether both knees are in view, and are high and near enough for a seated person."""
    if not (keypoints[KNEES, KEYPOINT_CONFIDENCE] > MIN_KEYPOINT_CONFIDENCE).all():
        return False
    positions = keypoints[:, KEYPOINT_XY]
    spine = (positions[HIPS] - positions[SHOULDERS]).mean(0)
    knee_drops = (positions[KNEES] - positions[HIPS]) @ spine
    knee_lead_m = (keypoints[HIPS, KEYPOINT_DEPTH] - keypoints[KNEES, KEYPOINT_DEPTH]).min()
    max_drop = STANCE_PRIORS.seated_knee_drop + STANCE_PRIORS.seated_knee_drop_per_m * knee_lead_m
    return bool(knee_drops.max() < max_drop * (spine @ spine))


def to_rotation_vectors(angles: np.ndarray) -> np.ndarray:
    """Return rotation vectors (..., joints, 3) in radians for `angles` (..., k) in degrees."""
    return np.tensordot(np.radians(angles), _ROTATION_BASIS, 1)


def to_joint_angles(rotation_vectors: np.ndarray) -> np.ndarray:
    """Invert `to_rotation_vectors` for one pose. Rotations about other axes are lost."""
    basis = _ROTATION_BASIS.reshape(len(_ROTATION_BASIS), -1).T
    return np.degrees(np.linalg.lstsq(basis, rotation_vectors.ravel())[0])


def compute_stance_residuals(points: np.ndarray, seated: bool) -> list[np.ndarray]:
    """Return residuals (batch, k) for keypoints at `points` (batch, keypoints, 3).

    `points` are in meters from the hips, in the body's axes. The residuals are small if the weight
    is over the feet or the person is `seated`, both feet are on the floor, no hand is behind the
    back, and the limbs do not overlap.
    """
    priors = STANCE_PRIORS
    ankles = points[:, ANKLES]
    if seated:
        imbalance = np.zeros((len(points), 1))
    else:
        imbalance = ankles[..., 2].mean(1, keepdims=True) / priors.balance_sigma_m + 1
    foot_height_difference = np.diff(ankles[..., 1]) / priors.foot_height_sigma_m
    wrists = points[:, WRISTS]
    belly_profile = (1 - (wrists[..., 0] / priors.belly_half_width_m) ** 4).clip(0)
    min_wrist_z = priors.belly_depth_m * belly_profile - priors.max_wrist_setback_m
    wrist_setbacks = (min_wrist_z - wrists[..., 2]).clip(0) / priors.wrist_sigma_m
    return [
        apply_cauchy_loss(imbalance, priors.balance_loss_scale),
        apply_cauchy_loss(foot_height_difference, priors.foot_height_loss_scale),
        apply_cauchy_loss(wrist_setbacks, priors.wrist_loss_scale),
        *_compute_overlap_residuals(points),
    ]


def _compute_overlap_residuals(points: np.ndarray) -> list[np.ndarray]:
    """Return residuals for forearms inside the trunk, and for one shin inside the other.

    These coarse shapes keep limbs apart from the first iteration. Once one mesh is deep inside
    another, its vertices disagree on the direction out.
    """
    priors = STANCE_PRIORS
    fractions = LIMB_SAMPLE_FRACTIONS[:, None, None, None]
    trunk_center = 0.5 * points[:, SHOULDERS].mean(1, keepdims=True)
    forearms = (1 - fractions) * points[:, ELBOWS] + fractions * points[:, WRISTS] - trunk_center
    radii = np.hypot(
        forearms[..., 0] / priors.trunk_half_width_m, forearms[..., 2] / priors.trunk_half_depth_m
    )
    penetrations = (1 - radii).clip(0)
    shins = (1 - fractions) * points[:, KNEES] + fractions * points[:, ANKLES]
    shin_distances = np.linalg.norm(shins[:, :, 0] - shins[:, :, 1], axis=2).T
    return [
        np.hstack(list(penetrations)) / priors.trunk_sigma,
        (priors.min_shin_distance_m - shin_distances).clip(0) / priors.shin_sigma_m,
    ]


def apply_cauchy_loss(errors: np.ndarray, scale: float) -> np.ndarray:
    """Return residuals whose squares are the Cauchy loss, which discounts errors over `scale`."""
    return np.sign(errors) * scale * np.sqrt(np.log1p((errors / scale) ** 2))
