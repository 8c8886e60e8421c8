"""Export: writing a fitting's output directory."""

from typing import Annotated

from pydantic import Field

from mcp_server.services.export import ExportQuality, write_export
from mcp_server.storage.store import REPORT_FILE
from mcp_server.tools.arguments import FittingId, OutputDirectoryName
from mcp_server.tools.context import ToolContext
from schemas.cutting_options import CuttingOptions
from schemas.protocol import EXPORT_URI_PREFIX
from schemas.results.export import ExportResult

LengthArgument = str | float | None  # centimetres, or text with a unit


def export_fitting(
    context: ToolContext,
    fitting: FittingId,
    folder: OutputDirectoryName = None,
    quality: Annotated[ExportQuality, Field(description="patterns drapes nothing.")] = "final",
    allowance: Annotated[LengthArgument, Field(description="For seams. By default 1.5cm.")] = None,
    hem: Annotated[
        LengthArgument, Field(description="The allowance for hems. By default 3cm.")
    ] = None,
    cloth_width: Annotated[LengthArgument, Field(description="By default 140cm.")] = None,
) -> ExportResult:
    """Drape the current program afresh and texture it. Write its patterns to print, its 3D files,
    and report.html. `guessed` lists what the user should be told. A different earlier result in
    the folder moves to previous/, and a notice says so.
    """
    cutting = CuttingOptions.from_user_input(allowance=allowance, hem=hem, cloth_width=cloth_width)
    with context.store.edit_fitting(fitting) as record:
        output_directory = context.resolve_output_directory(record, folder)
        result = write_export(context, record, output_directory, quality, cutting)
    base_uri = f"{EXPORT_URI_PREFIX}{fitting}/"
    uris = {
        "resources": None if folder else base_uri,
        "report": base_uri + REPORT_FILE if REPORT_FILE in result.files else None,
    }
    return result.model_copy(update=uris)
