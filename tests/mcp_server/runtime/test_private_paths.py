"""Which files the server may read without `--allow`."""

import errno
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest

from mcp_server.runtime.authorization import PathPolicy
from mcp_server.runtime.private_paths import is_browsable
from schemas.base import InputError

PRIVATE_PATHS = [
    "Library/a.jpg",
    "LIBRARY/Messages/Attachments/a.jpg",
    "Library/Mobile Documents/iCloud~chat/a.jpg",
    "Library/CloudStorage/Dropbox/.cache/a.jpg",
    "AppData/Roaming/chat/a.jpg",
    "Backup/appdata/a.json",
    "snap/mail/common/a.jpg",
    ".config/chat/a.json",
]
PUBLIC_PATHS = [
    "Pictures/a.jpg",
    "Sewing/Library/a.yaml",
    "Library/Mobile Documents/com~apple~CloudDocs/Sewing/a.jpg",
    "Library/CloudStorage/Dropbox/a.jpg",
]


@pytest.fixture
def user_directory(tmp_path, monkeypatch):
    directory = tmp_path / "Users/me"
    monkeypatch.setattr(Path, "home", lambda: directory)
    return directory


@pytest.mark.parametrize("name", PRIVATE_PATHS + PUBLIC_PATHS)
def test_privacy_does_not_depend_on_the_working_directory(name, user_directory):
    path = user_directory / name
    for working_directory in path.parents[:-1]:
        assert is_browsable(path, (user_directory, working_directory)) == (name in PUBLIC_PATHS)


def test_other_users_library_is_private(user_directory):
    roots = (user_directory, user_directory.parent)
    assert not is_browsable(user_directory.parent / "other/Library/a.jpg", roots)


@pytest.mark.parametrize(
    "flag", [{"st_flags": stat.UF_HIDDEN}, {"st_file_attributes": stat.FILE_ATTRIBUTE_HIDDEN}]
)
def test_hidden_flag_makes_a_directory_private(flag, user_directory, monkeypatch):
    def get_status(path):
        is_hidden = path.name in ("Diary", "Library", "Users")
        return SimpleNamespace(**flag) if is_hidden else SimpleNamespace()

    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", get_status)
        roots = (user_directory, user_directory / "Diary/2026")
        names = ("Diary/2026/a.jpg", "Pictures/a.jpg", "Library/CloudStorage/Box/a.jpg")
        results = [is_browsable(user_directory / name, roots) for name in names]
    assert results == [False, True, True]


def test_private_directory_is_readable_only_if_allowed(user_directory):
    path = user_directory / "Library/a.jpg"
    path.parent.mkdir(parents=True)
    path.touch()
    with pytest.raises(InputError, match="may not read"):
        PathPolicy(browsable=(user_directory,)).resolve_readable_file(str(path))
    assert PathPolicy(allowed=(path.parent,)).resolve_readable_file(str(path)) == path


def test_denied_permission_is_not_reported_as_a_missing_file(tmp_path, monkeypatch):
    def deny_access(_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Permission denied"):
        patch.setattr(Path, "stat", deny_access)
        PathPolicy(allowed=(tmp_path,)).resolve_readable_file(str(tmp_path / "a.jpg"))
