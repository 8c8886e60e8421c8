import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin

from vision_core.perception import image_metadata
from vision_core.perception.image_decoding import decode_texture
from vision_core.perception.image_io import encode_png
from vision_core.perception.image_metadata import has_image_signature, remove_metadata

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8))
ENCODINGS = [
    ("JPEG", "RGB", {}),
    ("JPEG", "RGB", {"progressive": True, "restart_marker_rows": 1}),
    ("JPEG", "CMYK", {}),
    ("PNG", "RGBA", {}),
    ("PNG", "P", {"transparency": 0}),
    ("WEBP", "RGB", {}),
]


def encode_with_metadata(image_format, mode, options, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    exif.get_ifd(0x8825)[0x001C] = b"private location"
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "private name")
    metadata = {"exif": exif, "comment": "private note", "xmp": b"private", "pnginfo": text}
    file = io.BytesIO()
    NOISE.convert(mode).save(file, image_format, **metadata, **options)
    return file.getvalue() + b"\xff\xd8\xff\xdb\x00\x09private trailer"


@given(encoding=st.sampled_from(ENCODINGS), orientation=st.sampled_from([1, 3, 6]))
def test_metadata_is_removed_and_pixels_are_kept(encoding, orientation):
    original = encode_with_metadata(*encoding, orientation)
    with pytest.MonkeyPatch.context() as patch:  # The worker's function, without its start-up.
        patch.setattr(image_metadata, "open_texture_image", decode_texture)
        cleaned = remove_metadata(original)
    image = Image.open(io.BytesIO(cleaned))
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(original)))
    assert b"private" not in cleaned
    assert not image.getexif()
    assert np.array_equal(image.convert("RGBA"), expected.convert("RGBA"))
    assert image.format == ("JPEG" if (encoding[0], orientation) == ("JPEG", 1) else "PNG")
    assert remove_metadata(cleaned) == cleaned


def test_generated_texture_is_unchanged():
    assert remove_metadata(encode_png(NOISE)) == encode_png(NOISE)


def test_images_are_recognized_by_content():
    for image_format in ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF"):
        file = io.BytesIO()
        NOISE.save(file, image_format)
        assert has_image_signature(file.getvalue())
    for data in (b"BMI: 22", b"the ftype: 1", b"glTF\x02\0\0\0", b"PK\x03\x04", b"HIERARCHY", b""):
        assert not has_image_signature(data)
