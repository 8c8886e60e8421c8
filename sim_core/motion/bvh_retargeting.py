"""Retargeting of a BVH motion capture to a body.

Only the positions of its joints are used, so its rest pose, units and bone twist do not matter.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from schemas.base import InputError
from schemas.body import JOINTS, Pose
from sim_core.body.model import Body
from sim_core.body.skeleton import JOINT_INDICES, compose_rotations
from sim_core.motion.bvh import Capture, read_capture
from sim_core.motion.humanoid import ARM_JOINTS, LEG_JOINTS, find_humanoid_joints
from sim_core.motion.procedural import FRAME_RATE, create_grounded_poses

type Trajectories = dict[str, np.ndarray]  # positions (frames, 3), by joint name

SPINE_JOINTS = ("lumbar", "ribs", "chest")


@dataclass(frozen=True)
class RetargetingConfig:
    """Corrections to a captured pose. The values were set by inspection."""

    # An upper arm or a thigh that points downwards moves outwards by this fraction of its drop, so
    # that it does not penetrate the body.
    arm_spread: float = 0.2
    leg_spread: float = 0.08
    foot_leveling: float = 0.4  # the fraction of the shin's tilt that the ankle cancels


RETARGETING_CONFIG = RetargetingConfig()


def retarget_bvh(path: Path, body: Body, seconds: float) -> list[Pose]:
    """Return the poses of the file's first `seconds`, starting at the origin and facing +Z."""
    try:
        return _retarget_trajectories(_sample_trajectories(read_capture(path), seconds), body)
    except InputError as error:
        raise InputError(f"{path.name} cannot be played: {error}") from None


def _retarget_trajectories(captured: Trajectories, body: Body) -> list[Pose]:
    """Return the poses in which the trunk and the limb bones of `body` point as in `captured`."""
    rest = {name: body[name][None] for name in captured}
    captured = _align_trajectories(captured, rest)

    pelvis = _compute_trunk_rotation(captured, rest, "hip")
    chest = _compute_trunk_rotation(captured, rest, "shoulder")
    rotations = np.zeros((len(pelvis), len(JOINTS), 3))
    rotations[:, JOINT_INDICES["pelvis"]] = pelvis.as_rotvec()
    spine_rotation = compose_rotations(pelvis.inv(), chest).as_rotvec()
    for joint in SPINE_JOINTS:
        rotations[:, JOINT_INDICES[joint]] = spine_rotation / len(SPINE_JOINTS)

    config = RETARGETING_CONFIG
    for side, sign in (("left", 1), ("right", -1)):
        arm = [f"{joint}_{side}" for joint in ARM_JOINTS]
        leg = [f"{joint}_{side}" for joint in LEG_JOINTS]
        _retarget_limb(rotations, captured, rest, arm, chest, sign * config.arm_spread)
        shin = _retarget_limb(rotations, captured, rest, leg, pelvis, sign * config.leg_spread)
        leveling = _compute_swing(np.array([[0.0, 1.0, 0.0]]), shin.inv().apply((0, 1, 0)))
        rotations[:, JOINT_INDICES[f"ankle_{side}"]] = config.foot_leveling * leveling
    return create_grounded_poses(np.degrees(rotations), _compute_midpoint(captured, "hip"), body)


def _sample_trajectories(capture: Capture, seconds: float) -> Trajectories:
    """Return the limb joints' world positions at `FRAME_RATE`, in the capture's units."""
    output_frames = np.arange(round(seconds * FRAME_RATE) + 1)
    # The first frame is skipped, since it is often a T-pose that is no part of the motion.
    frame_indices = 1 + output_frames / (FRAME_RATE * capture.frame_time)
    frame_indices = frame_indices[frame_indices < len(capture.values)].astype(int)
    if len(frame_indices) < 2:
        raise InputError(
            f"it is too short: Frames is {len(capture.values)} and Frame Time is "
            f"{capture.frame_time:g}. Export at least {2 / FRAME_RATE:g} seconds after the first "
            "frame."
        )
    node_indices = find_humanoid_joints(capture)
    positions, _ = capture.compute_transforms(frame_indices)
    return {name: positions[index] for name, index in node_indices.items()}


