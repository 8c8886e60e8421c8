"""Tune the parser on renders and photos, and train the observer, namer and splitter on both."""

from itertools import islice
from pathlib import Path
from zlib import crc32

import numpy as np
import torch

from schemas.base import InputError
from training.loop import TrainingSchedule
from training.vision import (
    attribute_head,
    augmentation,
    features,
    garment_segmentation_head,
    heads,
    style_classifier,
)
from training.vision.labels import Photos
from training.vision.renders import in_the_street, renders
from vision_core.models.heads import Parser, loaded

HARD = 0.4  # the share of the hard views that the parser is tuned on
LONGER = 3  # the splitter's epochs, for each of the parser's
RATE = 7e-4


def tune(photos: Photos, folder: Path, count: int, work: Path, out: Path, epochs: int) -> None:
    """`out` holds the parser to start from. `count` outfits are taken from the set in `folder`."""
    if not (out / "parser.safetensors").is_file():
        raise InputError(f"{out} holds no parser to tune. Train one without --renders first.")
    drawn = [*islice(renders(folder, "train"), count)]

    def hard(index: int) -> augmentation.Sample:
        rng = np.random.default_rng([0, 2, index])
        return augmentation.person_view(photos[index], True, lambda: photos.any(rng), rng)

    def rendered(index: int) -> augmentation.Sample:
        rng, example = np.random.default_rng([0, 3, index]), drawn[index].example()
        if rng.random() < 0.8:
            example = in_the_street(example, photos.any(rng).image, rng)
        return augmentation.person_view(example, False, lambda: example, rng)

    plain = features.cache(
        work / "plain", len(photos), lambda n: augmentation.plain_view(photos[n])
    )
    others = features.cache(work / "hard", len(photos), hard)
    mark = crc32(drawn[0].row["program"].encode())  # Another seed gives another.
    synthetic = features.cache(work / f"renders-{mark}", len(drawn), rendered)
    torch.manual_seed(0)
    parser, recipe = (
        loaded(Parser(), out),
        TrainingSchedule(epochs, RATE, warmup_fraction=0.1, weight_decay=0.1),
    )
    paths = plain + others[: round(HARD * len(others))] + synthetic
    heads.fit(parser, heads.parser_loss, paths, recipe, work / f"tuned-{mark}-{len(drawn)}")
    heads.save(parser, out)
    heads.save(attribute_head.fitted(parser, photos.names, plain, drawn, synthetic), out)
    garments = style_classifier.of_photos(photos.folder, photos.names, work / "garments")
    styled = style_classifier.of_renders(drawn, work / f"garments-{mark}")
    heads.save(style_classifier.fitted_namer(garments, styled), out)
    name = work / f"splitter-{mark}-{len(drawn)}"
    heads.save(
        garment_segmentation_head.fitted(plain + others + synthetic, LONGER * epochs, name), out
    )
