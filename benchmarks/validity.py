"""Drape many designs at final quality, and count those that are valid.

    python -m benchmarks.validity peer|garments|outfits -o DIR [--garmentcode DIR] [--count N]

Each result is stored in DIR, so a stopped run resumes. With --judge, the external evaluator checks
each report.
"""

import csv
import json
import multiprocessing
import time
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

import numpy as np
import typer

from benchmarks.support.external_evaluator import load_evaluator
from garment_core.constructions import STYLE_EDITS, ordinary
from garment_core.drafting import draft, draft_outfit
from garment_core.files import read_design
from garment_core.formats.measurement_files import read_measurements
from garment_core.parameters import edited, list_active_parameters
from garment_core.pattern import Pattern
from garment_core.random_designs import sample_design
from schemas.body import Figure
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.outfit import DEFAULT_COLOR, Garment, Outfit
from sim_core.body.rigging import fit_figure_to_mesh, read_mesh
from sim_core.export.gltf import to_glb
from sim_core.mannequin import mannequin
from sim_core.wearing import DrapedOutfit, drape_patterns, surfaces

Suite = Literal["peer", "garments", "outfits"]

CASE_SEED = 6
MAX_VARIATION_STEPS = 2
INNER_LAYERS: tuple[tuple[Kind, ...], ...] = (("top", "trousers"), ("top", "skirt"), ("dress",))
OUTER_KINDS: tuple[Kind, ...] = ("top", "jacket", "jacket")  # An outfit has a suffix of these.
DEFECT_COUNT_FIELDS = (
    "vertices_in_body",
    "edges_through_body",
    "edges_through_self",
    "edges_through_others",
)


class CaseResult(TypedDict):
    seconds: float  # of CPU time
    vertices: int
    faults: list[str]
    agrees: NotRequired[bool]  # whether the external evaluator finds the same kinds of defect


def sample_varied_design(kind: Kind, rng: np.random.Generator, is_outermost: bool) -> Design:
    """Return the default design of a random style, with each size moved by up to two steps.

    A cape is chosen only if `is_outermost`, because nothing can be worn over it.
    """
    style = rng.choice(["", *STYLE_EDITS.get(kind, {})])
    if style == "cape" and not is_outermost:
        style = ""
    design = ordinary(kind, style)
    if kind in ("skirt", "dress"):
        skirt_type = str(rng.choice(["PencilSkirt", "Skirt2", "SkirtCircle"]))
        design = edited(design, {"meta.bottom": skirt_type})
    sizes = {}
    for parameter in list_active_parameters(design):
        if parameter.spec.step:
            step_count = rng.uniform(-MAX_VARIATION_STEPS, MAX_VARIATION_STEPS)
            value = parameter.get_number(design) + step_count * parameter.spec.step
            sizes[parameter.name] = float(np.clip(value, parameter.low, parameter.high))
    return edited(design, sizes)


def sample_layered_outfit(rng: np.random.Generator) -> Outfit:
    """Return an outfit of two to four layers."""
    inner_layer = INNER_LAYERS[rng.integers(len(INNER_LAYERS))]
    outer_kinds = OUTER_KINDS[rng.integers(len(OUTER_KINDS)) :]
    layers = [inner_layer, *((kind,) for kind in outer_kinds)]
    garments = []
    for layer, kinds in enumerate(layers):
        for kind in kinds:
            design = sample_varied_design(kind, rng, is_outermost=layer == len(layers) - 1)
            garments.append(Garment(name=f"{kind}{layer}", kind=kind, layer=layer, design=design))
    return Outfit(garments=tuple(garments))


@cache
def load_garmentcode_figure(mesh_path: Path) -> Figure:
    """Return the figure of one of GarmentCode's bodies, with the measurements beside its mesh."""
    vertices, faces = read_mesh(mesh_path)
    return fit_figure_to_mesh(vertices, faces, read_measurements(mesh_path.with_suffix(".yaml")))


