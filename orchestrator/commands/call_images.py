"""Where `dressagent call` saves a result's images, which may show the photo, and for how long."""

import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from schemas.storage.data_directory import get_data_directory

DIRECTORY_NAME = "pictures"
MAX_IMAGE_COUNT = 20  # for one fitting
REMOTE_LIFETIME_SECONDS = 86400  # for the images of another server's fitting


def save_image(jpeg: bytes, fitting_id: object) -> Path:
    """Write `jpeg` to a file that only this user can read, and return its path.

    The fitting's oldest images beyond `MAX_IMAGE_COUNT` are removed.
    """
    directory = _find_local_directory(fitting_id) or _get_remote_directory(fitting_id)
    directory.mkdir(0o700, parents=True, exist_ok=True)
    for old_path in sorted(directory.glob("*.jpg"), reverse=True)[MAX_IMAGE_COUNT - 1 :]:
        old_path.unlink(missing_ok=True)
    with tempfile.NamedTemporaryFile(
        prefix=f"{time.time_ns()}-", suffix=".jpg", dir=directory, delete=False
    ) as file:
        file.write(jpeg)
    return Path(file.name)


def remove_remote_images(deleted_fitting_id: object = None) -> None:
    """Remove the expired images of other servers' fittings, and all of a deleted fitting's."""
    if deleted_fitting_id:
        shutil.rmtree(_get_remote_directory(deleted_fitting_id), ignore_errors=True)
    for directory in (get_data_directory() / DIRECTORY_NAME).glob("*"):
        with suppress(FileNotFoundError):  # Another command removed it.
            if directory.stat().st_mtime < time.time() - REMOTE_LIFETIME_SECONDS:
                shutil.rmtree(directory, ignore_errors=True)


def _find_local_directory(fitting_id: object) -> Path | None:
    """Return a directory inside the fitting's own, which its deletion or expiry removes."""
    records = get_data_directory().glob(
        f"fittings/*/{_get_directory_name(fitting_id)}/fitting.json"
    )
    return next((record.with_name(DIRECTORY_NAME) for record in records), None)


def _get_remote_directory(fitting_id: object) -> Path:
    return get_data_directory() / DIRECTORY_NAME / _get_directory_name(fitting_id)


def _get_directory_name(fitting_id: object) -> str:
    """The id comes from the user or from a server, so only a well-formed one becomes a path."""
    return str(fitting_id) if re.fullmatch("[0-9a-f]{8}", str(fitting_id)) else "unknown"
