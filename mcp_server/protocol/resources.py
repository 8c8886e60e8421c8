"""Exported files as MCP resources, within the message size that hosts accept."""

import mimetypes
from pathlib import Path

from mcp import MCPError
from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.types import INVALID_PARAMS
from pydantic_core import to_json

from mcp_server.protocol.results import MAX_MESSAGE_BYTES

CHUNK_BYTES = 750_000  # In base64, this is also under the Python client's 1 MiB for one SSE event.
MAX_OFFSET_DIGITS = 12
TEXT_SUFFIXES = (".json", ".svg", ".html", ".csv")
VIEWER_URI = "ui://dressagent/viewer"  # the MCP App that shows an export's report


def get_mime_type(path: Path) -> str:
    if path.suffix == ".glb":
        return "model/gltf-binary"
    return mimetypes.guess_type(path)[0] or "application/octet-stream"


def read_file(path: Path, location: str) -> ReadResourceContents:
    """Read all of `path`. If it is too large, the error gives `location`, its path or URL."""
    with path.open("rb") as file:
        data = file.read(MAX_MESSAGE_BYTES + 1)
    if len(data) <= MAX_MESSAGE_BYTES:
        content = data.decode() if path.suffix in TEXT_SUFFIXES else data
        if len(to_json(content, bytes_mode="base64")) <= MAX_MESSAGE_BYTES:
            return ReadResourceContents(content, get_mime_type(path))
    raise MCPError(
        INVALID_PARAMS,
        f"{path.name} has {path.stat().st_size / 1e6:.1f} MB, which is over the "
        f"{MAX_MESSAGE_BYTES / 1e6:g} MB limit of a message once encoded. Get it from {location} "
        "or read it in chunks by adding ?offset=0 to the URI.",
    )


def read_chunk(path: Path, query: str) -> ReadResourceContents:
    """Read up to `CHUNK_BYTES` of `path` for the `query` offset=N. Past the end, it is empty."""
    key, _, offset = query.partition("=")
    if key != "offset" or not offset.isdecimal() or len(offset) > MAX_OFFSET_DIGITS:
        raise MCPError(
            INVALID_PARAMS,
            f"The URI's query is {query[:40]!r}. Give a number of bytes, such as ?offset=0.",
        )
    with path.open("rb") as file:
        file.seek(int(offset))
        return ReadResourceContents(file.read(CHUNK_BYTES), "application/octet-stream")
