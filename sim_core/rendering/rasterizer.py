"""A depth-buffered rasterizer in Warp, which needs neither a display nor OpenGL.

Its `points` (n, 3) are projected vertices: column, row, and depth in meters.
"""

import numpy as np
import warp as wp

from sim_core.device import activate_device

wp.set_module_options({"enable_backward": False})

NEAR_PLANE_M = 0.01  # A face with a nearer vertex is not drawn.
MICROMETERS_PER_METER = 1e6
# A pixel is drawn if no barycentric weight is below minus this, so shared edges have no gaps.
EDGE_TOLERANCE = 1e-5


@wp.func
def _compute_edge_function(a: wp.vec3, b: wp.vec3, x: float, y: float) -> float:
    """Return twice the signed area of the image triangle `a`, `b`, (`x`, `y`)."""
    return (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])


@wp.kernel
def _rasterize_faces(
    points: wp.array[wp.vec3], faces: wp.array[wp.vec3i], keys: wp.array2d[wp.int64]
) -> None:
    """Minimize each pixel's key: the depth in micrometers (high 32 bits) and the face index."""
    face = wp.tid()
    a = points[faces[face][0]]
    b = points[faces[face][1]]
    c = points[faces[face][2]]
    low = wp.min(a, wp.min(b, c))
    high = wp.max(a, wp.max(b, c))
    double_area = _compute_edge_function(a, b, c[0], c[1])
    if low[2] < NEAR_PLANE_M or wp.abs(double_area) < 1e-9:
        return
    row_start = wp.max(0, int(low[1] + 0.5))
    row_stop = wp.min(keys.shape[0], int(high[1] + 0.5))
    column_start = wp.max(0, int(low[0] + 0.5))
    column_stop = wp.min(keys.shape[1], int(high[0] + 0.5))
    for row in range(row_start, row_stop):
        for column in range(column_start, column_stop):
            x = float(column) + 0.5
            y = float(row) + 0.5
            u = _compute_edge_function(b, c, x, y) / double_area
            v = _compute_edge_function(c, a, x, y) / double_area
            w = _compute_edge_function(a, b, x, y) / double_area
            if wp.min(u, wp.min(v, w)) >= -EDGE_TOLERANCE:
                depth = MICROMETERS_PER_METER / (u / a[2] + v / b[2] + w / c[2])
                wp.atomic_min(keys, row, column, (wp.int64(depth) << wp.int64(32)) | wp.int64(face))


def rasterize_mesh(
    points: np.ndarray, faces: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return two images of `shape`: the index of the nearest face, and its depth in meters.

    An empty pixel has the index -1 and an infinite depth.
    """
    activate_device()
    empty_key = np.iinfo(np.int64).max
    device_keys = wp.full(shape, empty_key, wp.int64)
    inputs = [wp.array(points, wp.vec3), wp.array(faces, wp.vec3i), device_keys]
    wp.launch(_rasterize_faces, len(faces), inputs)
    keys = device_keys.numpy()
    is_covered = keys != empty_key
    face_map = np.where(is_covered, keys & 0xFFFFFFFF, -1)
    depth_map = np.where(is_covered, (keys >> 32) / MICROMETERS_PER_METER, np.inf)
    return face_map, depth_map


def compute_pixel_barycentrics(
    points: np.ndarray, faces: np.ndarray, face_map: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertex indices (pixels, 3) and weights (pixels, 3) of each covered pixel.

    `face_map` comes from `rasterize_mesh`. The pixels are in row-major order, and the weights are
    not corrected for perspective.
    """
    rows, columns = np.nonzero(face_map >= 0)
    corners = faces[face_map[rows, columns]]
    x = points[:, 0][corners.T] - (columns + 0.5).astype(points.dtype)
    y = points[:, 1][corners.T] - (rows + 0.5).astype(points.dtype)
    areas = np.stack(
        [np.abs(x[a] * y[b] - y[a] * x[b]) + 1e-12 for a, b in ((1, 2), (2, 0), (0, 1))]
    )
    return corners, (areas / areas.sum(0)).T
