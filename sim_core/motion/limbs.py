"""Candidates for a limb in an unknown skeleton: two rigid, nearly straight segments in a chain.

A segment may span several bones, so twist bones are interior points of a segment. Costs are in
units of a squared standard deviation, and lower is better.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sim_core.motion.bvh import Capture


@dataclass(frozen=True)
class LimbSearchConfig:
    """Limits and costs of limb candidates. All are dimensionless, and were set by inspection."""

    sampled_frame_count: int = 32
    # A bone counts as having no length below this fraction of this quantile of all bones' lengths.
    min_bone_fraction: float = 0.005
    reference_bone_quantile: float = 0.9

    max_segment_bones: int = 8
    max_segment_cost: float = 8
    straightness_scale: float = 0.015  # of the path's relative excess over the segment's length
    rigidity_scale: float = 0.015  # of the relative standard deviation of the segment's length
    mobility_scale: float = 0.1  # of the standard deviation of a bone's local direction
    mobility_reward: float = 2

    max_limb_count: int = 1000
    # The ratio of the lower segment's length to the upper one's has a log-normal prior.
    length_ratio_limits: tuple[float, float] = (0.3, 2)
    typical_length_ratio: float = 0.85
    length_ratio_log_deviation: float = 0.45
    length_reward: float = 5.0  # per unit of log length; it prefers a whole limb to a part of it
    proximal_bend_reward: float = 2


LIMB_SEARCH_CONFIG = LimbSearchConfig()


@dataclass(frozen=True)
class Skeleton:
    """A capture's nodes in sampled frames, with each zero-length bone merged into its parent."""

    node_indices: np.ndarray  # (joints,), the first node of each joint
    parents: np.ndarray  # (joints,), -1 for a root
    names: list[list[str]]  # the names of each joint's nodes
    positions: np.ndarray  # (joints, frames, 3)
    parent_rotations: np.ndarray  # (joints, frames, 3, 3), of the bone that ends at each joint
    is_ancestor: np.ndarray  # (joints, joints), true on the diagonal too
    tip_directions: np.ndarray  # (joints, frames, 3), to the farthest descendant; zero for a leaf


@dataclass(frozen=True)
class Limbs:
    joints: np.ndarray  # (limbs, 3): the proximal, middle and distal joint
    lengths: np.ndarray  # (limbs, 2)
    costs: np.ndarray  # (limbs,)
    distal_bends: np.ndarray  # (limbs,), from 0 to 1; a foot gives about 1


