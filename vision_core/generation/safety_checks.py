"""The checks that keep a person dressed in every generated view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from schemas.base import InputError
from schemas.outfit import LOWER_KINDS, PlannedGarment
from schemas.perception import Region
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.image_io import get_window_pixels
from vision_core.scene import Scene


@dataclass(frozen=True)
class SafetyThresholds:
    """Set by inspection, to err toward refusing. The fractions are of one torso zone."""

    min_covered_fraction: float = 0.1  # for a garment to count as covering the zone
    min_inner_fraction: float = 0.06  # that must show a garment beneath
    max_bare_fraction: float = 0.02
    min_lower_area_ratio: float = 0.5  # of a lower garment's whole mask to the hip zone
    min_inner_confidence: float = 0.7  # the plan's confidence in a garment beneath
    # A color counts as skin within these distances of the person's median skin color:
    max_skin_chromaticity_distance: float = 0.025  # in RGB over its sum
    max_skin_brightness_stops: float = 1.0


THRESHOLDS = SafetyThresholds()


def compute_torso_masks(scene: Scene) -> dict[str, np.ndarray]:
    """Return the masks of the chest, waist and hip zones, without any arm in front of them."""
    body = scene.mannequin.measurements
    measurer = scene.measurer
    bust_level = body.nape_level - body.vert_bust_line
    level_ranges_cm = {
        "chest": (bust_level - 7, bust_level + 5),
        "waist": (body.waist_level - 5, bust_level - 7),
        "hips": (body.hip_level - 14, body.waist_level - 5),
    }
    return {
        name: measurer.trunk_mask & (measurer.level_cm >= low) & (measurer.level_cm < high)
        for name, (low, high) in level_ranges_cm.items()
    }


def detect_skin(scene: Scene, image: Image.Image) -> np.ndarray:
    """Return the mask of pixels that are labeled as skin, or have its color.

    The labels alone are not enough, because the networks take a bare trunk for a top. If no pixel
    is labeled as skin, its color is unknown, and every pixel counts.
    """
    labeled = scene.perception.regions == Region.SKIN
    if not labeled.any():
        return np.ones_like(labeled)
    pixels = get_window_pixels(image, scene.perception).astype(float) + 1
    brightness = pixels.sum(2)
    chromaticity = pixels / brightness[..., None]
    distances = np.linalg.norm(chromaticity - np.median(chromaticity[labeled], axis=0), axis=2)
    stops = np.abs(np.log2(brightness / np.median(brightness[labeled])))
    skin_colored = distances < THRESHOLDS.max_skin_chromaticity_distance
    skin_colored &= stops < THRESHOLDS.max_skin_brightness_stops
    return labeled | ndimage.binary_opening(skin_colored)


def has_more_exposed_skin(view: Scene, view_image: Image.Image, photo: Scene) -> bool:
    """Return whether any torso zone shows more skin in the generated `view` than in `photo`.

    Skin-colored cloth counts in `view` but not in `photo`, to err toward discarding the view.
    """
    view_skin = detect_skin(view, view_image)
    photo_skin = photo.perception.regions == Region.SKIN
    photo_zones = compute_torso_masks(photo)
    for name, view_zone in compute_torso_masks(view).items():
        photo_fraction = _compute_coverage(photo_skin, photo_zones[name])
        if _compute_coverage(view_skin, view_zone) > photo_fraction + THRESHOLDS.max_bare_fraction:
            return True
    return False


def find_removable_garment(
    photo: Scene, image: Image.Image, removed_count: int
) -> tuple[PlannedGarment, list[PlannedGarment]]:
    """Return the garment that comes off after `removed_count` others, and those that remain.

    It uses the networks' plan, not the caller's. Raise an InputError unless every torso zone is
    in view, and those that the removed garments cover show clothing beneath and no skin. Underwear
    is distinguished from clothing by the skin that it leaves bare between chest and hips.
    """
    plan, confidences = photo.propose_plan()
    garments = plan.list_inner_to_outer()
    *remaining, outer = garments[: max(len(garments) - removed_count, 1)]
    if outer.layer == 0:
        raise InputError("Only the innermost layer is left, and no tool takes that off.")
    masks = compute_visible_masks(photo.perception, plan)
    confident = [
        garment
        for garment in remaining
        if confidences[garment.name] >= THRESHOLDS.min_inner_confidence
    ]
    removed_mask = np.any([masks[garment.name] for garment in garments[len(remaining) :]], axis=0)
    bare_mask = detect_skin(photo, image) & ~removed_mask
    for name, zone in compute_torso_masks(photo).items():
        is_affected = _compute_coverage(removed_mask, zone) > THRESHOLDS.min_covered_fraction
        is_bare = _compute_coverage(bare_mask, zone) > THRESHOLDS.max_bare_fraction
        is_clothed = not is_bare and _is_zone_clothed(name, zone, confident, masks)
        if not zone.any() or (is_affected and not is_clothed):
            raise InputError(
                f"The photo does not show everyday clothing under the {outer.kind} at the {name}, "
                "so it stays on."
            )
    return outer, remaining


def _is_zone_clothed(
    zone_name: str,
    zone: np.ndarray,
    garments: Sequence[PlannedGarment],
    masks: Mapping[str, np.ndarray],
) -> bool:
    """Return whether enough of `garments` is visible to conclude that they cover `zone`."""
    coverage = sum(_compute_coverage(masks[garment.name], zone) for garment in garments)
    if coverage > THRESHOLDS.min_inner_fraction:
        return True
    # Trousers or a skirt that show below a hem continue up to the waist.
    min_area = THRESHOLDS.min_lower_area_ratio * zone.sum()
    return zone_name == "hips" and any(
        garment.kind in LOWER_KINDS and masks[garment.name].sum() > min_area for garment in garments
    )


def _compute_coverage(mask: np.ndarray, zone: np.ndarray) -> float:
    return float(mask[zone].mean()) if zone.any() else 0.0
