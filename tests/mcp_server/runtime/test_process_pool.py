"""Worker processes that die, are cancelled, or raise."""

import os
import signal
import threading
import time
from functools import partial

import psutil
import pytest

from mcp_server.runtime.process_pool import ProcessPool, WorkerDiedError

TIMEOUT_SECONDS = 60  # It only detects a hang


@pytest.fixture
def pool():
    pool = ProcessPool("test", 1, int)
    yield pool
    pool.close()


def run_task(pool, function, *arguments):
    return pool.submit(partial(function, *arguments)).result(TIMEOUT_SECONDS)


def start_blocking_task(pool, marker):
    """Its first attempt creates `marker` and blocks. Any later attempt returns 7."""
    # A worker cannot import this module, so the task is an expression.
    source = "7 if marker.exists() else (marker.touch(), __import__('time').sleep(600))"
    future = pool.submit(partial(eval, source, {"marker": marker}))
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not marker.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return future


def test_idle_worker_that_is_killed_is_replaced(pool):
    first_pid = run_task(pool, os.getpid)
    os.kill(first_pid, signal.SIGKILL)
    assert run_task(pool, os.getpid) != first_pid


def test_task_whose_worker_is_killed_is_retried(pool, tmp_path):
    pid = run_task(pool, os.getpid)
    future = start_blocking_task(pool, tmp_path / "started")
    os.kill(pid, signal.SIGKILL)
    assert future.result(TIMEOUT_SECONDS) == 7


@pytest.mark.parametrize("status", [0, 3])
def test_task_that_always_kills_its_worker_fails_alone(pool, status):
    with pytest.raises(WorkerDiedError, match=rf"test worker process .* \(exit status {status}\)"):
        run_task(pool, os._exit, status)
    assert run_task(pool, abs, -1) == 1


def test_worker_that_cannot_start_fails_the_task():
    pool = ProcessPool("test", 1, partial(os._exit, 4))
    with pytest.raises(WorkerDiedError, match="exit status 4"):
        run_task(pool, abs, -1)
    pool.close()


def test_cancel_kills_busy_worker(pool, tmp_path):
    pid = run_task(pool, os.getpid)
    assert start_blocking_task(pool, tmp_path / "started").cancel()
    assert run_task(pool, os.getpid) != pid
    assert not psutil.pid_exists(pid)


def test_close_kills_busy_worker(pool, tmp_path):
    process = psutil.Process(run_task(pool, os.getpid))
    start_blocking_task(pool, tmp_path / "started")
    pool.close()
    assert not process.is_running()


def test_errors_and_output_leave_the_worker_usable(pool):
    pid = run_task(pool, os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        run_task(pool, int, "x")
    with pytest.raises(TypeError, match="pickle"):
        run_task(pool, threading.Lock)
    assert run_task(pool, os.write, 1, b"\n") == 1
    payload = os.urandom(1_000_000)
    assert run_task(pool, bytes, payload) == payload
    assert run_task(pool, os.getpid) == pid


def test_worker_reads_its_tasks_from_a_private_descriptor(pool):
    """On Windows, a pending read of descriptor 0 would deadlock the import of SciPy."""
    assert os.path.samestat(run_task(pool, os.fstat, 0), os.stat(os.devnull))  # noqa: PTH116
