"""One user's fittings and uploads on disk.

A fitting is the directory `fittings/USER/ID`, and an upload is one file in `uploads/USER/ID`.
"""

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from mcp_server.storage.fitting import Fitting
from mcp_server.storage.migration import parse_fitting
from schemas.base import InputError, format_validation_error
from schemas.protocol import UPLOAD_PREFIX
from schemas.storage.atomic_write import retry_while_in_use, write_files_atomically
from schemas.storage.output_directory import ARCHIVE_DIRECTORY

# Names in a fitting's directory.
RECORD_FILE = "fitting.json"
REPORT_FILE = "report.html"
LOCK_FILE = "lock"
EXPORT_DIRECTORY = "export"
EXPIRY_MARKER = "expires"  # Only a temporary fitting has it. Its mtime is the fitting's last use.

EXPIRY_DAYS = 7
MAX_UPLOAD_COUNT = 50  # for each user
SECONDS_PER_DAY = 86400
_ID_PATTERN = re.compile("[0-9a-f]{8}")


class DamagedFittingError(InputError):
    """A fitting's record cannot be parsed."""


class Store:
    """The fittings and uploads of `user` under the data directory `root`.

    `raise_if_cancelled` is called before a record is changed, and may raise to prevent that.
    """

    def __init__(
        self, root: Path, user: str, raise_if_cancelled: Callable[[], None] = lambda: None
    ) -> None:
        self._root = root
        self._fittings_directory = root / "fittings" / user
        self._uploads_directory = root / "uploads" / user
        self._raise_if_cancelled = raise_if_cancelled

    @contextmanager
    def create_fitting_directory(self) -> Generator[Path]:
        """Yield a new fitting's directory, and remove it if the block raises."""
        remove_expired_files(self._root)
        directory = _create_id_directory(self._fittings_directory)
        try:
            yield directory
        except BaseException:
            shutil.rmtree(directory)
            raise

    def get_fitting_directory(self, fitting_id: str) -> Path:
        """Return the directory of an existing fitting, or raise `InputError`."""
        directory = self._fittings_directory / fitting_id
        if not _ID_PATTERN.fullmatch(fitting_id) or not (directory / RECORD_FILE).is_file():
            raise InputError(
                f"There is no fitting {fitting_id[:40]!r}. Use an id from Open or List."
            )
        return directory

    def load_fitting(self, fitting_id: str) -> Fitting:
        """Return a fitting for use, which postpones the expiry of a temporary one."""
        with suppress(FileNotFoundError):
            os.utime(self.get_fitting_directory(fitting_id) / EXPIRY_MARKER)
        return self.read_record(fitting_id)

    @retry_while_in_use
    def read_record(self, fitting_id: str) -> Fitting:
        """Return a fitting without postponing its expiry. The record is never rewritten."""
        path = self.get_fitting_directory(fitting_id) / RECORD_FILE
        try:
            fitting = parse_fitting(path.read_bytes())
        except ValidationError as error:
            raise DamagedFittingError(
                f"{path} is damaged, or from a later release ({format_validation_error(error)}). "
                f"Restore it, or call Delete with fitting={fitting_id}."
            ) from None
        fitting.directory = path.parent
        return fitting

    def save_fitting(self, fitting: Fitting) -> None:
        self._raise_if_cancelled()
        record = fitting.model_dump_json().encode()
        write_files_atomically({fitting.directory / RECORD_FILE: record})

    @contextmanager
    def edit_fitting(self, fitting_id: str, stage: str = "") -> Generator[Fitting]:
        """Yield a fitting under its exclusive lock, and save it unless the block raises.

        The block's duration is added to the run log under `stage`, if that is given.
        """
        with FileLock(self.get_fitting_directory(fitting_id) / LOCK_FILE):
            self._raise_if_cancelled()
            start_time = time.perf_counter()
            fitting = self.load_fitting(fitting_id)
            yield fitting
            if stage:
                fitting.run_log.add_duration(stage, time.perf_counter() - start_time)
            self.save_fitting(fitting)

    def list_fitting_ids(self, containing: str = RECORD_FILE) -> list[str]:
        """Return the ids of the fittings that have the file `containing`, last modified first."""
        modified_times = {}
        for path in self._fittings_directory.glob(f"*/{containing}"):
            with suppress(FileNotFoundError):  # The fitting is being opened or deleted.
                modified_times[path.parent.name] = path.with_name(RECORD_FILE).stat().st_mtime
        return sorted(modified_times, key=lambda fitting_id: -modified_times[fitting_id])

    def delete_fitting(self, fitting_id: str) -> None:
        """Delete a fitting. It waits for any editor, whose save would recreate the directory."""
        directory = self.get_fitting_directory(fitting_id)
        with FileLock(directory / LOCK_FILE):
            _clear_fitting(directory)
        shutil.rmtree(directory, ignore_errors=True)  # Another caller may be waiting on the lock.

    def list_exported_files(self, fitting_id: str) -> dict[str, Path]:
        """Return the files that were exported to the store, and the latest report, by name."""
        fitting_directory = self.get_fitting_directory(fitting_id)
        export_directory = fitting_directory / EXPORT_DIRECTORY
        files = {}
        for path in sorted(export_directory.rglob("[!.]*.*")):
            name = path.relative_to(export_directory).as_posix()
            if not name.startswith((".", f"{ARCHIVE_DIRECTORY}/")):
                files[name] = path
        report_path = fitting_directory / REPORT_FILE
        if report_path.exists():
            files[REPORT_FILE] = report_path
        return files

    def save_upload(self, file_name: str, content: bytes) -> str:
        """Store `content` for a day, and return a handle for `resolve_upload`."""
        remove_expired_files(self._root)
        if len(list(self._uploads_directory.glob("*"))) >= MAX_UPLOAD_COUNT:
            raise InputError(f"You have {MAX_UPLOAD_COUNT} uploads. Each is removed after a day.")
        directory = _create_id_directory(self._uploads_directory)
        write_files_atomically({directory / file_name: content})
        return f"{UPLOAD_PREFIX}{directory.name}"

    def resolve_upload(self, handle: str) -> Path:
        """Return the file that `save_upload` gave `handle` for, or raise `InputError`."""
        upload_id = handle.removeprefix(UPLOAD_PREFIX)
        if _ID_PATTERN.fullmatch(upload_id):
            paths = list(self._uploads_directory.glob(f"{upload_id}/*"))
            if paths:
                return paths[0]
        raise InputError(f"There is no {handle[:40]!r}. Call Upload again.")

    def discard_upload(self, path: Path) -> None:
        """Remove the file at `path` if it is an upload."""
        if path.is_relative_to(self._uploads_directory):
            shutil.rmtree(path.parent, ignore_errors=True)


