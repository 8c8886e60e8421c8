"""Running the networks on a photo's most prominent person. This module imports torch."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from schemas.base import InputError
from schemas.perception import GIRTH, MIRRORED_KEYPOINT_INDICES, Region
from vision_core.models.attribute_head import Observer, at_sites
from vision_core.models.backbone import Backbone, to_tensor
from vision_core.models.garment_segmentation_head import Splitter
from vision_core.models.heads import PERSON_SIZE, Finder, Namer, Parser, Router, Wearer, loaded
from vision_core.models.heatmap_decoding import decode_heatmaps
from vision_core.models.layer_order_correction import with_waistcoat_outermost
from vision_core.models.person_detection import detect_people, get_scene_crop
from vision_core.perception.crop import Crop
from vision_core.perception.keypoints import (
    HIPS,
    KEYPOINT_CONFIDENCE,
    KEYPOINT_XY,
    MIN_KEYPOINT_CONFIDENCE,
    SHOULDERS,
)
from vision_core.perception.result import OUTSIDE_PHOTO, PerceptionResult

NO_PERSON_MESSAGE = (
    "There is no dressed person in the photo, and a garment with no wearer is not supported. "
    "Use a photo of someone wearing the clothes, from head to foot."
)
# The size of each crop over that of the person's box.
COARSE_CROP_MARGIN = 1.2
FINAL_CROP_MARGIN = 1.1
SIDE_EXTENSION = 0.15  # of the coarse crop's width, added where the person touches its side


@dataclass(frozen=True)
class PersonThresholds:
    """When a photo is refused for showing no dressed person. Set by inspection."""

    # Voluminous clothes lower the wearer logit, so between this and 0 a visible head decides.
    min_wearer_logit: float = -3.0
    min_head_area: float = 0.05  # over the squared torso length; a whole head is about 0.12
    # Fractions of the crop's pixels:
    min_person_fraction: float = 0.01
    min_cloth_fraction: float = 0.01
    min_skin_fraction: float = 0.002  # of skin and hair
    # The mean probability of the foreground's labels, with and without that much skin and hair:
    min_confidence_with_skin: float = 0.55
    min_confidence_without_skin: float = 0.75


THRESHOLDS = PersonThresholds()


class PerceptionPipeline:
    """Holds the loaded networks. The first instance downloads the backbone."""

    def __init__(self) -> None:
        self._backbone = Backbone()
        self._finder = loaded(Finder())
        self._parser = loaded(Parser())
        self._namer = loaded(Namer())
        self._router = loaded(Router())
        self._observer = loaded(Observer())
        self._splitter = loaded(Splitter())
        self._wearer = loaded(Wearer())

    @torch.no_grad()
    def analyze_photo(self, photo: Image.Image) -> PerceptionResult:
        """Detect the most prominent person, tighten the crop around them, and analyze that crop.

        Raise an InputError if there is no dressed person, or no shoulder or no hip is in view.
        """
        scene_crop = get_scene_crop(photo)
        scene_tokens = self._backbone(to_tensor(scene_crop.extract_pixels(photo)[None]))
        detections = detect_people(self._finder, scene_tokens)
        wearer_logit = float(self._wearer(detections[0].features)) if detections else -np.inf
        if wearer_logit < THRESHOLDS.min_wearer_logit:
            raise InputError(NO_PERSON_MESSAGE)

        box = scene_crop.to_photo(detections[0].box).ravel()
        coarse_crop = Crop.from_box(box, PERSON_SIZE, COARSE_CROP_MARGIN)
        coarse_result = self._analyze_crop(photo, coarse_crop, len(detections), with_mirror=False)
        crop = _tighten_crop(coarse_crop, coarse_result.regions)
        perception = self._analyze_crop(photo, crop, len(detections), with_mirror=True)

        if not _is_dressed_person(perception):
            raise InputError(NO_PERSON_MESSAGE)
        if wearer_logit < 0 and not has_visible_head(perception):
            raise InputError(NO_PERSON_MESSAGE)
        confidences = perception.keypoints[:, KEYPOINT_CONFIDENCE]
        if min(confidences[SHOULDERS].max(), confidences[HIPS].max()) < MIN_KEYPOINT_CONFIDENCE:
            raise InputError(
                "Too little of a dressed person is in view, or none. Use a photo that shows at "
                "least the shoulders and hips."
            )
        return with_waistcoat_outermost(perception)

    def _analyze_crop(
        self, photo: Image.Image, crop: Crop, person_count: int, with_mirror: bool
    ) -> PerceptionResult:
        """Run every head on `crop`. `with_mirror` averages them with those of its mirror image."""
        pixels = crop.extract_pixels(photo)
        images = to_tensor(np.stack([pixels, pixels[:, ::-1]] if with_mirror else [pixels]))
        tokens = self._backbone(images)
        half_images = functional.avg_pool2d(images, 2)
        probabilities, keypoints = self._predict_regions_and_keypoints(tokens, half_images)
        mean_tokens = (tokens[0] + tokens[1].flip(1)) / 2 if with_mirror else tokens[0]
        window = crop.to_photo(np.array([(0, 0), crop.size])) / photo.size
        return PerceptionResult(
            window=window.ravel(),
            region_probabilities=probabilities,
            garment_logits=self._predict_garment_logits(tokens, half_images, probabilities),
            keypoints=keypoints,
            person_count=person_count,
            style_logits=self._namer(mean_tokens).permute(2, 0, 1).numpy(),
            print_logits=self._router(mean_tokens).permute(2, 0, 1).numpy(),
            attributes=self._predict_attributes(mean_tokens, probabilities, keypoints),
        )

    def _predict_regions_and_keypoints(
        self, tokens: Tensor, half_images: Tensor
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return region probabilities and keypoints. A second view is the first's mirror image."""
        region_logits, heatmaps, depths, in_view_logits = self._parser(tokens, half_images)
        if len(tokens) == 2:
            region_logits[1] = region_logits[1].flip(2)
            heatmaps[1] = heatmaps[1, MIRRORED_KEYPOINT_INDICES].flip(2)
            depths[1] = depths[1, MIRRORED_KEYPOINT_INDICES]
            in_view_logits[1] = in_view_logits[1, MIRRORED_KEYPOINT_INDICES]
        upsampled = functional.interpolate(region_logits, scale_factor=2, mode="bilinear")
        probabilities = upsampled.softmax(1).mean(0).numpy()
        positions = decode_heatmaps(heatmaps.numpy()) * probabilities.shape[1] / heatmaps.shape[2]
        confidences = in_view_logits.sigmoid().mean(0).numpy()
        return probabilities, np.c_[positions, depths.mean(0).numpy(), confidences]

    def _predict_garment_logits(
        self, tokens: Tensor, half_images: Tensor, region_probabilities: np.ndarray
    ) -> np.ndarray:
        cloth_probabilities = torch.from_numpy(region_probabilities[Region.TOP :].sum(0))
        logits = self._splitter.on_all(tokens[0], half_images[0], cloth_probabilities)
        if len(tokens) == 2:
            mirrored = self._splitter.on_all(tokens[1], half_images[1], cloth_probabilities.flip(1))
            logits = (logits + mirrored.flip(2)) / 2
        return logits.numpy()

    def _predict_attributes(
        self, tokens: Tensor, region_probabilities: np.ndarray, keypoints: np.ndarray
    ) -> dict[str, np.ndarray]:
        positions = torch.from_numpy(keypoints[:, KEYPOINT_XY].copy())
        features = at_sites(tokens, torch.from_numpy(region_probabilities), positions)
        return {
            name: (output if name == GIRTH else output.softmax(0)).numpy()
            for name, output in self._observer(features).items()
        }


