"""Draping of a single garment: sewing in the rest pose, posing, and warm restarts after edits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import block_diag

from garment_core.pattern import Pattern
from sim_core.draping.initial_placement import compute_initial_vertices
from sim_core.draping.layer_projection import project_inside_belt, project_under_blouse
from sim_core.draping.pins import create_solver
from sim_core.draping.schedules import POSING, QUALITY_SETTINGS, RESTART, SEWING, TRIAL_TIGHTENING
from sim_core.draping.warm_start import transfer_vertices
from sim_core.mesh.geometry import build_neighbor_mean_matrix, interpolate_barycentric
from sim_core.mesh.triangulation import triangulate_pattern
from sim_core.solver.collider import Collider
from sim_core.solver.solver import Drape

__all__ = ["restart"]


def simulate_rest_drape(
    pattern: Pattern,
    collider: Collider,
    seed: int = 0,
    closing_batch_count: int = SEWING.seam_closing.batch_count,
) -> Drape:
    """Return a coarse drape of `pattern` on `collider`, which must be in the rest pose.

    A coarse drape has the preview mesh spacing, and may contain intersections. `seed` selects the
    noise in the initial positions. The seams close over `closing_batch_count` solver batches.
    """
    cloth = triangulate_pattern(pattern, QUALITY_SETTINGS["preview"].spacing_m)
    drape = Drape(cloth, compute_initial_vertices(cloth, collider, seed))
    solver = create_solver([drape], collider)
    for batch_number in range(1, closing_batch_count + 1):
        blend = batch_number / closing_batch_count
        solver.run_batches(replace(SEWING.seam_closing.phase, rest_length_blend=blend), 1)
    SEWING.seam_relaxation.run_on(solver)

    if cloth.has_belt:
        for _ in range(SEWING.projection_count):
            current = replace(drape, vertices=solver.garment_vertices[0])
            solver.reset_positions(project_inside_belt(current), collider)
            SEWING.after_projection.run_on(solver)
    if cloth.blouse_depth_m.any():
        for _ in range(SEWING.projection_count):
            current = replace(drape, vertices=solver.garment_vertices[0])
            solver.reset_positions(project_under_blouse(current, collider), collider)
            SEWING.after_projection.run_on(solver)

    SEWING.falling.run_on(solver)
    is_settled = SEWING.settling.run_on(solver)
    return replace(drape, vertices=solver.garment_vertices[0], is_settled=is_settled)


class SkinFollower:
    """Computes how the cloth of `drapes` moves with the skin beneath it.

    Its arrays cover the vertices of all the drapes, concatenated in order.
    """

    def __init__(self, drapes: Sequence[Drape]) -> None:
        cloths = [drape.cloth for drape in drapes]
        self._arm_mask = np.concatenate([cloth.arm_mask for cloth in cloths])
        self._neighbor_mean = block_diag(
            [build_neighbor_mean_matrix(cloth.vertex_count, cloth.faces) for cloth in cloths], "csr"
        )

    def compute_displacements(
        self, vertices: np.ndarray, current_collider: Collider, next_collider: Collider
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the displacements (vertices, 3) in meters, and the looseness (vertices, 1).

        Looseness is 0 for a vertex on the skin, and 1 for a vertex that hangs free.
        """
        corners, weights = current_collider.find_closest_points(vertices, self._arm_mask)
        skin_points = interpolate_barycentric(current_collider.vertices, corners, weights)
        next_skin_points = interpolate_barycentric(next_collider.vertices, corners, weights)
        skin_displacements = next_skin_points - skin_points

        # Cloth that hangs free, as between the legs, moves with its neighbors, not with the skin.
        skin_distances = np.linalg.norm(vertices - skin_points, axis=1, keepdims=True)
        looseness = (skin_distances / POSING.free_distance_m).clip(0, 1)
        displacements = skin_displacements
        for _ in range(POSING.smoothing_iteration_count):
            smoothed = self._neighbor_mean @ displacements
            displacements = skin_displacements + looseness * (smoothed - skin_displacements)
        return displacements, looseness


def move_to_pose(drape: Drape, colliders: Sequence[Collider]) -> Drape:
    """Move `drape` from the first of `colliders` through the others, and settle it on the last."""
    solver = create_solver([drape], colliders[0])
    follower = SkinFollower([drape])
    for current_collider, next_collider in pairwise(colliders):
        (vertices,) = solver.garment_vertices
        displacements, _ = follower.compute_displacements(vertices, current_collider, next_collider)
        solver.reset_positions(vertices + displacements, next_collider)
        POSING.following.run_on(solver)
    POSING.sliding.run_on(solver)
    is_settled = POSING.settling.run_on(solver)
    TRIAL_TIGHTENING.run_on(solver)
    return replace(drape, vertices=solver.garment_vertices[0], is_settled=is_settled)


def restart(old: Drape, patterns: Sequence[Pattern], body: Collider) -> list[Drape]:
    """Return a drape of each of `patterns`, warm-started from `old`, a drape of a similar pattern.

    `body` is the collider in the pose of `old`, such as a mannequin's `rest_collider`.
    The patterns are simulated as one batch with no cloth contact, so the results may intersect
    themselves. A belt acts through cloth contact, so belted patterns are simulated one at a time.
    """
    has_belt = old.cloth.has_belt
    if has_belt and len(patterns) > 1:
        return [restart(old, [pattern], body)[0] for pattern in patterns]
    cloths = [triangulate_pattern(pattern, old.cloth.spacing_m) for pattern in patterns]
    initial_drapes = [Drape(cloth, transfer_vertices(old, cloth)) for cloth in cloths]
    solver = create_solver(initial_drapes, body, layered=False)
    for stage in (RESTART.blending, RESTART.sliding):
        solver.run_batches(replace(stage.phase, cloth_contact=has_belt), stage.batch_count)
    hanging_phase = replace(RESTART.hanging_phase, cloth_contact=has_belt)
    solver.run_for_duration(hanging_phase, RESTART.hanging_seconds)
    return [
        Drape(cloth, vertices)
        for cloth, vertices in zip(cloths, solver.garment_vertices, strict=True)
    ]


def remesh_drape(drape: Drape, spacing_m: float) -> Drape:
    """Return the surface of `drape` on a mesh with `spacing_m`. The result is not yet settled."""
    cloth = triangulate_pattern(drape.cloth.pattern, spacing_m)
    return replace(drape, cloth=cloth, vertices=transfer_vertices(drape, cloth), is_settled=False)
