import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.base import InputError
from schemas.storage import output_directory
from schemas.storage.manifest import MANIFEST_NAME, read_manifest
from schemas.storage.output_directory import LOCK_NAME, add_files, write_result


def build_result(garment, version=b"1", is_draped=False):
    names = ["outfit.json"]
    names += [f"patterns/{garment}{suffix}" for suffix in (".json", ".pdf", ".dxf", ".seams.csv")]
    if is_draped:
        names += ["report.html", "outfit.glb", "result.json", f"prints/{garment}/front.png"]
    return {name: f"{garment} {name} ".encode() + version for name in names}


def read_files(directory):
    """Return the visible files of `directory`, without its archives."""
    names = (path.relative_to(directory).as_posix() for path in directory.rglob("*"))
    return {
        name: (directory / name).read_bytes()
        for name in names
        if (directory / name).is_file() and not name.startswith((".", "previous/"))
    }


def read_archives(directory):
    paths = sorted(directory.glob("previous/*"), key=lambda path: int(path.name))
    return [read_files(path) for path in paths]


def test_different_result_archives_previous_result(tmp_path):
    jacket = build_result("jacket", is_draped=True)
    assert write_result(tmp_path, jacket) == []
    (tmp_path / "patterns/notes.txt").write_bytes(b"mine")
    notices = write_result(tmp_path, build_result("skirt"))
    assert notices == [f"Moved the earlier result to {tmp_path / 'previous/1'}"]
    assert read_files(tmp_path) == build_result("skirt") | {"patterns/notes.txt": b"mine"}
    assert read_archives(tmp_path) == [jacket]
    assert read_manifest(tmp_path / "previous/1").digests.keys() == jacket.keys()
    assert not (tmp_path / "prints").exists()


def test_identical_result_is_not_archived(tmp_path):
    draped = build_result("skirt", is_draped=True)
    later = draped | {"patterns/skirt.dxf": b"later", "result.json": b"later"}
    for files in (build_result("skirt"), draped, build_result("skirt"), later):
        assert write_result(tmp_path, files) == []
    assert read_files(tmp_path) == later
    assert not (tmp_path / "previous").exists()


def test_manual_outfit_edit_archives_stale_files(tmp_path):
    write_result(tmp_path, build_result("skirt", is_draped=True))
    (tmp_path / "outfit.json").write_bytes(b"another colour")
    edited = build_result("skirt") | {"outfit.json": b"another colour"}
    write_result(tmp_path, edited)
    assert read_files(tmp_path) == edited
    assert "outfit.glb" in read_archives(tmp_path)[0]


def test_added_files_archive_only_what_they_replace(tmp_path):
    write_result(tmp_path, build_result("skirt"))
    assert add_files(tmp_path, {"animation.glb": b"walk"}) == []
    assert add_files(tmp_path, {"animation.glb": b"turn"})
    assert read_files(tmp_path) == build_result("skirt") | {"animation.glb": b"turn"}
    assert read_archives(tmp_path) == [{"animation.glb": b"walk"}]


@pytest.mark.parametrize("name", ["outfit.glb", "prints", "previous"])
def test_conflicting_unmanaged_file_is_refused(tmp_path, name):
    write_result(tmp_path, build_result("skirt"))
    (tmp_path / name).write_bytes(b"mine")
    before = read_files(tmp_path)
    with pytest.raises(InputError, match=f"{name} was written or changed by someone else"):
        write_result(tmp_path, build_result("jacket", is_draped=True))
    assert read_files(tmp_path) == before


def test_manifest_entries_outside_directory_are_ignored(tmp_path):
    directory = tmp_path / "out"
    write_result(directory, build_result("skirt"))
    entries = json.loads((directory / MANIFEST_NAME).read_bytes())
    outside = tmp_path / "outside.json"
    outside.write_bytes((directory / "outfit.json").read_bytes())
    entries |= dict.fromkeys(["../outside.json", str(outside)], entries["outfit.json"])
    (directory / MANIFEST_NAME).write_text(json.dumps(entries))
    write_result(directory, build_result("jacket"))
    assert outside.exists()
    assert read_archives(directory) == [build_result("skirt")]


