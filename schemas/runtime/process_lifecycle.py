"""Starting and stopping a process. Entry points import this first, so it imports little."""

import gc
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from io import BufferedReader
from typing import Any, NoReturn

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# `Popen` arguments that keep the terminal's Ctrl-C from a child process, on POSIX and on Windows.
NEW_PROCESS_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


@contextmanager
def suspend_garbage_collection() -> Generator[None]:
    """Disable the garbage collector inside the block, then call `gc.freeze()` and enable it.

    Use this around large imports: their objects live until exit, so scanning them wastes time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def exit_immediately() -> NoReturn:
    """Exit with status 0. Normal finalization would join threads, or fail an import in progress."""
    os._exit(0)


def handle_stop_signals(handler: Callable[[int], object]) -> None:
    """Call `handler` with the signal number on SIGINT and SIGTERM."""
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, lambda number, _frame: handler(number))


def watch_stdin(on_eof: Callable[[], object] = exit_immediately) -> BufferedReader:
    """Return a stream of stdin's bytes, and call `on_eof` from a thread when the parent closes it.

    Call this before any other thread or child process starts. File descriptor 0 becomes the null
    device: on Windows, a pending read of it deadlocks the import of SciPy, whose DLL inspects it.
    """
    source = os.dup(0)
    with open(os.devnull, "rb") as null_device:  # noqa: PTH123
        os.dup2(null_device.fileno(), 0)
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        std_input_handle = -10
        null_handle = ctypes.c_void_p(msvcrt.get_osfhandle(0))
        ctypes.windll.kernel32.SetStdHandle(std_input_handle, null_handle)
    reader, writer = os.pipe()

    def copy_until_eof() -> None:
        try:
            while chunk := os.read(source, 65536):
                while chunk:
                    chunk = chunk[os.write(writer, chunk) :]
        finally:
            on_eof()

    threading.Thread(target=copy_until_eof, daemon=True).start()
    return open(reader, "rb", closefd=False)


def describe_exit_status(returncode: int) -> str:
    """Format a `Popen.returncode` for an error message."""
    return f"killed by signal {-returncode}" if returncode < 0 else f"exit status {returncode}"
