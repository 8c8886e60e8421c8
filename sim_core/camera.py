"""Projection through a pinhole camera, and construction of cameras that frame a body."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from schemas.body import Camera

__all__ = ["facing"]

FRAMING_DISTANCE_M = 5.0
# Half the height of the frame, as a fraction of the framed extent. It leaves a 5% margin.
FRAMING_HALF_EXTENT_FRACTION = 0.55


@dataclass(frozen=True)
class View:
    """A rectangular window of a camera's frame, sampled as an image of `shape` (rows, columns)."""

    camera: Camera
    shape: tuple[int, int]
    window: tuple[float, ...] = (0, 0, 1, 1)  # left, top, right, bottom, as fractions of the frame

    def project_points(self, points: np.ndarray) -> np.ndarray:
        """Return the column, row and depth in meters (..., 3) of world `points` (..., 3)."""
        camera_to_world = Rotation.from_rotvec(self.camera.rotation, degrees=True).as_matrix()
        return self.project_camera_points((points - self.camera.position) @ camera_to_world)

    def project_camera_points(self, points: np.ndarray) -> np.ndarray:
        """Return the column, row and depth in meters of `points` (..., 3) in the camera's axes."""
        left, top, right, bottom = self.window
        row_count, column_count = self.shape
        depth = -points[..., 2]
        scale = 0.5 / (depth * np.tan(np.radians(self.camera.yfov) / 2))
        frame_x = 0.5 + scale * points[..., 0] / self.camera.aspect
        frame_y = 0.5 - scale * points[..., 1]
        column = (frame_x - left) * column_count / (right - left)
        row = (frame_y - top) * row_count / (bottom - top)
        return np.stack([column, row, depth], -1)

    def compute_pixel_size_m(self, depth_m: float) -> float:
        """Return the side length of a pixel at `depth_m`."""
        _, top, _, bottom = self.window
        frame_height_m = 2 * depth_m * np.tan(np.radians(self.camera.yfov) / 2)
        return float(frame_height_m * (bottom - top) / self.shape[0])

    def resize_to_height(self, row_count: int) -> View:
        """Return the same window with `row_count` rows and the same aspect ratio."""
        column_count = max(1, round(row_count * self.shape[1] / self.shape[0]))
        return View(self.camera, (row_count, column_count), self.window)


def facing(points: np.ndarray, yaw_degrees: float, shape: tuple[int, int]) -> View:
    """Return a horizontal view of `shape` (rows, columns) that frames `points` (n, 3).

    The camera is rotated by `yaw_degrees` about the vertical axis, starting from the front (+Z).
    """
    aspect = shape[1] / shape[0]
    rotation = Rotation.from_rotvec((0, yaw_degrees, 0), degrees=True)
    local_points = rotation.inv().apply(points)
    extent = np.ptp(local_points, axis=0)
    center = (local_points.min(0) + local_points.max(0)) / 2
    half_height = FRAMING_HALF_EXTENT_FRACTION * max(extent[1], extent[0] / aspect)
    camera = Camera(
        position=tuple(rotation.apply(center + np.array([0, 0, FRAMING_DISTANCE_M]))),
        rotation=(0, yaw_degrees, 0),
        yfov=float(2 * np.degrees(np.arctan(half_height / FRAMING_DISTANCE_M))),
        aspect=aspect,
    )
    return View(camera, shape)
