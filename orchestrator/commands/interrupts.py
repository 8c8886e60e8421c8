"""How a command responds to SIGINT and SIGTERM."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import NoReturn

from schemas.runtime.process_lifecycle import STOP_SIGNALS, handle_stop_signals

CLEANUP_TIMEOUT_SECONDS = 2.5  # seconds
SHOW_CURSOR = b"\x1b[?25h"  # A progress bar hides the cursor.


def exit_on_signal(signal_number: int) -> NoReturn:
    """Exit at once with the shell's status for a signal. Child processes exit when stdin closes."""
    if sys.stdout and sys.stdout.isatty():
        os.write(1, SHOW_CURSOR)
    os._exit(128 + signal_number)


@contextmanager
def cancel_on_signal(cancel: Callable[[], object]) -> Generator[None]:
    """On a signal, call `cancel`, and exit when the block ends or after `CLEANUP_TIMEOUT`."""
    received: list[int] = []

    def handle_signal(signal_number: int) -> None:
        if received:
            exit_on_signal(signal_number)
        received.append(signal_number)
        threading.Timer(CLEANUP_TIMEOUT_SECONDS, exit_on_signal, [signal_number]).start()
        cancel()

    previous_handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    handle_stop_signals(handle_signal)
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
        if received:
            exit_on_signal(received[0])
