"""Results of the tools that create, list and delete fittings, and that inspect the server."""

from typing import Annotated

from pydantic import Field

from schemas.plan import LayerPlan
from schemas.results.base import NextAction, Notices, ParameterValue, ToolResult
from schemas.serialization import OMIT_NONE


class UploadResult(ToolResult):
    path: str = Field(description="A name to use in place of a path.")


class OpenResult(ToolResult):
    """A new fitting. For a photo, it also has the keys of Describe's result."""

    fitting: str = Field(description="The fitting's id.")
    notices: Notices
    next: NextAction
    plan: Annotated[LayerPlan | None, OMIT_NONE] = None
    confidence: Annotated[dict[str, float] | None, OMIT_NONE] = None
    answers: Annotated[dict[str, dict[str, ParameterValue]] | None, OMIT_NONE] = None


class SetBodyResult(ToolResult):
    height_cm: float = Field(description="The wearer's height.")
    notices: Notices
    next: NextAction


class FittingEntry(ToolResult):
    fitting: str = Field(description="The fitting's id.")
    name: str
    steps: int = Field(description="The number of steps.")
    damaged: Annotated[bool | None, OMIT_NONE] = None
    next: NextAction
    expires: Annotated[str | None, OMIT_NONE] = Field(None, description="An ISO 8601 time.")


class ListResult(ToolResult):
    fittings: list[FittingEntry]
    total: int = Field(description="The number of fittings on all pages.")


class DeleteResult(ToolResult):
    deleted: str = Field(description="The fitting's id.")


class CancelResult(ToolResult):
    job: str
    stopped: bool = Field(description="False if the job had already succeeded.")


class VisionModelStatus(ToolResult):
    name: str
    downloaded: bool


class CheckResult(ToolResult):
    versions: dict[str, str] = Field(description="By package name.")
    device: str
    device_reason: str | None
    workers: int = Field(description="The number of processes for drapes.")
    vision_model: VisionModelStatus
    image_model: str | None
    store: str = Field(description="The directory of the caller's fittings.")
    fittings: int = Field(description="The number of the caller's fittings.")
