"""The loop in which a language model calls tools until one of them ends its task."""

import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from orchestrator.connection.client import ToolFailure
from orchestrator.connection.typed_client import FittingClient
from orchestrator.llm.messages import (
    RESUME_HINT,
    Chat,
    ImagePart,
    MessagePart,
    ModelReply,
    ToolCall,
    ToolDefinition,
    ToolOutput,
)
from orchestrator.settings import Settings
from schemas.base import InputError
from schemas.history import MAX_TURN_LENGTH, TranscriptTurn
from schemas.protocol import Role

OUTPUT_TOKEN_LIMITS = (8_000, 20_000)  # for a reply, and for the retry of one that was cut off
MAX_LOG_ENTRY_LENGTH = 1500  # characters of each reply or call that a round's note keeps


class LimitReachedError(Exception):
    """The limit on turns or tokens was reached, so the role's rules take over the task."""


class CallResult(NamedTuple):
    """The result of a successful tool call."""

    value: Any  # parsed JSON
    images: Sequence[ImagePart] = ()


# It runs a tool by name with the model's arguments, and raises `InputError` to refuse the call.
type ToolExecutor = Callable[[str, dict[str, Any]], Awaitable[CallResult]]


class ModelTask(NamedTuple):
    layer: int | None  # The model remembers only its earlier rounds on the same layer.
    message: Sequence[MessagePart]
    tools: Sequence[ToolDefinition]
    final_tool_names: Sequence[str]  # A successful call of one of these ends the task.
    execute_call: ToolExecutor


class RoundMemory(NamedTuple):
    """What a model is shown of one of its earlier tasks."""

    note: str  # its replies and calls
    images: Sequence[ImagePart]  # the last image of the task's message, if any


class ToolLoop:
    """Runs tasks with the model of `role`. Each task, or round, is a new conversation.

    A conversation starts with notes on the earlier rounds, and an image from only the latest one.
    No history is edited under a thinking block, and the notes are append-only, so a provider's
    prompt cache stays valid from round to round.
    """

    def __init__(self, role: Role, settings: Settings) -> None:
        self._role = role
        self._settings = settings
        self._model = settings.models[role]
        # Keyed by fitting id and layer.
        self._memory: defaultdict[tuple[str, int | None], list[RoundMemory]] = defaultdict(list)

    async def run_task(self, fitting: FittingClient, task: ModelTask) -> tuple[str, Any]:
        """Return the name and the JSON result of the tool that ended `task`.

        Raise `LimitReachedError` at the limit on turns or tokens. Each reply is recorded in the
        fitting's transcript.
        """
        keeps_memory = self._settings.ablations.keeps_memory
        rounds = self._memory[fitting.id, task.layer] if keeps_memory else []
        chat = self._create_chat(task.tools, [memory.note for memory in rounds])
        chat.append_input([*_recall_last_image(rounds), *task.message])
        log: list[str] = []
        for _ in range(self._settings.max_turns):
            reply = await self._request_reply(fitting, chat)
            if reply.text:
                log.append(reply.text)
            outputs: list[ToolOutput] = []
            for call in reply.calls:
                try:
                    result = await task.execute_call(call.name, _parse_arguments(call))
                except InputError as error:  # The model can correct its call.
                    outputs.append(ToolOutput(call, str(error), is_error=True))
                    log.append(f"{_format_call(call)} failed: {error}")
                    await self._record_event(fitting, f"{call.name} was refused: {error}")
                    continue
                log.append(_format_call(call))
                if call.name in task.final_tool_names:
                    rounds.append(_summarize_round(len(rounds) + 1, log, task.message))
                    return call.name, result.value
                outputs.append(ToolOutput(call, to_compact_json(result.value), result.images))
            if outputs:
                chat.append_input([], outputs)
            else:
                chat.append_input([f"Answer by calling {' or '.join(task.final_tool_names)}."])
        text = f"It was not done after {self._settings.max_turns} turns."
        await self._record_event(fitting, text, capped=True)
        raise LimitReachedError

    def _create_chat(self, tools: Sequence[ToolDefinition], notes: Sequence[str]) -> Chat:
        """Start a conversation. Each SDK takes a second to import, so only the one in use is."""
        prompt = (files("orchestrator") / "prompts" / f"{self._role}.md").read_text("utf-8")
        if self._model.provider == "anthropic":
            from orchestrator.llm.anthropic_client import AnthropicChat

            return AnthropicChat(self._model, self._settings, prompt, tools, notes)
        from orchestrator.llm.openai_client import OpenAIChat

        return OpenAIChat(self._model, self._settings, prompt, tools, notes)

    async def _request_reply(self, fitting: FittingClient, chat: Chat) -> ModelReply:
        """Return a complete reply. One that is cut off is retried with a higher token limit."""
        for max_tokens in OUTPUT_TOKEN_LIMITS:
            if (await fitting.get_status()).tokens >= self._settings.max_tokens:
                await self._record_event(fitting, "The cap on tokens was reached.", capped=True)
                raise LimitReachedError
            reply = await chat.request_reply(max_tokens)
            await self._record_reply(fitting, reply)
            if reply.stop_reason == "done":
                return reply
            if reply.stop_reason == "refused":
                raise ToolFailure(
                    f"{self._model} refused to act as the {self._role}. {RESUME_HINT}"
                )
        raise ToolFailure(f"{self._model} was cut off twice. Try a lower --effort. {RESUME_HINT}")

    async def _record_reply(self, fitting: FittingClient, reply: ModelReply) -> None:
        lines = [reply.text, *map(_format_call, reply.calls)]
        if reply.stop_reason != "done":
            lines.insert(0, f"({reply.stop_reason})")
        turn = TranscriptTurn(
            agent=self._role,
            text="\n".join(lines).strip()[:MAX_TURN_LENGTH],
            model=str(self._model),
            input_tokens=reply.input_tokens,
            cached_tokens=reply.cached_tokens,
            output_tokens=reply.output_tokens,
        )
        await fitting.record_turn(turn)

    async def _record_event(self, fitting: FittingClient, text: str, capped: bool = False) -> None:
        """Add a line to the transcript that is not a reply of the model."""
        turn = TranscriptTurn(agent=self._role, text=text[:MAX_TURN_LENGTH], capped=capped)
        await fitting.record_turn(turn)


def to_compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _parse_arguments(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments or "{}")
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise InputError("The arguments are not a JSON object. Call it again.")
    return arguments


def _format_call(call: ToolCall) -> str:
    return f"{call.name} {call.arguments}"


def _summarize_round(
    round_number: int, log: Sequence[str], message: Sequence[MessagePart]
) -> RoundMemory:
    entries = " ".join(entry[:MAX_LOG_ENTRY_LENGTH] for entry in log)
    images = [part for part in message if isinstance(part, ImagePart)]
    return RoundMemory(f"Your round {round_number}: {entries}", images[-1:])


def _recall_last_image(rounds: Sequence[RoundMemory]) -> list[MessagePart]:
    """Return the parts that show the image of the latest of `rounds`, if it has one."""
    if not rounds or not rounds[-1].images:
        return []
    return ["From your last round:", *rounds[-1].images, "This round:"]
