"""The pressed lines of a pleated skirt."""

from dataclasses import replace

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import Panel

# For each style: where each line falls, as a fraction of one pleat, and which way it is pressed.
FOLD_LINES = {
    "Knife": ((0.3, "ridge"), (0.7, "valley")),
    "Box": ((0.1, "valley"), (0.28, "ridge"), (0.72, "ridge"), (0.9, "valley")),
}
MIN_PLEAT_COUNT = 2  # on one panel


def add_pleats(brief: Brief, panel: Panel, top_girth: float) -> Panel:
    """Return `panel` with folds from its top to its hem, and with its hem split at each fold.

    `top_girth` is the length of the whole skirt's top edge. The panel is unchanged if the design
    has no pleats, or if a slit divides its hem.
    """
    options = brief.design.pleats
    (top,) = panel.side("top")
    hem, *other_hems = panel.side("hem")
    if options.style is None or other_hems:
        return panel
    pleat_count = round(brief.body.hips / options.width * top.length / top_girth)
    pleat_count = max(MIN_PLEAT_COUNT, pleat_count)
    offsets, directions = zip(*FOLD_LINES[options.style], strict=True)
    fractions = (np.arange(pleat_count)[:, None] + offsets).ravel() / pleat_count
    top_points = top.sample_points(fractions).tolist()
    hem_points = hem.sample_points(1 - fractions).tolist()  # The hem runs the opposite way.
    folds = tuple(
        Edge(start, end, direction)
        for start, end, direction in zip(
            top_points, hem_points, directions * pleat_count, strict=True
        )
    )
    hem_index = panel["hem"].directed_edges[0].edge_index
    hem_segments = hem.split_at_fractions((1 - fractions[::-1]).tolist())
    edges = (*panel.edges[:hem_index], *hem_segments, *panel.edges[hem_index + 1 :])
    return replace(panel, edges=edges, folds=folds)
