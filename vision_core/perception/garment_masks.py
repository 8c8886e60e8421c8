"""Each planned garment's visible pixels, and the target mask that its drape is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from schemas.outfit import Kind
from schemas.perception import GARMENT_REGIONS, OCCLUDERS, Region
from schemas.plan import LayerPlan
from sim_core.optimization.mask_measurement import MaskMeasurer, TargetMask
from vision_core.perception.result import OUTSIDE_PHOTO, PerceptionResult

KIND_BY_REGION: dict[Region, Kind] = {
    Region.TOP: "top",
    Region.MIDDLE: "top",
    Region.OUTER: "jacket",
    Region.DRESS: "dress",
    Region.JUMPSUIT: "jumpsuit",
    Region.SKIRT: "skirt",
    Region.TROUSERS: "trousers",
}
LEGGED_KINDS: tuple[Kind, ...] = ("trousers", "jumpsuit")
UNDERLAP_PIXELS = 4  # how far Match assumes that a garment continues under the one that covers it


@dataclass(frozen=True)
class TargetMaskConfig:
    """Loss weights and thresholds of target masks. Set by inspection."""

    bare_arm_weight: float = 2.5  # Skin on an arm is more reliable than any outline.
    boundary_radius_pixels: int = 8  # around an inner garment, where weights are raised
    max_boundary_weight: float = 4.0
    min_inner_area_ratio: float = 0.05  # of the outer garment's area, to raise any weight
    min_visible_fraction: float = 0.01  # of all cloth. Less says nothing about a garment's cut.
    max_boot_level_cm: float = 58.0  # Legwear that meets trousers below this is a boot.


CONFIG = TargetMaskConfig()


def assign_cloth_pixels(perception: PerceptionResult, regions: Sequence[Region]) -> np.ndarray:
    """Return, for each pixel, the index in `regions` of the garment that it shows, or -1."""
    logits = perception.garment_logits[[region - Region.TOP for region in regions]]
    probabilities = ndimage.gaussian_filter(softmax(logits, 0), (0, 1, 1))
    return np.where(np.isin(perception.regions, GARMENT_REGIONS), probabilities.argmax(0), -1)


def map_regions_to_garments(plan: LayerPlan) -> dict[Region, str]:
    """Return the name of the garment that each region shows. Of two in one region, the outer."""
    garments = plan.list_inner_to_outer()
    tops = [garment for garment in garments if garment.kind == "top"]
    has_jacket = any(garment.kind == "jacket" for garment in garments)
    names_by_region = {}
    for garment in garments:
        if garment not in tops[1:]:
            region = next(region for region, kind in KIND_BY_REGION.items() if kind == garment.kind)
        elif garment is tops[-1] and not has_jacket:
            region = Region.OUTER
        else:
            region = Region.MIDDLE
        names_by_region[region] = garment.name
    return names_by_region


def compute_visible_masks(perception: PerceptionResult, plan: LayerPlan) -> dict[str, np.ndarray]:
    """Return the mask of each garment of `plan` by name, from inner to outer.

    The pixels of a garment that `plan` omits from `perception.full_plan` are in no mask.
    """
    names_by_region = map_regions_to_garments(perception.expand_plan(plan))
    labels = assign_cloth_pixels(perception, list(names_by_region))
    masks = {name: labels == index for index, name in enumerate(names_by_region.values())}
    return {
        garment.name: masks.get(garment.name, np.zeros(perception.shape, bool))
        for garment in plan.list_inner_to_outer()
    }


def build_targets(
    perception: PerceptionResult, plan: LayerPlan, measurer: MaskMeasurer, underlap_pixels: int = 0
) -> dict[str, TargetMask]:
    """Return the target of each garment of `plan` by name, from outer to inner.

    A pixel that shows hair, a bag or an outer garment is unknown, not empty. A garment's mask is
    extended by `underlap_pixels` under the outer garments, so that no skin shows between drapes.
    """
    full_plan = perception.expand_plan(plan)
    regions = perception.regions
    masks = list(compute_visible_masks(perception, full_plan).values())
    min_pixel_count = CONFIG.min_visible_fraction * np.sum(masks)
    bare_arms = (regions == Region.SKIN) & measurer.sleeve_region_mask
    skin_weights = np.where(bare_arms, CONFIG.bare_arm_weight, 1.0)
    covered = np.zeros(perception.shape, bool)
    targets = {}
    for index, garment in reversed(list(enumerate(full_plan.list_inner_to_outer()))):
        mask = masks[index]
        occluders = list(OCCLUDERS)
        # Tights and boots lie under a hem, but trousers may continue inside boots.
        if not _is_tucked_into_boots(garment.kind, mask, regions, measurer):
            occluders.remove(Region.LEGWEAR)
        if underlap_pixels:
            dilated = ndimage.binary_dilation(mask, iterations=underlap_pixels)
            underlap = dilated & covered & measurer.trunk_mask
        else:
            underlap = mask
        known_mask = ~(covered | np.isin(regions, [*occluders, OUTSIDE_PHOTO])) | underlap
        target_mask = mask | underlap
        if mask.sum() < min_pixel_count:
            known_mask &= ~target_mask
            target_mask = np.zeros_like(mask)
        boundary_weights = [
            _compute_boundary_weights(mask, inner_mask) * measurer.body_mask
            for inner_mask in masks[:index]
        ]
        weights = np.max([skin_weights, *boundary_weights], axis=0)
        targets[garment.name] = TargetMask(target_mask, known_mask, weights)
        covered = covered | mask
    return {garment.name: targets[garment.name] for garment in reversed(plan.list_inner_to_outer())}


def find_occlusions(
    perception: PerceptionResult, plan: LayerPlan, measurer: MaskMeasurer
) -> dict[str, np.ndarray]:
    """Return, for each garment of `plan`, the pixels where an omitted garment may hide it.

    An outer garment hides it anywhere. An inner one hides its back, which the body does not
    hide outside its own silhouette.
    """
    masks = compute_visible_masks(perception, perception.expand_plan(plan))
    order = list(masks)
    occlusions = {
        garment.name: np.zeros(perception.shape, bool) for garment in plan.list_inner_to_outer()
    }
    for omitted in masks.keys() - occlusions.keys():
        for name, occlusion in occlusions.items():
            is_outer = order.index(omitted) > order.index(name)
            occlusion |= masks[omitted] if is_outer else masks[omitted] & ~measurer.body_mask
    return occlusions


def _compute_boundary_weights(outer_mask: np.ndarray, inner_mask: np.ndarray) -> np.ndarray:
    """Return loss weights that are 1 + outer area / inner area near `inner_mask`, and else 0.

    An edge that lies on an inner garment shapes both masks, and matters more to the smaller.
    """
    outer_area = outer_mask.sum()
    inner_area = inner_mask.sum()
    if inner_area <= CONFIG.min_inner_area_ratio * outer_area:
        return np.zeros(inner_mask.shape)
    weight = min(1 + outer_area / inner_area, CONFIG.max_boundary_weight)
    return weight * ndimage.maximum_filter(inner_mask, 2 * CONFIG.boundary_radius_pixels + 1)


def _is_tucked_into_boots(
    kind: Kind, mask: np.ndarray, regions: np.ndarray, measurer: MaskMeasurer
) -> bool:
    if kind not in LEGGED_KINDS:
        return False
    contact = ndimage.binary_dilation(mask, iterations=2) & (regions == Region.LEGWEAR)
    return bool(contact.any() and np.median(measurer.level_cm[contact]) < CONFIG.max_boot_level_cm)
