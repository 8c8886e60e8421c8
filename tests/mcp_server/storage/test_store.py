"""Damaged fittings, the expiry of temporary ones, resuming, and uploads."""

import base64
import io
import os
import time

import pytest
from filelock import FileLock
from mcp import Client
from PIL import ExifTags, Image

from mcp_server.services import body as body_service
from mcp_server.storage.resumption import compute_marker_name
from mcp_server.storage.store import (
    EXPIRY_DAYS,
    EXPIRY_MARKER,
    LOCK_FILE,
    RECORD_FILE,
    SECONDS_PER_DAY,
    remove_expired_files,
)
from orchestrator.connection.client import ToolClient
from schemas.base import InputError
from schemas.body import Figure

pytestmark = pytest.mark.anyio


def backdate_files(directory, days):
    timestamp = time.time() - days * SECONDS_PER_DAY
    for path in (directory, *directory.iterdir()):
        os.utime(path, (timestamp, timestamp))


@pytest.mark.parametrize("content", [b"", b'{"id": "ab', b"[]", b'{"format_version": 99}'])
async def test_damaged_record_is_reported_and_others_stay_usable(server, examples, home, content):
    async with Client(server()) as client:
        tools = ToolClient(client)
        arguments = {"design": examples / "skirt.yaml", "resume": "out"}
        damaged_id = (await tools("Open", **arguments))["fitting"]
        record_path = home / "fittings/local" / damaged_id / RECORD_FILE
        record_path.write_bytes(content)
        intact_id = (await tools("Open", **arguments))["fitting"]
        entries = {entry["fitting"]: entry for entry in (await tools("List"))["fittings"]}
        assert entries[intact_id]["name"] == "skirt.yaml"
        assert entries[damaged_id]["damaged"]
        assert str(record_path) in entries[damaged_id]["next"]
        with pytest.raises(InputError, match=f"{RECORD_FILE} is damaged"):
            await tools("Status", fitting=damaged_id)
        await tools("Delete", fitting=damaged_id)
        assert (await tools("List"))["total"] == 1


@pytest.mark.parametrize("glob", ["*.npz", "photo.png"])
async def test_error_names_damaged_perception_or_photo_file(copied, finished_photo, glob):
    async with copied(finished_photo) as call:
        (path,) = call.load_fitting().directory.glob(glob)
        path.write_bytes(path.read_bytes()[:500])
        with pytest.raises(InputError, match=f"{path.name} is missing or damaged"):
            await call("Render", step=0)


async def test_only_unused_temporary_fittings_expire(server, home):
    async with Client(server()) as client:
        tools = ToolClient(client)
        directories = {}
        for name in ("permanent", "unused", "used", "recent", "locked"):
            result = await tools("Open", temporary=name != "permanent")
            directories[name] = home / "fittings/local" / result["fitting"]
        for name, directory in directories.items():
            backdate_files(directory, EXPIRY_DAYS - 1 if name == "recent" else EXPIRY_DAYS + 1)
        await tools("Status", fitting=directories["used"].name)
        entries = (await tools("List"))["fittings"]
    assert sum("expires" in entry for entry in entries) == 4
    with FileLock(directories["locked"] / LOCK_FILE):
        remove_expired_files(home)
    assert [name for name, path in directories.items() if not path.exists()] == ["unused"]
    assert not (directories["permanent"] / EXPIRY_MARKER).exists()


@pytest.mark.parametrize("mesh_name", ["scan.obj", "link.obj"])
async def test_resume_follows_measurements_beside_mesh(opened, tmp_path, monkeypatch, mesh_name):
    monkeypatch.setattr(body_service, "_fit_mesh_figure", lambda path, provided: Figure())
    (directory := tmp_path / "out").mkdir()
    (directory / "scan.obj").write_text("v 0 0 0")
    (directory / "link.obj").symlink_to(directory / "scan.obj")
    fitting_ids = []
    for waist_cm in (80, 90, 90):
        (directory / mesh_name).with_suffix(".yaml").write_text(f"waist: {waist_cm}")
        async with opened(body=directory / mesh_name, resume="out") as call:
            fitting_ids.append(call.id)
    assert fitting_ids[0] != fitting_ids[1]
    assert fitting_ids[1] == fitting_ids[2]


def test_resume_marker_depends_on_file_order(tmp_path):
    (path := tmp_path / "me.obj").write_text("v 0 0 0")
    assert compute_marker_name([path, None], []) != compute_marker_name([None, path], [])


async def test_uploaded_photo_loses_metadata_despite_other_suffix(server, home):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "a-private-camera"
    buffer = io.BytesIO()
    Image.new("RGB", (80, 80)).save(buffer, "JPEG", exif=exif)
    async with Client(server()) as client:
        await ToolClient(client)("Upload", name="a.json", data=base64.b64encode(buffer.getvalue()))
    (path,) = home.glob("uploads/local/*/*")
    assert b"a-private-camera" in buffer.getvalue()
    assert b"a-private-camera" not in path.read_bytes()
