"""The printed sewing steps of a garment, in order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from garment_core.notions import CLOSURE_KINDS
from garment_core.sewing.cutting_layout import CuttingLayout
from garment_core.sewing.panel_classification import ASSEMBLY_PARTS, DOUBLED_PARTS
from garment_core.sewing.piece import Piece
from garment_core.sewing.piece_set import NumberedSeam, PieceSet

MIN_SEWN_LENGTH_CM = 1  # A seam that is open for all but this much gets no step.
SIDE_SEAM_EDGE_NAMES = ("side", "left", "right", "hip", "left_hip", "right_hip", "outseam")
SEAM_TITLES = dict.fromkeys(SIDE_SEAM_EDGE_NAMES, "side") | {
    "shoulder": "shoulder",
    "centre": "centre",
    "inseam": "inside leg",
    "overarm": "overarm",
}
PART_SEAM_TITLES = {("sleeves", "side"): "underarm", ("legs", "centre"): "crotch"}
# Each step is for the pieces that have its key as a note, as a kind of mark or as their purpose.
PREPARATION_TEMPLATES = {
    "dart": "Sew the darts of the {}, from the edge to the tip. Press them to one side.",
    "slash": "On the {}, stitch round the tip of each slit, and cut it open. "
    "Its allowances taper to nothing.",
    "pleat": "Press the pleats of the {}: ridges up, valleys down. Baste them along the top.",
    "pocket": "Hem the top of the {}. Turn the other edges under, and topstitch it in its place.",
    "wrap": "Finish the edges of the {}, and baste it onto the front, from the wearer's right.",
}


def list_sewing_steps(piece_set: PieceSet, layouts: Sequence[CuttingLayout]) -> list[str]:
    return [
        *_list_preparation_steps(piece_set, layouts),
        *_list_assembly_steps(piece_set),
        *_list_finishing_steps(piece_set),
    ]


def format_list(items: Iterable[object]) -> str:
    """Return the distinct `items`, of which there must be at least one, as in "a, b and c"."""
    *leading, last = map(str, dict.fromkeys(items))
    return f"{', '.join(leading)} and {last}" if leading else last


def _format_piece_names(pieces: Iterable[Piece]) -> str:
    return format_list(f"{piece.title.lower()} ({piece.letter})" for piece in pieces)


def _select_by_purpose(piece_set: PieceSet, purpose: str) -> list[Piece]:
    return [piece for piece in piece_set.pieces if piece.purpose == purpose]


def _has_feature(piece: Piece, feature: str) -> bool:
    """Return whether `feature` is the purpose of `piece`, a note on it, or the kind of a mark."""
    return (
        piece.purpose == feature
        or any(side.note == feature for side in piece.sides)
        or any(mark.kind == feature for mark in piece.marks)
    )


def _list_preparation_steps(piece_set: PieceSet, layouts: Sequence[CuttingLayout]) -> Iterator[str]:
    """Yield the steps on single pieces, before any seam is sewn."""
    allowance = piece_set.cutting.allowance
    step = (
        "Wash and press the cloth. Cut on the solid lines, clip the notches, and copy the marks. "
    )
    if allowance:
        step += f"Sew right sides together, {allowance:g} cm from the edge, and press each seam."
    else:
        step += "No seam allowances are included, so add your own."
    if piece_set.pattern.fabric.is_knit:
        step += " Use a stretch stitch."
    yield step

    split_letters = [letter for layout in layouts for letter in layout.split_piece_letters]
    if split_letters:
        yield (
            f"The cloth is too narrow for {format_list(split_letters)}. "
            "Cut the strips that the layout shows, and join them first."
        )
    interfaced_pieces = [piece for piece in piece_set.pieces if piece.interfacing_count]
    if interfaced_pieces:
        yield (
            f"Fuse interfacing to the wrong side of the {_format_piece_names(interfaced_pieces)}. "
            "Where a piece has an outer and an inner copy, do only the outer."
        )
    for feature, template in PREPARATION_TEMPLATES.items():
        pieces = [piece for piece in piece_set.pieces if _has_feature(piece, feature)]
        if pieces:
            yield template.format(_format_piece_names(pieces))


def _list_assembly_steps(piece_set: PieceSet) -> Iterator[str]:
    """Yield the steps for seams, closures and facings."""
    front_facings, other_facings = _partition_facings(piece_set)
    sewn_seams = [
        seam
        for seam in piece_set.seams
        if seam.open_length_cm <= max(seam.a.length - MIN_SEWN_LENGTH_CM, 0)
    ]
    lined_parts: set[str] = set()  # doubled parts whose two copies have been joined
    for parts, seams in groupby(sewn_seams, _get_seam_parts):
        if len(parts) == 1:
            yield _format_internal_seam_step(piece_set, parts[0], list(seams))
        else:
            parts_to_line = [part for part in parts if part in DOUBLED_PARTS - lined_parts]
            yield _format_attachment_step(piece_set, parts, list(seams), parts_to_line)
            lined_parts.update(parts_to_line)
        if front_facings and parts == ["bodice"]:  # A collar's seam then covers their top edge.
            yield _format_facing_step(front_facings)

    belts = _select_by_purpose(piece_set, "belt")
    if belts and "belt" not in lined_parts:
        names = _format_piece_names(belts)
        yield f"Join the outer and inner copies of the {names}, and turn them out."
    yield from _list_closure_steps(piece_set)
    if other_facings:
        yield _format_facing_step(other_facings)


def _partition_facings(piece_set: PieceSet) -> tuple[list[Piece], list[Piece]]:
    """Return the facings of a front opening with those of its neck, and all other facings."""
    facings = _select_by_purpose(piece_set, "facing")
    opening_facings = [piece for piece in facings if piece.finished_edge == "opening"]
    if not opening_facings:
        return [], facings
    neck_facings = [piece for piece in facings if piece.finished_edge == "neck"]
    other_facings = [piece for piece in facings if piece.finished_edge not in ("opening", "neck")]
    return opening_facings + neck_facings, other_facings


def _get_seam_parts(seam: NumberedSeam) -> list[str]:
    return sorted({seam.a.part, seam.b.part}, key=ASSEMBLY_PARTS.index)


def _list_closure_steps(piece_set: PieceSet) -> Iterator[str]:
    for closure in piece_set.pattern.notions:
        if closure.kind not in CLOSURE_KINDS:
            continue
        location = "left side" if closure.at == "Side" else f"centre {closure.at.lower()}"
        if closure.kind == "Zip" and closure.at:
            yield f"Set the zip in the marked opening at the {location}."
        elif closure.kind == "Zip":
            yield "Sew each half of the separating zip along the centre line of its front."
        elif closure.at:
            yield f"Turn back the opening at the {location}, and sew on its buttons and loops."


def _list_finishing_steps(piece_set: PieceSet) -> Iterator[str]:
    """Yield the steps for bindings, elastic, vents, hems and buttonholes."""
    notions = piece_set.pattern.notions
    bindings = _select_by_purpose(piece_set, "binding")
    if bindings:
        stretch_clause = ", stretching them a little" if piece_set.pattern.fabric.is_knit else ""
        yield (
            f"Sew the strips of the {_format_piece_names(bindings)} end to end, and then to the "
            f"edges marked binding{stretch_clause}. "
            "Trim, turn them inside, fold their edges under and topstitch."
        )
    if any(notion.kind == "Elastic" for notion in notions):
        yield (
            "Thread the elastic through the waist's band or casing, or else sew it to the waist "
            "seam. Try it on, and join its ends."
        )
    if any(notion.kind == "Vent" for notion in notions):
        yield "Turn back and topstitch the edges of each vent. Close it with a button and a loop."
    hemmed_pieces = [
        piece
        for piece in piece_set.pieces
        if piece.purpose != "pocket"
        and any(side.note in ("hem", "narrow hem") for side in piece.sides)
    ]
    if hemmed_pieces:
        names = _format_piece_names(hemmed_pieces)
        yield f"Try it on. Then hem the {names}, folding on the dashed line."
    if any(notion.kind == "Buttons" and not notion.at for notion in notions):
        yield "Make buttonholes at the marks on the wearer's right, and sew buttons on the left."


def _format_facing_step(facings: list[Piece]) -> str:
    step = (
        f"Neaten the inner edge of the {_format_piece_names(facings)}, and sew it to the edges "
        "marked facing. Trim, clip, turn it inside and understitch."
    )
    return f"Join the pieces of facing where their ends meet. {step}" if len(facings) > 1 else step


def _format_internal_seam_step(piece_set: PieceSet, part: str, seams: list[NumberedSeam]) -> str:
    """Return the step for `seams`, which join pieces of one `part` to each other."""
    seams_by_number = {seam.number: seam for seam in seams}
    seam_names = format_list(map(_format_seam_name, seams_by_number.values()))
    step = f"On the {_format_part_pieces(piece_set, part, seams)}, sew {seam_names}."
    step += _format_seam_remarks(piece_set, seams)
    if part in DOUBLED_PARTS:
        step += " Do the same with the inner copies."
    return step


def _format_attachment_step(
    piece_set: PieceSet, parts: list[str], seams: list[NumberedSeam], parts_to_line: list[str]
) -> str:
    """Return the step for `seams`, which attach the second of two `parts` to the first.

    `parts_to_line` are those of `parts` whose outer and inner copies are joined in this step.
    """
    first_pieces, second_pieces = (_format_part_pieces(piece_set, part, seams) for part in parts)
    numbers = sorted({seam.number for seam in seams})
    seam_names = f"{'seams' if len(numbers) > 1 else 'seam'} {format_list(numbers)}"
    step = ""
    if parts_to_line:
        lined_pieces = first_pieces if parts[0] in parts_to_line else second_pieces
        step += (
            f"Join the outer and inner copies of the {lined_pieces} "
            "along their free edges, and turn them out. "
        )
    if len(parts_to_line) == 2:
        return (
            f"{step}Lay that between the two copies of the {second_pieces}, "
            f"sew {seam_names} and the ends, and turn them out."
        )
    step += f"Sew the {second_pieces} to the {first_pieces} along {seam_names}, "
    step += f"matching the notches.{_format_seam_remarks(piece_set, seams)}"
    if DOUBLED_PARTS.intersection(parts):
        step += " Catch only the outer copy. Fold the inner one's edge under, and stitch it down."
    return step


def _format_part_pieces(piece_set: PieceSet, part: str, seams: list[NumberedSeam]) -> str:
    """Return the names of the pieces of `part` that have a side in `seams`."""
    indices = {side.piece_index for seam in seams for side in (seam.a, seam.b) if side.part == part}
    return _format_piece_names(piece_set.pieces[index] for index in sorted(indices))


def _format_seam_name(seam: NumberedSeam) -> str:
    side = seam.a
    title = PART_SEAM_TITLES.get((side.part, side.edge_name), SEAM_TITLES.get(side.edge_name, ""))
    return f"{title} seam {seam.number}".strip()


def _format_seam_remarks(piece_set: PieceSet, seams: list[NumberedSeam]) -> str:
    """Return sentences on the fullness and the openings of `seams`, each after a space."""
    verbs = sorted({seam.note.split()[0] for seam in seams if seam.note})
    remarks = "".join(f" {verb.capitalize()} the longer edge to fit." for verb in verbs)
    numbers = {seam.number for seam in seams}
    if any(seam.open_length_cm for seam in piece_set.seams if seam.number in numbers):
        remarks += " Leave the marked opening unsewn."
    return remarks
