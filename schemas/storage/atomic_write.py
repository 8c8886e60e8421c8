"""Atomic file operations: a file is either completely written or left unchanged."""

import os
import secrets
from pathlib import Path

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

# Windows denies access to a file while another process, such as a virus scanner, has it open.
retry_while_in_use = retry(
    retry=retry_if_exception_type(PermissionError),
    stop=stop_after_delay(0.5),
    wait=wait_fixed(0.02),
    reraise=True,
)


def write_files_atomically(files: dict[Path, bytes]) -> None:
    """Write the contents in `files` to temporary files, then rename each to its path.

    Every file is flushed before the first rename, so a full disk changes none of them.
    """
    temporary_paths = {path: path.with_name(f".{secrets.token_hex(6)}.partial") for path in files}
    try:
        for path, temporary_path in temporary_paths.items():
            write_synced(temporary_path, files[path])
        for path, temporary_path in temporary_paths.items():
            move_file(temporary_path, path)
    finally:
        for temporary_path in temporary_paths.values():
            temporary_path.unlink(missing_ok=True)


def write_synced(path: Path, data: bytes) -> None:
    """Write `data` to `path`, creating its directory, and flush it to the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@retry_while_in_use
def move_file(source: Path, destination: Path) -> None:
    """Rename `source` to `destination` atomically, creating the destination's directory."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.replace(destination)
