"""Access to the external evaluator, a Python script whose path the user provides."""

from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

EvaluatorScriptOption = Annotated[
    Path, typer.Option(description="The external evaluator's script.")
]


def load_evaluator(path: Path) -> ModuleType:
    """Import the script at `path` as a module."""
    spec = spec_from_file_location("judge", path)
    if spec is None or spec.loader is None:
        raise SystemExit(f"{path} is not a Python file.")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def compute_iou_scores(
    evaluator: ModuleType, result_directory: Path, mask_path: Path
) -> dict[str, float]:
    """Return the evaluator's garment and clothing IoU. A run that wrote no outfit scores 0."""
    posed_path = result_directory / "posed.glb"
    scores = evaluator.judge_photo(str(posed_path), str(mask_path)) if posed_path.exists() else {}
    return {f"{part} IoU": scores.get(f"{part}_iou", 0.0) for part in ("garment", "clothing")}
