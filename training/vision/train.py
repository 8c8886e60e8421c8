"""Train the finder, the parser, the namer and the router on photos."""

from pathlib import Path

import numpy as np
import torch

from training.loop import TrainingSchedule
from training.vision import augmentation, features, heads, style_classifier
from training.vision.labels import Photos
from vision_core.models.heads import Finder, Parser


def train(photos: Photos, work: Path, out: Path, epochs: int, seed: int = 0) -> None:
    """Write the heads' weights to `out`. A stopped run resumes from `work`."""

    def person(index: int) -> augmentation.Sample:
        rng, hard = np.random.default_rng([seed, 0, index]), index >= len(photos)
        return augmentation.person_view(photos[index], hard, lambda: photos.any(rng), rng)

    def scene(index: int) -> augmentation.Sample:
        rng = np.random.default_rng([seed, 1, index])
        return augmentation.scene_view(photos[index], lambda: photos.any(rng), rng)

    torch.manual_seed(seed)
    recipe = TrainingSchedule(epochs, learning_rate=2e-3, warmup_fraction=0.1, weight_decay=0.1)
    for name, head, loss, count, view in (
        ("parser", Parser(), heads.parser_loss, 3 * len(photos), person),
        ("finder", Finder(), heads.finder_loss, 2 * len(photos), scene),
    ):
        heads.fit(head, loss, features.cache(work / name, count, view), recipe, work / name)
        heads.save(head, out)
    garments = style_classifier.of_photos(photos.folder, photos.names, work / "garments")
    heads.save(style_classifier.fitted_namer(garments), out)
    heads.save(style_classifier.fitted_router(garments), out)
