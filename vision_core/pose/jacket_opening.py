"""The gap between an open jacket's fronts, which shows which way the chest is rotated."""

import numpy as np

from schemas.perception import Region
from vision_core.perception.garment_masks import assign_cloth_pixels
from vision_core.perception.keypoints import HIPS, KEYPOINT_Y, SHOULDERS
from vision_core.perception.result import PerceptionResult
from vision_core.proposal.layer_plan import detect_garments

# All three are set by inspection.
CHEST_RANGE = (0.1, 0.6)  # of the way from shoulders to hips. Lower, hands push the fronts aside.
MIN_GAP_PIXEL_COUNT = 3
MIN_CLOTH_FRACTION = 0.8  # of a row's gap. Hair, a strap or an arm there hides the true edge.


def find_opening_centerline(perception: PerceptionResult) -> np.ndarray:
    """Return x and y (n, 2) of the gap's center, in each chest row that shows both fronts."""
    regions = list(detect_garments(perception))
    if Region.OUTER not in regions:
        return np.zeros((0, 2))
    labels = assign_cloth_pixels(perception, regions)
    jacket = labels == regions.index(Region.OUTER)
    has_jacket_on_left = np.maximum.accumulate(jacket, 1)
    has_jacket_on_right = np.maximum.accumulate(jacket[:, ::-1], 1)[:, ::-1]
    gap = has_jacket_on_left & has_jacket_on_right & ~jacket
    cloth_counts = (gap & (labels >= 0)).sum(1)
    is_wide = cloth_counts >= MIN_GAP_PIXEL_COUNT
    is_unoccluded = cloth_counts > MIN_CLOTH_FRACTION * gap.sum(1)

    shoulder_y = perception.keypoints[SHOULDERS, KEYPOINT_Y].mean()
    hip_y = perception.keypoints[HIPS, KEYPOINT_Y].mean()
    torso_fractions = (np.arange(len(gap)) + 0.5 - shoulder_y) / max(hip_y - shoulder_y, 1)
    is_chest = (torso_fractions > CHEST_RANGE[0]) & (torso_fractions < CHEST_RANGE[1])

    rows = np.flatnonzero(is_wide & is_unoccluded & is_chest)
    center_columns = gap[rows] @ np.arange(gap.shape[1]) / gap[rows].sum(1)
    return np.c_[center_columns, rows] + 0.5
