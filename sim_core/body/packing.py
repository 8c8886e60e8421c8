"""A mesh encoded as text, so that an outfit can hold the body that it was made for.

The text is a zlib stream in base64. The stream has rows of three 16-bit little-endian integers:
the vertex count, then each vertex in steps of 0.05 mm from `ORIGIN_M`, and then each face. Each row
is stored as its difference from the previous one.
"""

import base64
import zlib

import numpy as np

from schemas.base import InputError

QUANTIZATION_STEP_M = 5e-5
ORIGIN_M = np.array([-1.6, -0.1, -1.6])
MAX_VERTEX_COUNT = 65_000
MAX_STREAM_BYTES = 24 * MAX_VERTEX_COUNT  # rows of 6 bytes: a vertex, and up to three faces for it


def pack_mesh(vertices: np.ndarray, faces: np.ndarray) -> str:
    """Encode `vertices` (n, 3) in metres and `faces` (m, 3)."""
    quantized_vertices = np.round((vertices - ORIGIN_M) / QUANTIZATION_STEP_M)
    rows = np.r_[[[len(vertices), 0, 0]], quantized_vertices, faces].astype(int)
    deltas = np.diff(rows, axis=0, prepend=0).astype("<u2")
    return base64.b64encode(zlib.compress(deltas.tobytes())).decode()


def unpack_mesh(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and faces in `text`. Raise InputError if it is not a packed mesh."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), MAX_STREAM_BYTES)
        rows = np.frombuffer(data, "<u2").reshape(-1, 3).cumsum(0, dtype=np.uint16)
        quantized_vertices, faces = np.split(rows[1:], [rows[0, 0]])
        # This lookup raises IndexError if a face names a vertex that does not exist.
        checked_faces = np.arange(len(quantized_vertices), dtype=np.int32)[faces]
    except ValueError, IndexError, zlib.error:
        raise InputError("body.mesh is damaged. Remove it, or give the mesh as the body.") from None
    return quantized_vertices * QUANTIZATION_STEP_M + ORIGIN_M, checked_faces
