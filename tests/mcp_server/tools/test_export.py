"""Export, Repose and Animate on a design, and Delete."""

import pytest
import trimesh

from garment_core.files import read_design
from mcp_server.storage.store import Store
from schemas.base import InputError

pytestmark = pytest.mark.anyio


@pytest.mark.slow
async def test_repose_writes_requested_pose_and_archives_other_outfit(opened, examples, tmp_path):
    directory = tmp_path / "out"
    async with opened(design=examples / "skirt.yaml") as call:
        await call("Export", folder=directory, quality="patterns")
    raised_arm = [{"joint": "shoulder_left", "z": 100}]
    async with opened() as call:
        await call("Repose", turns=raised_arm, folder=directory, quality="preview")
    assert trimesh.load_scene(directory / "reposed.glb").geometry["body"].bounds[1, 1] > 1.8
    assert (directory / "previous/1/patterns/skirt.pdf").exists()
    assert not (directory / "outfit.json").exists()


async def test_repeating_height_keeps_measured_body(opened, examples, home):
    async with opened(design=examples / "skirt.yaml", body=examples / "measurements.yaml") as call:
        figure = Store(home, "local").load_fitting(call.id).figure
        await call("SetBody", height=figure.height)
        assert Store(home, "local").load_fitting(call.id).figure == figure


async def test_animate_refuses_long_duration(opened):
    async with opened() as call:
        with pytest.raises(InputError, match="20 seconds"):
            await call("Animate", seconds=600)


async def test_fabric_argument_of_open_reaches_pattern_file(opened, examples, tmp_path):
    async with opened(design=examples / "dress.yaml", fabric="Denim") as call:
        await call("Export", folder=tmp_path / "out", quality="patterns")
    assert read_design(tmp_path / "out/patterns/dress.json").fabric.weight == 400


async def test_export_refuses_directory_that_is_not_allowed(opened, tmp_path):
    async with opened() as call:
        with pytest.raises(InputError, match="may not write"):
            await call("Export", folder=tmp_path / "elsewhere")


@pytest.mark.slow
async def test_export_preserves_added_and_modified_files(opened, examples, tmp_path):
    output_directory = tmp_path / "out"
    modified_path = output_directory / "patterns/dress.svg"
    async with opened() as call:
        await call("Export", folder=output_directory, quality="preview")
        (output_directory / "notes.txt").write_text("mine")
        modified_path.write_text("changed by hand")
        with pytest.raises(InputError, match="changed by someone else"):
            await call("Export", folder=output_directory, quality="patterns")
    async with opened(design=examples / "outfit.json") as call:
        await call("Export", folder=output_directory, quality="patterns")
    assert (output_directory / "notes.txt").exists()
    assert modified_path.read_text() == "changed by hand"
    assert not (output_directory / "patterns/dress.json").exists()
    assert not (output_directory / "outfit.glb").exists()


async def test_edited_outfit_file_is_redrafted_in_place(opened, tmp_path):
    output_directory = tmp_path / "out"
    pattern_path = output_directory / "patterns/dress.json"
    outfit_path = output_directory / "outfit.json"
    async with opened() as call:
        await call("Export", folder=output_directory, quality="patterns")
    original_pattern = pattern_path.read_text()
    edited_outfit = outfit_path.read_text().replace("0.42", "0.80")
    outfit_path.write_text(edited_outfit)
    async with opened(design=outfit_path) as call:
        await call("Export", folder=output_directory, quality="patterns")
    assert pattern_path.read_text() != original_pattern
    assert outfit_path.read_text() == edited_outfit


async def test_delete_removes_every_file(copied, answered_dress, home):
    async with copied(answered_dress) as call:
        await call("Delete")
        with pytest.raises(InputError, match="no fitting"):
            await call("Status")
    assert not [path for path in home.rglob("*") if path.is_file()]
