"""The networks' output for one photo, as NumPy arrays. This module does not import torch."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from scipy import ndimage

from schemas.perception import DETAILS, GIRTH, Region
from schemas.plan import LayerPlan

BACKBONE_REPOSITORY = "facebook/dinov2-small"
BACKBONE_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"  # The heads fit only these weights.
WEIGHTS_DIRECTORY = Path(__file__).parents[1] / "weights"
OUTSIDE_PHOTO = 255  # the region label of window pixels that lie outside the photo
# A connected component under this fraction of the largest is a bystander's. Set by inspection.
MIN_COMPONENT_FRACTION = 0.12


def compute_masked_mean(patch_logits: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the mean (k,) of `patch_logits` (k, rows, columns) under the larger image `mask`.

    A patch is weighted by the square of its coverage, so one that `mask` only clips counts little.
    """
    _, row_count, column_count = patch_logits.shape
    mask_image = Image.fromarray(mask.astype(np.float32))
    coverage = mask_image.resize((column_count, row_count), Image.Resampling.BOX)
    weights = np.array(coverage) ** 2
    return (patch_logits * weights).sum((1, 2)) / (weights.sum() + 1e-9)


@dataclass(frozen=True)
class PerceptionResult:
    """The most prominent person in a photo, within a rectangular window around them."""

    window: np.ndarray  # left, top, right and bottom, as fractions of the photo's size
    region_probabilities: np.ndarray  # (len(Region), rows, columns)
    # (len(GARMENT_REGIONS), rows, columns). Among the planned garments, the highest logit wins.
    garment_logits: np.ndarray
    keypoints: np.ndarray  # (len(KEYPOINTS), 4); `perception.keypoints` names the columns
    person_count: int  # in the whole photo
    style_logits: np.ndarray  # (len(STYLES), patch rows, patch columns)
    print_logits: np.ndarray  # (len(PRINTS), patch rows, patch columns)
    # The probabilities of the values of each attribute in `DETAILS`, and under `GIRTH` the
    # predicted `Measurements.girth_ratio`.
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    # Every garment in the photo, where the fitting's plan omits some of them.
    full_plan: LayerPlan | None = None

    def expand_plan(self, plan: LayerPlan) -> LayerPlan:
        """Return `full_plan` if `plan` is a part of it, and otherwise `plan`."""
        if self.full_plan is None:
            return plan
        known = {(garment.name, garment.kind) for garment in self.full_plan.garments}
        is_subset = all((garment.name, garment.kind) in known for garment in plan.garments)
        return self.full_plan if is_subset else plan

    def predict_attribute(self, attribute: str) -> str:
        """Return the value of `attribute` whose probability is over 0.5, or "" if there is none."""
        probabilities = self.attributes.get(attribute, np.zeros(1))
        return DETAILS[attribute][probabilities.argmax()] if probabilities.max() > 0.5 else ""

    def get_attribute_probability(self, attribute: str, value: str) -> float:
        """Return the probability of `value`, which is uniform if `attribute` was not predicted."""
        values = DETAILS[attribute]
        uniform = np.full(len(values), 1 / len(values))
        return float(self.attributes.get(attribute, uniform)[values.index(value)])

    @property
    def shape(self) -> tuple[int, int]:
        """The window's row and column counts."""
        return self.region_probabilities.shape[1], self.region_probabilities.shape[2]

    @property
    def in_photo(self) -> np.ndarray:
        """The mask of the window's pixels that lie inside the photo."""
        left, top, right, bottom = self.window
        x = np.linspace(left, right, self.shape[1])
        y = np.linspace(top, bottom, self.shape[0])
        return ((y >= 0) & (y <= 1))[:, None] & (x >= 0) & (x <= 1)

    @cached_property
    def regions(self) -> np.ndarray:
        """Each pixel's most probable `Region`, or `OUTSIDE_PHOTO`.

        The garment regions compete with the others by the sum of their probabilities.
        """
        non_garments = self.region_probabilities[: Region.TOP]
        garments = self.region_probabilities[Region.TOP :]
        coarse_labels = np.concatenate([non_garments, garments.sum(0, keepdims=True)]).argmax(0)
        is_cloth = coarse_labels == Region.TOP
        labels = np.where(is_cloth, Region.TOP + garments.argmax(0), coarse_labels)
        components, _ = ndimage.label(labels != Region.BACKGROUND, np.ones((3, 3)))
        areas = np.bincount(components.ravel(), minlength=2)
        labels[areas[components] < MIN_COMPONENT_FRACTION * areas[1:].max()] = Region.BACKGROUND
        return np.where(self.in_photo, labels, OUTSIDE_PHOTO).astype(np.uint8)

    def save(self, path: Path | BinaryIO) -> None:
        """Write an .npz file, with the maps in half precision. Its keys are a stored format."""
        optional: dict[str, Any] = dict(self.attributes)
        if self.full_plan:
            optional["full_plan"] = self.full_plan.model_dump_json()
        np.savez_compressed(
            path,
            window=self.window,
            chances=self.region_probabilities.astype(np.float16),
            claims=self.garment_logits.astype(np.float16),
            keypoints=self.keypoints,
            people=self.person_count,
            styles=self.style_logits.astype(np.float16),
            prints=self.print_logits.astype(np.float16),
            **optional,
        )

    @classmethod
    def load(cls, path: Path) -> PerceptionResult:
        with np.load(path) as data:
            full_plan = None
            if "full_plan" in data:
                full_plan = LayerPlan.model_validate_json(str(data["full_plan"]))
            return cls(
                window=data["window"],
                region_probabilities=data["chances"].astype(np.float32),
                garment_logits=data["claims"].astype(np.float32),
                keypoints=data["keypoints"],
                person_count=int(data["people"]),
                style_logits=data["styles"].astype(np.float32),
                print_logits=data["prints"].astype(np.float32),
                attributes={name: data[name] for name in (*DETAILS, GIRTH) if name in data},
                full_plan=full_plan,
            )
