"""Writing to an output directory without losing an earlier result or a file of the user's."""

import hashlib
import shutil
from collections.abc import Collection, Generator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from schemas.base import InputError
from schemas.storage.atomic_write import move_file, write_files_atomically, write_synced
from schemas.storage.manifest import (
    MANIFEST_NAME,
    OUTFIT_NAME,
    Manifest,
    encode_manifest,
    hash_file,
    is_plain_path,
    list_referenced_textures,
    read_manifest,
)

ARCHIVE_DIRECTORY = "previous"
LOCK_NAME = ".dressagent.lock"
LOCK_TIMEOUT_SECONDS = 30
STAGING_DIRECTORY = ".dressagent.staging"


def write_result(directory: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write an outfit's `files`, keyed by relative path, to the resolved `directory`.

    An earlier result that differs in anything but timestamps moves to `previous/<n>/` whole.
    Returns the notices for the user.
    """
    with _lock_directory(directory):
        manifest = read_manifest(directory)
        digests = _hash_new_files(directory, manifest, files)
        is_outdated = manifest.is_damaged or _is_other_result(manifest.digests, digests, files)
        archived = list(manifest.digests) if is_outdated else []
        return _commit_files(directory, manifest, files, digests, archived)


def add_files(directory: Path, files: Mapping[str, bytes]) -> list[str]:
    """Like `write_result`, but keep the present result, and archive only what `files` replace."""
    with _lock_directory(directory):
        manifest = read_manifest(directory)
        digests = _hash_new_files(directory, manifest, files)
        existing = [name for name in digests if name in manifest.digests]
        is_outdated = any(manifest.digests[name] != digests[name] for name in existing)
        return _commit_files(directory, manifest, files, digests, existing if is_outdated else [])


@contextmanager
def _lock_directory(directory: Path) -> Generator[None]:
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(directory / LOCK_NAME, timeout=LOCK_TIMEOUT_SECONDS):
            yield
    except Timeout:
        raise InputError(
            f"Another DressAgent process has been writing to {directory} for "
            f"{LOCK_TIMEOUT_SECONDS} s. Stop it, or choose another directory."
        ) from None


def _hash_new_files(
    directory: Path, manifest: Manifest, files: Mapping[str, bytes]
) -> dict[str, str]:
    """Return the digests of the files to write. Raise InputError if one is the user's.

    A user's file that already has the new content is left out, and so remains the user's.
    """
    digests = {}
    managed_names = {name.casefold(): name for name in manifest.digests}
    for name, data in files.items():
        digest = hashlib.sha256(data).hexdigest()
        path = directory / name
        # A case-insensitive file system finds a managed file under another spelling too.
        managed_name = managed_names.get(name.casefold())
        is_managed = managed_name and path.exists() and path.samefile(directory / managed_name)
        if not is_managed:
            if hash_file(directory, name) == digest:
                continue
            _check_path_is_free(directory, name)
        digests[name] = digest
    return digests


def _check_path_is_free(directory: Path, name: str) -> None:
    """Raise InputError if a file or a link occupies `name` or one of its parent directories."""
    parents = map(str, PurePosixPath(name).parents[:-1])
    occupied = [
        parent
        for parent in parents
        if (directory / parent).is_file() or not is_plain_path(directory, parent)
    ]
    if (directory / name).exists(follow_symlinks=False):
        occupied.append(name)
    if occupied:
        raise InputError(
            f"{directory / occupied[-1]} was written or changed by someone else. "
            "Move it, or choose another folder."
        )


def _is_other_result(
    old: Mapping[str, str], new: Mapping[str, str], names: Collection[str]
) -> bool:
    """Compare the `old` digests with the `new` ones of the result whose files are `names`."""
    old_patterns = set(filter(_is_pattern_specification, old))
    if old_patterns and old_patterns != set(filter(_is_pattern_specification, names)):
        return True
    # The user may have edited their own outfit.json since the other files were made from it.
    is_outfit_unmanaged = OUTFIT_NAME in names and OUTFIT_NAME not in new
    if is_outfit_unmanaged and old.keys() - names:
        return True
    return any(
        old[name] != digest
        for name, digest in new.items()
        if name in old and not _has_timestamp(name)
    )


def _is_pattern_specification(name: str) -> bool:
    return PurePosixPath(name).full_match("patterns/*.json")


def _has_timestamp(name: str) -> bool:
    """Return whether the file holds a timestamp or timings, and so differs on every run."""
    return name == "result.json" or name.endswith(".dxf")


def _commit_files(
    directory: Path,
    manifest: Manifest,
    files: Mapping[str, bytes],
    digests: Mapping[str, str],
    archived: Collection[str],
) -> list[str]:
    """Archive the managed files in `archived`, and install the new ones named in `digests`.

    The archive is complete before any file leaves, and every old file leaves before a new one
    arrives. So a kill at any moment loses nothing, and never mixes two results.
    """
    old = manifest.digests
    removed = set(archived)
    if OUTFIT_NAME not in removed:  # An outfit.json that stays still needs its textures.
        removed -= set(list_referenced_textures(directory, OUTFIT_NAME))
    retained = {name: digest for name, digest in old.items() if name not in removed}
    incoming = [name for name, digest in digests.items() if retained.get(name) != digest]
    outgoing = [name for name in old if name in removed or name in incoming]
    archive = _choose_archive(directory) if archived else None
    staging = directory / STAGING_DIRECTORY
    shutil.rmtree(staging, ignore_errors=True)  # A killed process may have left it.
    try:
        for name in incoming:
            write_synced(staging / "new" / name, files[name])
        write_synced(staging / MANIFEST_NAME, encode_manifest({**retained, **digests}))
        moves = [(directory / name, staging / "old" / name) for name in outgoing]
        moves += [(staging / "new" / name, directory / name) for name in incoming]
        moves.append((staging / MANIFEST_NAME, directory / MANIFEST_NAME))
        if archive:
            _copy_result(directory, staging / "archive", {name: old[name] for name in archived})
            moves.insert(0, (staging / "archive", archive))
        transitional = {name: f"{digests[name]} {old.get(name, '')}".strip() for name in incoming}
        write_files_atomically({directory / MANIFEST_NAME: encode_manifest(old | transitional)})
        _move_atomically(moves)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        _remove_empty_parents(directory, [*outgoing, *incoming, f"{ARCHIVE_DIRECTORY}/1"])
    return _describe_write(directory, manifest, archive)


def _choose_archive(directory: Path) -> Path:
    """Return the `previous/<n>` path whose number follows the highest in use."""
    names = (path.name for path in directory.glob(f"{ARCHIVE_DIRECTORY}/*"))
    number = 1 + max((int(name) for name in names if name.isdecimal()), default=0)
    name = f"{ARCHIVE_DIRECTORY}/{number}"
    _check_path_is_free(directory, name)
    return directory / name


def _copy_result(source: Path, destination: Path, digests: Mapping[str, str]) -> None:
    """Copy the files in `digests`, with a manifest that makes `destination` an output directory.

    The textures that its outfit.json names are copied too, even if the user has changed them.
    """
    textures = list_referenced_textures(source, OUTFIT_NAME) if OUTFIT_NAME in digests else []
    for name in {*digests, *textures}:
        write_synced(destination / name, (source / name).read_bytes())
        shutil.copystat(source / name, destination / name)
    write_synced(destination / MANIFEST_NAME, encode_manifest(digests))


def _move_atomically(moves: list[tuple[Path, Path]]) -> None:
    """Make each (source, destination) move in order. If one fails, undo the earlier ones."""
    for index, (source, destination) in enumerate(moves):
        try:
            move_file(source, destination)
        except OSError as error:
            for original, moved in reversed(moves[:index]):
                move_file(moved, original)
            path = destination if STAGING_DIRECTORY in source.parts else source
            raise OSError(
                f"{path} cannot be replaced ({error.strerror or error}). "
                "Close any program that has it open, and check the directory's permissions."
            ) from error


def _remove_empty_parents(directory: Path, names: Collection[str]) -> None:
    parents = {parent for name in names for parent in PurePosixPath(name).parents[:-1]}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            (directory / parent).rmdir()


def _describe_write(directory: Path, manifest: Manifest, archive: Path | None) -> list[str]:
    """Return the notices about a rebuilt `manifest` and a new `archive`."""
    notices = []
    if manifest.is_damaged:
        notices.append(f"{directory / MANIFEST_NAME} was damaged, and has been rebuilt.")
    if archive:
        notices.append(f"Moved the earlier result to {archive}")
    return notices
