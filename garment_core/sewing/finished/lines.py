"""Lengths, widths and points of the sew lines of a group of panels, in centimetres."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from garment_core.geometry.edge import compute_arc_lengths
from garment_core.layout.panel_layout import to_polygon
from garment_core.panel import Panel
from garment_core.pattern import EdgeRef, Pattern
from garment_core.roles import BodySide, Face, PanelRole

CROSS_LINE_HALF_LENGTH_CM = 1e4


@dataclass(frozen=True)
class PanelGroup:
    """Some panels of `pattern`. `sew_lines` has each edge's points, in its panel's coordinates."""

    pattern: Pattern
    sew_lines: dict[EdgeRef, np.ndarray]
    panels: tuple[Panel, ...]

    def __bool__(self) -> bool:
        return bool(self.panels)

    def select_panels(
        self, *roles: PanelRole, body_side: BodySide | None = None, face: Face | None = None
    ) -> PanelGroup:
        """Return the panels with one of `roles`, and with `body_side` and `face` where given."""
        panels = tuple(
            panel
            for panel in self.panels
            if panel.role in roles
            and body_side in (None, panel.body_side)
            and face in (None, panel.face)
        )
        return replace(self, panels=panels)

    def split_panels(self) -> list[PanelGroup]:
        return [replace(self, panels=(panel,)) for panel in self.panels]

    def get_lines(self, *edge_names: str) -> list[np.ndarray]:
        """Return the sew lines of the edges with these names, or of all edges if none is given."""
        return [
            self.sew_lines[panel.name, index]
            for panel in self.panels
            for index, edge in enumerate(panel.edges)
            if not edge_names or edge.name in edge_names
        ]

    def get_points(self, *edge_names: str) -> np.ndarray:
        return np.concatenate(self.get_lines(*edge_names))

    def measure_edges(self, *edge_names: str) -> float:
        return sum(map(measure_line, self.get_lines(*edge_names)))

    def measure_height(self) -> float:
        return float(np.ptp(self.get_points().imag))

    def measure_width(self, level: float) -> float:
        """Return the total width of cloth at y = `level`, which excludes darts and notches."""
        cross_line = shapely.LineString(
            [(-CROSS_LINE_HALF_LENGTH_CM, level), (CROSS_LINE_HALF_LENGTH_CM, level)]
        )
        outlines = (
            shapely.make_valid(to_polygon(group.get_points())) for group in self.split_panels()
        )
        return float(sum((outline & cross_line).length for outline in outlines))


def measure_line(points: np.ndarray) -> float:
    return float(compute_arc_lengths(points)[-1])


def interpolate_x(points: np.ndarray, level: float) -> float:
    """Return x at y = `level` on a line that is monotonic in y, or x of its nearer end."""
    ordered = points[np.argsort(points.imag)]
    return float(np.interp(level, ordered.imag, ordered.real))


def interpolate_y(points: np.ndarray, x: float) -> float:
    """Return y at `x` on a line that is monotonic in x."""
    return interpolate_x(points.imag + 1j * points.real, x)


def measure_limb_end(limb: PanelGroup, cuff: PanelGroup) -> tuple[float, float]:
    """Return the length that `cuff` adds to a sleeve or leg, and the girth of the opening."""
    is_turn_up = any(panel.lies_on for panel in cuff.panels)
    if not cuff or is_turn_up:
        return 0.0, limb.measure_edges("hem")
    frill = cuff.select_panels(PanelRole.SLEEVE_FRILL, PanelRole.LEG_FRILL)
    return cuff.measure_height(), (frill or cuff).measure_edges("hem")
