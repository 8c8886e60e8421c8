"""`dressagent doctor`: a table of the server's capabilities and this process's API keys."""

from rich.table import Table
from rich.text import Text

from orchestrator.commands.console import EXIT_SUCCESS, output_console
from orchestrator.connection.client import ToolClient
from orchestrator.connection.typed_client import check_server
from schemas.results.lifecycle import CheckResult
from schemas.runtime.api_keys import PROVIDER_KEY_VARIABLES, has_key


async def print_diagnostics(tools: ToolClient) -> int:
    """Print the table, and return the exit status."""
    output_console.print(build_diagnostics_table(await check_server(tools)), soft_wrap=False)
    return EXIT_SUCCESS


def build_diagnostics_table(result: CheckResult) -> Table:
    """Tabulate `result`, and whether each provider's key is set. No key is shown or sent."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    versions = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    table.add_row("Versions", versions)
    device = f"{result.device} ({result.device_reason}), with {result.workers} workers"
    table.add_row("Device", Text(device))
    model = result.vision_model
    model_state = "downloaded" if model.downloaded else "the first run will download it (88 MB)"
    table.add_row("Vision model", f"{model.name}: {model_state}")
    for provider, variable in PROVIDER_KEY_VARIABLES.items():
        key_state = "set" if has_key(provider) else f"not set; only --model {provider}:ID needs it"
        table.add_row(variable, key_state)
    table.add_row("Store", f"{result.store}, with {result.fittings} fittings")
    return table
