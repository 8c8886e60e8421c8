"""How the splitter learns: to share out the cloth among the true garments, and by other plans."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from schemas.perception import GARMENT_REGIONS, Region
from training.loop import TrainingSchedule, train_model
from training.vision import features
from training.vision.heads import BATCH, shuffled
from vision_core.models.garment_segmentation_head import Splitter, clothed
from vision_core.perception.keypoints import HIPS, SHOULDERS

PIXELS = 768  # of each view, in each epoch
TOP, MIDDLE, OUTER, DRESS, JUMPSUIT, SKIRT, TROUSERS = range(len(GARMENT_REGIONS))
# Other plans for the same clothes, as the garment that each is then taken for, with their weights.
MISTAKES: tuple[tuple[dict[int, int], float], ...] = (
    ({}, 1.0),
    ({TOP: DRESS, SKIRT: DRESS}, 0.3),
    ({TOP: JUMPSUIT, TROUSERS: JUMPSUIT}, 0.15),
    ({OUTER: TOP, MIDDLE: TOP}, 0.1),
    ({TOP: OUTER, MIDDLE: OUTER}, 0.1),
    ({MIDDLE: TOP}, 0.3),
    ({TROUSERS: SKIRT}, 0.05),
    ({SKIRT: TROUSERS}, 0.05),
)
PARTED = 0.3  # the weight of a dress or jumpsuit that is taken for two garments


def fitted(paths: list[Path], epochs: int, name: Path) -> Splitter:
    """The paths are of cached features. Checkpoints go by `name`."""

    def losses(indices: np.ndarray) -> Iterator[Tensor]:
        for index in indices:
            view = {key: value[0] for key, value in features.batch([paths[index]]).items()}
            yield from _losses(splitter, view)

    splitter = Splitter()
    recipe = TrainingSchedule(epochs, 1.5e-3, warmup_fraction=0.08, weight_decay=0.2)
    train_model(splitter, losses, partial(shuffled, len(paths)), recipe, name)
    return splitter


def _losses(splitter: Splitter, view: dict[str, Tensor]) -> Iterator[Tensor]:
    """Nothing, for a view with hardly any cloth."""
    tokens, half, regions = view["tokens"], view["half"], view["regions"].long() - Region.TOP
    if torch.rand(()) < 0.4:
        tokens, half, regions = tokens.flip(1), half.flip(2), regions.flip(1)
    worn = (regions >= 0) & (regions < len(GARMENT_REGIONS))
    if (cloth := clothed(worn.float(), tokens)).sum() < 10:
        return
    pixels = worn.nonzero()[torch.randint(int(worn.sum()), (PIXELS,))]
    tokens = tokens * (torch.rand(tokens.shape[2]) > 0.3) / 0.7
    claims = splitter(tokens, half[torch.randperm(3)], cloth, 2 * pixels + 1)
    truth = regions[pixels[:, 0], pixels[:, 1]]
    plans = [
        (torch.tensor([taken.get(k, k) for k in range(len(GARMENT_REGIONS))])[truth], weight)
        for taken, weight in MISTAKES
    ]
    waist = 0.3 * view["points"][SHOULDERS, 1].mean() + 0.7 * view["points"][HIPS, 1].mean()
    lower = torch.where(truth == DRESS, SKIRT, TROUSERS)
    parts = torch.where(pixels[:, 0] > waist * len(regions), lower, TOP)
    if not (truth == TOP).any():
        plans.append((torch.where((truth == DRESS) | (truth == JUMPSUIT), parts, truth), PARTED))
    errors = [
        weight * _error(claims, labels)
        for index, (labels, weight) in enumerate(plans)
        if not index or (labels != truth).any()
    ]
    yield torch.stack(errors).sum() / BATCH


def _error(claims: Tensor, labels: Tensor) -> Tensor:
    """Soft IoU is in it, so that a sliver of shirt counts as much as a coat."""
    present, labels = labels.unique(return_inverse=True)
    logs, truth = claims[:, present].log_softmax(1), functional.one_hot(labels)
    shared = (logs.exp() * truth).sum(0)
    overlap = (shared + 2) / (logs.exp().sum(0) + truth.sum(0) - shared + 2)
    return functional.nll_loss(logs, labels) + (1 - overlap).mean()
