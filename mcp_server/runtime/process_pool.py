"""A process pool that survives the death of any worker at any time.

Each worker has its own pipes and shares no lock. A pool with a shared queue breaks or deadlocks if
a worker is killed while it is idle or while it holds the queue's lock.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from schemas.runtime.process_lifecycle import NEW_PROCESS_GROUP, describe_exit_status

MAX_ATTEMPTS = 2  # for a task whose worker dies
KILL_TIMEOUT_SECONDS = 1.0

type Task[Result] = Callable[[], Result]  # It must be picklable.


class WorkerDiedError(ChildProcessError):
    """A worker process exited before it returned a result."""


class WorkerProcess:
    """One process, which is started on demand. Only `kill` and `close` are thread-safe."""

    def __init__(self, name: str, initializer: Task[object]) -> None:
        self._name = name
        self._initializer = initializer
        self._process: subprocess.Popen[bytes] | None = None
        self.is_closed = False

    def ensure_started(self) -> None:
        """Start a process and run the initializer in it, unless a process is already running."""
        if self._process:
            if self._process.poll() is None:
                return
            self._release_process()
        self._process = subprocess.Popen[bytes](
            [sys.executable, "-P", "-m", "mcp_server.runtime.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            **NEW_PROCESS_GROUP,
        )
        if self.is_closed:  # `close` ran before `_process` was assigned.
            self.kill()
        try:
            self.run_task(self._initializer)
        except Exception:
            self.kill()
            raise

    def run_task[Result](self, task: Task[Result]) -> Result:
        """Return the result of `task`, or raise its exception or `WorkerDiedError`."""
        request = pickle.dumps(task)
        assert self._process and self._process.stdin and self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            response = pickle.load(self._process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            exit_status = describe_exit_status(self._release_process())
            raise WorkerDiedError(
                f"The {self._name} worker process ended unexpectedly ({exit_status}). "
                "Check that there is enough free memory, and try again."
            ) from None
        result, error = pickle.loads(response)
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        if process := self._process:
            process.kill()
            with suppress(subprocess.TimeoutExpired):
                process.wait(KILL_TIMEOUT_SECONDS)

    def close(self) -> None:
        self.is_closed = True
        self.kill()

    def _release_process(self) -> int:
        """Close the pipes of a process that has failed, and return its exit status."""
        process = self._process
        assert process
        with suppress(OSError), process:  # Closing stdin flushes it, which can fail.
            process.kill()
        self._process = None
        return process.wait()


class ProcessPool:
    """Processes start with the first task. Cancelling a running task's future kills its process."""

    def __init__(self, name: str, size: int, initializer: Task[object]) -> None:
        self._workers = [WorkerProcess(name, initializer) for _ in range(size)]
        self._queue: SimpleQueue[tuple[Task[Any], Future[Any]] | None] = SimpleQueue()
        self._start_once = threading.Lock()

    def start(self) -> None:
        if self._start_once.acquire(blocking=False):
            for worker in self._workers:
                threading.Thread(target=self._feed_worker, args=[worker], daemon=True).start()

    def submit[Result](self, task: Task[Result]) -> Future[Result]:
        self.start()
        future: Future[Result] = Future()
        self._queue.put((task, future))
        return future

    def close(self) -> None:
        """Kill the workers, and leave pending futures unresolved. Safe in a signal handler."""
        for worker in self._workers:
            worker.close()
            self._queue.put(None)

    def _feed_worker(self, worker: WorkerProcess) -> None:
        """Run tasks from the queue in `worker` until it is closed."""
        while not worker.is_closed:
            with suppress(Exception):  # The next task starts it again, and reports any error.
                worker.ensure_started()
            if item := self._queue.get():
                _resolve_future(worker, *item)
            del item  # An idle thread must not retain a task or its result.


def _resolve_future[Result](
    worker: WorkerProcess, task: Task[Result], future: Future[Result]
) -> None:
    """Run `task` in `worker`, again if the worker dies, and set its outcome on `future`.

    The future stays in the pending state while `task` runs, so that it can be cancelled.
    """
    if future.cancelled():
        return
    is_running = True

    def kill_if_cancelled(_: Future[Result]) -> None:
        if is_running and future.cancelled():
            worker.kill()

    future.add_done_callback(kill_if_cancelled)
    with suppress(InvalidStateError):  # The future was cancelled.
        for attempt in range(1, MAX_ATTEMPTS + 1):
            if worker.is_closed or future.cancelled():
                break
            try:
                worker.ensure_started()
                result = worker.run_task(task)
            except Exception as error:
                should_retry = isinstance(error, WorkerDiedError) and attempt < MAX_ATTEMPTS
                if should_retry or worker.is_closed:
                    continue
                future.set_exception(error)
            else:
                future.set_result(result)
            break
    is_running = False
