"""The output directories of a command with several inputs."""

from pathlib import Path

from orchestrator.commands.batch import assign_output_directories


def test_each_input_gets_distinct_directory():
    inputs = [Path(name) for name in ("a/x.jpg", "b/x.jpg", "b/X.png", "b/y.jpg")]
    directories = assign_output_directories(inputs, Path("out"))
    assert [path.name for path in directories.values()] == ["a-x", "b-x", "b-X-2", "y"]
