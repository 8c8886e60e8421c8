"""Facings and bindings for the raw edges of a pattern. Lengths are in centimetres."""

from itertools import groupby
from math import ceil

import numpy as np
import shapely

from garment_core.geometry.outline import to_line_string
from garment_core.layout.panel_layout import to_polygon
from garment_core.sewing.allowances import compute_cut_line
from garment_core.sewing.piece import Piece, PieceSide, get_largest_outline

# These sizes are set by inspection.
FACING_WIDTHS_CM = (5.5, 4.0, 3.0)  # The first that keeps clear of the darts is used.
MIN_FACING_AREA_CM2 = 1
MIN_FACING_CORNER_RAD = 0.4
BINDING_WIDTH_CM = 2.5  # excluding its one allowance
MAX_BINDING_LENGTH_CM = 60.0  # of one strip that is cut on the bias
KNIT_STRIP_LENGTH_RATIO = 1.5  # A knit strip is not cut on the bias, and may be this much longer.
KNIT_BINDING_FRACTION = 0.9  # A knit binding is stretched on, so that the edge lies flat.

CONTACT_TOLERANCE_CM = 0.01
SIMPLIFY_TOLERANCE_CM = 0.002
# The printed name of an edge, by the name of its side. Any other side is an "opening".
EDGE_TITLES = {"armhole": "armhole", "top": "waist", "neck": "neck"}


def build_facings(
    piece: Piece, allowance: float, is_knit: bool
) -> tuple[list[Piece], dict[str, float]]:
    """Return the facings of `piece`, and the length to bind by edge title.

    An edge is bound if its note says so, or if even the narrowest facing would reach a dart.
    """
    faced_sides, bound_lengths = _group_finished_sides(piece)
    host_shape = to_polygon(piece.sew_line)
    darts = shapely.MultiLineString(
        [to_line_string(side.points) for side in piece.sides if side.name == "dart"]
    )
    facings = []
    for edge_title, sides in faced_sides.items():
        edges = shapely.MultiLineString([to_line_string(side.points) for side in sides])
        width = next((width for width in FACING_WIDTHS_CM if not edges.dwithin(darts, width)), None)
        if width is None:
            bound_lengths[edge_title] = bound_lengths.get(edge_title, 0) + edges.length
            continue
        for shape in shapely.get_parts(host_shape & edges.buffer(width, quad_segs=8)):
            if shape.area > MIN_FACING_AREA_CM2 and shape.dwithin(edges, CONTACT_TOLERANCE_CM):
                outline = get_largest_outline(shape.simplify(SIMPLIFY_TOLERANCE_CM))
                facing_sides = _split_facing_outline(outline, host_shape.exterior, allowance)
                facing = Piece(
                    f"{piece.title} {edge_title} facing",
                    facing_sides,
                    compute_cut_line(facing_sides),
                    interfacing_count=0 if is_knit else 1,
                    purpose="facing",
                    finished_edge=edge_title,
                )
                facings.append(facing)
    return facings, bound_lengths


def _group_finished_sides(piece: Piece) -> tuple[dict[str, list[PieceSide]], dict[str, float]]:
    """Return the sides to face and the lengths to bind, by edge title.

    A faced neck is one piece with the facing of a front opening, if there is one.
    """
    has_faced_opening = any(
        side.note == "facing" and side.name not in EDGE_TITLES for side in piece.sides
    )
    faced_sides: dict[str, list[PieceSide]] = {}
    bound_lengths: dict[str, float] = {}
    for side in piece.sides:
        edge_title = EDGE_TITLES.get(side.name, "opening")
        if side.note == "facing" and side.name != "lap":  # The opening's facing covers the lap.
            if has_faced_opening and edge_title == "neck":
                edge_title = "opening"
            faced_sides.setdefault(edge_title, []).append(side)
        elif side.note == "binding":
            bound_lengths[edge_title] = bound_lengths.get(edge_title, 0) + side.length
    return faced_sides, bound_lengths


def _split_facing_outline(
    outline: np.ndarray, host_sew_line: shapely.Geometry, allowance: float
) -> tuple[PieceSide, ...]:
    """Split `outline` into sides. Only those that lie on `host_sew_line` have an allowance."""
    segments = np.roll(outline, -1) - outline
    midpoints = outline + segments / 2
    is_sewn = shapely.dwithin(
        host_sew_line, shapely.points(midpoints.real, midpoints.imag), CONTACT_TOLERANCE_CM
    )
    is_corner = np.abs(np.angle(segments / np.roll(segments, 1))) > MIN_FACING_CORNER_RAD
    starts_side = (is_sewn != np.roll(is_sewn, 1)) | is_corner

    first_index = int(starts_side.argmax())
    outline = np.roll(outline, -first_index)
    is_sewn = np.roll(is_sewn, -first_index)
    side_numbers = np.roll(starts_side, -first_index).cumsum()
    closed_outline = np.r_[outline, outline[0]]
    sides = []
    for _, group in groupby(range(len(is_sewn)), lambda index: side_numbers[index]):
        segment_indices = list(group)
        points = closed_outline[segment_indices[0] : segment_indices[-1] + 2]
        if is_sewn[segment_indices[0]]:
            sides.append(PieceSide(points, "edge", allowance))
        else:
            sides.append(PieceSide(points, "inner", 0))
    return tuple(sides)


def build_binding(edge_title: str, edge_length: float, allowance: float, is_knit: bool) -> Piece:
    """Return a strip whose copies, joined end to end, bind `edge_length` centimetres of edge.

    Armholes get an even number of copies, so that each has its own.
    """
    binding_length = edge_length * KNIT_BINDING_FRACTION if is_knit else edge_length
    edge_count = 2 if edge_title == "armhole" else 1
    length_ratio = KNIT_STRIP_LENGTH_RATIO if is_knit else 1
    strips_per_edge = ceil(binding_length / edge_count / length_ratio / MAX_BINDING_LENGTH_CM)
    strip_count = edge_count * strips_per_edge
    strip_length = binding_length / strip_count
    corners = np.array(
        [0, strip_length, strip_length + BINDING_WIDTH_CM * 1j, BINDING_WIDTH_CM * 1j, 0]
    )
    sides = tuple(
        PieceSide(corners[index : index + 2], name, 0.0 if name == "inner" else allowance)
        for index, name in enumerate(("edge", "end", "inner", "end"))
    )
    return Piece(
        f"{edge_title} binding",
        sides,
        compute_cut_line(sides),
        face_up_count=strip_count,
        is_on_bias=not is_knit,
        purpose="binding",
        finished_edge=edge_title,
    )
