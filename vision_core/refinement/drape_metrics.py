"""Measuring each draped garment against its mask in the photo."""

import numpy as np

from schemas.metrics import CHANNELS, Channel, GarmentMetrics, SizeComparison, Sizes
from schemas.outfit import Kind, Outfit
from sim_core.optimization.mask_measurement import MaskMeasurer, TargetMask
from sim_core.wearing import DrapedOutfit
from vision_core.proposal.initial_design import filter_unreliable_sizes


def measure_drapes(
    outfit: Outfit,
    draped_outfit: DrapedOutfit,
    label_map: np.ndarray,
    measurer: MaskMeasurer,
    targets: dict[str, TargetMask],
) -> dict[str, GarmentMetrics]:
    """Return the metrics of each garment by name. One that is not in `targets` has no overlap.

    `label_map` is a render in `measurer.view`: 0 for the body, then each garment from inner to
    outer.
    """
    cloth_area = max(sum(target.mask.sum() for target in targets.values()), 1)
    metrics = {}
    for label, (name, drape) in enumerate(draped_outfit.posed.items(), 1):
        kind = outfit[name].kind
        rendered_mask = label_map == label
        target = targets.get(name)
        known_mask = target.known_mask if target else label_map <= label
        simulated = measurer.measure_sizes(TargetMask(rendered_mask & known_mask, known_mask), kind)
        observed = _measure_target_sizes(target, kind, measurer) if target else {}
        pattern = drape.cloth.pattern
        metrics[name] = GarmentMetrics(
            overlap=target.compute_iou(rendered_mask) if target else None,
            share=round(float(target.mask.sum() / cloth_area), 3) if target else 1.0,
            sizes=_compare_sizes(simulated, observed, pattern.sizes, outfit.body.height),
            physics=draped_outfit.reports[name],
            limited=pattern.limits,
        )
    return metrics


def _measure_target_sizes(target: TargetMask, kind: Kind, measurer: MaskMeasurer) -> Sizes:
    """Return the sizes of `target` that `filter_unreliable_sizes` neither removes nor changes."""
    sizes = measurer.measure_sizes(target, kind)
    filtered = filter_unreliable_sizes(sizes, kind, measurer.measurements)
    return {channel: size for channel, size in sizes.items() if filtered.get(channel) == size}


def _compare_sizes(
    simulated: Sizes, observed: Sizes, drafted: dict[str, float], height_cm: float
) -> dict[Channel, SizeComparison]:
    """Return the sizes in percent of `height_cm`, for each drafted channel and a missing sleeve."""

    def to_percent(size_cm: float) -> float:
        return round(100 / height_cm * size_cm, 1)

    comparisons: dict[Channel, SizeComparison] = {}
    for channel in CHANNELS:
        is_observed_sleeve = channel == "sleeve_end" and observed.get(channel)
        if channel not in drafted and not is_observed_sleeve:
            continue
        has_both = channel in simulated and channel in observed
        comparisons[channel] = SizeComparison(
            ours=to_percent(simulated[channel]) if channel in simulated else "unobserved",
            target=to_percent(observed[channel]) if channel in observed else "unobserved",
            gap=to_percent(simulated[channel] - observed[channel]) if has_both else None,
            drafted=to_percent(drafted.get(channel, 0)),
        )
    return comparisons
