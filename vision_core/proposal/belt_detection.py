"""Detecting a belt, as a level strip of accessory pixels across the trunk."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from schemas.body import Measurements
from schemas.perception import Region
from sim_core.optimization.mask_measurement import MaskMeasurer


@dataclass(frozen=True)
class BeltThresholds:
    """Set by inspection. Rows and columns are of a perception result, about 6 mm each."""

    min_row_count: int = 2
    max_row_count: int = 14
    min_column_count: int = 8
    max_waist_offset: float = 1.1  # in distances from the waist to the hips
    max_lateral_distance_cm: float = 10.0  # from the body's midline
    level_tolerance_cm: float = 4.0
    min_level_fraction: float = 0.75  # of its pixels, which must be within that tolerance


BELT_THRESHOLDS = BeltThresholds()


class DetectedBelt(NamedTuple):
    level_cm: float
    width_cm: float
    column_count: int  # in which it is visible
    mask: np.ndarray


def detect_belt(
    upper_mask: np.ndarray,
    lower_mask: np.ndarray,
    regions: np.ndarray,
    measurer: MaskMeasurer,
    body: Measurements,
) -> DetectedBelt | None:
    """Return the belt below `upper_mask` and above `lower_mask`, which may be the same mask.

    Columns with skin between the masks do not count.
    """
    thresholds = BELT_THRESHOLDS
    gap = np.maximum.accumulate(upper_mask) & np.maximum.accumulate(lower_mask[::-1])[::-1]
    gap &= ~upper_mask & ~lower_mask
    waist_offsets_cm = np.abs(measurer.level_cm - body.waist_level)
    gap &= waist_offsets_cm < thresholds.max_waist_offset * body.hips_line
    is_central = measurer.lateral_distance_cm < thresholds.max_lateral_distance_cm
    mask = gap & (regions == Region.ACCESSORY) & is_central
    row_counts = mask.sum(0)
    mask &= (row_counts >= thresholds.min_row_count) & (row_counts <= thresholds.max_row_count)
    mask &= ~(gap & (regions == Region.SKIN)).any(0)
    candidate_count = mask.sum()
    if candidate_count < thresholds.min_column_count:
        return None

    level_cm = float(np.median(measurer.level_cm[mask]))
    # A bag's strap may cross the belt.
    mask &= np.abs(measurer.level_cm - level_cm) < thresholds.level_tolerance_cm
    column_count = int(mask.any(0).sum())
    is_level = mask.sum() >= thresholds.min_level_fraction * candidate_count
    if column_count < thresholds.min_column_count or not is_level:
        return None
    width_cm = measurer.pixel_size_cm * mask.sum() / column_count
    return DetectedBelt(level_cm, width_cm, column_count, mask)
