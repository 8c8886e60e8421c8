"""The MCP server, which offers each caller the tools of their role and their own exported files."""

import asyncio
import threading
import time
from collections.abc import Iterable, Mapping
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote, unquote

import anyio
from anyio import to_thread
from mcp.server import MCPServer
from mcp.server.apps import Apps
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.settings import AuthSettings
from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceNotFoundError
from mcp.types import CallToolResult, InputRequiredResult, Resource, Tool
from pydantic import AnyHttpUrl, AnyUrl

from mcp_server.protocol import prompts
from mcp_server.protocol.resources import VIEWER_URI, get_mime_type, read_chunk, read_file
from mcp_server.protocol.results import (
    create_input_error_result,
    create_pending_result,
    run_tool_function,
)
from mcp_server.runtime.authorization import LOCAL_USER, PathPolicy, TokenStore
from mcp_server.runtime.jobs import Caller, Job, JobRegistry
from mcp_server.runtime.worker_pool import WorkerPool
from mcp_server.services.caches import ServerCaches
from mcp_server.storage.store import EXPORT_DIRECTORY, Store
from schemas.base import InputError
from schemas.protocol import EXPORT_URI_PREFIX, Role

if TYPE_CHECKING:  # The handshake must not wait for this import.
    from mcp_server.tools.registry import RegisteredTool
    from vision_core.generation.image_model import ImageModel

# A call that takes longer returns a job to wait for, since some hosts time out at 60 seconds.
INLINE_RESULT_TIMEOUT_SECONDS = 40.0
PROGRESS_INTERVAL_SECONDS = 1.0
MAX_LISTED_FITTINGS = 10  # whose exported files resources/list includes


