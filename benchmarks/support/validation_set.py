"""The photos that are held out of training, with their labels and cached perception results."""

import hashlib
import json
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from schemas.body import Figure
from training.vision.labels import split
from vision_core.models.pipeline import PerceptionPipeline
from vision_core.perception.image_io import open_photo
from vision_core.perception.result import WEIGHTS_DIRECTORY, PerceptionResult
from vision_core.pose.body_fitting import fit_body
from vision_core.scene import Scene

# These match the external evaluator. Both are fractions of all labelled garment pixels.
MIN_GARMENT_FRACTION = 0.05  # A smaller labelled garment is ignored.
MIN_FALSE_POSITIVE_FRACTION = 0.1  # A larger predicted mask that matches no garment scores 0.

_load_perception_pipeline = cache(PerceptionPipeline)


class ValidationSet:
    """The held-out photos of `photo_directory`. The cache is keyed by a hash of the weights."""

    def __init__(self, photo_directory: Path, output_directory: Path) -> None:
        weights = b"".join(path.read_bytes() for path in sorted(WEIGHTS_DIRECTORY.iterdir()))
        self.cache_directory = output_directory / hashlib.sha256(weights).hexdigest()[:8]
        self.cache_directory.mkdir(parents=True, exist_ok=True)
        self._photo_directory = photo_directory
        self._classes = json.loads((photo_directory / "labels.json").read_text())

    @cached_property
    def photo_ids(self) -> list[str]:
        """The held-out photos whose label images are not empty."""
        _, held_out_ids = split(self._photo_directory)
        return [photo_id for photo_id in held_out_ids if self._open_label_image(photo_id).getbbox()]

    def load_perception(self, photo_id: str) -> PerceptionResult:
        cache_path = self.cache_directory / f"{photo_id}.npz"
        if not cache_path.exists():
            photo = open_photo(self._photo_directory / f"{photo_id}.jpg")
            _load_perception_pipeline().analyze_photo(photo).save(cache_path)
        return PerceptionResult.load(cache_path)

    def build_scene(self, photo_id: str) -> Scene:
        perception = self.load_perception(photo_id)
        width, height = self._open_label_image(photo_id).size
        return Scene(perception, *fit_body(perception, width / height, Figure()))

    def compute_garment_iou(self, photo_id: str, masks: list[np.ndarray]) -> float:
        """Return the mean IoU of `masks` with the labelled garments, under the best assignment.

        Each mask has the shape of the perception window. Occluded pixels are ignored.
        """
        labels = self._crop_labels(photo_id)
        is_unoccluded = ~np.isin(labels, self._classes["occluders"])
        garment_pixel_count = np.isin(labels, self._classes["garments"]).sum()
        class_masks = [labels == index for index in self._classes["garments"]]
        true_masks = [
            mask for mask in class_masks if mask.sum() > MIN_GARMENT_FRACTION * garment_pixel_count
        ]

        def compute_iou(true_mask: np.ndarray, mask: np.ndarray) -> float:
            return (true_mask & mask).sum() / ((true_mask | mask) & is_unoccluded).sum()

        ious = np.array([[compute_iou(truth, mask) for mask in masks] for truth in true_masks])
        true_indices, mask_indices = linear_sum_assignment(ious, maximize=True)
        false_positive_count = sum(
            (mask & is_unoccluded).sum() > MIN_FALSE_POSITIVE_FRACTION * garment_pixel_count
            for index, mask in enumerate(masks)
            if index not in mask_indices
        )
        total_iou = ious[true_indices, mask_indices].sum()
        return float(total_iou / (len(true_masks) + false_positive_count))

    def _crop_labels(self, photo_id: str) -> np.ndarray:
        """Return the class of each pixel (rows, columns) in the perception window."""
        perception = self.load_perception(photo_id)
        label_image = self._open_label_image(photo_id)
        box = tuple(perception.window * np.tile(label_image.size, 2))
        row_count, column_count = perception.shape
        return np.array(
            label_image.transform((column_count, row_count), Image.Transform.EXTENT, box)
        )

    def _open_label_image(self, photo_id: str) -> Image.Image:
        return Image.open(self._photo_directory / f"{photo_id}.png")
