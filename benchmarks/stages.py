"""Score perception and planning alone, on the photos that are held out of training.

    python -m benchmarks.stages PHOTOS -o DIR [--count N]

Perception results are cached in DIR, so trying another planning rule takes a minute or two. Plans
are compared with the model-labelled ones in held_out.csv, and details with training's details.csv.
"""

import typer
from tqdm import tqdm

from benchmarks.photos import CountOption, PhotoDirectoryArgument
from benchmarks.support.bootstrap import format_metric_table
from benchmarks.support.plan_metrics import (
    HELD_OUT_LABELS_PATH,
    compare_plan_with_label,
    read_plan_labels,
)
from benchmarks.support.validation_set import ValidationSet
from orchestrator.commands.options import OutputDirectoryOption
from schemas.perception import DETAILS
from training.vision.attribute_head import labelled_details
from vision_core.perception.garment_masks import compute_visible_masks


def main(
    photo_directory: PhotoDirectoryArgument,
    output_directory: OutputDirectoryOption,
    count: CountOption = None,
) -> None:
    validation_set = ValidationSet(photo_directory, output_directory)
    plan_labels = read_plan_labels(HELD_OUT_LABELS_PATH)
    detail_labels = labelled_details()
    photo_ids = [photo_id for photo_id in validation_set.photo_ids if photo_id in plan_labels]
    rows = []
    for photo_id in tqdm(photo_ids[:count]):
        scene = validation_set.build_scene(photo_id)
        plan, _ = scene.propose_plan()
        masks = list(compute_visible_masks(scene.perception, plan).values())
        row = {"mask IoU": validation_set.compute_garment_iou(photo_id, masks)}
        for attribute, expected in detail_labels.get(photo_id, {}).items():
            predicted = DETAILS[attribute][scene.perception.attributes[attribute].argmax()]
            row[f"observer: {attribute}"] = predicted == expected
        rows.append(row | compare_plan_with_label(plan, plan_labels[photo_id]))
    print(format_metric_table(rows))


if __name__ == "__main__":
    typer.run(main)
