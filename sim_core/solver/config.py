"""The tunables of the solver's driver. All were set by inspection of drapes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SolverConfig:
    """Time stepping, material response and contact search."""

    substeps_per_batch: int = 8  # Contacts are searched between batches.
    # The mesh spacing over the time step. Hanging cloth stretches less as it rises.
    wave_speed_m_per_s: float = 14.0
    # A fabric with this coefficient gets `Phase.friction`, and others in proportion.
    reference_friction: float = 0.5

    # The fraction of an edge's compression that a substep corrects, at the full time step and at
    # a reduced one.
    compression_stiffness: float = 0.4
    short_step_compression_stiffness: float = 0.8
    # Cloth that an outer garment has compressed stays in wrinkles finer than the mesh. An inner
    # edge that starts below this ratio of its flat length has its stiffness scaled.
    compressed_length_ratio: float = 0.85
    compressed_stiffness_scale: float = 0.1

    # The extent (x, y, z) of the hash grid at one cell for each spacing. Coordinates wrap round.
    hash_grid_extent_m: tuple[float, float, float] = (0.5, 0.9, 0.3)
    # Below this spacing, the order of a garment's own plies is not enforced. A coarse drape has
    # already established it, and in fine folds enforcing it entangles the cloth.
    min_ply_order_spacing_m: float = 0.02
    # Body planes are reused for a movement of at least the base plus this fraction of the spacing.
    base_valid_radius_m: float = 0.002
    valid_radius_per_spacing: float = 0.2

    # The clearance for garments beneath changes from the lower to the upper body's value between
    # these fractions of the body's height.
    clearance_blend_heights: tuple[float, float] = (0.62, 0.7)
    # The innermost ply's distance from the skin, in cloth contact distances.
    skin_distance_ratio: float = 0.85


@dataclass(frozen=True)
class RestConfig:
    """The test for whether cloth has come to rest."""

    max_speed_m_per_s: float = 0.04
    max_moving_fraction: float = 0.02  # of the vertices
    interval_seconds: float = 0.04  # of simulated time, between tests
    history_length: int = 3  # the earlier tests whose positions are compared


SOLVER_CONFIG = SolverConfig()
REST_CONFIG = RestConfig()
