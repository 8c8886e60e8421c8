"""Checking that a fitted body explains the masks that it was fitted to."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from schemas.base import InputError
from schemas.perception import Region
from vision_core.perception.result import OUTSIDE_PHOTO
from vision_core.scene import Scene

FLARING_REGIONS = (Region.DRESS, Region.SKIRT, Region.OUTER)
IGNORED_REGIONS = (Region.BACKGROUND, Region.ACCESSORY, OUTSIDE_PHOTO)


@dataclass(frozen=True)
class MisfitThresholds:
    """Set by inspection. `benchmarks.refusals` measures the refusal rates that they give."""

    max_distance_cm: float = 20.0  # from the body, within which a pixel is explained
    max_unexplained_fraction: float = 0.35  # of the person's pixels
    max_background_fraction: float = 0.5  # of the torso's pixels


THRESHOLDS = MisfitThresholds()


def measure_misfit(scene: Scene) -> tuple[float, float]:
    """Return the fraction of the person far from the body, and of the torso on the background.

    A skirt, dress or coat may spread any distance below the waist.
    """
    measurer = scene.measurer
    levels_cm = measurer.level_cm
    body = scene.mannequin.measurements
    regions = scene.perception.regions
    torso = measurer.trunk_mask & (levels_cm > body.hip_level) & (levels_cm < body.nape_level)
    torso &= regions != OUTSIDE_PHOTO
    if not torso.any():
        return 1.0, 1.0
    distances_cm = measurer.pixel_size_cm * ndimage.distance_transform_edt(~measurer.body_mask)
    flaring = np.isin(regions, FLARING_REGIONS) & (levels_cm < body.waist_level)
    person = ~np.isin(regions, IGNORED_REGIONS)
    unexplained = person & (distances_cm > THRESHOLDS.max_distance_cm) & ~flaring
    unexplained_fraction = unexplained.sum() / max(person.sum(), 1)
    background_fraction = (regions[torso] == Region.BACKGROUND).mean()
    return float(unexplained_fraction), float(background_fraction)


def check_fit(scene: Scene) -> None:
    """Raise an InputError if either fraction of `measure_misfit` is over its threshold."""
    unexplained_fraction, background_fraction = measure_misfit(scene)
    if unexplained_fraction > THRESHOLDS.max_unexplained_fraction:
        distance_cm = THRESHOLDS.max_distance_cm
        reason = f"{unexplained_fraction:.0%} of the person is over {distance_cm:.0f} cm from it"
    elif background_fraction > THRESHOLDS.max_background_fraction:
        reason = f"{background_fraction:.0%} of its torso lies on the backdrop"
    else:
        return
    raise InputError(
        f"The fitted body does not explain the photo: {reason}. Use a photo of one person, "
        "standing or seated, with the shoulders and hips in view."
    )
