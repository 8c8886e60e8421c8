"""The seams that are left open for a closure or a vent. A panel in the way is split in two."""

from dataclasses import replace

import numpy as np

from garment_core.geometry.edge import Edge
from garment_core.notions import CLOSURE_KINDS, ClosureLocation
from garment_core.panel import Panel
from garment_core.pattern import EdgeRef, Pattern, Stitch
from garment_core.roles import BELT_ROLES, COLLAR_ROLES, CUFF_ROLES, BodySide, PanelRole
from garment_core.sewing.panel_classification import is_mirrored_half

POSITION_TOLERANCE_CM = 0.05
SEARCH_SAMPLE_COUNT = 201  # along an edge, to find where it crosses a line
OPENING_POINT_COUNT = 13  # on the printed mark of an opening
# These limits are set by inspection.
MIN_OPENING_LENGTH_CM = 0.1
MIN_HALF_WIDTH_CM = 3  # A panel is split only if it extends this far to each side of the centre,
MIN_SPLIT_DEPTH_CM = 2  # and this far above the bottom of the opening.
MAX_VENT_FRACTION = 0.7  # of the seam of a sleeve or leg

LEFT_SEAM_EDGE_NAMES = ("side", "left", "left_hip", "hip", "outseam")
Z_SIGNS = {"Front": 1, "Back": -1}

OpenFractions = dict[EdgeRef, np.ndarray]  # increasing fractions that span each edge's open part


def add_closure_opening(pattern: Pattern) -> tuple[Pattern, OpenFractions]:
    """Return `pattern` with a seam along its whole closure, and the open part of that seam."""
    closures = [notion for notion in pattern.notions if notion.kind in CLOSURE_KINDS]
    if any(not closure.at for closure in closures):
        pattern = _remove_center_front_stitches(pattern)
    closure = next((closure for closure in closures if closure.at), None)
    if closure is None or not closure.at:
        return pattern, {}

    for name, panel in pattern.panels.items():
        if _is_crossed_by_opening(panel, closure.at, closure.down_to):
            pattern = _split_panel_at_center(pattern, name)
    opening: OpenFractions = {}
    for stitch in _find_stitches_along(pattern, closure.at):
        edge, panel = pattern.get_edge(stitch.a), pattern.panels[stitch.a[0]]
        samples = np.linspace(0, 1, SEARCH_SAMPLE_COUNT)
        samples = samples[_compute_levels(panel, edge.sample_points(samples)) > closure.down_to]
        if len(samples) and np.ptp(samples) * edge.length > MIN_OPENING_LENGTH_CM:
            fractions = np.linspace(samples[0], samples[-1], OPENING_POINT_COUNT)
            opening[stitch.a] = fractions
            opening[stitch.b] = fractions if stitch.same_direction else 1 - fractions[::-1]
    return pattern, opening


def find_vent_openings(pattern: Pattern) -> OpenFractions:
    """Return the open parts of vents: the end of a limb's seam, and all of any cuff below it."""
    openings: OpenFractions = {}
    for notion in pattern.notions:
        if notion.kind != "Vent":
            continue
        for edge_ref in notion.places:
            edge, panel = pattern.get_edge(edge_ref), pattern.panels[edge_ref[0]]
            if panel.role in CUFF_ROLES:
                fraction = 1.0
            else:
                fraction = min(notion.length / edge.length, MAX_VENT_FRACTION)
            hem_vertices = [vertex for hem in panel.side("hem") for vertex in (hem.start, hem.end)]
            for endpoint, start in ((edge.start, 0), (edge.end, 1 - fraction)):
                if any(abs(endpoint - vertex) < POSITION_TOLERANCE_CM for vertex in hem_vertices):
                    openings[edge_ref] = np.linspace(start, start + fraction, OPENING_POINT_COUNT)
    return openings


def _remove_center_front_stitches(pattern: Pattern) -> Pattern:
    """Open the collar and hem band of a fastened front, which are stitched only for draping."""
    removed_stitches = [
        stitch
        for stitch in _find_stitches_along(pattern, "Front")
        if is_mirrored_half(pattern.panels[stitch.a[0]])
    ]
    stitches = tuple(stitch for stitch in pattern.stitches if stitch not in removed_stitches)
    return replace(pattern, stitches=stitches)


