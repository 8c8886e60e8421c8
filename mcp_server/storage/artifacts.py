"""Reading and writing the files in a fitting's directory, other than its record."""

import hashlib
import io
import json
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as DecompressionError

from PIL import Image

from garment_core.formats.garmentcode_specification import from_specification, to_specification
from garment_core.pattern import Pattern
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.storage.atomic_write import write_files_atomically
from vision_core.perception.result import PerceptionResult
from vision_core.scene import Scene

PHOTO_FILE = "photo.png"
PATTERN_FILE = "pattern.json"  # only in a fitting that was opened from a finished pattern


@contextmanager
def report_damaged_file(path: Path) -> Generator[Path]:
    """Yield `path`, and turn a failure to read or parse it into an `InputError` that names it."""
    try:
        yield path
    except PermissionError:
        raise
    except OSError, EOFError, ValueError, KeyError, BadZipFile, DecompressionError:
        raise InputError(
            f"{path} is missing or damaged. Restore it, or Delete the fitting and Open it again."
        ) from None


def save_artifact(fitting: Fitting, original_name: str, content: bytes) -> str:
    """Write `content` under its hash and the suffix of `original_name`, and return that name.

    No file is ever replaced by other content, so a failed call leaves the record's files intact.
    """
    file_name = hashlib.sha256(content).hexdigest()[:16] + Path(original_name).suffix.lower()
    write_files_atomically({fitting.directory / file_name: content})
    return file_name


def load_stored_image(fitting: Fitting, file_name: str = PHOTO_FILE) -> Image.Image:
    """Return one of the fitting's images in RGB, by default the photo."""
    with report_damaged_file(fitting.directory / file_name) as path, Image.open(path) as image:
        return image.convert("RGB")


def load_perception(fitting: Fitting, file_name: str | None = None) -> PerceptionResult:
    """Return a stored perception result, by default the photo's with all its corrections."""
    file_name = file_name or fitting.require_photo().perception_file
    with report_damaged_file(fitting.directory / file_name) as path:
        return PerceptionResult.load(path)


def save_perception(fitting: Fitting, perception: PerceptionResult) -> str:
    """Write `perception` to the fitting's directory, and return its file name."""
    buffer = io.BytesIO()
    perception.save(buffer)
    return save_artifact(fitting, "perception.npz", buffer.getvalue())


def replace_perception(fitting: Fitting, perception: PerceptionResult) -> None:
    """Make `perception` the photo's current perception result."""
    fitting.require_photo().perception_file = save_perception(fitting, perception)


def load_scene(fitting: Fitting) -> Scene:
    """Return the photo's current perception result with the fitting's body, pose and camera."""
    perception = load_perception(fitting)
    assert fitting.pose is not None and fitting.camera is not None  # Open has fitted them.
    return Scene(perception, fitting.figure, fitting.pose, fitting.camera)


def load_standalone_pattern(fitting: Fitting) -> Pattern:
    with report_damaged_file(fitting.directory / PATTERN_FILE) as path:
        return from_specification(json.loads(path.read_bytes()))


def save_standalone_pattern(fitting: Fitting, pattern: Pattern) -> None:
    specification = json.dumps(to_specification(pattern)).encode()
    write_files_atomically({fitting.directory / PATTERN_FILE: specification})
