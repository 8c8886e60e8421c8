"""The pieces to cut for one garment: each distinct piece once, with its seams numbered."""

from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from garment_core.geometry.edge import compute_arc_lengths
from garment_core.pattern import EdgeRef, Pattern
from garment_core.roles import BodySide, Face
from garment_core.sewing.finishes import build_binding, build_facings
from garment_core.sewing.marks import compute_button_positions
from garment_core.sewing.panel_classification import (
    ASSEMBLY_PARTS,
    get_common_body_side,
    get_panel_category,
    get_title_face,
)
from garment_core.sewing.panel_merging import MergedPanel
from garment_core.sewing.piece import Piece
from garment_core.sewing.piece_builder import PieceBuilder
from garment_core.sewing.piece_table import PieceCopy, PieceTable
from garment_core.sewing.seam_plan import SeamPlan
from schemas.cutting_options import CuttingOptions

DEFAULT_CUTTING_OPTIONS = CuttingOptions()


class SeamSide(NamedTuple):
    """One side of a seam, in centimetres on the whole piece as it lies face up."""

    piece_index: int
    copy_number: int  # from 1
    part: str  # one of ASSEMBLY_PARTS
    edge_name: str
    start: complex
    end: complex
    length: float


class NumberedSeam(NamedTuple):
    """A seam with its printed number, which its mirror image shares. `a.start` meets `b.start`."""

    number: int
    a: SeamSide
    b: SeamSide
    note: str  # how the longer side is eased, gathered or pleated, if it is
    open_length_cm: float  # left open for a closure or a vent


@dataclass(frozen=True)
class PieceSet:
    """The pieces and seams of one garment."""

    pattern: Pattern  # with any panel split that its closure crosses
    cutting: CuttingOptions
    pieces: tuple[Piece, ...]
    seams: tuple[NumberedSeam, ...]  # in the order of sewing
    opening_length_cm: float  # of the seam that the closure opens
    button_count: int
    sew_lines: dict[EdgeRef, np.ndarray]  # each edge as it is printed, in its panel's coordinates


def build_piece_set(
    pattern: Pattern, cutting: CuttingOptions = DEFAULT_CUTTING_OPTIONS
) -> PieceSet:
    """Return the lettered pieces of `pattern`, with its facings and bindings, and its seams."""
    plan = SeamPlan(pattern)
    table, copies = _collect_pieces(plan, cutting)
    seams = [
        NumberedSeam(
            number,
            _locate_seam_side(plan, copies, seam.a, is_forward=True),
            _locate_seam_side(plan, copies, seam.b, is_forward=seam.same_direction),
            table.seam_notes.get(number, ""),
            plan.measure_open_length(seam.a),
        )
        for number, seam in enumerate(plan.seams, 1)
    ]
    seams.sort(key=_get_seam_sort_key)
    printed_numbers = _assign_printed_numbers(seams, table)
    # Both sides of an opening have a position for each button.
    position_count = sum(
        len(compute_button_positions(plan, panel)) for panel in plan.pattern.panels.values()
    )
    return PieceSet(
        pattern=plan.pattern,
        cutting=cutting,
        pieces=tuple(
            _label_piece(piece, index, printed_numbers)
            for index, piece in enumerate(table.list_pieces())
        ),
        seams=tuple(seam._replace(number=printed_numbers[seam.number]) for seam in seams),
        opening_length_cm=plan.measure_open_length(plan.closure_opening) / 2,
        button_count=position_count // 2,
        sew_lines=plan.get_sew_lines(),
    )


