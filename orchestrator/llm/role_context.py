"""The message and the tools that a language model gets as the Planner, Reader, Tailor or Critic."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from orchestrator.connection.client import get_result_images, get_result_text
from orchestrator.connection.typed_client import FittingClient, RenderView
from orchestrator.llm.messages import ImagePart, MessagePart, ToolDefinition
from orchestrator.llm.tool_loop import CallResult, ModelTask, ToolLoop, to_compact_json
from orchestrator.settings import AblationPolicy, Settings
from schemas.base import InputError
from schemas.history import FittingStatus, StepReport
from schemas.protocol import Role, ToolName
from schemas.tool_specs import TOOL_SPECS

VIEW_CAPTIONS: dict[RenderView | None, str] = {
    None: "The photo beside the current step, and the masks:",
    "photos": "The photo, with any further views:",
    "around": "The step from the front, side and back:",
    "change": "The step beside the one that it was made from:",
}


class LlmAgent:
    """The language model of `role`, with the tools that `TOOL_SPECS` offers to it."""

    def __init__(self, role: Role, settings: Settings) -> None:
        self._role = role
        self._ablations = settings.ablations
        self._tool_loop = ToolLoop(role, settings)
        self._specs = {spec.name.value: spec for spec in TOOL_SPECS if role in spec.llm_roles}
        if not self._ablations.uses_measurements:
            self._specs.pop(ToolName.FIT, None)

    async def run_task(
        self, fitting: FittingClient, instruction: str = "", only: Sequence[str] = ()
    ) -> int | None:
        """Have the model do the role's task, and return the number of the new step, if any.

        `only` has the names of the garments that the user wants to recover.
        """
        status = await fitting.get_status()
        fixed_arguments = self._build_fixed_arguments(status, only)

        async def execute_call(name: str, arguments: dict[str, Any]) -> CallResult:
            if name not in self._specs:
                raise InputError(
                    f"You have no tool {name[:40]!r}. Yours are {', '.join(sorted(self._specs))}."
                )
            result = await fitting.tools.call_raw(name, arguments | fixed_arguments[name])
            images = [ImagePart(image) for image in get_result_images(result)]
            return CallResult(json.loads(get_result_text(result)), images)

        tools = [
            ToolDefinition(
                tool.name,
                tool.description or "",
                _remove_properties(tool.input_schema, fixed_arguments[tool.name]),
            )
            for tool in await fitting.tools.list_tools()
            if tool.name in self._specs
        ]
        message = await self._build_task_message(fitting, status, instruction)
        if only:
            message.append(
                f"The user keeps only these garments: {to_compact_json(list(only))}. List the "
                "whole outfit all the same. If the photo shows such a garment, give it exactly "
                "that name."
            )
        final_tool_names = [name for name, spec in self._specs.items() if spec.ends_llm_task]
        task = ModelTask(status.layer, message, tools, final_tool_names, execute_call)
        tool_name, value = await self._tool_loop.run_task(fitting, task)
        if tool_name in (ToolName.ANSWER, ToolName.SIMULATE):
            return StepReport.model_validate(value).step
        return None

    def _build_fixed_arguments(
        self, status: FittingStatus, only: Sequence[str]
    ) -> dict[str, dict[str, Any]]:
        """Return by tool name the arguments that the model neither sees nor sets."""
        extra_arguments: dict[str, dict[str, Any]] = {
            ToolName.PLAN_LAYERS: {"plain": not self._ablations.uses_initial_design, "only": only},
            ToolName.SIMULATE: {"origin": None},
            ToolName.SCORING: {"step": status.current},
        }
        return {
            name: {"fitting": status.fitting} | extra_arguments.get(name, {})
            for name in self._specs
        }

    async def _build_task_message(
        self, fitting: FittingClient, status: FittingStatus, instruction: str
    ) -> list[MessagePart]:
        if self._role == "planner":
            return await _build_planner_message(fitting)
        if self._role == "reader":
            return await _build_reader_message(fitting)
        report = await fitting.measure_step()
        if self._role == "critic":
            message = await _build_critic_message(fitting, status, report, instruction)
        else:
            message = await _build_tailor_message(fitting, report, instruction)
        return [*message, format_situation(status, report, self._ablations)]


async def _build_planner_message(fitting: FittingClient) -> list[MessagePart]:
    description, mask_images = await fitting.describe_photo()
    proposal = description.model_dump(mode="json", include={"plan", "confidence"})
    return [
        *await _render_view(fitting, "photos"),
        "The sheet of masks:",
        *map(ImagePart, mask_images),
        f"Proposed: {to_compact_json(proposal)}",
    ]


async def _build_reader_message(fitting: FittingClient) -> list[MessagePart]:
    questionnaire = await fitting.get_questionnaire(include_conditional=True)
    return [
        *await _render_view(fitting, "photos"),
        f"Questionnaire: {to_compact_json(questionnaire.model_dump(mode='json'))}",
    ]


async def _build_tailor_message(
    fitting: FittingClient, report: StepReport, instruction: str
) -> list[MessagePart]:
    questionnaire = await fitting.get_questionnaire()
    return [
        f"Parameters: {to_compact_json(questionnaire.model_dump(mode='json'))}",
        *await _render_view(fitting, None),
        format_critique(report),
        f"Instruction: {to_compact_json(instruction)}",
    ]


async def _build_critic_message(
    fitting: FittingClient, status: FittingStatus, report: StepReport, instruction: str
) -> list[MessagePart]:
    """Show a layer's first step after the photo, and a later one beside its parent."""
    views: list[RenderView | None]
    if report.parent is not None:
        views = [None, "change", "around"]
    elif status.has_photo:
        views = ["photos", None, "around"]
    else:
        views = [None, "around"]
    message: list[MessagePart] = []
    for view in views:
        message += await _render_view(fitting, view)
    if instruction:
        message.append(f"The Orchestrator asks: {to_compact_json(instruction)}")
    return message


async def _render_view(fitting: FittingClient, view: RenderView | None) -> list[MessagePart]:
    """Return the caption and the images of `view`. None is Render's default view."""
    return [VIEW_CAPTIONS[view], *map(ImagePart, await fitting.render_step(view))]


def format_critique(report: StepReport) -> str:
    critique = report.critique.model_dump(mode="json") if report.critique else None
    return f"Critique: {to_compact_json(critique)}"


def format_situation(status: FittingStatus, report: StepReport, ablations: AblationPolicy) -> str:
    """Return the current step and the layer's history as text, with only what a model can use."""
    garment_fields = {"limited"}
    omitted_step_fields = {"origin"}
    if ablations.uses_measurements:
        garment_fields |= {"overlap", "sizes"}
    else:
        omitted_step_fields |= {"overlap", "effect"}
    steps = status.steps
    if not ablations.keeps_memory:
        steps = [step for step in steps if step.step == report.step]
    situation = {
        "open_layer": status.garments,
        "current_step": report.step,
        "simulations_left": status.budget,
        "measured": {
            name: report.garments[name].model_dump(mode="json", include=garment_fields)
            for name in status.garments
        },
        "serious_faults": [
            fault.model_dump(mode="json") for fault in report.faults if fault.serious
        ],
        "history": [step.model_dump(mode="json", exclude=omitted_step_fields) for step in steps],
    }
    return f"Situation: {to_compact_json(situation)}"


def _remove_properties(schema: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Return the object `schema` without the properties `names`."""
    properties = {name: value for name, value in schema["properties"].items() if name not in names}
    required = [name for name in schema.get("required", ()) if name not in names]
    return schema | {"properties": properties, "required": required}
