"""The base class of tool results, and the field types that they share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# Unlike `schemas.base.Value`, this keeps an integer an integer.
ParameterValue = bool | int | float | str | None
NextAction = Annotated[str, Field(description="What to call next.")]
Notices = Annotated[list[str], Field(description="What the user should be told.")]


class ToolResult(BaseModel):
    """An immutable result that refuses unknown keys. Its field names are the JSON keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)
