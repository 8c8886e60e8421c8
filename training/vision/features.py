"""The backbone's features for each training view, cached on disk so that a run can resume."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from training.loop import save_atomically
from training.vision.augmentation import Sample
from vision_core.models.backbone import Backbone, to_tensor


def cache(folder: Path, count: int, view: Callable[[int], Sample]) -> list[Path]:
    """One file for each of `count` views, made where it is missing."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{index}.pt" for index in range(count)]
    missing = [index for index, path in enumerate(paths) if not path.exists()]
    if missing:
        backbone = Backbone()
        for index in tqdm(missing, desc=f"features: {folder.name}"):
            sample = view(index)
            image = to_tensor(sample.pop("image")[None])
            record = {
                name: torch.from_numpy(np.ascontiguousarray(value))
                for name, value in sample.items()
            }
            record["tokens"] = backbone(image)[0].half()
            record["half"] = torch.nn.functional.avg_pool2d(image, 2)[0].half()
            save_atomically(record, paths[index])
    return paths


def batch(paths: list[Path]) -> dict[str, torch.Tensor]:
    records = [torch.load(path, mmap=True) for path in paths]
    stacked = {name: torch.stack([record[name] for record in records]) for name in records[0]}
    return {
        name: value.float() if value.is_floating_point() else value
        for name, value in stacked.items()
    }
