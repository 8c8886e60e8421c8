"""Execution of `dressagent run` in a subprocess, with its time and peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil


def measure_cli_run(
    photos: Sequence[Path], output_directory: Path, *options: str
) -> dict[str, float]:
    """Run one command on `photos`, and return its exit `status`, `seconds` and peak `gigabytes`.

    Each photo's result goes to `output_directory`/STEM, and the store to `output_directory`/store.
    Memory is the proportional set size of the whole process tree, sampled once a second.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    # The command makes a subdirectory for each photo only if there are several.
    destination = output_directory / photos[0].stem if len(photos) == 1 else output_directory
    command = [sys.executable, "-m", "orchestrator", "run", *photos, "-o", destination, *options]
    environment = os.environ | {"DRESSAGENT_HOME": str(output_directory / "store")}
    peak_bytes = 0
    start_time = time.perf_counter()
    with psutil.Popen([*map(str, command)], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                process_tree = (process, *process.children(recursive=True))
                used_bytes = sum(member.memory_full_info().pss for member in process_tree)
                peak_bytes = max(peak_bytes, used_bytes)
                process.wait(1)
        exit_status = process.wait()
    seconds = time.perf_counter() - start_time
    return {"status": exit_status, "seconds": seconds, "gigabytes": peak_bytes / 1e9}


def run_missing_photos(photos: Sequence[Path], output_directory: Path, *options: str) -> None:
    """Run the photos that have no result yet, in two concurrent commands: one leaves cores idle."""
    missing_photos = [
        photo for photo in photos if not (output_directory / photo.stem / "result.json").exists()
    ]
    with ThreadPoolExecutor() as executor:
        futures = [
            executor.submit(measure_cli_run, batch, output_directory, *options)
            for batch in (missing_photos[::2], missing_photos[1::2])
            if batch
        ]
        for future in futures:
            future.result()
