"""Measure how the server handles kills, concurrent clients, oversized input and long use.

python -m benchmarks.endurance [--kills 50] [--simulations 1000]
"""

import base64
import contextlib
import io
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import numpy as np
import psutil
import typer
from PIL import Image

from mcp_server.runtime.authorization import TokenStore
from orchestrator.connection.client import ToolClient, connect_to_server
from schemas.base import InputError
from schemas.storage.data_directory import get_data_directory

EXAMPLES_DIRECTORY = Path(__file__).parents[1] / "examples"
DEFAULT_HEIGHT_CM = 170
CONCURRENT_HEIGHTS_CM = range(150, 190, 5)  # one for each client
MAX_KILL_DELAY_SECONDS = 1.5
CANCEL_DELAY_SECONDS = 8
STATUS_INTERVAL_SECONDS = 0.1
WARM_UP_SIMULATION_COUNT = 50
KIB_PER_MB = 977

StepResults = list[Any]  # the "garments" of each step of one fitting


class RunningServer(NamedTuple):
    process: psutil.Process
    url: str
    token: str


@asynccontextmanager
async def start_server() -> AsyncGenerator[RunningServer]:
    """Run an HTTP server on a free local port, and kill it on exit."""
    command = [sys.executable, "-m", "mcp_server", "--http", "0", f"--allow={EXAMPLES_DIRECTORY}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            url = process.stdout.readline().decode().strip()
            token = TokenStore(get_data_directory()).mint_token("bench", "all")
            yield RunningServer(psutil.Process(process.pid), url, token)
        finally:
            process.kill()


async def simulate_skirt_steps(
    tools: ToolClient, height_cm: int, step_count: int, acknowledged: dict[str, StepResults]
) -> StepResults:
    """Simulate a short skirt at `step_count` lengths in a new fitting, and return the results.

    Each is also added to `acknowledged` on arrival, under the fitting's id.
    """
    fitting_id = (await tools("Open", height=height_cm))["fitting"]
    await tools("PlanLayers", fitting=fitting_id, garments=[{"name": "a", "kind": "skirt"}])
    results = [(await tools("Answer", fitting=fitting_id))["garments"]]
    acknowledged[fitting_id] = results
    for step in range(1, step_count):
        edits = [{"garment": "a", "parameter": "pencil-skirt.length", "value": 0.2 + step / 50}]
        results.append((await tools("Simulate", fitting=fitting_id, edits=edits))["garments"])
    return results


async def check_kill_recovery(kill_count: int) -> int:
    """Kill a busy server `kill_count` times, and return the number of acknowledged steps.

    Raise if a restarted server has lost one of those steps, or cannot render its fitting.
    """
    rng = random.Random(0)
    step_count = 0
    acknowledged: dict[str, StepResults] = {}
    for iteration in range(kill_count + 1):
        async with start_server() as server:
            await _verify_stored_steps(server, acknowledged)
            step_count += sum(map(len, acknowledged.values()))
            acknowledged = {}
            if iteration < kill_count:
                delay = rng.uniform(0, MAX_KILL_DELAY_SECONDS)
                with contextlib.suppress(Exception):  # Calls in progress fail with the server.
                    await _run_until_killed(server, acknowledged, delay)
    return step_count


async def _verify_stored_steps(server: RunningServer, expected: dict[str, StepResults]) -> None:
    async with connect_to_server(server.url, server.token) as tools:
        await tools("List")  # This reads every stored fitting.
        for fitting_id, results in expected.items():
            for step, expected_garments in enumerate(results):
                stored_step = await tools("Measure", fitting=fitting_id, step=step)
                assert stored_step["garments"] == expected_garments
            await tools("Render", fitting=fitting_id, view="front")
            await tools("Rollback", fitting=fitting_id, step=0)  # This fails if a lock is stale.


async def _run_until_killed(
    server: RunningServer, acknowledged: dict[str, StepResults], delay_seconds: float
) -> None:
    """Warm up `server`, start three fittings, and kill it after `delay_seconds`."""
    async with (
        connect_to_server(server.url, server.token) as tools,
        anyio.create_task_group() as task_group,
    ):
        await simulate_skirt_steps(tools, DEFAULT_HEIGHT_CM, 1, acknowledged)
        for _ in range(3):
            task_group.start_soon(simulate_skirt_steps, tools, DEFAULT_HEIGHT_CM, 7, acknowledged)
        await anyio.sleep(delay_seconds)
        server.process.kill()
        task_group.cancel_scope.cancel()


async def measure_concurrent_clients() -> None:
    """Print how many concurrent clients get their sequential results, and the latency of Status."""
    step_count = 4
    concurrent_results: dict[int, StepResults] = {}
    latencies_ms: list[float] = []

    async def run_client(server: RunningServer, height_cm: int) -> None:
        async with connect_to_server(server.url, server.token) as client:
            results = await simulate_skirt_steps(client, height_cm, step_count, {})
            concurrent_results[height_cm] = results
            fitting_id = (await client("Open", design=EXAMPLES_DIRECTORY / "dress.yaml"))["fitting"]
            await client("Export", fitting=fitting_id, quality="preview")

    async with start_server() as server, connect_to_server(server.url, server.token) as tools:
        acknowledged: dict[str, StepResults] = {}
        await simulate_skirt_steps(tools, DEFAULT_HEIGHT_CM, 7, acknowledged)
        (polled_fitting_id,) = acknowledged
        async with anyio.create_task_group() as task_group:
            for height_cm in CONCURRENT_HEIGHTS_CM:
                task_group.start_soon(run_client, server, height_cm)
            while len(concurrent_results) < len(CONCURRENT_HEIGHTS_CM):
                start_time = time.perf_counter()
                await tools("Status", fitting=polled_fitting_id)
                latencies_ms.append(1000 * (time.perf_counter() - start_time))
                await anyio.sleep(STATUS_INTERVAL_SECONDS)
        identical_count = 0
        for height_cm, results in concurrent_results.items():
            if await simulate_skirt_steps(tools, height_cm, step_count, {}) == results:
                identical_count += 1
    client_count = len(CONCURRENT_HEIGHTS_CM)
    print(f"{client_count} clients at once: {identical_count} get what they get alone.")
    percentiles = np.percentile(latencies_ms, (50, 95, 100)).round()
    print("  Status, median, 95th percentile and worst ms:", percentiles)


async def measure_cancellation() -> None:
    """Print how long the worker of a long animation takes to exit after Cancel."""

    async def run_animation(tools: ToolClient, fitting_id: str) -> None:
        with contextlib.suppress(RuntimeError):  # The call fails once it is cancelled.
            await tools("Animate", fitting=fitting_id, seconds=20)

    async with start_server() as server, connect_to_server(server.url, server.token) as tools:
        fitting_id = (await tools("Open", design=EXAMPLES_DIRECTORY / "outfit.json"))["fitting"]
        async with anyio.create_task_group() as task_group:
            task_group.start_soon(run_animation, tools, fitting_id)
            await anyio.sleep(CANCEL_DELAY_SECONDS)
            busy_worker = max(server.process.children(), key=lambda child: child.cpu_times().user)
            start_time = time.perf_counter()
            (job,) = (await tools("Status", fitting=fitting_id))["jobs"]
            await tools("Cancel", job=job["job"])
        busy_worker.wait(10)
        print(f"Cancel: the busy worker was gone after {time.perf_counter() - start_time:.2f} s.")


async def measure_memory_growth(simulation_count: int) -> None:
    """Print the memory of the server and its workers when warm, and after `simulation_count`."""
    client_count = 2
    step_count = 5
    async with start_server() as server, connect_to_server(server.url, server.token) as tools:
        completed_count = 0
        for checkpoint in (WARM_UP_SIMULATION_COUNT, simulation_count):
            while completed_count < checkpoint:
                batch_index = completed_count // (client_count * step_count)
                async with anyio.create_task_group() as task_group:
                    for offset in range(client_count):
                        height_cm = 150 + (batch_index + offset) % 40
                        task_group.start_soon(
                            simulate_skirt_steps, tools, height_cm, step_count, {}
                        )
                completed_count += client_count * step_count
            processes = (server.process, *server.process.children())
            used_mb = sum(process.memory_info().rss for process in processes) / 1e6
            print(
                f"After {completed_count} simulations, "
                f"the server and its workers hold {used_mb:.0f} MB."
            )


def _build_oversized_files() -> dict[str, bytes]:
    """Return a 400-megapixel image, YAML that expands 9**12 times, and deeply nested JSON."""
    image_file = io.BytesIO()
    Image.new("1", (20_000, 20_000)).save(image_file, "PNG")
    yaml_text = "a0: &a0 [x]\n"
    for level in range(12):
        aliases = f"*a{level}," * 9
        yaml_text += f"a{level + 1}: &a{level + 1} [{aliases}]\n"
    return {"a.png": image_file.getvalue(), "a.yaml": yaml_text.encode(), "a.json": b"[" * 10**6}


def _read_peak_memory_mb(process: psutil.Process) -> float:
    status_lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    peak_line = next(line for line in status_lines if line.startswith("VmHWM"))
    return int(peak_line.split()[1]) / KIB_PER_MB


async def measure_oversized_inputs() -> None:
    """Print the time and the memory that the server takes to refuse each oversized file."""
    files = _build_oversized_files()
    async with start_server() as server, connect_to_server(server.url, server.token) as tools:
        await tools("List")
        initial_mb = server.process.memory_info().rss / 1e6
        for name, data in files.items():
            start_time = time.perf_counter()
            try:
                upload = await tools("Upload", name=name, data=base64.b64encode(data))
                await tools("Open", design=upload["path"])
            except InputError as error:
                print(f"Refused in {time.perf_counter() - start_time:.2f} s: {error}")
        growth_mb = _read_peak_memory_mb(server.process) - initial_mb
        print(f"  Memory rose by at most {growth_mb:.0f} MB.")


def measure_interrupt_recovery(output_directory: Path) -> None:
    """Send SIGINT to `dressagent run`. Print the processes left, and whether a rerun resumes."""
    photo = EXAMPLES_DIRECTORY / "outfit.jpg"
    command = [sys.executable, "-m", "orchestrator", "run", str(photo), "-o", str(output_directory)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        next(line for line in process.stdout if "step 1" in line)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
    time.sleep(1)
    running_count = sum(
        child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in descendants
    )
    rerun_output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    print(f"Ctrl-C: {running_count} of {len(descendants)} processes were left after a second.")
    print(f"  The next run carried on: {'step 0' not in rerun_output}.")


def main(kills: int = 50, simulations: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as data_directory:
        os.environ["DRESSAGENT_HOME"] = data_directory
        measure_interrupt_recovery(Path(data_directory, "out"))
        anyio.run(measure_oversized_inputs)
        anyio.run(measure_cancellation)
        anyio.run(measure_concurrent_clients)
        anyio.run(measure_memory_growth, simulations)
        step_count = anyio.run(check_kill_recovery, kills)
        print(f"{kills} kills: all {step_count} acknowledged steps were kept.")


if __name__ == "__main__":
    typer.run(main)