def remove_expired_files(root: Path) -> None:
    """Remove every user's expired fittings, and their day-old uploads and incomplete fittings."""
    for directory in (*root.glob("fittings/*/*/"), *root.glob("uploads/*/*/")):
        # Another process may be using or removing the directory.
        with suppress(OSError, Timeout):
            is_fitting = directory.parent.parent.name == "fittings"
            if is_fitting and (directory / RECORD_FILE).exists():
                _remove_fitting_if_expired(directory)
            elif directory.stat().st_mtime < time.time() - SECONDS_PER_DAY:
                shutil.rmtree(directory)


def get_expiry_time(directory: Path) -> float | None:
    """Return when the fitting in `directory` expires, in epoch seconds. None means never."""
    try:
        return (directory / EXPIRY_MARKER).stat().st_mtime + EXPIRY_DAYS * SECONDS_PER_DAY
    except FileNotFoundError:
        return None


def _create_id_directory(parent: Path) -> Path:
    """Create a private directory in `parent`, named by a new random id, and return it."""
    directory = parent / secrets.token_hex(4)
    directory.mkdir(0o700, parents=True)
    return directory


def _remove_fitting_if_expired(directory: Path) -> None:
    """Remove the fitting in `directory` if it has expired. It raises `Timeout` if it is locked."""
    expiry_time = get_expiry_time(directory)
    if expiry_time is not None and expiry_time < time.time():
        with FileLock(directory / LOCK_FILE, timeout=0):
            _clear_fitting(directory)
        shutil.rmtree(directory)


def _clear_fitting(directory: Path) -> None:
    """Remove a fitting's record, and then its other files except the lock, which is held."""
    (directory / RECORD_FILE).unlink(missing_ok=True)
    for path in directory.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name != LOCK_FILE:
            path.unlink()
