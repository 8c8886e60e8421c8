"""Identification of a humanoid's limb joints in a capture.

Limb candidates are paired by symmetry. The legs and arms are the two pairs that best match human
proportions. Names only add a bounded amount to the cost.
"""

import re
from dataclasses import dataclass

import numpy as np

from schemas.base import InputError
from sim_core.motion.bvh import Capture
from sim_core.motion.limbs import Limbs, Skeleton, find_limbs, normalize_vectors, sample_skeleton

ARM_JOINTS = ("shoulder", "elbow", "wrist")
LEG_JOINTS = ("hip", "knee", "ankle")
NAME_HINTS = {
    "shoulder": r"up(per)? ?arm|humerus|shldr|shoulder|(?<!fore )(?<!lo )(?<!lower )\barm\b",
    "elbow": r"elbow|(fore|lo|low|lower) ?arm|radius",
    "wrist": r"wrist|hand\b",
    "hip": r"up(per)? ?leg|thigh|femur|hip\b",
    "knee": r"knee|shin|calf|tibia|(lo|low|lower) ?leg",
    "ankle": r"ankle|foot",
}
AUXILIARY_NAME = r"twist|roll|skirt|dress|coat|cape|tail|hair|wing|\b(ik|pole|target)\b"
LEFT_NAME = r"left|\bl(\b|femur|tibia|thigh|shin)"
RIGHT_NAME = r"right|\br(\b|femur|tibia|thigh|shin)"
NOT_HUMANOID = (
    "its skeleton is not humanoid: {cause}. Export a whole person, with two arms and two legs."
)


@dataclass(frozen=True)
class Proportion:
    """A log-normal prior on a ratio of lengths, with hard limits."""

    minimum: float
    typical: float
    maximum: float
    log_deviation: float

    def compute_costs(self, ratios: np.ndarray) -> np.ndarray:
        costs = (np.log(ratios.clip(1e-9) / self.typical) / self.log_deviation) ** 2
        return np.where((self.minimum < ratios) & (ratios < self.maximum), costs, np.inf)


# These priors were set by inspection.
SHIN_TO_THIGH = Proportion(0.5, 1.05, 2, 0.3)
HIP_WIDTH_TO_LEG = Proportion(0.04, 0.22, 0.65, 0.45)
SHOULDER_WIDTH_TO_ARM = Proportion(0.2, 0.66, 1.6, 0.3)
ARM_TO_LEG = Proportion(0.35, 0.65, 1.4, 0.2)
TORSO_TO_LEG = Proportion(0.25, 0.6, 1.5, 0.25)
SHOULDER_WIDTH_TO_TORSO = Proportion(0.28, 0.7, 1.8, 0.4)


@dataclass(frozen=True)
class PairingConfig:
    """Dimensionless costs and limits in the choice of limbs. They were set by inspection."""

    auxiliary_name_cost: float = 0.5
    name_hint_reward: float = 1
    foot_reward: float = 3  # for a full bend at a leg's distal joint; an arm's gets 1
    max_leg_pair_count: int = 60
    max_arm_pair_count: int = 3000
    # Asymmetry is the sum of the absolute log ratios of two limbs' segment lengths.
    max_asymmetry: float = 0.35
    asymmetry_scale: float = 0.05
    width_deviation_scale: float = 0.02  # of a pair's width over time, relative to its length
    torso_frame_stride: int = 4
    # Alignment is the cosine between the hip axis and the shoulder axis, and tilt is the absolute
    # cosine between the hip axis and the spine.
    min_alignment: float = 0.3
    alignment_scale: float = 0.1
    max_tilt: float = 0.7
    tilt_scale: float = 0.2


@dataclass(frozen=True)
class RejectionConfig:
    """The tests that reject a skeleton as not humanoid. They were set by inspection."""

    max_similar_limbs: int = 4
    similar_length_tolerance: float = 0.02  # relative
    # Some frame must have at least this alignment, and at most this tilt at hips and shoulders.
    min_symmetric_alignment: float = 0.85
    max_symmetric_tilt: float = 0.25
    min_quadruped_arm_to_leg_ratio: float = 0.75
    min_quadruped_limb_cosine: float = 0.7  # between the arms and the legs
    max_quadruped_spine_cosine: float = 0.6  # between the legs and the spine