@pytest.mark.parametrize("damage", [b"", b'{"outfit.json": "ab', b"[]", b'{"a": 1}', b"\xff\0"])
def test_damaged_manifest_is_reported_and_rebuilt(tmp_path, damage):
    jacket = build_result("jacket", is_draped=True)
    write_result(tmp_path, jacket)
    (tmp_path / MANIFEST_NAME).write_bytes(damage)
    (tmp_path / "patterns/mine.pdf").write_bytes(b"mine")
    assert f"{MANIFEST_NAME} was damaged" in write_result(tmp_path, build_result("skirt"))[0]
    assert read_files(tmp_path) == build_result("skirt") | {"patterns/mine.pdf": b"mine"}
    assert read_archives(tmp_path) == [jacket]


class Killed(BaseException):
    """Simulates process termination, in which no rollback runs."""


@pytest.mark.parametrize("error", [OSError, Killed])
def test_failure_at_any_rename_never_mixes_or_loses_results(tmp_path, monkeypatch, error):
    old, new = build_result("skirt", b"old"), build_result("skirt", b"new")
    replace = Path.replace
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    for failing_index in range(len(old) + len(new) + 3):
        directory = tmp_path / str(failing_index)
        write_result(directory, old)
        counter = iter(range(100))

        def replace_or_fail(source, destination, counter=counter, failing_index=failing_index):
            if next(counter) == failing_index:
                raise error
            return replace(source, destination)

        with monkeypatch.context() as patch, pytest.raises(error):
            patch.setattr(Path, "replace", replace_or_fail)
            write_result(directory, new)
        present = read_files(directory)
        if error is OSError:
            assert (present, read_archives(directory)) == (old, [])
        assert present.items() <= old.items() or present.items() <= new.items()
        write_result(directory, new)
        assert read_files(directory) == new
        assert old in read_archives(directory)


def test_rename_is_retried_after_permission_error(tmp_path, monkeypatch):
    replace = Path.replace
    errors = [PermissionError(), PermissionError()]

    def replace_when_closed(source, destination):
        if errors:
            raise errors.pop()
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", replace_when_closed)
    write_result(tmp_path, build_result("skirt"))
    assert read_files(tmp_path) == build_result("skirt")


def test_concurrent_writers_each_leave_complete_result(tmp_path):
    results = [build_result(garment) for garment in "abcd"]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write_result, [tmp_path] * 4, results))
    stored = [read_files(tmp_path), *read_archives(tmp_path)]
    assert sorted(stored, key=lambda files: files["outfit.json"]) == results


def test_lock_timeout_raises_input_error(tmp_path, monkeypatch):
    monkeypatch.setattr(output_directory, "LOCK_TIMEOUT_SECONDS", 0)
    with FileLock(tmp_path / LOCK_NAME), pytest.raises(InputError, match="Another DressAgent"):
        write_result(tmp_path, build_result("skirt"))


@settings(max_examples=20)
@given(
    st.lists(
        st.builds(
            build_result, st.sampled_from("ab"), st.sampled_from([b"1", b"2"]), st.booleans()
        ),
        max_size=5,
    )
)
def test_every_written_result_remains_complete(results):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name).resolve()
        for files in results:
            write_result(directory, files)
        stored = [read_files(directory), *read_archives(directory)]
    for files in results:
        assert any(files.items() <= candidate.items() for candidate in stored)


@pytest.mark.parametrize("edited_name", ["outfit.json", "textures/a.png"])
def test_outfit_keeps_its_textures_when_either_was_edited(tmp_path, edited_name):
    files = {"outfit.json": b"textures/a.png", "textures/a.png": b"dots", "patterns/a.json": b""}
    write_result(tmp_path, files)
    files[edited_name] += b" edited"
    (tmp_path / edited_name).write_bytes(files[edited_name])
    write_result(tmp_path, {"patterns/b.json": b""})
    (outfit_path,) = tmp_path.rglob("outfit.json")
    assert (outfit_path.parent / "textures/a.png").read_bytes() == files["textures/a.png"]
    assert (tmp_path / edited_name).read_bytes() == files[edited_name]