def list_garmentcode_cases(root: Path) -> list[tuple[Path, str]]:
    """Return the directory and the body's name of each of GarmentCode's patterns under `root`."""
    mean_body_directories = sorted([*root.glob("drapes/*"), *root.glob("hard/*")])
    cases = [(directory, "mean_all") for directory in mean_body_directories]
    rows = csv.DictReader((root / "designs/index.csv").read_text().splitlines())
    return cases + [(root / "designs" / row["id"], row["body"]) for row in rows]


def build_case(suite: Suite, root: Path, index: int) -> tuple[dict[str, Pattern], Figure]:
    """Return the patterns and the figure of a case. Only the "peer" suite reads `root`."""
    if suite == "peer":
        directory, body_name = list_garmentcode_cases(root)[index]
        pattern = read_design(directory / "specification.json")
        assert isinstance(pattern, Pattern)
        return {"garment": pattern}, load_garmentcode_figure(root / "bodies" / f"{body_name}.obj")
    rng = np.random.default_rng([CASE_SEED, index])
    figure = Figure(height=rng.uniform(150, 200), shape=tuple(rng.normal(0, 1, 20)))
    measurements = mannequin(figure).measurements
    if suite == "garments":
        return {"garment": draft(sample_design(rng), measurements)}, figure
    return draft_outfit(sample_layered_outfit(rng), measurements), figure


def check_evaluator_agreement(
    evaluator_path: Path, draped: DrapedOutfit, figure: Figure, glb_path: Path
) -> bool:
    """Write `draped` to `glb_path`, and return whether the evaluator finds the same defects."""
    colors = dict.fromkeys(draped.rest, DEFAULT_COLOR)
    glb_path.write_bytes(to_glb(surfaces(mannequin(figure).rest, draped.rest, colors)))
    evaluations = load_evaluator(evaluator_path).judge_drape(str(glb_path))["garments"]
    return all(
        bool(evaluations[name][field]) == bool(getattr(report, field))
        for name, report in draped.reports.items()
        for field in DEFECT_COUNT_FIELDS
    )


def score_case(
    suite: Suite, root: Path, output_directory: Path, evaluator_path: Path | None, index: int
) -> CaseResult:
    """Return the stored result of a case, or else drape the case and store its result."""
    result_path = output_directory / f"{suite}-{index}.json"
    if result_path.exists():
        return json.loads(result_path.read_text())
    patterns, figure = build_case(suite, root, index)
    start_time = time.process_time()
    draped = drape_patterns(patterns, figure, None, "final")
    result = CaseResult(
        seconds=time.process_time() - start_time,
        vertices=sum(len(drape.vertices) for drape in draped.rest.values()),
        faults=[
            f"{name}: {fault}" for name, report in draped.reports.items() for fault in report.faults
        ],
    )
    if evaluator_path:
        glb_path = result_path.with_suffix(".glb")
        result["agrees"] = check_evaluator_agreement(evaluator_path, draped, figure, glb_path)
    result_path.write_text(json.dumps(result))
    return result


def main(
    suite: Suite,
    output_directory: Annotated[Path, typer.Option("-o", "--out")],
    garmentcode: Path = Path(),
    count: int = 100,
    evaluator_path: Annotated[Path | None, typer.Option("--judge")] = None,
) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    if suite == "peer":
        count = min(count, len(list_garmentcode_cases(garmentcode)))
    score = partial(score_case, suite, garmentcode, output_directory, evaluator_path)
    with multiprocessing.get_context("spawn").Pool() as pool:
        results = pool.map(score, range(count), chunksize=1)

    for index, result in enumerate(results):
        if result["faults"]:
            print(index, *result["faults"], sep="; ")
    print(f"{sum(not result['faults'] for result in results)} of {count} are valid.")
    vertex_count = np.median([result["vertices"] for result in results])
    seconds = np.median([result["seconds"] for result in results])
    print(f"The median has {vertex_count:.0f} vertices, and takes {seconds:.1f} s.")
    if evaluator_path:
        print(f"The evaluator agrees on {sum(result['agrees'] for result in results)}.")


if __name__ == "__main__":
    typer.run(main)
