"""SetView, Canonicalize, BackView and Peel: adding views, all of which Match then fits."""

from typing import Annotated

from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.services.auxiliary_views import (
    Side,
    add_photo_view,
    generate_next_peeled_view,
    generate_side_view,
)
from mcp_server.services.image_requests import require_image_model
from mcp_server.storage.artifacts import load_stored_image
from mcp_server.storage.fitting import Fitting
from mcp_server.tools.arguments import FittingId
from mcp_server.tools.context import ToolContext
from schemas.results.perception import ViewResult
from sim_core.export.contact_sheets import MODEL_IMAGE_HEIGHT, compose_captioned_row
from vision_core.perception.image_io import open_photo


def set_view(
    context: ToolContext,
    fitting: FittingId,
    photo: Annotated[
        str, Field(description="Path of another photo of the same person and outfit.")
    ],
    side: Side,
) -> ViewResult | ImageResult[ViewResult]:
    """Add a real photo from behind, or another from the front. It replaces a generated view.

    A photo of another outfit is refused.
    """
    path = context.resolve_input_file(photo)
    image = open_photo(path)
    with context.store.edit_fitting(fitting, "views") as record:
        add_photo_view(context, record, side, image, path.name)
    context.store.discard_upload(path)
    return _build_view_result(record, side)


def generate_canonical_view(
    context: ToolContext, fitting: FittingId
) -> ViewResult | ImageResult[ViewResult]:
    """Have the image model show the outfit from the front, with arms out and nothing in the way."""
    return _request_side_view(context, fitting, "front")


def generate_back_view(
    context: ToolContext, fitting: FittingId
) -> ViewResult | ImageResult[ViewResult]:
    """Have the image model guess how the outfit looks from behind."""
    return _request_side_view(context, fitting, "back")


def generate_peeled_view(
    context: ToolContext, fitting: FittingId
) -> ViewResult | ImageResult[ViewResult]:
    """Have the image model show the outfit without its outermost garment; then without the next.

    It refuses unless the photo itself shows everyday clothing beneath that garment.
    """
    require_image_model(context)
    with context.store.edit_fitting(fitting, "views") as record:
        view_name = generate_next_peeled_view(context, record)
    return _build_view_result(record, view_name)


def _request_side_view(
    context: ToolContext, fitting_id: str, side: Side
) -> ViewResult | ImageResult[ViewResult]:
    require_image_model(context)
    with context.store.edit_fitting(fitting_id, "views") as record:
        generate_side_view(context, record, side)
    return _build_view_result(record, side)


def _build_view_result(fitting: Fitting, view_name: str) -> ViewResult | ImageResult[ViewResult]:
    """Return the view with its image, or else the reason why it was rejected."""
    photo = fitting.require_photo()
    if view_name not in photo.views:
        return ViewResult(view=view_name, kept=False, cause=photo.rejected_views[view_name])
    image = load_stored_image(fitting, photo.views[view_name].image_file)
    sheet = compose_captioned_row({view_name: image}, MODEL_IMAGE_HEIGHT)
    return ImageResult(ViewResult(view=view_name, kept=True), sheet)
