"""The server's worker processes: one on each core for drapes, and one for the vision networks.

The process of a cancelled task is killed. A process that dies is replaced, and its task is retried.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from mcp_server.runtime.jobs import Job
from mcp_server.runtime.process_pool import ProcessPool
from schemas.runtime.process_lifecycle import suspend_garbage_collection

if TYPE_CHECKING:  # The handshake must not wait for these imports.
    from PIL.Image import Image

    from vision_core.models.pipeline import PerceptionPipeline
    from vision_core.perception.result import PerceptionResult

MAX_WORKER_COUNT = 8
CANCELLATION_POLL_SECONDS = 0.05


class WorkerPool:
    """Runs the tasks of jobs in worker processes, which start on demand.

    With `is_short_lived`, the server lasts for one command. Starting the drape workers then costs
    more than it saves on a single task, so tasks run in the calling thread until the workers start.
    """

    def __init__(self, is_short_lived: bool = False) -> None:
        self.worker_count = min(os.process_cpu_count() or 1, MAX_WORKER_COUNT)
        self._drape_pool = ProcessPool("drape", self.worker_count, _initialize_drape_worker)
        self._vision_pool = ProcessPool("vision", 1, _initialize_vision_worker)
        self._runs_inline = is_short_lived

    def start_drape_workers(self) -> None:
        self._runs_inline = False
        self._drape_pool.start()

    def start_vision_worker(self) -> None:
        """Start the vision worker ahead of its first task, since its imports take the longest."""
        self._vision_pool.start()

    def map_tasks[Item, Result](
        self, job: Job, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """Return `function` of each of `items`, in order. Several items start the drape workers."""
        items = list(items)
        if self._runs_inline and len(items) == 1:
            return [function(items[0])]
        self._runs_inline = False
        wait_for_results = self.submit_tasks(job, [partial(function, item) for item in items])
        return wait_for_results()

    def submit_tasks[Result](
        self, job: Job, tasks: Sequence[Callable[[], Result]]
    ) -> Callable[[], list[Result]]:
        """Start `tasks`, and return a function that waits for their results, in order.

        If tasks still run inline, they have all finished when this returns.
        """
        job.raise_if_cancelled()
        if self._runs_inline:
            results = [task() for task in tasks]
            return lambda: results
        futures = [self._drape_pool.submit(task) for task in tasks]
        return lambda: _gather_results(job, futures)

    def perceive_photo(self, job: Job, photo: Image) -> PerceptionResult:
        """Run the vision networks on `photo` in the vision worker."""
        job.raise_if_cancelled()
        future = self._vision_pool.submit(partial(_run_perception, photo))
        return _gather_results(job, [future])[0]

    def close(self) -> None:
        self._drape_pool.close()
        self._vision_pool.close()


def _gather_results[Result](job: Job, futures: Sequence[Future[Result]]) -> list[Result]:
    """Return the results of `futures`. Cancel the rest if one raises or `job` is cancelled."""
    try:
        pending = set(futures)
        while pending:
            finished, pending = wait(pending, CANCELLATION_POLL_SECONDS, FIRST_EXCEPTION)
            job.raise_if_cancelled()
            for future in finished:
                future.result()  # It raises the task's exception, if any.
            job.finished_task_count += len(finished)
        return [future.result() for future in futures]
    finally:
        for future in reversed(futures):  # Queued ones first, so that no freed worker takes one.
            future.cancel()


def _run_perception(photo: Image) -> PerceptionResult:
    return _load_perception_pipeline().analyze_photo(photo)


@cache
def _load_perception_pipeline() -> PerceptionPipeline:
    from vision_core.models.pipeline import PerceptionPipeline

    return PerceptionPipeline()


def _initialize_vision_worker() -> None:
    with suspend_garbage_collection():
        import_module("vision_core.models.pipeline")


def _initialize_drape_worker() -> None:
    with suspend_garbage_collection():
        import_module("sim_core.wearing")
    threadpool_limits(1)  # Each core already has a process.
