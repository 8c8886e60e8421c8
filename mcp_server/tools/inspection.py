"""Questionnaire and Measure, which read a fitting and change nothing."""

from typing import Annotated

from pydantic import Field

from mcp_server.services.questionnaire import build_questionnaire
from mcp_server.services.step_reports import build_step_report
from mcp_server.tools.arguments import FittingId, StepNumber
from mcp_server.tools.context import ToolContext
from schemas.history import StepReport
from schemas.results.planning import QuestionnaireResult


def get_questionnaire(
    context: ToolContext,
    fitting: FittingId,
    garment: Annotated[str | None, Field(description="By default, the open layer's.")] = None,
    about: Annotated[str, Field(description="Only names that start so, such as collar.")] = "",
    whole: Annotated[
        bool,
        Field(
            description="Also the questions that other answers would open, with their conditions."
        ),
    ] = False,
) -> QuestionnaireResult:
    """Visual questions for each garment, with their answers and its present values.

    Set a number to a value in its range, or to one of its labels (outside Answer, its midpoint).
    The glossary says what each choice looks like.
    """
    record = context.store.load_fitting(fitting)
    return build_questionnaire(record, garment, name_prefix=about, include_inactive=whole)


def measure_step(context: ToolContext, fitting: FittingId, step: StepNumber = None) -> StepReport:
    """A step's sizes beside the photo's, in percent of body height; its overlap; its effect on
    each; and the solver's faults, with the edits behind them.

    top_edge and bottom_edge are heights above the floor, sleeve_end runs from the shoulder, and
    neck_depth runs down from the nape. A size that the photo hides is "unobserved". Steps
    are rough drapes: faults that are not serious are taken out at Export.
    """
    record = context.store.load_fitting(fitting)
    return build_step_report(record, record.get_step(step))
