"""The solver phases that each draping operation runs, and their durations.

A batch is a fixed number of solver substeps. Durations in seconds are simulated time. All values
were set by inspection of drapes. `benchmarks.validity` and `benchmarks.swatches` measure their
effect.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

from schemas.metrics import Quality
from sim_core.draping.initial_placement import PLACEMENT
from sim_core.solver.config import REST_CONFIG
from sim_core.solver.solver import Phase, Solver


@dataclass(frozen=True)
class FixedStage:
    """A phase that runs for a fixed number of batches."""

    phase: Phase
    batch_count: int

    def run_on(self, solver: Solver) -> None:
        solver.run_batches(self.phase, self.batch_count)


@dataclass(frozen=True)
class SettlingStage:
    """A phase that runs until the cloth is at rest, within limits on its duration."""

    phase: Phase
    min_seconds: float
    max_seconds: float
    rest_speed_m_per_s: float = REST_CONFIG.max_speed_m_per_s

    def run_on(self, solver: Solver) -> bool:
        """Run the stage, and return whether the cloth came to rest."""
        return solver.run_until_rest(
            self.phase, self.min_seconds, self.max_seconds, self.rest_speed_m_per_s
        )


@dataclass(frozen=True)
class QualitySettings:
    """The mesh resolution of a quality level, and the stages that end a drape at that level."""

    spacing_m: float
    # Long time steps stretch hanging cloth numerically, which would leave each hem 2 cm low.
    # These stages use shorter steps to remove that stretch.
    tightening: tuple[FixedStage, ...]


# Suppresses the velocities that follow a direct change of vertex positions.
_DAMPED_PHASE = Phase(damping=150, friction=0.1, speed_limit=0.5)
_SEAM_CLOSING_PHASE = Phase(
    gravity=0,
    damping=80,
    friction=0,
    speed_limit=4,
    floor_height=PLACEMENT.ankle_height_m,
    ignore_lower_arms=True,
    wrist_barrier=True,
    cloth_contact=False,
)
_TIGHTENING_PHASE = Phase(damping=35, friction=0.15, speed_limit=1, time_step_scale=0.5)
_LAYER_SETTLING_PHASE = Phase(damping=14, speed_limit=0.7)
_RESTART_HANGING_PHASE = Phase(damping=9, friction=0.2)

TRIAL_TIGHTENING = FixedStage(_TIGHTENING_PHASE, batch_count=12)
QUALITY_SETTINGS: Mapping[Quality, QualitySettings] = MappingProxyType(
    {
        "preview": QualitySettings(spacing_m=0.025, tightening=(TRIAL_TIGHTENING,)),
        "final": QualitySettings(
            spacing_m=0.01,
            tightening=(
                FixedStage(replace(_TIGHTENING_PHASE, friction=0.2), batch_count=28),
                FixedStage(
                    replace(_TIGHTENING_PHASE, damping=300, friction=0.2, time_step_scale=0.25),
                    batch_count=8,
                ),
            ),
        ),
    }
)


@dataclass(frozen=True)
class SewingSchedule:
    """The stages that turn placed panels into a garment that hangs in the rest pose, in order."""

    # The rest lengths of the constraints are blended in over this stage's batches.
    seam_closing: FixedStage = FixedStage(_SEAM_CLOSING_PHASE, batch_count=10)
    seam_relaxation: FixedStage = FixedStage(_SEAM_CLOSING_PHASE, batch_count=4)
    # Cloth is projected inside a belt, or under a blouse, this many times.
    projection_count: int = 8
    after_projection: FixedStage = FixedStage(
        replace(_DAMPED_PHASE, ignore_lower_arms=True, floor_height=PLACEMENT.ankle_height_m),
        batch_count=1,
    )
    # A full skirt must fall past the arms before they can touch it.
    falling: SettlingStage = SettlingStage(
        Phase(damping=5, friction=0.05, ignore_lower_arms=True),
        min_seconds=0.16,
        max_seconds=0.7,
        rest_speed_m_per_s=0.4,
    )
    settling: SettlingStage = SettlingStage(Phase(), min_seconds=0.2, max_seconds=0.8)
    # Multiples of the seam-closing batch count, one for each attempt at an untangled drape.
    attempt_batch_multipliers: tuple[int, ...] = (1, 4, 3)


@dataclass(frozen=True)
class PosingSchedule:
    """The stages that move a drape from the rest pose to another pose, in order."""

    following: FixedStage = FixedStage(Phase(friction=0.3), batch_count=3)  # for each transition
    sliding: FixedStage = FixedStage(Phase(friction=0.05), batch_count=6)
    settling: SettlingStage = SettlingStage(Phase(), min_seconds=0.12, max_seconds=0.5)
    # Cloth this far from the skin follows only its neighbors.
    free_distance_m: float = 0.04
    smoothing_iteration_count: int = 8


@dataclass(frozen=True)
class RestartSchedule:
    """The stages that relax a warm-started drape, in order."""

    blending: FixedStage = FixedStage(
        Phase(damping=60, friction=0.05, rest_length_blend=0.5), batch_count=1
    )
    sliding: FixedStage = FixedStage(Phase(damping=60, friction=0.05), batch_count=2)
    hanging_phase: Phase = _RESTART_HANGING_PHASE
    hanging_seconds: float = 0.26


def _build_layer_settling_stage(**phase_changes: float) -> SettlingStage:
    phase = replace(_LAYER_SETTLING_PHASE, **phase_changes)
    return SettlingStage(phase, min_seconds=0.08, max_seconds=0.4)


@dataclass(frozen=True)
class LayeringSchedule:
    """The stages that settle several garments against each other, in order."""

    between_projections: FixedStage = FixedStage(_DAMPED_PHASE, batch_count=4)
    # Tried until one ends at rest. Crowded folds oscillate until their contact distance shrinks.
    settling_attempts: tuple[SettlingStage, ...] = (
        _build_layer_settling_stage(),
        _build_layer_settling_stage(damping=25),
        _build_layer_settling_stage(damping=50, contact_distance_scale=0.6),
        _build_layer_settling_stage(damping=100, contact_distance_scale=0.4),
    )
    # Distances from the skin for successive attempts to move a vertex out of the body.
    push_out_distances_m: tuple[float, ...] = (0.002, 0.001, 0.0005, 0.0005)


SEWING = SewingSchedule()
POSING = PosingSchedule()
RESTART = RestartSchedule()
LAYERING = LayeringSchedule()
