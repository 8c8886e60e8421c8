"""Results of the tools that propose edits, and that render, record and finish steps."""

from pydantic import Field, RootModel, SerializerFunctionWrapHandler, model_serializer

from schemas.history import Edit
from schemas.results.base import NextAction, ParameterValue, ToolResult


class DraftedGarment(ToolResult):
    panels: list[str]
    area_m2: float
    sizes: dict[str, float] = Field(description="Flat sizes, in percent of body height.")
    change: dict[str, float] = Field(description="The changes in those sizes from the edits.")
    limited: list[str] = Field(description="The values that could not be cut as requested.")


class DraftResult(RootModel[dict[str, DraftedGarment]]):
    """Each garment's draft, by the garment's name."""


class FitResult(ToolResult):
    edits: list[Edit] = Field(description="One edit, to pass to Simulate.")
    was: ParameterValue = Field(description="The parameter's current value.")
    at_limit: bool = Field(description="Whether the new value is an end of the parameter's range.")


class MatchedGarment(ToolResult):
    overlap_before: float | None
    overlap: float | None
    evaluations: int


class MatchToolResult(ToolResult):
    edits: list[Edit] = Field(description="To pass to Simulate.")
    garments: dict[str, MatchedGarment]


class DoneResult(ToolResult):
    next: NextAction


class FinishResult(ToolResult):
    finished: int = Field(description="The step that closed the layer.")
    layer: int | None = Field(description="The layer that is now open; null after the last.")
    next: NextAction


class RecordResult(ToolResult):
    turns: int = Field(description="The number of turns in the transcript.")


class RenderResult(ToolResult):
    """What Render's image shows. The JSON has either `step` or `views`."""

    step: int | None = Field(None, description="Null before the first step.")
    views: list[str] | None = Field(None, description="The names in the view `photos`.")

    @model_serializer(mode="wrap")
    def _omit_unused_key(self, serialize: SerializerFunctionWrapHandler) -> dict[str, object]:
        unused_key = "views" if self.views is None else "step"
        return {key: value for key, value in serialize(self).items() if key != unused_key}
