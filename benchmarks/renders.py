"""Score the parser and the observer on a data set's test outfits, by build, pose, skin and side.

    python -m benchmarks.renders SET -o DIR [--count 150] [--weights DIR ...]

Each person is cropped by the true mask. Features are cached in DIR.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks.support.bootstrap import format_metric_table
from schemas.body import Measurements
from schemas.perception import DETAILS, GARMENT_REGIONS, GIRTH
from training.vision import augmentation, features
from training.vision.attribute_head import sites_of
from training.vision.renders import Render, renders
from vision_core.models.attribute_head import Observer
from vision_core.models.heads import Parser, loaded, weights_of
from vision_core.models.heatmap_decoding import decode_heatmaps
from vision_core.perception.keypoints import HIPS, SHOULDERS
from vision_core.perception.result import WEIGHTS_DIRECTORY

FIRST_DARK_SKIN_TONE = 8
MIN_REGION_FRACTION = 0.05  # of the garment pixels; a smaller region is not scored


@torch.no_grad()
def main(
    dataset_directory: Path,
    output_directory: Annotated[Path, typer.Option("-o", "--out")],
    count: int = 150,
    weights: Annotated[
        list[Path] | None, typer.Option(description="Other weights to compare.")
    ] = None,
) -> None:
    test_renders = list(islice(renders(dataset_directory, "test"), count))
    feature_paths = features.cache(
        output_directory,
        len(test_renders),
        lambda index: augmentation.plain_view(test_renders[index].example()),
    )
    for weights_directory in (*(weights or ()), WEIGHTS_DIRECTORY):
        parser = loaded(Parser(), weights_directory)
        scores = defaultdict[str, list[float]](list)
        for render, feature_path in zip(test_renders, feature_paths, strict=True):
            for metric, value in _score_parser(parser, feature_path).items():
                for group in list_render_groups(render):
                    scores[f"{metric}: {group}"].append(value)
        if weights_of(Observer(), weights_directory).exists():
            observer = loaded(Observer(), weights_directory)
            scores |= _score_observer(observer(sites_of(parser, feature_paths)), test_renders)
        rows = [{metric: value} for metric, values in sorted(scores.items()) for value in values]
        print(weights_directory, format_metric_table(rows))


def list_render_groups(render: Render) -> list[str]:
    """Return the names of the groups that `render` is scored in. A back view has only one."""
    if render.view["name"] == "back":
        return ["back"]
    groups = ["front", render.row["pose"]]
    groups += [build for build in ("heavy", "short") if build in render.row["build"]]
    if render.row["skin_tone"] >= FIRST_DARK_SKIN_TONE:
        groups.append("dark skin")
    return groups


def _score_parser(parser: Parser, feature_path: Path) -> dict[str, float]:
    """Return the mean IoU of the garment regions, and the mean keypoint error, for one render."""
    batch = features.batch([feature_path])
    region_logits, heatmaps, _, _ = parser(batch["tokens"], batch["half"])
    regions = region_logits[0].argmax(0).numpy()
    true_regions = batch["regions"][0].numpy()
    min_area = MIN_REGION_FRACTION * np.isin(true_regions, GARMENT_REGIONS).sum()
    ious = []
    for region in GARMENT_REGIONS:
        mask = regions == region
        true_mask = true_regions == region
        if true_mask.sum() > min_area:
            ious.append((mask & true_mask).sum() / (mask | true_mask).sum())

    keypoints = decode_heatmaps(heatmaps.numpy())
    heatmap_size = heatmaps.shape[:1:-1]  # width and height
    true_keypoints = batch["points"][0, :, :2].numpy() * heatmap_size
    trunk_length = np.linalg.norm(true_keypoints[SHOULDERS].mean(0) - true_keypoints[HIPS].mean(0))
    relative_error = np.linalg.norm(keypoints - true_keypoints, axis=1).mean() / trunk_length
    return {"garment IoU": float(np.mean(ious)), "keypoints, % of the trunk": 100 * relative_error}


def _score_observer(
    predictions: dict[str, torch.Tensor], test_renders: Sequence[Render]
) -> dict[str, list[float]]:
    """Return each render's girth error, that of a constant baseline, and each detail's accuracy."""
    girth_ratios = np.array(
        [Measurements(**render.row["measurements"]).girth_ratio for render in test_renders]
    )
    heights_cm = np.array([render.row["height"] for render in test_renders])
    predicted_ratios = predictions[GIRTH][:, 0].numpy()
    scores = defaultdict[str, list[float]](list)
    scores["girth, cm"] = list(heights_cm * np.abs(predicted_ratios - girth_ratios))
    scores["girth by the mean, cm"] = list(heights_cm * np.abs(girth_ratios.mean() - girth_ratios))
    for index, render in enumerate(test_renders):
        for question, true_answer in render.details().items():
            answer = DETAILS[question][int(predictions[question][index].argmax())]
            scores[question].append(answer == true_answer)
    return scores


if __name__ == "__main__":
    typer.run(main)
