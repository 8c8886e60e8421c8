"""What an export assumed or could not reproduce, as sentences for the user."""

from collections.abc import Iterator, Mapping

from garment_core.notions import CLOSURE_KINDS
from garment_core.pattern import Pattern
from garment_core.sewing.instructions import format_size_warning
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.notices import list_notices
from schemas.history import Step
from schemas.metrics import Channel, DrapeReport

CHANNEL_LABELS: dict[Channel, str] = {
    "top_edge": "top edge",
    "bottom_edge": "hem",
    "sleeve_end": "sleeve length",
    "neck_depth": "neck depth",
    "width": "width",
    "hem_width": "hem width",
    "sleeve_width": "sleeve width",
    "neck_width": "neck width",
}
POOR_IOU = 0.6  # A lower IoU with the photo is reported. Set by inspection.


def find_final_photo_step(fitting: Fitting, garment_name: str) -> Step | None:
    """Return the step that closed the garment's layer, if there is a photo to compare it with."""
    if not fitting.has_photo:
        return None
    return fitting.history.get_final_step(fitting.current_outfit[garment_name].layer)


def list_assumptions(
    fitting: Fitting, patterns: Mapping[str, Pattern], reports: Mapping[str, DrapeReport]
) -> list[str]:
    """Return the fitting's notices, the assumptions about the outfit, and then each garment's."""
    assumptions = list_notices(fitting)
    if size_warning := format_size_warning(fitting.wearer_figure):
        assumptions.append(size_warning)
    if fitting.has_photo:
        assumptions += _list_photo_assumptions(fitting, patterns)
    for name, pattern in patterns.items():
        sentences = [
            *_list_photo_mismatches(fitting, name),
            *_list_garment_problems(fitting, name, pattern, reports[name]),
        ]
        assumptions += [f"{name}: {sentence}" for sentence in sentences]
    return assumptions


def _list_photo_assumptions(fitting: Fitting, patterns: Mapping[str, Pattern]) -> Iterator[str]:
    if fitting.wearer:
        yield (
            "The patterns and the 3D outfit are regraded for the wearer. "
            "The comparison with the photo shows the pictured person."
        )
    back_view = fitting.views.get("back")
    if back_view is None or back_view.is_generated:
        yield "No photo shows the back, so its cut and print follow the front's."
    fabrics = ", ".join(f"{name}: {pattern.fabric.preset}" for name, pattern in patterns.items())
    yield f"Fabrics and closures are judged from the look alone ({fabrics})."
    yield "Shoes, bags and trimmings are not reproduced. Colours are those of the photo's light."


def _list_photo_mismatches(fitting: Fitting, name: str) -> Iterator[str]:
    """Yield what the photo hides of the garment, and how its final step differs from the photo."""
    step = find_final_photo_step(fitting, name)
    if step is None:
        return
    metrics = step.garments[name]
    if metrics.overlap is None:
        yield "the photo shows little or none of it, so it is a guess."
    else:
        hidden_sizes = [
            CHANNEL_LABELS[channel]
            for channel, size in metrics.sizes.items()
            if size.target == "unobserved"
        ]
        if hidden_sizes:
            yield f"the photo does not show its {', '.join(hidden_sizes)}."
        if metrics.overlap < POOR_IOU:
            yield f"its outline matches the photo's by only {metrics.overlap:.0%}."
    if step.critique:
        for discrepancy in step.critique.discrepancies:
            if discrepancy.garment == name and discrepancy.severity == "major":
                yield discrepancy.difference


def _list_garment_problems(
    fitting: Fitting, name: str, pattern: Pattern, report: DrapeReport
) -> Iterator[str]:
    """Yield how the pattern departs from its design, and what is wrong with its drape."""
    if fitting.outfit and fitting.outfit[name].design.finish.closure not in CLOSURE_KINDS:
        for notion in pattern.notions:
            if notion.kind in CLOSURE_KINDS:
                yield f"it could not be put on, so it was given a closure ({notion.kind.lower()})."
    for limit in pattern.limits:
        yield str(limit)
    if report.too_small:
        yield f"it is too small for the body at {report.too_small}."
    if report.faults:
        yield f"its drape is not valid: {'; '.join(report.faults)}."