@dataclass(frozen=True)
class SideConfig:
    """The votes on which side is the left one. They were set by inspection."""

    name_weight: float = 1.5
    travel_weight: float = 0.2
    # The knees and the feet each have a weight of 1, which they reach at these mean sines.
    knee_flexion_scale: float = 0.1
    foot_pitch_scale: float = 0.3


PAIRING_CONFIG = PairingConfig()
REJECTION_CONFIG = RejectionConfig()
SIDE_CONFIG = SideConfig()


@dataclass(frozen=True)
class LimbPairs:
    """Candidates for a left and a right limb, sorted by cost."""

    joints: np.ndarray  # (pairs, 2, 3)
    lengths: np.ndarray  # (pairs,), of one limb
    widths: np.ndarray  # (pairs,), between the proximal joints
    costs: np.ndarray  # (pairs,)


def find_humanoid_joints(capture: Capture) -> dict[str, int]:
    """Return the node index of each limb joint, such as `knee_left`.

    Raise InputError if the skeleton is not humanoid.
    """
    config = PAIRING_CONFIG
    skeleton = sample_skeleton(capture)
    limbs = find_limbs(skeleton)
    leg_costs = limbs.costs + _compute_name_costs(skeleton, limbs, LEG_JOINTS)
    leg_costs -= config.foot_reward * limbs.distal_bends
    leg_costs += SHIN_TO_THIGH.compute_costs(limbs.lengths[:, 1] / limbs.lengths[:, 0])
    arm_costs = limbs.costs + _compute_name_costs(skeleton, limbs, ARM_JOINTS)
    arm_costs -= limbs.distal_bends
    legs, arms = _select_pairs(
        skeleton,
        _pair_limbs(skeleton, limbs, leg_costs, HIP_WIDTH_TO_LEG, config.max_leg_pair_count),
        _pair_limbs(skeleton, limbs, arm_costs, SHOULDER_WIDTH_TO_ARM, config.max_arm_pair_count),
    )

    rest_positions = capture.compute_rest_positions()[skeleton.node_indices, None]
    has_torso = _has_symmetric_torso(np.hstack([rest_positions, skeleton.positions]), legs, arms)
    max_count = REJECTION_CONFIG.max_similar_limbs
    if not has_torso or _count_similar_limbs(skeleton, limbs, legs[0]) > max_count:
        raise InputError(NOT_HUMANOID.format(cause="it has no distinct pairs of arms and legs"))
    if _is_quadruped(skeleton, rest_positions, legs, arms):
        raise InputError(NOT_HUMANOID.format(cause="it stands on all its limbs"))

    if _score_first_side_as_left(skeleton, legs, arms) < 0:
        legs, arms = legs[::-1], arms[::-1]
    node_indices = {}
    for names, pair in ((ARM_JOINTS, arms), (LEG_JOINTS, legs)):
        for side, joints in zip(("left", "right"), pair, strict=True):
            for name, joint in zip(names, joints, strict=True):
                node_indices[f"{name}_{side}"] = int(skeleton.node_indices[joint])
    return node_indices


def _has_name(skeleton: Skeleton, joint: int, pattern: str) -> bool:
    """Search the joint's names as lower-case words: `LeftForeArm_01` as `left fore arm`."""
    for name in skeleton.names[joint]:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
        if re.search(pattern, " ".join(words).lower()):
            return True
    return False


def _compute_name_costs(skeleton: Skeleton, limbs: Limbs, roles: tuple[str, ...]) -> np.ndarray:
    """Return each limb's cost (limbs,) by how well its joints' names suit the three `roles`."""
    costs = np.zeros(len(limbs.joints))
    for role, joints in zip(roles, limbs.joints.T, strict=True):
        for joint in np.unique(joints):
            if _has_name(skeleton, joint, AUXILIARY_NAME):
                costs[joints == joint] += PAIRING_CONFIG.auxiliary_name_cost
            elif _has_name(skeleton, joint, NAME_HINTS[role]):
                costs[joints == joint] -= PAIRING_CONFIG.name_hint_reward
    return costs


