"""A process that is stopped exits without output, and a command reports a process that it loses."""

import io
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import anyio
import psutil
import pytest
import typer
from typer.testing import CliRunner

from mcp_server import cli
from orchestrator import agent_pool
from orchestrator.commands.batch import run_batch
from orchestrator.commands.console import error_console
from orchestrator.commands.session import run_session
from orchestrator.connection import client
from orchestrator.connection.local_server import Endpoint
from orchestrator.distributed import ray_cluster
from orchestrator.settings import Settings
from schemas.protocol import GRANTS_VARIABLE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
TIMEOUT_SECONDS = 60  # It only detects a hang
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def wait_until(get_value):
    """Poll `get_value`, and return its first truthy result."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := get_value()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return value


def find_child(argument):
    """Return the newest child of this process that has `argument` on its command line, if any."""
    children = [child for child in psutil.Process().children() if argument in child.cmdline()]
    return max(children, key=psutil.Process.create_time, default=None)


@pytest.mark.parametrize(
    ("arguments", "signal_number", "expected_status"),
    [
        (["mcp_server"], signal.SIGINT, 0),
        (["mcp_server", "--http", "0"], signal.SIGTERM, 0),
        (["orchestrator", "doctor"], signal.SIGINT, 130),
    ],
)
def test_signal_during_imports_prints_nothing(arguments, signal_number, expected_status):
    with subprocess.Popen([sys.executable, "-m", *arguments], **PIPES) as process:
        wait_until(lambda: "pydantic_core" in Path(f"/proc/{process.pid}/maps").read_text())
        process.send_signal(signal_number)
        assert process.wait(TIMEOUT_SECONDS) == expected_status
        assert process.stderr.read() == b""


@pytest.mark.parametrize("method", ["close stdin", "terminate", "kill"])
def test_workers_exit_with_starting_server(method):
    command = [sys.executable, "-m", "mcp_server", "--http", "0", "--preload-vision"]
    environment = os.environ | {GRANTS_VARIABLE: '{"token": "all"}'}
    with subprocess.Popen(command, env=environment, **PIPES) as server:
        wait_until(psutil.Process(server.pid).children)
        # On Windows, a pending read of descriptor 0 would deadlock the import of SciPy.
        assert Path(f"/proc/{server.pid}/fd/0").readlink() == Path(os.devnull)
        stop_functions = {
            "close stdin": server.stdin.close,
            "terminate": server.terminate,
            "kill": server.kill,
        }
        stop_functions[method]()
        server.wait(TIMEOUT_SECONDS)
        assert server.stderr.read() == b""  # It reaches EOF only when the worker has exited too.


def test_lost_server_ends_a_batch_with_one_line(tmp_path, monkeypatch):
    stderr = io.StringIO()
    monkeypatch.setattr(error_console, "file", stderr)
    started_paths = []

    async def handle_command(tools, _):
        async def kill_server_and_call(path, *_):
            started_paths.append(path)
            find_child("mcp_server").kill()
            return await tools("List")

        return await run_batch([Path("a.yaml"), Path("b.yaml")], tmp_path, kill_server_and_call)

    with pytest.raises(typer.Exit) as raised:
        run_session(None, [], "all", handle_command)
    assert raised.value.exit_code == 1
    assert len(started_paths) == 1
    (line,) = stderr.getvalue().splitlines()
    assert "server process ended unexpectedly (killed by signal 9)" in line


@pytest.fixture
def closed_url():
    """A port that this process holds, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp"


@pytest.mark.anyio
async def test_lost_server_is_detected_with_no_call_in_progress(closed_url, monkeypatch):
    monkeypatch.setattr(client, "PROBE_INTERVAL_SECONDS", 0)
    with (
        anyio.fail_after(TIMEOUT_SECONDS),
        pytest.raises(client.ProcessLostError, match="did not answer"),
    ):
        await client.monitor_server(closed_url)


@pytest.mark.anyio
async def test_lost_agent_is_detected_with_no_call_in_progress(closed_url, monkeypatch):
    monkeypatch.setattr(agent_pool, "AGENT_ROLES", ("critic",))
    endpoint = Endpoint(closed_url, {"critic": "token"})
    with anyio.fail_after(TIMEOUT_SECONDS), pytest.raises(ExceptionGroup) as raised:
        async with agent_pool.start_agent_pool(endpoint, Settings()):
            agent = await anyio.to_thread.run_sync(wait_until, lambda: find_child("critic"))
            agent.kill()
            await anyio.sleep_forever()
    error = client.get_first_error(raised.value)
    assert isinstance(error, client.ProcessLostError)
    assert "critic agent" in str(error)


def test_task_that_ray_loses_is_reported_in_one_line(monkeypatch):
    ray = pytest.importorskip("ray")
    monkeypatch.setattr(ray, "init", lambda *_, **__: None)
    with (
        pytest.raises(client.ToolFailure, match="WorkerCrashedError"),
        ray_cluster.connect_to_cluster("auto"),
    ):
        raise ray.exceptions.WorkerCrashedError


def test_agent_exits_without_output_when_its_command_is_gone():
    command = [sys.executable, "-m", "orchestrator.agents", "critic"]
    result = subprocess.run(command, input=b"", capture_output=True, timeout=TIMEOUT_SECONDS)
    assert (result.returncode, result.stderr) == (0, b"")


def test_server_refuses_a_repeated_option():
    result = CliRunner().invoke(cli.app, ["--role", "all", "--role", "critic", "token", "a", "all"])
    assert (result.exit_code, result.stderr) == (2, "--role is given 2 times. Give it once.\n")


def test_server_accepts_repeated_list_option():
    arguments = ["--allow", "a", "--allow", "b", "token", "a", "all"]
    assert CliRunner().invoke(cli.app, arguments).exit_code == 0
