"""An agent's process: `python -m orchestrator.agents ROLE`. It exits when stdin closes."""

import io
import sys
import time
from typing import cast

from schemas.runtime.process_lifecycle import (
    exit_immediately,
    handle_stop_signals,
    suspend_garbage_collection,
    watch_stdin,
)

SERVER_LOSS_DELAY_SECONDS = 3


def main() -> None:
    """Install the signal handlers before any slow import, so that a signal prints no traceback."""
    handle_stop_signals(lambda _: exit_immediately())
    sys.stdin = io.TextIOWrapper(watch_stdin())
    with suspend_garbage_collection():
        import anyio

        from orchestrator.agents.stdio_server import serve_agent
        from orchestrator.connection.client import ProcessLostError
        from schemas.protocol import Role

    try:
        anyio.run(serve_agent, cast(Role, sys.argv[1]))
    except* ProcessLostError:
        # The command detects a lost server too. If this process exited first, the command would
        # report the agent as the cause.
        time.sleep(SERVER_LOSS_DELAY_SECONDS)
    except* BrokenPipeError:  # The command has exited.
        pass
    exit_immediately()


if __name__ == "__main__":
    main()
