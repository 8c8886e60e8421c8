"""How the heads learn from cached features."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from schemas.perception import MIRRORED_KEYPOINT_INDICES, Region
from training.loop import TrainingSchedule, train_model
from training.vision import features, labels
from vision_core.models.heads import weights_of

BATCH = 8
Batch = dict[str, Tensor]


def save(head: nn.Module, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    weights = {key: value.half().contiguous() for key, value in head.state_dict().items()}
    save_file(weights, weights_of(head, out))


def shuffled(count: int, epoch: int) -> list[np.ndarray]:
    """An epoch's batches of indices."""
    return np.array_split(np.random.default_rng(epoch).permutation(count), max(1, count // BATCH))


def fit(
    head: nn.Module,
    loss: Callable[[nn.Module, Batch], Tensor],
    paths: list[Path],
    recipe: TrainingSchedule,
    name: Path,
) -> None:
    def losses(indices: np.ndarray) -> list[Tensor]:
        batch = features.batch([paths[index] for index in indices])
        kept = torch.rand(len(indices), 1, 1, batch["tokens"].shape[3]) > 0.2
        batch["tokens"] *= kept / 0.8
        return [loss(head, batch)]

    train_model(head, losses, partial(shuffled, len(paths)), recipe, name)


def regress(head: nn.Module, error: Callable[[], Tensor], decay: float) -> None:
    """Fit a linear head to convergence."""
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        size = sum(weights.square().sum() for weights in head.parameters() if weights.ndim > 1)
        value = error() + decay * size
        value.backward()
        return value

    optimiser.step(loss)


def finder_loss(head: nn.Module, batch: Batch) -> Tensor:
    logits, boxes = head(batch["tokens"])
    inside = batch["cover"] > 0.3
    height = (batch["boxes"][:, 3] - batch["boxes"][:, 1]).clamp(min=0.1)
    error = (boxes - batch["boxes"]).abs().sum(1) / height
    found = functional.binary_cross_entropy_with_logits(logits, inside.float())
    return 5 * found + (error * inside).sum() / inside.sum().clamp(min=1)


def parser_loss(head: nn.Module, batch: Batch) -> Tensor:
    if torch.rand(()) < 0.4:  # Mirrored features are close to the features of a mirrored photo.
        batch = {
            "tokens": batch["tokens"].flip(2),
            "half": batch["half"].flip(3),
            "regions": batch["regions"].flip(2),
            "points": batch["points"][:, MIRRORED_KEYPOINT_INDICES],
        }
        batch["points"][..., 0] = 1 - batch["points"][..., 0]
    regions, heat, depth, framed = head(
        batch["tokens"], batch["half"].contiguous(memory_format=torch.channels_last)
    )
    target = batch["regions"].long()
    weight = torch.tensor([0.5] + [1.0] * (len(Region) - 1))
    logs = regions.log_softmax(1)
    loss = functional.nll_loss(logs, target, weight, ignore_index=labels.IGNORE)
    # Soft IoU for each garment in each picture, so that a sliver of shirt counts as much as a coat.
    truth = target[:, None] == torch.arange(int(Region.TOP), len(Region))[:, None, None]
    guess = logs[:, Region.TOP :].exp() * (target != labels.IGNORE)[:, None]
    shared, area = (guess * truth).sum((2, 3)), truth.sum((2, 3))
    overlap = shared / (guess.sum((2, 3)) + area - shared + 1)
    loss = loss + 0.5 * ((1 - overlap) * (area > 30)).sum() / (area > 30).sum().clamp(min=1)

    x, y, away, seen = batch["points"].unbind(2)
    rows, columns = heat.shape[2:]
    across = (torch.arange(columns) + 0.5 - x[..., None] * columns) ** 2
    down = (torch.arange(rows) + 0.5 - y[..., None] * rows) ** 2
    wanted = (-(down[..., None] + across[..., None, :]) / 2).flatten(2).softmax(2)
    points = -(wanted * heat.flatten(2).log_softmax(2)).sum(2) + 3 * (depth - away).abs()
    loss = loss + 0.15 * (points * seen).sum() / seen.sum().clamp(min=1)
    return loss + 0.3 * functional.binary_cross_entropy_with_logits(framed, seen)
