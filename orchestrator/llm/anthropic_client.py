"""A conversation through Anthropic's Messages API."""

import json
from collections.abc import Sequence
from typing import Any

import anthropic
from anthropic.types import Message

from orchestrator.llm.messages import (
    MessagePart,
    ModelReply,
    StopReason,
    ToolCall,
    ToolDefinition,
    ToolOutput,
    convert_provider_error,
)
from orchestrator.settings import ModelSpec, Settings
from schemas.runtime.api_keys import create_client

CACHE_CONTROL = {"type": "ephemeral"}
STOP_REASONS: dict[str | None, StopReason] = {  # Any other is "done".
    "refusal": "refused",
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "schema_enforcement_failed": "cut off",
}


class AnthropicChat:
    """A `Chat` whose first message starts with `prefix_texts`, which end in a cache breakpoint."""

    def __init__(
        self,
        model: ModelSpec,
        settings: Settings,
        system_prompt: str,
        tools: Sequence[ToolDefinition],
        prefix_texts: Sequence[str],
    ) -> None:
        self._model = model
        self._base_url = settings.base_url
        self._request_options: dict[str, Any] = {
            "model": model.model,
            "system": [{"type": "text", "text": system_prompt, "cache_control": CACHE_CONTROL}],
            "tools": [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.input_schema,
                }
                for tool in tools
            ],
            "cache_control": CACHE_CONTROL,
        }
        if settings.effort:
            self._request_options["output_config"] = {"effort": settings.effort}
        self._messages: list[Any] = []
        self._pending_blocks = _to_content_blocks(prefix_texts)  # the next user message
        if self._pending_blocks:
            self._pending_blocks[-1]["cache_control"] = CACHE_CONTROL

    def append_input(
        self, parts: Sequence[MessagePart], outputs: Sequence[ToolOutput] = ()
    ) -> None:
        for output in outputs:
            block = {
                "type": "tool_result",
                "tool_use_id": output.call.id,
                "content": _to_content_blocks([output.text, *output.images]),
                "is_error": output.is_error,
            }
            self._pending_blocks.append(block)
        self._pending_blocks += _to_content_blocks(parts)

    async def request_reply(self, max_tokens: int) -> ModelReply:
        messages: list[Any] = [*self._messages, {"role": "user", "content": self._pending_blocks}]
        try:
            async with create_client(
                anthropic.AsyncAnthropic, "anthropic", self._base_url
            ) as client:
                message = await client.messages.create(
                    messages=messages, max_tokens=max_tokens, **self._request_options
                )
        except anthropic.APIError as error:
            raise convert_provider_error(self._model, self._base_url, error) from None
        reply = _parse_reply(message)
        if reply.stop_reason == "done" and message.content:
            self._messages = [*messages, {"role": "assistant", "content": message.content}]
            self._pending_blocks = []
        return reply


def _parse_reply(message: Message) -> ModelReply:
    usage = message.usage
    cached_tokens = usage.cache_read_input_tokens or 0
    return ModelReply(
        stop_reason=STOP_REASONS.get(message.stop_reason, "done"),
        text=" ".join(block.text for block in message.content if block.type == "text"),
        calls=[
            ToolCall(block.id, block.name, json.dumps(block.input))
            for block in message.content
            if block.type == "tool_use"
        ],
        input_tokens=usage.input_tokens + cached_tokens + (usage.cache_creation_input_tokens or 0),
        cached_tokens=cached_tokens,
        output_tokens=usage.output_tokens,
    )


def _to_content_blocks(parts: Sequence[MessagePart]) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    for part in parts:
        if isinstance(part, str):
            blocks.append({"type": "text", "text": part})
        else:
            source = {"type": "base64", "media_type": "image/jpeg", "data": part.jpeg_base64}
            blocks.append({"type": "image", "source": source})
    return blocks
