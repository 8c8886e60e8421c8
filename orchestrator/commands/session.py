"""Run a command's work against a tool server, and exit with its status."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import NoReturn

import anyio
import typer

from orchestrator.commands.console import report_error
from orchestrator.commands.interrupts import cancel_on_signal
from orchestrator.connection.client import (
    ProcessLostError,
    ToolClient,
    ToolFailure,
    connect_to_server,
    get_first_error,
    monitor_server,
)
from orchestrator.connection.local_server import Endpoint, open_endpoint
from orchestrator.settings import Settings
from schemas.base import InputError
from schemas.body import find_sibling_measurement_files
from schemas.protocol import Role

# It does a command's work, and returns the exit status.
type CommandHandler = Callable[[ToolClient, Endpoint], Awaitable[int]]


def run_session(
    server_url: str | None,
    paths: Iterable[Path | None],
    role: Role,
    handler: CommandHandler,
    settings: Settings | None = None,
) -> NoReturn:
    """Call `handler` with a client that has `role`, and raise `typer.Exit` with its status.

    With no `server_url`, start a server that may use `paths` and the measurement files beside them.
    """
    try:
        with open_endpoint(server_url, _list_allowed_paths(paths), settings) as endpoint:
            exit_status = anyio.run(_run_handler, handler, endpoint, role)
    except* _list_expected_errors() as group:
        exit_status = report_error(get_first_error(group))
    raise typer.Exit(exit_status)


def _list_allowed_paths(paths: Iterable[Path | None]) -> list[Path]:
    named_paths = [path for path in paths if path]
    siblings = [sibling for path in named_paths for sibling in find_sibling_measurement_files(path)]
    return named_paths + siblings


async def _run_handler(handler: CommandHandler, endpoint: Endpoint, role: Role) -> int:
    """Run `handler` until it returns, a stop signal arrives, or the server is lost."""
    task = asyncio.current_task()
    assert task
    # asyncio's cancellation is delivered once, so `finally` blocks can still call tools.
    with cancel_on_signal(lambda: task.get_loop().call_soon_threadsafe(task.cancel)):
        async with (
            connect_to_server(endpoint.url, endpoint.tokens[role]) as tools,
            anyio.create_task_group() as group,
        ):
            group.start_soon(monitor_server, endpoint.url)
            exit_status = await handler(tools, endpoint)
            group.cancel_scope.cancel()
    return exit_status


def _list_expected_errors() -> tuple[type[Exception], ...]:
    """Return the errors that are reported in one line. Only an exception triggers the imports."""
    from httpx2 import HTTPError
    from mcp import MCPError

    return InputError, ToolFailure, ProcessLostError, MCPError, HTTPError