def _align_trajectories(captured: Trajectories, rest: Trajectories) -> Trajectories:
    """Scale `captured` to the leg length of `rest`, and start it at the origin, facing +Z."""
    hip_centers = _compute_midpoint(captured, "hip")
    ankle_to_hip = (hip_centers - _compute_midpoint(captured, "ankle")).mean(0)
    up_axis = np.abs(ankle_to_hip).argmax()
    up = np.eye(3)[up_axis] * np.sign(ankle_to_hip[up_axis])
    scale = _measure_leg_length(rest) / max(_measure_leg_length(captured), 1e-30)
    initial_left = scale * (captured["hip_left"] - captured["hip_right"])[:1]
    alignment = _build_orientation(initial_left, up[None]).inv()
    return {
        name: scale * alignment.apply(positions - hip_centers[0])
        for name, positions in captured.items()
    }


def _compute_trunk_rotation(captured: Trajectories, rest: Trajectories, joint: str) -> Rotation:
    """Return each frame's world rotation of the trunk at the pair of hip or shoulder joints."""

    def compute_orientation(trajectories: Trajectories) -> Rotation:
        left = trajectories[f"{joint}_left"] - trajectories[f"{joint}_right"]
        up = _compute_midpoint(trajectories, "shoulder") - _compute_midpoint(trajectories, "hip")
        return _build_orientation(left, up)

    return compose_rotations(compute_orientation(captured), compute_orientation(rest).inv())


def _retarget_limb(
    rotations: np.ndarray,
    captured: Trajectories,
    rest: Trajectories,
    joints: list[str],
    parent_rotation: Rotation,
    spread: float,
) -> Rotation:
    """Write to `rotations` (frames, joints, 3) the swings that aim a limb's two bones as captured.

    `joints` name the limb's three joints, and `spread` is the first bone's offset along x for each
    unit that it points downwards. Return the world rotation of the second bone.
    """
    root, middle, tip = joints
    for start, end, bone_spread in ((root, middle, spread), (middle, tip, 0)):
        direction = parent_rotation.inv().apply(captured[end] - captured[start])
        direction[:, 0] -= bone_spread * direction[:, 1].clip(max=0)
        swing = _compute_swing(rest[end] - rest[start], direction)
        rotations[:, JOINT_INDICES[start]] = swing
        parent_rotation = compose_rotations(parent_rotation, Rotation.from_rotvec(swing))
    return parent_rotation


def _compute_midpoint(trajectories: Trajectories, joint: str) -> np.ndarray:
    return (trajectories[f"{joint}_left"] + trajectories[f"{joint}_right"]) / 2


def _measure_leg_length(trajectories: Trajectories) -> float:
    joints = np.array([trajectories[f"{joint}_left"][0] for joint in LEG_JOINTS])
    return float(np.linalg.norm(np.diff(joints, axis=0), axis=1).sum())


def _build_orientation(left: np.ndarray, up: np.ndarray) -> Rotation:
    """Return the rotations that take +Y to `up` (n, 3), and +X as near as possible to `left`."""
    forward = np.cross(left, up)
    axes = np.stack([np.cross(up, forward), up, forward], axis=2)
    lengths = np.linalg.norm(axes, axis=1, keepdims=True)
    degenerate_frames = np.flatnonzero(lengths.min((1, 2)) < 1e-12)
    if len(degenerate_frames):
        raise InputError(
            f"the torso has no defined orientation at {degenerate_frames[0] / FRAME_RATE:g} "
            "seconds. Remove those frames."
        )
    return Rotation.from_matrix(axes / lengths)


def _compute_swing(start: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the shortest rotation vectors (n, 3) from the direction `start` to each of `ends`."""
    axes = np.cross(start, ends)
    sines = np.linalg.norm(axes, axis=1, keepdims=True)
    cosines = (start * ends).sum(1, keepdims=True)
    return axes / (sines + 1e-12) * np.arctan2(sines, cosines)
