"""`dressagent call`: parse a tool's arguments from the command line, and format its result."""

import base64
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.commands.call_images import remove_remote_images, save_image
from orchestrator.connection.client import get_result_images, get_result_text
from schemas.base import InputError
from schemas.body import BUILT_IN_MOTIONS
from schemas.protocol import UPLOAD_PREFIX

if TYPE_CHECKING:
    from mcp.types import CallToolResult

PATH_KEYS = ("photo", "design", "body", "photo_body", "folder")
# The values of these are text, even where they look like numbers.
TEXT_KEYS = ("fitting", "garment", "note", "height", "name", "data", "resume")


def parse_tool_arguments(pairs: Iterable[str]) -> dict[str, Any]:
    """Parse `pairs` of the form key=value, or raise `InputError`.

    Each value is JSON, plain text, or `@file` for a file that contains either.
    """
    arguments: dict[str, Any] = {}
    for pair in pairs:
        key, separator, text = pair.partition("=")
        if not separator:
            raise InputError(f"{pair!r} is not an argument. Write it as key=value.")
        if key in arguments:
            raise InputError(
                f"{key} is given twice, the second time as {text[:60]!r}. Give it once."
            )
        if text.startswith("@"):
            text = _read_argument_file(text.removeprefix("@"))
        arguments[key] = _parse_value(key, text)
    return arguments


def _read_argument_file(path_text: str) -> str:
    try:
        return Path(path_text).expanduser().read_text(encoding="utf-8-sig").strip()
    except OSError, UnicodeError:
        raise InputError(
            f"{path_text} cannot be read. Check the path, and save it as UTF-8 text."
        ) from None


def _parse_value(key: str, text: str) -> Any:
    """Return `text` as the type that the argument `key` takes. A local path becomes a `Path`."""
    try:
        value = json.loads(text)
    except ValueError:
        value = text
    if key == "motion":
        return parse_motion(str(value))
    if key in PATH_KEYS + TEXT_KEYS and not isinstance(value, str | None):
        value = text
    if key in PATH_KEYS and value:
        return _parse_path(value)
    return value


def parse_motion(text: str) -> str | Path:
    """Return `text` if it names a built-in motion, and otherwise parse it as a path."""
    return text if text.casefold() in BUILT_IN_MOTIONS else _parse_path(text)


def _parse_path(text: str) -> str | Path:
    """Return `text` as an absolute path, unless it is the name of an upload or a URL."""
    if text.startswith(UPLOAD_PREFIX) or "://" in text:
        return text
    return Path(text).expanduser().absolute()


def format_tool_result(result: CallToolResult, fitting_id: object = None) -> str:
    """Save the images of `result`, and return its JSON with their paths added as `pictures`.

    The images are stored with the fitting that `fitting_id` or the result names.
    """
    value = json.loads(get_result_text(result))
    remove_remote_images(value.get("deleted"))
    for image in get_result_images(result):
        path = save_image(base64.b64decode(image), fitting_id or value.get("fitting"))
        value.setdefault("pictures", []).append(str(path))
    return json.dumps(value, indent=1, ensure_ascii=False)
