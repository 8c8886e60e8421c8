"""Finding where a posed body's arms come near its trunk, or one leg near the other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from sim_core.body.model import load_body_template

MAX_TRUNK_ARM_WEIGHT = 0.02  # A vertex with a lower skinning weight for the arms is not on an arm.


@dataclass(frozen=True)
class CollisionConfig:
    """Set by inspection. The clearances leave space for cloth."""

    hand_clearance_m: float = 0.022  # between a hand or forearm and the trunk
    upper_arm_clearance_m: float = 0.01
    leg_clearance_m: float = 0.015
    armpit_width_m: float = 0.09  # from the shoulder joint. The arm may touch the trunk there.
    leg_height_fraction: float = 0.4  # of the body's height. The thighs may touch above it.
    # One limb vertex is used in each cube of this size, or fingers and toes would dominate.
    sample_spacing_m: float = 0.03
    search_radius_m: float = 0.12


COLLISION_CONFIG = CollisionConfig()


class LimbContacts(NamedTuple):
    """Pairs of vertices. Each limb vertex is to stay off the tangent plane of its obstacle."""

    limb_vertices: np.ndarray  # (n,)
    obstacle_vertices: np.ndarray  # (n,)
    normals: np.ndarray  # (n, 3), at the obstacles
    clearances_m: np.ndarray  # (n,)


def find_limb_contacts(
    rest_points: np.ndarray, vertices: np.ndarray, normals: np.ndarray, height_m: float
) -> LimbContacts:
    """Return the contacts of the posed `vertices` (n, 3), which have `normals` (n, 3).

    `rest_points` has the same vertices in the rest pose, followed by the body's landmarks.
    """
    config = COLLISION_CONFIG
    template = load_body_template()
    x, y, _ = rest_points[: len(vertices)].T
    is_head = template.sum_joint_weights("head") >= 0.5
    trunk = (template.arm_weights < MAX_TRUNK_ARM_WEIGHT) & ~is_head
    forearms = template.sum_joint_weights("elbow", "wrist") > 0.1
    shoulder_x = rest_points[template.landmarks["shoulder_left"], 0]
    beyond_armpits = np.abs(x) > shoulder_x + config.armpit_width_m
    upper_arms = (template.sum_joint_weights("shoulder") > 0.9) & beyond_armpits
    legs = y < config.leg_height_fraction * height_m

    def find_contacts(limb: np.ndarray, obstacle: np.ndarray, clearance_m: float) -> LimbContacts:
        samples = np.flatnonzero(limb)
        cells = rest_points[samples] // config.sample_spacing_m
        samples = samples[np.unique(cells, axis=0, return_index=True)[1]]
        candidates = np.flatnonzero(obstacle)
        distances, nearest = KDTree(vertices[candidates]).query(
            vertices[samples], distance_upper_bound=config.search_radius_m
        )
        in_range = np.isfinite(distances)
        samples = samples[in_range]
        obstacles = candidates[nearest[in_range]]
        # A sample that lies beside the obstacle, and not over it, is not constrained by its plane.
        heights = ((vertices[samples] - vertices[obstacles]) * normals[obstacles]).sum(1)
        is_over = np.abs(heights) > 0.5 * distances[in_range] - 0.01
        obstacles = obstacles[is_over]
        clearances_m = np.full(len(obstacles), clearance_m)
        return LimbContacts(samples[is_over], obstacles, normals[obstacles], clearances_m)

    groups = [
        find_contacts(forearms, trunk, config.hand_clearance_m),
        find_contacts(upper_arms, trunk, config.upper_arm_clearance_m),
        find_contacts(legs & (x > 0), legs & (x <= 0), config.leg_clearance_m),
    ]
    return LimbContacts(*(np.concatenate(arrays) for arrays in zip(*groups, strict=True)))
