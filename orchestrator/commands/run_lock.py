"""The lock that keeps two runs into one output directory from sharing a fitting."""

import hashlib
import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from schemas.base import InputError
from schemas.storage.data_directory import get_data_directory


@contextmanager
def lock_run(output_directory: Path) -> Generator[None]:
    """Hold the lock of `output_directory`, or raise InputError if another run has it.

    The lock file is in the store, so that a refused photo creates no output directory.
    """
    name = hashlib.sha256(os.fsencode(os.path.normcase(output_directory))).hexdigest()[:32]
    lock = FileLock(get_data_directory() / "locks" / name, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is writing to {output_directory}. "
            "Wait for it to end, or choose another directory."
        ) from None
    except OSError as error:
        raise InputError(
            f"The store {get_data_directory()} cannot be written ({error.strerror}). "
            "Set DRESSAGENT_HOME."
        ) from None
    try:
        yield
    finally:
        lock.release()
