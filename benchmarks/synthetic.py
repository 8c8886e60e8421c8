"""Recover simulated outfits from one front view each, and compare them with the truth in 3D.

    python -m benchmarks.synthetic --judge judge.py -o DIR [--count 100] [--seed 1]

The shipped heads were trained on seed 0. No height is given, so each result is scaled to the true
height. Both are draped at `preview` quality. Outfits, runs and scores are stored in DIR.
"""

import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import trimesh
import typer
from scipy.optimize import linear_sum_assignment

from benchmarks.photos import write_contact_sheets
from benchmarks.renders import list_render_groups
from benchmarks.support.bootstrap import format_metric_table
from benchmarks.support.cli_runner import run_missing_photos
from benchmarks.support.external_evaluator import (
    EvaluatorScriptOption,
    compute_iou_scores,
    load_evaluator,
)
from orchestrator.commands.options import OutputDirectoryOption
from schemas.outfit import MAX_LAYERS, Kind, Outfit
from sim_core.camera import View
from sim_core.mannequin import mannequin
from sim_core.optimization.mask_measurement import MaskMeasurer, TargetMask
from training.dataset.sample import PERSON_LABEL_COUNT, generate_sample
from training.vision.renders import Render

GARMENT_LABELS = range(PERSON_LABEL_COUNT + 1, PERSON_LABEL_COUNT + 2 + MAX_LAYERS)
# The evaluator's description of the values in a mask.
LABEL_DEFINITIONS = {
    "names": [str(index) for index in range(GARMENT_LABELS.stop)],
    "garments": [*GARMENT_LABELS],
    "occluders": [],
}
ScoreRows = list[dict[str, float]]


def main(
    judge: EvaluatorScriptOption,
    output_directory: OutputDirectoryOption,
    count: int = 100,
    seed: int = 1,
) -> None:
    truth_directory = output_directory / f"true-{seed}"
    truth_directory.mkdir(parents=True, exist_ok=True)
    (truth_directory / "labels.json").write_text(json.dumps(LABEL_DEFINITIONS))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        photos = list(pool.map(partial(_generate_sample, truth_directory, seed), range(count)))
    runs_directory = output_directory / f"runs-{seed}"
    run_missing_photos(photos, runs_directory, "--quality=preview")

    evaluator = load_evaluator(judge)
    rows: ScoreRows = []
    for photo in photos:
        scores_path = runs_directory / f"{photo.stem}.json"
        if not scores_path.exists():
            scores = _score_result(evaluator, photo, runs_directory / photo.stem)
            scores_path.write_text(json.dumps(scores))
        rows += json.loads(scores_path.read_text())
    write_contact_sheets([runs_directory / photo.stem for photo in photos], output_directory)
    print(format_metric_table(rows))


def _generate_sample(directory: Path, seed: int, index: int) -> Path:
    """Write a sample's data, mask and photo unless they exist, and return the photo's path."""
    photo = directory / f"{index:03d}.jpg"
    if not photo.exists():
        sample = generate_sample(seed, "preview", index)
        front_view = sample["views"][0]
        photo.with_suffix(".pickle").write_bytes(pickle.dumps(sample))
        photo.with_suffix(".png").write_bytes(front_view["mask"]["bytes"])
        photo.write_bytes(front_view["image"]["bytes"])
    return photo


def _score_result(evaluator: ModuleType, photo: Path, result_directory: Path) -> ScoreRows:
    """Return a row of scores for the outfit, followed by rows for its garments."""
    sample = pickle.loads(photo.with_suffix(".pickle").read_bytes())
    truth = Render(sample, sample["views"][0])
    scores = compute_iou_scores(evaluator, result_directory, photo.with_suffix(".png"))
    for group in list_render_groups(truth):
        scores[f"garment IoU: {group}"] = scores["garment IoU"]
    if not (result_directory / "posed.glb").exists():
        return [scores | {"refused": 1}]
    scores["refused"] = 0
    scores["chamfer, cm"] = _compute_chamfer_distance_cm(evaluator, truth, result_directory)
    return [scores, *_score_garments(evaluator, truth, result_directory)]


