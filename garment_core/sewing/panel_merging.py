"""Merging of panels that are cut as one piece, such as the halves of a back or of a sleeve."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from garment_core.geometry.edge import Edge, normalize_vector
from garment_core.layout.panel_layout import orient_face_up, to_polygon
from garment_core.panel import Panel
from garment_core.pattern import EdgeRef, Pattern
from garment_core.roles import COLLAR_ROLES, CUFF_ROLES, BodySide, Face, PanelRole
from garment_core.sewing.panel_classification import is_mirrored_half

MAX_CHORD_ERROR_CM = 0.01  # between an arc and the polyline that replaces it
# A seam is removed only if its sides are straight and equal in length, within this tolerance.
STRAIGHTNESS_TOLERANCE_CM = 0.02
MAX_GRAIN_DEVIATION = 0.02  # the sine of the angle between a seam and the grain

# Whether a seam at this edge of the first panel may be removed, to merge it with the second.
MergeRule = Callable[[Panel, Panel, Edge], bool]


class RigidTransform(NamedTuple):
    """The map from a point z to `rotation` * z + `shift`, where `rotation` has modulus 1."""

    rotation: complex
    shift: complex


@dataclass(frozen=True)
class MergedPanel:
    """One or more panels of `pattern` that are cut as one piece."""

    pattern: Pattern
    loop: tuple[EdgeRef, ...]  # the outer edges, anticlockwise
    transforms: dict[str, RigidTransform]  # from each face-up panel to the piece, by panel name
    has_mirrored_halves: bool = False

    @property
    def panels(self) -> list[Panel]:
        return [self.pattern.panels[name] for name in self.transforms]

    def to_piece_coordinates(self, panel_name: str, points: np.ndarray) -> np.ndarray:
        rotation, shift = self.transforms[panel_name]
        return rotation * orient_face_up(self.pattern.panels[panel_name], points) + shift

    def to_panel_coordinates(self, panel_name: str, points: np.ndarray) -> np.ndarray:
        rotation, shift = self.transforms[panel_name]
        return orient_face_up(self.pattern.panels[panel_name], (points - shift) / rotation)

    def get_edge_points(self, edge_ref: EdgeRef) -> np.ndarray:
        """Return the polyline of an edge, in the coordinates of the piece."""
        return self.to_piece_coordinates(edge_ref[0], to_polyline(self.pattern.get_edge(edge_ref)))

    def apply_transform(self, rotation: complex, shift: complex) -> MergedPanel:
        """Return the piece rotated about the origin, and then translated."""
        transforms = {
            name: RigidTransform(rotation * inner.rotation, rotation * inner.shift + shift)
            for name, inner in self.transforms.items()
        }
        return replace(self, transforms=transforms)


def to_polyline(edge: Edge) -> np.ndarray:
    """Return the points at which `edge` is printed. A straight edge has only its two ends."""
    if edge.sweep:
        radius_vector = edge.start - edge.arc_center
        point_count = (
            ceil(abs(edge.sweep) * sqrt(abs(radius_vector) / (8 * MAX_CHORD_ERROR_CM))) + 2
        )
        angles = np.linspace(0, edge.sweep, point_count)
        return edge.arc_center + radius_vector * np.exp(1j * angles)
    return edge.polyline if edge.controls else np.array([edge.start, edge.end])


def map_stitched_edges(pattern: Pattern) -> dict[EdgeRef, EdgeRef]:
    """Return the edge that each stitched edge is sewn to."""
    partners = {}
    for stitch in pattern.stitches:
        partners[stitch.a] = stitch.b
        partners[stitch.b] = stitch.a
    return partners


def merge_panels(pattern: Pattern, open_edges: Collection[EdgeRef]) -> list[MergedPanel]:
    """Merge the panels of `pattern` across each straight seam that gives no shape.

    A seam that includes one of `open_edges` is kept. Each panel is in exactly one of the results.
    """
    merged_by_name = {
        name: MergedPanel(
            pattern,
            tuple((name, index) for index in range(len(panel.edges))),
            {name: RigidTransform(1, 0)},
        )
        for name, panel in pattern.panels.items()
    }
    for rule, has_mirrored_halves in ((_is_front_back_pair, False), (_is_mirrored_pair, True)):
        for (first_name, second_name), seam_edges in _find_removable_seams(pattern, rule).items():
            first, second = merged_by_name[first_name], merged_by_name[second_name]
            if first is second or any(edge_ref in open_edges for edge_ref in seam_edges):
                continue
            merged = _merge_along_seam(first, second, seam_edges, has_mirrored_halves)
            if merged is not None:
                merged_by_name |= dict.fromkeys(merged.transforms, merged)
    return list({id(merged): merged for merged in merged_by_name.values()}.values())


def _find_removable_seams(
    pattern: Pattern, rule: MergeRule
) -> dict[tuple[str, str], list[EdgeRef]]:
    """Return the first panel's edges that `rule` accepts, by the pair of panel names."""
    seams: dict[tuple[str, str], list[EdgeRef]] = {}
    for stitch in pattern.stitches:
        if stitch.gathered or stitch.same_direction:
            continue
        for first, second in ((stitch.a, stitch.b), (stitch.b, stitch.a)):
            if rule(pattern.panels[first[0]], pattern.panels[second[0]], pattern.get_edge(first)):
                seams.setdefault((first[0], second[0]), []).append(first)
    return seams


