"""Positional constraints that attach cloth vertices to the body."""

from typing import NamedTuple

import numpy as np


class Pins(NamedTuple):
    """The pins of one garment, as two arrays of shape (vertices, 3).

    `targets` are positions in metres on the body in its rest pose. The solver moves each with the
    skin beneath its vertex. `axes` is 1 along each axis on which a vertex is pulled to its target,
    and 0 where it is free. A y value of -1 only pulls upwards, so the vertex may rise.
    """

    targets: np.ndarray
    axes: np.ndarray
