"""A conversation through OpenAI's Responses API, which vLLM, Ollama and llama.cpp also serve."""

from collections.abc import Sequence
from typing import Any

import openai
from openai.types.responses import Response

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


class OpenAIChat:
    """A `Chat` that starts with `prefix_texts`.

    The provider stores nothing, so each request contains the whole conversation.
    """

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
            "instructions": system_prompt,
            "tools": [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": _to_strict_schema(_make_optional_nullable(tool.input_schema)),
                    "strict": True,
                }
                for tool in tools
            ],
            "store": False,
        }
        if settings.effort or not settings.base_url:  # A local model may not support reasoning.
            self._request_options["reasoning"] = {"effort": settings.effort or "medium"}
            self._request_options["include"] = ["reasoning.encrypted_content"]
        self._items: list[Any] = []
        self.append_input(prefix_texts)

    def append_input(
        self, parts: Sequence[MessagePart], outputs: Sequence[ToolOutput] = ()
    ) -> None:
        """The images of `outputs` go in a user message, since some local servers require that."""
        for output in outputs:
            text = f"Error: {output.text}" if output.is_error else output.text
            self._items.append(
                {"type": "function_call_output", "call_id": output.call.id, "output": text}
            )
        images = [image for output in outputs for image in output.images]
        content = [_to_content_item(part) for part in (*images, *parts)]
        if content:
            self._items.append({"role": "user", "content": content})

    async def request_reply(self, max_tokens: int) -> ModelReply:
        try:
            async with create_client(openai.AsyncOpenAI, "openai", self._base_url) as client:
                response = await client.responses.create(
                    input=self._items, max_output_tokens=max_tokens, **self._request_options
                )
        except openai.APIError as error:
            raise convert_provider_error(self._model, self._base_url, error) from None
        reply = _parse_reply(response)
        if reply.stop_reason == "done":
            self._items += [item.model_dump(exclude_none=True) for item in response.output]
        return reply


def _parse_reply(response: Response) -> ModelReply:
    """Convert `response`. A token count that a local server omits is zero."""
    content = [part for item in response.output if item.type == "message" for part in item.content]
    details = response.incomplete_details
    is_filtered = details is not None and details.reason == "content_filter"
    stop_reason: StopReason = "done"
    if is_filtered or any(part.type == "refusal" for part in content):
        stop_reason = "refused"
    elif response.status in ("incomplete", "failed"):
        stop_reason = "cut off"
    usage = response.usage
    input_details = usage.input_tokens_details if usage else None
    return ModelReply(
        stop_reason=stop_reason,
        text=" ".join(part.text for part in content if part.type == "output_text"),
        calls=[
            ToolCall(item.call_id, item.name, item.arguments)
            for item in response.output
            if item.type == "function_call"
        ],
        input_tokens=usage.input_tokens if usage else 0,
        cached_tokens=input_details.cached_tokens if input_details else 0,
        output_tokens=usage.output_tokens if usage else 0,
    )


def _to_content_item(part: MessagePart) -> dict[str, str]:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    image_url = f"data:image/jpeg;base64,{part.jpeg_base64}"
    return {"type": "input_image", "image_url": image_url, "detail": "high"}


def _make_optional_nullable(schema: dict[str, Any]) -> dict[str, Any]:
    """Return `schema` with null allowed for each optional argument, where it means "omitted"."""
    null_schema = {"type": "null"}
    properties = dict(schema["properties"])
    for name in properties.keys() - schema.get("required", ()):
        if null_schema not in properties[name].get("anyOf", ()):
            properties[name] = {"anyOf": [properties[name], null_schema]}
    return schema | {"properties": properties}


def _to_strict_schema(schema: Any) -> Any:
    """Return `schema` as strict mode requires it: with every property required, and no defaults."""
    if isinstance(schema, list):
        return [_to_strict_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    strict_schema = {
        keyword: _to_strict_schema(value)
        for keyword, value in schema.items()
        if keyword != "default"
    }
    if schema.get("type") == "object":
        strict_schema["required"] = list(schema["properties"])
    return strict_schema
