"""Train the namer, which tells a blazer from a cardigan, and the router, which tells prints apart.

Both read the mean features of a garment's pixels. The kinds of print in prints.csv are
model-labelled, for the photos of the Clothing Co-Parsing set.
"""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from schemas.perception import PRINTS, STYLES
from training.dataset.outfit_sampler import GARMENTS
from training.dataset.sample import PERSON_LABEL_COUNT
from training.loop import save_atomically
from training.vision.heads import regress
from training.vision.renders import Render
from vision_core.models.backbone import Backbone, to_tensor
from vision_core.models.heads import PERSON_SIZE, Namer, Router, pooled
from vision_core.perception.crop import Crop
from vision_core.texture.colors import to_lab
from vision_core.texture.method_classifier import compute_color_statistics

SYNONYMS = {
    "suit": "blazer", "top": "t-shirt", "jumper": "sweater", "sweatshirt": "sweater",
    "shorts": "pants",
}  # fmt: skip
NAMER_DECAY, ROUTER_DECAY = 0.02, 0.008
RENDER_WEIGHT = 0.25  # of all the renders, beside all the photos
Garments = dict[str, tuple[Tensor, Tensor]]  # by name: the mean features, and the colours' spreads
Styled = Sequence[tuple[Tensor, str]]  # garments' mean features, with their styles


def labelled_prints() -> dict[str, dict[str, str]]:
    """For each photo, the kind of print on each garment."""
    rows = csv.DictReader(Path(__file__).with_name("prints.csv").read_text().splitlines())
    return {
        row["id"]: dict(pair.split(":") for pair in row["model_labelled_prints"].split(";"))
        for row in rows
    }


def of_photos(photos: Path, names: list[str], work: Path) -> dict[str, Garments]:
    """Each photo's garments, which are cached in `work`."""
    backbone = Backbone()
    return {
        name: _kept(work / f"{name}.pt", partial(_garments, photos, name, backbone))
        for name in tqdm(names, desc="features: garments")
    }


def of_renders(renders: Sequence[Render], work: Path) -> Styled:
    backbone = Backbone()
    return [
        pair
        for index, render in enumerate(tqdm(renders, desc="features: rendered garments"))
        for pair in _kept(work / f"{index}.pt", partial(_drawn, render, backbone))
    ]


def _kept[T](path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        save_atomically(make(), path)
    found: T = torch.load(path)
    return found


def fitted_namer(photos: dict[str, Garments], rendered: Styled = ()) -> Namer:
    styled = [
        (mean, SYNONYMS.get(label, label))
        for garments in photos.values()
        for label, (mean, _) in garments.items()
    ]
    namer = Namer()
    real, drawn = _error(namer, styled), _error(namer, rendered)
    regress(namer, lambda: real() + RENDER_WEIGHT * drawn(), NAMER_DECAY)
    return namer


def fitted_router(photos: dict[str, Garments]) -> Router:
    router, prints = Router(), labelled_prints()
    printed = [
        (mean, spread, torch.tensor(PRINTS.index(kind)))
        for name, garments in photos.items()
        for label, (mean, spread) in garments.items()
        if (kind := prints.get(name, {}).get(label))
    ]
    if printed:
        means, spread, truths = map(torch.stack, zip(*printed, strict=True))
        regress(
            router,
            lambda: cross_entropy(router(means) + spread @ router.spreads.T, truths),
            ROUTER_DECAY,
        )
    return router


def _error(namer: Namer, styled: Styled) -> Callable[[], Tensor]:
    """Over those of the garments whose styles it knows."""
    known = [(mean, torch.tensor(STYLES.index(style))) for mean, style in styled if style in STYLES]
    if not known:
        return lambda: torch.zeros(())
    means, truths = map(torch.stack, zip(*known, strict=True))
    return lambda: cross_entropy(namer(means), truths)


def _read(
    image: Image.Image, mask: Image.Image, backbone: Backbone
) -> tuple[Tensor, np.ndarray, np.ndarray]:
    """The features, pixels and labels of a crop round the person."""
    crop = Crop.from_box(np.array(mask.getbbox(), float), PERSON_SIZE, 1.1)
    pixels = crop.extract_pixels(image.convert("RGB"))
    return backbone(to_tensor(pixels[None]))[0], pixels, crop.extract_pixels(mask)


def _means(tokens: Tensor, seen: np.ndarray, indices: Iterable[int]) -> dict[int, Tensor]:
    """Under each of these labels that covers enough pixels."""
    masks = {index: torch.from_numpy(seen == index).float() for index in indices}
    return {i: pooled(tokens, mask[None])[0] for i, mask in masks.items() if mask.sum() > 400}


def _drawn(render: Render, backbone: Backbone) -> Styled:
    tokens, _, seen = _read(render.image, Image.fromarray(render.mask), backbone)
    names = dict(enumerate(render.row["names"], PERSON_LABEL_COUNT + 1))
    means = _means(tokens, seen, names)
    return [(mean, GARMENTS[names[index]].get("style", "")) for index, mean in means.items()]


def _garments(photos: Path, name: str, backbone: Backbone) -> Garments:
    classes = json.loads((photos / "labels.json").read_text(encoding="utf-8"))
    mask = Image.fromarray(np.array(Image.open(photos / f"{name}.png")))
    tokens, pixels, seen = _read(Image.open(photos / f"{name}.jpg"), mask, backbone)
    labels = np.array(classes["names"])[seen[::2, ::2]]
    lab = to_lab(
        np.array(Image.fromarray(pixels).resize(labels.shape[::-1], Image.Resampling.LANCZOS))
    )
    skin = np.isin(labels, ("skin", "hair"))
    return {
        classes["names"][index]: (
            mean,
            torch.from_numpy(compute_color_statistics(lab, seen[::2, ::2] == index, skin)).float(),
        )
        for index, mean in _means(tokens, seen, classes["garments"]).items()
    }
