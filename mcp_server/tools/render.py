"""Render: an image of a step."""

from typing import Annotated, Literal

from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.services.step_images import render_photos, render_step_view, render_without_step
from mcp_server.tools.arguments import FittingId, StepNumber
from mcp_server.tools.context import ToolContext
from schemas.results.editing import RenderResult


def render_step(
    context: ToolContext,
    fitting: FittingId,
    step: StepNumber = None,
    view: Annotated[
        Literal["photo", "photos", "change", "around", "front", "side", "back", "strain", "pattern"]
        | None,
        Field(description="By default photo, or around if there is none."),
    ] = None,
) -> ImageResult[RenderResult]:
    """See a step. Outer layers join it once they are open.

    photo: the photo and the drape at one scale, marked in hundredths of the person's height, then
    the masks of the step's own layer. Green marks where only the photo has the garment, red where
    only the drape has it, and pale blue where it is hidden.
    photos: the photo alone, and larger, with any further views.
    change: the step beside its parent. around: front, side and back. pattern: the flat panels.
    strain: grey cloth is at ease, and red is stretched as far as it can be.
    """
    record = context.store.load_fitting(fitting)
    if view is None:
        view = "photo" if record.has_photo else "around"
    if view == "photos":
        result = RenderResult(views=["photo", *record.views])
        return ImageResult(result, render_photos(context, record))
    if record.history.current_step is None and step is None and view in ("photo", "pattern"):
        return ImageResult(RenderResult(step=None), render_without_step(context, record, view))
    selected_step = record.get_step(step)
    image = render_step_view(context, record, selected_step, view)
    return ImageResult(RenderResult(step=selected_step.step), image)
