"""The entry point of `dressagent`."""

from orchestrator.commands.interrupts import exit_on_signal
from schemas.runtime.process_lifecycle import handle_stop_signals


def main() -> None:
    """Install the signal handlers before any slow import, so that a signal prints no traceback."""
    handle_stop_signals(exit_on_signal)
    from orchestrator.cli import app

    app(prog_name="dressagent")


if __name__ == "__main__":
    main()
