"""The data set's renders, labelled as the photos are."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter
from scipy import ndimage

from schemas.design import Design
from schemas.outfit import LOWER_KINDS, Garment, Outfit
from schemas.perception import MIRRORED_KEYPOINT_INDICES
from training.dataset import shards
from training.dataset.sample import PERSON_LABEL_COUNT
from training.vision.labels import Example, translate
from vision_core.perception.keypoints import HIPS
from vision_core.pose.priors import DEPTH_SCALE, KEYPOINT_INSETS

BACKS = 4  # One outfit in so many is seen from behind.
SLIVER = 0.01  # of the cloth in view
NAMES = {"jumpsuit": "romper", "trousers": "pants"}  # in the photos' labels, where they differ
COLLARS = {
    "Turtle": "stand", "Stand": "stand", "ShirtCollar": "shirt", "FlatCollar": "shirt",
    "Hood2Panels": "hood", "SimpleLapel": "lapel", "NotchedLapel": "lapel", "ShawlLapel": "lapel",
}  # fmt: skip


@dataclass(frozen=True)
class Render:
    row: shards.Row
    view: shards.Row

    @property
    def outfit(self) -> Outfit:
        return Outfit.model_validate_json(self.row["program"])

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.view["image"]["bytes"]))

    @property
    def mask(self) -> np.ndarray:
        return np.array(Image.open(io.BytesIO(self.view["mask"]["bytes"])))

    def shown(self, name: str) -> np.ndarray:
        return np.asarray(self.mask == PERSON_LABEL_COUNT + 1 + self.row["names"].index(name))

    def example(self) -> Example:
        """Its keypoints are where the photos' teacher would put them."""
        points = np.array(self.view["keypoints"])
        points += KEYPOINT_INSETS[:, None] * (points[MIRRORED_KEYPOINT_INDICES] - points)
        points[:, 2] = (points[:, 2] - points[HIPS, 2].mean()) / DEPTH_SCALE
        points = np.c_[points, np.ones(len(points))]
        kinds = [NAMES.get(g.kind, g.kind) for g in self.outfit.list_inner_to_outer()]
        regions = translate(self.mask, ["null", "skin", "hair", "shoes", *kinds], points)
        return Example(self.image, Image.fromarray(regions), points)

    def details(self) -> dict[str, str]:
        """Those of `schemas.perception.DETAILS` that this view shows."""
        outfit, cloth = self.outfit, (self.mask > PERSON_LABEL_COUNT).sum()
        seen = [
            g for g in outfit.list_inner_to_outer() if self.shown(g.name).sum() > SLIVER * cloth
        ]
        uppers = [g for g in seen if g.kind not in LOWER_KINDS]
        inner, found = [g for g in outfit.list_inner_to_outer() if g.layer == 0], dict[str, str]()
        base = min(inner, key=lambda garment: garment.kind == "top")
        if base in seen:
            found |= {"base": base.kind} | _lower(base.design)
        if len(inner) == 2:
            first, second = (self.shown(garment.name) for garment in inner)
            if (ndimage.binary_dilation(first) & second).sum() > 12:
                found["tucked"] = "yes" if self.row["tucked"] else "no"
        if self.view["name"] == "front" and uppers:
            found["layers"] = str(min(len(uppers), 3))
            if uppers[0].layer == 0:
                found["neck"] = _neck(uppers[0].design)
            found |= _outer(uppers[-1]) if uppers[-1].layer else {}
        return found


def renders(folder: Path, split: str) -> Iterator[Render]:
    """One view of each outfit."""
    for row in shards.read_rows(
        folder, split, [*shards.INDEX_FEATURES, "program", "measurements", "views"]
    ):
        views = row.pop("views")
        yield Render(row, views[1 if row["id"] % BACKS == 0 else 0])


def in_the_street(example: Example, photo: Image.Image, rng: np.random.Generator) -> Example:
    """Before one side of a photo, and with a camera's grain."""
    width, height = photo.size
    left = int(rng.integers(2)) * (width - width // 4)
    ground = photo.crop((left, 0, left + width // 4, height)).resize(example.image.size)
    shape = example.regions.point([0] + [255] * 255).filter(ImageFilter.MinFilter(3))
    lit = ImageEnhance.Contrast(example.image).enhance(rng.uniform(0.85, 1.1))
    image = Image.composite(lit, ground, shape.filter(ImageFilter.GaussianBlur(0.7)))
    grainy = np.array(image) + rng.normal(0, rng.uniform(0, 4), (*image.size[::-1], 1))
    image = Image.fromarray(grainy.clip(0, 255).astype(np.uint8))
    return Example(image, example.regions, example.keypoints)


def _neck(design: Design) -> str:
    collar, shoulders = design.collar, design.shirt.shoulders
    if design.shirt.strapless or design.left.enable_asym or shoulders == "OffShoulder":
        return "strapless"
    if shoulders:
        return "straps"
    if style := collar.component.style:
        return COLLARS[style].replace("stand", "turtle")
    if collar.f_collar in ("VNeckHalf", "CurvyNeckHalf"):
        return "vee"
    if collar.f_collar in ("SquareNeckHalf", "TrapezoidNeckHalf"):
        return "square"
    return "crew" if collar.fc_depth < 0.18 and collar.width < 0.3 else "scoop"


def _outer(garment: Garment) -> dict[str, str]:
    design, shirt = garment.design, garment.design.shirt
    deep = design.collar.f_collar == "VNeckHalf" and design.collar.fc_depth > 0.3
    done_up = "buttoned" if deep else "shut"
    cloth = design.fabric.preset
    return {
        "collar": COLLARS.get(design.collar.component.style or "", "vee" if deep else "none"),
        "front": (done_up if shirt.fastened else "open") if shirt.openfront else "pullover",
        "cloth": "wool" if cloth in ("linen", "poplin") else cloth,
    }


def _lower(design: Design) -> dict[str, str]:
    bottom, pants = design.meta.bottom, design.pants
    if bottom == "Pants":
        width = "skinny" if pants.flare < 0.5 else "straight" if pants.flare < 0.82 else "wide"
        return {"legs": "shorts" if pants.length < 0.5 else width}
    if design.pleats.style:
        return {"skirt": "pleated"}
    if bottom is None:
        return {"skirt": "pencil" if design.shirt.flare < 1.3 else "aline"}
    narrow = bottom in ("SkirtCircle", "SkirtManyPanels") and design.flare_skirt.suns < 0.35
    named = {"PencilSkirt": "pencil", "SkirtLevels": "tiered"}
    return {"skirt": named.get(bottom, "aline" if narrow else "full")}
