"""Questionnaire, Draft, Fit and Simulate on a design: their results, budget and errors."""

import pytest

from schemas.base import InputError
from schemas.history import SIMULATION_BUDGET

pytestmark = pytest.mark.anyio


def make_edits(parameter, value, garment="dress"):
    return [{"garment": garment, "parameter": parameter, "value": value}]


def get_hem_level(step):
    return step["garments"]["dress"]["sizes"]["bottom_edge"]["ours"]


async def test_simulate_is_refused_before_answer(opened):
    async with opened() as call:
        with pytest.raises(InputError, match="Call Answer"):
            await call("Simulate", edits=[])


async def test_draft_reports_size_changes_without_spending_budget(copied, answered_dress):
    async with copied(answered_dress) as call:
        result = await call("Draft", edits=make_edits("flare-skirt.length", 0.6))
        assert result["dress"]["change"]["bottom_edge"] < -5
        assert (await call("Status"))["budget"] == SIMULATION_BUDGET


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("skirt.length", "no effect while meta.bottom is SkirtCircle"),
        ("collar.bc_depth", "no effect on bottom_edge"),
        ("meta.bottom", "is a choice"),
    ],
)
async def test_fit_refuses_parameter_that_cannot_move_size(
    copied, answered_dress, parameter, message
):
    async with copied(answered_dress) as call:
        with pytest.raises(InputError, match=message):
            await call("Fit", garment="dress", channel="bottom_edge", parameter=parameter)
        assert (await call("Status"))["budget"] == SIMULATION_BUDGET


@pytest.mark.slow
async def test_only_simulate_spends_budget_and_rollback_keeps_history(copied, answered_dress):
    async with copied(answered_dress) as call:
        first_step = await call("Measure")
        target = get_hem_level(first_step) + 8
        fit = await call("Fit", garment="dress", channel="bottom_edge", target=target)
        assert (await call("Status"))["budget"] == SIMULATION_BUDGET
        fitted_step = await call("Simulate", edits=fit["edits"])
        assert get_hem_level(fitted_step) == pytest.approx(target, abs=2.5)

        status = await call("Rollback", step=0)
        assert status["current"] == 0
        assert status["budget"] == SIMULATION_BUDGET - 1
        assert len(status["steps"]) == 2
        for _ in range(SIMULATION_BUDGET - 1):
            assert (await call("Simulate", edits=[]))["garments"] == first_step["garments"]
        with pytest.raises(InputError, match="spent"):
            await call("Simulate", edits=[])

        assert (await call("Finish", step=1))["layer"] is None
        questions = (await call("Questionnaire"))["garments"]["dress"]
        assert questions["flare-skirt.length"]["value"] == fit["edits"][0]["value"]


async def test_steps_record_their_origins(copied, answered_dress):
    origin = {"kind": "fit", "garment": "dress", "channel": "bottom_edge"}
    async with copied(answered_dress) as call:
        assert (await call("Simulate", edits=[], origin=origin))["origin"] == origin
        status = await call("Status")
    assert [step["origin"] for step in status["steps"]] == [{"kind": "answer"}, origin]
    assert status["budget"] == SIMULATION_BUDGET - 1


@pytest.mark.parametrize(
    ("origin", "message"),
    [
        ({"kind": "answer"}, "origin.kind cannot be answer"),
        ({"kind": "remeasure"}, "origin.kind cannot be remeasure"),
        ({"kind": "fit", "garment": "dress"}, "needs a garment and a channel"),
        ({"kind": "match", "channel": "width"}, "takes no garment or channel"),
    ],
)
async def test_simulate_refuses_invalid_origin(copied, answered_dress, origin, message):
    async with copied(answered_dress) as call:
        with pytest.raises(InputError, match=message):
            await call("Simulate", edits=[], origin=origin)


async def test_whole_questionnaire_includes_inactive_parameters(opened):
    async with opened() as call:
        active = await call("Questionnaire", whole=False)
        complete = await call("Questionnaire", whole=True)
    assert "pleats.width" not in active["garments"]["dress"]
    assert "pleats.style" in complete["garments"]["dress"]["pleats.width"]["when"]
    assert "SkirtCircle" in active["glossary"]


async def test_draft_accepts_questionnaire_labels_and_reports_limits(opened):
    edits = make_edits("flare-skirt.length", "at the floor") + make_edits("sleeve.length", 0.05)
    async with opened() as call:
        questions = (await call("Questionnaire"))["garments"]["dress"]
        drafted = (await call("Draft", edits=edits))["dress"]
    assert "at the floor" in questions["flare-skirt.length"]["answers"]
    assert drafted["sizes"]["bottom_edge"] < 2
    assert any(line.startswith("sleeve.length was limited") for line in drafted["limited"])


SLEEVE_EDITS = make_edits("sleeve.length", 1)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("Draft", {"edits": make_edits("sleeve.lenght", 1)}, "nearest is sleeve.length"),
        ("Draft", {"edits": make_edits("sleeve.length", 9)}, "1.15"),
        ("Draft", {"edits": make_edits("pants.length", 0.5)}, "no effect"),
        (
            "Draft",
            {"edits": SLEEVE_EDITS + make_edits("skirt.length", 0.5)},
            "dress: skirt.length = 0.5 has no effect while meta.bottom is SkirtCircle",
        ),
        ("Draft", {"edits": SLEEVE_EDITS + make_edits("Sleeve.length", 0.5)}, "twice"),
        (
            "Answer",
            {"corrections": SLEEVE_EDITS + make_edits("skirt.length", 0.5)},
            "while meta.bottom is SkirtCircle",
        ),
        ("Draft", {"edits": make_edits("sleeve.length", 1, "coat")}, "Choose from dress"),
        ("Draft", {"edit": []}, "no argument 'edit'"),
        ("Export", {"quality": "best"}, "quality"),
        ("Match", {}, "needs a photo"),
    ],
)
async def test_error_message_says_how_to_correct_call(opened, tool, arguments, message):
    async with opened() as call:
        with pytest.raises(InputError, match=message):
            await call(tool, **arguments)
