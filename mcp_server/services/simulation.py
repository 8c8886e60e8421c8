"""Applying edits, simulating a step, and loading a step's meshes again."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from garment_core.drafting import validate_cape_order
from garment_core.edits import collect_edits, resolve_edits
from garment_core.parameters import edited
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import find_scene, get_fitting_mannequin, get_scene
from mcp_server.services.dress_form import recolor_body
from mcp_server.storage.fitting import Fitting, FittingPhase
from schemas.base import InputError, Value
from schemas.history import Edit, OriginKind, Step, StepOrigin
from schemas.metrics import GarmentMetrics
from schemas.outfit import Outfit
from schemas.storage.atomic_write import write_files_atomically
from sim_core.camera import facing
from sim_core.draping.validation import compute_tautness
from sim_core.mannequin import mannequin
from sim_core.optimization.mask_measurement import MaskMeasurer
from sim_core.render import Surface, render_label_map
from sim_core.wearing import DrapedOutfit, surfaces, wear
from vision_core.refinement.drape_metrics import measure_drapes

FREE_ORIGIN_KINDS = (OriginKind.ANSWER, OriginKind.REMEASURE)  # Such steps spend no budget.
FRONT_VIEW_SHAPE = (320, 280)  # the rows and columns of the view that is measured without a photo


class MeasuredDrape(NamedTuple):
    draped: DrapedOutfit
    surfaces: list[Surface]  # the posed body, then the garments from inner to outer
    metrics: dict[str, GarmentMetrics]


def group_edits_by_garment(
    fitting: Fitting, edits: Sequence[Edit]
) -> dict[str, list[tuple[str, Value]]]:
    """Return the (parameter, value) pairs of `edits`. Refuse a garment outside the open layer."""
    groups: dict[str, list[tuple[str, Value]]] = {}
    for edit in edits:
        name = fitting.resolve_garment_name(edit.garment, in_open_layer=True)
        groups.setdefault(name, []).append((edit.parameter, edit.value))
    return groups


def to_edits(garment_name: str, values: dict[str, Value]) -> list[Edit]:
    """Return an edit for each item of `values`, which is keyed by parameter name."""
    return [
        Edit(garment=garment_name, parameter=parameter_name, value=value)
        for parameter_name, value in values.items()
    ]


def expand_edits(fitting: Fitting, edits: Sequence[Edit]) -> list[Edit]:
    """Return `edits` and those that they imply. Refuse one that has no effect."""
    expanded = []
    for name, pairs in group_edits_by_garment(fitting, edits).items():
        try:
            values = resolve_edits(fitting.current_outfit[name].design, collect_edits(pairs))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        expanded += to_edits(name, values)
    return expanded


def apply_edits_to_outfit(fitting: Fitting, edits: Sequence[Edit]) -> Outfit:
    """Return the current outfit with `edits`, and those that they imply, applied."""
    outfit = fitting.current_outfit
    for name, pairs in group_edits_by_garment(fitting, expand_edits(fitting, edits)).items():
        outfit = outfit.replace_garment(name, design=edited(outfit[name].design, dict(pairs)))
    validate_cape_order(outfit)
    return outfit


def drape_and_measure(context: ServiceContext, fitting: Fitting, outfit: Outfit) -> MeasuredDrape:
    """Drape `outfit` at rough quality, and measure it against the photo if there is one.

    `outfit` may hold only the inner layers of the fitting's own.
    """
    context.report_progress("draping")
    posed_body = get_fitting_mannequin(fitting)
    draped = wear(outfit, "rough", context.map_in_workers)
    colors = {garment.name: garment.color for garment in outfit.garments}
    posed_surfaces = surfaces(posed_body.posed, draped.posed, colors)
    if fitting.has_photo:
        scene = get_scene(context, fitting)
        measurer = scene.measurer
        targets = scene.build_targets(fitting.plan)
    else:
        measurer = MaskMeasurer(posed_body, facing(posed_body.posed.vertices, 0, FRONT_VIEW_SHAPE))
        targets = {}
    label_map = render_label_map(posed_surfaces, measurer.view)
    metrics = measure_drapes(outfit, draped, label_map, measurer, targets)
    return MeasuredDrape(draped, posed_surfaces, metrics)


def add_step(
    context: ServiceContext, fitting: Fitting, edits: Sequence[Edit], note: str, origin: StepOrigin
) -> Step:
    """Apply `edits`, drape and measure the layers up to the open one, and append that step."""
    history = fitting.history
    open_layer = history.open_layer
    assert open_layer is not None
    outfit = apply_edits_to_outfit(fitting, edits)
    garments = tuple(garment for garment in outfit.garments if garment.layer <= open_layer)
    relations = fitting.plan.select_garments([garment.name for garment in garments]).relations
    inner_outfit = outfit.model_copy(update={"garments": garments, "relations": relations})
    result = drape_and_measure(context, fitting, inner_outfit)
    step = Step(
        step=len(history.entries),
        layer=open_layer,
        parent=history.current_step if history.open_layer_steps else None,
        edits=tuple(expand_edits(fitting, edits)),
        note=note,
        origin=origin,
        spent=origin.kind not in FREE_ORIGIN_KINDS,
        garments=result.metrics,
    )
    _save_step_meshes(fitting, step, result.draped)
    fitting.append_step(step, outfit)
    return step


def spend_simulation(
    context: ServiceContext, fitting: Fitting, edits: Sequence[Edit], note: str, origin: StepOrigin
) -> Step:
    """Append a step that counts against the open layer's budget. Refuse if none is left."""
    fitting.get_step(None, in_open_layer=True)  # It raises before the layer's first step.
    if fitting.phase is FittingPhase.BUDGET_EXHAUSTED:
        raise InputError(
            f"Layer {fitting.history.open_layer} has spent its simulations. "
            "Call Finish with its best step."
        )
    return add_step(context, fitting, edits, note, origin)


def remeasure_open_layer(context: ServiceContext, fitting: Fitting, note: str) -> None:
    """Append a step with no edits if the open layer has steps, whose metrics are now stale.

    It does not count against the budget.
    """
    if fitting.history.open_layer_steps:
        add_step(context, fitting, (), note, StepOrigin(kind=OriginKind.REMEASURE))


def load_step_surfaces(
    context: ServiceContext, fitting: Fitting, step: Step, with_strain: bool = False
) -> list[Surface]:
    """Return the posed body of `step`, and then its garments from inner to outer."""
    with np.load(_get_meshes_path(fitting, step)) as arrays:
        garments = [
            Surface(
                name,
                arrays[f"vertices{index}"],
                arrays[f"faces{index}"],
                fitting.current_outfit[name].color,
                arrays[f"taut{index}"] if with_strain else None,
            )
            for index, name in enumerate(step.garments)
        ]
    outfit = fitting.history.get_outfit(step)
    (body,) = surfaces(mannequin(outfit.body, outfit.pose).posed, {}, {})
    return recolor_body(find_scene(context, fitting), [body, *garments])


def _save_step_meshes(fitting: Fitting, step: Step, draped: DrapedOutfit) -> None:
    arrays = {}
    for index, drape in enumerate(draped.posed.values()):
        arrays[f"vertices{index}"] = drape.vertices.astype(np.float32)
        arrays[f"faces{index}"] = drape.cloth.faces
        arrays[f"taut{index}"] = compute_tautness(drape)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    write_files_atomically({_get_meshes_path(fitting, step): buffer.getvalue()})


def _get_meshes_path(fitting: Fitting, step: Step) -> Path:
    return fitting.directory / "steps" / f"{step.step}.npz"
