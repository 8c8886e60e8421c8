"""Finish, Rollback, and the faults that Measure traces through the steps."""

import pytest

from garment_core.files import read_design
from schemas.base import InputError
from schemas.history import SIMULATION_BUDGET

pytestmark = pytest.mark.anyio
SKIRT_AND_COAT = [
    {"name": "skirt", "kind": "skirt"},
    {"name": "coat", "kind": "jacket", "layer": 1, "style": "coat"},
]


def make_edits(garment, parameter, value):
    return [{"garment": garment, "parameter": parameter, "value": value}]


def update_drape_report(step, **changes):
    metrics = step.garments["dress"]
    report = metrics.physics.model_copy(update=changes)
    step.garments["dress"] = metrics.model_copy(update={"physics": report})


@pytest.fixture(scope="module")
def dress_with_three_steps(prepare_fitting, answered_dress):
    calls = [
        ("Simulate", {"edits": make_edits("dress", "flare-skirt.length", length)})
        for length in (0.5, 0.6)
    ]
    return prepare_fitting(answered_dress, *calls)


async def test_finish_refuses_invalid_step_while_valid_one_exists(copied, dress_with_three_steps):
    async with copied(dress_with_three_steps) as call:
        with call.edit_fitting() as fitting:
            for step in fitting.history.steps[1:]:
                update_drape_report(step, vertices_in_body=40)
        with pytest.raises(InputError, match="Finish on step 0"):
            await call("Finish")


async def test_serious_fault_is_traced_to_its_first_step(copied, dress_with_three_steps):
    async with copied(dress_with_three_steps) as call:
        with call.edit_fitting() as fitting:
            for step in fitting.history.steps[1:]:
                update_drape_report(step, fallen=True)
        (fault,) = (await call("Measure"))["faults"]
    assert fault["serious"] is True
    assert fault["step"] == 1
    assert fault["edits"] == ["flare-skirt.length"]


@pytest.mark.slow
async def test_rollback_reopens_inner_layer_and_outer_layer_is_remeasured(opened, tmp_path):
    async with opened(height="160cm") as call:
        await call("PlanLayers", garments=SKIRT_AND_COAT)
        await call("Answer")
        longer = await call("Simulate", edits=make_edits("skirt", "pencil-skirt.length", 0.6))
        assert longer["effect"]["skirt"]["bottom_edge"] < -8
        assert longer["origin"] == {"kind": "edit"}
        assert (await call("Status"))["steps"][1]["effect"] == longer["effect"]
        await call("Finish")
        await call("Answer", corrections=make_edits("coat", "sleeve.length", 0.5))
        await call("Finish")

        status = await call("Rollback", step=0)
        assert status["layer"] == 0
        assert status["budget"] == SIMULATION_BUDGET - 1
        assert status["finished"] == {}

        await call("Finish")
        remeasured = await call("Measure")
        assert remeasured["step"] == 3
        assert remeasured["origin"] == {"kind": "remeasure"}
        assert remeasured["budget"] == SIMULATION_BUDGET
        assert remeasured["effect"]["skirt"]["bottom_edge"] > 8

        await call("SetBody", height="1,85 m")
        await call("Rollback", step=2)
        await call("Export", folder=tmp_path / "out", quality="patterns")
    outfit = read_design(tmp_path / "out/outfit.json")
    assert outfit.body.height == 185
    assert outfit["coat"].design.sleeve.length == 0.5
    assert outfit["coat"].design.collar.component.style == "NotchedLapel"
    assert outfit["skirt"].design.pencil_skirt.length == 0.35
