import pytest
from mcp import Client

from mcp_server.runtime.authorization import PathPolicy
from mcp_server.server import Server
from orchestrator.agents.agent import Agent
from orchestrator.connection.client import ToolClient
from orchestrator.connection.typed_client import FittingClient
from orchestrator.settings import Settings


@pytest.fixture
async def tools(home, examples, workers):
    """A client of an in-process server that may read the examples."""
    async with Client(Server(home, PathPolicy((examples,)), workers)) as client:
        yield ToolClient(client)


@pytest.fixture
async def skirt(tools):
    """A fitting of one skirt, named "a", with no photo and one step."""
    fitting_id = (await tools("Open"))["fitting"]
    await tools("PlanLayers", fitting=fitting_id, garments=[{"name": "a", "kind": "skirt"}])
    await tools("Answer", fitting=fitting_id)
    return FittingClient(tools, fitting_id)


class InProcessAgents:
    """An `AgentPool` whose agents run in the test's process."""

    def __init__(self, tools, settings):
        self._tools = tools
        self._agents = {role: Agent(role, settings) for role in ("tailor", "critic")}

    async def call_agent(self, role, fitting_id, instruction=""):
        return await self._agents[role].run_task(self._tools, fitting_id, instruction)


@pytest.fixture
def create_agents(tools):
    return lambda settings=None: InProcessAgents(tools, settings or Settings())
