"""Sleeves that come out from under a sleeveless garment, which the splitter takes as outermost."""

from dataclasses import replace

import numpy as np

from schemas.perception import GARMENT_REGIONS, Region
from vision_core.perception.keypoints import HIPS, SHOULDERS
from vision_core.perception.result import PerceptionResult

SLEEVES_ONLY = 0.05  # An outer garment that covers less of the chest is nothing but sleeves.
LEAST_SLEEVES = 0.2  # beside the area of what they come out from
INNER, OUTER = 0, Region.OUTER - Region.TOP
LEGS = [Region.SKIRT - Region.TOP, Region.TROUSERS - Region.TOP]


def with_waistcoat_outermost(reading: PerceptionResult) -> PerceptionResult:
    """The inner and the outer garment swap their claims, if the outer would be only sleeves."""
    claims, chest = reading.garment_logits.copy(), _chest(reading)
    pair, legs = claims[[INNER, OUTER]], claims[LEGS].max(0)
    upper = np.isin(reading.regions, GARMENT_REGIONS) & (pair.max(0) > legs)
    sleeves, trunk = upper & (pair[1] > pair[0]), upper & (pair[1] <= pair[0])
    if (
        sleeves[chest].sum() >= SLEEVES_ONLY * trunk[chest].sum()
        or sleeves.sum() < LEAST_SLEEVES * trunk.sum()
    ):
        return reading
    # The loser still beats the legs, for a plan with only one of the two.
    lost = np.minimum(np.maximum(pair.min(0), legs + 2), pair.max(0) - 0.1)
    for row, won in ((INNER, sleeves), (OUTER, trunk)):
        claims[row, upper] = np.where(won, pair.max(0), lost)[upper]
    return replace(reading, garment_logits=claims)


def _chest(reading: PerceptionResult) -> np.ndarray:
    """The pixels between the shoulder joints, down to the ribs."""
    shoulders, hips = (
        reading.keypoints[pair, :2] @ np.array([1, 1j]) for pair in (SHOULDERS, HIPS)
    )
    rows, columns = np.indices(reading.shape)
    spine = hips.mean() - shoulders.mean() + 1e-6
    places = (columns + 1j * rows - shoulders.mean()) / spine
    half = abs((shoulders[0] - shoulders[1]) / spine) / 2
    return np.asarray((np.abs(places.real - 0.25) < 0.2) & (np.abs(places.imag) < 0.8 * half))
