"""Training pictures for the wearer classifier: dressed people, and garments with no wearer.

People and garments are cut out onto the same backdrops, so that neither a white backdrop nor a
cut edge predicts the class.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage
from scipy.spatial import KDTree

from training.dataset.sample import PERSON_LABEL_COUNT
from training.vision.renders import Render

MIN_GARMENT_SHARE = 0.25  # of the cloth, for a garment to be cut out by itself
MIN_FLAT_LAY_SHARE = 0.2  # of the photo
BACKDROP_DISTANCE = 16.0  # in 8-bit steps, from the nearest color on the border


@dataclass(frozen=True)
class SegmentedPhoto:
    image: Image.Image
    garments: np.ndarray  # a positive label for each garment's pixels, and 0 elsewhere
    person: np.ndarray | None  # the whole silhouette, where it is labelled
    skin: np.ndarray | None  # skin and hair, where they are labelled


def load_photo(path: Path) -> SegmentedPhoto:
    """Read ID.jpg with the ID.png and labels.json beside it."""
    labels = json.loads(path.with_name("labels.json").read_text(encoding="utf-8"))
    mask = np.array(Image.open(path.with_suffix(".png")))
    image = Image.open(path).convert("RGB")
    garments = np.where(np.isin(mask, labels["garments"]), mask, 0)
    if "skin" not in labels["names"]:
        return SegmentedPhoto(image, garments, None, None)
    skin = np.isin(mask, [labels["names"].index(name) for name in ("skin", "hair")])
    return SegmentedPhoto(image, garments, mask > 0, skin)


def convert_render(render: Render) -> SegmentedPhoto:
    mask = render.mask
    garments = np.where(mask > PERSON_LABEL_COUNT, mask, 0)
    return SegmentedPhoto(render.image.convert("RGB"), garments, mask > 0, None)


def augment_person(photo: SegmentedPhoto, rng: np.random.Generator) -> Image.Image:
    """Randomly darken or cover the skin, replace the backdrop, and crop off the head or legs."""
    if photo.skin is not None and rng.random() < 0.4:
        photo = replace(photo, image=_recolor_skin(photo.image, photo.skin, rng))
    image = photo.image
    if photo.person is not None and rng.random() < 0.55:
        image = _replace_backdrop(image, photo.person, rng)
    rows = np.flatnonzero(photo.garments.any(1))
    if len(rows) and rng.random() < 0.5:
        height = rows[-1] - rows[0]
        top = max(0, rows[0] + rng.uniform(-0.05, 0.02) * height) if rng.random() < 0.8 else 0
        bottom = rows[0] + rng.uniform(0.6, 1.3) * height
        image = image.crop((0, int(top), image.width, min(image.height, int(bottom))))
    return image


def cut_out_garment(photo: SegmentedPhoto, rng: np.random.Generator) -> Image.Image:
    """Imitate a shop picture of one garment, or of the whole outfit, on an invisible mannequin."""
    mask = photo.garments > 0
    labels, areas = np.unique(photo.garments[mask], return_counts=True)
    large = labels[areas >= min(MIN_GARMENT_SHARE * areas.sum(), areas.max())]
    if rng.random() < 0.6:
        mask = photo.garments == rng.choice(large)
    # Closing fills the neck opening and the gaps that hands, hair and straps leave.
    radius = rng.uniform(0.02, 0.15) * np.sqrt(mask.sum())
    padding = int(radius) + 2
    dilated = ndimage.distance_transform_edt(~np.pad(mask, padding)) <= radius
    closed = (ndimage.distance_transform_edt(dilated) > radius)[padding:-padding, padding:-padding]
    outline = ndimage.binary_fill_holes(closed | mask)
    interior = ndimage.binary_erosion(mask, iterations=2)
    _, nearest = ndimage.distance_transform_edt(~interior, return_indices=True)
    filled = Image.fromarray(np.array(photo.image)[tuple(nearest)])
    lining = filled.filter(ImageFilter.GaussianBlur(3)).point(lambda value: 0.85 * value)
    image = Image.composite(photo.image, lining, Image.fromarray(interior))
    box = Image.fromarray(outline).getbbox()
    image = _replace_backdrop(image, outline, rng, margin=rng.uniform(0.03, 0.25), box=box)
    return ImageOps.mirror(image) if rng.random() < 0.5 else image


def cut_out_flat_lay(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Imitate a shop picture from a flat lay. The garment is what differs from the border."""
    pixels = ndimage.gaussian_filter(np.array(image, float), (2, 2, 0))
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])[::8]
    distance, _ = KDTree(border).query(pixels)
    components, _ = ndimage.label(
        ndimage.binary_opening(distance > BACKDROP_DISTANCE, iterations=2)
    )
    areas = np.bincount(components.ravel(), minlength=2)
    mask = ndimage.binary_fill_holes(components == 1 + areas[1:].argmax())
    if mask.mean() < MIN_FLAT_LAY_SHARE:  # The garment has the backdrop's color.
        return image
    box = Image.fromarray(mask).getbbox()
    return _replace_backdrop(image, mask, rng, margin=rng.uniform(0.03, 0.2), box=box)


def _recolor_skin(image: Image.Image, skin: np.ndarray, rng: np.random.Generator) -> Image.Image:
    """Darken skin and hair, or blur and tint them to imitate a veil and gloves."""
    if rng.random() < 0.5:
        changed = np.array(image) * rng.uniform(0.3, 0.55)
    else:
        shading = np.array(image.convert("L").filter(ImageFilter.GaussianBlur(4))) / 255
        color = rng.uniform(10, 230) * rng.uniform(0.7, 1, 3)
        changed = (0.6 + 0.4 * shading[..., None]) * color
    return Image.composite(Image.fromarray(changed.astype(np.uint8)), image, Image.fromarray(skin))


def _replace_backdrop(
    image: Image.Image,
    mask: np.ndarray,
    rng: np.random.Generator,
    margin: float = 0.0,
    box: tuple[int, int, int, int] | None = None,
) -> Image.Image:
    """Put `mask`'s pixels on a plain backdrop, cropped to `box` plus `margin` of its size."""
    shade = rng.choice([255, 255, 242, rng.uniform(120, 240)])
    color = tuple(int(value) for value in rng.normal(shade, 2, 3).clip(0, 255))
    alpha = Image.fromarray(255 * mask.astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.8))
    result = Image.composite(image, Image.new("RGB", image.size, color), alpha).crop(box)
    return ImageOps.expand(result, int(margin * max(result.size)), color)
