"""A finished pattern, in which each stitch joins one whole edge to another, and its assembly."""

from dataclasses import dataclass, field, replace
from itertools import accumulate
from math import cos, inf, radians, sin
from typing import Literal, NamedTuple

from garment_core.brief import Room
from garment_core.geometry.edge import Edge
from garment_core.panel import Interface, Panel, Part, Seam
from schemas.design.fabric import Fabric
from schemas.metrics import AppliedLimit

# Vertices on the two sides of a seam are matched if they are this close. Set by inspection.
PLAIN_SNAP_DISTANCE_CM = 0.07
GATHERED_SNAP_DISTANCE_CM = 0.5

EdgeRef = tuple[str, int]  # a panel's name and the index of one of its edges


class Stitch(NamedTuple):
    """Two edges that are sewn together."""

    a: EdgeRef
    b: EdgeRef
    same_direction: bool = False  # The start of `a` meets the start of `b`, and not its end.
    gathered: bool = False  # The edges differ in length on purpose.


class Notion(NamedTuple):
    """A zip, buttons, elastic, facing, binding or vent. Its fields are keys in pattern files."""

    kind: str
    places: tuple[EdgeRef, ...]  # the edges that it goes on
    length: float  # cm
    at: Literal["", "Front", "Back", "Side"] = ""  # the seam that a closure opens, if any
    down_to: float = 0.0  # the level at which that opening ends, in cm


@dataclass(frozen=True)
class Pattern:
    """The panels and stitches of one garment, in centimetres.

    Each panel's loop runs anticlockwise when seen from the outside of the garment. `sizes` holds
    drafted levels, lengths and widths by name. A width is a girth divided by pi, except that of the
    neck.
    """

    panels: dict[str, Panel]
    stitches: tuple[Stitch, ...]
    fabric: Fabric = field(default_factory=Fabric)
    room: Room = field(default_factory=Room)
    notions: tuple[Notion, ...] = ()
    sizes: dict[str, float] = field(default_factory=dict)
    limits: tuple[AppliedLimit, ...] = ()

    def get_edge(self, edge_ref: EdgeRef) -> Edge:
        panel_name, edge_index = edge_ref
        return self.panels[panel_name].edges[edge_index]

    @property
    def area(self) -> float:
        """The total area of the panels, in cm²."""
        return sum(abs(panel.signed_area) for panel in self.panels.values())


class _SeamCuts(NamedTuple):
    """The cuts that give both sides of a seam the same vertices, as fractions of their lengths."""

    fractions_a: list[float]
    fractions_b: list[float]
    start_index: int  # the segment of side `a` that is sewn to the first segment of side `b`


class _SplitPanel(NamedTuple):
    """A panel whose edges have been split, and whose loop has been oriented."""

    panel: Panel
    segment_indices: list[list[int]]  # for each original edge, its new edges in drawing order
    is_reversed: bool  # The loop now runs against the direction in which it was drawn.


def assemble_pattern(garment: Part) -> Pattern:
    """Return the pattern of `garment`, with its darts and seams converted to stitches.

    Edges are split until the two sides of each seam match edge for edge. Each loop is oriented to
    run anticlockwise when seen from outside.
    """
    seams = garment.seams + [seam for panel in garment.panels for seam in panel.build_dart_seams()]
    seam_cuts = [_find_unmatched_vertices(seam) for seam in seams]
    edge_cuts: dict[EdgeRef, list[float]] = {}
    for seam, cuts in zip(seams, seam_cuts, strict=True):
        edge_cuts |= _to_edge_fractions(seam.a, cuts.fractions_a)
        edge_cuts |= _to_edge_fractions(seam.b, cuts.fractions_b)
    split_panels = {panel.name: _split_panel(panel, edge_cuts) for panel in garment.panels}

    stitches = []
    for seam, cuts in zip(seams, seam_cuts, strict=True):
        segments_a = _list_segments(seam.a, split_panels)
        segments_a = segments_a[cuts.start_index :] + segments_a[: cuts.start_index]
        segments_b = _list_segments(seam.b, split_panels)
        for (a, is_a_forward), (b, is_b_forward) in zip(segments_a, segments_b, strict=True):
            stitches.append(Stitch(a, b, is_a_forward == is_b_forward, seam.gathered))
    panels = {name: split_panel.panel for name, split_panel in split_panels.items()}
    return Pattern(panels, tuple(stitches), sizes=garment.sizes)