def _is_crossed_by_opening(panel: Panel, location: ClosureLocation, min_level: float) -> bool:
    """Return whether a centre opening that ends at `min_level` needs a new seam in `panel`."""
    if location == "Side" or panel.lies_on:
        return False
    if panel.role in (PanelRole.TORSO, PanelRole.GODET, *BELT_ROLES):
        return False
    x, _, z = panel.translation
    outline = panel.outline
    return bool(
        abs(x) < POSITION_TOLERANCE_CM
        and z * Z_SIGNS[location] > 0
        and outline.real.min() < -MIN_HALF_WIDTH_CM
        and outline.real.max() > MIN_HALF_WIDTH_CM
        and _compute_levels(panel, outline).max() > min_level + MIN_SPLIT_DEPTH_CM
    )


def _compute_levels(panel: Panel, points: np.ndarray) -> np.ndarray:
    """Return the heights of `points` above the floor, in centimetres."""
    return points.imag + panel.translation[1]


def _find_stitches_along(pattern: Pattern, location: ClosureLocation) -> list[Stitch]:
    """Return the stitches along the centre front, the centre back or the left side of the trunk."""
    stitches = []
    for stitch in pattern.stitches:
        panel = pattern.panels[stitch.a[0]]
        is_dart = stitch.a[0] == stitch.b[0]
        is_on_arm = panel.label == "arm" and panel.role is not PanelRole.TORSO  # A cape is "arm".
        if is_dart or is_on_arm or panel.role in (PanelRole.HOOD, *BELT_ROLES):
            continue
        if location == "Side":
            is_along_opening = _is_on_left_side(pattern, stitch)
        else:
            is_along_opening = _is_on_center_line(pattern, stitch, Z_SIGNS[location])
        if is_along_opening:
            stitches.append(stitch)
    return stitches


def _is_on_center_line(pattern: Pattern, stitch: Stitch, z_sign: int) -> bool:
    """Return whether `stitch` is on the centre front (`z_sign` 1) or the centre back (-1)."""
    panel_a, panel_b = pattern.panels[stitch.a[0]], pattern.panels[stitch.b[0]]
    x, _, z = panel_a.translation
    is_symmetric = abs(x + panel_b.translation[0]) < POSITION_TOLERANCE_CM
    joins_gores = panel_a.role is panel_b.role is PanelRole.GORE and abs(x) > POSITION_TOLERANCE_CM
    joins_centers = pattern.get_edge(stitch.a).name == pattern.get_edge(stitch.b).name == "centre"
    return (joins_gores or joins_centers) and z * z_sign > 0 and is_symmetric


def _is_on_left_side(pattern: Pattern, stitch: Stitch) -> bool:
    panel_a, panel_b = pattern.panels[stitch.a[0]], pattern.panels[stitch.b[0]]
    edge = pattern.get_edge(stitch.a)
    joins_front_to_back = panel_a.translation[2] * panel_b.translation[2] < 0
    return (
        edge.name in LEFT_SEAM_EDGE_NAMES
        and joins_front_to_back
        and edge.start.real > 0
        and panel_a.ply == 0
        and panel_a.role not in COLLAR_ROLES
    )


