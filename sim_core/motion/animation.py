"""Simulation of an outfit that follows its body through a motion, at preview quality.

Cloth is first displaced with the skin beneath it, which keeps the layers in order however fast a
limb moves. Cloth that hangs free then gets the inertial impulse that this omitted, so it swings.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from garment_core.pattern import Pattern
from schemas.body import Figure, Pose
from sim_core.body.model import Body
from sim_core.drape import SkinFollower, move_to_pose, simulate_rest_drape
from sim_core.draping.pins import create_solver
from sim_core.layering import settle_layers
from sim_core.mannequin import Mannequin
from sim_core.motion.procedural import FRAME_RATE
from sim_core.solver.intersection_resolver import IntersectionResolver
from sim_core.solver.solver import Drape, Phase


@dataclass(frozen=True)
class AnimationConfig:
    """The simulation of each frame. The values were set by inspection."""

    phase: Phase = Phase(damping=4, friction=0.3, speed_limit=1.2)  # noqa: RUF009
    inertia_fraction: float = 0.6  # of the body's acceleration, which free cloth responds to
    max_stalled_iterations: int = 10  # in the removal of a frame's intersections


ANIMATION_CONFIG = AnimationConfig()


@dataclass(frozen=True)
class AnimationFrame:
    pose: Pose
    body: Body
    drapes: dict[str, Drape]
    intersection_count: int


def simulate_frames(
    patterns: dict[str, Pattern], figure: Figure, poses: list[Pose], seed: int = 0
) -> Iterator[AnimationFrame]:
    """Drape `patterns`, innermost first, in the first of `poses`, and yield a frame for each."""
    config = ANIMATION_CONFIG
    mannequin = Mannequin(figure, poses[0])
    separate_drapes = []
    for pattern in patterns.values():
        rest_drape = simulate_rest_drape(pattern, mannequin.rest_collider, seed)
        separate_drapes.append(move_to_pose(rest_drape, mannequin.transition_colliders))
    drapes = settle_layers(separate_drapes, mannequin.posed_collider, "preview")
    solver = create_solver(drapes, mannequin.posed_collider)
    follower = SkinFollower(drapes)
    resolver = IntersectionResolver(solver)

    previous_displacements = np.zeros_like(solver.positions)
    for index, pose in enumerate(poses):
        body = mannequin.build_posed_body(pose)
        collider = mannequin.build_collider(body)
        displacements, free_weights = follower.compute_displacements(
            solver.positions, solver.collider, collider
        )
        if index < 2:  # An acceleration needs three poses.
            velocity_changes = np.zeros_like(displacements)
        else:
            decelerations = previous_displacements - displacements
            velocity_changes = config.inertia_fraction * free_weights * decelerations * FRAME_RATE
        previous_displacements = displacements
        solver.follow_body(displacements, velocity_changes, collider)
        solver.run_for_duration(config.phase, 1 / FRAME_RATE)
        intersection_count = resolver.resolve_without_simulation(config.max_stalled_iterations)
        frame_drapes = {
            name: replace(drape, vertices=vertices)
            for name, drape, vertices in zip(patterns, drapes, solver.garment_vertices, strict=True)
        }
        yield AnimationFrame(pose, body, frame_drapes, intersection_count)
