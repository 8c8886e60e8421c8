"""`dressagent draft`, `drape` and `animate`. Each function returns the exit status."""

from collections.abc import Sequence
from pathlib import Path

from orchestrator.commands.batch import run_batch, show_progress
from orchestrator.commands.console import EXIT_SUCCESS, output_console
from orchestrator.connection.client import ToolClient
from orchestrator.connection.tool_options import ExportOptions, OpenOptions
from orchestrator.connection.typed_client import FittingClient
from orchestrator.progress import ProgressReporter
from schemas.results.export import ExportResult


async def export_designs(
    tools: ToolClient,
    designs: Sequence[Path],
    output_directory: Path,
    open_options: OpenOptions,
    export_options: ExportOptions,
) -> int:
    """Export each of `designs` through a fitting that is deleted afterwards."""

    async def export_design(design: Path, directory: Path, _: ProgressReporter) -> ExportResult:
        async with FittingClient.open_design(tools, design, open_options) as fitting:
            return await fitting.export_files(directory, export_options)

    return await run_batch(designs, output_directory, export_design)


async def export_animation(
    tools: ToolClient, directory: Path, motion: str | Path, seconds: float | None
) -> int:
    """Add an animation of the outfit.json in `directory` to that directory."""
    async with FittingClient.open_design(
        tools, directory / "outfit.json", OpenOptions()
    ) as fitting:
        with show_progress():
            result = await fitting.animate_outfit(directory, motion, seconds)
    for notice in result.notices:
        output_console.print(notice, style="yellow")
    output_console.print(
        f"Wrote {result.seconds:g} s as animation.glb, .usdc and .gif to {directory}", style="bold"
    )
    return EXIT_SUCCESS
