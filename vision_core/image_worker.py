"""The process that decodes one untrusted image: `python -m vision_core.image_worker KIND`.

Standard input is the encoded file. Standard output is one line of JSON, with either `error`, or
`mode` and `size` followed by the raw pixels. Only this process loads libheif.
"""

import faulthandler
import io
import json
import os
import stat
import sys
import warnings
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from vision_core.perception.image_decoding import (
    MAX_PIXELS,
    PIXEL_LIMIT_MESSAGE,
    TIMEOUT_SECONDS,
    ImageSizeError,
    decode_photo,
    decode_texture,
)

DECODERS = {"photo": decode_photo, "texture": decode_texture}
MEMORY_LIMIT_BYTES = 1_300_000_000


def main() -> None:
    import pillow_heif

    # The parent process has the same timeout, but it may be killed while a decoder hangs.
    faulthandler.dump_traceback_later(TIMEOUT_SECONDS + 1, exit=True)
    warnings.simplefilter("ignore")
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    Image.MAX_IMAGE_PIXELS = 2 * MAX_PIXELS  # Pillow's AVIF reader allows half of this.
    _limit_resources()
    try:
        image = DECODERS[sys.argv[1]](_open_standard_input())
    except Exception as error:  # Decoders raise many types for malformed input.
        print(json.dumps({"error": _describe_error(error)}))
        return
    print(json.dumps({"mode": image.mode, "size": image.size}), flush=True)
    sys.stdout.buffer.write(image.tobytes())


def _limit_resources() -> None:
    """Cap memory, and write no core dump, which would hold the photo. Only Linux enforces both."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
        if soft_limit == resource.RLIM_INFINITY or soft_limit > MEMORY_LIMIT_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT_BYTES, hard_limit))


def _open_standard_input() -> BinaryIO:
    """Return a seekable file. A regular file is not copied into memory."""
    if stat.S_ISREG(os.fstat(0).st_mode):
        return os.fdopen(os.dup(0), "rb")  # Pillow's TIFF reader takes descriptor 0 for none.
    return io.BytesIO(sys.stdin.buffer.read())


def _describe_error(error: Exception) -> str:
    """Return the cause and the remedy, as sentences without their first subject."""
    match error:
        case ImageSizeError():
            return str(error)
        case Image.DecompressionBombError():
            return PIXEL_LIMIT_MESSAGE
        case MemoryError():
            return "needs too much memory to decode. Save a smaller copy, or a JPEG."
        case UnidentifiedImageError():
            return "is not a whole image. Use a JPEG, PNG, WebP or HEIC file."
    # Some decoders report a failed allocation as they do malformed data.
    return f"is not a whole image, or is too large to decode ({error}). Save it again as a JPEG."


if __name__ == "__main__":
    main()
