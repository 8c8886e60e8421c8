"""Status, Wait and Cancel: the state of a fitting, and the calls that are still running."""

from concurrent import futures
from typing import Annotated

from pydantic import Field

from mcp_server.runtime.jobs import Job
from mcp_server.services.step_reports import build_status
from mcp_server.tools.arguments import FittingId
from mcp_server.tools.context import ToolContext
from schemas.history import FittingStatus
from schemas.results.lifecycle import CancelResult

CANCEL_TIMEOUT_SECONDS = 2
JobId = Annotated[str, Field(description="From a call that was still running, or from Status.")]


def get_status(context: ToolContext, fitting: FittingId) -> FittingStatus:
    """The open layer, its budget, its steps with each one's measured effect, your running jobs,
    and what to call next.
    """
    running_jobs = tuple(
        job.summary
        for job in context.jobs.list_accessible_jobs(context.job.caller)
        if job.fitting_id == fitting and not job.future.done()
    )
    return build_status(context.store.load_fitting(fitting), running_jobs)


def wait_for_job(context: ToolContext, job: JobId) -> Job:
    """Give a job's result, as its own tool would. If that takes 40 s more, call this again."""
    return context.jobs.find_job(context.job.caller, job)


def cancel_job(context: ToolContext, job: JobId) -> CancelResult:
    """Stop a job. Unless it had already finished, it changes nothing and spends no budget."""
    target_job = context.jobs.find_job(context.job.caller, job)
    target_job.cancel_event.set()
    has_ended = bool(futures.wait([target_job.future], CANCEL_TIMEOUT_SECONDS).done)
    return CancelResult(job=job, stopped=not has_ended or target_job.future.result().is_error)
