"""The seams, openings and sew lines of a pattern as it is sewn by hand."""

from collections.abc import Iterable

import numpy as np

from garment_core.layout.panel_layout import to_polygon
from garment_core.notions import CLOSURE_KINDS
from garment_core.pattern import EdgeRef, Pattern
from garment_core.sewing.closure_openings import add_closure_opening, find_vent_openings
from garment_core.sewing.panel_merging import MergedPanel, merge_panels, to_polyline
from garment_core.sewing.seams import find_continuous_seams
from garment_core.sewing.truing import true_raw_edges


class SeamPlan:
    """A drafted pattern with its closure opened, its panels merged and its raw edges trued.

    Every edge reference is to `self.pattern`, whose panels may have been split for the closure.
    """

    def __init__(self, drafted_pattern: Pattern) -> None:
        self.pattern, self.closure_opening = add_closure_opening(drafted_pattern)
        self.open_fractions = find_vent_openings(self.pattern) | self.closure_opening
        self.merged_panels = merge_panels(self.pattern, self.open_fractions)
        self.seams = find_continuous_seams(self.pattern, self.merged_panels)
        # The polyline of each outer edge, in the coordinates of its piece.
        self.edge_points = _compute_edge_points(self.pattern, self.merged_panels)

        closures = [notion for notion in self.pattern.notions if notion.kind in CLOSURE_KINDS]
        # One closure may open a seam, and one may fasten the free edges of the fronts.
        self.seam_closure = next((notion for notion in reversed(closures) if notion.at), None)
        self.front_closure = next((notion for notion in reversed(closures) if not notion.at), None)

    def get_sew_lines(self) -> dict[EdgeRef, np.ndarray]:
        """Return each edge's points as they are printed, in the coordinates of its panel.

        An edge at which two panels are merged is not printed, and stays as drafted.
        """
        drafted_lines = {
            (name, index): to_polyline(edge)
            for name, panel in self.pattern.panels.items()
            for index, edge in enumerate(panel.edges)
        }
        return drafted_lines | {
            edge_ref: merged.to_panel_coordinates(edge_ref[0], self.edge_points[edge_ref])
            for merged in self.merged_panels
            for edge_ref in merged.loop
        }

    def measure_open_length(self, edge_refs: Iterable[EdgeRef]) -> float:
        """Return the centimetres of `edge_refs` that are left open for a closure or a vent."""
        return sum(
            np.ptp(self.open_fractions.get(edge_ref, 0)) * self.pattern.get_edge(edge_ref).length
            for edge_ref in edge_refs
        )


def _compute_edge_points(
    pattern: Pattern, merged_panels: list[MergedPanel]
) -> dict[EdgeRef, np.ndarray]:
    """Return the trued edges, or the drafted ones if truing makes a thin piece cross itself."""
    trued_points = true_raw_edges(pattern, merged_panels)
    outlines = (
        np.concatenate([trued_points[edge_ref][:-1] for edge_ref in merged.loop])
        for merged in merged_panels
    )
    if all(to_polygon(outline).is_valid for outline in outlines):
        return trued_points
    return {
        edge_ref: merged.get_edge_points(edge_ref)
        for merged in merged_panels
        for edge_ref in merged.loop
    }
