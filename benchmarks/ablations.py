"""Measure the garment IoU that is lost when each part of a run with no model is disabled.

    python -m benchmarks.ablations PHOTOS --judge judge.py -o DIR [--held-out] [--count N]

Results are draped at `preview` quality, and are kept in DIR.
"""

from typing import Annotated

import typer

from benchmarks.photos import CountOption, HeldOutOption, PhotoDirectoryArgument, select_photos
from benchmarks.support import external_evaluator
from benchmarks.support.bootstrap import format_metric_table
from benchmarks.support.cli_runner import run_missing_photos
from orchestrator.commands.options import OutputDirectoryOption

# `memory` is omitted, since it affects only a run with a model.
ABLATIONS = ("start", "refinement", "critic", "measure", "rollback", "align")
AblationsOption = Annotated[list[str] | None, typer.Option(description="By default, each in turn.")]


def main(
    photo_directory: PhotoDirectoryArgument,
    judge: external_evaluator.EvaluatorScriptOption,
    output_directory: OutputDirectoryOption,
    held_out: HeldOutOption = False,
    count: CountOption = None,
    without: AblationsOption = None,
) -> None:
    photos = select_photos(photo_directory, held_out, count)
    evaluator = external_evaluator.load_evaluator(judge)

    def score_variant(variant_name: str, *options: str) -> list[float]:
        """Run the photos with `options`, and return the garment IoU of each."""
        variant_directory = output_directory / variant_name
        run_missing_photos(photos, variant_directory, "--quality=preview", *options)
        return [
            external_evaluator.compute_iou_scores(
                evaluator, variant_directory / photo.stem, photo.with_suffix(".png")
            )["garment IoU"]
            for photo in photos
        ]

    baseline_scores = score_variant("whole")
    rows = [{"garment IoU": score} for score in baseline_scores]
    for ablation in without or ABLATIONS:
        ablated_scores = score_variant(ablation, f"--without={ablation}")
        for baseline_score, ablated_score in zip(baseline_scores, ablated_scores, strict=True):
            rows.append({f"lost without {ablation}": baseline_score - ablated_score})
    print(format_metric_table(rows))


if __name__ == "__main__":
    typer.run(main)
