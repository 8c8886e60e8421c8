"""The Orchestrator: it takes a photo through planning and each layer's refinement to an export."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.agent_pool import AgentPool
from orchestrator.connection.client import ToolClient
from orchestrator.connection.tool_options import ExportOptions, OpenOptions
from orchestrator.connection.typed_client import FittingClient
from orchestrator.progress import ProgressReporter
from orchestrator.settings import Settings
from orchestrator.step_policy import Action, StepPolicy
from schemas.base import InputError
from schemas.history import StepSummary
from schemas.results.export import ExportResult
from schemas.storage.manifest import compute_file_digest

# The typical fraction of a run's time that has passed after planning, and after the last layer.
PLANNED_PROGRESS = 0.3
FITTED_PROGRESS = 0.75
MAX_PRINTED_NOTE_LENGTH = 80


@dataclass(frozen=True)
class RecoveryOptions:
    """The options of `dressagent run` that apply to each photo, other than the `Settings`."""

    open_options: OpenOptions
    export_options: ExportOptions
    back_photo: Path | None = None
    only: Sequence[str] = ()  # the names of the garments to recover; all of them if empty


async def recover_outfit(
    tools: ToolClient,
    agents: AgentPool,
    options: RecoveryOptions,
    photo: Path,
    output_directory: Path,
    report_progress: ProgressReporter,
) -> ExportResult:
    """Recover the outfit in `photo`, and export it to `output_directory`.

    An interrupted run with the same inputs is resumed from its last step.
    """
    settings = agents.settings
    report_progress("Reading the photo", 0)
    resume_key = compute_resume_key(output_directory, options.back_photo, options.only, settings)
    fitting = await FittingClient.open_photo(tools, photo, options.open_options, resume_key)
    await agents.call_agent("planner", fitting.id, back_photo=options.back_photo, only=options.only)

    policy = StepPolicy(settings)
    status = await fitting.get_status()
    while status.layer is not None:
        report_progress(
            f"Layer {status.layer + 1}: {' and '.join(status.garments)}",
            PLANNED_PROGRESS
            + (FITTED_PROGRESS - PLANNED_PROGRESS) * len(status.finished) / status.layers,
        )
        if not status.steps:
            await agents.call_agent("reader", fitting.id)
        await refine_layer(fitting, agents, policy, report_progress)
        status = await fitting.get_status()

    if settings.ablations.aligns_pose and not status.aligned:
        report_progress("Fitting the pose to the clothes", FITTED_PROGRESS)
        await fitting.align_pose()
    report_progress("Draping and texturing the finished outfit", FITTED_PROGRESS)
    return await fitting.export_files(output_directory, options.export_options)


def compute_resume_key(
    output_directory: Path, back_photo: Path | None, only: Sequence[str], settings: Settings
) -> str:
    """Return Open's `resume` text: the inputs of a run that Open's other arguments leave out.

    The agents' models are not among them, so a run can continue with another model or with none.
    """
    return json.dumps(
        [
            str(output_directory),
            _hash_photo(back_photo) if back_photo else None,
            sorted({name.casefold() for name in only}),
            settings.image_model,
            sorted(settings.ablations.disabled),
        ]
    )


def _hash_photo(path: Path) -> str:
    if not path.is_file():  # Opening a named pipe would block.
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        return compute_file_digest(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from None


async def refine_layer(
    fitting: FittingClient, agents: AgentPool, policy: StepPolicy, report_progress: ProgressReporter
) -> None:
    """Have each step critiqued and then do what `policy` chooses, until it finishes the layer."""
    runs_critic = policy.ablations.runs_critic
    was_critic_asked = False  # whether the previous action was a question to the Critic
    is_tailor_done = False
    while True:
        status = await fitting.get_status()
        step = next(step for step in status.steps if step.step == status.current)
        if not was_critic_asked and not is_tailor_done:
            report_progress(_describe_step(step))
        if runs_critic and not step.judged:
            await agents.call_agent("critic", fitting.id)
            status = await fitting.get_status()

        decision = await policy.choose_action(
            fitting,
            status,
            is_tailor_done=is_tailor_done,
            may_ask_critic=runs_critic and not was_critic_asked,
        )
        if decision.action is Action.FINISH:
            await fitting.finish_layer(decision.step, decision.note)
            report_progress(f"  kept step {decision.step}")
            return
        if decision.step != status.current:
            await fitting.roll_back_to_step(decision.step, decision.note)
        was_critic_asked = decision.action is Action.CRITIC
        if was_critic_asked:
            await agents.call_agent("critic", fitting.id, decision.note)
        else:
            result = await agents.call_agent("tailor", fitting.id, decision.note)
            is_tailor_done = result.new_step is None


def _describe_step(step: StepSummary) -> str:
    """Return the progress line for `step`."""
    note = " ".join(step.note.split())[:MAX_PRINTED_NOTE_LENGTH]
    validity = "" if step.valid else ", not valid"
    return f"  step {step.step}, {note}: overlap {step.overlap:.2f}{validity}"
