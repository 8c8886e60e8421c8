"""`dressagent run` on this machine: recover the outfit in each photo."""

from collections.abc import Sequence
from pathlib import Path

from orchestrator.agent_pool import start_agent_pool
from orchestrator.commands.batch import run_batch
from orchestrator.commands.run_lock import lock_run
from orchestrator.connection.client import ToolClient
from orchestrator.connection.local_server import Endpoint
from orchestrator.pipeline import RecoveryOptions, recover_outfit
from orchestrator.progress import ProgressReporter
from orchestrator.settings import Settings
from schemas.results.export import ExportResult


async def recover_photos(
    tools: ToolClient,
    endpoint: Endpoint,
    photos: Sequence[Path],
    output_directory: Path,
    options: RecoveryOptions,
    settings: Settings,
) -> int:
    """Recover the outfit in each of `photos` with one set of agents. Return the exit status."""
    async with start_agent_pool(endpoint, settings) as agents:

        async def recover_photo(
            photo: Path, directory: Path, report_progress: ProgressReporter
        ) -> ExportResult:
            with lock_run(directory):
                return await recover_outfit(
                    tools, agents, options, photo, directory, report_progress
                )

        return await run_batch(photos, output_directory, recover_photo)
