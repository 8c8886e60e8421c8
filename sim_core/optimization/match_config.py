"""The weights, thresholds and schedule of the Match search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MatchConfig:
    """Settings of `match_silhouette`. Set by inspection.

    A *loss* is a weighted area of mismatched pixels, as a fraction of the garment's area. A *step*
    is the unit of a design parameter that its declaration gives: a change that is just visible.
    """

    # The loss.
    prior_weight: float = 0.0006  # the loss for one parameter that is one step from its start
    unwearable_penalty: float = 1.0
    # A smaller garment's loss is normalized as if it covered this fraction of the body.
    min_garment_area_fraction: float = 0.2
    blur_sigma_pixels: float = 2.0  # of the residual image
    residual_stride_pixels: int = 2

    # Changes of construction.
    min_construction_gain: float = 0.008  # of loss
    # For an edge that is further than this from its observed size, that size becomes a candidate.
    max_edge_error_cm: float = 6.0

    # Iterations. There is at most one for each probe size.
    probe_sizes_steps: tuple[float, ...] = (1.2, 1.0, 0.8, 0.6, 0.5, 0.4, 0.4, 0.3)
    min_iteration_gain: float = 0.004  # of loss; an iteration that gains less is the last
    finalist_count: int = 2  # the proposals of an iteration that are simulated cold
    # A parameter whose curvature is below this multiple of `prior_weight` is no longer probed.
    min_relative_curvature: float = 0.1

    # Proposals. The diagonal of the Gauss-Newton system gains multiples of itself and of the prior.
    curvature_damping: float = 0.1
    prior_damping: float = 2
    max_newton_steps: float = 2.5
    extended_newton_scale: float = 2.2
    max_extended_newton_steps: float = 5
    combined_proposal_scale: float = 0.7  # of the sum of the Newton and the greedy proposals

    cpu_batch_size: int = 2  # warm restarts in each task of a worker process


MATCH = MatchConfig()