def _split_panel_at_center(pattern: Pattern, name: str) -> Pattern:
    """Replace the panel `name` by two halves that are stitched together along x = 0.

    Return `pattern` itself unless the outline crosses x = 0 exactly twice.
    """
    split_pattern = _split_edges(pattern, _find_center_crossings(pattern.panels[name]))
    panel = split_pattern.panels[name]
    is_left_edge = [bool(edge.sample_points(np.array(0.5)).real > 0) for edge in panel.edges]
    start_indices = [
        index for index, is_left in enumerate(is_left_edge) if is_left != is_left_edge[index - 1]
    ]
    if len(start_indices) != 2:
        return pattern

    panels = {key: other for key, other in split_pattern.panels.items() if key != name}
    new_edges = {
        (key, index): [(key, index)]
        for key, other in panels.items()
        for index in range(len(other.edges))
    }
    center_edges = []
    for start_index in start_indices:
        is_left = is_left_edge[start_index]
        stop_index = start_index + is_left_edge.count(is_left)
        edge_indices = [index % len(panel.edges) for index in range(start_index, stop_index)]
        half = _build_half_panel(panel, edge_indices, is_left)
        panels[half.name] = half
        for new_index, old_index in enumerate(edge_indices):
            new_edges[name, old_index] = [(half.name, new_index)]
        center_edges.append((half.name, len(edge_indices)))
    for key, other in panels.items():
        if other.lies_on == name:
            body_side = BodySide.LEFT if other.outline.real.mean() > 0 else BodySide.RIGHT
            panels[key] = replace(other, lies_on=f"{name}_{body_side}")

    halved_pattern = _reindex_edges(split_pattern, panels, new_edges)
    center_stitch = Stitch(center_edges[0], center_edges[1])
    return replace(halved_pattern, stitches=(*halved_pattern.stitches, center_stitch))


def _find_center_crossings(panel: Panel) -> dict[EdgeRef, float]:
    """Return the fraction of its length at which each edge crosses x = 0, away from its ends."""
    crossings = {}
    fractions = np.linspace(0, 1, SEARCH_SAMPLE_COUNT)
    for index, edge in enumerate(panel.edges):
        start_x, end_x = edge.start.real, edge.end.real
        if start_x * end_x < 0 and min(abs(start_x), abs(end_x)) > POSITION_TOLERANCE_CM:
            x = edge.sample_points(fractions).real * np.sign(end_x)
            crossings[panel.name, index] = float(np.interp(0, np.maximum.accumulate(x), fractions))
    return crossings


def _build_half_panel(panel: Panel, edge_indices: list[int], is_left: bool) -> Panel:
    """Return the half of `panel` with these consecutive edges, closed by a "centre" edge."""
    edges = [panel.edges[index] for index in edge_indices]
    body_side = BodySide.LEFT if is_left else BodySide.RIGHT
    return replace(
        panel,
        name=f"{panel.name}_{body_side}",
        edges=(*edges, Edge(edges[-1].end, edges[0].start, "centre")),
        folds=tuple(fold for fold in panel.folds if (fold.start.real > 0) == is_left),
        body_side=body_side,
    )


def _split_edges(pattern: Pattern, split_fractions: dict[EdgeRef, float]) -> Pattern:
    """Split each edge in `split_fractions` in two, and also the edge that it is sewn to."""
    fractions = dict(split_fractions)
    for stitch in pattern.stitches:
        for edge_ref, partner in ((stitch.a, stitch.b), (stitch.b, stitch.a)):
            if edge_ref in fractions:
                fraction = fractions[edge_ref]
                fractions[partner] = fraction if stitch.same_direction else 1 - fraction

    panels = {}
    new_edges = {}
    for name, panel in pattern.panels.items():
        edges: list[Edge] = []
        for index, edge in enumerate(panel.edges):
            is_split = (name, index) in fractions
            segments = edge.split_at_fractions([fractions[name, index]] if is_split else [])
            new_edges[name, index] = [
                (name, len(edges) + offset) for offset in range(len(segments))
            ]
            edges += segments
        panels[name] = replace(panel, edges=tuple(edges))
    return _reindex_edges(pattern, panels, new_edges)


def _reindex_edges(
    pattern: Pattern, panels: dict[str, Panel], new_edges: dict[EdgeRef, list[EdgeRef]]
) -> Pattern:
    """Return `pattern` with `panels`, and with its stitches and notions moved to `new_edges`."""
    stitches = []
    for stitch in pattern.stitches:
        edges_b = new_edges[stitch.b] if stitch.same_direction else new_edges[stitch.b][::-1]
        stitches += [
            stitch._replace(a=edge_a, b=edge_b)
            for edge_a, edge_b in zip(new_edges[stitch.a], edges_b, strict=True)
        ]
    notions = tuple(
        notion._replace(places=tuple(new for old in notion.places for new in new_edges[old]))
        for notion in pattern.notions
    )
    return replace(pattern, panels=panels, stitches=tuple(stitches), notions=notions)
