"""Proposing a layer plan: which garments are worn, in which order, and which top is tucked in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import softmax

from schemas.body import Measurements
from schemas.outfit import LOWER_KINDS, UPPER_KINDS, PlannedGarment, Relation
from schemas.perception import DETAILS, GARMENT_REGIONS, Region
from schemas.plan import LayerPlan
from sim_core.optimization.mask_measurement import MaskMeasurer
from vision_core.perception.garment_masks import KIND_BY_REGION, assign_cloth_pixels
from vision_core.perception.result import PerceptionResult
from vision_core.proposal.tuck_detection import is_top_tucked

NAME_BY_REGION = {region: str(kind) for region, kind in KIND_BY_REGION.items()}
NAME_BY_REGION[Region.MIDDLE] = "overtop"
DEFAULT_ORDER = (  # from inner to outer
    Region.TROUSERS,
    Region.SKIRT,
    Region.JUMPSUIT,
    Region.DRESS,
    Region.TOP,
    Region.MIDDLE,
    Region.OUTER,
)
MAX_GARMENT_COUNT = 4
MAX_SAMPLE_COUNT = 3000  # of cloth pixels
MIN_CONFIDENCE = 0.01  # of a detected garment. 0 marks one that is only assumed.
BAND_HALF_HEIGHT_CM = 6  # of the bands that are sampled under the hips and across the chest


@dataclass(frozen=True)
class GarmentSetWeights:
    """The terms of a set of garments' score.

    The weights were fitted on photos that no network was trained on. The script for that is not
    in the repository, so they cannot be reproduced. The last two values are set by inspection.
    """

    region_probability: float = 5.5  # the pixels' mean best squared probability within the set
    boundary_certainty: float = 8.0  # the pixels' mean best softmax of the set's garment logits
    layer_count: float = 0.95  # the log probability of its count of upper layers
    base_kind: float = 0.95  # the log probability of the kind that covers the legs
    two_leg_garments: float = -1.3  # trousers with a skirt or a dress
    one_piece: float = 1.4  # a dress or a jumpsuit without trousers
    probability_floor: float = 0.02  # added before a logarithm
    no_base_probability: float = 0.2  # for a set with nothing on the legs


WEIGHTS = GarmentSetWeights()


def propose_plan(
    perception: PerceptionResult, measurer: MaskMeasurer, body: Measurements
) -> tuple[LayerPlan, dict[str, float]]:
    """Return the plan, and each garment's confidence by name, which is 0 if it is only assumed."""
    confidences = detect_garments(perception)
    labels = assign_cloth_pixels(perception, list(confidences))
    trunk_masks = {
        region: (labels == index) & measurer.trunk_mask for index, region in enumerate(confidences)
    }
    has_only_uppers = all(KIND_BY_REGION[region] in UPPER_KINDS for region in confidences)
    hips = _select_trunk_band(measurer, body.hip_level, -6)
    if has_only_uppers and (labels[hips] >= 0).sum() < 0.5 * hips.sum():
        # The hips are outside the photo or occluded. They are never left bare.
        confidences[Region.TROUSERS] = 0.0
        trunk_masks[Region.TROUSERS] = np.zeros(perception.shape, bool)

    garments: dict[Region, PlannedGarment] = {}
    relations = []
    inner_region = None
    for region in _order_regions(trunk_masks, measurer, body):
        name = NAME_BY_REGION[region]
        kind = KIND_BY_REGION[region]
        if region == Region.OUTER and perception.predict_attribute("front") == "pullover":
            name = "pullover"
            kind = "top"
        if inner_region is None:
            layer = 0
        elif garments[inner_region].kind in LOWER_KINDS and kind in UPPER_KINDS:
            # An upper and a lower garment share a layer, and a relation orders them.
            lower = garments[inner_region]
            layer = lower.layer
            has_outer = Region.OUTER in confidences
            is_tucked = kind == "top" and is_top_tucked(
                trunk_masks[region],
                trunk_masks[inner_region],
                has_outer,
                perception,
                measurer,
                body,
            )
            how = "tucked_into" if is_tucked else "worn_over"
            relations.append(Relation(garment=name, how=how, other=lower.name))
        else:
            layer = garments[inner_region].layer + 1
        garments[region] = PlannedGarment(name=name, kind=kind, layer=layer)
        inner_region = region

    plan = LayerPlan(garments=tuple(garments.values()), relations=tuple(relations))
    return plan, {garments[region].name: round(value, 2) for region, value in confidences.items()}


