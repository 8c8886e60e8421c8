"""The `dressagent` command from end to end, each time with a server of its own."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageColor

from schemas.outfit import Outfit

pytestmark = pytest.mark.slow


def run_command(*arguments):
    command = [sys.executable, "-m", "orchestrator", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def check_command(*arguments):
    """Run a command that must succeed, and return its stdout."""
    process = run_command(*arguments)
    assert process.returncode == 0, process.stderr
    return process.stdout


def read_outfit(directory):
    return Outfit.model_validate_json((directory / "outfit.json").read_bytes())


def compute_max_channel_difference(first_color, second_color):
    difference = np.subtract(ImageColor.getrgb(first_color), ImageColor.getrgb(second_color))
    return np.abs(difference).max()


@pytest.mark.network
def test_run_recovers_outfit_that_drape_reproduces(examples, outfit, tmp_path, mock_provider):
    directory = tmp_path / "out"
    stdout = check_command("run", examples / "outfit.jpg", "-o", directory)
    assert not mock_provider.requests  # Keys are set, but no model was named.
    assert "170 cm is assumed" in stdout
    result = json.loads((directory / "result.json").read_text())
    assert result["valid"]
    assert result["height_assumed"]
    assert len(result["scores"]) == 3
    assert Image.open(directory / "picture.png").width > 1000

    recovered = read_outfit(directory)
    pairs = zip(recovered.list_inner_to_outer(), outfit.list_inner_to_outer(), strict=True)
    for garment, expected in pairs:
        assert garment.kind == expected.kind
        assert result["garments"][garment.name]["overlap"] > 0.8
        assert compute_max_channel_difference(garment.color, expected.color) < 30
        assert (directory / "patterns" / f"{garment.name}.svg").exists()
    expected_length = outfit["jeans"].design.pants.length
    assert recovered["trousers"].design.pants.length == pytest.approx(expected_length, abs=0.05)

    replay_directory = tmp_path / "replay"
    check_command("drape", directory / "outfit.json", "-o", replay_directory)
    for name in ("outfit.json", "outfit.glb", "posed.glb", "patterns/jacket.json"):
        assert (replay_directory / name).read_bytes() == (directory / name).read_bytes()


def test_design_draped_on_mesh_is_animated_without_mesh_file(examples, body, tmp_path):
    mesh_path = tmp_path / "me.obj"
    trimesh.Trimesh(1000 * body.rest.vertices, body.rest.faces).export(mesh_path)
    (tmp_path / "me.yaml").write_text("waist: 83 cm")
    directory = tmp_path / "out"
    options = ["--body", mesh_path, "--quality", "preview", "--fabric", "silk"]
    check_command("drape", examples / "skirt.yaml", "-o", directory, *options)
    figure = read_outfit(directory).body
    assert figure.mesh
    assert figure.measurements.waist == 83

    mesh_path.unlink()
    check_command("animate", directory, "--motion", "turn", "--seconds", 0.4)
    names = {path.name for path in directory.iterdir()}
    assert {"animation.glb", "animation.usdc", "animation.gif", "outfit.glb"} <= names


def test_doctor_reports_server_and_neither_prints_nor_sends_key(mock_provider):
    stdout = check_command("doctor")
    assert "dinov2" in stdout
    assert "workers" in stdout
    assert os.environ["OPENAI_API_KEY"] not in stdout
    assert not mock_provider.requests


@pytest.mark.network
def test_each_bad_photo_gets_one_line_and_status_2(examples, tmp_path):
    empty_photo = tmp_path / "empty.png"
    Image.new("RGB", (300, 400), "green").save(empty_photo)
    process = run_command("run", examples / "dress.yaml", empty_photo, "-o", tmp_path / "out")
    assert process.returncode == 2
    first_line, second_line = process.stderr.splitlines()
    assert "not a whole image" in first_line
    assert "no dressed person" in second_line
    assert not (tmp_path / "out").exists()


def test_bad_height_gets_one_line_and_status_2(examples, tmp_path):
    directory = tmp_path / "out"
    process = run_command("draft", examples / "dress.yaml", "--height", "67", "-o", directory)
    assert process.returncode == 2
    assert "170cm" in process.stderr
    assert process.stderr.count("\n") == 1
    assert not directory.exists()


def test_draft_continues_after_missing_design_and_its_pattern_drapes(examples, tmp_path):
    designs = [tmp_path / "missing.yaml", examples / "skirt.yaml"]
    body_path = examples / "measurements.yaml"
    process = run_command("draft", *designs, "--body", body_path, "-o", tmp_path)
    assert process.returncode == 2
    assert "missing.yaml" in process.stderr
    assert read_outfit(tmp_path / "skirt").body.measurements.waist == 74

    pattern_path = tmp_path / "skirt/patterns/skirt.json"
    check_command("drape", pattern_path, "--quality", "preview", "-o", tmp_path / "draped")
    assert (tmp_path / "draped/outfit.glb").exists()


@pytest.mark.anyio
async def test_fitting_persists_between_call_commands(examples, tools):
    open_result = json.loads(check_command("call", "Open", f"design={examples / 'skirt.yaml'}"))
    fitting_id = open_result["fitting"]
    await tools("Answer", fitting=fitting_id)
    render_result = json.loads(check_command("call", "Render", f"fitting={fitting_id}"))
    (image_path,) = render_result["pictures"]
    assert Image.open(image_path).height > 400
