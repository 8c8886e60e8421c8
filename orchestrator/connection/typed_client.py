"""A typed method for each tool that the orchestrator calls. Each returns the tool's result model.

The tools' own docstrings, in `mcp_server.tools` and docs/tools.md, say what they do.
"""

from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, ValidationError

from orchestrator.connection.client import (
    ToolClient,
    ToolFailure,
    get_result_images,
    get_result_text,
)
from orchestrator.connection.tool_options import ExportOptions, OpenOptions
from schemas.base import format_validation_error
from schemas.history import (
    Critique,
    Discrepancy,
    Edit,
    FittingStatus,
    Scores,
    StepOrigin,
    StepReport,
    TranscriptTurn,
)
from schemas.metrics import Channel
from schemas.protocol import ToolName
from schemas.results.editing import (
    DoneResult,
    FinishResult,
    FitResult,
    MatchToolResult,
    RecordResult,
)
from schemas.results.export import AnimateResult, ExportResult
from schemas.results.lifecycle import CheckResult, DeleteResult, OpenResult
from schemas.results.perception import AlignResult, DescribeResult, ViewResult
from schemas.results.planning import PlanResult, QuestionnaireResult

if TYPE_CHECKING:
    from mcp.types import CallToolResult

RenderView = Literal["photos", "change", "around"]  # those of Render's views that agents request


async def check_server(tools: ToolClient) -> CheckResult:
    return _parse_result(await tools.call_raw(ToolName.CHECK, {}), CheckResult)


