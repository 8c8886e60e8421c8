"""The MCP connection to the tool server or to an agent, with tool calls in JSON.

The MCP SDK takes a second to import. So the command's modules import it only in functions, and a
command starts its server first.
"""

import json
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import urlsplit

import anyio
from pydantic_core import to_jsonable_python

from schemas.base import InputError
from schemas.protocol import BAD_INPUT_META_KEY, JOB_META_KEY, SERVER_LOST_META_KEY, ToolName

if TYPE_CHECKING:
    import httpx2
    from mcp import Client
    from mcp.types import CallToolResult, Tool

URL_VARIABLE = "DRESSAGENT_URL"
TOKEN_VARIABLE = "DRESSAGENT_TOKEN"
HTTP_TIMEOUT_SECONDS = 120
LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
PROBE_INTERVAL_SECONDS = 1.0
GATEWAY_ERRORS = (502, 503, 504)  # A proxy returns these when the server behind it is down.


class ToolFailure(RuntimeError):
    """A tool failed for a reason other than its input."""


class ProcessLostError(RuntimeError):
    """The server or an agent has exited or is unreachable, so no later call can succeed."""


def create_server_error(cause: object) -> ProcessLostError:
    return ProcessLostError(
        f"The server did not answer ({cause}). Check that it runs, and its URL and token."
    )


class ToolClient:
    """Calls any tool by name, waits for its job if it returns one, and raises for an error result.

    `orchestrator.connection.typed_client` adds a typed method for each tool that the commands use.
    """

    def __init__(self, client: Client) -> None:
        self._client = client

    async def __call__(self, tool_name: str, /, **arguments: Any) -> Any:
        """Return the parsed JSON of the tool's result."""
        return json.loads(get_result_text(await self.call_raw(tool_name, arguments)))

    async def call_raw(self, tool_name: str, arguments: dict[str, Any]) -> CallToolResult:
        """Return the tool's MCP result. `arguments` may contain paths and pydantic models.

        Raise `InputError` if the tool refuses its input, `ProcessLostError` if the server is
        unreachable, and `ToolFailure` for any other error.
        """
        from mcp import MCPError

        try:
            result = await self._client.call_tool(tool_name, to_jsonable_python(arguments))
            while job_id := (result.meta or {}).get(JOB_META_KEY):
                result = await self._client.call_tool(ToolName.WAIT, {"job": job_id})
        except MCPError as error:
            raise create_server_error(error) from error
        meta = result.meta or {}
        if meta.get(SERVER_LOST_META_KEY):
            raise ProcessLostError(get_result_text(result))
        if result.is_error:
            error_class = InputError if meta.get(BAD_INPUT_META_KEY) else ToolFailure
            raise error_class(get_result_text(result))
        return result

    async def list_tools(self) -> list[Tool]:
        return (await self._client.list_tools()).tools


def get_result_text(result: CallToolResult) -> str:
    return next(block.text for block in result.content if block.type == "text")


def get_result_images(result: CallToolResult) -> list[str]:
    """Return the images of `result`, each a JPEG file in base64."""
    return [block.data for block in result.content if block.type == "image"]


def _create_http_client(url: str, headers: dict[str, str]) -> httpx2.AsyncClient:
    """Return a client that uses the environment's proxy, unless `url` is on loopback."""
    import httpx2

    is_local = urlsplit(url).hostname in LOOPBACK_HOSTS
    return httpx2.AsyncClient(headers=headers, timeout=HTTP_TIMEOUT_SECONDS, trust_env=not is_local)


@asynccontextmanager
async def connect_to_server(url: str, token: str) -> AsyncGenerator[ToolClient]:
    """Yield a client of the server at `url`, authorized by the bearer `token`.

    A network error raises `ProcessLostError`, from this function or from the call that it affects.
    """
    from mcp import Client, MCPError
    from mcp.client.streamable_http import streamable_http_client

    async with AsyncExitStack() as stack:
        http_client = _create_http_client(url, {"Authorization": f"Bearer {token}"})
        await stack.enter_async_context(http_client)
        transport = streamable_http_client(
            url, http_client=http_client, keep_open_on_network_error=True
        )
        # The typed client validates results with pydantic. The SDK's own validation would repeat
        # that, after a tools/list request and the import of jsonschema.
        client = Client(transport, validate_tool_results=False)
        try:
            await stack.enter_async_context(client)
        except* MCPError as group:
            raise create_server_error(get_first_error(group)) from None
        yield ToolClient(client)


async def monitor_server(url: str) -> NoReturn:
    """Raise `ProcessLostError` when the server at `url` is down, even with no call in progress.

    Any response from the server shows that it runs, including 404. A slow one is not a failure.
    """
    import httpx2

    await anyio.sleep(PROBE_INTERVAL_SECONDS)
    async with _create_http_client(url, {}) as http_client:
        while True:
            with suppress(httpx2.HTTPError):
                try:
                    response = await http_client.head(httpx2.URL(url).join("mcp/probe"))
                except httpx2.ConnectError as error:
                    raise create_server_error(error) from None
                if response.status_code in GATEWAY_ERRORS:
                    raise create_server_error(f"HTTP status {response.status_code}")
            await anyio.sleep(PROBE_INTERVAL_SECONDS)


def get_first_error(error: BaseException) -> BaseException:
    """Return the first exception in `error`, through any nested exception groups."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
