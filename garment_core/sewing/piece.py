"""A piece of a paper pattern. It lies face up, in complex centimetres, with its grain along y."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
import shapely

from garment_core.geometry.edge import compute_arc_lengths
from garment_core.layout.panel_layout import to_polygon

FOLD_TOLERANCE_CM = 1e-3  # A point this close to x = 0 is on the fold.
MARK_TOLERANCE_CM = 0.1
UNBOUNDED_CM = 1e5  # for the open sides of a clipping rectangle

# The kinds of piece that have sewing steps of their own. Other pieces have "".
PiecePurpose = Literal["", "pocket", "wrap", "belt", "facing", "binding"]


@dataclass(frozen=True)
class PieceSide:
    """A section of the sew line. The piece lies to its left."""

    points: np.ndarray
    name: str
    allowance: float  # centimetres
    seam_number: int = 0  # shared with the side that it is sewn to, or 0 if there is none
    note: str = ""  # the printed instruction, such as "ease" or "hem"

    @property
    def length(self) -> float:
        return float(compute_arc_lengths(self.points)[-1])


class Mark(NamedTuple):
    """A mark on a piece.

    A notch runs from the sew line outwards. A button is one point. A "place" is a pocket's outline.
    """

    kind: Literal["notch", "pleat", "place", "button", "slash", "opening"]
    points: np.ndarray
    text: str = ""


@dataclass(frozen=True)
class Piece:
    """A whole piece, with the number of copies to cut. Its `sides` run anticlockwise."""

    title: str
    sides: tuple[PieceSide, ...]
    cut_line: np.ndarray  # a loop with no repeated point
    marks: tuple[Mark, ...] = ()
    letter: str = ""
    face_up_count: int = 1
    face_down_count: int = 0
    is_on_fold: bool = False  # It is symmetric about x = 0, and only half of it is printed.
    interfacing_count: int = 0  # copies that are also cut from interfacing
    is_on_bias: bool = False  # Its grain runs at 45 degrees to y.
    purpose: PiecePurpose = ""
    finished_edge: str = ""  # the edge that a facing or binding finishes, such as "neck"

    @cached_property
    def sew_line(self) -> np.ndarray:
        return join_sides(self.sides)

    @property
    def copy_count(self) -> int:
        return self.face_up_count + self.face_down_count

    @property
    def to_cut(self) -> str:
        """The printed cutting instruction, such as "Cut 2, as a pair"."""
        text = f"Cut {self.copy_count}"
        if self.face_up_count == self.face_down_count == 1:
            text += ", as a pair"
        elif self.face_up_count == self.face_down_count:
            text += f", as {self.face_up_count} pairs"
        elif self.face_down_count:
            text += f", {self.face_down_count} face down"
        if self.is_on_fold:
            text += " on the fold"
        if self.is_on_bias:
            text += " on the bias"
        if self.interfacing_count:
            text += f", and {self.interfacing_count} of interfacing"
        return text

    def apply_transform(self, shift: complex = 0, mirror: bool = False) -> Piece:
        """Return the piece translated by `shift`, and then reflected in x = 0 if `mirror`."""

        def transform_points(points: np.ndarray) -> np.ndarray:
            return -(points + shift).conj() if mirror else points + shift

        step = -1 if mirror else 1  # Reversal keeps a reflected loop anticlockwise.
        sides = tuple(
            replace(side, points=transform_points(side.points)[::step])
            for side in self.sides[::step]
        )
        marks = tuple(mark._replace(points=transform_points(mark.points)) for mark in self.marks)
        return replace(
            self, sides=sides, cut_line=transform_points(self.cut_line)[::step], marks=marks
        )

    def to_printed_piece(self) -> Piece:
        """Return the half at x >= 0 if the piece is cut on the fold, and else the whole piece.

        The last side of a half is its fold.
        """
        if not self.is_on_fold:
            return self
        right_half = shapely.clip_by_rect(
            to_polygon(self.cut_line), 0, -UNBOUNDED_CM, UNBOUNDED_CM, UNBOUNDED_CM
        )
        return replace(
            self,
            sides=self._build_half_sides(),
            cut_line=get_largest_outline(right_half),
            marks=self._build_half_marks(),
        )

    def _build_half_sides(self) -> tuple[PieceSide, ...]:
        """Return the sides at x >= 0 from the bottom of the fold onwards, and then the fold."""
        sides = [
            replace(side, points=points)
            for side in self.sides
            for points in _clip_to_right_half(side.points)
        ]
        starts = [side.points[0] for side in sides]
        first_index = min(
            range(len(sides)),
            key=lambda index: (abs(starts[index].real) > FOLD_TOLERANCE_CM, starts[index].imag),
        )
        sides = sides[first_index:] + sides[:first_index]
        fold_points = np.array([sides[-1].points[-1], sides[0].points[0]])
        return (*sides, PieceSide(fold_points, "fold", 0, note="place on the fold"))

    def _build_half_marks(self) -> tuple[Mark, ...]:
        """Return the marks at x >= 0, and the reflections of those that only the other half has."""
        marks = [mark for mark in self.marks if mark.points.real.mean() > -FOLD_TOLERANCE_CM]
        marks += [
            reflection
            for reflection in self.apply_transform(mirror=True).marks
            if reflection.points.real.mean() > FOLD_TOLERANCE_CM
            and not has_same_mark(marks, reflection)
        ]
        return tuple(
            mark._replace(points=mark.points.real.clip(0) + 1j * mark.points.imag) for mark in marks
        )


def has_same_mark(marks: Sequence[Mark], mark: Mark) -> bool:
    """Return whether one of `marks` has the kind of `mark`, and its centre within tolerance."""
    return any(
        other.kind == mark.kind
        and abs(mark.points.mean() - other.points.mean()) < MARK_TOLERANCE_CM
        for other in marks
    )


def join_sides(sides: Sequence[PieceSide]) -> np.ndarray:
    """Return the loop that `sides` form, with no repeated point."""
    return np.concatenate([side.points[:-1] for side in sides])


def pair_with_previous[Item](loop: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Yield (previous, item) for each item of a closed `loop`, starting with (last, first)."""
    return zip([loop[-1], *loop[:-1]], loop, strict=True)


def get_largest_outline(shape: shapely.Geometry) -> np.ndarray:
    """Return the anticlockwise outline of the largest polygon of `shape`, as complex points."""
    largest_polygon = max(shapely.get_parts(shape), key=lambda part: part.area)
    return to_complex_points(shapely.orient_polygons(largest_polygon).exterior)[:-1]


def to_complex_points(shape: shapely.Geometry) -> np.ndarray:
    return shapely.get_coordinates(shape) @ (1, 1j)


def _clip_to_right_half(points: np.ndarray) -> list[np.ndarray]:
    """Return the sections of the polyline `points` that lie at x >= 0."""
    x = np.where(np.abs(points.real) < FOLD_TOLERANCE_CM, 0, points.real)
    y = points.imag
    crossing_indices = np.flatnonzero(x[:-1] * x[1:] < 0)
    x_before, x_after = x[crossing_indices], x[crossing_indices + 1]
    crossing_y = y[crossing_indices] + np.diff(y)[crossing_indices] * x_before / (
        x_before - x_after
    )
    points = np.insert(x + 1j * y, crossing_indices + 1, 1j * crossing_y)

    sections = []
    for is_on_right, group in groupby(
        range(len(points) - 1), lambda index: points[index].real + points[index + 1].real > 0
    ):
        if is_on_right:
            segment_indices = list(group)
            sections.append(points[segment_indices[0] : segment_indices[-1] + 2])
    return sections
