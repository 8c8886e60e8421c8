"""One edge of a panel. Points in the plane are complex numbers, in centimetres."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import comb, radians, tan

import numpy as np

from garment_core.roles import EdgeRole

POLYLINE_POINT_COUNT = 41
_CURVE_PARAMETERS = np.linspace(0, 1, POLYLINE_POINT_COUNT)


def _build_bernstein_basis(degree: int) -> np.ndarray:
    """Return the matrix (points, degree + 1) that maps Bezier control points to a polyline."""
    t = _CURVE_PARAMETERS
    return np.array([comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]).T


_BERNSTEIN_BASES = {degree: _build_bernstein_basis(degree) for degree in (1, 2, 3)}


def mirror_point(point: complex) -> complex:
    """Return the reflection of `point` in the y axis."""
    return -point.conjugate()


def normalize_vector(vector: complex) -> complex:
    return vector / abs(vector)


def to_direction(degrees: float) -> complex:
    """Return the unit vector at `degrees` anticlockwise from the x axis."""
    return cmath.exp(1j * radians(degrees))


def compute_arc_lengths(points: np.ndarray) -> np.ndarray:
    """Return the distance along the polyline `points` (n,) from its first point to each point."""
    return np.concatenate([[0.0], np.abs(points[1:] - points[:-1]).cumsum()])


@dataclass(frozen=True)
class Edge:
    """A line, a Bezier curve (with `controls`) or a circular arc (with `sweep`)."""

    start: complex
    end: complex
    name: str = ""  # Edges with the same name form one side of a panel.
    controls: tuple[complex, ...] = ()  # one point for a quadratic curve, two for a cubic
    sweep: float = 0.0  # radians, anticlockwise
    label: str = ""  # GarmentCode's mark on edges that the solver holds in place
    role: EdgeRole | None = None

    @classmethod
    def from_relative_controls(
        cls, start: complex, end: complex, name: str, *controls: complex
    ) -> Edge:
        """Return a Bezier edge. `controls` are in the frame where `start` is 0 and `end` is 1."""
        return cls(start, end, name, tuple(start + point * (end - start) for point in controls))

    @property
    def arc_center(self) -> complex:
        """The centre of the circle. It is defined only if `sweep` is not 0."""
        return (self.start + self.end) / 2 + 0.5j * (self.end - self.start) / tan(self.sweep / 2)

    @cached_property
    def polyline(self) -> np.ndarray:
        """Points (POLYLINE_POINT_COUNT,) at equal steps of the curve parameter, ends included."""
        if self.sweep:
            center = self.arc_center
            return center + (self.start - center) * np.exp(1j * self.sweep * _CURVE_PARAMETERS)
        basis = _BERNSTEIN_BASES[len(self.controls) + 1]
        return basis @ np.array([self.start, *self.controls, self.end])

    @cached_property
    def _arc_lengths(self) -> np.ndarray:
        return compute_arc_lengths(self.polyline)

    @cached_property
    def length(self) -> float:
        """Exact for a line or an arc. For a Bezier curve it is the length of `polyline`."""
        if self.sweep:
            return abs((self.start - self.arc_center) * self.sweep)
        if self.controls:
            return float(self._arc_lengths[-1])
        return abs(self.end - self.start)

    def sample_points(self, fractions: np.ndarray) -> np.ndarray:
        """Return the points at `fractions` of the edge's length, in an array of the same shape."""
        return np.interp(fractions * self._arc_lengths[-1], self._arc_lengths, self.polyline)

    def to_reversed(self) -> Edge:
        return self._replace_geometry(self.end, self.start, self.controls[::-1], -self.sweep)

    def to_mirrored(self) -> Edge:
        """Return the reflection in the y axis."""
        start, end = mirror_point(self.start), mirror_point(self.end)
        return self._replace_geometry(
            start, end, tuple(map(mirror_point, self.controls)), -self.sweep
        )

    def apply_transform(self, factor: complex = 1, shift: complex = 0) -> Edge:
        """Return the edge rotated and scaled about the origin by `factor`, and then shifted."""
        start, end = factor * self.start + shift, factor * self.end + shift
        controls = tuple(factor * point + shift for point in self.controls)
        return self._replace_geometry(start, end, controls, self.sweep)

    def replace_name(self, name: str, label: str = "") -> Edge:
        """Return the same curve as part of another side, without the old label and role."""
        return Edge(self.start, self.end, name, self.controls, self.sweep, label)

    def replace_label(self, label: str) -> Edge:
        return Edge(self.start, self.end, self.name, self.controls, self.sweep, label, self.role)

    def replace_role(self, role: EdgeRole | None) -> Edge:
        if role is self.role:  # Keeping the instance keeps its cached polyline.
            return self
        return Edge(self.start, self.end, self.name, self.controls, self.sweep, self.label, role)

    def split_at_fractions(self, fractions: Sequence[float]) -> list[Edge]:
        """Return the segments between cuts at ascending `fractions` of the edge's length."""
        if not fractions:
            return [self]
        parameters = fractions
        if self.controls:
            distances = np.array(fractions) * self._arc_lengths[-1]
            parameters = np.interp(distances, self._arc_lengths, _CURVE_PARAMETERS).tolist()
        return [self._extract_segment(t0, t1) for t0, t1 in pairwise([0.0, *parameters, 1.0])]

    def _extract_segment(self, t0: float, t1: float) -> Edge:
        """Return the part of the edge between the curve parameters `t0` and `t1`."""
        if self.sweep:
            center = self.arc_center
            start, end = (
                center + (self.start - center) * cmath.exp(1j * self.sweep * t) for t in (t0, t1)
            )
            return self._replace_geometry(start, end, (), self.sweep * (t1 - t0))
        degree = len(self.controls) + 1
        start, *controls, end = (
            self._evaluate_blossom([t0] * (degree - k) + [t1] * k) for k in range(degree + 1)
        )
        return self._replace_geometry(start, end, tuple(controls), 0.0)

    def _evaluate_blossom(self, parameters: list[float]) -> complex:
        """Run De Casteljau's algorithm with one of `parameters` for each of its rounds."""
        points = [self.start, *self.controls, self.end]
        for t in parameters:
            points = [first + t * (second - first) for first, second in pairwise(points)]
        return points[0]

    def _replace_geometry(
        self, start: complex, end: complex, controls: tuple[complex, ...], sweep: float
    ) -> Edge:
        return Edge(start, end, self.name, controls, sweep, self.label, self.role)
