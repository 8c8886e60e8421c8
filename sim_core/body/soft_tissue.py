"""Compression of the skin where a limb presses on the body, to leave space for cloth."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from sim_core.body.model import Body
from sim_core.mesh.geometry import build_neighbor_mean_matrix, compute_vertex_normals


@dataclass(frozen=True)
class SoftTissueConfig:
    """The response of the skin to contact. The values were set by inspection."""

    search_radius_m: float = 0.07
    max_depth_m: float = 0.03
    # The target gap between two points is `rest_gap_fraction` of their distance at rest beyond
    # `rest_gap_margin_m`, up to `max_gap_m`. Points within `min_rest_distance_m` are skipped.
    max_gap_m: float = 0.028
    rest_gap_fraction: float = 0.6
    rest_gap_margin_m: float = 0.015
    min_rest_distance_m: float = 0.03
    # The fraction of the missing gap that a surface supplies if the opposite one is soft too.
    soft_pair_fraction: float = 0.6
    # The response is full where the cosine between opposed normals exceeds the inverse of this.
    opposition_gain: float = 2.0
    direction_regularization: float = 0.2  # added to the norm of a difference of two normals
    smoothing_steps: int = 3
    displacement_gain: float = 1.3  # restores the depth that regularization and smoothing remove
    # A vertex is part of a hand if its skinning weight for the wrist is greater.
    min_hand_weight: float = 0.3
    rigid_vertex_stride: int = 4  # Hands, feet and heads are meshed densely, and are subsampled.


SOFT_TISSUE_CONFIG = SoftTissueConfig()


class SoftTissue:
    """The pairs of regions that can touch, on the body `rest` in its rest pose."""

    def __init__(self, rest: Body) -> None:
        config = SOFT_TISSUE_CONFIG
        template = rest.template
        vertex_count = len(rest.vertices)
        self._rest_vertices = rest.vertices
        self._neighbor_mean = build_neighbor_mean_matrix(vertex_count, rest.faces)

        # Hands, feet and heads press on other regions, but do not deform.
        is_hand = template.sum_joint_weights("wrist") > config.min_hand_weight
        is_rigid = is_hand | (template.sum_joint_weights("head", "ankle") > 0.5)
        self._is_soft = ~is_rigid
        is_sampled = self._is_soft | (np.arange(vertex_count) % config.rigid_vertex_stride == 0)

        is_arm = template.arm_weights > 0.5
        is_forearm = template.sum_joint_weights("elbow", "wrist") > 0.5
        is_leg = template.sum_joint_weights("hip", "knee", "ankle") > 0.5
        is_left = rest.vertices[:, 0] > 0
        mask_pairs = [
            (is_arm, ~is_arm),
            (is_leg & is_left, is_leg & ~is_left),
            (is_arm & is_forearm, is_arm & ~is_forearm),
        ]
        self._region_pairs = [
            (np.flatnonzero(first & is_sampled), np.flatnonzero(second & is_sampled))
            for first, second in mask_pairs
        ]

    def compress_contacts(self, posed: Body) -> Body:
        """Return the body `posed` with its skin indented wherever two regions press together."""
        config = SOFT_TISSUE_CONFIG
        vertices = posed.vertices
        normals = compute_vertex_normals(vertices, posed.faces)
        depths = np.zeros(len(vertices))
        directions = np.zeros(vertices.shape)
        for first, second in self._region_pairs:
            for region, opposite_region in ((first, second), (second, first)):
                indices, opposite_indices, contact_depths = self._find_contacts(
                    vertices, normals, region, opposite_region
                )
                depths[indices] = np.maximum(depths[indices], contact_depths)
                directions[indices] = normals[opposite_indices] - normals[indices]

        norms = np.linalg.norm(directions, axis=1, keepdims=True) + config.direction_regularization
        displacements = depths[:, None] * directions / norms
        for _ in range(config.smoothing_steps):
            displacements = np.where(self._is_soft[:, None], self._neighbor_mean @ displacements, 0)
        points = posed.points.copy()
        points[: len(vertices)] += config.displacement_gain * displacements
        return Body(points, posed.template)

    def _find_contacts(
        self,
        vertices: np.ndarray,
        normals: np.ndarray,
        region: np.ndarray,
        opposite_region: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the soft vertices of `region` that are near `opposite_region`.

        Return their indices, the index of each one's nearest opposite vertex, and the depth in
        metres by which each should be indented.
        """
        config = SOFT_TISSUE_CONFIG
        indices = region[self._is_soft[region]]
        distances, nearest = KDTree(vertices[opposite_region]).query(
            vertices[indices], distance_upper_bound=config.search_radius_m
        )
        is_near = distances < config.search_radius_m
        indices = indices[is_near]
        opposite = opposite_region[nearest[is_near]]

        offsets = vertices[indices] - vertices[opposite]
        signed_gaps = np.copysign(distances[is_near], (offsets * normals[opposite]).sum(1))
        rest_offsets = self._rest_vertices[indices] - self._rest_vertices[opposite]
        rest_distances = np.linalg.norm(rest_offsets, axis=1)
        target_gaps = np.minimum(
            config.max_gap_m, config.rest_gap_fraction * (rest_distances - config.rest_gap_margin_m)
        )
        cosines = (normals[indices] * normals[opposite]).sum(1)
        opposition = (-config.opposition_gain * cosines).clip(0, 1)
        fractions = np.where(self._is_soft[opposite], config.soft_pair_fraction, 1) * opposition
        fractions[rest_distances <= config.min_rest_distance_m] = 0
        depths = (fractions * (target_gaps - signed_gaps)).clip(0, config.max_depth_m)
        return indices, opposite, depths
