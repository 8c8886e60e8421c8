"""Decoding an image to upright 8-bit sRGB. It imports only Pillow, so the worker starts quickly."""

import io
from collections.abc import Callable
from typing import BinaryIO

from PIL import ExifTags, Image, ImageCms, ImageOps

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")
MAX_DECODED_SIDE = 2048  # pixels, of a decoded photo
MIN_PHOTO_SIDE = 64  # pixels, of a photo's file
MAX_ASPECT_RATIO = MAX_DECODED_SIDE // MIN_PHOTO_SIDE
MAX_PIXELS = 120_000_000  # of a photo's file
MAX_TEXTURE_SIDE = 6000
STRIP_PIXELS = 1_000_000  # converted at a time
TIMEOUT_SECONDS = 60  # for the worker process to decode one image
PIXEL_LIMIT_MESSAGE = f"has over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."


class ImageSizeError(Exception):
    """The image is outside the size limits. The message is a sentence without its subject."""


def decode_photo(file: BinaryIO) -> Image.Image:
    """Return an RGB image of at most `LONGEST_SIDE`, on white where it was transparent."""
    image = Image.open(file, formats=FORMATS)
    _check_photo_size(*image.size)
    image.draft(None, (MAX_DECODED_SIDE, MAX_DECODED_SIDE))
    # A box filter reduces to no less than twice the final size, so the Lanczos filter hides it.
    factor = max(1, max(image.size) // (2 * MAX_DECODED_SIDE))
    photo = _convert_in_strips(image, "RGB", factor)
    photo.thumbnail(
        (MAX_DECODED_SIDE, MAX_DECODED_SIDE), Image.Resampling.LANCZOS, reducing_gap=None
    )
    return photo


def decode_texture(file: BinaryIO, formats: tuple[str, ...] = FORMATS) -> Image.Image:
    """Return the image at its full size: RGBA if it has transparency, and otherwise RGB."""
    image = Image.open(file, formats=formats)
    if max(image.size) > MAX_TEXTURE_SIDE:
        raise ImageSizeError(f"is over {MAX_TEXTURE_SIDE} pixels across. Save it smaller.")
    return _convert_in_strips(image, "RGBA" if image.has_transparency_data else "RGB", 1)


def _check_photo_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ImageSizeError(PIXEL_LIMIT_MESSAGE)
    if min(width, height) < MIN_PHOTO_SIDE:
        raise ImageSizeError(f"is under {MIN_PHOTO_SIDE} pixels across. Use a larger photo.")
    if max(width, height) > MAX_ASPECT_RATIO * min(width, height):
        raise ImageSizeError(
            f"is {width} by {height} pixels, an aspect ratio of over {MAX_ASPECT_RATIO} to 1. "
            "Crop it to the person."
        )


def _convert_in_strips(image: Image.Image, mode: str, factor: int) -> Image.Image:
    """Return `image` upright, in `mode`, reduced by `factor` and without metadata, and close it.

    Only one strip at a time is converted, so no full-size copy of `image` is allocated.
    """
    image.load()
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    convert = _build_converter(image, mode)
    width, height = image.size
    row_count = factor * max(1, STRIP_PIXELS // (width * factor))
    result = Image.new(mode, (-(-width // factor), -(-height // factor)))
    for top in range(0, height, row_count):
        strip = image.crop((0, top, width, min(top + row_count, height)))
        result.paste(convert(strip).reduce(factor), (0, top // factor))
    image.close()
    result.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(result, in_place=True)
    result.getexif().clear()
    return result


def _build_converter(image: Image.Image, mode: str) -> Callable[[Image.Image], Image.Image]:
    """Return the function that converts a strip of `image` to `mode`."""
    if mode == "RGBA":
        return lambda strip: strip.convert("RGBA")
    profile = image.info.get("icc_profile") or b""
    opaque_mode = _to_opaque_8_bit(image.crop((0, 0, 1, 1))).mode
    if profile[16:20].strip() != opaque_mode.encode():  # the header's colour space field
        return lambda strip: _to_opaque_8_bit(strip).convert("RGB")
    transform = ImageCms.buildTransform(
        ImageCms.ImageCmsProfile(io.BytesIO(profile)),
        ImageCms.createProfile("sRGB"),
        opaque_mode,
        "RGB",
    )
    return lambda strip: transform.apply(_to_opaque_8_bit(strip))


def _to_opaque_8_bit(image: Image.Image) -> Image.Image:
    """Return `image` with 8 bits a channel, composited on white."""
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256).convert("L")
        image.info.clear()
    if image.has_transparency_data:
        background = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(background, image.convert("RGBA")).convert("RGB")
    return image