def _pair_limbs(
    skeleton: Skeleton, limbs: Limbs, limb_costs: np.ndarray, width: Proportion, max_count: int
) -> LimbPairs:
    """Return the `max_count` best pairs of limbs of similar lengths on separate branches."""
    config = PAIRING_CONFIG
    proximal = limbs.joints[:, 0]
    log_lengths = np.log(limbs.lengths)
    asymmetries = np.abs(log_lengths[:, None] - log_lengths).sum(2)
    is_nested = skeleton.is_ancestor[np.ix_(proximal, proximal)]
    is_pair = (asymmetries < config.max_asymmetry) & ~is_nested & ~is_nested.T
    first, second = np.nonzero(np.triu(is_pair))
    # Many limbs share a proximal joint, so distances are computed once for each pair of joints.
    joints, inverse = np.unique(proximal, return_inverse=True)
    means, deviations = np.zeros((2, len(joints), len(joints)))
    trajectories = skeleton.positions[joints]
    for index, trajectory in enumerate(trajectories):
        distances = np.linalg.norm(trajectories - trajectory, axis=2)
        means[index] = distances.mean(1)
        deviations[index] = distances.std(1)
    widths = means[inverse[first], inverse[second]]
    lengths = (limbs.lengths[first] + limbs.lengths[second]).sum(1) / 2
    costs = (
        limb_costs[first]
        + limb_costs[second]
        + asymmetries[first, second] / config.asymmetry_scale
        + width.compute_costs(widths / lengths)
        + deviations[inverse[first], inverse[second]] / lengths / config.width_deviation_scale
    )
    best = np.argsort(costs, kind="stable")[: min(max_count, np.isfinite(costs).sum())]
    return LimbPairs(
        limbs.joints[np.c_[first[best], second[best]]], lengths[best], widths[best], costs[best]
    )


def _select_pairs(
    skeleton: Skeleton, legs: LimbPairs, arms: LimbPairs
) -> tuple[np.ndarray, np.ndarray]:
    """Return the joints (2, 3) of the best legs and arms, with the same side first in both."""
    config = PAIRING_CONFIG
    shoulders = skeleton.positions[arms.joints[:, :, 0], :: config.torso_frame_stride]
    shoulder_centers = shoulders.mean(1)
    shoulder_axes = normalize_vectors(shoulders[:, 0] - shoulders[:, 1])
    best_cost = np.inf
    best_pairs = None
    for joints, length, cost in zip(legs.joints, legs.lengths, legs.costs, strict=True):
        hips = skeleton.positions[joints[:, 0], :: config.torso_frame_stride]
        hip_axis = normalize_vectors(hips[0] - hips[1])
        torsos = shoulder_centers - hips.mean(0)
        torso_lengths = np.linalg.norm(torsos, axis=2).mean(1).clip(1e-30)
        alignments = (shoulder_axes * hip_axis).sum(2).mean(1)
        tilts = np.abs((normalize_vectors(torsos) * hip_axis).sum(2)).mean(1)
        is_related = skeleton.is_ancestor[joints[:, 0]].any(0)
        is_related |= skeleton.is_ancestor[:, joints[:, 0]].any(1)
        costs = (
            cost
            + arms.costs
            + ARM_TO_LEG.compute_costs(arms.lengths / length)
            + TORSO_TO_LEG.compute_costs(torso_lengths / length)
            + SHOULDER_WIDTH_TO_TORSO.compute_costs(arms.widths / torso_lengths)
            + (1 - np.abs(alignments)) / config.alignment_scale
            + (tilts / config.tilt_scale) ** 2
        )
        costs[is_related[arms.joints[:, :, 0]].any(1)] = np.inf
        costs[np.abs(alignments) < config.min_alignment] = np.inf
        costs[tilts > config.max_tilt] = np.inf
        if costs.min(initial=np.inf) < best_cost:
            index = costs.argmin()
            best_cost = costs[index]
            arm_joints = arms.joints[index]
            best_pairs = (joints, arm_joints if alignments[index] > 0 else arm_joints[::-1])
    if best_pairs is None:
        raise InputError(NOT_HUMANOID.format(cause="it has no arms and legs in human proportions"))
    return best_pairs


def _count_similar_limbs(skeleton: Skeleton, limbs: Limbs, joints: np.ndarray) -> int:
    """Count the separate limbs with the lengths and joint count of the limb at `joints`."""
    index = (limbs.joints == joints).all(1).argmax()
    tolerance = REJECTION_CONFIG.similar_length_tolerance
    is_similar = np.isclose(limbs.lengths, limbs.lengths[index], rtol=tolerance, atol=0).all(1)
    joint_counts = skeleton.is_ancestor[limbs.joints[:, 0]].sum(1)
    proximal = np.unique(limbs.joints[is_similar & (joint_counts == joint_counts[index]), 0])
    is_outermost = skeleton.is_ancestor[np.ix_(proximal, proximal)].sum(0) == 1
    # A rig's FK, IK and deformation chains coincide, and count as one limb.
    positions = skeleton.positions[proximal[is_outermost], 0] / limbs.lengths[index].sum()
    return len(np.unique(positions.round(2), axis=0))


