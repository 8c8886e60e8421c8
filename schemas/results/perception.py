"""Results of the tools that work on the photo and on auxiliary views."""

from typing import Annotated

from pydantic import Field

from schemas.plan import LayerPlan
from schemas.results.base import NextAction, ParameterValue, ToolResult
from schemas.serialization import OMIT_NONE


class DescribeResult(ToolResult):
    """What the vision models propose for the photo. Segment and SetPose return it too."""

    plan: LayerPlan
    confidence: dict[str, float] = Field(description="By garment. 0 marks one that is assumed.")
    answers: dict[str, dict[str, ParameterValue]] = Field(
        description="By garment, the parameters that differ from their defaults."
    )
    next: NextAction


class ViewResult(ToolResult):
    """The outcome of SetView, Canonicalize, BackView or Peel."""

    view: str = Field(description="The view's name.")
    kept: bool
    cause: Annotated[str | None, OMIT_NONE] = Field(None, description="Why it was not kept.")


class AlignResult(ToolResult):
    moved: bool = Field(description="Whether the new pose and camera were kept.")
    overlap_before: float
    overlap: float
    next: NextAction
