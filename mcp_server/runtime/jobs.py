"""Tool calls that run in their own threads, so that a caller can wait again later, or cancel."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from schemas.base import InputError
from schemas.history import JobSummary
from schemas.protocol import Role

MAX_RUNNING_JOBS = 16  # for each user
MAX_UNCLAIMED_RESULTS = 64  # finished jobs that are kept for Wait, for each user


class Caller(NamedTuple):
    user: str
    role: Role


class JobCancelledError(Exception):
    """Raised in a job's thread after its caller has cancelled it."""


@dataclass
class Job:
    """One tool call. Its thread updates the progress fields, and the server reports them."""

    caller: Caller
    tool_name: str
    fitting_id: str | None
    id: str = field(default_factory=lambda: f"job-{secrets.token_hex(4)}")
    start_time: float = field(default_factory=time.monotonic)
    progress_message: str = "working"
    finished_task_count: int = 0  # in the worker processes
    cancel_event: threading.Event = field(default_factory=threading.Event)
    future: Future[Any] = field(default_factory=Future)

    def raise_if_cancelled(self) -> None:
        if self.cancel_event.is_set():
            raise JobCancelledError

    def start_thread(self, function: Callable[[], object]) -> None:
        """Call `function`, which must not raise, in a new thread. Its result goes to `future`."""
        threading.Thread(target=lambda: self.future.set_result(function()), daemon=True).start()

    @property
    def summary(self) -> JobSummary:
        progress = self.progress_message
        if self.finished_task_count:
            progress += f", {self.finished_task_count} parts done"
        seconds = round(time.monotonic() - self.start_time, 1)
        return JobSummary(job=self.id, tool=self.tool_name, seconds=seconds, progress=progress)


class JobRegistry:
    """The jobs that callers can wait for or cancel. Only the event loop adds and removes them."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}

    def admit_job(self, job: Job) -> None:
        """Register `job`, or raise `InputError` if its user has `MAX_RUNNING_JOBS` running.

        The user's oldest finished jobs beyond `MAX_UNCLAIMED_RESULTS` are removed.
        """
        user_jobs = self._list_user_jobs(job.caller.user)
        finished_jobs = [other for other in user_jobs if other.future.done()]
        if len(user_jobs) - len(finished_jobs) >= MAX_RUNNING_JOBS:
            raise InputError(
                f"You have {MAX_RUNNING_JOBS} calls running. Wait for one, or Cancel it."
            )
        for expired_job in finished_jobs[:-MAX_UNCLAIMED_RESULTS]:
            self.remove_job(expired_job)
        self._jobs[job.id] = job

    def remove_job(self, job: Job) -> None:
        self._jobs.pop(job.id, None)

    def list_accessible_jobs(self, caller: Caller) -> list[Job]:
        """Return the jobs of `caller`'s user and role. An orchestrator gets those of every role."""
        user_jobs = self._list_user_jobs(caller.user)
        if caller.role in ("orchestrator", "all"):
            return user_jobs
        return [job for job in user_jobs if job.caller.role == caller.role]

    def find_job(self, caller: Caller, job_id: str) -> Job:
        """Return the job `job_id` if `caller` may access it, or raise `InputError`."""
        for job in self.list_accessible_jobs(caller):
            if job.id == job_id:
                return job
        raise InputError(
            f"You have no job {job_id[:40]!r}. "
            "Jobs end with the server; Status shows what was kept."
        )

    def _list_user_jobs(self, user: str) -> list[Job]:
        jobs = list(self._jobs.values())  # The event loop may add one while a job's thread reads.
        return [job for job in jobs if job.caller.user == user]
