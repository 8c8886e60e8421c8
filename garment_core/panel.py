"""Panels, the pen that draws them, and the interfaces and seams that join them into parts.

Lengths are in centimetres. A level is a height above the floor.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from garment_core.geometry.edge import Edge
from garment_core.geometry.outline import compute_signed_area
from garment_core.roles import BodySide, EdgeRole, Face, PanelRole
from schemas.body import Vector

__all__ = ["Part", "Pen", "Seam", "assign_edge_roles"]

TRUNK_STANDOFF_CM = 22.0  # how far before or behind the body's axis a trunk panel starts
MAX_PLY = 3
UNBOUNDED_LEVELS_CM = (-999.0, 999.0)  # as `Panel.held`, the whole of any panel
RING_TOLERANCE_CM = 0.05  # Rings whose lengths differ by more are gathered.
_RIGHT_WORD_BY_LEFT = {"left": "right", "l": "r"}


class DirectedEdge(NamedTuple):
    """One edge of a panel, traversed forwards or backwards."""

    panel_name: str
    edge_index: int
    is_forward: bool
    length: float


@dataclass(frozen=True)
class Interface:
    """A path along the edges of one or more panels. An empty one is false."""

    directed_edges: tuple[DirectedEdge, ...] = ()

    @property
    def length(self) -> float:
        return sum(edge.length for edge in self.directed_edges)

    def __bool__(self) -> bool:
        return bool(self.directed_edges)

    def __add__(self, other: Interface) -> Interface:
        return Interface(self.directed_edges + other.directed_edges)

    def to_reversed(self) -> Interface:
        edges = reversed(self.directed_edges)
        return Interface(tuple(edge._replace(is_forward=not edge.is_forward) for edge in edges))

    def to_mirrored(self) -> Interface:
        """Return the same path on the mirrored panels, which have the names of the right side."""
        return Interface(
            tuple(
                DirectedEdge(to_right_name(panel_name), edge_index, is_forward, length)
                for panel_name, edge_index, is_forward, length in self.directed_edges
            )
        )


class Seam(NamedTuple):
    """Two interfaces that are joined start to start."""

    a: Interface
    b: Interface
    gathered: bool = False  # Its sides differ in length on purpose: ease, gathers or pleats.
    start_offset: float = 0.0  # For two closed rings: the fraction of `a` at which `b` starts.


@dataclass(frozen=True)
class Panel:
    """A closed loop of edges, its role in the garment, and where it starts beside the body.

    Parts draw every panel as seen from the front, with x towards the body's left. On the trunk and
    the legs, y is the level at which the cloth is worn. `name` only identifies the panel.
    """

    name: str
    edges: tuple[Edge, ...]
    translation: Vector  # cm
    rotation: Vector = (0.0, 0.0, 0.0)  # Euler angles about x, y and z, in degrees
    label: str = "body"  # the body part that it goes round: "body", "arm" or "leg"
    ply: int = 0  # Of two overlapping panels, the one with the higher ply is outside.
    lies_on: str = ""  # the name of the panel that it covers, in part or in full
    # Between these levels it is held to that panel, and the two share coordinates.
    # With None, it only folds back from their seam.
    held: tuple[float, float] | None = None
    folds: tuple[Edge, ...] = ()  # pressed lines, named "ridge" or "valley"
    _: KW_ONLY
    role: PanelRole = PanelRole.OTHER
    body_side: BodySide | None = None  # None if it spans the centre line, and for a gore or a godet
    face: Face | None = None  # None for a hood, a gore or the end of a sash
    tier_index: int = 0  # For a tier: 0 is the highest.

    def __getitem__(self, edge_name: str) -> Interface:
        """Return the interface along the edges named `edge_name`, in their drawing direction."""
        return Interface(
            tuple(
                DirectedEdge(self.name, index, True, edge.length)
                for index, edge in enumerate(self.edges)
                if edge.name == edge_name
            )
        )

    def side(self, name: str) -> list[Edge]:
        """Return the edges named `name`, in loop order."""
        return [edge for edge in self.edges if edge.name == name]

    @property
    def outline(self) -> np.ndarray:
        """The loop as complex points (n,). The first point is not repeated."""
        return np.concatenate([edge.polyline[:-1] for edge in self.edges])

    @property
    def signed_area(self) -> float:
        """In cm², and positive if the loop runs anticlockwise."""
        return compute_signed_area(self.edges)

    def covered(
        self,
        name: str,
        edges: Iterable[Edge],
        ply: int = 1,
        *,
        role: PanelRole = PanelRole.OTHER,
        body_side: BodySide | None = None,
        face: Face | None = None,
    ) -> Panel:
        """Return a new panel that is pressed or stitched flat on this one, `ply` plies outside it.

        `edges` are in this panel's coordinates, and may be copies of its edges. The new panel
        inherits no role, so their roles are cleared.
        """
        return Panel(
            name,
            tuple(edge.replace_role(None) for edge in edges),
            self.translation,
            self.rotation,
            self.label,
            ply=self.ply + ply,
            lies_on=self.name,
            held=UNBOUNDED_LEVELS_CM,
            role=role,
            body_side=body_side,
            face=face,
        )

    def to_mirrored(self) -> Panel:
        """Return the panel for the body's right that matches this one, which is for its left."""
        x, y, z = self.translation
        pitch, yaw, roll = self.rotation
        edges = (edge.to_mirrored() for edge in self.edges)
        return replace(
            self,
            name=to_right_name(self.name),
            edges=tuple(
                edge.replace_label(to_right_name(edge.label)) if edge.label else edge
                for edge in edges
            ),
            translation=(-x, y, z),
            rotation=(pitch, -yaw, -roll),
            lies_on=to_right_name(self.lies_on),
            folds=tuple(fold.to_mirrored() for fold in self.folds),
            body_side=self.body_side.opposite if self.body_side else None,
        )

    def build_dart_seams(self) -> list[Seam]:
        """Return a seam for each consecutive pair of edges named "dart"."""
        legs = self["dart"].directed_edges
        return [
            Seam(Interface((first_leg,)), Interface((second_leg,)).to_reversed())
            for first_leg, second_leg in zip(legs[::2], legs[1::2], strict=True)
        ]