def _split_panel(panel: Panel, edge_cuts: dict[EdgeRef, list[float]]) -> _SplitPanel:
    """Split each edge of `panel` at its fractions in `edge_cuts`, and orient the loop."""
    edges: list[Edge] = []
    segment_indices = []
    for edge_index, edge in enumerate(panel.edges):
        first_index = len(edges)
        edges += edge.split_at_fractions(edge_cuts.get((panel.name, edge_index), []))
        segment_indices.append(list(range(first_index, len(edges))))
    is_reversed = (panel.signed_area > 0) != _is_drawn_from_outside(panel)
    if is_reversed:
        edges = [edge.to_reversed() for edge in reversed(edges)]
        last_index = len(edges) - 1
        segment_indices = [[last_index - index for index in group] for group in segment_indices]
    return _SplitPanel(replace(panel, edges=tuple(edges)), segment_indices, is_reversed)


def _list_segments(
    interface: Interface, split_panels: dict[str, _SplitPanel]
) -> list[tuple[EdgeRef, bool]]:
    """Return the split edges along `interface`, each with whether it is traversed forwards."""
    segments = []
    for panel_name, edge_index, is_forward, _ in interface.directed_edges:
        split_panel = split_panels[panel_name]
        indices = split_panel.segment_indices[edge_index]
        for index in indices if is_forward else reversed(indices):
            segments.append(((panel_name, index), is_forward != split_panel.is_reversed))
    return segments


def _is_drawn_from_outside(panel: Panel) -> bool:
    """Return whether the side from which `panel` was drawn faces away from the body's axis."""
    x, _, z = panel.translation
    pitch, yaw, roll = map(radians, panel.rotation)
    normal_x = cos(pitch) * sin(yaw) * cos(roll) + sin(pitch) * sin(roll)
    return x * normal_x + z * cos(pitch) * cos(yaw) > 0


def _find_unmatched_vertices(seam: Seam) -> _SeamCuts:
    """Return where each side of `seam` must be cut, opposite a vertex of the other side."""
    if len(seam.a.directed_edges) == len(seam.b.directed_edges) == 1:
        return _SeamCuts([], [], 0)
    snap_distance = GATHERED_SNAP_DISTANCE_CM if seam.gathered else PLAIN_SNAP_DISTANCE_CM
    tolerance = snap_distance / max(seam.a.length, seam.b.length)
    offset = seam.start_offset % 1 if abs(seam.start_offset) > tolerance else 0.0
    # Merge the two sorted vertex lists. A vertex of `b` is (fraction along a, fraction along b).
    vertices_a = _compute_vertex_fractions(seam.a)
    vertices_b = sorted(
        ((fraction + offset) % 1, fraction) for fraction in _compute_vertex_fractions(seam.b)
    )
    fractions_a, fractions_b = [], []
    segment_count = start_index = 0
    while vertices_a or vertices_b:
        next_a = vertices_a[0] if vertices_a else inf
        next_b = vertices_b[0][0] if vertices_b else inf
        if next_a - next_b < -tolerance:
            fractions_b.append((vertices_a.pop(0) - offset) % 1)
        else:
            _, fraction_along_b = vertices_b.pop(0)
            if fraction_along_b == 0:
                start_index = segment_count
            if next_a - next_b > tolerance:
                fractions_a.append(next_b)
            else:
                vertices_a.pop(0)
        segment_count += 1
    return _SeamCuts(fractions_a, fractions_b, start_index)


def _compute_vertex_fractions(interface: Interface) -> list[float]:
    """Return the fraction of the length of `interface` at which each of its edges starts."""
    total_length = interface.length
    lengths = (edge.length for edge in interface.directed_edges[:-1])
    return [distance / total_length for distance in accumulate(lengths, initial=0.0)]


def _to_edge_fractions(interface: Interface, fractions: list[float]) -> dict[EdgeRef, list[float]]:
    """Convert `fractions` of `interface` to ascending fractions of each of its edges, as drawn."""
    if not fractions:
        return {}
    edge_fractions = {}
    total_length = interface.length
    start_distance = 0.0
    for panel_name, edge_index, is_forward, length in interface.directed_edges:
        local = [(fraction * total_length - start_distance) / length for fraction in fractions]
        edge_fractions[panel_name, edge_index] = sorted(
            fraction if is_forward else 1 - fraction for fraction in local if 0 < fraction < 1
        )
        start_distance += length
    return edge_fractions
