"""Run `dressagent run` on labelled photos, one cold command each, and score the results.

    python -m benchmarks.photos PHOTOS --judge judge.py -o DIR [--held-out] [--count N] [--untimed]

Runs and scores are kept in DIR, so a stopped benchmark resumes. Delete DIR to measure again.
"""

import json
from itertools import batched
from pathlib import Path
from types import ModuleType
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from benchmarks.support import external_evaluator
from benchmarks.support.bootstrap import format_metric_table, format_with_interval
from benchmarks.support.cli_runner import measure_cli_run, run_missing_photos
from benchmarks.support.plan_metrics import (
    HELD_OUT_LABELS_PATH,
    PlanLabel,
    compare_plan_with_label,
    read_plan_labels,
)
from orchestrator.commands.options import OutputDirectoryOption
from schemas.plan import LayerPlan
from sim_core.export.contact_sheets import compose_captioned_row
from training.vision.labels import split

PAPER_SECONDS = 516  # the time for one photo that the paper reports
CONTACT_SHEET_GRID = (2, 5)  # columns and rows of results
CONTACT_TILE_HEIGHT = 380  # pixels
MESH_FILE_NAMES = ("outfit.glb", "posed.glb")

PhotoDirectoryArgument = Annotated[
    Path, typer.Argument(description="A directory of ID.jpg, ID.png and labels.json.")
]
HeldOutOption = Annotated[bool, typer.Option(description="Only photos held out of training.")]
CountOption = Annotated[int | None, typer.Option(description="Only the first COUNT photos.")]
UntimedOption = Annotated[bool, typer.Option(description="Run faster, and report no timings.")]


def main(
    photo_directory: PhotoDirectoryArgument,
    judge: external_evaluator.EvaluatorScriptOption,
    output_directory: OutputDirectoryOption,
    held_out: HeldOutOption = False,
    count: CountOption = None,
    untimed: UntimedOption = False,
) -> None:
    labels_path = HELD_OUT_LABELS_PATH if held_out else photo_directory / "index.csv"
    plan_labels = read_plan_labels(labels_path) if labels_path.exists() else {}
    evaluator = external_evaluator.load_evaluator(judge)
    photos = select_photos(photo_directory, held_out, count)
    if untimed:
        run_missing_photos(photos, output_directory)
    rows = []
    for photo in photos:
        score_path = output_directory / f"{photo.stem}.json"
        if not score_path.exists():
            result_directory = output_directory / photo.stem
            row = {} if untimed else _time_run(photo, output_directory)
            row |= external_evaluator.compute_iou_scores(
                evaluator, result_directory, photo.with_suffix(".png")
            )
            row |= _check_result(evaluator, result_directory, plan_labels.get(photo.stem))
            score_path.write_text(json.dumps(row))
        rows.append(json.loads(score_path.read_text()))
        print(photo.stem, rows[-1], flush=True)
    write_contact_sheets([output_directory / photo.stem for photo in photos], output_directory)
    print(format_metric_table(rows))
    _print_timings(rows)


def select_photos(photo_directory: Path, is_held_out: bool, count: int | None) -> list[Path]:
    """Return the first `count` photos, of all or of those that are held out of training."""
    if is_held_out:
        _, photo_ids = split(photo_directory)
    else:
        photo_ids = sorted(path.stem for path in photo_directory.glob("*.jpg"))
    return [photo_directory / f"{photo_id}.jpg" for photo_id in photo_ids[:count]]


def _time_run(photo: Path, output_directory: Path) -> dict[str, float]:
    """Run `photo`, and return the figures of the command and the seconds of each stage."""
    row = measure_cli_run([photo], output_directory)
    result_path = output_directory / photo.stem / "result.json"
    if result_path.exists():
        for stage, seconds in json.loads(result_path.read_bytes())["seconds"].items():
            row[f"seconds: {stage}"] = seconds
    return row


def _check_result(
    evaluator: ModuleType, result_directory: Path, label: PlanLabel | None
) -> dict[str, float]:
    """Return the validity of a run and its meshes, and the agreement of its plan with `label`."""
    result_path = result_directory / "result.json"
    if not result_path.exists():
        return {"valid": False} | {f"{name} free of faults": False for name in MESH_FILE_NAMES}
    result = json.loads(result_path.read_text(encoding="utf-8"))
    row = {"valid": result["valid"]}
    for name in MESH_FILE_NAMES:
        verdict = evaluator.judge_drape(str(result_directory / name))
        row[f"{name} free of faults"] = not verdict["faults"]
    if label:
        row |= compare_plan_with_label(LayerPlan.model_validate(result["plan"]), label)
    return row


def _print_timings(rows: list[dict[str, float]]) -> None:
    seconds = [row["seconds"] for row in rows if "seconds" in row]
    if seconds:
        print("Median seconds:", format_with_interval(seconds, 1, np.median))
        print(f"The paper's time over ours: {PAPER_SECONDS / np.median(seconds):.1f}")
        print(f"Peak gigabytes: {max(row.get('gigabytes', 0) for row in rows):.2f}")


def write_contact_sheets(result_directories: list[Path], output_directory: Path) -> None:
    """Write sheet-1.png and onwards, with the picture.png of each result that has one."""
    image_paths = [directory / "picture.png" for directory in result_directories]
    tiles = [
        compose_captioned_row({path.parent.name: Image.open(path)}, CONTACT_TILE_HEIGHT)
        for path in image_paths
        if path.exists()
    ]
    width = max(tile.width for tile in tiles)
    height = tiles[0].height
    column_count, row_count = CONTACT_SHEET_GRID
    for number, sheet_tiles in enumerate(batched(tiles, column_count * row_count, strict=False), 1):
        sheet = Image.new("RGB", (column_count * width, row_count * height), "white")
        for index, tile in enumerate(sheet_tiles):
            row, column = divmod(index, column_count)
            sheet.paste(tile, (column * width, row * height))
        sheet.save(output_directory / f"sheet-{number}.png")


if __name__ == "__main__":
    typer.run(main)