def normalize_vectors(vectors: np.ndarray) -> np.ndarray:
    """Return unit vectors along the last axis. A zero vector stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)


def sample_skeleton(capture: Capture) -> Skeleton:
    """Return the skeleton in frames that span all of `capture`, whatever duration is played."""
    config = LIMB_SEARCH_CONFIG
    frames = np.linspace(1, len(capture.values) - 1, config.sampled_frame_count)
    positions, rotations = capture.compute_transforms(np.unique(frames.astype(int)))
    node_parents = np.array([node.parent for node in capture.nodes])
    is_root = node_parents < 0
    lengths = np.linalg.norm(positions - positions[node_parents], axis=2).max(1)
    lengths[is_root] = 0
    min_length = config.min_bone_fraction * np.quantile(lengths, config.reference_bone_quantile)
    is_joint = is_root | (lengths > min_length)
    joint_indices = np.cumsum(is_joint) - 1
    names = defaultdict(list)
    for index, node in enumerate(capture.nodes):
        if not is_joint[index]:
            joint_indices[index] = joint_indices[node.parent]
        names[joint_indices[index]].append(node.name)

    parents = np.where(is_root, -1, joint_indices[node_parents])[is_joint]
    positions = positions[is_joint]
    is_ancestor = np.eye(len(parents), dtype=bool)
    for joint in np.flatnonzero(parents >= 0)[::-1]:
        is_ancestor[parents[joint]] |= is_ancestor[joint]
    tips = []
    for position, is_descendant in zip(positions[:, 0], is_ancestor, strict=True):
        distances = np.linalg.norm(positions[:, 0] - position, axis=1)
        tips.append(np.where(is_descendant, distances + 1, 0).argmax())
    return Skeleton(
        node_indices=np.flatnonzero(is_joint),
        parents=parents,
        names=list(names.values()),
        positions=positions,
        parent_rotations=rotations[node_parents[is_joint]],
        is_ancestor=is_ancestor,
        tip_directions=normalize_vectors(positions[tips] - positions),
    )


def find_limbs(skeleton: Skeleton) -> Limbs:
    """Return the candidates of lowest cost, up to `max_limb_count` of them."""
    config = LIMB_SEARCH_CONFIG
    starts, ends, lengths, segment_costs = _find_segments(skeleton)
    positions = skeleton.positions
    directions = normalize_vectors(positions[ends] - positions[starts])
    # A twist bone keeps its direction in its parent's frame. A hip, knee or elbow does not.
    mobilities = _measure_mobility(skeleton, starts, directions) / config.mobility_scale
    segment_costs -= config.mobility_reward * np.minimum(mobilities, 1)

    upper, lower = _chain_segments(starts, ends, lengths)
    incoming_directions = normalize_vectors(positions - positions[skeleton.parents])
    proximal_bends = _measure_bends(incoming_directions[starts], directions)[upper]
    log_ratios = np.log(lengths[lower] / lengths[upper] / config.typical_length_ratio)
    costs = (
        segment_costs[upper]
        + segment_costs[lower]
        + (log_ratios / config.length_ratio_log_deviation) ** 2
        - config.length_reward * np.log(lengths[upper] + lengths[lower])
        - config.proximal_bend_reward * proximal_bends
    )
    best = np.argsort(costs, kind="stable")[: config.max_limb_count]
    upper = upper[best]
    lower = lower[best]
    return Limbs(
        joints=np.c_[starts[upper], ends[upper], ends[lower]],
        lengths=np.c_[lengths[upper], lengths[lower]],
        costs=costs[best] - _measure_bends(directions[upper], directions[lower]),
        distal_bends=_measure_bends(directions[lower], skeleton.tip_directions[ends[lower]]),
    )


def _find_segments(skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the start joints, end joints, lengths and costs of rigid, nearly straight chains.

    Each joint ends a chain that grows towards the root by one bone in each iteration.
    """
    config = LIMB_SEARCH_CONFIG
    positions = skeleton.positions
    parents = skeleton.parents
    bones = positions - positions[parents]
    bone_lengths = np.linalg.norm(bones, axis=2).mean(1)
    ends = starts = np.arange(len(parents))
    path_lengths = np.zeros(len(parents))
    batches = []
    for _ in range(config.max_segment_bones):
        has_parent = parents[starts] >= 0
        first_bones = starts[has_parent]
        starts = parents[first_bones]
        ends = ends[has_parent]
        path_lengths = path_lengths[has_parent] + bone_lengths[first_bones]
        distances = np.linalg.norm(positions[ends] - positions[starts], axis=2).clip(1e-30)
        lengths = distances.mean(1)
        flexion = _measure_mobility(skeleton, first_bones, normalize_vectors(bones[ends]))
        costs = (
            (path_lengths / lengths - 1) / config.straightness_scale
            + distances.std(1) / lengths / config.rigidity_scale
            + np.where(first_bones != ends, (flexion / config.mobility_scale) ** 2, 0)
        )
        is_accepted = costs < config.max_segment_cost
        batches.append([array[is_accepted] for array in (starts, ends, lengths, costs)])
    starts, ends, lengths, costs = (np.concatenate(arrays) for arrays in zip(*batches, strict=True))
    return starts, ends, lengths, costs


def _chain_segments(
    starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the upper and lower indices of the consecutive segments that have similar lengths."""
    min_ratio, max_ratio = LIMB_SEARCH_CONFIG.length_ratio_limits
    segments_by_start = defaultdict(list)
    for segment, start in enumerate(starts.tolist()):
        segments_by_start[start].append(segment)
    length_list = lengths.tolist()
    chains = [
        (upper, lower)
        for upper, end in enumerate(ends.tolist())
        for lower in segments_by_start[end]
        if min_ratio < length_list[lower] / length_list[upper] < max_ratio
    ]
    upper_indices, lower_indices = np.array(chains, int).reshape(-1, 2).T
    return upper_indices, lower_indices


def _measure_mobility(skeleton: Skeleton, joints: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return the spread of unit `directions` (n, frames, 3) relative to the bones into `joints`."""
    local_directions = (directions[:, :, None] @ skeleton.parent_rotations[joints])[:, :, 0]
    return np.linalg.norm(local_directions.std(1), axis=1)


def _measure_bends(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the mean bend (n,) between unit vectors (n, frames, 3), from 0 to 1 at 45 degrees.

    It is 0 where they are parallel, and where `second` is zero.
    """
    versines = (second * (second - first)).sum(2).mean(1)
    return np.minimum(versines / (1 - np.cos(np.pi / 4)), 1)