def _has_symmetric_torso(positions: np.ndarray, legs: np.ndarray, arms: np.ndarray) -> bool:
    """Return whether in some frame the hip and shoulder axes are parallel and across the spine."""
    hips = positions[legs[:, 0]]
    shoulders = positions[arms[:, 0]]
    axes = normalize_vectors(np.array([hips[0] - hips[1], shoulders[0] - shoulders[1]]))
    spine = normalize_vectors(shoulders.mean(0) - hips.mean(0))
    is_parallel = (axes[0] * axes[1]).sum(1) > REJECTION_CONFIG.min_symmetric_alignment
    tilts = np.abs((axes * spine).sum(2)).max(0)
    return bool((is_parallel & (tilts < REJECTION_CONFIG.max_symmetric_tilt)).any())


def _is_quadruped(
    skeleton: Skeleton, rest_positions: np.ndarray, legs: np.ndarray, arms: np.ndarray
) -> bool:
    """Return whether all four limbs are parallel and across the spine, in motion and at rest.

    A person who crawls is upright at rest.
    """
    config = REJECTION_CONFIG

    def compute_cosines(positions: np.ndarray) -> tuple[float, float]:
        hip, _, ankle = positions[legs.T]
        shoulder, _, wrist = positions[arms.T]
        leg, arm, spine = normalize_vectors(
            np.array([ankle - hip, wrist - shoulder, hip - shoulder])
        )
        return float((leg * spine).sum(-1).mean()), float((leg * arm).sum(-1).mean())

    def measure_length(pair: np.ndarray) -> float:
        return float(np.linalg.norm(np.diff(skeleton.positions[pair, 0], axis=1), axis=2).sum())

    leg_to_spine, leg_to_arm = compute_cosines(skeleton.positions)
    rest_leg_to_spine, _ = compute_cosines(rest_positions)
    return (
        measure_length(arms) > config.min_quadruped_arm_to_leg_ratio * measure_length(legs)
        and leg_to_arm > config.min_quadruped_limb_cosine
        and max(leg_to_spine, rest_leg_to_spine) < config.max_quadruped_spine_cosine
    )


def _score_first_side_as_left(skeleton: Skeleton, legs: np.ndarray, arms: np.ndarray) -> float:
    """Return a score that is positive if the first limb of each pair is the left one.

    Knees flex backwards, feet point forwards, and travel is usually forwards. Names outweigh any
    one of these, but not the knees and feet together.
    """
    config = SIDE_CONFIG
    hips, knees, ankles = skeleton.positions[legs.T]
    lateral_axis = normalize_vectors(hips[0] - hips[1])
    thighs = normalize_vectors(knees - hips)
    shins = normalize_vectors(ankles - knees)
    forward_axis = np.cross(thighs.mean(0), lateral_axis)
    knee_flexion = (np.cross(thighs, shins) * lateral_axis).sum(2).mean()
    foot_pitch = (np.cross(skeleton.tip_directions[legs[:, 2]], shins) * lateral_axis).sum(2).mean()
    travel = (np.diff(hips.mean(0), axis=0) * forward_axis[1:]).sum()
    thigh_length = np.linalg.norm(knees - hips, axis=2).mean()
    first_votes = _count_left_votes(skeleton, np.r_[legs[0], arms[0]])
    second_votes = _count_left_votes(skeleton, np.r_[legs[1], arms[1]])
    return float(
        config.name_weight * np.sign(first_votes - second_votes)
        + np.clip(knee_flexion / config.knee_flexion_scale, -1, 1)
        + np.clip(foot_pitch / config.foot_pitch_scale, -1, 1)
        + config.travel_weight * np.tanh(travel / thigh_length)
    )


def _count_left_votes(skeleton: Skeleton, joints: np.ndarray) -> int:
    """Return how many of `joints` are named as left, minus how many are named as right."""
    left_count = sum(_has_name(skeleton, joint, LEFT_NAME) for joint in joints)
    right_count = sum(_has_name(skeleton, joint, RIGHT_NAME) for joint in joints)
    return left_count - right_count
