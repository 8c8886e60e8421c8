"""Previewing and solving edits on the flat patterns alone, without a drape."""

from collections.abc import Sequence

from garment_core.drafting import compute_layer_room, draft_outfit
from garment_core.edits import explain_inactive
from garment_core.parameter_dependencies import is_active
from garment_core.parameter_solver import (
    estimate_drafted_target,
    find_controlling_parameter,
    solve_parameter,
)
from garment_core.parameters import Parameter, edited, get_parameter, get_parameter_values
from garment_core.pattern import Pattern
from mcp_server.services.derived import get_fitting_mannequin
from mcp_server.services.simulation import apply_edits_to_outfit
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.body import Measurements
from schemas.history import Edit
from schemas.metrics import Channel
from schemas.outfit import Outfit
from schemas.results.editing import DraftedGarment, DraftResult, FitResult

CM2_PER_M2 = 1e4
# A parameter that changes a size by less than this over its whole range does not control it.
MIN_SIZE_CHANGE_CM = 0.01


def preview_edits(fitting: Fitting, edits: Sequence[Edit]) -> DraftResult:
    """Draft every garment with `edits`, and return its flat sizes and their changes."""
    measurements = get_fitting_mannequin(fitting).measurements
    current_patterns = draft_outfit(fitting.current_outfit, measurements)
    edited_patterns = draft_outfit(apply_edits_to_outfit(fitting, edits), measurements)
    return DraftResult(
        {
            name: _summarize_draft(pattern, current_patterns[name], measurements.height)
            for name, pattern in edited_patterns.items()
        }
    )


def _summarize_draft(pattern: Pattern, previous: Pattern, height_cm: float) -> DraftedGarment:
    sizes = {}
    changes = {}
    for name, size_cm in pattern.sizes.items():
        sizes[name] = round(100 * size_cm / height_cm, 1)
        change = round(100 * (size_cm - previous.sizes.get(name, 0)) / height_cm, 1)
        if change:
            changes[name] = change
    return DraftedGarment(
        panels=list(pattern.panels),
        area_m2=round(pattern.area / CM2_PER_M2, 3),
        sizes=sizes,
        change=changes,
        limited=[str(limit) for limit in pattern.limits],
    )


def solve_size(
    fitting: Fitting,
    garment_name: str,
    channel: Channel,
    target_percent: float | None,
    parameter_name: str | None,
) -> FitResult:
    """Return the edit that should make the drape's size `channel` equal `target_percent`.

    The target is in percent of body height, and is by default the photo's. The parameter is by
    default the one that controls `channel` in the garment's construction.
    """
    name = fitting.resolve_garment_name(garment_name, in_open_layer=True)
    size = fitting.get_step(None, in_open_layer=True).garments[name].sizes.get(channel)
    outfit = fitting.current_outfit
    design = outfit[name].design
    measurements = get_fitting_mannequin(fitting).measurements
    if parameter_name:
        parameter = get_parameter(parameter_name)
        _check_controls_size(outfit, name, measurements, parameter, channel)
    else:
        parameter = find_controlling_parameter(design, channel)
    if size is None or parameter is None:
        raise InputError(
            f"No such number sets {channel} on {name} as it is made. Change its construction first."
        )
    target = size.target if target_percent is None else target_percent
    if target == "unobserved":
        raise InputError(
            f"The photo does not show {channel} of {name}. Give a target, or leave it."
        )

    layer_sizes = [
        step.garments[name].sizes.get(channel) for step in fitting.history.open_layer_steps
    ]
    drafted_size_cm = estimate_drafted_target(size, target, layer_sizes) * measurements.height / 100
    room = compute_layer_room(outfit, name)
    value = solve_parameter(design, measurements, room, channel, parameter, drafted_size_cm)
    return FitResult(
        edits=[Edit(garment=name, parameter=parameter.name, value=value)],
        was=parameter.get_value(design),
        at_limit=value in (parameter.low, parameter.high),
    )


def _check_controls_size(
    outfit: Outfit,
    garment_name: str,
    measurements: Measurements,
    parameter: Parameter,
    channel: Channel,
) -> None:
    """Refuse a `parameter` that cannot change the garment's drafted size `channel`."""
    design = outfit[garment_name].design
    if parameter.choices:
        raise InputError(
            f"{parameter.name} is a choice. Give a number as parameter, or leave it out."
        )
    values = get_parameter_values(design)
    if not is_active(parameter, values):
        raise InputError(
            f"{garment_name}: {parameter.name} has no effect {explain_inactive(parameter, values)}"
        )

    def draft_size_cm(value: float) -> float:
        trial_design = edited(design, {parameter.name: value})
        trial_outfit = outfit.replace_garment(garment_name, design=trial_design)
        return draft_outfit(trial_outfit, measurements)[garment_name].sizes.get(channel, 0)

    if abs(draft_size_cm(parameter.low) - draft_size_cm(parameter.high)) < MIN_SIZE_CHANGE_CM:
        raise InputError(
            f"{garment_name}: {parameter.name} has no effect on {channel}. "
            "Give another parameter, or leave it out."
        )
