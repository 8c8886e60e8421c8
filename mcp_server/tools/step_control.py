"""Scoring, Record, Rollback and Finish: judging steps, and choosing among them."""

from typing import Annotated, Literal

from pydantic import Field

from mcp_server.services.simulation import remeasure_open_layer
from mcp_server.services.step_reports import build_status
from mcp_server.tools.arguments import FittingId, StepNumber
from mcp_server.tools.context import ToolContext
from schemas.base import InputError
from schemas.history import Critique, Discrepancy, FittingStatus, Note, Scores, Step, TranscriptTurn
from schemas.metrics import SizeComparison
from schemas.results.editing import FinishResult, RecordResult

MAX_TRANSCRIPT_TURNS = 2000


def score_step(
    context: ToolContext,
    fitting: FittingId,
    scores: Annotated[
        tuple[Scores, ...], Field(description="One entry for each garment of the layer.")
    ],
    discrepancies: Annotated[
        tuple[Discrepancy, ...], Field(max_length=6, description="The largest first.")
    ],
    comparison: Annotated[
        Literal["first", "better", "similar", "worse"],
        Field(description="Against the parent step."),
    ],
    done: Annotated[bool, Field(description="No further simulation would visibly help.")],
    step: StepNumber = None,
) -> Critique:
    """Record a critique of one step. Each named channel gets its measurement attached."""
    with context.store.edit_fitting(fitting) as record:
        scored_step = record.get_step(step, in_open_layer=True)
        scored_names = sorted(score.garment for score in scores)
        has_unknown_garment = any(
            item.garment not in scored_step.garments for item in discrepancies
        )
        if scored_names != sorted(record.open_garment_names) or has_unknown_garment:
            raise InputError(
                f"Score each of {', '.join(record.open_garment_names)} once, "
                "and name only garments of the step."
            )
        critique = Critique(
            scores=scores,
            discrepancies=discrepancies,
            evidence=tuple(_find_evidence(scored_step, item) for item in discrepancies),
            comparison=comparison,
            done=done,
        )
        record.history.set_critique(scored_step, critique)
    return critique


def record_turn(context: ToolContext, fitting: FittingId, turn: TranscriptTurn) -> RecordResult:
    """For a program that drives models: add a turn to the transcript and tokens in result.json."""
    with context.store.edit_fitting(fitting) as record:
        transcript = record.run_log.transcript
        if len(transcript) >= MAX_TRANSCRIPT_TURNS:
            raise InputError(
                f"A transcript holds {MAX_TRANSCRIPT_TURNS} turns. Export the fitting."
            )
        transcript.append(turn)
    return RecordResult(turns=len(transcript))


def roll_back_to_step(
    context: ToolContext, fitting: FittingId, step: int, note: Note = ""
) -> FittingStatus:
    """Go back to an earlier step. The history stays, and no budget comes back.

    A step of a finished layer opens that layer again. Those over it keep their designs, and are
    draped again as each is reached.
    """
    with context.store.edit_fitting(fitting) as record:
        record.roll_back(record.get_step(step))
        record.run_log.decisions.append(f"Rollback to step {step}: {note}")
    return build_status(record)


def finish_layer(
    context: ToolContext, fitting: FittingId, step: StepNumber = None, note: Note = ""
) -> FinishResult:
    """Close the open layer on one step, which must be valid if any is, and open the next."""
    with context.store.edit_fitting(fitting) as record:
        final_step = record.get_step(step, in_open_layer=True)
        record.finish_layer(final_step)
        remeasure_open_layer(context, record, "an inner layer was changed")
        record.run_log.decisions.append(f"Finish on step {final_step.step}: {note}")
    return FinishResult(
        finished=final_step.step, layer=record.history.open_layer, next=record.next_action
    )


def _find_evidence(step: Step, discrepancy: Discrepancy) -> SizeComparison | None:
    """Return the step's measurement of the channel that `discrepancy` names, if there is one."""
    if discrepancy.channel is None:
        return None
    return step.garments[discrepancy.garment].sizes.get(discrepancy.channel)
