"""The training loop that every network shares. A stopped run resumes from its last epoch."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import cos, pi
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class TrainingSchedule:
    """Settings for AdamW, whose learning rate has a linear warm-up and a cosine decay."""

    epochs: int
    learning_rate: float
    warmup_fraction: float  # of all steps
    weight_decay: float

    def compute_learning_rate(self, progress: float) -> float:
        """Return the learning rate when the fraction `progress` of all steps is done."""
        warmup_factor = progress / self.warmup_fraction
        decay_factor = (1 + cos(pi * progress)) / 2
        return self.learning_rate * min(warmup_factor, decay_factor)


def train_model[Batch](
    model: nn.Module,
    compute_losses: Callable[[Batch], Iterable[Tensor]],
    list_batches: Callable[[int], Sequence[Batch]],
    schedule: TrainingSchedule,
    checkpoint_stem: Path,
) -> None:
    """Train `model` in place, and leave it in evaluation mode.

    `list_batches` returns the batches of an epoch. `compute_losses` yields the terms of a batch's
    loss, whose gradients accumulate. The checkpoint is `<checkpoint_stem>-<epochs>.pt`. It is
    written after each epoch, without the frozen parameters, and is loaded if it exists.
    """
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    frozen_names = {
        name for name, parameter in model.named_parameters() if not parameter.requires_grad
    }
    optimizer = torch.optim.AdamW(trainable, weight_decay=schedule.weight_decay)
    checkpoint_path = checkpoint_stem.with_name(f"{checkpoint_stem.name}-{schedule.epochs}.pt")
    first_epoch = 0
    if checkpoint_path.exists():
        first_epoch, model_state, optimizer_state = torch.load(checkpoint_path, "cpu")
        model.load_state_dict(model_state, strict=False)
        optimizer.load_state_dict(optimizer_state)

    model.train()
    for epoch in range(first_epoch, schedule.epochs):
        torch.manual_seed(epoch)
        batches = list_batches(epoch)
        progress_bar = tqdm(batches, f"epoch {epoch + 1}", mininterval=2)
        total_loss = 0.0
        for step, batch in enumerate(progress_bar):
            progress = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            optimizer.param_groups[0]["lr"] = schedule.compute_learning_rate(progress)
            optimizer.zero_grad()
            for loss in compute_losses(batch):
                loss.backward()
                total_loss += loss.item()
            nn.utils.clip_grad_norm_(trainable, MAX_GRADIENT_NORM)
            optimizer.step()
            progress_bar.set_postfix(loss=total_loss / (step + 1), refresh=False)
        model_state = {
            name: tensor for name, tensor in model.state_dict().items() if name not in frozen_names
        }
        save_atomically((epoch + 1, model_state, optimizer.state_dict()), checkpoint_path)
    model.eval()


def save_atomically(value: object, path: Path) -> None:
    """Write `value` with `torch.save`, so that `path` never holds a partial file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_suffix(".partial")
    torch.save(value, temporary_path)
    temporary_path.replace(path)
