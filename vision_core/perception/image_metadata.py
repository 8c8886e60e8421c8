"""Removing EXIF, GPS, XMP and all other metadata from an encoded image, and keeping its pixels."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image

from schemas.base import InputError
from vision_core.perception.image_io import encode_png, open_texture_image

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
JPEG_START = b"\xff\xd8"
JPEG_END = b"\xff\xd9"
JPEG_SCAN = b"\xff\xda"
# Stuffed zeros, restart markers and fill bytes start no segment.
JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
JPEG_METADATA = re.compile(rb"\xff[\xe0-\xef\xfe]")  # APP0 to APP15, and comments
# JFIF without a thumbnail, and Adobe's segment. Both declare the colour transform.
JPEG_COLOR_HEADER = re.compile(rb"\xff\xe0\x00\x10JFIF\x00|\xff\xee\x00\x0eAdobe")
# JPEG, PNG, WebP, HEIF and AVIF, TIFF, and GIF: the formats that can hold a location.
IMAGE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|\x00...ftyp|II[*+]\x00|MM\x00[*+]|GIF8[79]a", re.DOTALL
)


def has_image_signature(data: bytes) -> bool:
    return IMAGE_SIGNATURE.match(data) is not None


def remove_metadata(data: bytes, image: Image.Image | None = None) -> bytes:
    """Return a PNG or JPEG without metadata that `open_picture` decodes to the same pixels.

    `data` that has no metadata is returned unchanged. It is encoded again, as a PNG, only if it is
    in another format or its pixels depend on an orientation tag or a colour profile. `image` is
    the decoded `data`, if the caller has it.
    """
    stripped = _strip_container(data)
    if stripped == data:
        return data
    image = image or open_texture_image(io.BytesIO(data))
    with suppress(InputError):
        if stripped and open_texture_image(io.BytesIO(stripped)) == image:
            return stripped
    return encode_png(image)


def _strip_container(data: bytes) -> bytes | None:
    """Return only the parts that encode pixels, or None for a format other than PNG and JPEG."""
    if data.startswith(PNG_SIGNATURE):
        return PNG_SIGNATURE + b"".join(_iterate_png_pixel_chunks(data))
    if data.startswith(JPEG_START):
        return JPEG_START + b"".join(_iterate_jpeg_pixel_segments(data)) + JPEG_END
    return None


def _iterate_png_pixel_chunks(data: bytes) -> Iterator[bytes]:
    start = len(PNG_SIGNATURE)
    chunk_type = b""
    while start < len(data) and chunk_type != b"IEND":
        end = start + 12 + int.from_bytes(data[start : start + 4])  # length, type and CRC
        chunk_type = data[start + 4 : start + 8]
        if chunk_type in PNG_PIXEL_CHUNKS:
            yield data[start:end]
        start = end


def _iterate_jpeg_pixel_segments(data: bytes) -> Iterator[bytes]:
    """Stop at the first end marker: phones append previews and video, with EXIF of their own."""
    marker = JPEG_MARKER.search(data, len(JPEG_START))
    while marker and marker[0] != JPEG_END:
        end = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        next_marker = JPEG_MARKER.search(data, end)
        if marker[0] == JPEG_SCAN:  # Its entropy-coded data runs to the next marker.
            end = next_marker.start() if next_marker else len(data)
        segment = data[marker.start() : end]
        if not JPEG_METADATA.match(segment) or JPEG_COLOR_HEADER.match(segment):
            yield segment
        marker = next_marker