def detect_garments(perception: PerceptionResult) -> dict[Region, float]:
    """Return the set of garments with the best score, each with its pixels' mean probability."""
    cloth = np.isin(perception.regions, GARMENT_REGIONS)
    stride = cloth.sum() // MAX_SAMPLE_COUNT + 1
    probabilities = perception.region_probabilities[Region.TOP :, cloth][:, ::stride]
    probabilities = probabilities / probabilities.sum(0)
    logits = perception.garment_logits[:, cloth][:, ::stride]
    candidates = [
        regions
        for count in range(1, MAX_GARMENT_COUNT + 1)
        for regions in combinations(GARMENT_REGIONS, count)
        if _is_wearable(regions)
    ]
    best_regions = max(
        candidates,
        key=lambda regions: _score_garment_set(regions, probabilities, logits, perception),
    )
    rows = [region - Region.TOP for region in best_regions]
    masks = logits[rows].argmax(0) == np.arange(len(rows))[:, None]
    confidences = (probabilities[rows] * masks).sum(1) / masks.sum(1).clip(1)
    return {
        region: max(float(confidence), MIN_CONFIDENCE)
        for region, confidence in zip(best_regions, confidences, strict=True)
    }


def _score_garment_set(
    regions: Collection[Region],
    probabilities: np.ndarray,
    logits: np.ndarray,
    perception: PerceptionResult,
) -> float:
    """Return how well `regions` explain the cloth pixels' `probabilities` and `logits` (7, n)."""
    rows = [region - Region.TOP for region in regions]
    kinds = {KIND_BY_REGION[region] for region in regions}
    upper_count = sum(KIND_BY_REGION[region] not in LOWER_KINDS for region in regions)
    layer_probability = perception.get_attribute_probability(
        "layers", str(np.clip(upper_count, 1, 3))
    )
    base_probability = min(
        (
            perception.get_attribute_probability("base", kind)
            for kind in kinds
            if kind in DETAILS["base"]
        ),
        default=WEIGHTS.no_base_probability,
    )
    score = (
        WEIGHTS.region_probability * (probabilities[rows] ** 2).max(0).mean()
        + WEIGHTS.boundary_certainty * softmax(logits[rows], 0).max(0).mean()
        + WEIGHTS.layer_count * np.log(layer_probability + WEIGHTS.probability_floor)
        + WEIGHTS.base_kind * np.log(base_probability + WEIGHTS.probability_floor)
    )
    if "trousers" in kinds and kinds & {"skirt", "dress"}:
        score += WEIGHTS.two_leg_garments
    if "trousers" not in kinds and kinds & {"dress", "jumpsuit"}:
        score += WEIGHTS.one_piece
    return float(score)


def _is_wearable(regions: Collection[Region]) -> bool:
    if len({Region.DRESS, Region.JUMPSUIT, Region.SKIRT}.intersection(regions)) > 1:
        return False
    if Region.JUMPSUIT in regions and Region.TROUSERS in regions:
        return False
    return Region.MIDDLE not in regions or {Region.TOP, Region.OUTER}.issubset(regions)


def _order_regions(
    trunk_masks: Mapping[Region, np.ndarray], measurer: MaskMeasurer, body: Measurements
) -> list[Region]:
    """Return the keys of `trunk_masks` from inner to outer.

    A top goes under a dress or jumpsuit that covers more of the chest: a pinafore or dungarees.
    """
    order = [region for region in DEFAULT_ORDER if region in trunk_masks]
    if Region.TOP not in order:
        return order
    chest = _select_trunk_band(measurer, body.waist_level, 12)
    top_area = trunk_masks[Region.TOP][chest].sum()
    for one_piece in (Region.DRESS, Region.JUMPSUIT):
        if one_piece in order and trunk_masks[one_piece][chest].sum() > top_area:
            order.remove(Region.TOP)
            order.insert(order.index(one_piece), Region.TOP)
    return order


def _select_trunk_band(measurer: MaskMeasurer, level_cm: float, offset_cm: float) -> np.ndarray:
    """Return the mask of a horizontal band of the trunk, centered `offset_cm` above `level_cm`."""
    distances_cm = np.abs(measurer.level_cm - level_cm - offset_cm)
    return measurer.trunk_mask & (distances_cm < BAND_HALF_HEIGHT_CM)
