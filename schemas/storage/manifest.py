"""The manifest of an output directory: which files DressAgent wrote there, with their hashes."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

MANIFEST_NAME = ".dressagent.json"
OUTFIT_NAME = "outfit.json"
_ENTRIES = TypeAdapter(dict[str, str])
_FIXED_NAMES = (
    OUTFIT_NAME, "outfit.glb", "outfit.obj", "outfit.mtl", "outfit.usdc", "posed.glb",
    "reposed.glb", "animation.glb", "animation.usdc", "animation.gif", "picture.png",
    "report.html", "result.json",
)  # fmt: skip
_PATTERN_SUFFIXES = (
    ".json", ".pdf", ".letter.pdf", ".a0.pdf", ".projector.pdf", ".svg", ".dxf", ".seams.csv",
)  # fmt: skip


@dataclass(frozen=True)
class Manifest:
    """`digests` has the SHA-256 of each file that DressAgent wrote and nobody has changed."""

    digests: dict[str, str]
    is_damaged: bool = False


def read_manifest(directory: Path) -> Manifest:
    """Return the managed files of `directory`. Those of a damaged manifest are found by name."""
    try:
        entries = _ENTRIES.validate_json((directory / MANIFEST_NAME).read_bytes())
    except FileNotFoundError:
        return Manifest({})
    except ValidationError:
        names = _find_result_names(directory)
        digests = {name: digest for name in names if (digest := hash_file(directory, name))}
        return Manifest(digests, is_damaged=True)
    # While a file is being replaced, its entry holds the old and the new digest.
    digests = {}
    for name, accepted_digests in entries.items():
        digest = hash_file(directory, name)
        if digest and digest in accepted_digests.split():
            digests[name] = digest
    return Manifest(digests)


def encode_manifest(digests: Mapping[str, str]) -> bytes:
    return json.dumps(digests, indent=1).encode()


def is_plain_path(directory: Path, name: str) -> bool:
    """Return whether `name` lies in the resolved `directory`, with no link or `..` on the way."""
    path = directory / name
    return "\0" not in name and path.is_relative_to(directory) and path.resolve() == path


def hash_file(directory: Path, name: str) -> str | None:
    """Return the SHA-256 of the file `name`, or None if `directory` has no such regular file."""
    path = directory / name
    if not (is_plain_path(directory, name) and path.is_file()):
        return None
    return compute_file_digest(path)


def compute_file_digest(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _find_result_names(directory: Path) -> Iterator[str]:
    """Yield the names that the files of the result in `directory` can have."""
    yield from _FIXED_NAMES
    for path in directory.glob("patterns/*.seams.csv"):
        garment = path.name.removesuffix(".seams.csv")
        yield from (f"patterns/{garment}{suffix}" for suffix in _PATTERN_SUFFIXES)
        for image in (directory / "prints" / garment).glob("*.png"):
            yield f"prints/{garment}/{image.name}"
    for referrer in (OUTFIT_NAME, "outfit.mtl"):
        yield from list_referenced_textures(directory, referrer)


def list_referenced_textures(directory: Path, referrer: str) -> list[str]:
    """Return the files in `textures/` whose names occur in the file `referrer`, if it exists."""
    if not (directory / referrer).is_file():
        return []
    text = (directory / referrer).read_bytes()
    names = (f"textures/{path.name}" for path in directory.glob("textures/*") if path.is_file())
    return [name for name in names if name.encode(errors="replace") in text]
