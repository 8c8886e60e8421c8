"""Removal of the intersections in a solver's cloth, with or without simulation."""

from dataclasses import dataclass

import numpy as np

from sim_core.solver.intersection_contours import ContourMinimizer
from sim_core.solver.solver import Phase, Solver


@dataclass(frozen=True)
class SimulatedResolutionConfig:
    """Settings of `resolve_with_simulation`. They were set by inspection."""

    step_fraction: float = 0.3  # of the mesh spacing, for each iteration
    iterations_per_batch: int = 3
    phase: Phase = Phase(damping=40, friction=0.2, speed_limit=0.5)  # noqa: RUF009
    # Cloth may pass through itself where its proximity to an intersection is greater.
    pass_through_proximity: float = 0.1
    # The search stops unless the lowest count of the last `stall_window` iterations is below
    # `progress_ratio` times the lowest count before them.
    stall_window: int = 15
    progress_ratio: float = 0.8
    # The result is kept only if the count has fallen to this fraction of the first.
    success_ratio: float = 0.6


@dataclass(frozen=True)
class StaticResolutionConfig:
    """Settings of `resolve_without_simulation`. They were set by inspection."""

    step_fraction: float = 0.15  # of the mesh spacing, for each iteration
    max_stalled_iterations: int = 30
    max_displacement_m: float = 0.02
    # Smoothing shrinks the cloth, so it starts only after this many iterations with no progress.
    smoothing_delay: int = 3
    smoothing_weight: float = 0.3


SIMULATED_RESOLUTION = SimulatedResolutionConfig()
STATIC_RESOLUTION = StaticResolutionConfig()


class IntersectionResolver:
    """Moves the vertices of `solver` until its cloth intersects neither itself nor the body."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._minimizer = ContourMinimizer(
            solver.positions, solver.faces, solver.layers, solver.arm_zones, solver.normal_signs
        )

    def resolve_with_simulation(self) -> bool:
        """Alternate contour minimization with damped simulation, and return whether it helped.

        If it did not, the initial positions are restored. Where a limb penetrates the body the
        intersections cannot be removed, and the displacements would draw cloth into the overlap.
        """
        config = SIMULATED_RESOLUTION
        solver = self._solver
        minimizer = self._minimizer
        step_size = config.step_fraction * solver.spacing
        positions = initial_positions = solver.positions
        counts: list[int] = []
        while True:
            directions = minimizer.compute_directions(positions, solver.collider)
            counts.append(minimizer.intersection_count)
            recent_min = min(counts[-config.stall_window :])
            earlier_min = min(counts[: -config.stall_window], default=np.inf)
            if counts[-1] == 0 or recent_min >= config.progress_ratio * earlier_min:
                break
            positions = positions + step_size * directions
            if len(counts) % config.iterations_per_batch == 0:
                solver.set_positions(positions, minimizer.proximity > config.pass_through_proximity)
                solver.run_batches(config.phase, 1)
                positions = solver.positions
        has_improved = counts[-1] <= config.success_ratio * counts[0]
        solver.set_positions(positions if has_improved else initial_positions)
        return has_improved

    def resolve_without_simulation(
        self, max_stalled_iterations: int = STATIC_RESOLUTION.max_stalled_iterations
    ) -> int:
        """Remove the last intersections with no simulation, which might bring them back.

        Leave the cloth in the state that had the fewest intersections, and return their number.
        """
        config = STATIC_RESOLUTION
        solver = self._solver
        minimizer = self._minimizer
        step_size = config.step_fraction * solver.spacing
        positions = initial_positions = best_positions = solver.positions
        min_count = np.inf
        stalled_iterations = 0
        while min_count > 0 and stalled_iterations < max_stalled_iterations:
            directions = minimizer.compute_directions(positions, solver.collider)
            stalled_iterations += 1
            if minimizer.intersection_count < min_count:
                best_positions = positions
                min_count = minimizer.intersection_count
                stalled_iterations = 0
            displacements = positions - initial_positions + step_size * directions
            if stalled_iterations > config.smoothing_delay:
                displacements += config.smoothing_weight * minimizer.compute_smoothing(positions)
            distances = np.linalg.norm(displacements, axis=1, keepdims=True)
            excess_ratios = (distances / config.max_displacement_m).clip(1)
            positions = initial_positions + displacements / excess_ratios
        solver.set_positions(best_positions)
        return int(min_count)
