"""Describe, Segment, SetPose and Align: inspecting and correcting what was found in the photo."""

from typing import Annotated

from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.services.alignment import align_fitting
from mcp_server.services.photo_corrections import (
    REGION_BY_LABEL,
    correct_keypoints,
    describe_perception,
    relabel_pixels,
    render_mask_sheet,
    undo_mask_correction,
)
from mcp_server.services.simulation import remeasure_open_layer
from mcp_server.storage.fitting import Fitting
from mcp_server.tools.arguments import FittingId
from mcp_server.tools.context import ToolContext
from schemas.base import InputError
from schemas.perception import Box, Keypoint, Point
from schemas.results.perception import AlignResult, DescribeResult


def describe_photo(context: ToolContext, fitting: FittingId) -> ImageResult[DescribeResult]:
    """The local models' reading of the photo: a proposed plan, and answers for each garment.

    The picture shows the photo, the masks, and the body's outline and keypoints (blue for the
    wearer's left, red for their right). Its scales are the percentages for Segment and SetPose.
    Answers that are the defaults are left out. A confidence of 0 marks a garment that is out of
    view and only assumed.
    """
    return _describe_with_sheet(context, context.store.load_fitting(fitting))


def correct_mask(
    context: ToolContext,
    fitting: FittingId,
    shows: Annotated[
        str,
        Field(description=f"A planned garment's name, or one of: {', '.join(REGION_BY_LABEL)}."),
    ] = "",
    points: Annotated[
        tuple[Point, ...],
        Field(max_length=50, description="Each takes the patch of like colour around it."),
    ] = (),
    boxes: Annotated[
        tuple[Box, ...],
        Field(max_length=50, description="Each takes all inside it that is marked as worn."),
    ] = (),
    undo: Annotated[bool, Field(description="First take back the last correction.")] = False,
) -> ImageResult[DescribeResult]:
    """Correct a mask, by saying what some places show. Gives the new masks and proposals.

    Places are in percent, by the scales on any one panel of the sheet of masks.
    Mark a bag or a scarf as accessory, so that what it hides is not fitted.
    """
    if not (points or boxes or undo):
        raise InputError("Segment needs points or boxes. Describe's picture has the scales.")
    with context.store.edit_fitting(fitting) as record:
        if undo:
            undo_mask_correction(context, record)
        if points or boxes:
            relabel_pixels(context, record, shows, points, boxes)
        remeasure_open_layer(context, record, "a mask was corrected")
    return _describe_with_sheet(context, record)


def set_pose(
    context: ToolContext,
    fitting: FittingId,
    keypoints: Annotated[
        tuple[Keypoint, ...],
        Field(min_length=1, max_length=17, description="Only those that are wrong."),
    ],
) -> ImageResult[DescribeResult]:
    """Correct where joints are in the photo, and fit the body again. Gives the new sheet of masks.

    Left and right are the wearer's. Places are in percent, by the scales on one of its panels.
    """
    with context.store.edit_fitting(fitting) as record:
        correct_keypoints(context, record, keypoints)
    return _describe_with_sheet(context, record)


def align_pose(context: ToolContext, fitting: FittingId) -> AlignResult:
    """Once every layer is finished, nudge the pose and camera so that the clothes cover their
    masks. The patterns stay as they are. The old pose stays too, unless the new one is better.
    """
    with context.store.edit_fitting(fitting, "align") as record:
        return align_fitting(context, record)


def _describe_with_sheet(context: ToolContext, fitting: Fitting) -> ImageResult[DescribeResult]:
    description = describe_perception(context, fitting)
    return ImageResult(description, render_mask_sheet(context, fitting, description.plan))