def _is_mirrored_pair(left: Panel, right: Panel, _edge: Edge) -> bool:
    return (
        left.body_side is BodySide.LEFT
        and right.body_side is BodySide.RIGHT
        and (left.role, left.face) == (right.role, right.face)
        and is_mirrored_half(left)
    )


def _is_front_back_pair(back: Panel, front: Panel, edge: Edge) -> bool:
    """Return whether two halves of a collar, sleeve, cuff or hem band merge at `edge` of `back`.

    The merged piece keeps the grain of `back`.
    """
    if back.face is not Face.BACK or front.face is not Face.FRONT:
        return False
    if (back.role, back.body_side) != (front.role, front.body_side) or back.held:
        return False
    if back.role in COLLAR_ROLES:
        return True
    is_outer_seam = (
        back.role is PanelRole.HEM_BAND
        or (back.role is PanelRole.SLEEVE and edge.name == "overarm")
        or (back.role in CUFF_ROLES and edge.name == "left")
    )
    return is_outer_seam and abs(normalize_vector(edge.end - edge.start).real) < MAX_GRAIN_DEVIATION


def _merge_along_seam(
    first: MergedPanel, second: MergedPanel, seam_edges: list[EdgeRef], has_mirrored_halves: bool
) -> MergedPanel | None:
    """Attach `second` at `seam_edges` of `first`. Mirrored halves get their seam along the grain.

    Return None unless the seam is one straight line and the result is a simple polygon.
    """
    partners = map_stitched_edges(first.pattern)
    first_split = _split_loop(first.loop, seam_edges)
    second_split = _split_loop(second.loop, [partners[edge_ref] for edge_ref in seam_edges])
    if first_split is None or second_split is None:
        return None
    first_seam, first_outer_edges = first_split
    second_seam, second_outer_edges = second_split
    first_points = np.concatenate([first.get_edge_points(edge_ref) for edge_ref in first_seam])
    second_points = np.concatenate([second.get_edge_points(edge_ref) for edge_ref in second_seam])
    second_points = second_points[::-1]

    first_chord = first_points[-1] - first_points[0]
    second_chord = second_points[-1] - second_points[0]
    deviation = max(_measure_chord_deviation(first_points), _measure_chord_deviation(second_points))
    length_difference = abs(abs(first_chord) - abs(second_chord))
    if deviation > STRAIGHTNESS_TOLERANCE_CM or length_difference > STRAIGHTNESS_TOLERANCE_CM:
        return None

    rotation = normalize_vector(first_chord / second_chord)
    second = second.apply_transform(rotation, first_points[0] - rotation * second_points[0])
    merged = MergedPanel(
        first.pattern,
        first_outer_edges + second_outer_edges,
        first.transforms | second.transforms,
        has_mirrored_halves,
    )
    outline = np.concatenate([merged.get_edge_points(edge_ref)[:-1] for edge_ref in merged.loop])
    if not to_polygon(outline).is_valid:
        return None
    if not has_mirrored_halves:
        return merged
    grain_direction = 1j * np.sign(first_chord.imag or 1)
    return merged.apply_transform(grain_direction / normalize_vector(first_chord), 0)


def _measure_chord_deviation(points: np.ndarray) -> float:
    """Return the largest distance of `points` from the line through their first and last."""
    return np.abs(((points - points[0]) / normalize_vector(points[-1] - points[0])).imag).max()


def _split_loop(
    loop: tuple[EdgeRef, ...], seam_edges: list[EdgeRef]
) -> tuple[tuple[EdgeRef, ...], tuple[EdgeRef, ...]] | None:
    """Return `seam_edges` in order and the rest of `loop`, or None if they are not consecutive."""
    start_indices = [
        index
        for index, edge_ref in enumerate(loop)
        if edge_ref in seam_edges and loop[index - 1] not in seam_edges
    ]
    if len(start_indices) != 1:
        return None
    rotated_loop = loop[start_indices[0] :] + loop[: start_indices[0]]
    return rotated_loop[: len(seam_edges)], rotated_loop[len(seam_edges) :]
