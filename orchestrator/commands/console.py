"""The commands' output streams and exit statuses."""

from rich.console import Console

from orchestrator.connection.client import ProcessLostError, ToolFailure, create_server_error
from schemas.base import InputError

EXIT_SUCCESS = 0
EXIT_FAILURE = 1
EXIT_BAD_INPUT = 2

output_console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
error_console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def get_exit_status(error: BaseException) -> int:
    return EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_FAILURE


def report_error(error: BaseException) -> int:
    """Print `error` on one line, and return its exit status.

    An error that is not one of DressAgent's own is reported as a failed connection to the server.
    """
    if not isinstance(error, InputError | ToolFailure | ProcessLostError):
        error = create_server_error(error)
    error_console.print(str(error))
    return get_exit_status(error)
