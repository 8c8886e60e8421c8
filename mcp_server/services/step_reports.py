"""Reports on a fitting's steps: the effect of each edit, and the cause of each fault."""

from mcp_server.storage.fitting import Fitting
from schemas.history import (
    FittingStatus,
    JobSummary,
    Step,
    StepEffect,
    StepFault,
    StepReport,
    StepSummary,
)
from schemas.metrics import GarmentMetrics

# A smaller change of a size, in percent of body height, is left out of a step's effect.
# Set by inspection.
MIN_REPORTED_CHANGE_PERCENT = 0.3


def build_status(fitting: Fitting, running_jobs: tuple[JobSummary, ...] = ()) -> FittingStatus:
    history = fitting.history
    return FittingStatus(
        fitting=fitting.id,
        has_photo=fitting.has_photo,
        layers=len(fitting.plan.layers) if fitting.outfit else 0,
        planned=fitting.outfit is not None,
        layer=history.open_layer,
        garments=tuple(fitting.open_garment_names),
        current=history.current_step,
        budget=history.remaining_simulations,
        steps=tuple(_summarize_step(fitting, step) for step in history.open_layer_steps),
        finished=history.final_steps,
        aligned=fitting.photo is not None and fitting.photo.is_aligned,
        tokens=sum(turn.input_tokens + turn.output_tokens for turn in fitting.run_log.transcript),
        jobs=running_jobs,
        next=fitting.next_action,
    )


def build_step_report(fitting: Fitting, step: Step) -> StepReport:
    faults = [_trace_fault(fitting, step, name) for name in step.garments]
    return StepReport(
        **dict(step),
        effect=_compute_step_effect(fitting, step),
        faults=tuple(fault for fault in faults if fault is not None),
        budget=fitting.history.remaining_simulations,
        next=fitting.next_action,
    )


def _summarize_step(fitting: Fitting, step: Step) -> StepSummary:
    return StepSummary(
        step=step.step,
        parent=step.parent,
        edits=tuple(str(edit) for edit in step.edits),
        note=step.note,
        origin=step.origin,
        valid=step.valid,
        overlap=round(step.overlap, 4),
        effect=_compute_step_effect(fitting, step),
        judged=step.critique.comparison if step.critique else None,
    )


def _compute_step_effect(fitting: Fitting, step: Step) -> StepEffect:
    """Return the changes from the parent step, for each garment that has any."""
    if step.parent is None:
        return {}
    effect = {}
    for name, parent_metrics in fitting.history.steps[step.parent].garments.items():
        changes = _compare_metrics(parent_metrics, step.garments[name])
        if any(changes.values()):
            effect[name] = changes
    return effect


def _compare_metrics(before: GarmentMetrics, after: GarmentMetrics) -> dict[str, float]:
    """Return the change of IoU, and of each size that is observed in both and moved enough."""
    changes: dict[str, float] = {}
    if before.overlap is not None and after.overlap is not None:
        changes["overlap"] = round(after.overlap - before.overlap, 3)
    for channel, size in after.sizes.items():
        if channel not in before.sizes:
            continue
        previous_value = before.sizes[channel].ours
        if previous_value == "unobserved" or size.ours == "unobserved":
            continue
        change = size.ours - previous_value
        if abs(change) >= MIN_REPORTED_CHANGE_PERCENT:
            changes[channel] = round(change, 1)
    return changes


def _trace_fault(fitting: Fitting, step: Step, garment_name: str) -> StepFault | None:
    """Return the garment's faults at `step`, or None if it has none.

    A serious fault is attributed to the earliest of the unbroken line of ancestors that have one.
    """
    report = step.garments[garment_name].physics
    descriptions = list(report.faults)
    if report.too_small:
        descriptions.append(f"it is too small at {report.too_small}")
    if not descriptions:
        return None
    is_serious = not report.is_wearable
    first_step = step
    while is_serious and first_step.parent is not None:
        parent = fitting.history.steps[first_step.parent]
        if parent.garments[garment_name].physics.is_wearable:
            break
        first_step = parent
    return StepFault(
        garment=garment_name,
        found=tuple(descriptions),
        serious=is_serious,
        step=first_step.step,
        edits=tuple(edit.parameter for edit in first_step.edits if edit.garment == garment_name),
    )
