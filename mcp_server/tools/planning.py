"""PlanLayers and Answer: an outfit's layers, and the first design of each."""

from typing import Annotated

from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.services.photo_corrections import render_mask_sheet
from mcp_server.services.planning import GarmentRequest, PlanRequest, plan_outfit
from mcp_server.services.questionnaire import answer_open_layer
from mcp_server.services.step_reports import build_step_report
from mcp_server.tools.arguments import FittingId
from mcp_server.tools.context import ToolContext
from schemas.history import MAX_EDIT_COUNT, Edit, StepReport
from schemas.outfit import MAX_LAYERS, Relation
from schemas.results.planning import PlanResult


def plan_layers(
    context: ToolContext,
    fitting: FittingId,
    garments: Annotated[
        list[GarmentRequest] | None,
        Field(
            max_length=2 * MAX_LAYERS, description="The whole list, to replace the proposed one."
        ),
    ] = None,
    relations: Annotated[
        list[Relation] | None, Field(max_length=50, description="The whole list, likewise.")
    ] = None,
    plain: Annotated[
        bool,
        Field(description="For benchmarks: start tops as plain T-shirts, and measure nothing."),
    ] = False,
    only: Annotated[
        list[str] | None,
        Field(
            max_length=2 * MAX_LAYERS,
            description="Recover only these garments of the plan, by name, kind or a word such "
            "as shirt or jeans. The others keep their pixels.",
        ),
    ] = None,
) -> PlanResult | ImageResult[PlanResult]:
    """Settle the garments and their layers. With no lists, the proposed plan is accepted.

    A layer holds a top or jacket with a skirt or trousers, or else one garment. A top hangs over
    its bottom unless it is tucked_into it. With your own garments, it shows their masks.
    Garments that dress both halves of the body share all the cloth in the photo; to leave out
    a layer that is there, use only. Planning again starts the fitting's designs afresh.
    """
    request = PlanRequest(garments, relations, only, uses_default_designs=plain)
    with context.store.edit_fitting(fitting, "plan") as record:
        result = plan_outfit(context, record, request)
    if record.has_photo and (garments is not None or only):
        return ImageResult(result, render_mask_sheet(context, record, result.plan))
    return result


def answer_questions(
    context: ToolContext,
    fitting: FittingId,
    corrections: Annotated[
        tuple[Edit, ...],
        Field(max_length=MAX_EDIT_COUNT, description="Where the proposed answers are wrong."),
    ] = (),
) -> StepReport:
    """Accept or correct the open layer's proposed answers, and drape its free first step.

    "not visible" and "not applicable" change nothing, nor does a label that a number already has.
    Any other label becomes the likeliest number in it. Another cut keeps the measured hem.
    """
    with context.store.edit_fitting(fitting, "simulate") as record:
        return build_step_report(record, answer_open_layer(context, record, corrections))
