"""Locating people in the whole photo. This module imports torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image
from torch import Tensor

from vision_core.models.heads import SCENE_SIZE, Finder
from vision_core.perception.crop import Crop


@dataclass(frozen=True)
class DetectionThresholds:
    """How the boxes that patches vote for are clustered. Set by inspection."""

    min_patch_probability: float = 0.5  # for a patch to vote
    min_iou: float = 0.5  # for two boxes to agree
    min_contained_fraction: float = 0.55  # of a box, for the detection around it to absorb it
    min_support: float = 2.5  # the summed probability of the patches that agree on a box
    off_center_penalty: float = 0.5  # the fraction of its score that a box at the side loses
    min_relative_score: float = 0.2  # of the best detection's score


THRESHOLDS = DetectionThresholds()


class Detection(NamedTuple):
    box: np.ndarray  # (2, 2): top left and bottom right, in pixels of the scene crop
    features: Tensor  # (FEATURE_CHANNEL_COUNT,): the mean over the patches that voted for `box`


def get_scene_crop(photo: Image.Image) -> Crop:
    return Crop.from_box(np.array([0, 0, *photo.size], float), SCENE_SIZE, 1.0)


def detect_people(finder: Finder, tokens: Tensor) -> list[Detection]:
    """Return the detections in the patch features `tokens` (1, h, w, c), most prominent first.

    Each patch votes for a box. The finder also detects garments that have no wearer.
    """
    logits, box_maps = finder(tokens)
    probabilities = logits.sigmoid().numpy().ravel()
    weights = np.where(probabilities > THRESHOLDS.min_patch_probability, probabilities, 0)
    boxes = box_maps[0].flatten(1).T.numpy()
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    intersections = _compute_intersection_areas(boxes)
    agrees = intersections > THRESHOLDS.min_iou * (areas[:, None] + areas - intersections)
    contains = intersections > THRESHOLDS.min_contained_fraction * areas
    candidates = []
    while True:
        support = np.where(weights > 0, agrees @ weights, 0)
        best_index = support.argmax()
        if not support[best_index] >= THRESHOLDS.min_support:
            break
        box = np.average(boxes, 0, weights * agrees[best_index])
        members = agrees[best_index] | contains[best_index]
        features = np.average(tokens[0].flatten(0, 1).numpy(), 0, weights * members)
        center_offset = abs(box[0] + box[2] - 1)
        score = support[best_index] * (1 - THRESHOLDS.off_center_penalty * center_offset)
        detection = Detection(box.reshape(2, 2) * SCENE_SIZE, tokens.new_tensor(features))
        candidates.append((score, detection))
        weights[members] = 0
    if not candidates:
        return []
    candidates.sort(key=lambda candidate: -candidate[0])
    min_score = THRESHOLDS.min_relative_score * candidates[0][0]
    return [detection for score, detection in candidates if score > min_score]


def _compute_intersection_areas(boxes: np.ndarray) -> np.ndarray:
    """Return the area (n, n) that each pair of `boxes` (n, 4) has in common."""
    top_left = np.maximum(boxes[:, None, :2], boxes[:, :2])
    bottom_right = np.minimum(boxes[:, None, 2:], boxes[:, 2:])
    return (bottom_right - top_left).clip(0).prod(2)
