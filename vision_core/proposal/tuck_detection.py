"""Deciding whether a top is tucked in, from the attribute head and from the masks at its hem."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from schemas.body import Measurements
from schemas.perception import Region
from sim_core.optimization.mask_measurement import MaskMeasurer
from vision_core.perception.result import PerceptionResult
from vision_core.proposal.belt_detection import BELT_THRESHOLDS, detect_belt


@dataclass(frozen=True)
class TuckConfig:
    """Set by inspection."""

    cue_odds: float = 2.0  # the factor by which a cue at the hem raises or lowers the odds
    min_contact_pixel_count: int = 5  # where the masks meet, for the hem's level to be measured
    min_hem_fraction: float = 0.42  # of the way from hips to waist. A higher hem is tucked in.
    min_midriff_column_count: int = 16
    min_midriff_fraction: float = 0.7  # of the columns that show both garments
    inlier_fraction: float = 0.9  # of a mask's column. The rest may be stray pixels.


CONFIG = TuckConfig()


def is_top_tucked(
    top_mask: np.ndarray,
    lower_mask: np.ndarray,
    has_outer: bool,
    perception: PerceptionResult,
    measurer: MaskMeasurer,
    body: Measurements,
) -> bool:
    """Return whether the top in `top_mask` is more probably tucked into `lower_mask` than not.

    `has_outer` says that an outer garment is worn, which may hide the hem.
    """
    odds = _estimate_tucked_odds(top_mask, lower_mask, has_outer, perception, measurer, body)
    tucked_probability = perception.get_attribute_probability("tucked", "yes")
    untucked_probability = perception.get_attribute_probability("tucked", "no")
    return odds * tucked_probability > untucked_probability


def _estimate_tucked_odds(
    top_mask: np.ndarray,
    lower_mask: np.ndarray,
    has_outer: bool,
    perception: PerceptionResult,
    measurer: MaskMeasurer,
    body: Measurements,
) -> float:
    """Return the odds from the first cue that applies.

    They are high if a strip of anything but skin parts the masks, or they meet high on the hips.
    """
    regions = perception.regions
    if _has_bare_midriff(top_mask, lower_mask, (regions == Region.SKIN) & measurer.trunk_mask):
        return 0.0
    if detect_belt(top_mask, lower_mask, regions, measurer, body):
        return CONFIG.cue_odds
    contact = ndimage.binary_dilation(top_mask, iterations=2) & lower_mask
    if contact.sum() > CONFIG.min_contact_pixel_count:
        min_level_cm = body.hip_level + CONFIG.min_hem_fraction * body.hips_line
        is_high = np.median(measurer.level_cm[contact]) > min_level_cm
        return CONFIG.cue_odds if is_high else 1 / CONFIG.cue_odds
    extended_top = ndimage.binary_dilation(
        top_mask, np.ones((3, 1)), BELT_THRESHOLDS.max_row_count, mask=regions != Region.SKIN
    )
    if (extended_top & lower_mask).any(0).sum() >= BELT_THRESHOLDS.min_column_count:
        return CONFIG.cue_odds
    if has_outer:  # Under a jacket, 70% of shirts are tucked in, and 40% of other tops.
        return CONFIG.cue_odds if perception.predict_attribute("neck") == "shirt" else 1.0
    return 1 / CONFIG.cue_odds


def _has_bare_midriff(top_mask: np.ndarray, lower_mask: np.ndarray, skin_mask: np.ndarray) -> bool:
    """Return whether skin parts the masks in most columns that show both, as a hand does not."""
    top_counts = top_mask.cumsum(0)
    lower_counts = lower_mask[::-1].cumsum(0)[::-1]
    is_below_top = top_counts > CONFIG.inlier_fraction * top_counts[-1]
    is_above_lower = lower_counts > CONFIG.inlier_fraction * lower_counts[0]
    bare_column_count = (is_below_top & is_above_lower & skin_mask).any(0).sum()
    shared_column_count = (top_mask.any(0) & lower_mask.any(0)).sum()
    min_count = max(
        CONFIG.min_midriff_column_count, CONFIG.min_midriff_fraction * shared_column_count
    )
    return bool(bare_column_count > min_count)
