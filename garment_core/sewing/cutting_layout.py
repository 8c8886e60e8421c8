"""The placement of pieces on the cloth, and the length of cloth that they need."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import shapely

from garment_core.layout.panel_layout import compute_bounding_box, to_polygon
from garment_core.sewing.nesting import OutlinePacker
from garment_core.sewing.piece import UNBOUNDED_CM, Piece, get_largest_outline

# These margins are set by inspection.
PIECE_GAP_CM = 0.6
SELVEDGE_WIDTH_CM = 1.0
SHRINKAGE_FACTOR = 1.05

SYMMETRY_TOLERANCE_CM = 0.05
MIN_STRIP_AREA_CM2 = 0.01


@dataclass(frozen=True)
class CuttingLayout:
    """Cloth with every piece the same way up. It runs right and down from the origin."""

    is_folded: bool  # lengthwise, with the fold at x = 0
    size: complex  # width + length * 1j, in centimetres
    outlines: list[tuple[str, np.ndarray]]  # each with its label, such as "A" or "B 1/2"

    @property
    def split_piece_letters(self) -> list[str]:
        """The letter of the piece for each outline that is only a strip of it."""
        return [label.split()[0] for label, _ in self.outlines if "/" in label]


class _Cutout(NamedTuple):
    label: str
    outline: np.ndarray
    is_on_fold: bool = False


def plan_cutting_layouts(
    pieces: Sequence[Piece], cloth_width: float, allowance: float
) -> list[CuttingLayout]:
    """Return up to two layouts: folded cloth for the pieces that fit, and one layer for the rest.

    `cloth_width` and `allowance` are in centimetres.
    """
    folded_width = cloth_width / 2 - SELVEDGE_WIDTH_CM
    folded_cutouts: list[_Cutout] = []
    single_cutouts: list[_Cutout] = []
    for piece in pieces:
        grain_angle = 0.25 * np.pi if piece.is_on_bias else 0.0
        full_outline = piece.cut_line * np.exp(1j * grain_angle)
        outline = piece.to_printed_piece().cut_line if piece.is_on_fold else full_outline
        if np.ptp(outline.real) + 2 * PIECE_GAP_CM < folded_width:
            cutout = _Cutout(piece.letter, outline, piece.is_on_fold)
            folded_cutouts += [cutout] * _count_folded_cutouts(piece, full_outline)
        else:
            max_width = 2 * folded_width - 2 * PIECE_GAP_CM
            single_cutouts += _build_single_layer_cutouts(piece, full_outline, max_width, allowance)

    layouts = []
    if folded_cutouts:
        outlines, length = _pack_cutouts(folded_cutouts, folded_width)
        layouts.append(CuttingLayout(True, complex(cloth_width / 2, length), outlines))
    if single_cutouts:
        outlines, length = _pack_cutouts(single_cutouts, 2 * folded_width)
        layouts.append(CuttingLayout(False, complex(cloth_width, length), outlines))
    return layouts


def _count_folded_cutouts(piece: Piece, outline: np.ndarray) -> int:
    """Return how many times `piece` is cut through folded cloth.

    The count is rounded up: a spare copy takes less cloth than a separate single layer would.
    """
    if piece.is_on_fold:
        return piece.copy_count
    asymmetry = to_polygon(outline).hausdorff_distance(to_polygon(-outline.conj()))
    if asymmetry < SYMMETRY_TOLERANCE_CM or piece.is_on_bias:
        return ceil(piece.copy_count / 2)
    return max(piece.face_up_count, piece.face_down_count)


def _build_single_layer_cutouts(
    piece: Piece, outline: np.ndarray, max_width: float, allowance: float
) -> list[_Cutout]:
    """Return a cutout for each copy of `piece`, or for its strips, labelled as in "B 1/2"."""
    cutouts = []
    for copy in [outline] * piece.face_up_count + [-outline.conj()] * piece.face_down_count:
        strips = _split_into_strips(copy, max_width, allowance)
        for number, strip in enumerate(strips, 1):
            label = f"{piece.letter} {number}/{len(strips)}" if len(strips) > 1 else piece.letter
            cutouts.append(_Cutout(label, strip))
    return cutouts


def _pack_cutouts(
    cutouts: Sequence[_Cutout], width: float
) -> tuple[list[tuple[str, np.ndarray]], float]:
    """Return each label with its placed outline, and the length of cloth in centimetres."""
    packer = OutlinePacker([cutout.outline for cutout in cutouts], PIECE_GAP_CM)
    shifts, size = packer.pack_outlines(width, [cutout.is_on_fold for cutout in cutouts])
    outlines = [
        (cutout.label, cutout.outline + (1j * shift.imag if cutout.is_on_fold else shift))
        for cutout, shift in zip(cutouts, shifts, strict=True)
    ]
    return outlines, size.imag


def _split_into_strips(outline: np.ndarray, max_width: float, allowance: float) -> list[np.ndarray]:
    """Split `outline` along the grain into strips of at most `max_width`, allowances included."""
    corner, size = compute_bounding_box(outline)
    if size.real <= max_width:
        return [outline]
    strip_count = ceil(size.real / (max_width - 2 * allowance))
    seam_x = corner.real + np.linspace(0, size.real, strip_count + 1)
    strips = []
    for left, right in zip(seam_x[:-1] - allowance, seam_x[1:] + allowance, strict=True):
        clipped = to_polygon(outline) & shapely.box(left, -UNBOUNDED_CM, right, UNBOUNDED_CM)
        strips += [
            get_largest_outline(part)
            for part in shapely.get_parts(clipped)
            if part.area > MIN_STRIP_AREA_CM2
        ]
    return strips


def compute_fabric_length_m(layouts: Sequence[CuttingLayout]) -> float:
    """Return the total length of `layouts`, with a margin for shrinkage, rounded up to 0.1 m."""
    length_cm = SHRINKAGE_FACTOR * sum(layout.size.imag for layout in layouts)
    return ceil(length_cm / 10) / 10
