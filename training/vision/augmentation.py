"""Random views of labelled photos: what the finder and the parser learn from."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from schemas.perception import MIRRORED_KEYPOINT_INDICES
from training.vision.labels import Example
from vision_core.models.backbone import PATCH_SIZE
from vision_core.models.heads import PERSON_SIZE, SCENE_SIZE
from vision_core.perception.crop import Crop

Pick = Callable[[], Example]
Sample = dict[str, np.ndarray]


def person_view(example: Example, hard: bool, pick: Pick, rng: np.random.Generator) -> Sample:
    """A nearly plain view, or a hard one: mirrored, recoloured, and perhaps crowded or cut off."""
    image, regions, points = example.image, example.regions, example.keypoints.copy()
    if hard:
        image, regions, points = (
            ImageOps.mirror(image),
            ImageOps.mirror(regions),
            points[MIRRORED_KEYPOINT_INDICES],
        )
        points[:, 0] = image.width - points[:, 0]
    box = np.array(regions.getbbox(), float)
    subject = _silhouette(regions)
    if hard and rng.random() < 0.2:
        image = Image.composite(image, _plain(image.size, rng), subject)
    if hard and rng.random() < 0.25:
        crowd, beside = (
            image.copy(),
            rng.choice([-1, 1]) * rng.uniform(0.7, 1.1) * (box[2] - box[0]),
        )
        _paste(
            crowd,
            pick(),
            (box[0] + box[2]) / 2 + beside,
            box[3],
            (box[3] - box[1]) * rng.uniform(0.8, 1.1),
        )
        image = Image.composite(image, crowd, subject)
    if hard and rng.random() < 0.3:
        low, high = rng.uniform(0.2, 0.9), 0.0 if rng.random() < 0.75 else rng.uniform(0.05, 0.55)
        low = 1.0 if high else low
        frame = (
            0,
            int(box[1] + high * (box[3] - box[1])),
            image.width,
            int(box[1] + low * (box[3] - box[1])),
        )
        image, regions = image.crop(frame), regions.crop(frame)
        points[:, 1] -= frame[1]
        box = np.array(regions.getbbox(), float)
    crop = _shaken(
        Crop.from_box(box, PERSON_SIZE, rng.uniform(1.02, 1.2)), 1.0 if hard else 0.35, rng
    )
    return _cut(Example(_recoloured(image, rng) if hard else image, regions, points), crop)


def plain_view(example: Example) -> Sample:
    """As a photo is read."""
    return _cut(example, Crop.from_box(example.box, PERSON_SIZE, 1.1))


def _cut(example: Example, crop: Crop) -> Sample:
    image, regions, points = example.image, example.regions, example.keypoints.copy()
    in_view = ((points[:, :2] >= 0) & (points[:, :2] < image.size)).all(1)
    points[:, :2] = crop.to_window(points[:, :2]) / PERSON_SIZE
    points[:, 3] = in_view & ((points[:, :2] > 0) & (points[:, :2] < 1)).all(1)
    return {
        "image": crop.extract_pixels(image),
        "regions": crop.extract_pixels(regions)[2::4, 2::4],
        "points": points.astype(np.float32),
    }


def scene_view(example: Example, pick: Pick, rng: np.random.Generator) -> Sample:
    """A whole picture with nobody, part of somebody, one person or several."""
    box, kind = example.box, rng.random()
    image, people = example.image, [_silhouette(example.regions)]
    if kind < 0.2:
        left = box[0] > image.width - box[2]
        strip = (
            (0, 0, max(box[0], 8), image.height)
            if left
            else (min(box[2], image.width - 8), 0, *image.size)
        )
        image, people = image.crop(strip).resize((int(rng.integers(250, 900)), 600)), []
        image = _plain(image.size, rng) if kind < 0.02 else image
    elif kind < 0.55:
        size = (int(rng.integers(600, 1400)), 900)
        ground = pick().image
        ground = ground.crop((0, 0, ground.width // 4, ground.height)).resize(size)
        image, people = _plain(size, rng) if rng.random() < 0.3 else ground, []
        for _ in range(rng.integers(1, 4)):
            height = rng.uniform(0.25, 0.95) * size[1]
            added = _paste(
                image, pick(), rng.uniform(0.1, 0.9) * size[0], rng.uniform(height, size[1]), height
            )
            people = [Image.composite(Image.new("L", size), person, added) for person in people] + [
                added
            ]
    elif kind < 0.72:
        share = rng.uniform(0.18, 0.85)
        start = 0.0 if rng.random() < 0.7 else 1 - share
        top, height = box[1] + start * (box[3] - box[1]), share * (box[3] - box[1])
        middle, half = (box[0] + box[2]) / 2, height * rng.uniform(0.35, 0.7)
        frame = (
            max(0, middle - half),
            max(0, top - 15),
            min(image.width, middle + half),
            top + height,
        )
        image, people = image.crop(frame), [people[0].crop(frame)]
    crop = Crop.from_box(np.array([0, 0, *image.size], float), SCENE_SIZE, 1.0)
    side = SCENE_SIZE[0] // PATCH_SIZE
    cover, boxes = np.zeros((side, side), np.float32), np.zeros((4, side, side), np.float32)
    for person in people:
        window = Image.fromarray(crop.extract_pixels(person))
        if bounds := window.getbbox():
            filled = np.array(window.reduce(PATCH_SIZE), np.float32) / 255
            boxes[:, filled > cover] = np.array(bounds)[:, None] / SCENE_SIZE[0]
            cover = np.maximum(cover, filled)
    return {"image": crop.extract_pixels(_recoloured(image, rng)), "cover": cover, "boxes": boxes}


def _silhouette(regions: Image.Image) -> Image.Image:
    return regions.point([0] + [255] * 255)


def _plain(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    shade = rng.normal(rng.choice([255, 240, rng.uniform(20, 240)]), 6, size=3)
    return Image.new("RGB", size, tuple(int(value) for value in shade.clip(0, 255)))


def _paste(
    ground: Image.Image, person: Example, x: float, floor: float, height: float
) -> Image.Image:
    """Stand a person on a picture, and return the pixels covered."""
    left, top, right, bottom = (int(side) for side in person.box)
    size = (max(1, int((right - left) * height / (bottom - top))), int(height))
    shape = _silhouette(person.regions).crop((left, top, right, bottom)).resize(size)
    corner = (int(x - size[0] / 2), int(floor - height))
    ground.paste(person.image.crop((left, top, right, bottom)).resize(size), corner, shape)
    covered = Image.new("L", ground.size)
    covered.paste(shape, corner)
    return covered


def _shaken(crop: Crop, amount: float, rng: np.random.Generator) -> Crop:
    """Tilt, shift and widen a window; widening stands in for heavier builds."""
    angle, widen = amount * rng.normal(0, 0.08), 1 + amount * rng.uniform(-0.08, 0.35)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) / (widen, 1)
    middle = np.array(crop.size) / 2
    move = np.eye(3)
    move[:2, :2], move[:2, 2] = turn, middle - turn @ middle + rng.normal(0, (12, 8))
    return Crop(crop.matrix @ move, crop.size)


def _recoloured(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    image = ImageEnhance.Color(image).enhance(0 if rng.random() < 0.07 else rng.uniform(0.7, 1.3))
    image = ImageEnhance.Brightness(image).enhance(rng.uniform(0.7, 1.2))
    return image.filter(ImageFilter.GaussianBlur(1.2)) if rng.random() < 0.1 else image
