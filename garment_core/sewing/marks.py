"""The marks on a piece: notches, pleats, pocket outlines, openings, buttons and slashes."""

from collections.abc import Iterator, Sequence

import numpy as np

from garment_core.geometry.edge import Edge, normalize_vector
from garment_core.geometry.outline import to_line_string
from garment_core.layout.panel_layout import to_polygon
from garment_core.panel import Panel
from garment_core.pattern import EdgeRef, Pattern
from garment_core.roles import POCKET_ROLES, BodySide, Face, PanelRole
from garment_core.sewing.panel_merging import MergedPanel
from garment_core.sewing.piece import Mark, PieceSide, pair_with_previous, to_complex_points
from garment_core.sewing.seam_plan import SeamPlan
from garment_core.sewing.seams import MIN_CORNER_ANGLE_RAD, compute_turn_angle

# These values are set by inspection.
BUTTON_SPACING_CM = 8.5
FIRST_BUTTON_OFFSET = 0.2  # below the top of the edge, as a fraction of the spacing
BUTTON_INSET_CM = 1.5  # from the edge of a front that does not cross the centre line
MIN_SLIT_TURN_RAD = 2.2  # A sharper concave corner is the tip of a slit.

MAX_SLASH_LENGTH_CM = 500
MIN_NOTCH_LENGTH_CM = 1e-3  # A notch needs a direction, even on a side with no allowance.
TANGENT_STEP = 1e-3  # as a fraction of an edge's length


def build_seam_notches(
    merged: MergedPanel, notch_positions: Sequence[tuple[EdgeRef, float]], allowance: float
) -> Iterator[Mark]:
    """Yield a notch for each of `notch_positions` (an edge and a fraction) that is on `merged`."""
    for edge_ref, fraction in notch_positions:
        if edge_ref in merged.loop:
            fractions = np.array(
                [max(fraction - TANGENT_STEP, 0), fraction, min(fraction + TANGENT_STEP, 1)]
            )
            points = merged.pattern.get_edge(edge_ref).sample_points(fractions)
            before, point, after = merged.to_piece_coordinates(edge_ref[0], points)
            yield _build_notch(point, after - before, allowance)


def build_junction_notches(sides: Sequence[PieceSide]) -> Iterator[Mark]:
    """Yield a notch at each leg of a dart, and where a seam ends without a corner."""
    for before, after in pair_with_previous(sides):
        junction = after.points[0]
        incoming = normalize_vector(before.points[-1] - before.points[-2])
        outgoing = normalize_vector(after.points[1] - junction)
        if before.name == "dart":
            yield _build_notch(junction, outgoing, after.allowance)
        elif after.name == "dart":
            yield _build_notch(junction, incoming, after.allowance)
        elif before.seam_number or after.seam_number:
            is_smooth = abs(np.angle(outgoing / incoming)) < MIN_CORNER_ANGLE_RAD
            if is_smooth:
                allowance = min(before.allowance, after.allowance)
                yield _build_notch(junction, incoming + outgoing, allowance)


def _build_notch(point: complex, tangent: complex, allowance: float) -> Mark:
    end = point - 1j * normalize_vector(tangent) * max(allowance, MIN_NOTCH_LENGTH_CM)
    return Mark("notch", np.array([point, end]))


def build_interior_marks(plan: SeamPlan, merged: MergedPanel) -> Iterator[Mark]:
    """Yield the pleats, pocket outlines, openings and buttons of `merged`."""
    for name, panel in plan.pattern.panels.items():
        if name in merged.transforms:
            for fold in panel.folds:
                points = merged.to_piece_coordinates(name, np.array([fold.start, fold.end]))
                yield Mark("pleat", points, fold.name)
        elif panel.lies_on in merged.transforms and panel.role in POCKET_ROLES:
            outline = np.array([edge.start for edge in (*panel.edges, panel.edges[0])])
            text = "left pocket" if _is_on_left_only(plan.pattern, panel) else "pocket"
            yield Mark("place", merged.to_piece_coordinates(panel.lies_on, outline), text)
    for edge_ref in sorted(plan.open_fractions.keys() & merged.loop):
        points = plan.pattern.get_edge(edge_ref).sample_points(plan.open_fractions[edge_ref])
        text = _get_opening_text(plan, edge_ref)
        yield Mark("opening", merged.to_piece_coordinates(edge_ref[0], points), text)
    for panel in merged.panels:
        for position in compute_button_positions(plan, panel):
            yield Mark("button", merged.to_piece_coordinates(panel.name, np.array([position])))


def _is_on_left_only(pattern: Pattern, pocket: Panel) -> bool:
    return pocket.body_side is BodySide.LEFT and not any(
        panel.role is pocket.role and panel.body_side is BodySide.RIGHT
        for panel in pattern.panels.values()
    )


def _get_opening_text(plan: SeamPlan, edge_ref: EdgeRef) -> str:
    closure = plan.seam_closure
    if closure is None or edge_ref not in plan.closure_opening:
        return "vent"
    return f"{closure.kind.lower()} (left)" if closure.at == "Side" else closure.kind.lower()


def compute_button_positions(plan: SeamPlan, panel: Panel) -> list[complex]:
    """Return the buttons or buttonholes of `panel`, in its coordinates.

    They lie on the centre line of a lapped front, and else along the opening.
    """
    positions: list[complex] = []
    if plan.seam_closure and plan.seam_closure.kind == "Buttons":
        for edge_ref, fractions in plan.closure_opening.items():
            if edge_ref[0] == panel.name:
                positions += _space_buttons(plan.pattern.get_edge(edge_ref), fractions)

    has_front_buttons = plan.front_closure and plan.front_closure.kind == "Buttons"
    if not (has_front_buttons and panel.role is PanelRole.TORSO and panel.face is Face.FRONT):
        return positions
    for edge in panel.side("centre") or panel.side("opening"):
        positions += _space_buttons(edge, np.arange(2))
    inset = BUTTON_INSET_CM * np.sign(panel.outline.real.mean())
    return [
        1j * position.imag if position.real * inset < 0 else position + inset
        for position in positions
    ]


def _space_buttons(edge: Edge, fractions: np.ndarray) -> list[complex]:
    """Return evenly spaced points, top down, on the part of `edge` that `fractions` span."""
    count = max(1, round(np.ptp(fractions) * edge.length / BUTTON_SPACING_CM))
    top, bottom = fractions[0], fractions[-1]
    if edge.start.imag <= edge.end.imag:
        top, bottom = bottom, top
    button_fractions = top + (bottom - top) * (np.arange(count) + FIRST_BUTTON_OFFSET) / count
    return edge.sample_points(button_fractions).tolist()


def build_slash_marks(sides: Sequence[PieceSide], cut_line: np.ndarray) -> Iterator[Mark]:
    """Yield a line to cut along the middle of each slit that its two allowances fill."""
    for before, after in pair_with_previous(sides):
        if "dart" in (before.name, after.name):
            continue
        if compute_turn_angle(before.points, after.points) < -MIN_SLIT_TURN_RAD:
            tip = after.points[0]
            bisector = normalize_vector(
                normalize_vector(before.points[-2] - tip) + normalize_vector(after.points[1] - tip)
            )
            ray = to_line_string(np.array([tip, tip + MAX_SLASH_LENGTH_CM * bisector]))
            crossings = to_complex_points(ray & to_polygon(cut_line).exterior)
            if len(crossings):
                nearest_crossing = crossings[np.abs(crossings - tip).argmin()]
                yield Mark("slash", np.array([tip, nearest_crossing]), "cut open")
