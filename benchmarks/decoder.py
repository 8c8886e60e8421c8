"""Compare the decoder with interval midpoints, on held-out templates and on real photos.

    python -m benchmarks.decoder templates [OTHER.safetensors ...] [--count 1000]
    python -m benchmarks.decoder photos PHOTOS -o DIR [--count 12]

Results for photos are kept in DIR, so a stopped run resumes.
"""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.support.bootstrap import format_with_interval
from benchmarks.support.validation_set import ValidationSet
from garment_core.decoder.decoding import DecodeFunction, Decoder, load_default_decoder, midpoints
from garment_core.parameters import (
    MASK_ANSWERS,
    PARAMETERS,
    Parameter,
    edited,
    get_parameter_values,
    is_mask,
)
from orchestrator.commands.options import OutputDirectoryOption
from schemas.base import Value
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.outfit import DEFAULT_COLOR, Garment, Outfit
from sim_core.render import render_label_map
from sim_core.wearing import surfaces, wear
from training.decoder import token_sequences

MASKED_FRACTION = 0.3
MATCH_EVALUATION_COUNT = 130  # the default of the Match tool
app = typer.Typer(add_completion=False)


def _decode_range_midpoints(template: Mapping[str, Value], kind: Kind, style: str) -> Design:
    """Decode as `midpoints` does, but give each masked number the midpoint of its whole range."""
    masked_parameters = [PARAMETERS[name] for name, answer in template.items() if is_mask(answer)]
    range_midpoints = {
        parameter.name: (parameter.low + parameter.high) / 2
        for parameter in masked_parameters
        if not parameter.choices
    }
    return edited(midpoints(template, kind, style), range_midpoints)


@app.command("templates")
def compare_on_templates(
    other_weights: Annotated[list[Path] | None, typer.Argument()] = None, count: int = 1000
) -> None:
    """Print errors in percent of each number's range. The decoders are given no style."""
    decoders: dict[str, DecodeFunction] = {
        "midpoints, of the range where masked": _decode_range_midpoints,
        "midpoints, ordinary where masked": midpoints,
        "shipped": load_default_decoder(),
    }
    decoders |= {path.name: Decoder(path) for path in other_weights or ()}
    rng = np.random.default_rng(0)
    samples = {name: defaultdict[str, list[float]](list) for name in decoders}
    for garment in token_sequences.generate_garments(0, token_sequences.HELD_OUT_STREAM, count):
        parameters = token_sequences.list_active_in_order(garment)
        template = {
            parameter.name: parameter.to_answer(garment.values[parameter.name])
            for parameter in parameters
        }
        masked_names = [name for name in template if rng.random() < MASKED_FRACTION]
        template |= dict.fromkeys(masked_names, MASK_ANSWERS[0])
        for decoder_name, decode in decoders.items():
            start_time = time.process_time()
            predicted = get_parameter_values(decode(template, garment.kind, ""))
            samples[decoder_name]["ms"].append(1000 * (time.process_time() - start_time))
            errors = _group_errors(parameters, masked_names, predicted, garment.values)
            for group, group_errors in errors.items():
                samples[decoder_name][group].append(float(np.mean(group_errors)))
    summary = {
        decoder_name: {group: format_with_interval(values, 2) for group, values in groups.items()}
        for decoder_name, groups in samples.items()
    }
    print(json.dumps(summary, indent=1))


def _group_errors(
    parameters: Sequence[Parameter],
    masked_names: Collection[str],
    predicted: Mapping[str, Value],
    expected: Mapping[str, Value],
) -> dict[str, list[float]]:
    """Return the error of each parameter in percent, under each reported group that it is in."""
    errors = defaultdict[str, list[float]](list)
    for parameter in parameters:
        predicted_value, expected_value = predicted[parameter.name], expected[parameter.name]
        is_masked = parameter.name in masked_names
        if parameter.choices:
            if is_masked:
                errors["masked choices wrong"].append(
                    0 if predicted_value == expected_value else 100
                )
            continue
        assert isinstance(predicted_value, int | float)
        assert isinstance(expected_value, int | float)
        error = 100 * abs(predicted_value - expected_value) / (parameter.high - parameter.low)
        errors["all"].append(error)
        errors["masked" if is_masked else "answered"].append(error)
        if parameter.spec.step:
            errors["those that Match moves"].append(error)
    return errors


@app.command("photos")
def compare_on_photos(
    photo_directory: Path, output_directory: OutputDirectoryOption, count: int = 12
) -> None:
    """Print the IoU of rough drapes with the labelled garments, before and after Match."""
    validation_set = ValidationSet(photo_directory, output_directory)
    rows = []
    for photo_id in validation_set.photo_ids[:count]:
        score_path = validation_set.cache_directory / f"{photo_id}.json"
        if not score_path.exists():
            scores = _score_before_and_after_match(validation_set, photo_id)
            score_path.write_text(json.dumps(scores))
        rows.append(json.loads(score_path.read_text()))
    summary = {key: format_with_interval([row[key] for row in rows], 3) for key in rows[0]}
    for stage in ("before", "after"):
        gains = [row[f"decoder {stage}"] - row[f"midpoints {stage}"] for row in rows]
        summary[f"gain {stage}"] = format_with_interval(gains, 3)
    print(json.dumps(summary, indent=1))


def _score_before_and_after_match(validation_set: ValidationSet, photo_id: str) -> dict[str, float]:
    """Return the IoU of each decoder's first design, and of that design after Match."""
    scene = validation_set.build_scene(photo_id)
    plan, _ = scene.propose_plan()

    def score_outfit(outfit: Outfit) -> float:
        drapes = wear(outfit, "rough").posed
        meshes = surfaces(scene.mannequin.posed, drapes, dict.fromkeys(drapes, DEFAULT_COLOR))
        label_map = render_label_map(meshes, scene.measurer.view)
        masks = [label_map == index for index in range(1, len(meshes))]  # Label 0 is the body.
        return validation_set.compute_garment_iou(photo_id, masks)

    scores = {}
    for decoder_name, decode in (("midpoints", midpoints), ("decoder", load_default_decoder())):
        designs = scene.propose_designs(plan, decode=decode)
        garments = tuple(
            Garment(**planned.model_dump(), design=designs[planned.name])
            for planned in plan.garments
        )
        outfit = Outfit(
            garments=garments, relations=plan.relations, body=scene.figure, pose=scene.pose
        )
        scores[f"{decoder_name} before"] = score_outfit(outfit)
        for planned in plan.list_inner_to_outer():
            result = scene.match_garment(plan, outfit, planned.name, MATCH_EVALUATION_COUNT)
            outfit = outfit.replace_garment(planned.name, design=result.design)
        scores[f"{decoder_name} after"] = score_outfit(outfit)
    return scores


if __name__ == "__main__":
    app()
