"""Corrections to a perception result from a caller who can see the photo.

Each function returns a new result. Points and boxes are in percent of the window.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from schemas.perception import KEYPOINTS, MIRRORED_KEYPOINT_INDICES, Box, Keypoint, Point, Region
from schemas.plan import LayerPlan
from vision_core.perception.garment_masks import map_regions_to_garments
from vision_core.perception.keypoints import (
    KEYPOINT_CONFIDENCE,
    KEYPOINT_DEPTH,
    KEYPOINT_X,
    KEYPOINT_XY,
    SHOULDERS,
)
from vision_core.perception.result import OUTSIDE_PHOTO, PerceptionResult


@dataclass(frozen=True)
class CorrectionConfig:
    """Set by inspection."""

    max_color_distance: float = 28.0  # of a flood fill from a point, in 8-bit RGB steps
    lightness_discount: float = 0.6  # Folds change lightness more than hue.
    logit_margin: float = 20.0  # by which a caller's garment exceeds the networks' best logit
    keypoint_confidence: float = 2.5  # of a caller's keypoint. The networks' is at most 1.


CONFIG = CorrectionConfig()


def relabel_region(
    perception: PerceptionResult,
    pixels: np.ndarray,
    region: Region,
    points: Sequence[Point],
    boxes: Sequence[Box],
) -> PerceptionResult:
    """Assign to `region` the clothing in `boxes`, and the patch of color around each of `points`.

    `pixels` (rows, columns, 3) is the photo in the window.
    """
    selected = _select_clothing_in_boxes(perception, boxes)
    y, x = _compute_percent_coordinates(perception)
    colors = ndimage.median_filter(pixels, (3, 3, 1)).astype(float)
    colors -= CONFIG.lightness_discount * colors.mean(2, keepdims=True)
    for point in points:
        seed = np.unravel_index(np.hypot(x - point.x, y - point.y).argmin(), perception.shape)
        same_region = perception.regions == perception.regions[seed]
        similar_color = np.linalg.norm(colors - colors[seed], axis=2) < CONFIG.max_color_distance
        patches, _ = ndimage.label(similar_color & same_region)
        # Only holes of the same region are filled, or a background would absorb the person.
        selected |= ndimage.binary_fill_holes(patches == patches[seed]) & same_region
    return _assign_region(perception, selected, region)


def assign_garment_boxes(
    perception: PerceptionResult, plan: LayerPlan, boxes: Mapping[str, Sequence[Box]]
) -> PerceptionResult:
    """Assign to each garment of `plan` the clothing in the `boxes` under its name."""
    for region, name in map_regions_to_garments(plan).items():
        selected = _select_clothing_in_boxes(perception, boxes.get(name, ()))
        perception = _assign_region(perception, selected, region)
    return perception


def adapt_to_back_view(perception: PerceptionResult) -> PerceptionResult:
    """Order left and right as seen from behind, and discard depths, the nose and the toes.

    The networks know backs only from renders, and may label the joints as on a front.
    """
    keypoints = perception.keypoints.copy()
    left_x, right_x = keypoints[SHOULDERS, KEYPOINT_X]
    if left_x > right_x:
        keypoints = keypoints[MIRRORED_KEYPOINT_INDICES]
    keypoints[:, KEYPOINT_DEPTH] = 0
    is_hidden = [name == "nose" or name.startswith("toe") for name in KEYPOINTS]
    keypoints[is_hidden, KEYPOINT_CONFIDENCE] = 0
    return replace(perception, keypoints=keypoints)


def override_keypoints(
    perception: PerceptionResult, overrides: Sequence[Keypoint]
) -> PerceptionResult:
    keypoints = perception.keypoints.copy()
    row_count, column_count = perception.shape
    for point in overrides:
        index = KEYPOINTS.index(point.name)
        keypoints[index, KEYPOINT_XY] = point.x * column_count / 100, point.y * row_count / 100
        keypoints[index, KEYPOINT_CONFIDENCE] = CONFIG.keypoint_confidence
    return replace(perception, keypoints=keypoints)


def _compute_percent_coordinates(perception: PerceptionResult) -> np.ndarray:
    """Return y and x (2, rows, columns) of each pixel's center, in percent of the window."""
    return 100 * (np.indices(perception.shape) + 0.5) / np.reshape(perception.shape, (2, 1, 1))


def _select_clothing_in_boxes(perception: PerceptionResult, boxes: Sequence[Box]) -> np.ndarray:
    """Return the mask of `boxes`, without background, skin, hair and shoes."""
    y, x = _compute_percent_coordinates(perception)
    in_boxes = np.zeros(perception.shape, bool)
    for box in boxes:
        in_boxes |= box.contains_point(x, y)
    regions = perception.regions
    return in_boxes & (regions >= Region.ACCESSORY) & (regions != Region.SHOE)


def _assign_region(
    perception: PerceptionResult, mask: np.ndarray, region: Region
) -> PerceptionResult:
    mask = mask & (perception.regions != OUTSIDE_PHOTO)
    probabilities = perception.region_probabilities.copy()
    probabilities[:, mask] = 0
    probabilities[region, mask] = 1
    logits = perception.garment_logits.copy()
    if region >= Region.TOP:
        logits[region - Region.TOP, mask] = logits[:, mask].max(0) + CONFIG.logit_margin
    return replace(perception, region_probabilities=probabilities, garment_logits=logits)
