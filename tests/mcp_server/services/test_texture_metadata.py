"""The metadata of a design's texture images stays out of the store and of exports."""

import io
import json

import pytest
from PIL import ExifTags, Image

from mcp_server.services.texture_files import get_texture_files

pytestmark = pytest.mark.anyio
TEXTURE_PATH = "textures/cloth.jpg"


@pytest.fixture
def original():
    """A JPEG file with a location in its metadata."""
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = b"private location"
    buffer = io.BytesIO()
    Image.radial_gradient("L").convert("RGB").save(buffer, "JPEG", exif=exif)
    return buffer.getvalue()


@pytest.fixture
def design_directory(outfit, original, tmp_path):
    directory = tmp_path / "out/design"
    (directory / "textures").mkdir(parents=True)
    (directory / TEXTURE_PATH).write_bytes(original)
    design = outfit.model_dump(mode="json")
    tile = {"file": TEXTURE_PATH, "across": [12, 0], "down": [0, -12]}
    design["garments"][0]["texture"] = {"tiles": [tile]}
    (directory / "outfit.json").write_text(json.dumps(design))
    return directory


@pytest.fixture
async def fitting(opened, design_directory):
    async with opened(design=design_directory / "outfit.json") as call:
        return call.load_fitting()


def get_stored_path(fitting):
    return fitting.directory / fitting.textures.stored_files[TEXTURE_PATH]


async def test_stored_texture_has_same_pixels_and_no_metadata(fitting, original):
    stored_path = get_stored_path(fitting)
    assert b"private" in original
    assert b"private" not in stored_path.read_bytes()
    assert Image.open(stored_path).tobytes() == Image.open(io.BytesIO(original)).tobytes()


async def test_export_to_design_directory_keeps_original(fitting, design_directory, original):
    assert get_texture_files(fitting, design_directory) == {TEXTURE_PATH: original}


async def test_export_removes_metadata_that_earlier_release_stored(fitting, original, tmp_path):
    stored_path = get_stored_path(fitting)
    cleaned = stored_path.read_bytes()
    stored_path.write_bytes(original)
    assert get_texture_files(fitting, tmp_path / "out/other") == {TEXTURE_PATH: cleaned}
