"""Conversion of each merged panel to a piece, with its sides, allowances and marks."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from garment_core.geometry.edge import normalize_vector
from garment_core.notions import CLOSURE_KINDS
from garment_core.pattern import EdgeRef
from garment_core.sewing.allowances import compute_cut_line
from garment_core.sewing.marks import (
    build_interior_marks,
    build_junction_notches,
    build_seam_notches,
    build_slash_marks,
)
from garment_core.sewing.panel_classification import format_piece_title, get_panel_category
from garment_core.sewing.panel_merging import MergedPanel, map_stitched_edges
from garment_core.sewing.piece import Mark, Piece, PieceSide, has_same_mark, pair_with_previous
from garment_core.sewing.seam_plan import SeamPlan
from garment_core.sewing.seams import (
    MIN_CORNER_ANGLE_RAD,
    ContinuousSeam,
    compute_turn_angle,
    find_dart_legs,
)
from schemas.cutting_options import CuttingOptions


@dataclass(frozen=True)
class EdgeFinishConfig:
    """The limits that decide the note and the allowance of a side. Set by inspection."""

    casing_width_cm: float = 4.0  # It is turned over elastic that is 2.5 cm wide.
    min_ease_cm: float = 0.3  # A smaller difference between the sides of a seam gets no note.
    max_ease_ratio: float = 1.12  # The longer side is eased up to this ratio, and gathered beyond.
    max_hem_depth_per_radius: float = 0.04  # A deeper hem does not turn up around a curve.
    max_hem_depth_per_height: float = 0.25  # of the panel
    min_unnamed_hem_cosine: float = 0.8  # of its angle to the x axis


EDGE_FINISH = EdgeFinishConfig()


class PieceBuilder:
    """Builds the pieces of `plan`. Seams are numbered from 1, in the order of `plan.seams`."""

    def __init__(self, plan: SeamPlan, cutting: CuttingOptions) -> None:
        self._plan = plan
        self._pattern = plan.pattern
        self._cutting = cutting
        self._dart_legs = find_dart_legs(plan.pattern)
        self._partners = map_stitched_edges(plan.pattern)
        self._numbered_seams = {
            edge_ref: (number, seam)
            for number, seam in enumerate(plan.seams, 1)
            for edge_ref in seam.a + seam.b
        }
        self._finishes = {
            edge_ref: notion.kind.lower()
            for notion in plan.pattern.notions
            if notion.kind not in CLOSURE_KINDS
            for edge_ref in notion.places
        }
        self._notch_positions = [
            position for seam in plan.seams for position in seam.locate_notches(plan.pattern)
        ]

    def build_piece(self, merged: MergedPanel) -> Piece:
        """Return the piece for `merged`, in its coordinates. A doubled piece has two copies."""
        sides = self._build_sides(merged)
        cut_line = compute_cut_line(sides)
        marks: list[Mark] = []
        for mark in chain(
            build_seam_notches(merged, self._notch_positions, self._cutting.allowance),
            build_junction_notches(sides),
            build_interior_marks(self._plan, merged),
            build_slash_marks(sides, cut_line),
        ):
            if not has_same_mark(marks, mark):
                marks.append(mark)
        category = get_panel_category(merged.panels[0])
        needs_interfacing = category.is_doubled and not self._pattern.fabric.is_knit
        return Piece(
            format_piece_title(merged.panels),
            sides,
            cut_line,
            tuple(marks),
            face_up_count=2 if category.is_doubled else 1,
            interfacing_count=1 if needs_interfacing else 0,
            purpose=category.purpose,
        )

    def _build_sides(self, merged: MergedPanel) -> tuple[PieceSide, ...]:
        edge_points = self._plan.edge_points
        sides = []
        for first_edge, *other_edges in self._group_edges_into_sides(merged.loop):
            points = np.concatenate(
                [edge_points[first_edge], *(edge_points[edge_ref][1:] for edge_ref in other_edges)]
            )
            sides.append(self._build_side(first_edge, points, merged))
        # A dart has the allowance of the side that it opens on.
        return tuple(
            replace(side, allowance=previous_side.allowance) if side.name == "dart" else side
            for previous_side, side in pair_with_previous(sides)
        )

    def _group_edges_into_sides(self, loop: tuple[EdgeRef, ...]) -> list[list[EdgeRef]]:
        """Split `loop` at its corners, and wherever the seam or the finish changes."""
        starts_side = [
            self._is_side_boundary(previous_edge, edge_ref)
            for previous_edge, edge_ref in pair_with_previous(loop)
        ]
        first_index = starts_side.index(True) if any(starts_side) else 0
        groups: list[list[EdgeRef]] = []
        for index in chain(range(first_index, len(loop)), range(first_index)):
            if starts_side[index] or not groups:
                groups.append([])
            groups[-1].append(loop[index])
        return groups

    def _is_side_boundary(self, before: EdgeRef, after: EdgeRef) -> bool:
        if self._get_side_key(before) != self._get_side_key(after):
            return True
        if before in self._dart_legs:  # Both legs of a dart are one side.
            return False
        edge_points = self._plan.edge_points
        return (
            abs(compute_turn_angle(edge_points[before], edge_points[after])) > MIN_CORNER_ANGLE_RAD
        )

    def _get_side_key(self, edge_ref: EdgeRef) -> tuple[object, ...]:
        """Return a value that is equal for edges that may belong to one side."""
        if edge_ref in self._dart_legs:
            return ("dart", min(edge_ref, self._partners[edge_ref]))
        if edge_ref in self._numbered_seams:
            number, seam = self._numbered_seams[edge_ref]
            return ("seam", number, edge_ref in seam.a)
        return ("raw", self._get_side_name(edge_ref), self._finishes.get(edge_ref))

    def _get_side_name(self, edge_ref: EdgeRef) -> str:
        """Return the edge's name, except that the bottom of a front's overlap is a hem."""
        edge = self._pattern.get_edge(edge_ref)
        is_horizontal = abs((edge.end - edge.start).imag) < 1e-6
        return "hem" if edge.name == "lap" and is_horizontal else edge.name

    def _build_side(
        self, first_edge: EdgeRef, points: np.ndarray, merged: MergedPanel
    ) -> PieceSide:
        allowance = self._cutting.allowance
        if first_edge in self._dart_legs:
            return PieceSide(points, "dart", allowance, note="dart")
        name = self._get_side_name(first_edge)
        if first_edge in self._numbered_seams:
            number, seam = self._numbered_seams[first_edge]
            note = self._get_fullness_note(first_edge, seam)
            return PieceSide(points, "seam" if name == "dart" else name, allowance, number, note)
        allowance, note = self._choose_raw_edge_finish(first_edge, points, merged)
        return PieceSide(points, name, allowance, note=note)

    def _choose_raw_edge_finish(
        self, first_edge: EdgeRef, points: np.ndarray, merged: MergedPanel
    ) -> tuple[float, str]:
        """Return the allowance in centimetres and the note of a side that is not in a seam."""
        allowance = self._cutting.allowance
        category = get_panel_category(self._pattern.panels[first_edge[0]])
        if category.is_doubled:  # The inner copy finishes every edge.
            return allowance, ""
        name = self._get_side_name(first_edge)
        finish = "facing" if name == "lap" else self._finishes.get(first_edge, "")
        if finish == "elastic":
            return (EDGE_FINISH.casing_width_cm if allowance else 0.0), "casing"
        if finish in ("facing", "binding"):
            return allowance, finish
        if name == "topstitched":
            return allowance, "turn under"
        is_pocket_top = name == "top" and category.part == "pocket"
        if name in ("hem", "face") or is_pocket_top or _is_unnamed_hem(points, merged):
            return self._compute_hem_depth(first_edge), "hem"
        return allowance, "narrow hem"

    def _compute_hem_depth(self, edge_ref: EdgeRef) -> float:
        """Return the requested hem in centimetres, reduced on a tight curve or a short panel."""
        requested_depth, allowance = self._cutting.hem, self._cutting.allowance
        segments = np.diff(self._pattern.get_edge(edge_ref).polyline)
        total_turn = abs(np.angle(segments[1:] / segments[:-1]).sum())
        length = np.abs(segments).sum()
        if total_turn * requested_depth > EDGE_FINISH.max_hem_depth_per_radius * length:
            max_depth = allowance
        else:
            height = np.ptp(self._pattern.panels[edge_ref[0]].outline.imag)
            max_depth = max(allowance, EDGE_FINISH.max_hem_depth_per_height * height)
        return round(min(requested_depth, max_depth), 1)

    def _get_fullness_note(self, edge_ref: EdgeRef, seam: ContinuousSeam) -> str:
        """Return how the side with `edge_ref` is shortened to fit the other, or "" if it is not."""
        length, other_length = seam.lengths if edge_ref in seam.a else seam.lengths[::-1]
        if length > EDGE_FINISH.max_ease_ratio * other_length:
            verb = "pleat" if self._pattern.panels[edge_ref[0]].folds else "gather"
            return f"{verb} to {other_length:.1f} cm"
        return "ease" if length > other_length + EDGE_FINISH.min_ease_cm else ""


def _is_unnamed_hem(points: np.ndarray, merged: MergedPanel) -> bool:
    """Return whether `points` are the bottom of an imported piece, whose edges are numbered."""
    if not merged.pattern.get_edge(merged.loop[0]).name.isdigit():
        return False
    return bool(normalize_vector(points[-1] - points[0]).real > EDGE_FINISH.min_unnamed_hem_cosine)
