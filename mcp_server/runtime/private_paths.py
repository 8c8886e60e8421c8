"""Which files below a browsable directory are hidden, or belong to applications."""

import stat
from collections.abc import Sequence
from pathlib import Path

# Names are case-folded. These hold applications' data wherever they are, as on a mounted disk.
APPLICATION_DIRECTORIES = ("appdata", "programdata", "application support")
# These do so only directly in a home directory: ~/Sewing/Library is the user's own.
HOME_APPLICATION_DIRECTORIES = ("library", "snap")
# macOS keeps the user's documents in iCloud Drive, Dropbox, Google Drive and OneDrive here.
CLOUD_DIRECTORIES = (
    ("library", "mobile documents", "com~apple~clouddocs"),
    ("library", "cloudstorage"),
)


def is_browsable(path: Path, roots: Sequence[Path]) -> bool:
    """Return whether the resolved `path` is below one of `roots`, and not hidden or private.

    Its ancestors above a root count too, so a working directory in ~/Library exposes nothing.
    """
    containing_roots = [root for root in roots if path.is_relative_to(root)]
    if not containing_roots:
        return False
    home = Path.home().resolve()
    # A root outside `home` may be another user's home directory.
    homes = {home, *(root for root in roots if not root.is_relative_to(home))}
    outermost_root = min(containing_roots, key=lambda root: len(root.parts))
    directory = home if path.is_relative_to(home) else Path(path.anchor)
    while directory != path:
        parts = path.relative_to(directory).parts
        names = tuple(part.casefold() for part in parts)
        if names[0] in HOME_APPLICATION_DIRECTORIES and _is_home(directory, homes):
            cloud_prefix = _find_cloud_prefix(names)
            if cloud_prefix is None:
                return False
            directory = directory.joinpath(*parts[: len(cloud_prefix)])
            continue
        if names[0].startswith(".") or names[0] in APPLICATION_DIRECTORIES:
            return False
        # System directories above the roots, such as /Volumes on macOS, are flagged as hidden.
        checks_flag = directory.is_relative_to(home) or directory.is_relative_to(outermost_root)
        directory /= parts[0]
        if checks_flag and _has_hidden_flag(directory):
            return False
    return True


def _find_cloud_prefix(names: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the entry of `CLOUD_DIRECTORIES` with which the path components `names` start."""
    return next((prefix for prefix in CLOUD_DIRECTORIES if names[: len(prefix)] == prefix), None)


def _is_home(directory: Path, homes: set[Path]) -> bool:
    """Return whether `directory` is any user's home, or the file system's root (for /Library)."""
    return (
        directory in homes
        or directory == directory.parent
        or directory.parent.name.casefold() in ("users", "home")
    )


def _has_hidden_flag(path: Path) -> bool:
    """Read macOS's `hidden` flag and Windows's `hidden` attribute."""
    try:
        status = path.stat()
    except OSError:
        return False
    return bool(
        getattr(status, "st_flags", 0) & stat.UF_HIDDEN
        or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    )
