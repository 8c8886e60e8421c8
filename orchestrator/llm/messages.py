"""The provider-independent types of a conversation with a language model."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, Literal, NamedTuple, Protocol

from orchestrator.connection.client import ToolFailure
from orchestrator.settings import ModelSpec
from schemas.base import InputError
from schemas.runtime.api_keys import format_error, get_key_variable

RESUME_HINT = "The work so far is kept. Run the same command to carry on, with or without --model."

StopReason = Literal["done", "cut off", "refused"]


class ImagePart(NamedTuple):
    jpeg_base64: str


MessagePart = str | ImagePart


class ToolDefinition(NamedTuple):
    """A tool that a model may call."""

    name: str
    description: str
    input_schema: dict[str, Any]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str  # as the model wrote them, which may not be valid JSON


class ToolOutput(NamedTuple):
    """What the model is sent in response to `call`."""

    call: ToolCall
    text: str
    images: Sequence[ImagePart] = ()
    is_error: bool = False


class ModelReply(NamedTuple):
    stop_reason: StopReason
    text: str
    calls: list[ToolCall]
    input_tokens: int  # including the cached ones
    cached_tokens: int
    output_tokens: int


class Chat(Protocol):
    """A conversation. It is append-only, so that thinking blocks and prompt caches stay valid."""

    def append_input(
        self, parts: Sequence[MessagePart], outputs: Sequence[ToolOutput] = ()
    ) -> None:
        """Append the `outputs` of the last reply's tool calls, and then the user's `parts`."""

    async def request_reply(self, max_tokens: int) -> ModelReply:
        """Return the model's reply. It joins the conversation only if its stop reason is `done`."""


def convert_provider_error(
    model: ModelSpec, base_url: str | None, error: Exception
) -> InputError | ToolFailure:
    """Return the error to raise for `error`, which a provider's SDK raised after its retries."""
    status_code = getattr(error, "status_code", None)
    if status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        # The response may quote the key, so its text is omitted.
        variable = get_key_variable(model.provider, base_url)
        return InputError(f"{model} did not accept the key. Check {variable}.")
    if status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return ToolFailure(f"{model} is still rate limited. {RESUME_HINT}")
    message = format_error(error)
    if status_code == HTTPStatus.NOT_FOUND:
        return InputError(f"{model} was not found ({message}). Check the id, and any --base-url.")
    return ToolFailure(f"{model} failed ({message}). {RESUME_HINT}")