def _score_garments(evaluator: ModuleType, truth: Render, result_directory: Path) -> ScoreRows:
    """Pair recovered garments with true ones by IoU, and compare their sizes and patterns."""
    posed_path = str(result_directory / "posed.glb")
    label_map, names = evaluator.visible_garments(posed_path, *truth.mask.shape[::-1])
    true_masks = [truth.shown(name) for name in truth.row["names"]]
    masks = [label_map == index for index in range(len(names))]
    ious = np.array([[_compute_iou(true_mask, mask) for mask in masks] for true_mask in true_masks])
    outfit = truth.outfit
    assert outfit.camera
    view = View(outfit.camera, truth.mask.shape)
    measurer = MaskMeasurer(mannequin(outfit.body, outfit.pose), view)

    rows: ScoreRows = []
    for true_index, index in zip(*linear_sum_assignment(ious, maximize=True), strict=True):
        if not ious[true_index, index]:
            continue
        true_garment = truth.row["garments"][true_index]
        known_mask = np.ones(truth.mask.shape, bool)
        for outer_mask in true_masks[true_index + 1 :]:
            known_mask &= ~outer_mask
        errors_cm = _compute_size_errors_cm(
            measurer, true_garment["kind"], true_masks[true_index], masks[index], known_mask
        )
        if errors_cm:
            error_percent = float(100 * np.mean(errors_cm) / truth.row["height"])
            rows.append({"size error, % of height": error_percent})
        pattern_path = result_directory / "patterns" / f"{names[index]}.json"
        specification = json.loads(pattern_path.read_text(encoding="utf-8"))
        rows.append(_compare_pattern_counts(json.loads(true_garment["pattern"]), specification))
    return rows


def _compute_iou(first_mask: np.ndarray, second_mask: np.ndarray) -> float:
    return (first_mask & second_mask).sum() / max((first_mask | second_mask).sum(), 1)


def _compute_size_errors_cm(
    measurer: MaskMeasurer,
    kind: Kind,
    true_mask: np.ndarray,
    mask: np.ndarray,
    known_mask: np.ndarray,
) -> list[float]:
    """Return the absolute error of each size that both masks show."""
    true_sizes = measurer.measure_sizes(TargetMask(true_mask & known_mask, known_mask), kind)
    sizes = measurer.measure_sizes(TargetMask(mask & known_mask, known_mask), kind)
    return [abs(true_sizes[channel] - sizes[channel]) for channel in true_sizes if channel in sizes]


def _compute_chamfer_distance_cm(
    evaluator: ModuleType, truth: Render, result_directory: Path
) -> float:
    """Return the distance between all the posed cloth, visible or not, with the bodies aligned."""
    outfit = Outfit.model_validate_json((result_directory / "outfit.json").read_bytes())
    scale = truth.row["height"] / outfit.body.height
    posed_body = mannequin(outfit.body, outfit.pose).posed
    body_mesh = trimesh.Trimesh(scale * posed_body.vertices, posed_body.faces, process=False)
    # Without area weights, the dense hands and face would dominate the alignment.
    vertex_areas = body_mesh.faces_sparse @ body_mesh.area_faces
    alignment = trimesh.registration.procrustes(
        body_mesh.vertices,
        truth.row["body_posed_vertices"],
        vertex_areas,
        reflection=False,
        scale=False,
    )[0]

    garment_meshes = evaluator.load(str(result_directory / "posed.glb"))[1]
    cloth = trimesh.util.concatenate(list(garment_meshes.values()))
    true_cloth = trimesh.util.concatenate(
        [
            trimesh.Trimesh(garment["posed_vertices"], garment["faces"])
            for garment in truth.row["garments"]
        ]
    )
    assert isinstance(cloth, trimesh.Trimesh)
    assert isinstance(true_cloth, trimesh.Trimesh)
    cloth.apply_scale(scale).apply_transform(alignment)
    forward_m = evaluator.distance(cloth.vertices, true_cloth).mean()
    backward_m = evaluator.distance(true_cloth.vertices, cloth).mean()
    return 100 * (forward_m + backward_m) / 2


def _compare_pattern_counts(
    true_specification: dict[str, Any], specification: dict[str, Any]
) -> dict[str, float]:
    """Score the panel, stitch and edge counts of two patterns in GarmentCode's format.

    The edge score is the fraction of true panels whose namesake has the same number of edges.
    """
    true_pattern = true_specification["pattern"]
    pattern = specification["pattern"]
    scores: dict[str, float] = {
        f"{key} count right": len(true_pattern[key]) == len(pattern[key])
        for key in ("panels", "stitches")
    }
    panels = pattern["panels"]
    edge_count_matches = [
        name in panels and len(true_panel["edges"]) == len(panels[name]["edges"])
        for name, true_panel in true_pattern["panels"].items()
    ]
    return scores | {"edges count right": float(np.mean(edge_count_matches))}


if __name__ == "__main__":
    typer.run(main)
