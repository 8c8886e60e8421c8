"""Closing a hand. The skeleton has no finger joints, so the fingers are bent round a cylinder."""

from dataclasses import dataclass
from math import radians

import numpy as np


@dataclass(frozen=True)
class FistConfig:
    """The shape of a fist. The values were set by inspection."""

    knuckle_position: float = 0.5  # as a fraction of the distance from wrist to fingertip
    knuckle_half_width_m: float = 0.01  # of the band whose vertices locate the bone
    max_bend_radians: float = radians(215)  # of the longest finger
    min_radius_fraction: float = 0.1  # keeps the palm side from crossing the cylinder's axis
    spread_reduction: float = 0.35  # the fraction of their lateral spread that the fingers lose


FIST_CONFIG = FistConfig()


def curl_fingers(hand: np.ndarray, wrist: np.ndarray, closure: float) -> np.ndarray:
    """Return the vertices (n, 3) of an open `hand` in the rest pose, closed towards a fist.

    `wrist` is the joint's position. `closure` must be above 0, and 1 gives a fist.
    """
    config = FIST_CONFIG
    axes = _compute_hand_axes(hand, wrist)
    distal, palmar, lateral = axes @ (hand - wrist).T
    knuckle_distance = config.knuckle_position * distal.max()
    arc_lengths = (distal - knuckle_distance).clip(0)
    bone_radius = (distal.max() - knuckle_distance) / (config.max_bend_radians * closure)
    bone_offset = np.median(palmar[np.abs(distal - knuckle_distance) < config.knuckle_half_width_m])
    radii = (bone_radius + bone_offset - palmar).clip(config.min_radius_fraction * bone_radius)
    angles = arc_lengths / bone_radius
    contraction = config.spread_reduction * closure * (distal / knuckle_distance).clip(0, 1)
    displacements = np.c_[
        radii * np.sin(angles) - arc_lengths,
        radii * (1 - np.cos(angles)),
        -contraction * (lateral - np.median(lateral)),
    ]
    return hand + displacements @ axes


def _compute_hand_axes(hand: np.ndarray, wrist: np.ndarray) -> np.ndarray:
    """Return the unit distal, palmar and lateral directions as the rows of a (3, 3) matrix."""
    width_axis = np.linalg.eigh(np.cov(hand.T))[1][:, 1]
    distal = hand.mean(0) - wrist
    distal /= np.linalg.norm(distal)
    palmar = np.cross(distal, width_axis)
    palmar *= -np.sign(palmar[1]) / np.linalg.norm(palmar)  # At rest, the palm faces downwards.
    return np.array([distal, palmar, np.cross(distal, palmar)])
