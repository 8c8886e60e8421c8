"""Run a job for each input file, with a progress bar and a summary of each export."""

from collections import Counter
from collections.abc import Awaitable, Callable, Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TimeElapsedColumn

from orchestrator.commands.console import (
    EXIT_FAILURE,
    EXIT_SUCCESS,
    error_console,
    get_exit_status,
    output_console,
)
from orchestrator.connection.client import ToolFailure
from orchestrator.progress import ProgressReporter
from schemas.base import InputError
from schemas.body import MEASUREMENT_LABELS
from schemas.results.export import DrapedGarmentSummary, ExportResult

# Its arguments are the input file, the output directory and the reporter.
type BatchJob = Callable[[Path, Path, ProgressReporter], Awaitable[ExportResult]]

FILE_DESCRIPTIONS = {
    "report.html": "to look at, in a browser",
    "outfit.glb": "the 3D outfit; also as .obj and .usdc",
    "outfit.json": "to edit, or to draft again for another body",
}


def assign_output_directories(inputs: Sequence[Path], output_directory: Path) -> dict[Path, Path]:
    """Return the directory of each distinct one of `inputs`.

    A single input gets `output_directory`. Otherwise each gets a subdirectory named after its stem,
    with its parent's name and then a number added until the name is unique in any letter case.
    """
    inputs = list(dict.fromkeys(inputs))
    if len(inputs) == 1:
        return {inputs[0]: output_directory}
    stem_counts = Counter(path.stem.casefold() for path in inputs)
    used_names: set[str] = set()
    directories: dict[Path, Path] = {}
    for path in inputs:
        is_unique = stem_counts[path.stem.casefold()] == 1
        base_name = path.stem if is_unique else f"{path.parent.name}-{path.stem}"
        name = base_name
        copy_number = 1
        while name.casefold() in used_names:
            copy_number += 1
            name = f"{base_name}-{copy_number}"
        used_names.add(name.casefold())
        directories[path] = output_directory / name
    return directories


async def run_batch(inputs: Sequence[Path], output_directory: Path, job: BatchJob) -> int:
    """Run `job` on each of `inputs`, even after one fails, and return the highest exit status."""
    exit_status = EXIT_SUCCESS
    directories = assign_output_directories(inputs, output_directory)
    for index, (path, directory) in enumerate(directories.items()):
        prefix = f"{path.name}: " if len(directories) > 1 else ""
        try:
            with show_progress(prefix, index, len(directories)) as report_progress:
                result = await job(path, directory, report_progress)
        except (InputError, ToolFailure) as error:
            error_console.print(prefix + str(error))
            exit_status = max(exit_status, get_exit_status(error))
            continue
        _print_summary(prefix, result)
        for name, garment in result.garments.items():
            if isinstance(garment, DrapedGarmentSummary) and garment.faults:
                faults = "; ".join(garment.faults)
                error_console.print(f"{prefix}The drape of {name} is not valid: {faults}.")
                exit_status = max(exit_status, EXIT_FAILURE)
    return exit_status


@contextmanager
def show_progress(
    prefix: str = "", finished_count: int = 0, total_count: int = 1
) -> Generator[ProgressReporter]:
    """Yield a reporter for the job that follows `finished_count` of `total_count` jobs.

    It prints each message after `prefix`. Only a terminal gets a bar. The bar of a single job
    pulses until a fraction is reported.
    """
    columns = SpinnerColumn(), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=output_console, transient=True, disable=not output_console.is_terminal
    ) as bar:
        initial_total = total_count if total_count > 1 else None
        task_id = bar.add_task("", total=initial_total, completed=finished_count)

        def report_progress(message: str, fraction: float | None = None) -> None:
            output_console.print(prefix + message, style="dim")
            if fraction is not None:
                bar.update(task_id, total=total_count, completed=finished_count + fraction)

        yield report_progress


def _print_summary(prefix: str, result: ExportResult) -> None:
    """Print the notices of `result`, and a table of its main files."""
    for notice in result.notices:
        output_console.print(prefix + notice, style="yellow")
    if result.estimated:
        estimated = _describe_measurements(result.estimated)
        output_console.print(f"{prefix}Estimated measurements: {estimated}.", style="yellow")
    output_console.print(
        f"{prefix}Wrote {', '.join(result.garments)} to {result.folder}", style="bold"
    )
    rows = [
        (garment.pattern, f"to print: {garment.pieces} pieces, {garment.cloth_metres:g} m of cloth")
        for garment in result.garments.values()
    ]
    rows += [row for row in FILE_DESCRIPTIONS.items() if row[0] in result.files]
    name_width = max((len(name) for name, _ in rows), default=0)
    for name, description in rows:
        output_console.print(f"  {name:{name_width}}  {description}")


def _describe_measurements(names: Sequence[str]) -> str:
    """Return the labels of those `names` that have one, and a count of the others."""
    labels = [label for name, label in MEASUREMENT_LABELS.items() if name in names]
    phrases = []
    if labels:
        phrases.append(", ".join(labels))
    if unlabeled_count := len(names) - len(labels):
        phrases.append(f"{unlabeled_count} finer ones")
    return " and ".join(phrases)
