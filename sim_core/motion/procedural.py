"""The built-in motions, as a pose for each frame."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from schemas.body import BUILT_IN_MOTIONS, JOINTS, Pose
from sim_core.body.model import Body
from sim_core.body.skeleton import JOINT_INDICES

FRAME_RATE = 25  # per second
TURN_SECONDS = 4.0  # for one revolution
# The floor is put at this quantile of the body's lowest point, sampled at this stride of frames.
GROUND_QUANTILE = 0.3
GROUND_FRAME_STRIDE = 3


@dataclass(frozen=True)
class GaitConfig:
    """A walk cycle of two steps. Angles are in degrees. The values were set by inspection.

    Swing terms multiply a sine of the leg's phase. Lift terms multiply a pulse that peaks while the
    leg swings forwards.
    """

    cycle_seconds: float = 1.2
    cycle_length_ratio: float = 1.15  # the distance covered, over the height of the hip
    bounce_m: float = 0.012
    lift_phase_radians: float = 0.45
    turn_amplitude: float = 0.3  # of the steps in a turn, relative to a walk's
    hip_adduction: float = 2.5
    hip_swing: float = 17.0
    hip_lift: float = 14.0
    knee_flexion: float = 4.0
    knee_lift: float = 48.0
    ankle_swing: float = 6.0
    ankle_lift: float = 14.0
    arm_adduction: float = 29.0  # from the rest pose
    shoulder_swing: float = 11.0
    shoulder_yaw_ratio: float = 0.3  # of the swing
    elbow_flexion: float = 10.0
    elbow_swing: float = 6.0
    elbow_axis_component: float = 0.7  # The hinge is at 45 degrees to the x and y axes.
    torso_twist: float = 4.0


GAIT_CONFIG = GaitConfig()


def create_grounded_poses(rotations: np.ndarray, shifts: np.ndarray, body: Body) -> list[Pose]:
    """Return a pose for each frame, all moved vertically so that `body` stands on the floor.

    `rotations` (frames, joints, 3) are rotation vectors in degrees, and `shifts` (frames, 3) are
    translations in metres.
    """
    lowest_heights = [
        body.apply_pose(_create_pose(rotations[frame], shifts[frame])).vertices[:, 1].min()
        for frame in range(0, len(rotations), GROUND_FRAME_STRIDE)
    ]
    shifts = shifts - (0, np.quantile(lowest_heights, GROUND_QUANTILE), 0)
    return [_create_pose(*frame) for frame in zip(rotations, shifts, strict=True)]


def generate_walk(body: Body, seconds: float) -> list[Pose]:
    """Return the poses of a walk along +Z."""
    config = GAIT_CONFIG
    times = _compute_frame_times(seconds)
    cycle_length = config.cycle_length_ratio * body["hip_left"][1]
    shifts = np.zeros((len(times), 3))
    shifts[:, 1] = config.bounce_m * np.cos(4 * np.pi * times / config.cycle_seconds)
    shifts[:, 2] = cycle_length * times / config.cycle_seconds
    return create_grounded_poses(_compute_gait_rotations(times, 1.0), shifts, body)


def generate_turn(body: Body, seconds: float) -> list[Pose]:
    """Return the poses of small steps on the spot, with one revolution in `TURN_SECONDS`."""
    times = _compute_frame_times(seconds)
    rotations = _compute_gait_rotations(times, GAIT_CONFIG.turn_amplitude)
    revolutions = times / TURN_SECONDS
    # The sine term makes each revolution start and end with no angular velocity.
    yaw = 360 * revolutions - np.degrees(np.sin(2 * np.pi * revolutions))
    rotations[:, JOINT_INDICES["pelvis"], 1] = yaw
    return create_grounded_poses(rotations, np.zeros((len(times), 3)), body)


def _compute_frame_times(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * FRAME_RATE) + 1) / FRAME_RATE


def _create_pose(rotations: np.ndarray, shift: np.ndarray) -> Pose:
    rotations_by_joint = dict(zip(JOINTS, rotations.round(3).tolist(), strict=True))
    return Pose(rotations=rotations_by_joint, shift=tuple(shift.round(5).tolist()))


def _compute_gait_rotations(times: np.ndarray, amplitude: float) -> np.ndarray:
    """Return the rotation vectors (frames, joints, 3) in degrees of the walk cycle at `times`."""
    config = GAIT_CONFIG
    rotations = np.zeros((len(times), len(JOINTS), 3))
    cycle_phase = 2 * np.pi * times / config.cycle_seconds
    for side, sign, phase_offset in (("left", 1, 0.0), ("right", -1, np.pi)):
        hip, knee, ankle, shoulder, elbow = (
            JOINT_INDICES[f"{joint}_{side}"]
            for joint in ("hip", "knee", "ankle", "shoulder", "elbow")
        )
        phase = cycle_phase + phase_offset
        swing = amplitude * np.sin(phase)
        lift = amplitude * np.cos(phase + config.lift_phase_radians).clip(0) ** 2
        rotations[:, hip, 0] = -config.hip_swing * swing - config.hip_lift * lift
        rotations[:, hip, 2] = -config.hip_adduction * sign
        rotations[:, knee, 0] = config.knee_flexion + config.knee_lift * lift
        rotations[:, ankle, 0] = config.ankle_swing * swing - config.ankle_lift * lift
        shoulder_axis = (1, config.shoulder_yaw_ratio * sign, 0)
        rotations[:, shoulder] = np.outer(config.shoulder_swing * swing, shoulder_axis)
        rotations[:, shoulder, 2] = -config.arm_adduction * sign
        elbow_axis = (-config.elbow_axis_component, -config.elbow_axis_component * sign, 0)
        elbow_angles = config.elbow_flexion - config.elbow_swing * swing
        rotations[:, elbow] = np.outer(elbow_angles, elbow_axis)
    rotations[:, JOINT_INDICES["ribs"], 1] = config.torso_twist * amplitude * np.sin(cycle_phase)
    return rotations


MOTION_GENERATORS: dict[str, Callable[[Body, float], list[Pose]]] = dict(
    zip(BUILT_IN_MOTIONS, (generate_walk, generate_turn), strict=True)
)
