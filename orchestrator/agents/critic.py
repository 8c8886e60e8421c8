"""The rule-based Critic: it scores a step, and lists its discrepancies, from its measurements."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from orchestrator.connection.typed_client import FittingClient
from schemas.history import Critique, Discrepancy, Scores, Step, StepSummary
from schemas.metrics import Channel, GarmentMetrics

MAX_SCORE = 10
MAX_DISCREPANCY_COUNT = 6  # Scoring accepts no more.
# The largest gap from the photo that needs no correction, in percent of body height. Widths are
# measured less reliably than positions. Set by inspection.
POSITION_TOLERANCES: Mapping[Channel, float] = {
    "top_edge": 2.5,
    "bottom_edge": 1.8,
    "sleeve_end": 2.5,
    "neck_depth": 2.5,
}
WIDTH_TOLERANCES: Mapping[Channel, float] = {
    "width": 3.5,
    "hem_width": 4.0,
    "sleeve_width": 2.5,
    "neck_width": 4.0,
}


@dataclass(frozen=True)
class CriticConfig:
    """All values are set by inspection. A gap ratio is a size's gap divided by its tolerance."""

    similar_iou_difference: float = 0.002  # Steps whose mean IoU differs by less are similar.
    major_gap_ratio: float = 2.0  # A discrepancy with a larger gap ratio is major.
    penalty_per_gap_ratio: float = 2.0  # in points of the proportion and fit scores
    unobserved_iou: float = 0.5  # assumed for a garment that has no mask
    unsettled_physical_score: int = 8  # for a wearable drape that is still moving
    unwearable_physical_score: int = 2


CONFIG = CriticConfig()


async def critique_current_step(fitting: FittingClient) -> Critique:
    """Record and return a critique of the current step. A layer's first step is never `done`."""
    status = await fitting.get_status()
    step = await fitting.measure_step()
    summaries = {summary.step: summary for summary in status.steps}
    parent = None if step.parent is None else summaries[step.parent]
    discrepancies = find_discrepancies(step, status.garments)
    return await fitting.score_step(
        scores=[_score_garment(name, step) for name in status.garments],
        discrepancies=discrepancies,
        comparison=compare_with_parent(step, parent),
        done=parent is not None and not discrepancies,
    )


def compare_with_parent(
    step: Step, parent: StepSummary | None
) -> Literal["first", "better", "similar", "worse"]:
    """Compare `step` with `parent` by validity, and then by mean IoU."""
    if parent is None:
        return "first"
    if step.valid != parent.valid:
        return "better" if step.valid else "worse"
    iou_gain = step.overlap - parent.overlap
    if abs(iou_gain) < CONFIG.similar_iou_difference:
        return "similar"
    return "better" if iou_gain > 0 else "worse"


def find_discrepancies(step: Step, garment_names: Sequence[str]) -> list[Discrepancy]:
    """Return the largest discrepancies of `garment_names`: invalid drapes, then by gap ratio."""
    ranked = [
        pair
        for name in garment_names
        for pair in _find_garment_discrepancies(name, step.garments[name])
    ]
    ranked.sort(key=lambda pair: -pair[0])
    return [discrepancy for _, discrepancy in ranked[:MAX_DISCREPANCY_COUNT]]


def _find_garment_discrepancies(
    name: str, metrics: GarmentMetrics
) -> Iterator[tuple[float, Discrepancy]]:
    """Yield each discrepancy of the garment `name`, after the priority by which it is ranked."""
    if not metrics.physics.is_wearable:
        text = f"The drape is not valid: {metrics.physics}."
        yield math.inf, Discrepancy(garment=name, difference=text, severity="major")
    gap_ratios = _compute_gap_ratios(metrics, {**POSITION_TOLERANCES, **WIDTH_TOLERANCES})
    for channel, gap_ratio in gap_ratios.items():
        if gap_ratio <= 1:
            continue
        size = metrics.sizes[channel]
        text = f"{channel} is {size.target}% of height in the photo, {size.ours}% in ours."
        severity = "major" if gap_ratio > CONFIG.major_gap_ratio else "minor"
        discrepancy = Discrepancy(garment=name, difference=text, channel=channel, severity=severity)
        yield gap_ratio, discrepancy


def _compute_gap_ratios(
    metrics: GarmentMetrics, tolerances: Mapping[Channel, float]
) -> dict[Channel, float]:
    """Return the absolute gap divided by the tolerance, for each observed one of `tolerances`."""
    return {
        channel: abs(size.gap) / tolerances[channel]
        for channel, size in metrics.sizes.items()
        if channel in tolerances and size.gap is not None
    }


def _score_garment(name: str, step: Step) -> Scores:
    metrics = step.garments[name]
    iou = CONFIG.unobserved_iou if metrics.overlap is None else metrics.overlap
    # The layering is correct if the other garments are visible where the photo shows them.
    other_ious = [
        other.overlap
        for other_name, other in step.garments.items()
        if other_name != name and other.overlap is not None
    ]
    return Scores(
        garment=name,
        construction=round(MAX_SCORE * iou),
        proportion=_score_sizes(metrics, POSITION_TOLERANCES),
        fit=_score_sizes(metrics, WIDTH_TOLERANCES),
        layering=round(MAX_SCORE * min(other_ious, default=1)),
        physical=_score_drape(metrics),
    )


def _score_sizes(metrics: GarmentMetrics, tolerances: Mapping[Channel, float]) -> int:
    """Return a score that falls with the largest gap ratio among the channels of `tolerances`."""
    max_gap_ratio = max(_compute_gap_ratios(metrics, tolerances).values(), default=0)
    return max(0, round(MAX_SCORE - CONFIG.penalty_per_gap_ratio * max_gap_ratio))


def _score_drape(metrics: GarmentMetrics) -> int:
    if not metrics.physics.is_wearable:
        return CONFIG.unwearable_physical_score
    return MAX_SCORE if metrics.physics.at_rest else CONFIG.unsettled_physical_score