class FittingClient:
    """Calls tools on the fitting `fitting_id`. Errors are raised as by `ToolClient.call_raw`."""

    def __init__(self, tools: ToolClient, fitting_id: str) -> None:
        self.tools = tools
        self.id = fitting_id

    @classmethod
    async def open_photo(
        cls, tools: ToolClient, photo: Path, options: OpenOptions, resume_key: str
    ) -> Self:
        """Open a temporary fitting, or the unfinished one with the same inputs and `resume_key`."""
        return await cls._open_temporary(tools, options, photo=photo, resume=resume_key)

    @classmethod
    @asynccontextmanager
    async def open_design(
        cls, tools: ToolClient, design: Path, options: OpenOptions
    ) -> AsyncGenerator[Self]:
        """Open a fitting from the file `design`, and delete it when the block ends."""
        fitting = await cls._open_temporary(tools, options, design=design)
        try:
            yield fitting
        finally:
            await fitting._call_tool(ToolName.DELETE, DeleteResult)

    @classmethod
    async def _open_temporary(
        cls, tools: ToolClient, options: OpenOptions, **source: str | Path
    ) -> Self:
        arguments = {**source, **asdict(options), "temporary": True}
        result = _parse_result(await tools.call_raw(ToolName.OPEN, arguments), OpenResult)
        return cls(tools, result.fitting)

    async def get_status(self) -> FittingStatus:
        return await self._call_tool(ToolName.STATUS, FittingStatus)

    async def record_turn(self, turn: TranscriptTurn) -> RecordResult:
        return await self._call_tool(ToolName.RECORD, RecordResult, turn=turn)

    async def describe_photo(self) -> tuple[DescribeResult, list[str]]:
        """Return the vision networks' proposal, and its images as JPEG files in base64."""
        result = await self.tools.call_raw(ToolName.DESCRIBE, {"fitting": self.id})
        return _parse_result(result, DescribeResult), get_result_images(result)

    async def render_step(self, view: RenderView | None = None) -> list[str]:
        """Return the images of the current step as JPEG files in base64."""
        result = await self.tools.call_raw(ToolName.RENDER, {"fitting": self.id, "view": view})
        return get_result_images(result)

    async def plan_layers(self, *, plain: bool, only: Sequence[str]) -> PlanResult:
        """Accept the proposed plan."""
        return await self._call_tool(ToolName.PLAN_LAYERS, PlanResult, plain=plain, only=only)

    async def set_back_view(self, photo: str) -> ViewResult:
        return await self._call_tool(ToolName.SET_VIEW, ViewResult, photo=photo, side="back")

    async def generate_canonical_view(self) -> ViewResult:
        return await self._call_tool(ToolName.CANONICALIZE, ViewResult)

    async def generate_back_view(self) -> ViewResult:
        return await self._call_tool(ToolName.BACK_VIEW, ViewResult)

    async def generate_peeled_view(self) -> ViewResult:
        return await self._call_tool(ToolName.PEEL, ViewResult)

    async def get_questionnaire(self, include_conditional: bool = False) -> QuestionnaireResult:
        """`include_conditional` adds the questions that other answers would make relevant."""
        return await self._call_tool(
            ToolName.QUESTIONNAIRE, QuestionnaireResult, whole=include_conditional
        )

    async def answer_questions(self) -> StepReport:
        """Accept the proposed answers, which makes the open layer's first step."""
        return await self._call_tool(ToolName.ANSWER, StepReport)

    async def measure_step(self) -> StepReport:
        return await self._call_tool(ToolName.MEASURE, StepReport)

    async def match_masks(self) -> MatchToolResult:
        return await self._call_tool(ToolName.MATCH, MatchToolResult)

    async def fit_parameter(self, garment: str, channel: Channel) -> FitResult:
        return await self._call_tool(ToolName.FIT, FitResult, garment=garment, channel=channel)

    async def simulate_edits(
        self, edits: Sequence[Edit], note: str, origin: StepOrigin
    ) -> StepReport:
        return await self._call_tool(
            ToolName.SIMULATE, StepReport, edits=edits, note=note, origin=origin
        )

    async def stop_editing(self, note: str) -> DoneResult:
        return await self._call_tool(ToolName.DONE, DoneResult, note=note)

    async def score_step(
        self,
        *,
        scores: Sequence[Scores],
        discrepancies: Sequence[Discrepancy],
        comparison: Literal["first", "better", "similar", "worse"],
        done: bool,
    ) -> Critique:
        return await self._call_tool(
            ToolName.SCORING,
            Critique,
            scores=scores,
            discrepancies=discrepancies,
            comparison=comparison,
            done=done,
        )

    async def roll_back_to_step(self, step: int, note: str) -> FittingStatus:
        return await self._call_tool(ToolName.ROLLBACK, FittingStatus, step=step, note=note)

    async def finish_layer(self, step: int, note: str) -> FinishResult:
        return await self._call_tool(ToolName.FINISH, FinishResult, step=step, note=note)

    async def align_pose(self) -> AlignResult:
        return await self._call_tool(ToolName.ALIGN, AlignResult)

    async def export_files(self, directory: Path, options: ExportOptions) -> ExportResult:
        return await self._call_tool(
            ToolName.EXPORT, ExportResult, folder=directory, **asdict(options)
        )

    async def animate_outfit(
        self, directory: Path, motion: str | Path, seconds: float | None
    ) -> AnimateResult:
        return await self._call_tool(
            ToolName.ANIMATE, AnimateResult, folder=directory, motion=motion, seconds=seconds
        )

    async def _call_tool[T: BaseModel](
        self, name: ToolName, result_model: type[T], /, **arguments: object
    ) -> T:
        result = await self.tools.call_raw(name, {"fitting": self.id, **arguments})
        return _parse_result(result, result_model)


def _parse_result[T: BaseModel](result: CallToolResult, result_model: type[T]) -> T:
    """Return the JSON of `result` as `result_model`, or raise `ToolFailure` if it is not one."""
    try:
        return result_model.model_validate_json(get_result_text(result))
    except ValidationError as error:
        raise ToolFailure(
            f"The server's result is not a valid {result_model.__name__} "
            f"({format_validation_error(error)}). Check that it runs this version of DressAgent."
        ) from None
