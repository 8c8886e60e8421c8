"""Draft, Fit, Match, Simulate and Done: the Tailor's tools. Only Simulate changes the outfit."""

from typing import Annotated

from pydantic import Field

from mcp_server.services.flat_edits import preview_edits, solve_size
from mcp_server.services.matching import match_open_layer
from mcp_server.services.simulation import FREE_ORIGIN_KINDS, spend_simulation
from mcp_server.services.step_reports import build_step_report
from mcp_server.tools.arguments import FittingId, GarmentName
from mcp_server.tools.context import ToolContext
from schemas.base import InputError
from schemas.history import MAX_EDIT_COUNT, Edit, Note, OriginKind, StepOrigin, StepReport
from schemas.metrics import Channel
from schemas.results.editing import DoneResult, DraftResult, FitResult, MatchToolResult

Edits = Annotated[
    tuple[Edit, ...],
    Field(
        max_length=MAX_EDIT_COUNT,
        description="Changes to the current step's program. One that cannot apply is refused.",
    ),
]


def preview_draft(context: ToolContext, fitting: FittingId, edits: Edits = ()) -> DraftResult:
    """Draft without draping. Says which values had to be limited, and gives each flat size and
    its change, as a percentage of the body's height. Export gives the finished measurements.
    """
    return preview_edits(context.store.load_fitting(fitting), edits)


def fit_parameter(
    context: ToolContext,
    fitting: FittingId,
    garment: str,
    channel: Channel,
    target: Annotated[
        float | None,
        Field(ge=0, le=200, description="Percent of body height. By default, the photo's."),
    ] = None,
    parameter: Annotated[
        str | None, Field(description="The number to move. By default, the usual one.")
    ] = None,
) -> FitResult:
    """Solve for one number, so that `channel` measures `target` on the drape. Returns an edit to
    pass to Simulate. Spends no budget.
    """
    return solve_size(context.store.load_fitting(fitting), garment, channel, target, parameter)


def match_masks(
    context: ToolContext,
    fitting: FittingId,
    garment: GarmentName = None,
    evaluations: Annotated[
        int, Field(ge=20, le=400, description="Trial drapes for each garment.")
    ] = 130,
    edits: Annotated[
        tuple[Edit, ...], Field(max_length=MAX_EDIT_COUNT, description="To make before the search.")
    ] = (),
) -> MatchToolResult:
    """Search the open layer's sizes and constructions against trial drapes, and propose the
    edits that best cover the masks in every view. Pass them to Simulate. Spends no budget.
    It keeps all that `edits` sets, and the choices, but not the numbers, given to Answer.
    """
    with context.store.edit_fitting(fitting, "match") as record:  # Only the duration is saved.
        return match_open_layer(context, record, garment, evaluations, edits)


def simulate_edits(
    context: ToolContext,
    fitting: FittingId,
    edits: Edits,
    note: Note = "",
    origin: Annotated[
        StepOrigin | None,
        Field(description="Where the edits came from: match, fit or edit. By default edit."),
    ] = None,
) -> StepReport:
    """Apply edits, then drape and measure a new step. Spends one of the layer's simulations."""
    origin = origin or StepOrigin(kind=OriginKind.EDIT)
    if origin.kind in FREE_ORIGIN_KINDS:
        raise InputError(f"origin.kind cannot be {origin.kind}. Choose from match, fit, edit.")
    with context.store.edit_fitting(fitting, "simulate") as record:
        return build_step_report(record, spend_simulation(context, record, edits, note, origin))


def stop_editing(context: ToolContext, fitting: FittingId, note: Note = "") -> DoneResult:
    """Stop without a new step. Call it when you have no edit that is likely to help."""
    with context.store.edit_fitting(fitting) as record:
        current_step = record.get_step(None, in_open_layer=True)
        record.run_log.decisions.append(f"Done at step {current_step.step}: {note}")
    return DoneResult(next="Call Finish next.")
