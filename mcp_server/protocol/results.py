"""Convert a tool function's return value or exception to an MCP result."""

import base64
import io
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcp.types import CallToolResult, ImageContent, TextContent
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from mcp_server.runtime.jobs import Job, JobCancelledError
from schemas.base import InputError, format_validation_error
from schemas.history import JobSummary
from schemas.protocol import BAD_INPUT_META_KEY, JOB_META_KEY

if TYPE_CHECKING:  # The handshake must not wait for Pillow's import.
    from PIL.Image import Image

MAX_IMAGE_BYTES = 100_000
JPEG_QUALITIES = (80, 60, 40, 20)  # tried in order, until the image fits in MAX_IMAGE_BYTES
MAX_ERROR_LENGTH = 1000  # characters
MAX_MESSAGE_BYTES = 9_000_000  # A TypeScript host disconnects at a message of over 10 MiB.


@dataclass(frozen=True)
class ImageResult[T: BaseModel]:
    """A tool's result model, with an image that is sent after its JSON."""

    value: T
    image: Image


class PendingResult(JobSummary):
    """The result of a call that is still running."""

    next: str


# Wait returns the job whose result the server is to send.
type ToolReturnValue = BaseModel | ImageResult | Job


def run_tool_function(function: Callable[[], ToolReturnValue]) -> CallToolResult | Job:
    """Call `function`, and return its serialized result, or the `Job` that it returns.

    An exception becomes an error result with its message, which the SDK would hide.
    """
    try:
        value = function()
        if isinstance(value, Job):
            return value
        return _limit_size(_serialize_result(value))
    except InputError as error:
        return create_input_error_result(str(error))
    except ValidationError as error:
        return create_input_error_result(format_validation_error(error))
    except JobCancelledError:
        return _create_error_result("The call was cancelled, and changed nothing.")
    except OSError as error:  # such as a full disk, a missing permission or a failed download
        return _create_error_result(f"The call failed, and nothing was lost: {error}")
    except Exception as error:
        logging.getLogger(__name__).exception("A tool failed.")
        return _create_error_result(f"DressAgent has a fault here: {type(error).__name__}: {error}")


def create_input_error_result(message: str) -> CallToolResult:
    """Return an error result that is marked as the caller's to correct."""
    return _create_error_result(message).model_copy(update={"meta": {BAD_INPUT_META_KEY: True}})


def create_pending_result(job: Job) -> CallToolResult:
    """Return the result that tells the caller to call Wait with the id of `job`."""
    pending = PendingResult(
        **job.summary.model_dump(), next="It is still running. Call Wait with this job."
    )
    return _serialize_result(pending).model_copy(update={"meta": {JOB_META_KEY: job.id}})


def _create_error_result(message: str) -> CallToolResult:
    """Return an error result with `message` on one line of up to `MAX_ERROR_LENGTH` characters."""
    text = " ".join(message.split())[:MAX_ERROR_LENGTH]
    return CallToolResult(content=[TextContent(text=text)], is_error=True)


def _limit_size(result: CallToolResult) -> CallToolResult:
    """Return `result`, or an error result if its JSON exceeds `MAX_MESSAGE_BYTES`."""
    size_bytes = len(to_json(result))
    if size_bytes <= MAX_MESSAGE_BYTES:
        return result
    return _create_error_result(
        f"The call finished, but its result has {size_bytes / 1e6:.1f} MB, which is over the "
        f"{MAX_MESSAGE_BYTES / 1e6:g} MB limit of a message."
    )


def _serialize_result(result: BaseModel | ImageResult) -> CallToolResult:
    """Return `result` as JSON text, with either its image or the same JSON as structured content.

    A result never has both, since some hosts drop the image of a result with structured content.
    """
    if isinstance(result, ImageResult):
        text = to_json(result.value).decode()
        return CallToolResult(content=[TextContent(text=text), _encode_image(result.image)])
    text = to_json(result).decode()
    return CallToolResult(content=[TextContent(text=text)], structured_content=json.loads(text))


def _encode_image(image: Image) -> ImageContent:
    """Encode `image` at the first of `JPEG_QUALITIES` that fits `MAX_IMAGE_BYTES`, or the last."""
    for quality in JPEG_QUALITIES:
        jpeg = io.BytesIO()
        image.save(jpeg, "JPEG", quality=quality)
        if jpeg.tell() <= MAX_IMAGE_BYTES:
            break
    return ImageContent(data=base64.b64encode(jpeg.getvalue()).decode(), mime_type="image/jpeg")
