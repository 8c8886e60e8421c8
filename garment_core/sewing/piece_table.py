"""Deduplication of pieces: copies and mirror images of a piece are printed once."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from garment_core.geometry.outline import to_line_string
from garment_core.layout.panel_layout import compute_bounding_box
from garment_core.roles import BodySide
from garment_core.sewing.piece import Piece, PieceSide, has_same_mark

MATCH_TOLERANCE_CM = 0.03
NOTCH_TOLERANCE_CM = 3 * MATCH_TOLERANCE_CM
# A narrower piece that was drafted whole is also cut whole. Set by inspection.
MIN_FOLDED_WIDTH_CM = 30.0


class PieceCopy(NamedTuple):
    """Which copy of which printed piece an added piece is, and how it maps onto that piece."""

    piece_index: int
    copy_number: int  # from 1
    shift: complex
    is_mirrored: bool  # in x = 0, after the shift


@dataclass
class _Entry:
    piece: Piece
    body_sides: set[BodySide | None]
    added_count: int = 1


class PieceTable:
    """The distinct pieces that have been added, each centred on the origin."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        # Seams that lie on the same side of a printed piece must be printed with one number.
        self.equivalent_seams = DisjointSet()
        self.seam_notes: dict[int, str] = {}

    def add_piece(
        self, piece: Piece, body_side: BodySide | None, has_mirrored_halves: bool
    ) -> PieceCopy:
        """Count `piece` as a copy of a congruent piece, or else add it as a new one."""
        corner, size = compute_bounding_box(piece.sew_line)
        shift = -corner - size.conjugate() / 2
        piece = piece.apply_transform(shift)
        for side in piece.sides:
            self.equivalent_seams.add(side.seam_number)
            self.seam_notes[side.seam_number] = self.seam_notes.get(side.seam_number) or side.note

        mirrored_piece = piece.apply_transform(mirror=True)
        for index, entry in enumerate(self._entries):
            if not _are_titles_compatible(entry.piece.title, piece.title):
                continue
            for candidate, is_mirrored in ((piece, False), (mirrored_piece, True)):
                if self._merge_seams_if_congruent(candidate, entry.piece):
                    entry.piece = _add_copy(entry.piece, candidate, is_mirrored)
                    entry.body_sides.add(body_side)
                    entry.added_count += 1
                    return PieceCopy(index, entry.added_count, shift, is_mirrored)

        is_wide_center_piece = (
            size.real > MIN_FOLDED_WIDTH_CM and body_side is None and piece.purpose != "binding"
        )
        is_on_fold = False
        if has_mirrored_halves or is_wide_center_piece:
            is_on_fold = self._merge_seams_if_congruent(mirrored_piece, piece)
        self._entries.append(_Entry(replace(piece, is_on_fold=is_on_fold), {body_side}))
        return PieceCopy(len(self._entries) - 1, 1, shift, False)

    def list_pieces(self) -> list[Piece]:
        """Return the distinct pieces. One that is for only one side of the body names that side."""
        pieces = []
        for entry in self._entries:
            title = entry.piece.title
            if entry.body_sides in ({BodySide.LEFT}, {BodySide.RIGHT}):
                (body_side,) = entry.body_sides
                title = f"{body_side} {title}".strip()
            pieces.append(replace(entry.piece, title=title))
        return pieces

    def _merge_seams_if_congruent(self, piece: Piece, reference: Piece) -> bool:
        """Return whether the pieces coincide. If they do, make their matching seams equivalent."""
        if len(piece.sides) != len(reference.sides):
            return False
        centroids = np.array([_compute_side_centroid(side) for side in reference.sides])
        side_pairs = [
            (side, reference.sides[np.abs(centroids - _compute_side_centroid(side)).argmin()])
            for side in piece.sides
        ]
        if not all(_is_same_side(side, other) for side, other in side_pairs):
            return False
        if not _has_same_notches(piece, reference):
            return False
        for side, other in side_pairs:
            self.equivalent_seams.merge(side.seam_number, other.seam_number)
        return True


def _compute_side_centroid(side: PieceSide) -> complex:
    centroid = to_line_string(side.points).centroid
    return complex(*centroid.coords[0])


def _is_same_side(side: PieceSide, other: PieceSide) -> bool:
    return (
        abs(side.allowance - other.allowance) < MATCH_TOLERANCE_CM
        and bool(side.seam_number) == bool(other.seam_number)
        and side.note == other.note
        and abs(side.points[0] - other.points[0]) < MATCH_TOLERANCE_CM
        and abs(side.points[-1] - other.points[-1]) < MATCH_TOLERANCE_CM
        and to_line_string(side.points).hausdorff_distance(to_line_string(other.points))
        < MATCH_TOLERANCE_CM
    )


def _has_same_notches(piece: Piece, other: Piece) -> bool:
    points, other_points = _get_notch_points(piece), _get_notch_points(other)
    return _are_points_covered(points, other_points) and _are_points_covered(other_points, points)


def _get_notch_points(piece: Piece) -> np.ndarray:
    """Return where the notches meet the sew line. The origin keeps the array from being empty."""
    return np.array([0, *(mark.points[0] for mark in piece.marks if mark.kind == "notch")])


def _are_points_covered(points: np.ndarray, other_points: np.ndarray) -> bool:
    """Return whether each of `points` has one of `other_points` within the notch tolerance."""
    tree = KDTree(np.c_[other_points.real, other_points.imag])
    distances, _ = tree.query(np.c_[points.real, points.imag])
    return bool(np.max(distances) < NOTCH_TOLERANCE_CM)


def _are_titles_compatible(title: str, other_title: str) -> bool:
    """Return whether the titles differ only in "front" and "back". Those alone are distinct."""
    if title == other_title:
        return True
    base_title = _strip_face_words(title)
    return bool(base_title) and base_title == _strip_face_words(other_title)


def _strip_face_words(title: str) -> str:
    return " ".join(word for word in title.split() if word not in ("front", "back"))


def _add_copy(piece: Piece, copy: Piece, is_mirrored: bool) -> Piece:
    """Return `piece` with the counts of `copy` added, and with any marks that only `copy` has."""
    new_marks = [mark for mark in copy.marks if not has_same_mark(piece.marks, mark)]
    face_up_count, face_down_count = piece.face_up_count, piece.face_down_count
    if is_mirrored:
        face_down_count += copy.face_up_count
    else:
        face_up_count += copy.face_up_count
    return replace(
        piece,
        title=piece.title if piece.title == copy.title else _strip_face_words(piece.title),
        marks=(*piece.marks, *new_marks),
        face_up_count=face_up_count,
        face_down_count=face_down_count,
        interfacing_count=piece.interfacing_count + copy.interfacing_count,
    )
