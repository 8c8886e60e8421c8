"""Count the calls and input tokens of a two-layer run in which every agent uses a model.

    python -m benchmarks.cost

A mock provider replaces the model. It accepts the proposals, and takes one Match step a layer.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.support.mock_provider import MOCK_API_KEY, MockProvider, MockReply, ProviderRequest

PHOTO_PATH = Path(__file__).parents[1] / "examples" / "outfit.jpg"
SCORES = dict.fromkeys(("construction", "proportion", "fit", "layering", "physical"), 7)


def choose_tool_calls(request: ProviderRequest) -> MockReply:
    """Return the tool calls with which the agent of `request` advances the fitting."""
    match request.role:
        case "planner":
            return [("PlanLayers", {})]
        case "reader":
            return [("Answer", {})]
        case "tailor" if request.texts[-1].startswith("{"):  # This is the result of Match.
            return [("Simulate", {"edits": json.loads(request.texts[-1])["edits"]})]
        case "tailor":
            return [("Match", {})]
        case "critic":
            scores = [{"garment": name} | SCORES for name in request.situation["open_layer"]]
            critique = {"scores": scores, "discrepancies": [], "comparison": "first", "done": False}
            return [("Scoring", critique)]
    best_step = max(request.situation["history"], key=lambda step: (step["valid"], step["overlap"]))
    return [("Finish", {"step": best_step["step"], "note": ""})]


def main() -> None:
    with MockProvider() as mock_provider, tempfile.TemporaryDirectory() as data_directory:
        mock_provider.choose_reply = choose_tool_calls
        output_directory = Path(data_directory, "out")
        command = [sys.executable, "-m", "orchestrator", "run", PHOTO_PATH, "-o", output_directory]
        model_options = ["--model", "anthropic:any", "--base-url", mock_provider.url]
        environment = {"DRESSAGENT_API_KEY": MOCK_API_KEY, "DRESSAGENT_HOME": data_directory}
        subprocess.run([*command, *model_options], env=os.environ | environment, check=True)
        usage_by_role = json.loads((output_directory / "result.json").read_bytes())["tokens"]
    for role, usage in usage_by_role.items():
        print(f"{role:14} {usage['calls']:3} calls, {usage['input_tokens']:7} tokens in")


if __name__ == "__main__":
    main()
