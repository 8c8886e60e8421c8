"""An agent as an MCP server on stdio, with one tool. It is also a client of the tool server."""

import os

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent

from orchestrator.agents.agent import Agent
from orchestrator.connection.client import (
    TOKEN_VARIABLE,
    URL_VARIABLE,
    ProcessLostError,
    ToolFailure,
    connect_to_server,
)
from orchestrator.settings import SETTINGS_VARIABLE, Settings
from schemas.base import InputError
from schemas.protocol import BAD_INPUT_META_KEY, SERVER_LOST_META_KEY, Role

AGENT_DESCRIPTIONS: dict[Role, str] = {
    "planner": "Settle the garments and their layers, and gather further views.",
    "reader": "Answer for the open layer, which makes its first step.",
    "tailor": "Make one more step of the open layer, or say that none is worth making.",
    "critic": "Judge the current step.",
}


async def serve_agent(role: Role) -> None:
    """Serve the agent of `role`. The environment gives its settings, server URL and token."""
    agent = Agent(role, Settings.model_validate_json(os.environ[SETTINGS_VARIABLE]))
    async with connect_to_server(os.environ[URL_VARIABLE], os.environ[TOKEN_VARIABLE]) as tools:

        async def run_task(
            fitting_id: str,
            instruction: str = "",
            back_photo: str | None = None,
            only: tuple[str, ...] = (),
        ) -> CallToolResult:
            try:
                result = await agent.run_task(tools, fitting_id, instruction, back_photo, only)
            except (InputError, ToolFailure, ProcessLostError) as error:
                return _create_error_result(error)
            return CallToolResult(content=[TextContent(text=result.model_dump_json())])

        server = MCPServer(role, log_level="ERROR")
        server.add_tool(run_task, role.capitalize(), description=AGENT_DESCRIPTIONS[role])
        await server.run_stdio_async()


def _create_error_result(error: Exception) -> CallToolResult:
    """Return a result for which `ToolClient` raises an exception of the same class as `error`."""
    meta = {
        BAD_INPUT_META_KEY: isinstance(error, InputError),
        SERVER_LOST_META_KEY: isinstance(error, ProcessLostError),
    }
    return CallToolResult(content=[TextContent(text=str(error))], is_error=True, _meta=meta)
