"""Access control: the bearer tokens that identify callers, and the paths that tools may use."""

import hashlib
import json
import re
import secrets
import stat
from dataclasses import dataclass
from pathlib import Path

from mcp.server.auth.provider import AccessToken

from mcp_server.runtime.private_paths import is_browsable
from schemas.base import InputError
from schemas.body import MESH_SUFFIXES
from schemas.perception import build_read_error
from schemas.protocol import Role
from schemas.storage.atomic_write import write_files_atomically

LOCAL_USER = "local"  # the user of a request with no token, or with a granted one
NON_IMAGE_SUFFIXES = (".json", ".yaml", ".yml", ".bvh", ".npz", *MESH_SUFFIXES)
BROWSABLE_SUFFIXES = (
    *NON_IMAGE_SUFFIXES,
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff",
    ".bmp", ".gif",
)  # fmt: skip


class TokenStore:
    """Bearer tokens, each stored under `root` as a file that is named by the token's hash.

    `grants` maps further tokens to roles of the local user. They are never written.
    """

    def __init__(self, root: Path, grants: dict[str, Role] | None = None) -> None:
        self._directory = root / "tokens"
        self._granted_roles = {_hash_token(token): role for token, role in (grants or {}).items()}

    def mint_token(self, user: str, role: Role) -> str:
        """Create, store and return a new token. The name `user` is stored in lower case."""
        if not re.fullmatch(r"[A-Za-z0-9_][\w.@-]{0,63}", user, re.ASCII):
            raise InputError(
                f"{user!r} cannot be a user's name. Use letters, digits, _, -, . and @."
            )
        token = secrets.token_urlsafe(32)
        write_files_atomically(
            {self._directory / _hash_token(token): json.dumps([user.lower(), role]).encode()}
        )
        return token

    async def verify_token(self, token: str) -> AccessToken | None:
        """Return the user of `token` as `client_id` and its role as the scope, or None."""
        token_hash = _hash_token(token)
        path = self._directory / token_hash
        if path.is_file():
            user, role = json.loads(path.read_bytes())
        elif token_hash in self._granted_roles:
            user, role = LOCAL_USER, self._granted_roles[token_hash]
        else:
            return None
        return AccessToken(token=token, client_id=user, subject=user, scopes=[role])


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@dataclass(frozen=True)
class PathPolicy:
    """The paths that tools may read and write. Symbolic links are resolved before any check."""

    allowed: tuple[Path, ...] = ()  # files and directories that may be read and written
    # Directories whose files may be read, if they have one of `BROWSABLE_SUFFIXES` and are public.
    browsable: tuple[Path, ...] = ()

    def resolve_readable_file(self, path_text: str) -> Path:
        """Return the absolute path of an existing file that may be read, or raise `InputError`."""
        path = _resolve_path(path_text)
        if not (self._is_browsable(path) or self._is_allowed(path)):
            raise InputError(
                f"The server may not read {path_text}. Start it with --allow and that folder, "
                "or send the file with Upload."
            )
        if not _is_file(path):
            raise InputError(f"There is no file {path_text}. Check the path.")
        return path

    def resolve_writable_directory(self, path_text: str) -> Path:
        """Return the absolute path of a directory that may be written, or raise `InputError`.

        The directory need not exist.
        """
        path = _resolve_path(path_text)
        if not self._is_allowed(path):
            raise InputError(
                f"The server may not write to {path_text}. Start it with --allow and that folder, "
                "or name no folder."
            )
        if any(ancestor.is_file() for ancestor in (path, *path.parents)):
            raise InputError(f"{path_text} is a file, or lies in one. Name a folder.")
        return path

    def _is_allowed(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self.allowed)

    def _is_browsable(self, path: Path) -> bool:
        return path.suffix.casefold() in BROWSABLE_SUFFIXES and is_browsable(path, self.browsable)


def _is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this does not report a denied permission as a missing file."""
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except PermissionError as error:
        raise build_read_error(str(path), error) from None
    except OSError, ValueError:
        return False


def _resolve_path(path_text: str) -> Path:
    """Return `path_text` as an absolute path. Raise `InputError` for a URL or a malformed path."""
    if re.match(r"\w\w+://", path_text):
        raise InputError("No tool fetches a URL. Save the file, and give its path.")
    try:
        path = Path(path_text).expanduser().resolve()
        path.exists()  # It raises for a name that is too long.
        return path
    except OSError, RuntimeError, ValueError:
        raise InputError(f"{path_text[:80]!r} is not a usable path.") from None
