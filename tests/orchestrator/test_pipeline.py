"""A layer's refinement by the rule-based agents, against the real server."""

import pytest

from orchestrator.agents.result import AgentResult
from orchestrator.agents.tailor import Tailor
from orchestrator.connection.client import ToolFailure
from orchestrator.connection.typed_client import FittingClient
from orchestrator.pipeline import refine_layer
from orchestrator.settings import Settings
from orchestrator.step_policy import StepPolicy
from schemas.base import InputError
from schemas.history import OriginKind, StepOrigin

pytestmark = pytest.mark.anyio


def build_length_edits(value):
    return [{"garment": "trousers", "parameter": "pants.length", "value": value}]


class AgentsWithBadFirstEdit:
    """Wraps `agents`, and replaces the Tailor's first step by one with far too short trousers."""

    def __init__(self, tools, agents):
        self._tools = tools
        self._agents = agents
        self._has_made_bad_edit = False

    async def call_agent(self, role, fitting_id, instruction=""):
        if role != "tailor" or self._has_made_bad_edit:
            return await self._agents.call_agent(role, fitting_id, instruction)
        self._has_made_bad_edit = True
        report = await self._tools("Simulate", fitting=fitting_id, edits=build_length_edits(0.2))
        return AgentResult(new_step=report["step"])


@pytest.mark.slow
@pytest.mark.network
async def test_worse_step_is_rolled_back_and_best_step_is_kept(tools, create_agents, examples):
    fitting_id = (await tools("Open", photo=examples / "outfit.jpg"))["fitting"]
    await tools("PlanLayers", fitting=fitting_id)
    await tools("Answer", fitting=fitting_id, corrections=build_length_edits(0.7))
    fitting = FittingClient(tools, fitting_id)
    agents = AgentsWithBadFirstEdit(tools, create_agents())

    await refine_layer(fitting, agents, StepPolicy(Settings()), print)

    first, worse, matched = [
        await tools("Measure", fitting=fitting_id, step=step) for step in range(3)
    ]
    assert first["critique"]["discrepancies"][0]["channel"] == "bottom_edge"
    assert worse["critique"]["comparison"] == "worse"
    assert matched["parent"] == 0
    assert matched["origin"]["kind"] == "match"
    assert matched["critique"]["comparison"] == "better"
    status = await fitting.get_status()
    assert status.layer == 1
    assert status.current >= 2


async def test_new_tailor_recovers_attempts_from_origins_and_not_notes(skirt):
    """Match refuses a fitting with no photo, which shows whether the Tailor calls it."""
    await skirt.simulate_edits([], "matched to the masks", StepOrigin(kind=OriginKind.EDIT))
    with pytest.raises(InputError, match="photo"):
        await Tailor().make_step(skirt)
    await skirt.simulate_edits([], "any note", StepOrigin(kind=OriginKind.MATCH))
    assert await Tailor().make_step(skirt) is None


async def test_result_of_other_shape_is_reported_as_tool_failure(tools, monkeypatch):
    list_result = await tools.call_raw("List", {})

    async def return_list_result(*_):
        return list_result

    monkeypatch.setattr(tools, "call_raw", return_list_result)
    with pytest.raises(ToolFailure, match="not a valid FittingStatus"):
        await FittingClient(tools, "0123abcd").get_status()
