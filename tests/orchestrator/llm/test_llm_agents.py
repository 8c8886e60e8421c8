"""Language models in every role, through the real SDKs, against the mock provider."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from benchmarks.support.mock_provider import MOCK_API_KEY
from benchmarks.support.request_validation import extract_images
from garment_core.parameters import get_parameter
from orchestrator.agents.agent import Agent
from orchestrator.connection.client import ToolFailure
from orchestrator.pipeline import refine_layer
from orchestrator.settings import Settings, parse_ablations, parse_model_options
from orchestrator.step_policy import StepPolicy
from schemas.base import InputError

pytestmark = pytest.mark.anyio
for_each_provider = pytest.mark.parametrize("provider", ["anthropic", "openai"])
JEANS = {"name": "jeans", "kind": "trousers", "layer": 0, "focus": "The dark ones."}
SHIRT = {"name": "shirt", "kind": "top"}
COAT = {"name": "coat", "kind": "jacket", "layer": 1}
DONE_REPLY = [("Done", {"note": "enough"})]


def build_edit(parameter, value):
    return {"garment": "jeans", "parameter": parameter, "value": value}


def build_action_reply(action, step):
    return [(action, {"step": step, "note": "Mind the hem."})]


def build_scoring_reply(request):
    scores = dict.fromkeys(("construction", "proportion", "fit", "layering", "physical"), 7)
    arguments = {
        "scores": [{"garment": name} | scores for name in request.situation["open_layer"]],
        "discrepancies": [],
        "comparison": "first",
        "done": False,
    }
    return [("Scoring", arguments)]


def build_simulate_reply(request):
    """Pass on the edits of the last tool result."""
    return [("Simulate", {"edits": json.loads(request.texts[-1])["edits"], "note": "matched"})]


def script_replies(**replies_by_role):
    """Return a `choose_reply` that gives each role's replies in order, and then repeats the last.

    A reply may be a function of the request.
    """

    def choose_reply(request):
        replies = replies_by_role[request.role]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        return reply(request) if callable(reply) else reply

    return choose_reply


def create_tailor(provider, without=()):
    models = parse_model_options([f"Tailor={provider}:m"])
    return Agent("tailor", Settings(models=models, ablations=parse_ablations(without)))


@pytest.mark.slow
@pytest.mark.network
def test_run_survives_invalid_calls_and_resumes_after_refusal(
    mock_provider, examples, tmp_path, home
):
    answers = [build_edit("pants.length", "on the calf"), build_edit("pocket.seat", "not visible")]
    match_edit = build_edit("pants.length", 0.9)
    mock_provider.choose_reply = script_replies(
        planner=[
            [("PlanLayers", {"garments": [JEANS, SHIRT, COAT | {"layer": 0}]})],
            [("PlanLayers", {"garments": [JEANS, SHIRT, COAT], "relations": None})],
        ],
        reader=[[("Answer", {"corrections": answers})], [("Answer", {"corrections": None})]],
        critic=[[("Simulate", {"edits": []})], build_scoring_reply],
        orchestrator=[
            build_action_reply("Tailor", 0),
            build_action_reply("Finish", 1),
            build_action_reply("Finish", 2),
        ],
        tailor=[
            "refuse",
            [("Simulate", {"edits": [build_edit("pants.length", 0.2)]})],
            [("Match", {"garment": "jeans", "evaluations": 20, "edits": [match_edit]})],
            build_simulate_reply,
            DONE_REPLY,
        ],
    )
    directory = tmp_path / "out"
    command = [sys.executable, "-m", "orchestrator", "run", examples / "outfit.jpg"]
    command += ["-o", directory, "--model", "anthropic:m", "--effort", "low"]
    command += ["--quality", "preview", "--without", "align"]

    refused = subprocess.run(command, capture_output=True, text=True, check=False)
    assert refused.returncode == 1, refused.stderr
    assert "refused to act as the tailor" in refused.stderr
    resumed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert resumed.returncode == 0, resumed.stderr

    result = json.loads((directory / "result.json").read_text())
    assert [step["parent"] for step in result["steps"]] == [None, 0, 0, None]
    (answer,) = result["steps"][0]["edits"]
    assert get_parameter(answer["parameter"]).to_answer(answer["value"]) == "on the calf"
    assert match_edit in result["steps"][2]["edits"]
    assert result["log"][0].startswith("Rollback to step 0")
    assert result["log"][1].startswith("Finish on step 2: ")

    call_counts = {role: usage["calls"] for role, usage in result["tokens"].items()}
    assert call_counts == Counter(request.role for request in mock_provider.requests)
    transcript = " ".join(turn["text"] for turn in result["transcript"])
    assert "cannot share layer 0" in transcript
    assert "You have no tool 'Simulate'" in transcript
    assert "worse than the first" in transcript
    reader_request = next(request for request in mock_provider.requests if request.role == "reader")
    assert "The dark ones." in reader_request.texts[-1]

    files = [path for root in (home, directory) for path in root.rglob("*") if path.is_file()]
    assert not any(MOCK_API_KEY.encode() in path.read_bytes() for path in files)


@for_each_provider
async def test_provider_failure_raises_error_without_key(provider, mock_provider, skirt):
    """The cases share one fitting, since none of them changes its steps."""
    for reply, error_class, expected_text, expected_request_count in (
        (429, ToolFailure, "still rate limited", 3),
        (500, ToolFailure, "work so far is kept", 3),
        (401, InputError, "Check [A-Z]+_API_KEY", 1),
        (404, InputError, "not found", 1),
        ("cut", ToolFailure, "cut off twice", 2),
    ):
        mock_provider.requests.clear()
        mock_provider.choose_reply = script_replies(tailor=[reply])
        with pytest.raises(error_class, match=expected_text) as raised:
            await create_tailor(provider).run_task(skirt.tools, skirt.id)
        assert len(mock_provider.requests) == expected_request_count
        assert MOCK_API_KEY not in str(raised.value)


@for_each_provider
async def test_task_continues_after_recoverable_failures(provider, mock_provider, skirt):
    malformed_and_valid_calls = [("Draft", '{"edits": ['), ("Render", {"view": "side"})]
    mock_provider.choose_reply = script_replies(
        tailor=[429, "cut", "I would shorten it.", malformed_and_valid_calls, DONE_REPLY]
    )
    result = await create_tailor(provider).run_task(skirt.tools, skirt.id)
    assert result.new_step is None
    assert len(mock_provider.requests) == 5
    assert len(extract_images(mock_provider.requests[-1].body)) == 2


@pytest.mark.parametrize(
    ("limits", "expected_request_count"), [({"max_turns": 2}, 2), ({"max_tokens": 100}, 1)]
)
async def test_rules_take_over_at_limit(limits, expected_request_count, mock_provider, skirt):
    mock_provider.choose_reply = script_replies(critic=["Hmm."])
    settings = Settings(models=parse_model_options(["openai:m"]), **limits)
    await Agent("critic", settings).run_task(skirt.tools, skirt.id)
    assert (await skirt.measure_step()).critique.comparison == "first"
    assert len(mock_provider.requests) == expected_request_count
    export = await skirt.tools("Export", fitting=skirt.id, quality="patterns")
    assert "cap on turns" in export["notices"][-1]


async def test_token_limit_counts_earlier_tasks(mock_provider, skirt):
    mock_provider.choose_reply = script_replies(critic=[build_scoring_reply])
    settings = Settings(models=parse_model_options(["openai:m"]), max_tokens=100)
    for _ in range(2):
        await Agent("critic", settings).run_task(skirt.tools, skirt.id)
        assert len(mock_provider.requests) == 1


@for_each_provider
async def test_earlier_rounds_become_append_only_notes(provider, mock_provider, skirt):
    mock_provider.choose_reply = script_replies(tailor=[DONE_REPLY])
    for agent, round_count in (
        (create_tailor(provider), 4),
        (create_tailor(provider, without=["memory"]), 2),
    ):
        for _ in range(round_count):
            await agent.run_task(skirt.tools, skirt.id)
    requests = mock_provider.requests
    notes = [
        [text for text in request.texts if text.startswith("Your round")] for request in requests
    ]
    assert [len(extract_images(request.body)) for request in requests] == [1, 2, 2, 2, 1, 1]
    assert list(map(len, notes)) == [0, 1, 2, 3, 0, 0]
    assert requests[3].texts[:2] == notes[2]


async def test_model_is_offered_its_roles_tools_without_fixed_arguments(mock_provider, skirt):
    mock_provider.choose_reply = script_replies(tailor=[DONE_REPLY])
    await create_tailor("anthropic").run_task(skirt.tools, skirt.id)
    (request,) = mock_provider.requests
    tools = {tool["name"]: tool for tool in request.body["tools"]}
    assert list(tools) == ["Questionnaire", "Render", "Draft", "Fit", "Match", "Simulate", "Done"]
    assert list(tools["Simulate"]) == ["name", "description", "input_schema"]
    assert list(tools["Simulate"]["input_schema"]["properties"]) == ["edits", "note"]


@pytest.mark.parametrize(
    ("without", "expected_roles"),
    [
        ("refinement", ""),
        ("critic", "tailor orchestrator orchestrator"),
        ("measure", "critic tailor critic orchestrator"),
        ("rollback", "critic tailor critic orchestrator orchestrator"),
    ],
)
async def test_ablation_disables_its_part(
    without, expected_roles, mock_provider, skirt, create_agents
):
    if without == "critic":
        first_action = build_action_reply("Critic", 1)
    else:
        first_action = build_action_reply("Finish", 0)
    mock_provider.choose_reply = script_replies(
        critic=[build_scoring_reply],
        tailor=[[("Simulate", {"edits": []})]],
        orchestrator=[first_action, build_action_reply("Finish", 1)],
    )
    models = parse_model_options(["openai:m"])
    settings = Settings(models=models, ablations=parse_ablations([without]))
    await refine_layer(skirt, create_agents(settings), StepPolicy(settings), print)
    assert [request.role for request in mock_provider.requests] == expected_roles.split()
    for request in mock_provider.requests:
        shows_sizes = "drafted" in "".join(request.texts)
        assert shows_sizes == (without != "measure")
