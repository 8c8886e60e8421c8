"""Recovering only some of a photo's garments."""

from typing import NamedTuple

import numpy as np
import pytest

from mcp_server.services.derived import get_fitting_mannequin
from mcp_server.services.dress_form import DRESS_FORM_COLOR, recolor_body
from mcp_server.storage.artifacts import load_scene
from mcp_server.storage.store import Store
from orchestrator.agents.agent import Agent
from orchestrator.connection.client import ToolClient
from orchestrator.settings import Settings, parse_model_options
from schemas.base import InputError
from schemas.outfit import Outfit
from sim_core.wearing import surfaces

pytestmark = [pytest.mark.anyio, pytest.mark.network]
SHIRT = {"name": "shirt", "kind": "top"}
JEANS = {"name": "jeans", "kind": "trousers"}
COAT = {"name": "coat", "kind": "jacket", "layer": 1}


class PlanState(NamedTuple):
    outfit: Outfit
    targets: dict
    body_color: str


def read_plan_state(fitting):
    scene = load_scene(fitting)
    (body,) = recolor_body(scene, surfaces(get_fitting_mannequin(fitting).posed, {}, {}))
    return PlanState(fitting.current_outfit, scene.build_targets(fitting.plan), body.color)


async def plan_layers(call, **arguments):
    await call("PlanLayers", **arguments)
    return read_plan_state(call.load_fitting())


@pytest.fixture(scope="module")
def planned_photo(prepare_fitting, unplanned_photo):
    return prepare_fitting(unplanned_photo, ("PlanLayers", {}))


@pytest.fixture(scope="module")
def full_state(planned_photo):
    """The state with every garment of the photo planned."""
    store = Store(planned_photo.parents[2], planned_photo.parent.name)
    return read_plan_state(store.load_fitting(planned_photo.name))


@pytest.mark.parametrize("arguments", [{"only": ["T-shirt"]}, {"garments": [SHIRT]}])
async def test_omitted_garments_keep_their_pixels(copied, planned_photo, full_state, arguments):
    async with copied(planned_photo) as call:
        state = await plan_layers(call, **arguments)
    (shirt,) = state.outfit.garments
    (target,) = state.targets.values()
    assert np.array_equal(target.mask, full_state.targets["top"].mask)
    assert not target.known_mask[full_state.targets["jacket"].mask].any()
    assert shirt.color == full_state.outfit["top"].color
    assert shirt.design == full_state.outfit["top"].design


async def test_segment_undo_keeps_later_partial_plan(copied, planned_photo, full_state):
    async with copied(planned_photo) as call:
        await call("PlanLayers", garments=[SHIRT])
        await call("Segment", shows="skin", boxes=[{"left": 0, "top": 0, "right": 9, "bottom": 9}])
        state = await plan_layers(call, only=["coat"])
        assert state.outfit["jacket"].design == full_state.outfit["jacket"].design
        await call("Segment", undo=True)
        targets = read_plan_state(call.load_fitting()).targets
    assert np.array_equal(targets["jacket"].mask, full_state.targets["jacket"].mask)


async def test_partial_plan_shows_dress_form_and_refuses_peel(copied, planned_photo, full_state):
    assert full_state.body_color != DRESS_FORM_COLOR
    async with copied(planned_photo) as call:
        assert (await plan_layers(call, only=["coat"])).body_color == DRESS_FORM_COLOR
        with pytest.raises(InputError, match="No planned garment is under the jacket"):
            await call("Peel")


async def test_only_refuses_garment_that_photo_lacks(copied, planned_photo):
    async with copied(planned_photo) as call:
        with pytest.raises(InputError, match="only is 'dress'"):
            await call("PlanLayers", only=["dress"])


async def test_plan_for_both_halves_takes_all_cloth_pixels(copied, planned_photo, full_state):
    async with copied(planned_photo) as call:
        await call("PlanLayers", only=["coat"])
        state = await plan_layers(call, garments=[JEANS, SHIRT])
    assert state.targets["shirt"].mask[full_state.targets["jacket"].mask].mean() > 0.95


async def test_planner_model_cannot_override_only(
    copied, unplanned_photo, full_state, mock_provider
):
    full_plan_call = ("PlanLayers", {"garments": [JEANS, SHIRT, COAT], "only": []})
    mock_provider.choose_reply = lambda _: [full_plan_call]
    planner = Agent("planner", Settings(models=parse_model_options(["anthropic:m"])))
    async with copied(unplanned_photo) as call:
        await planner.run_task(ToolClient(call.client), call.id, only=["pants"])
        state = read_plan_state(call.load_fitting())
    assert [garment.name for garment in state.outfit.garments] == ["jeans"]
    assert np.array_equal(state.targets["jeans"].mask, full_state.targets["trousers"].mask)