class Server(MCPServer):
    """Runs each tool call as a job in its own thread, against the caller's store under `root`.

    `role` limits the tools of every caller. With `tokens`, a request needs a bearer token, which
    gives the caller's user and role. A string as `image_model` is the id of an OpenAI model.
    """

    def __init__(
        self,
        root: Path,
        paths: PathPolicy,
        workers: WorkerPool,
        role: Role = "all",
        tokens: TokenStore | None = None,
        image_model: ImageModel | str | None = None,
    ) -> None:
        apps = Apps()
        viewer_html = (files("mcp_server") / "report" / "app.html").read_text("utf-8")
        apps.add_html_resource(VIEWER_URI, viewer_html, name="viewer")
        auth = AuthSettings(issuer_url=AnyHttpUrl("http://localhost"), resource_server_url=None)
        super().__init__(
            "dressagent",
            instructions=prompts.INSTRUCTIONS,
            version=version("dressagent"),
            token_verifier=tokens,
            auth=auth if tokens else None,
            log_level="WARNING",
            extensions=[apps],
        )
        self._root = root
        self._paths = paths
        self._workers = workers
        self._role: Role = role
        self._image_model = image_model
        self._jobs = JobRegistry()
        self._caches = ServerCaches()
        self._tools: Mapping[str, RegisteredTool] = {}
        self._load_lock = threading.Lock()
        for prompt in (prompts.recover_outfit, prompts.design_outfit):
            self.prompt()(prompt)
        register_parameters = self.resource(
            "dressagent://parameters", name="parameters", mime_type="text/markdown"
        )
        register_parameters(_read_parameter_reference)

    def load_tools(self) -> None:
        """Import the tools. The handshake does not wait for this, but listing and calling do."""
        with self._load_lock:
            from mcp_server.tools.registry import load_registry

            self._tools = load_registry()

    async def list_tools(self) -> list[Tool]:
        allowed_tools = await self._get_allowed_tools()
        return [tool.listing for tool in allowed_tools.values()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult:
        """Run a tool, and return its result, an error, or the id of its job if it takes long."""
        allowed_tools = await self._get_allowed_tools()
        if name not in allowed_tools:
            return create_input_error_result(
                f"{name[:40]} is not a tool of your role. "
                f"Yours are {', '.join(sorted(allowed_tools))}."
            )
        tool = allowed_tools[name]
        try:
            job = self._start_job(tool, tool.validate_arguments(arguments))
        except InputError as error:
            return create_input_error_result(str(error))
        try:
            result = await _wait_for_result(job, context, can_time_out=tool.spec.needs_admission)
        except anyio.get_cancelled_exc_class():
            job.cancel_event.set()
            raise
        if job.future.done() and result is job.future.result():  # Nobody needs to wait for it.
            self._jobs.remove_job(job)
        return result

    async def list_resources(self) -> list[Resource]:
        """Return the static resources, and the files of the caller's latest exports."""
        resources = await super().list_resources()
        store = self._open_store()
        for fitting_id in store.list_fitting_ids(EXPORT_DIRECTORY)[:MAX_LISTED_FITTINGS]:
            for name, path in store.list_exported_files(fitting_id).items():
                resource = Resource(
                    uri=f"{EXPORT_URI_PREFIX}{fitting_id}/{quote(name)}",
                    name=f"{fitting_id}/{name}",
                    description="An exported file.",
                    mime_type=get_mime_type(path),
                    size=path.stat().st_size,
                )
                resources.append(resource)
        return resources

    async def read_resource(
        self, uri: AnyUrl | str, context: Context[Any, Any] | None = None
    ) -> Iterable[ReadResourceContents] | InputRequiredResult:
        """Read a static resource, an exported file, or one chunk if `uri` has a query."""
        if not str(uri).startswith(EXPORT_URI_PREFIX):
            return await super().read_resource(uri, context)
        quoted_path, _, query = str(uri).removeprefix(EXPORT_URI_PREFIX).partition("?")
        fitting_id, _, name = unquote(quoted_path).partition("/")
        path = self.find_exported_file(fitting_id, name)
        if path is None:
            raise ResourceNotFoundError("There is no such file. Call Export with no folder first.")
        if query:
            return [await to_thread.run_sync(read_chunk, path, query)]
        http_request = context.request_context.request if context else None
        if http_request:
            location = f"{http_request.base_url}fittings/{fitting_id}/{quote(name)}"
        else:
            location = str(path)
        return [await to_thread.run_sync(read_file, path, location)]

    def find_exported_file(self, fitting_id: str, name: str) -> Path | None:
        """Return the path of the file `name` that the caller has exported to the store, if any."""
        try:
            return self._open_store().list_exported_files(fitting_id).get(name)
        except InputError:
            return None

    def _open_store(self) -> Store:
        return Store(self._root, self._get_caller().user)

    def _get_caller(self) -> Caller:
        """Return the user and role of the current request's token, or else the local user."""
        token = get_access_token()
        if token is None:
            return Caller(LOCAL_USER, self._role)
        token_role = cast(Role, token.scopes[0])
        return Caller(token.client_id, self._role if token_role == "all" else token_role)

    async def _get_allowed_tools(self) -> dict[str, RegisteredTool]:
        """Return by name the tools that both the server's role and the caller's role may call."""
        if not self._tools:
            await to_thread.run_sync(self.load_tools, abandon_on_cancel=True)
        caller_role = self._get_caller().role
        return {
            name: tool
            for name, tool in self._tools.items()
            if tool.spec.is_allowed_for(self._role) and tool.spec.is_allowed_for(caller_role)
        }

    def _start_job(self, tool: RegisteredTool, arguments: dict[str, Any]) -> Job:
        """Start `tool` with validated `arguments`, or raise `InputError` if too many jobs run."""
        from mcp_server.tools.context import create_tool_context

        job = Job(self._get_caller(), tool.spec.name.value, arguments.get("fitting"))
        tool_context = create_tool_context(
            root=self._root,
            paths=self._paths,
            workers=self._workers,
            jobs=self._jobs,
            job=job,
            caches=self._caches,
            image_model=self._image_model,
        )
        if tool.spec.needs_admission:
            self._jobs.admit_job(job)
        call_function = partial(tool.function, tool_context, **arguments)
        job.start_thread(partial(run_tool_function, call_function))
        return job


async def _wait_for_result(
    job: Job, context: Context[Any, Any] | None, *, can_time_out: bool
) -> CallToolResult:
    """Return the result of `job`, and report its progress to `context` in the meantime.

    With `can_time_out`, return a pending result after `INLINE_RESULT_TIMEOUT_SECONDS`. If the
    result is another job, as Wait's is, wait for that one in turn.
    """
    deadline = time.monotonic() + INLINE_RESULT_TIMEOUT_SECONDS
    interval_seconds = min(PROGRESS_INTERVAL_SECONDS, INLINE_RESULT_TIMEOUT_SECONDS)
    future = asyncio.wrap_future(job.future)
    while True:
        await asyncio.wait([future], timeout=interval_seconds)
        if future.done():
            break
        if can_time_out and time.monotonic() > deadline:
            return create_pending_result(job)
        if context:
            summary = job.summary
            await context.report_progress(summary.seconds, message=summary.progress)
    result = future.result()
    if isinstance(result, Job):
        return await _wait_for_result(result, context, can_time_out=True)
    return result


def _read_parameter_reference() -> str:
    """Every design parameter, with its question, answers and default."""
    from garment_core.parameter_reference import render_parameter_tables

    return render_parameter_tables()
