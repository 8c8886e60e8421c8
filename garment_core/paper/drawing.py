"""Strokes and text labels, which every file format draws. Points are complex centimetres, y up."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

DrawingLayer = Literal["cut", "sew", "marks", "grain", "labels", "grid"]
CHARACTER_WIDTH_RATIO = 0.56  # the approximate width of a character, divided by the font size
UNIT_SQUARE = np.array([0, 1, 1 - 1j, -1j, 0])  # closed, and clockwise from its top left corner
VERTICAL_TOLERANCE = 0.1  # A unit vector with a smaller x component counts as vertical.


class Stroke(NamedTuple):
    layer: DrawingLayer
    points: np.ndarray
    name: str = ""


class TextLabel(NamedTuple):
    """One line of text."""

    text: str
    center: complex
    size: float  # the font size in centimetres
    direction: complex = 1  # the unit vector along the baseline


@dataclass(frozen=True)
class Drawing:
    """One item on a sheet. `outline` encloses the space that it needs, and is not drawn."""

    name: str
    outline: np.ndarray
    strokes: tuple[Stroke, ...]
    labels: tuple[TextLabel, ...]

    def apply_shift(self, shift: complex) -> Drawing:
        return replace(
            self,
            outline=self.outline + shift,
            strokes=tuple(stroke._replace(points=stroke.points + shift) for stroke in self.strokes),
            labels=tuple(label._replace(center=label.center + shift) for label in self.labels),
        )


def close_loop(points: np.ndarray) -> np.ndarray:
    return np.r_[points, points[0]]


def to_reading_direction(direction: complex) -> complex:
    """Return `direction` or its opposite, so that text along it reads rightwards or upwards."""
    points_left = direction.real < -VERTICAL_TOLERANCE
    points_down = direction.real < VERTICAL_TOLERANCE and direction.imag < 0
    return -direction if points_left or points_down else direction
