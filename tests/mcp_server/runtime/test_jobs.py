"""Slow calls, concurrent callers, and failures that the server must survive."""

import errno
import json
import os
from functools import partial
from pathlib import Path

import anyio
import pytest
from mcp import Client

from mcp_server import server as server_module
from mcp_server.runtime import jobs
from mcp_server.runtime.jobs import Caller, Job, JobRegistry
from orchestrator.connection.client import ToolClient, ToolFailure
from schemas.base import InputError

pytestmark = pytest.mark.anyio
LENGTHEN_DRESS = [{"garment": "dress", "parameter": "flare-skirt.length", "value": 0.6}]
LENGTHEN_SKIRT = [{"garment": "skirt", "parameter": "pencil-skirt.length", "value": 0.5}]


@pytest.fixture
def open_skirt(opened, examples):
    """`opened` for a design that drapes faster than the default dress."""
    return partial(opened, design=examples / "skirt.yaml")


@pytest.fixture
def start_job(monkeypatch):
    """Return a function that calls a slow tool, and returns the id of its job."""
    monkeypatch.setattr(server_module, "INLINE_RESULT_TIMEOUT_SECONDS", 0.02)

    async def start_job(call, tool_name, **arguments):
        result = await call.client.call_tool(tool_name, {"fitting": call.id, **arguments})
        return json.loads(result.content[0].text)["job"]

    return start_job


async def test_running_job_is_listed_and_counts_against_limit(opened, start_job, monkeypatch):
    async with opened() as call:
        job_id = await start_job(call, "Animate", seconds=20)
        assert [job["job"] for job in (await call("Status"))["jobs"]] == [job_id]
        monkeypatch.setattr(jobs, "MAX_RUNNING_JOBS", 1)
        with pytest.raises(InputError, match="1 calls running"):
            await call("Draft")
        assert (await ToolClient(call.client)("Cancel", job=job_id))["stopped"]


async def test_cancelled_job_fails_and_writes_nothing(opened, start_job, tmp_path):
    async with opened() as call:
        tools = ToolClient(call.client)
        job_id = await start_job(call, "Animate", seconds=20, folder=str(tmp_path / "out"))
        assert (await tools("Cancel", job=job_id))["stopped"]
        with pytest.raises(ToolFailure, match="cancelled"):
            await tools("Wait", job=job_id)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
async def test_only_finished_job_spends_budget(opened, start_job):
    async with opened() as call:
        tools = ToolClient(call.client)
        await call("Answer")
        await tools("Cancel", job=await start_job(call, "Simulate", edits=LENGTHEN_DRESS))
        job_id = await start_job(call, "Simulate", edits=LENGTHEN_DRESS)
        report = await tools("Wait", job=job_id)
        assert (report["step"], report["budget"]) == (1, 5)
        assert not (await tools("Cancel", job=job_id))["stopped"]


async def test_waiting_caller_receives_progress(open_skirt, monkeypatch):
    monkeypatch.setattr(server_module, "PROGRESS_INTERVAL_SECONDS", 0.02)
    messages = []

    async def record_progress(progress, total, message):
        messages.append(message)

    async with open_skirt() as call:
        arguments = {"fitting": call.id, "quality": "preview"}
        await call.client.call_tool("Export", arguments, progress_callback=record_progress)
    assert any(message.startswith("draping") for message in messages)


@pytest.mark.parametrize(
    ("caller", "has_access"),
    [
        (Caller("one", "tailor"), True),
        (Caller("one", "orchestrator"), True),
        (Caller("one", "critic"), False),
        (Caller("two", "all"), False),
    ],
)
def test_job_is_accessible_to_its_role_and_its_users_orchestrator(caller, has_access):
    registry = JobRegistry()
    registry.admit_job(Job(Caller("one", "tailor"), "Match", None))
    assert bool(registry.list_accessible_jobs(caller)) == has_access


def test_dead_drape_worker_is_replaced(workers):
    job = Job(Caller("one", "all"), "Match", None)
    with pytest.raises(OSError, match=r"drape worker process ended unexpectedly \(exit status 3\)"):
        workers.map_tasks(job, os._exit, [3])
    assert workers.map_tasks(job, abs, [-1, -2, -3]) == [1, 2, 3]


@pytest.mark.slow
async def test_concurrent_calls_give_same_results_as_sequential_ones(server):
    async def drape_skirt(tools, height, reports):
        fitting_id = (await tools("Open", height=height))["fitting"]
        await tools("PlanLayers", fitting=fitting_id, garments=[{"name": "a", "kind": "skirt"}])
        reports[height] = await tools("Answer", fitting=fitting_id)

    heights = (150, 160, 170, 180)
    concurrent_reports = {}
    sequential_reports = {}
    async with Client(server()) as client:
        async with anyio.create_task_group() as group:
            for height in heights:
                group.start_soon(drape_skirt, ToolClient(client), height, concurrent_reports)
        for height in heights:
            await drape_skirt(ToolClient(client), height, sequential_reports)
    assert concurrent_reports == sequential_reports
    assert sequential_reports[150] != sequential_reports[180]


@pytest.mark.slow
async def test_full_disk_gives_error_and_changes_no_file(open_skirt, monkeypatch, tmp_path):
    remaining_write_count = 0

    def read_files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()}

    def sync_until_full(_):
        nonlocal remaining_write_count
        if not remaining_write_count:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        remaining_write_count -= 1

    async with open_skirt() as call:
        await call("Answer")
        await call("Export", folder=tmp_path / "out", quality="patterns")
        await call("Simulate", edits=LENGTHEN_SKIRT)
        expected_files = read_files()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync_until_full)
            with pytest.raises(ToolFailure, match="No space"):
                await call("Simulate", edits=[])
            assert read_files() == expected_files

            remaining_write_count = 2
            with pytest.raises(ToolFailure, match="No space"):
                await call("Export", folder=tmp_path / "out", quality="patterns")
            assert remaining_write_count == 0
            assert read_files() == expected_files
        assert (await call("Simulate", edits=[]))["step"] == 2


@pytest.mark.slow
async def test_interrupted_export_can_be_repeated(open_skirt, monkeypatch, tmp_path):
    original_replace = Path.replace
    directory = tmp_path / "out"

    def replace_until_svg(self, target):
        if target.suffix == ".svg":
            raise OSError("killed")
        return original_replace(self, target)

    async with open_skirt() as call:
        await call("Answer")
        await call("Export", folder=directory, quality="patterns")
        await call("Simulate", edits=LENGTHEN_SKIRT)
        with monkeypatch.context() as patch, pytest.raises(ToolFailure):
            patch.setattr(Path, "replace", replace_until_svg)
            await call("Export", folder=directory, quality="patterns")
        await call("SetBody", height=190)
        await call("Export", folder=directory, quality="patterns")
    assert json.loads((directory / "outfit.json").read_text())["body"]["height"] == 190


async def test_open_resumes_fitting_until_it_is_exported(opened, examples):
    arguments = {"design": examples / "dress.yaml", "resume": "out"}
    async with opened(**arguments) as first:
        async with opened(**arguments) as second:
            assert second.id == first.id
        for change in ({"height": 160}, {"resume": "elsewhere"}):
            async with opened(**arguments | change) as second:
                assert second.id != first.id
        await first("Export", quality="patterns")
    async with opened(**arguments) as second:
        assert second.id != first.id
