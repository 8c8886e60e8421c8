"""The Orchestrator's decision after each step: by measurements, or by a language model."""

from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from orchestrator.connection.typed_client import FittingClient
from orchestrator.llm.messages import ImagePart, MessagePart, ToolDefinition
from orchestrator.llm.role_context import format_critique, format_situation
from orchestrator.llm.tool_loop import CallResult, LimitReachedError, ModelTask, ToolLoop
from orchestrator.settings import Settings
from schemas.base import InputError, Model, format_validation_error
from schemas.history import FittingStatus, Note, StepReport, StepSummary


class Action(StrEnum):
    """Each value is the name of a tool that the Orchestrator's model is offered."""

    TAILOR = "Tailor"
    CRITIC = "Critic"
    FINISH = "Finish"


class Decision(Model):
    """An action to take on `step`. `note` is an instruction, a question or a reason."""

    action: Action
    step: int
    note: Note


_ACTION_SCHEMA = {
    "type": "object",
    "properties": {
        "step": {"type": "integer"},
        "note": {"type": "string", "description": "Your instruction, question or reason."},
    },
    "required": ["step", "note"],
    "additionalProperties": False,
}
_ACTION_TOOLS = (
    ToolDefinition(
        Action.TAILOR,
        "Have the Tailor make one more step from `step`. An earlier one is a rollback.",
        _ACTION_SCHEMA,
    ),
    ToolDefinition(
        Action.CRITIC, "Have the Critic judge `step` again, with a question.", _ACTION_SCHEMA
    ),
    ToolDefinition(Action.FINISH, "Close the layer on `step`.", _ACTION_SCHEMA),
)


class StepPolicy:
    """Chooses whether to continue or finish the open layer, and from which step."""

    def __init__(self, settings: Settings) -> None:
        self.ablations = settings.ablations
        has_model = "orchestrator" in settings.models
        self._tool_loop = ToolLoop("orchestrator", settings) if has_model else None

    async def choose_action(
        self,
        fitting: FittingClient,
        status: FittingStatus,
        *,
        is_tailor_done: bool,
        may_ask_critic: bool,
    ) -> Decision:
        """Return the model's decision, or else the rules'. A layer ends on an acceptable step.

        The rules take the best step, and finish if the Critic is satisfied or no step can follow.
        """
        report = await fitting.measure_step()
        can_continue = not is_tailor_done and status.budget > 0 and self.ablations.refines_layers
        critique = report.critique
        is_critic_satisfied = critique and critique.done and critique.comparison != "worse"
        decision = Decision(
            action=Action.TAILOR if can_continue and not is_critic_satisfied else Action.FINISH,
            step=max(self._list_selectable_steps(status), key=_get_sort_key).step,
            note="the best so far",
        )
        if self._tool_loop and len(status.steps) > 1:  # The rules alone decide after a first step.
            actions = [Action.FINISH]
            if can_continue:
                actions.append(Action.TAILOR)
                if may_ask_critic:
                    actions.append(Action.CRITIC)
            with suppress(LimitReachedError):
                decision = await self._ask_model(self._tool_loop, fitting, status, report, actions)
        is_acceptable = decision.step in self._list_finishable_step_numbers(status)
        if decision.action is Action.FINISH and not is_acceptable:
            return decision.model_copy(update={"step": max(status.steps, key=_get_sort_key).step})
        return decision

    def _list_selectable_steps(self, status: FittingStatus) -> Sequence[StepSummary]:
        if self.ablations.allows_rollback:
            return status.steps
        return [step for step in status.steps if step.step == status.current]

    def _list_finishable_step_numbers(self, status: FittingStatus) -> list[int]:
        """Return the steps that may end the layer.

        They are valid if any step is. If rollback is allowed, they are no worse than the first.
        """
        steps = [step for step in status.steps if step.valid] or status.steps
        if self.ablations.allows_rollback:
            steps = [
                step for step in steps if _get_sort_key(step) >= _get_sort_key(status.steps[0])
            ]
        return [step.step for step in steps]

    async def _ask_model(
        self,
        tool_loop: ToolLoop,
        fitting: FittingClient,
        status: FittingStatus,
        report: StepReport,
        actions: Sequence[Action],
    ) -> Decision:
        """Have the model choose one of `actions`. It is told why an invalid choice is refused."""

        async def execute_call(name: str, arguments: dict[str, Any]) -> CallResult:
            decision = self._parse_decision(name, arguments, status, actions)
            return CallResult(decision.model_dump(mode="json"))

        parts: list[MessagePart] = [
            *map(ImagePart, await fitting.render_step()),
            format_critique(report),
            format_situation(status, report, self.ablations),
            f"You may now call: {', '.join(actions)}.",
        ]
        task = ModelTask(status.layer, parts, _ACTION_TOOLS, actions, execute_call)
        _, value = await tool_loop.run_task(fitting, task)
        return Decision.model_validate(value)

    def _parse_decision(
        self, name: str, arguments: dict[str, Any], status: FittingStatus, actions: Sequence[Action]
    ) -> Decision:
        """Return the decision in a model's call of the tool `name`, or raise `InputError`."""
        selectable = [step.step for step in self._list_selectable_steps(status)]
        if name not in actions or arguments.get("step") not in selectable:
            raise InputError(f"Call one of {', '.join(actions)}, with a step from {selectable}.")
        acceptable = [
            step for step in self._list_finishable_step_numbers(status) if step in selectable
        ]
        if name == Action.FINISH and acceptable and arguments["step"] not in acceptable:
            raise InputError(
                f"That step is not valid, or is worse than the first. Choose from {acceptable}."
            )
        try:
            return Decision.model_validate(arguments | {"action": name})
        except ValidationError as error:
            raise InputError(format_validation_error(error)) from None


def _get_sort_key(step: StepSummary) -> tuple[bool, float]:
    """Return a sort key by which any valid step is greater, and then one with more overlap."""
    return step.valid, step.overlap
