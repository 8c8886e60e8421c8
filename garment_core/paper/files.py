"""All the files for cutting one garment."""

from datetime import datetime

from garment_core.files import encode_json
from garment_core.formats.garmentcode_specification import to_specification
from garment_core.paper.legend import build_legend_drawing
from garment_core.paper.piece_drawing import build_drawing
from garment_core.paper.sheet_layout import pack_square_sheet
from garment_core.paper.svg import to_svg
from garment_core.pattern import Pattern
from garment_core.sewing.instructions import SewingInstructions, build_instructions
from garment_core.sewing.piece_set import PieceSet, build_piece_set
from schemas.body import Figure, Measurements
from schemas.cutting_options import CuttingOptions
from schemas.outfit import to_file_name

__all__ = ["pattern_files"]


def pattern_files(
    cutting: CuttingOptions, figure: Figure, tape: Measurements, garment: tuple[str, Pattern]
) -> tuple[dict[str, bytes], tuple[PieceSet, SewingInstructions]]:
    """Return file contents by path in an output directory, with their pieces and instructions.

    `figure` and `tape` are the wearer and their measurements. `garment` is a name and a pattern.
    """
    name, pattern = garment
    piece_set = build_piece_set(pattern, cutting)
    instructions = build_instructions(piece_set, name, figure, tape)
    contents = {".json": encode_json(to_specification(pattern))}
    contents |= render_pattern_files(piece_set, instructions, datetime.now())
    files = {f"patterns/{to_file_name(name)}{suffix}": data for suffix, data in contents.items()}
    return files, (piece_set, instructions)


def render_pattern_files(
    piece_set: PieceSet, instructions: SewingInstructions, timestamp: datetime
) -> dict[str, bytes]:
    """Return file contents keyed by suffix. Only the DXF embeds `timestamp`."""
    # These libraries are slow to import, and a server needs them only in its workers.
    from garment_core.paper import dxf, pdf

    title = instructions.title
    folded = [build_drawing(piece, title) for piece in piece_set.pieces]
    unfolded = [build_drawing(piece, title, is_unfolded=True) for piece in piece_set.pieces]
    legend = build_legend_drawing(piece_set, instructions)
    return {
        ".pdf": pdf.render_tiled_pdf(piece_set, instructions, folded, pdf.A4_SIZE_CM),
        ".letter.pdf": pdf.render_tiled_pdf(piece_set, instructions, folded, pdf.LETTER_SIZE_CM),
        ".a0.pdf": pdf.render_copy_shop_pdf(folded, legend, title),
        ".projector.pdf": pdf.render_projector_pdf(pack_square_sheet([*unfolded, legend]), title),
        ".svg": to_svg(pack_square_sheet([*folded, legend]), title).encode(),
        ".dxf": dxf.to_dxf(piece_set, title, timestamp),
        ".seams.csv": dxf.render_seam_table(piece_set),
    }
