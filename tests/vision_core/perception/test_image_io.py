import errno
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

from schemas.base import InputError
from vision_core.perception import image_decoding, image_io
from vision_core.perception.image_decoding import MAX_DECODED_SIDE
from vision_core.perception.image_io import open_photo


@pytest.fixture
def original(examples):
    return Image.open(examples / "outfit.jpg").convert("RGB")


def save_rotated(image, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Make] = "a phone"
    image.transpose(Image.Transpose.ROTATE_90).save(path, "JPEG", exif=exif, quality=95)


SAVE_FUNCTIONS = {
    "rotated": save_rotated,
    "heic": lambda image, path: pillow_heif.from_pillow(image).save(path, quality=90),
    "webp": lambda image, path: image.save(path, "WEBP", quality=95),
    "alpha": lambda image, path: image.convert("RGBA").save(path, "PNG"),
    "cmyk": lambda image, path: image.convert("CMYK").save(path, "JPEG", quality=95),
    "profile": lambda image, path: image.save(
        path, "PNG", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    ),
}


@pytest.mark.parametrize("encoding", SAVE_FUNCTIONS)
def test_each_encoding_decodes_to_original_pixels(encoding, original, tmp_path):
    path = tmp_path / "PHOTO.JPG"
    SAVE_FUNCTIONS[encoding](original, path)
    photo = open_photo(path)
    assert np.abs(np.array(photo, float) - np.array(original)).mean() < 2
    assert not photo.info
    assert not photo.getexif()


def test_8_and_16_bit_grayscale_decode_equally(original, tmp_path):
    gray = original.convert("L")
    gray.save(tmp_path / "8.png")
    Image.fromarray(np.array(gray).astype(np.uint16) * 257).save(tmp_path / "16.png")
    assert open_photo(tmp_path / "8.png") == open_photo(tmp_path / "16.png")


def test_transparent_pixels_become_white(tmp_path):
    path = tmp_path / "a.png"
    Image.new("RGBA", (100, 100), (0, 0, 0, 0)).save(path)
    assert open_photo(path).getpixel((5, 5)) == (255, 255, 255)


def test_fifty_megapixels_are_reduced(original, tmp_path):
    path = tmp_path / "a.jpg"
    original.resize((5800, 8700), Image.Resampling.NEAREST).save(path)
    assert open_photo(path).height == MAX_DECODED_SIDE


def test_invalid_or_oversized_file_is_refused(examples, tmp_path):
    (tmp_path / "cut.jpg").write_bytes((examples / "outfit.jpg").read_bytes()[:3000])
    Image.new("1", (12000, 12000)).save(tmp_path / "huge.png")
    Image.new("1", (64, 5000)).save(tmp_path / "narrow.png")
    for path, message in (
        (tmp_path / "narrow.png", "64 by 5000 pixels"),
        (examples / "dress.yaml", "not a whole"),
        (tmp_path / "cut.jpg", "not a whole"),
        (tmp_path / "huge.png", "megapixels"),
    ):
        with pytest.raises(InputError, match=message):
            open_photo(path)


@given(
    mode=st.sampled_from(["RGB", "RGBA", "L", "LA", "P", "1"]),
    orientation=st.integers(1, 8),
    strip_pixels=st.integers(1, 5000),
)
def test_strips_give_the_pixels_of_a_whole_conversion(mode, orientation, strip_pixels):
    pixels = np.random.default_rng(0).integers(0, 256, (67, 70, 4), np.uint8)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, "PNG", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(file)).convert("RGBA")
    expected = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(image_decoding, "STRIP_PIXELS", strip_pixels)
        assert image_decoding.decode_photo(file) == expected.convert("RGB")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits the worker's memory.")
def test_memory_limit_allows_one_copy_of_the_pixels(tmp_path, monkeypatch):
    """The limit is scaled down with the image: 300 MB for 144 MB of pixels."""
    path = tmp_path / "a.png"
    Image.new("RGB", (3000, 12000), "red").save(path, compress_level=1)

    def set_memory_limit(byte_count):
        script = (
            f"import vision_core.image_worker as w; w.MEMORY_LIMIT_BYTES = {byte_count}; w.main()"
        )
        monkeypatch.setattr(image_io, "WORKER_COMMAND", (sys.executable, "-c", script))

    set_memory_limit(300_000_000)
    assert open_photo(path).getcolors() == [(512 * 2048, (255, 0, 0))]
    set_memory_limit(140_000_000)
    with pytest.raises(InputError, match=r"^a\.png needs too much memory"):
        open_photo(path)


@pytest.mark.parametrize(
    ("script", "timeout", "message"),
    [
        ("import os; os._exit(139)", 60, r"ended the image decoder \(exit status 139\)"),
        ("import time; time.sleep(60)", 0.05, "was not decoded within"),
    ],
)
def test_decoder_crash_or_hang_is_refused(script, timeout, message, examples, monkeypatch):
    monkeypatch.setattr(image_io, "WORKER_COMMAND", (sys.executable, "-c", script))
    monkeypatch.setattr(image_io, "TIMEOUT_SECONDS", timeout)
    with pytest.raises(InputError, match=message):
        open_photo(examples / "outfit.jpg")


def test_daemonic_caller_reads_heic_without_loading_libheif(tmp_path):
    path = tmp_path / "a.heic"
    pillow_heif.from_pillow(Image.new("RGB", (64, 64))).save(path)
    script = (
        "import multiprocessing, pathlib, sys;"
        "from vision_core.perception.image_io import open_photo;"
        "multiprocessing.current_process().daemon = True;"
        "print(open_photo(pathlib.Path(sys.argv[1])).size, '_pillow_heif' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert output == "(64, 64) False\n"


def test_permission_error_names_its_cause(examples, monkeypatch):
    def deny_access(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="read: Permission denied"):
        patch.setattr(Path, "open", deny_access)
        open_photo(examples / "outfit.jpg")
