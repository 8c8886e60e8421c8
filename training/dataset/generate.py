"""Generation of the samples that a data set lacks, on local cores or on a Ray cluster."""

import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from math import ceil
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from orchestrator.distributed.ray_cluster import connect_to_cluster, map_on_cluster
from schemas.base import InputError
from schemas.metrics import Quality
from training.dataset import shards
from training.dataset.sample import generate_sample
from training.dataset.shards import SHARD_SIZE, Row


def generate_dataset(
    directory: Path,
    count: int,
    seed: int = 0,
    quality: Quality = "preview",
    ray_address: str | None = None,
) -> Counter[str]:
    """Extend the data set in `directory` to `count` outfits.

    Return the number of invalid outfits that were rejected in the whole set, by reason.
    """
    settings = {"seed": seed, "quality": quality}
    shards.claim_directory(directory, settings)
    cluster = connect_to_cluster(ray_address) if ray_address else nullcontext()
    map_function = map_on_cluster if ray_address else _map_in_processes
    try:
        with FileLock(directory / ".lock", blocking=False), cluster:
            indices = _list_missing_indices(directory, count)
            rows = map_function(partial(generate_sample, seed, quality), indices)
            progress_bar = tqdm(
                rows, "outfits", count, initial=count - len(indices), smoothing=0.02
            )
            for shard, shard_rows in groupby(progress_bar, lambda row: row["id"] // SHARD_SIZE):
                shards.append_rows(directory, shard, list(shard_rows))
            return shards.write_metadata(directory, settings)
    except Timeout:
        raise InputError(
            f"Another command is writing to {directory}. Wait for it to end."
        ) from None


def _list_missing_indices(directory: Path, count: int) -> list[int]:
    """Return the sample indices below `count` that are not stored. A shard fills in order."""
    row_counts = [shards.count_rows(directory, shard) for shard in range(ceil(count / SHARD_SIZE))]
    return [
        index for index in range(count) if index % SHARD_SIZE >= row_counts[index // SHARD_SIZE]
    ]


def _map_in_processes(function: Callable[[int], Row], indices: list[int]) -> Iterator[Row]:
    os.environ["OMP_NUM_THREADS"] = "1"  # The workers inherit this, and have one core each.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(function, indices)