def has_visible_head(perception: PerceptionResult) -> bool:
    """Return whether there is enough skin and hair above the shoulders for a head."""
    shoulder_center = perception.keypoints[SHOULDERS, KEYPOINT_XY].mean(0)
    hip_center = perception.keypoints[HIPS, KEYPOINT_XY].mean(0)
    above_shoulders = perception.regions[: max(int(shoulder_center[1]), 0)]
    head_area = np.isin(above_shoulders, (Region.SKIN, Region.HAIR)).sum()
    squared_torso_length = np.square(hip_center - shoulder_center).sum()
    return bool(head_area > THRESHOLDS.min_head_area * squared_torso_length)


def _tighten_crop(crop: Crop, regions: np.ndarray) -> Crop:
    """Return the crop around the foreground of `regions`, which labels `crop` at half size."""
    rows, columns = np.nonzero((regions != Region.BACKGROUND) & (regions != OUTSIDE_PHOTO))
    if len(rows) < THRESHOLDS.min_person_fraction * regions.size:
        raise InputError(NO_PERSON_MESSAGE)
    width = regions.shape[1]
    left = float(columns.min())
    right = float(columns.max() + 1)
    # An outstretched arm may extend past the detected box.
    if left == 0:
        left -= SIDE_EXTENSION * width
    if right == width:
        right += SIDE_EXTENSION * width
    corners = np.array([[left, rows.min()], [right, rows.max() + 1]], float)
    return Crop.from_box(crop.to_photo(2 * corners).ravel(), PERSON_SIZE, FINAL_CROP_MARGIN)


def _is_dressed_person(perception: PerceptionResult) -> bool:
    """Return False if the parser finds no cloth or no keypoint, or has low confidence."""
    probabilities = perception.region_probabilities
    if np.mean(probabilities[Region.TOP :].sum(0) > 0.5) < THRESHOLDS.min_cloth_fraction:
        return False
    if perception.keypoints[:, KEYPOINT_CONFIDENCE].max() < MIN_KEYPOINT_CONFIDENCE:
        return False
    skin_fraction = np.mean(probabilities[Region.SKIN] + probabilities[Region.HAIR] > 0.5)
    confidence = probabilities.max(0)[probabilities[Region.BACKGROUND] < 0.5].mean()
    if skin_fraction > THRESHOLDS.min_skin_fraction:
        return bool(confidence > THRESHOLDS.min_confidence_with_skin)
    return bool(confidence > THRESHOLDS.min_confidence_without_skin)
