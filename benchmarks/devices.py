"""Run the same jobs on the CPU and on the GPU, and compare their times and their drapes.

    python -m benchmarks.devices [PHOTO ...] -o DIR

Outfits are draped through the library. Each photo goes through a new `dressagent run` process.
"""

import json
import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple
from unittest.mock import patch

import numpy as np
import typer

from benchmarks.speed import EXAMPLE_OUTFIT_PATH, compute_chamfer_distance_mm, draft_circle_skirt
from benchmarks.support.bootstrap import format_with_interval
from benchmarks.support.cli_runner import measure_cli_run
from benchmarks.validity import build_case
from garment_core.constructions import ordinary
from garment_core.drafting import draft
from orchestrator.commands.options import OutputDirectoryOption
from schemas.body import Figure
from sim_core.device import DEVICE_VARIABLE
from sim_core.mannequin import mannequin
from sim_core.wearing import DrapedOutfit, drape_patterns

DEVICE_ENVIRONMENTS = {"CPU": {DEVICE_VARIABLE: "cpu"}, "GPU": {DEVICE_VARIABLE: "cuda"}}
FINAL_TOP_JOB = "a top, final"
REPEATED_TOP_JOB = "the same again"
OUTFIT_JOB_PREFIX = "outfit"


class TimedDrape(NamedTuple):
    seconds: float  # of wall time
    draped_outfit: DrapedOutfit

    @property
    def is_valid(self) -> bool:
        return not any(report.faults for report in self.draped_outfit.reports.values())


def build_jobs(outfit_count: int) -> dict[str, Callable[[], DrapedOutfit]]:
    """Return the drapes to time, by name: single garments, then `outfit_count` layered outfits."""
    figure = Figure()
    top = {"top": draft(ordinary("top"), mannequin(figure).measurements)}
    skirt = {"skirt": draft_circle_skirt(figure, length=0.9, suns=1.5)}
    jobs: dict[str, Callable[[], DrapedOutfit]] = {
        "a top, to warm up": partial(drape_patterns, top, figure, None, "final"),
        "a top, preview": partial(drape_patterns, top, figure, None, "preview"),
        FINAL_TOP_JOB: partial(drape_patterns, top, figure, None, "final"),
        REPEATED_TOP_JOB: partial(drape_patterns, top, figure, None, "final"),
        "a circle skirt, final": partial(drape_patterns, skirt, figure, None, "final"),
    }
    for index in range(outfit_count):
        patterns, outfit_figure = build_case("outfits", Path(), index)
        name = f"{OUTFIT_JOB_PREFIX} {index}"
        jobs[name] = partial(drape_patterns, patterns, outfit_figure, None, "final")
    return jobs


def run_jobs(outfit_count: int) -> dict[str, TimedDrape]:
    results = {}
    for name, run_job in build_jobs(outfit_count).items():
        start_time = time.perf_counter()
        draped_outfit = run_job()
        results[name] = TimedDrape(time.perf_counter() - start_time, draped_outfit)
    return results


def run_jobs_on_each_device(outfit_count: int) -> list[dict[str, TimedDrape]]:
    """Run the jobs in one process for each of `DEVICE_ENVIRONMENTS`, concurrently."""
    context = multiprocessing.get_context("spawn")
    with ExitStack() as pools:
        pending_results = []
        for variables in DEVICE_ENVIRONMENTS.values():
            with patch.dict(os.environ, variables, OMP_NUM_THREADS="1"):
                pool = pools.enter_context(context.Pool(1))
            pending_results.append(pool.apply_async(run_jobs, (outfit_count,)))
        return [result.get() for result in pending_results]


def compute_outfit_distance_mm(first: TimedDrape, second: TimedDrape) -> float:
    """Return the mean chamfer distance between the corresponding garments of two results."""
    first_drapes = first.draped_outfit.rest
    distances = [
        compute_chamfer_distance_mm(first_drapes[name], drape.vertices, drape.cloth.faces)
        for name, drape in second.draped_outfit.rest.items()
    ]
    return float(np.mean(distances))


def compare_library_drapes(outfit_count: int) -> None:
    cpu_results, gpu_results = run_jobs_on_each_device(outfit_count)
    speedups = []
    outfit_distances_mm = []
    for name, cpu in cpu_results.items():
        gpu = gpu_results[name]
        vertex_count = sum(len(drape.vertices) for drape in cpu.draped_outfit.rest.values())
        distance_mm = compute_outfit_distance_mm(cpu, gpu)
        print(
            f"{name:22} {vertex_count:6} vertices"
            f"  CPU {cpu.seconds:5.2f} s  GPU {gpu.seconds:5.2f} s"
            f"  valid {cpu.is_valid:d} {gpu.is_valid:d}  {distance_mm:4.1f} mm apart"
        )
        if name.startswith(OUTFIT_JOB_PREFIX):
            speedups.append(cpu.seconds / gpu.seconds)
            outfit_distances_mm.append(distance_mm)
    repeat_distance_mm = compute_outfit_distance_mm(
        gpu_results[FINAL_TOP_JOB], gpu_results[REPEATED_TOP_JOB]
    )
    print(f"Two drapes on the GPU are {repeat_distance_mm:.2f} mm apart.")
    if speedups:
        print("Outfits, CPU time over GPU time:", format_with_interval(speedups, 1, np.median))
        distance_summary = format_with_interval(outfit_distances_mm, 1, np.median)
        print("Outfits, millimetres apart:", distance_summary, flush=True)


def compare_command_runs(photos: list[Path], output_directory: Path) -> None:
    """Time `dressagent run` on each device. The example photo runs first, to warm the caches."""
    labeled_photos = [("to warm up", EXAMPLE_OUTFIT_PATH.with_suffix(".jpg"))]
    labeled_photos += [(photo.stem, photo) for photo in photos]
    for label, photo in labeled_photos:
        for device, variables in DEVICE_ENVIRONMENTS.items():
            with patch.dict(os.environ, variables):
                run_metrics = measure_cli_run([photo], output_directory / device)
            result_path = output_directory / device / photo.stem / "result.json"
            stage_seconds = json.loads(result_path.read_bytes())["seconds"]
            print(label, device, run_metrics, stage_seconds, flush=True)


def main(
    output_directory: OutputDirectoryOption,
    photos: Annotated[list[Path] | None, typer.Argument()] = None,
    outfit_count: Annotated[
        int, typer.Option("--outfits", description="Random layered outfits to drape.")
    ] = 12,
) -> None:
    compare_library_drapes(outfit_count)
    if photos:
        compare_command_runs(photos, output_directory)


if __name__ == "__main__":
    typer.run(main)
