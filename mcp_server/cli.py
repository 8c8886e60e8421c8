"""The `dressagent-server` command. Slow imports are deferred until the workers can start."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from schemas.base import InputError
from schemas.protocol import GRANTS_VARIABLE, Role
from schemas.runtime.command_line import StrictGroup
from schemas.runtime.process_lifecycle import (
    exit_immediately,
    handle_stop_signals,
    suspend_garbage_collection,
    watch_stdin,
)
from schemas.storage.data_directory import get_data_directory

TOOL_LOAD_DELAY_SECONDS = 0.3  # so that the handshake does not compete with the tools' imports

app = typer.Typer(cls=StrictGroup, add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def run_server(
    context: typer.Context,
    http: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", description="Serve HTTP at /mcp, not stdio."),
    ] = None,
    role: Annotated[Role, typer.Option(description="Offer only this role's tools.")] = "all",
    allow: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", description="A folder to read and write.")
    ] = None,
    image_model: Annotated[
        str | None,
        typer.Option(metavar="ID", description="OpenAI's, for further views. It is sent photos."),
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HOST", description="Another name or address by which clients reach it."
        ),
    ] = None,
    token: Annotated[
        bool,
        typer.Option(description="With none, any program on this machine can use it over HTTP."),
    ] = True,
    preload_vision: Annotated[
        bool,
        typer.Option(hidden=True, description="Start the vision worker before the first photo."),
    ] = False,
) -> None:
    """Serve DressAgent's tools over MCP."""
    if context.invoked_subcommand:
        return
    from mcp_server.runtime.worker_pool import WorkerPool

    # Only a `dressagent` command that starts a server for itself passes grants.
    grants = json.loads(os.environ.pop(GRANTS_VARIABLE, "{}"))
    workers = WorkerPool(is_short_lived=bool(grants))

    def shut_down() -> NoReturn:
        """The store is consistent at any moment, so calls in progress are abandoned."""
        workers.close()
        exit_immediately()

    handle_stop_signals(lambda _: shut_down())
    if grants:  # The command holds stdin open until it exits.
        watch_stdin(shut_down)
    if preload_vision:
        workers.start_vision_worker()
    with suspend_garbage_collection():
        from mcp_server.http_app import serve_http
        from mcp_server.runtime.authorization import PathPolicy, TokenStore
        from mcp_server.server import Server
        from mcp_server.storage.store import remove_expired_files

    paths = PathPolicy(
        allowed=tuple(path.expanduser().resolve() for path in allow or ()),
        browsable=() if http else _list_browsable_directories(),
    )
    tokens = TokenStore(get_data_directory(), grants) if http and token else None
    server = Server(get_data_directory(), paths, workers, role, tokens, image_model)

    def finish_startup() -> None:
        remove_expired_files(get_data_directory())
        with suspend_garbage_collection():
            server.load_tools()

    startup_timer = threading.Timer(TOOL_LOAD_DELAY_SECONDS, finish_startup)
    if http:
        serve_http(server, http, name or (), on_listening=startup_timer.start)
    else:
        startup_timer.start()
        with suppress(OSError):  # The host has closed stdout.
            server.run()
    shut_down()


@app.command("token")
def mint_token(user: str, role: Role) -> None:
    """Mint a bearer token for a user and a role, and print it."""
    from mcp_server.runtime.authorization import TokenStore

    print(TokenStore(get_data_directory()).mint_token(user, role))


def _list_browsable_directories() -> tuple[Path, ...]:
    """Return the home and working directories, except the file system's root.

    A host may start the server in the root, which would make every file browsable.
    """
    return tuple(path.resolve() for path in (Path.home(), Path.cwd()) if path.parent != path)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