def _collect_pieces(
    plan: SeamPlan, cutting: CuttingOptions
) -> tuple[PieceTable, dict[str, PieceCopy]]:
    """Return a table of the main pieces, then facings, then bindings, and each panel's copy."""
    builder = PieceBuilder(plan, cutting)
    is_knit = plan.pattern.fabric.is_knit
    table = PieceTable()
    copies: dict[str, PieceCopy] = {}
    pending_facings: list[tuple[Piece, BodySide | None, bool]] = []
    bound_lengths: dict[str, float] = {}
    for merged in sorted(plan.merged_panels, key=_get_piece_sort_key):
        piece = builder.build_piece(merged)
        body_side = get_common_body_side(merged.panels)
        copy = table.add_piece(piece, body_side, merged.has_mirrored_halves)
        copies |= dict.fromkeys(merged.transforms, copy)
        facings, lengths = build_facings(piece, cutting.allowance, is_knit)
        pending_facings += [(facing, body_side, merged.has_mirrored_halves) for facing in facings]
        for edge_title, length in lengths.items():
            bound_lengths[edge_title] = bound_lengths.get(edge_title, 0) + length
    for facing, body_side, has_mirrored_halves in pending_facings:
        table.add_piece(facing, body_side, has_mirrored_halves)
    for edge_title, length in bound_lengths.items():
        binding = build_binding(edge_title, length, cutting.allowance, is_knit)
        table.add_piece(binding, None, has_mirrored_halves=False)
    return table, copies


def _get_piece_sort_key(merged: MergedPanel) -> tuple[bool, int, bool]:
    """Order pieces by part with pockets last, and the fronts of a part before its backs."""
    part = get_panel_category(merged.panels[0]).part
    is_back = get_title_face(merged.panels) is Face.BACK
    return part == "pocket", ASSEMBLY_PARTS.index(part), is_back


def _locate_seam_side(
    plan: SeamPlan, copies: dict[str, PieceCopy], edge_refs: tuple[EdgeRef, ...], is_forward: bool
) -> SeamSide:
    """Return where `edge_refs` lie on their printed piece. Each is reversed unless `is_forward`."""
    panel_name = edge_refs[0][0]
    copy = copies[panel_name]
    step = 1 if is_forward else -1
    lines = [plan.edge_points[edge_ref][::step] + copy.shift for edge_ref in edge_refs]
    endpoints = np.array([lines[0][0], lines[-1][-1]])
    start, end = -endpoints.conj() if copy.is_mirrored else endpoints
    return SeamSide(
        piece_index=copy.piece_index,
        copy_number=copy.copy_number,
        part=get_panel_category(plan.pattern.panels[panel_name]).part,
        edge_name=plan.pattern.get_edge(edge_refs[0]).name,
        start=start,
        end=end,
        length=sum(compute_arc_lengths(points)[-1] for points in lines),
    )


def _get_seam_sort_key(seam: NumberedSeam) -> tuple[int, int, int]:
    """Order seams so that each part is assembled and then attached to the earlier parts.

    Within a part, shoulders come first, and horizontal seams and the crotch come last.
    """
    earlier_part, later_part = sorted(ASSEMBLY_PARTS.index(side.part) for side in (seam.a, seam.b))
    edge_name = seam.a.edge_name
    is_crotch = seam.a.part == "legs" and edge_name == "centre"
    if edge_name == "shoulder":
        stage = 0
    elif edge_name in ("top", "hem") or is_crotch:
        stage = 2
    else:
        stage = 1
    return later_part, later_part - earlier_part, stage


def _assign_printed_numbers(seams: list[NumberedSeam], table: PieceTable) -> dict[int, int]:
    """Map each seam's number to one that counts up in the order of `seams`. 0, for none, stays."""
    numbers_by_representative: dict[int, int] = {}
    printed_numbers = {0: 0}
    for seam in seams:
        representative = table.equivalent_seams[seam.number]
        numbers_by_representative.setdefault(representative, len(numbers_by_representative) + 1)
        printed_numbers[seam.number] = numbers_by_representative[representative]
    return printed_numbers


def _label_piece(piece: Piece, index: int, printed_numbers: dict[int, int]) -> Piece:
    """Give `piece` its letter (A to Z, then AA, BB and so on), title case and seam numbers."""
    cycle_count, letter_index = divmod(index, len(ascii_uppercase))
    return replace(
        piece,
        title=piece.title.capitalize(),
        letter=ascii_uppercase[letter_index] * (cycle_count + 1),
        sides=tuple(
            replace(side, seam_number=printed_numbers[side.seam_number]) for side in piece.sides
        ),
    )
