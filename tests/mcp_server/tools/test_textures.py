"""Swatch and the texture tools, on the example photo."""

import json
import shutil
from math import dist

import pytest
from PIL import Image, ImageColor

from schemas.base import InputError

pytestmark = [pytest.mark.anyio, pytest.mark.network]


async def test_paste_logo_on_printed_base_needs_boxes(copied, finished_photo):
    async with copied(finished_photo) as call:
        with pytest.raises(InputError, match="Give boxes"):
            await call("PasteLogo", garment="jacket", base="RepeatPattern")


@pytest.mark.slow
async def test_chosen_textures_are_exported_and_reproduced_from_outfit_file(
    copied, opened, unplanned_photo, mock_provider, tmp_path
):
    original, reproduced, untextured = (tmp_path / "out" / name for name in "abc")
    garments = [
        {"name": "jeans", "kind": "trousers", "texture": "WeaveTile"},
        {"name": "top", "kind": "top", "color": "#123456"},
        {"name": "jacket", "kind": "jacket", "layer": 1},
    ]
    async with copied(unplanned_photo) as call:
        await call("PlanLayers", garments=garments)
        swatch = await call("Swatch", garment="JACKET")
        assert swatch["tool"] == "PickColor"
        assert swatch["spread"] < 5
        assert swatch["share_seen"] > 0.1
        mock_provider.edited_images = [Image.new("RGB", (1024, 1536), "red")]
        assert (await call("ContinuePrint", garment="jacket", generate=True))["patches_on"]
        result = await call("Export", folder=original, quality="preview")
    texture_tools = [garment["texture"] for garment in result["garments"].values()]
    assert texture_tools == ["WeaveTile", "PickColor", "ContinuePrint"]
    assert len(mock_provider.requests) == 1
    assert mock_provider.requests[0].body["mask"]
    jeans, top, _ = json.loads((original / "outfit.json").read_bytes())["garments"]
    assert top["color"] == "#123456"
    assert top["texture"] is None
    with Image.open(original / "prints/jeans/pant_f_l.png") as leg_print:
        assert 85 < 2.54 * leg_print.height / leg_print.info["dpi"][0] < 115

    async with opened(design=original / "outfit.json") as call:
        await call("Export", folder=reproduced, quality="preview")
    for name in ("outfit.glb", jeans["texture"]["tiles"][0]["file"]):
        assert (original / name).read_bytes() == (reproduced / name).read_bytes()

    shutil.rmtree(original / "textures")
    async with opened(design=original / "outfit.json") as call:
        result = await call("Export", folder=untextured, quality="patterns")
    assert any("jeans is shown plain" in notice for notice in result["notices"])


@pytest.mark.slow
async def test_garment_without_mask_takes_photo_color_under_its_drape(copied, unplanned_photo):
    garments = [
        {"name": "jeans", "kind": "trousers"},
        {"name": "top", "kind": "top"},
        {"name": "vest", "kind": "top", "layer": 1},
        {"name": "jacket", "kind": "jacket", "layer": 2},
    ]
    async with copied(unplanned_photo) as call:
        await call("PlanLayers", garments=garments)
        with pytest.raises(InputError, match="No view shows vest"):
            await call("Swatch", garment="vest")
        colors = (await call("PickColor"))["colors"]
    assert dist(ImageColor.getrgb(colors["top"]), ImageColor.getrgb(colors["vest"])) < 30
