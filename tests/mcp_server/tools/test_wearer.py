"""A photo's outfit is fitted on the pictured person, and exported for the wearer."""

import json

import pytest
import trimesh

from garment_core.files import read_design
from mcp_server.storage.notices import list_notices
from orchestrator.connection.client import ToolClient
from schemas.base import InputError

pytestmark = pytest.mark.anyio
WEARER_MEASUREMENTS = "height: 155\nbust: 112\nwaist: 98\nhips: 120\n"


def write_body_file(tmp_path, text):
    path = tmp_path / "out/body.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def measure_body_height_cm(path):
    return 100 * trimesh.load_scene(path).geometry["body"].extents[1]


@pytest.mark.slow
async def test_export_regrades_for_wearer_and_compares_on_pictured_person(
    copied, opened, finished_photo, tmp_path
):
    body_path = write_body_file(tmp_path, WEARER_MEASUREMENTS)
    pictured, graded, redrafted = (tmp_path / "out" / name for name in "abc")
    async with copied(finished_photo) as call:
        before = call.load_fitting()
        await call("Export", folder=pictured, quality="patterns")
        assert (await call("SetBody", body=body_path))["height_cm"] == 155
        result = await call("Export", folder=graded, quality="preview")
        after = call.load_fitting()
    async with opened(design=pictured / "outfit.json", body=body_path) as call:
        await call("Export", folder=redrafted, quality="patterns")

    assert after.figure == before.figure
    assert after.pose == before.pose
    assert after.history.steps == before.history.steps
    outfit = read_design(graded / "outfit.json")
    assert outfit.body.measurements.waist == 98
    assert outfit.pose is None
    assert outfit.camera is None
    for garment, stored in zip(outfit.garments, after.current_outfit.garments, strict=True):
        name = f"patterns/{garment.name}.json"
        assert garment.texture == stored.texture
        assert (graded / name).read_bytes() == (redrafted / name).read_bytes()
        assert (graded / name).read_bytes() != (pictured / name).read_bytes()
        assert result["garments"][garment.name]["overlap"] > 0.85
    assert measure_body_height_cm(graded / "outfit.glb") == pytest.approx(155, abs=1)
    pictured_height_cm = measure_body_height_cm(graded / "posed.glb")
    assert pictured_height_cm == pytest.approx(before.figure.height, abs=4)
    assert json.loads((graded / "result.json").read_bytes())["height_cm"] == 155
    assert "waist" not in result["estimated"]


@pytest.mark.slow
@pytest.mark.network
async def test_open_stores_wearer_and_pictured_person_separately(opened, examples, tmp_path):
    async with opened(
        photo=examples / "outfit.jpg",
        body=write_body_file(tmp_path, "waist: 98"),
        photo_body=examples / "measurements.yaml",
    ) as call:
        fitting = call.load_fitting()
    assert fitting.figure.measurements.waist == 74
    assert fitting.wearer.measurements.waist == 98
    assert fitting.wearer.height == fitting.figure.height
    assert any("wearer's body gives no height" in notice for notice in list_notices(fitting))


async def test_open_refuses_photo_body_without_photo(opened, examples, tmp_path):
    async with opened() as call:
        with pytest.raises(InputError, match="photo_body goes with a photo"):
            await ToolClient(call.client)(
                "Open",
                design=examples / "skirt.yaml",
                body=write_body_file(tmp_path, "waist: 98"),
                photo_body=examples / "measurements.yaml",
            )