def to_right_name(name: str) -> str:
    """Return the name or label that mirroring gives to `name`: left_hood becomes right_hood."""
    return "_".join(_RIGHT_WORD_BY_LEFT.get(word, word) for word in name.split("_"))


def assign_edge_roles(edges: Iterable[Edge], roles: Mapping[str, EdgeRole]) -> tuple[Edge, ...]:
    """Return `edges`, each with the role that `roles` gives for its name, or with no role."""
    return tuple(edge.replace_role(roles.get(edge.name)) for edge in edges)


def get_start_z(face: Face, standoff: float = TRUNK_STANDOFF_CM) -> float:
    """Return z of a panel that starts `standoff` before or behind the body's axis."""
    return standoff if face is Face.FRONT else -standoff


class Pen:
    """Draws a panel's outline, edge by edge. `at` is its current point."""

    def __init__(self, start: complex) -> None:
        self.at = start
        self.edges: list[Edge] = []

    def to(
        self, end: complex, name: str, *controls: complex, sweep: float = 0.0, label: str = ""
    ) -> Self:
        """Draw a line to `end`, or a Bezier curve with `controls`, or an arc of `sweep` radians."""
        return self.append_edges([Edge(self.at, end, name, controls, sweep, label)])

    def append_edges(self, edges: Sequence[Edge]) -> Self:
        """Append a chain of edges that starts at the current point, and move to its end."""
        if edges:
            self.edges += edges
            self.at = edges[-1].end
        return self

    def close(self, name: str, *controls: complex, label: str = "") -> tuple[Edge, ...]:
        """Draw the last edge, back to the first point, and return the loop."""
        return tuple(self.to(self.edges[0].start, name, *controls, label=label).edges)


class Ring(NamedTuple):
    """Where parts meet round the body or a limb. Both halves run from its right to its left."""

    front: Interface
    back: Interface
    has_aligned_sides: bool = True  # Its halves meet on the side seams of the part above.

    def build_seams(self, lower: Ring) -> list[Seam]:
        """Return the seams that join this ring to `lower`. The longer side of each is gathered."""
        if lower.has_aligned_sides:
            pairs = [(self.front, lower.front), (self.back, lower.back)]
            start_offset = 0.0
        else:
            # The two full loops make one seam, offset so that their centre fronts meet.
            upper_loop = self.front + self.back.to_reversed()
            lower_loop = lower.front + lower.back.to_reversed()
            pairs = [(upper_loop, lower_loop)]
            upper_front_fraction = self.front.length / upper_loop.length
            lower_front_fraction = lower.front.length / lower_loop.length
            start_offset = (upper_front_fraction - lower_front_fraction) / 2
        return [
            Seam(a, b, abs(a.length - b.length) > RING_TOLERANCE_CM, start_offset) for a, b in pairs
        ]


@dataclass(frozen=True)
class Part:
    """Panels with their seams and sizes, and the rings at which other parts are sewn to them."""

    panels: list[Panel] = field(default_factory=list)
    seams: list[Seam] = field(default_factory=list)
    sizes: dict[str, float] = field(default_factory=dict)  # as in `Pattern.sizes`
    top: Ring | None = None
    bottom: Ring | None = None

    def __getitem__(self, name: str) -> Panel:
        return next(panel for panel in self.panels if panel.name == name)

    def __contains__(self, name: str) -> bool:
        return any(panel.name == name for panel in self.panels)

    def __add__(self, other: Part) -> Part:
        """Return the union of the parts. It has this part's rings, and its sizes take priority."""
        return replace(
            self,
            panels=self.panels + other.panels,
            seams=self.seams + other.seams,
            sizes=other.sizes | self.sizes,
        )

    def join_lower_part(self, lower: Part) -> Part:
        """Return this part with `lower` sewn to its bottom ring. The hem's sizes are `lower`'s."""
        assert self.bottom
        assert lower.top
        hem_sizes = {
            name: size for name, size in lower.sizes.items() if name in ("bottom_edge", "hem_width")
        }
        joint = Part([], self.bottom.build_seams(lower.top), hem_sizes, self.top, lower.bottom)
        return joint + self + lower

    def to_mirrored(self) -> Part:
        """Return the part for the body's right that matches this one, without its rings."""
        seams = [
            seam._replace(a=seam.a.to_mirrored(), b=seam.b.to_mirrored()) for seam in self.seams
        ]
        return Part([panel.to_mirrored() for panel in self.panels], seams, self.sizes)
