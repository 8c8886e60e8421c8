"""The four agents of a run. Each is a process that holds the token of only its own role."""

import os
import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from orchestrator.agents.result import AgentResult
from orchestrator.connection.client import (
    TOKEN_VARIABLE,
    URL_VARIABLE,
    ProcessLostError,
    ToolClient,
)
from orchestrator.connection.local_server import Endpoint
from orchestrator.settings import SETTINGS_VARIABLE, Settings
from schemas.protocol import Role

AGENT_ROLES: tuple[Role, ...] = ("planner", "reader", "tailor", "critic")


class AgentPool:
    """The connections to the agents' processes. `start_agent_pool` creates one."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.shutdown_event = anyio.Event()
        self._clients: dict[Role, ToolClient] = {}
        self._ready_events = {role: anyio.Event() for role in AGENT_ROLES}

    async def call_agent(
        self,
        role: Role,
        fitting_id: str,
        instruction: str = "",
        back_photo: Path | None = None,
        only: Sequence[str] = (),
    ) -> AgentResult:
        """Wait until the agent of `role` has started, and call its `Agent.run_task`."""
        await self._ready_events[role].wait()
        result = await self._clients[role](
            role.capitalize(),
            fitting_id=fitting_id,
            instruction=instruction,
            back_photo=back_photo,
            only=only,
        )
        return AgentResult.model_validate(result)

    async def run_agent_process(self, role: Role, endpoint: Endpoint) -> None:
        """Start the agent of `role`, and keep it connected until `shutdown_event` is set."""
        environment = {
            URL_VARIABLE: endpoint.url,
            TOKEN_VARIABLE: endpoint.tokens[role],
            SETTINGS_VARIABLE: self.settings.model_dump_json(),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        }
        if role in self.settings.models:  # Only a provider's SDK needs API keys and proxies.
            environment = os.environ | environment
        parameters = StdioServerParameters(
            command=sys.executable, args=["-P", "-m", "orchestrator.agents", role], env=environment
        )
        transport = _open_transport(role, parameters)
        async with Client(transport, validate_tool_results=False) as client:
            self._clients[role] = ToolClient(client)
            self._ready_events[role].set()
            await self.shutdown_event.wait()


@asynccontextmanager
async def start_agent_pool(endpoint: Endpoint, settings: Settings) -> AsyncGenerator[AgentPool]:
    """Yield the pool at once, while its agents start concurrently. They exit with the block."""
    pool = AgentPool(settings)
    async with anyio.create_task_group() as group:
        for role in AGENT_ROLES:
            group.start_soon(pool.run_agent_process, role, endpoint)
        yield pool
        pool.shutdown_event.set()


@asynccontextmanager
async def _open_transport(role: Role, parameters: StdioServerParameters) -> AsyncGenerator[Any]:
    """Yield stdio streams that raise `ProcessLostError` when the agent exits, even while idle."""
    sender, receiver = anyio.create_memory_object_stream[Any]()

    async def forward_messages() -> None:
        with suppress(anyio.BrokenResourceError):  # The client has closed `receiver`.
            async for message in read_stream:
                await sender.send(message)
            raise ProcessLostError(
                f"The {role} agent's process ended unexpectedly. Run the command again."
            )

    with sender, receiver:
        async with (
            stdio_client(parameters) as (read_stream, write_stream),
            anyio.create_task_group() as group,
        ):
            group.start_soon(forward_messages)
            yield receiver, write_stream
            group.cancel_scope.cancel()
