"""`dressagent run --ray`: each photo goes to a node with its options, and its files come back."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio

from orchestrator.commands.batch import assign_output_directories, run_batch
from orchestrator.commands.console import EXIT_BAD_INPUT
from orchestrator.connection.client import ToolFailure
from orchestrator.distributed.ray_cluster import connect_to_cluster, map_on_cluster
from orchestrator.progress import ProgressReporter
from schemas.base import InputError
from schemas.body import find_sibling_measurement_files
from schemas.perception import MAX_PHOTO_BYTES
from schemas.results.export import ExportResult
from schemas.storage.output_directory import write_result

CORES_PER_PHOTO = 2

type FileContents = dict[str, bytes]  # by relative POSIX path


@dataclass(frozen=True)
class NodeResult:
    """What a node returns from its run on one photo."""

    exit_status: int
    error_message: str  # the last line of its stderr
    files: FileContents


def run_on_cluster(
    address: str,
    photos: Sequence[Path],
    output_directory: Path,
    options: Sequence[str],
    file_options: Mapping[str, Path],
) -> int:
    """Run each of `photos` on the cluster at `address`, and return the exit status.

    `options` are passed to each node as they are. `file_options` maps the name of each option that
    takes a file, without dashes, to the file, which is sent too.
    """
    node_options = list(options)
    shared_files: FileContents = {}
    for option, path in file_options.items():
        shared_files[f"{option}/{path.name}"] = _read_input_file(path)
        if siblings := find_sibling_measurement_files(path):
            shared_files[f"{option}/{path.stem}.yaml"] = _read_input_file(siblings[0])
        node_options.append(f"--{option}={option}/{path.name}")
    # `_receive_result` reports each unreadable photo in its turn, and expects no result for it.
    readable_photos = [
        photo
        for photo in assign_output_directories(photos, output_directory)
        if not _describe_file_error(photo)
    ]
    photo_files = ((f"photo/{photo.name}", _read_input_file(photo)) for photo in readable_photos)
    with connect_to_cluster(address):
        run_photo = partial(_run_on_node, node_options, shared_files)
        node_results = map_on_cluster(run_photo, photo_files, CORES_PER_PHOTO)
        job = partial(_receive_result, node_results)
        return anyio.run(run_batch, photos, output_directory, job)


async def _receive_result(
    node_results: Iterator[NodeResult], photo: Path, output_directory: Path, _: ProgressReporter
) -> ExportResult:
    """Write the next of `node_results`, which is that of `photo`, to `output_directory`."""
    if error_message := _describe_file_error(photo):
        raise InputError(error_message)
    node_result = next(node_results)
    if "result.json" not in node_result.files:
        error_class = InputError if node_result.exit_status == EXIT_BAD_INPUT else ToolFailure
        raise error_class(node_result.error_message)
    notices = write_result(output_directory, node_result.files)
    # result.json has the fields of Export's result, except the local ones, among others.
    record = json.loads(node_result.files["result.json"])
    fields = {name: record[name] for name in ExportResult.model_fields if name in record}
    local_fields = {"folder": str(output_directory), "files": list(node_result.files)}
    result = ExportResult.model_validate(fields | local_fields)
    return result.model_copy(update={"notices": result.notices + notices})


def _describe_file_error(path: Path) -> str | None:
    """Return why `path` cannot be sent to a node, or None if it can."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return f"{path} is not a file that can be read. Check the path."
    if path.stat().st_size > MAX_PHOTO_BYTES:
        return f"{path.name} is over {MAX_PHOTO_BYTES // 10**6} MB. Save a smaller copy."
    return None


def _read_input_file(path: Path) -> bytes:
    if error_message := _describe_file_error(path):
        raise InputError(error_message)
    return path.read_bytes()


def _run_on_node(
    options: Sequence[str], shared_files: FileContents, photo_file: tuple[str, bytes]
) -> NodeResult:
    """Run `dressagent run` on `photo_file`, a relative path with its content.

    The inputs, the outputs and the store are in a temporary directory, so the node keeps nothing.
    """
    photo_name, _ = photo_file
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name).resolve()
        for name, content in (*shared_files.items(), photo_file):
            (directory / name).parent.mkdir(exist_ok=True)
            (directory / name).write_bytes(content)
        process = subprocess.run(
            [sys.executable, "-P", "-m", "orchestrator", "run", photo_name, "-o", "out", *options],
            cwd=directory,
            env=os.environ | {"DRESSAGENT_HOME": str(directory / "store")},
            capture_output=True,
            text=True,
            check=False,
        )
        output_directory = directory / "out"
        files = {
            path.relative_to(output_directory).as_posix(): path.read_bytes()
            for path in output_directory.rglob("[!.]*")
            if path.is_file()
        }
        last_line = process.stderr.strip().rpartition("\n")[2]
        return NodeResult(process.returncode, last_line.replace(f"{directory}{os.sep}", ""), files)
