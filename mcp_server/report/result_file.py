"""result.json: an export's summary, and the record of the run that led to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib.metadata import version

from garment_core.files import encode_json
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.notices import list_notices
from schemas.history import TranscriptTurn
from schemas.metrics import Quality
from schemas.results.export import ExportSummary

VERSIONED_PACKAGES = ("dressagent", "warp-lang", "numpy")


def encode_result_file(fitting: Fitting, summary: ExportSummary, quality: Quality) -> bytes:
    history = fitting.history
    run_log = fitting.run_log
    wearer = fitting.wearer_figure
    final_scores = []
    for step_number in history.final_steps.values():
        if critique := history.steps[step_number].critique:
            final_scores += [scores.model_dump() for scores in critique.scores]
    record = {
        "notices": list_notices(fitting),
        "height_cm": wearer.height,
        "height_assumed": wearer.height_assumed,
        "estimated": wearer.estimated_names,
        "plan": fitting.plan.model_dump() if fitting.outfit else None,
        "scores": final_scores,
        "steps": [step.model_dump() for step in history.steps],
        "log": run_log.decisions,
        "quality": quality,
        "seconds": run_log.seconds,
        "versions": {package: version(package) for package in VERSIONED_PACKAGES},
        "seed": fitting.seed,
        "views": {name: {"generated": view.is_generated} for name, view in fitting.views.items()},
        "tokens": _count_tokens_by_agent(run_log.transcript),
        "transcript": [turn.model_dump(exclude_defaults=True) for turn in run_log.transcript],
    }
    return encode_json(summary.model_dump() | record)


def _count_tokens_by_agent(transcript: Iterable[TranscriptTurn]) -> dict[str, dict[str, int]]:
    """Return the totals of tokens and of calls for each agent that used a model."""
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for turn in transcript:
        if turn.model:
            totals[turn.agent].update(
                input_tokens=turn.input_tokens,
                cached_tokens=turn.cached_tokens,
                output_tokens=turn.output_tokens,
                calls=1,
            )
    return {agent: dict(counts) for agent, counts in totals.items()}
