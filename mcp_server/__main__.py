"""The entry point of `dressagent-server`."""

from schemas.runtime.process_lifecycle import exit_immediately, handle_stop_signals


def main() -> None:
    """Install the signal handlers before any slow import, so that a signal prints no traceback."""
    handle_stop_signals(lambda _: exit_immediately())
    from mcp_server import cli

    cli.main()


if __name__ == "__main__":
    main()
