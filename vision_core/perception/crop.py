"""An affine crop of a photo, with coordinate conversions in both directions."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

DEFAULT_MARGIN = 1.08  # the crop's size over the box's
PADDING_COLOR = (124, 116, 104)  # the ImageNet mean, which the backbone's normalization maps to 0


@dataclass(frozen=True)
class Crop:
    """A window of `size` (width, height), whose pixel (u, v) shows `matrix @ (u, v, 1)`."""

    matrix: np.ndarray
    size: tuple[int, int]

    @classmethod
    def from_box(
        cls, box: np.ndarray, size: tuple[int, int], margin: float = DEFAULT_MARGIN
    ) -> Crop:
        """Return the upright crop centered on `box` (left, top, right, bottom) that contains it."""
        scale = margin * float(np.max((box[2:] - box[:2]) / size))
        left, top = (box[:2] + box[2:] - scale * np.array(size)) / 2
        return cls(np.array([[scale, 0, left], [0, scale, top], [0, 0, 1]]), size)

    def extract_pixels(self, image: Image.Image) -> np.ndarray:
        """Return the window's pixels. A label image (mode L) is not interpolated."""
        if image.mode == "L":
            coefficients = self._get_affine_coefficients(1)
            return np.array(image.transform(self.size, Image.Transform.AFFINE, coefficients))
        reduction = max(1, round(float(np.hypot(*self.matrix[:2, 1]))))
        window = image.reduce(reduction).transform(
            self.size,
            Image.Transform.AFFINE,
            self._get_affine_coefficients(reduction),
            Image.Resampling.BICUBIC,
            fillcolor=PADDING_COLOR,
        )
        return np.array(window)

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return points @ self.matrix[:2, :2].T + self.matrix[:2, 2]

    def to_window(self, points: np.ndarray) -> np.ndarray:
        return (points - self.matrix[:2, 2]) @ np.linalg.inv(self.matrix[:2, :2]).T

    def _get_affine_coefficients(self, reduction: int) -> list[float]:
        """Return Pillow's six coefficients, for a photo reduced by the factor `reduction`."""
        return [float(value) for value in self.matrix[:2].ravel() / reduction]
