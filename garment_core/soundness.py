"""Checks that a pattern can be cut and sewn."""

from collections import Counter

import numpy as np
import shapely

from garment_core.geometry.outline import to_line_string
from garment_core.panel import Panel
from garment_core.pattern import Pattern

__all__ = ["faults"]

SEAM_TOLERANCE_CM = 0.2  # between the lengths of two edges that are sewn without gathering
VERTEX_TOLERANCE_CM = 1e-3  # between the end of one edge and the start of the next


def faults(pattern: Pattern) -> list[str]:
    """Return a message for each defect of `pattern`. A sound pattern has none.

    The defects are an outline that is open or crosses itself, a stitch whose edges differ in
    length, and an edge that is sewn twice.
    """
    messages = []
    for name, panel in pattern.panels.items():
        if _has_open_outline(panel):
            messages.append(f"The outline of {name} is open.")
        elif not _has_simple_outline(panel):
            messages.append(f"The outline of {name} crosses itself.")
    for stitch in pattern.stitches:
        difference = abs(pattern.get_edge(stitch.a).length - pattern.get_edge(stitch.b).length)
        if difference > SEAM_TOLERANCE_CM and not stitch.gathered:
            messages.append(f"{stitch.a} and {stitch.b} differ by {difference:.2f} cm.")
    stitch_counts = Counter(ref for stitch in pattern.stitches for ref in (stitch.a, stitch.b))
    messages += [f"{ref} is sewn twice." for ref, count in stitch_counts.items() if count > 1]
    return messages


def _has_open_outline(panel: Panel) -> bool:
    return any(
        abs(panel.edges[index - 1].end - edge.start) > VERTEX_TOLERANCE_CM
        for index, edge in enumerate(panel.edges)
    )


def _has_simple_outline(panel: Panel) -> bool:
    points = panel.outline
    return bool(np.isfinite(points).all()) and shapely.Polygon(to_line_string(points)).is_valid
