"""Opening photos and texture images, and cropping a photo to a perception window.

Untrusted images are decoded in `image_worker`, so a decoder's crash, hang or memory use ends only
that process.
"""

import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from schemas.base import InputError
from schemas.perception import MAX_PHOTO_BYTES, build_read_error
from vision_core.perception.image_decoding import TIMEOUT_SECONDS
from vision_core.perception.result import PerceptionResult

WORKER_COMMAND = (sys.executable, "-P", "-m", "vision_core.image_worker")


def open_photo(source: Path | BinaryIO, name: str = "The photo") -> Image.Image:
    """Return the photo upright, reduced, in sRGB on a white background, and without metadata.

    Error messages name a path's file, and use `name` for a stream.
    """
    return _decode_image(source, "photo", source.name if isinstance(source, Path) else name)


def open_texture_image(source: Path | BinaryIO) -> Image.Image:
    """Return a texture image, which may be small or transparent, without metadata."""
    return _decode_image(source, "texture", "It")


def encode_png(image: Image.Image) -> bytes:
    """Return `image` as a PNG file, with the fastest compression."""
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def open_image_file(path: Path, name: str) -> BinaryIO:
    """Open `path` for perception, or raise an InputError about `name` with the true cause."""
    try:
        if path.stat().st_size > MAX_PHOTO_BYTES:
            raise InputError(f"{name} is over {MAX_PHOTO_BYTES // 10**6} MB. Save a smaller copy.")
        return path.open("rb")
    except OSError as error:
        raise build_read_error(name, error) from None


def _decode_image(source: Path | BinaryIO, kind: str, name: str) -> Image.Image:
    if not isinstance(source, Path):
        return _run_worker(kind, name, input=source.read())
    with open_image_file(source, name) as file:
        return _run_worker(kind, name, stdin=file)


def _run_worker(kind: str, name: str, **standard_input: Any) -> Image.Image:
    """Decode `standard_input` as a `kind` of image in a new process. Errors call it `name`.

    Unlike `multiprocessing`, `subprocess` can start a child of a daemonic pool worker.
    """
    try:
        worker = subprocess.run(
            [*WORKER_COMMAND, kind],
            capture_output=True,
            # glibc otherwise reserves 64 MB of the memory limit for each decoder thread.
            env=os.environ | {"MALLOC_ARENA_MAX": "1"},
            timeout=TIMEOUT_SECONDS,
            check=False,
            **standard_input,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{name} was not decoded within {TIMEOUT_SECONDS} s. Save a smaller copy, or a JPEG."
        ) from None
    if worker.returncode == 1:  # An uncaught Python exception is no fault of the image.
        cause = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(f"The image decoder could not run: {cause}")
    if worker.returncode:
        raise InputError(
            f"{name} ended the image decoder (exit status {worker.returncode}): it is damaged, "
            "or needs too much memory. Save a smaller copy, or a JPEG."
        )
    header_line, _, pixels = worker.stdout.partition(b"\n")
    header = json.loads(header_line)
    if "error" in header:
        raise InputError(f"{name} {' '.join(header['error'].split())}")
    return Image.frombytes(header["mode"], header["size"], pixels)


def crop_window(photo: Image.Image, window: np.ndarray, shape: tuple[int, int]) -> Image.Image:
    """Return the `window` of `photo`, padded with white and resized to `shape` (rows, columns).

    `window` is left, top, right and bottom, as fractions of the photo's size.
    """
    left, top, right, bottom = (int(side) for side in (window * np.tile(photo.size, 2)).round())
    cropped = Image.new("RGB", (right - left, bottom - top), "white")
    cropped.paste(photo, (-left, -top))
    return cropped.resize(shape[::-1], Image.Resampling.LANCZOS)


def get_window_pixels(photo: Image.Image, perception: PerceptionResult) -> np.ndarray:
    """Return the 8-bit RGB color (rows, columns, 3) of each pixel of `perception`."""
    return np.array(crop_window(photo, perception.window, perception.shape))
