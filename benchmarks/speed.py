"""Time drafting and draping through the library, and compare with GarmentCode.

    python -m benchmarks.speed GARMENTCODE

The directory holds GarmentCode's `drapes`, `bodies` and `designs/index.csv`, with the times that it
took on a comparable machine.
"""

import csv
import json
import resource
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import trimesh
import typer

from benchmarks.validity import load_garmentcode_figure
from garment_core.constructions import Edits, ordinary
from garment_core.drafting import draft, draft_outfit
from garment_core.files import read_design
from garment_core.parameters import edited
from garment_core.pattern import Pattern
from garment_core.random_designs import sample_design
from schemas.body import Figure
from schemas.design.ask import Kind
from schemas.design.fabric import Fabric
from schemas.outfit import Outfit
from sim_core.drape import restart, simulate_rest_drape
from sim_core.mannequin import mannequin
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.motion.animation import simulate_frames
from sim_core.motion.procedural import FRAME_RATE, generate_walk
from sim_core.solver.mesh_queries import MeshTree
from sim_core.solver.solver import Drape
from sim_core.wearing import drape_patterns

EXAMPLE_OUTFIT_PATH = Path(__file__).parents[1] / "examples" / "outfit.json"
DESIGN_COUNT = 500
DESIGN_SEED = 2027
WALK_SECONDS = 2


def measure_median_seconds(function: Callable[[], object], repeat_count: int = 3) -> float:
    """Return the median wall time of `repeat_count` calls."""
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start_time)
    return float(np.median(durations))


def print_timing(label: str, seconds: float, garmentcode_seconds: float | None = None) -> None:
    line = f"{label:58} {1000 * seconds:9.1f} ms"
    if garmentcode_seconds:
        line += f"  {garmentcode_seconds / seconds:6.0f} times GarmentCode's speed"
    print(line)


def compute_chamfer_distance_mm(drape: Drape, vertices: np.ndarray, faces: np.ndarray) -> float:
    """Return the mean distance from the vertices of each mesh to the other, averaged both ways."""
    vertices = np.array(vertices)
    forward_m = _compute_mean_distance(drape.vertices, vertices, np.array(faces))
    backward_m = _compute_mean_distance(vertices, drape.vertices, drape.cloth.faces)
    return 1000 * (forward_m + backward_m) / 2


def _compute_mean_distance(points: np.ndarray, vertices: np.ndarray, faces: np.ndarray) -> float:
    corners, weights = MeshTree(vertices, faces).find_closest_points(points)
    closest_points = interpolate_barycentric(vertices, corners, weights)
    return float(np.linalg.norm(closest_points - points, axis=1).mean())


def draft_circle_skirt(figure: Figure, length: float, suns: float) -> Pattern:
    """Draft a circle skirt with these values of the `flare-skirt` parameters."""
    edits: Edits = {
        "meta.bottom": "SkirtCircle",
        "flare-skirt.length": length,
        "flare-skirt.suns": suns,
    }
    return draft(edited(ordinary("skirt"), edits), mannequin(figure).measurements)


def time_drafting(figure: Figure, index_path: Path) -> None:
    """Time random designs, and compare with the times in GarmentCode's index of designs."""
    measurements = mannequin(figure).measurements
    rng = np.random.default_rng(DESIGN_SEED)
    designs = [sample_design(rng) for _ in range(DESIGN_COUNT)]
    durations = [measure_median_seconds(partial(draft, design, measurements)) for design in designs]
    rows = csv.DictReader(index_path.read_text().splitlines())
    print_timing(
        f"draft, median of {DESIGN_COUNT} random designs",
        float(np.median(durations)),
        float(np.median([float(row["draft_seconds"]) for row in rows])),
    )


def time_trial_drapes(figure: Figure) -> None:
    wearer = mannequin(figure)
    for kind in get_args(Kind):
        pattern = draft(ordinary(kind), wearer.measurements)
        drape_trial = partial(simulate_rest_drape, pattern, wearer.rest_collider)
        print_timing(f"trial drape, an ordinary {kind}", measure_median_seconds(drape_trial))
        drape_preview = partial(drape_patterns, {kind: pattern}, figure, None, "preview")
        print_timing("  as a checked preview", measure_median_seconds(drape_preview))


def time_reference_drape(figure: Figure, case_directory: Path) -> None:
    """Time the final drape of one of GarmentCode's patterns, and compare it with GarmentCode's."""
    collider = mannequin(figure).rest_collider
    pattern = read_design(case_directory / "specification.json")
    assert isinstance(pattern, Pattern)
    pattern = replace(pattern, fabric=Fabric(preset="garmentcode"))
    drape_final = partial(drape_patterns, {"garment": pattern}, figure, None, "final")
    draped = drape_final()
    final = draped.rest["garment"]
    preview = simulate_rest_drape(pattern, collider)
    print_timing(
        f"final, {case_directory.name}, {len(final.vertices)} vertices",
        measure_median_seconds(drape_final),
        json.loads((case_directory / "stats.json").read_text())["cpu_seconds"],
    )
    restart_preview = partial(restart, preview, [pattern], collider)
    print_timing("  warm restart", measure_median_seconds(restart_preview))

    reference = trimesh.load_mesh(case_directory / "drape.ply", process=False)
    reference_mm = compute_chamfer_distance_mm(final, reference.vertices, reference.faces)
    preview_mm = compute_chamfer_distance_mm(final, preview.vertices, preview.cloth.faces)
    print(
        f"  {reference_mm:.1f} mm from GarmentCode's, {preview_mm:.1f} mm from the preview.",
        *draped.reports["garment"].faults,
    )


def time_circle_skirt(figure: Figure, length: float, suns: float) -> None:
    pattern = draft_circle_skirt(figure, length, suns)
    start_time = time.perf_counter()
    draped = drape_patterns({"skirt": pattern}, figure, None, "final")
    seconds = time.perf_counter() - start_time
    print_timing(f"final, a circle skirt of {len(draped.rest['skirt'].vertices)} vertices", seconds)


def time_example_outfit() -> None:
    """Time the final drape of the example outfit, and a frame of its animation."""
    figure = Figure()
    wearer = mannequin(figure)
    outfit = Outfit.model_validate_json(EXAMPLE_OUTFIT_PATH.read_bytes())
    patterns = draft_outfit(outfit, wearer.measurements)
    drape_final = partial(drape_patterns, patterns, figure, None, "final")
    print_timing("final, the example outfit", measure_median_seconds(drape_final, repeat_count=1))
    frames = simulate_frames(patterns, figure, generate_walk(wearer.rest, WALK_SECONDS))
    next(frames)  # The first frame includes the initial drape.
    seconds = measure_median_seconds(partial(list, frames), repeat_count=1)
    print_timing("a frame of its walk", seconds / (WALK_SECONDS * FRAME_RATE))


def main(garmentcode: Path) -> None:
    figure = load_garmentcode_figure(garmentcode / "bodies" / "mean_all.obj")
    time_drafting(figure, garmentcode / "designs" / "index.csv")
    time_trial_drapes(figure)
    for case_directory in sorted((garmentcode / "drapes").iterdir()):
        time_reference_drape(figure, case_directory)
    time_circle_skirt(figure, length=0.05, suns=0.1)
    time_circle_skirt(figure, length=0.9, suns=1.5)
    time_example_outfit()
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB.")


if __name__ == "__main__":
    typer.run(main)
