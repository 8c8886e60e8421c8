"""Match: a search over design parameters that makes a garment's drape cover its target mask.

Constructions (discrete choices) are compared by *cold* simulation, from flat panels. Numeric
parameters follow Gauss-Newton iterations on the blurred difference of the masks, with derivatives
from *warm* simulation, which restarts from the best drape. An update is accepted only if its cold
simulation lowers the loss. A prior holds each parameter near its start, so that what the photo does
not show keeps its default. `MatchConfig` defines the units of a loss and of a step.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched, chain
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from garment_core.brief import Room
from garment_core.constructions import (
    EDGE_CHANNELS,
    fit_drafted_edges,
    get_search_upper_bound,
    list_detail_alternatives,
    list_silhouette_alternatives,
)
from garment_core.drafting import draft
from garment_core.parameters import Parameter, edited, list_active_parameters
from schemas.base import Value
from schemas.body import Measurements
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.metrics import Sizes
from sim_core.device import activate_device
from sim_core.executor import MapFunction
from sim_core.mannequin import mannequin
from sim_core.optimization.candidate_evaluation import TrialResult, TrialSetup
from sim_core.optimization.mask_measurement import TargetMask
from sim_core.optimization.match_config import MATCH
from sim_core.solver.solver import Drape

PROPOSAL_COUNT = 4  # the rows that `_propose_updates` returns
PARAMETER_DECIMALS = 3

WeightedView = tuple[TrialSetup, TargetMask, float]  # The number scales the view's loss.


@dataclass(frozen=True)
class MatchResult:
    """The best design. The IoUs are those of the first view, and None if its target is empty."""

    design: Design
    initial_iou: float | None
    final_iou: float | None
    evaluation_count: int


class _CandidateDesign(NamedTuple):
    design: Design
    prior_mean: Design


@dataclass(frozen=True)
class _EvaluatedDesign:
    """A hypothesis with the results of its cold simulation."""

    design: Design
    prior_mean: Design
    drapes: list[Drape]  # one for each view
    mask: np.ndarray  # the masks of the views, side by side
    loss: float


class _WarmEvaluation(NamedTuple):
    designs: list[Design]
    masks: list[np.ndarray]
    losses: np.ndarray


def match_silhouette(
    design: Design,
    setup: TrialSetup,
    target: TargetMask,
    max_evaluation_count: int = 120,
    map_function: MapFunction = map,
    fixed_parameter_names: Collection[str] = (),
    auxiliary_views: Sequence[WeightedView] = (),
    observed_sizes: Sizes | None = None,
) -> MatchResult:
    """Search from `design` for the design whose drape in `setup` best covers `target`.

    No Gauss-Newton iteration starts that would exceed `max_evaluation_count` simulated designs.
    Pass a process pool's `map` as `map_function` to use every core. No candidate changes or
    deactivates a parameter in `fixed_parameter_names`. `auxiliary_views` add to the loss. The
    search is local, so it first tries moving any distant edges to their `observed_sizes`.
    """
    fixed_values = {
        parameter: parameter.get_value(design)
        for parameter in list_active_parameters(design)
        if parameter.name in fixed_parameter_names
    }
    search = _Search([(setup, target, 1.0), *auxiliary_views], map_function, fixed_values)
    (initial,) = search.evaluate_cold([_CandidateDesign(design, prior_mean=design)])
    best = initial
    if search.target_mask.any():
        measurements = mannequin(setup.figure, setup.pose).measurements
        distant_sizes = _select_distant_sizes(
            design, measurements, setup.room, observed_sizes or {}
        )
        if distant_sizes:
            resized = fit_drafted_edges(
                design, measurements, setup.room, distant_sizes, EDGE_CHANNELS
            )
            best = search.select_best_candidate(
                best, [_CandidateDesign(resized, prior_mean=resized)]
            )
        alternatives = list_silhouette_alternatives(
            best.design, setup.kind, measurements, setup.room
        )
        best = search.select_best_candidate(
            best,
            [_CandidateDesign(alternative, prior_mean=alternative) for alternative in alternatives],
        )
        best = _refine_candidate(search, best, setup.kind, max_evaluation_count)

    first_view_width = target.mask.shape[1]
    return MatchResult(
        design=best.design,
        initial_iou=target.compute_iou(initial.mask[:, :first_view_width]),
        final_iou=target.compute_iou(best.mask[:, :first_view_width]),
        evaluation_count=search.evaluation_count,
    )


def _refine_candidate(
    search: _Search, best: _EvaluatedDesign, kind: Kind, max_evaluation_count: int
) -> _EvaluatedDesign:
    """Iterate from `best` until the loss stalls or the budget ends, and return the best candidate.

    Changes of detail are tried at most once, when the numeric parameters are approximately right:
    after the second iteration, or after the first if that one stalls. The budget may end earlier.
    """
    has_tried_details = False
    for iteration, probe_size in enumerate(MATCH.probe_sizes_steps):
        if not search.can_run_iteration(best, max_evaluation_count):
            break
        stall_threshold = best.loss - MATCH.min_iteration_gain
        best = search.run_iteration(best, probe_size)
        if not has_tried_details and (iteration > 0 or best.loss > stall_threshold):
            has_tried_details = True
            hypotheses = [
                _CandidateDesign(edited(best.design, edits), edited(best.prior_mean, edits))
                for edits in list_detail_alternatives(best.design, kind)
            ]
            best = search.select_best_candidate(best, hypotheses)
        if best.loss > stall_threshold:
            break
    return best


def _select_distant_sizes(
    design: Design, measurements: Measurements, room: Room, observed_sizes: Sizes
) -> Sizes:
    """Return the `observed_sizes` of edges that are far from where `design` drafts them."""
    drafted_sizes = draft(design, measurements, room).sizes
    return {
        channel: size
        for channel, size in observed_sizes.items()
        if channel in EDGE_CHANNELS
        and channel in drafted_sizes
        and abs(drafted_sizes[channel] - size) > MATCH.max_edge_error_cm
    }


def _simulate_cold(setups: list[TrialSetup], design: Design) -> list[TrialResult]:
    return [setup.simulate_cold(design) for setup in setups]


def _simulate_warm(
    setups: list[TrialSetup], starts: list[Drape], designs: list[Design]
) -> list[np.ndarray]:
    """Return the masks of each of `designs`, with the views side by side."""
    masks_by_view = [
        setup.simulate_warm(start, designs) for setup, start in zip(setups, starts, strict=True)
    ]
    return [np.hstack(design_masks) for design_masks in zip(*masks_by_view, strict=True)]


class _ParameterSpace:
    """The numeric parameters that may vary in the construction of `design`, measured in steps."""

    def __init__(self, design: Design, excluded: Collection[Parameter]) -> None:
        self.parameters = [
            parameter
            for parameter in list_active_parameters(design)
            if parameter.spec.step and parameter not in excluded
        ]

    def compute_normalized_delta(self, start: Design, end: Design) -> np.ndarray:
        """Return the change (parameters,) from `start` to `end`."""
        return np.array(
            [
                (parameter.get_number(end) - parameter.get_number(start)) / parameter.spec.step
                for parameter in self.parameters
            ]
        )

    def apply_normalized_delta(self, design: Design, steps: np.ndarray) -> Design:
        """Return `design` changed by `steps` (parameters,), with values clamped to their ranges."""
        values = {}
        for parameter, step_count in zip(self.parameters, steps, strict=True):
            value = parameter.get_number(design) + float(step_count) * parameter.spec.step
            clamped = min(max(value, parameter.low), get_search_upper_bound(design, parameter))
            values[parameter.name] = round(clamped, PARAMETER_DECIMALS)
        return edited(design, values)


class _Search:
    """The loss function over all views, and the state that lasts between iterations."""

    def __init__(
        self,
        views: Sequence[WeightedView],
        map_function: MapFunction,
        fixed_values: dict[Parameter, Value],
    ) -> None:
        self.evaluation_count = 0
        self.target_mask = np.hstack([target.mask for _, target, _ in views])
        self._setups = [setup for setup, _, _ in views]
        self._map_function = map_function
        self._fixed_values = fixed_values
        self._pixel_weights = np.hstack(
            [weight * target.pixel_weights * target.known_mask for _, target, weight in views]
        )
        first_setup, first_target, _ = views[0]
        body_area = np.isfinite(first_setup.body_depth).sum()
        self._normalizing_area = max(
            first_target.mask.sum(), MATCH.min_garment_area_fraction * body_area
        )
        # Parameters whose probes changed no visible pixel in the current construction.
        self._unobservable_parameters: list[Parameter] = []

    def can_run_iteration(self, best: _EvaluatedDesign, max_evaluation_count: int) -> bool:
        """Return whether there are parameters to vary, and enough budget for an iteration."""
        parameter_count = len(self._build_parameter_space(best).parameters)
        cost = 2 * parameter_count + PROPOSAL_COUNT + MATCH.finalist_count
        return parameter_count > 0 and self.evaluation_count + cost <= max_evaluation_count

    def evaluate_cold(self, hypotheses: list[_CandidateDesign]) -> list[_EvaluatedDesign]:
        """Simulate each of `hypotheses`. Wearability is judged in the first view."""
        self.evaluation_count += len(hypotheses)
        designs = [hypothesis.design for hypothesis in hypotheses]
        all_trials = self._map_function(partial(_simulate_cold, self._setups), designs)
        candidates = []
        for (design, prior_mean), trials in zip(hypotheses, all_trials, strict=True):
            mask = np.hstack([trial.mask for trial in trials])
            space = _ParameterSpace(design, self._fixed_values)
            loss = self._compute_loss(mask, space.compute_normalized_delta(prior_mean, design))
            if not trials[0].is_wearable:
                loss += MATCH.unwearable_penalty
            drapes = [trial.drape for trial in trials]
            candidates.append(_EvaluatedDesign(design, prior_mean, drapes, mask, loss))
        return candidates

    def select_best_candidate(
        self, best: _EvaluatedDesign, hypotheses: list[_CandidateDesign]
    ) -> _EvaluatedDesign:
        """Return the best of `hypotheses` if it gains enough over `best`, and otherwise `best`."""
        allowed = [
            hypothesis for hypothesis in hypotheses if self._has_fixed_values(hypothesis.design)
        ]
        best_alternative = min(self.evaluate_cold(allowed), key=_get_loss, default=best)
        if best_alternative.loss >= best.loss - MATCH.min_construction_gain:
            return best
        self._unobservable_parameters = []
        return best_alternative

    def run_iteration(self, best: _EvaluatedDesign, probe_size: float) -> _EvaluatedDesign:
        """Run one Gauss-Newton iteration from `best`, and return the candidate of lowest loss.

        Each parameter is probed `probe_size` steps down and up. The resulting proposals are ranked
        by warm simulation, and the leading ones are simulated cold.
        """
        space = self._build_parameter_space(best)
        probe_steps = np.kron(np.eye(len(space.parameters)), [[-probe_size], [probe_size]])
        probes = self._evaluate_warm(best, space, probe_steps)
        jacobian = self._estimate_jacobian(space, probes)
        hessian = jacobian @ jacobian.T
        curvatures = hessian.diagonal()
        prior_offsets = space.compute_normalized_delta(best.prior_mean, best.design)
        gradient = (
            jacobian @ self._compute_residuals(best.mask) + MATCH.prior_weight * prior_offsets
        )
        damping = MATCH.curvature_damping * curvatures + MATCH.prior_damping * MATCH.prior_weight
        newton_update = -np.linalg.solve(hessian + np.diag(damping), gradient)

        min_curvature = MATCH.min_relative_curvature * MATCH.prior_weight
        for parameter, curvature in zip(space.parameters, curvatures, strict=True):
            if curvature < min_curvature:
                self._unobservable_parameters.append(parameter)

        updates = _propose_updates(newton_update, probes.losses, probe_size)
        proposals = self._evaluate_warm(best, space, updates)
        finalists = [
            _CandidateDesign(proposals.designs[index], best.prior_mean)
            for index in proposals.losses.argsort()[: MATCH.finalist_count]
        ]
        return min([best, *self.evaluate_cold(finalists)], key=_get_loss)

    def _build_parameter_space(self, best: _EvaluatedDesign) -> _ParameterSpace:
        return _ParameterSpace(best.design, [*self._fixed_values, *self._unobservable_parameters])

    def _has_fixed_values(self, design: Design) -> bool:
        return all(
            parameter in list_active_parameters(design) and parameter.get_value(design) == value
            for parameter, value in self._fixed_values.items()
        )

    def _compute_loss(self, mask: np.ndarray, prior_offsets: np.ndarray) -> float:
        """Return the mismatch of `mask`, plus the prior's cost for `prior_offsets` in steps."""
        mismatch = self._pixel_weights[mask != self.target_mask].sum() / self._normalizing_area
        return float(mismatch + MATCH.prior_weight * prior_offsets @ prior_offsets)

    def _compute_residuals(self, mask: np.ndarray) -> np.ndarray:
        """Return the blurred, subsampled difference of `mask` from the target, as a vector.

        It is scaled so that its squared norm approximates the mismatch term of the loss.
        """
        difference = (mask.astype(np.float32) - self.target_mask) * self._pixel_weights**0.5
        stride = MATCH.residual_stride_pixels
        samples = ndimage.gaussian_filter(difference, MATCH.blur_sigma_pixels)[::stride, ::stride]
        return stride * samples.ravel() / np.sqrt(self._normalizing_area)

    def _estimate_jacobian(self, space: _ParameterSpace, probes: _WarmEvaluation) -> np.ndarray:
        """Return central differences (parameters, residuals) from `probes` in down, up pairs."""
        # Clamping to a parameter's range can make an interval shorter than was requested.
        intervals = np.array(
            [
                space.compute_normalized_delta(lower, upper).sum()
                for lower, upper in batched(probes.designs, 2, strict=True)
            ]
        )
        residuals = np.array([self._compute_residuals(mask) for mask in probes.masks])
        return (residuals[1::2] - residuals[::2]) / intervals[:, None]

    def _evaluate_warm(
        self, best: _EvaluatedDesign, space: _ParameterSpace, updates: np.ndarray
    ) -> _WarmEvaluation:
        """Simulate `best` changed by each row of `updates` (designs, parameters), in steps."""
        designs = [space.apply_normalized_delta(best.design, update) for update in updates]
        self.evaluation_count += len(designs)
        batch_size = len(designs) if activate_device().is_cuda else MATCH.cpu_batch_size
        batches = [list(batch) for batch in batched(designs, batch_size, strict=False)]
        simulate_batch = partial(_simulate_warm, self._setups, best.drapes)
        masks = list(chain.from_iterable(self._map_function(simulate_batch, batches)))
        losses = [
            self._compute_loss(mask, space.compute_normalized_delta(best.prior_mean, design))
            for design, mask in zip(designs, masks, strict=True)
        ]
        return _WarmEvaluation(designs, masks, np.array(losses))


def _get_loss(candidate: _EvaluatedDesign) -> float:
    return candidate.loss


def _propose_updates(
    newton_update: np.ndarray, probe_losses: np.ndarray, probe_size: float
) -> np.ndarray:
    """Return the updates (`PROPOSAL_COUNT`, parameters) to compare, in steps.

    Mask differences saturate, so a distant target needs a longer update than the derivatives
    suggest. Where the linear model is wrong, the greedy update follows `probe_losses` directly.
    """
    clipped = newton_update.clip(-MATCH.max_newton_steps, MATCH.max_newton_steps)
    extended = (MATCH.extended_newton_scale * newton_update).clip(
        -MATCH.max_extended_newton_steps, MATCH.max_extended_newton_steps
    )
    upward_gains = probe_losses[::2] - probe_losses[1::2]
    greedy = probe_size * upward_gains / max(np.abs(upward_gains).max(), 1e-9)
    combined = MATCH.combined_proposal_scale * (clipped + greedy)
    return np.array([clipped, extended, greedy, combined])
