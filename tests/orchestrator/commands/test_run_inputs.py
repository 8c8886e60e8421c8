"""Repeated options, concurrent runs, and which inputs a resumed run must share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from orchestrator.cli import app
from orchestrator.commands.run_lock import lock_run
from orchestrator.distributed import remote_run
from orchestrator.pipeline import compute_resume_key
from orchestrator.settings import Settings, parse_model_options
from schemas.base import InputError

OUTPUT_DIRECTORY = Path("out")


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("draft a.yaml -o out --body a.yaml --body=b.yaml", "--body"),
        ("run a.jpg -o one --only shirt --only skirt --out two", "--out"),
        ("animate out --motion walk --motion turn", "--motion"),
    ],
)
def test_repeated_option_is_refused(command, option):
    result = CliRunner().invoke(app, command)
    assert (result.exit_code, result.stderr) == (2, f"{option} is given 2 times. Give it once.\n")


def test_cli_defers_slow_imports_until_its_server_starts():
    source = "import sys, orchestrator.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"mcp", "schemas.results"} & set(modules)


def test_cluster_run_forwards_options_and_sends_files(monkeypatch):
    received = {}

    def record_arguments(address, photos, output_directory, options, file_options):
        received.update(options=options, file_options=file_options)
        return 0

    monkeypatch.setattr(remote_run, "run_on_cluster", record_arguments)
    command = "run a.jpg -o out --ray auto --body b.yaml --only shirt --only skirt --max-turns 3"
    assert CliRunner().invoke(app, command).exit_code == 0
    assert set(received["options"]) == {
        "--only=shirt",
        "--only=skirt",
        "--max-turns=3",
        f"--max-tokens={Settings().max_tokens}",
        "--quality=final",
    }
    assert received["file_options"] == {"body": Path("b.yaml").resolve()}


def test_second_run_into_directory_is_refused_until_first_ends(tmp_path):
    directory = tmp_path / "out"
    with lock_run(directory), lock_run(tmp_path / "other"):
        with pytest.raises(InputError, match="Another run"):
            lock_run(directory).__enter__()
        assert not directory.exists()
    with lock_run(directory):
        pass


def test_resume_key_depends_on_back_photo_content_and_garments(tmp_path):
    keys = {
        compute_resume_key(OUTPUT_DIRECTORY, None, only, Settings()) for only in ([], ["shirt"])
    }
    back_photo = tmp_path / "back.jpg"
    for content in (b"one", b"two"):
        back_photo.write_bytes(content)
        keys.add(compute_resume_key(OUTPUT_DIRECTORY, back_photo, [], Settings()))
    assert len(keys) == 4


def test_resume_key_does_not_depend_on_models():
    with_model = Settings(models=parse_model_options(["openai:m"]))
    expected = compute_resume_key(OUTPUT_DIRECTORY, None, [], Settings())
    assert compute_resume_key(OUTPUT_DIRECTORY, None, [], with_model) == expected


def test_back_photo_that_is_not_regular_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "back.jpg")
    with pytest.raises(InputError, match="no file"):
        compute_resume_key(tmp_path, tmp_path / "back.jpg", [], Settings())
