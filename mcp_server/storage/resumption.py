"""Finding the unfinished fitting that an earlier Open made from the same inputs."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcp_server.storage.fitting import Fitting
from mcp_server.storage.store import DamagedFittingError, Store
from schemas.storage.manifest import compute_file_digest

MARKER_PREFIX = "resume-"


def compute_marker_name(paths: Sequence[Path | None], options: Sequence[object]) -> str:
    """Return the name of the marker file for the contents of `paths`, in order, and `options`."""
    digests = [compute_file_digest(path) if path else None for path in paths]
    return MARKER_PREFIX + hashlib.sha256(json.dumps([digests, options]).encode()).hexdigest()[:32]


def find_unfinished_fitting(store: Store, marker_name: str) -> Fitting | None:
    """Return the latest readable fitting that has the file `marker_name`."""
    for fitting_id in store.list_fitting_ids(containing=marker_name):
        with suppress(DamagedFittingError):
            return store.load_fitting(fitting_id)
    return None


def remove_markers(fitting: Fitting) -> None:
    """Mark `fitting` as finished, so that no later Open resumes it."""
    for marker in fitting.directory.glob(f"{MARKER_PREFIX}*"):
        marker.unlink()
