"""The text that accompanies the pieces of a pattern: its sizes, materials and sewing steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

from garment_core.sewing.assembly_order import format_list, list_sewing_steps
from garment_core.sewing.cutting_layout import (
    CuttingLayout,
    compute_fabric_length_m,
    plan_cutting_layouts,
)
from garment_core.sewing.finished.garment import get_measurement_label, measure_garment
from garment_core.sewing.piece_set import PieceSet
from schemas.body import MEASUREMENT_LABELS, Figure, Measurements
from schemas.design.fabric import MAX_WOVEN_STRETCH, Fabric
from schemas.units import CM_PER_INCH

INTERFACING_WIDTH_CM = 90.0
METERS_PER_YARD = 0.9144
FINISHED_MEASUREMENTS_NOTE = (
    "Measured on the sew lines, with darts sewn, fastenings closed and pleats open."
)
# Other presets are printed under their own names.
FABRIC_DESCRIPTIONS = {
    "garmentcode": "light cloth",
    "padded": "padded cloth",
    "knit": "sweater knit",
}

TableRow = tuple[str, str]  # a label and a formatted value


@dataclass(frozen=True)
class SewingInstructions:
    """Everything that is printed for one garment, except its pieces."""

    title: str
    warning: str  # says which body measurements are assumed or estimated, if any
    body: list[TableRow]  # the wearer's measurements
    materials: list[TableRow]
    cutting_layouts: list[CuttingLayout]
    steps: list[str]
    finished_measurements_cm: dict[str, float]
    finished_rows: list[TableRow]  # the finished measurements, formatted


def format_length(length_cm: float) -> str:
    return f"{round(length_cm, 1):g} cm ({round(length_cm / CM_PER_INCH, 1):g} in)"


def build_instructions(
    piece_set: PieceSet, title: str, figure: Figure, measurements: Measurements
) -> SewingInstructions:
    """Return the instructions for `piece_set`. `figure` and `measurements` are the wearer's."""
    cutting = piece_set.cutting
    layouts = plan_cutting_layouts(piece_set.pieces, cutting.cloth_width, cutting.allowance)
    finished_measurements = measure_garment(piece_set, measurements)
    return SewingInstructions(
        title=title,
        warning=format_size_warning(figure),
        body=list(_list_body_rows(figure, measurements)),
        materials=list(_list_materials(piece_set, layouts)),
        cutting_layouts=layouts,
        steps=list_sewing_steps(piece_set, layouts),
        finished_measurements_cm=finished_measurements,
        finished_rows=[
            (get_measurement_label(name, piece_set.pattern), format_length(length_cm))
            for name, length_cm in finished_measurements.items()
        ],
    )


def format_size_warning(figure: Figure) -> str:
    """Return a warning if the height of `figure` is assumed or a girth is estimated, else ""."""
    sentences = []
    if figure.height_assumed:
        sentences.append("The scale is only assumed, since no height was given.")
    estimated_girths = [
        name for name in ("bust", "waist", "hips") if name in figure.estimated_names
    ]
    if estimated_girths:
        sentences.append(f"Estimated, not measured: {format_list(estimated_girths)}.")
    if sentences:
        sentences.append("Draft it again with your own measurements before you cut.")
    return " ".join(sentences)


def _list_body_rows(figure: Figure, measurements: Measurements) -> Iterator[TableRow]:
    for name, label in MEASUREMENT_LABELS.items():
        suffix = " estimated" if name in figure.estimated_names else ""
        yield label.capitalize(), format_length(getattr(measurements, name)) + suffix


def _list_materials(piece_set: PieceSet, layouts: list[CuttingLayout]) -> Iterator[TableRow]:
    """Yield the shopping list: cloth, interfacing, notions and thread."""
    yield "Cloth", _describe_fabric(piece_set.pattern.fabric)
    length_m = compute_fabric_length_m(layouts)
    width = format_length(piece_set.cutting.cloth_width)
    amount = f"{length_m:g} m ({length_m / METERS_PER_YARD:.1f} yd), {width} wide"
    yield "Amount", f"{amount}. To match a print, add a repeat for each large piece."

    interfacing_pieces = [
        replace(piece, face_up_count=piece.interfacing_count, face_down_count=0, is_on_fold=False)
        for piece in piece_set.pieces
        if piece.interfacing_count
    ]
    if interfacing_pieces:
        length_m = compute_fabric_length_m(
            plan_cutting_layouts(
                interfacing_pieces, INTERFACING_WIDTH_CM, piece_set.cutting.allowance
            )
        )
        yield "Interfacing", f"{length_m:g} m of light fusible, {INTERFACING_WIDTH_CM:.0f} cm wide"
    yield from _list_notions(piece_set)
    yield "Thread", "To match"


def _describe_fabric(fabric: Fabric) -> str:
    construction = "Knit" if fabric.is_knit else "Woven"
    if fabric.stretch > MAX_WOVEN_STRETCH:
        construction += f", with {fabric.stretch:.0%} of stretch across"
    description = FABRIC_DESCRIPTIONS.get(fabric.preset, fabric.preset)
    return f"{construction}: {description}, {fabric.weight:.0f} g/m²"


def _list_notions(piece_set: PieceSet) -> Iterator[TableRow]:
    notions = piece_set.pattern.notions
    for notion in notions:
        if notion.kind == "Zip":
            is_in_seam = bool(notion.at and piece_set.opening_length_cm)
            length_cm = piece_set.opening_length_cm if is_in_seam else notion.length
            suffix = "" if notion.down_to else ", separating"
            yield "Zip", f"{format_length(ceil(length_cm))}{suffix}. A longer one can be shortened."
        elif notion.kind == "Buttons":
            yield "Buttons", f"{piece_set.button_count}, about 12 mm across"
        elif notion.kind == "Elastic":
            yield "Elastic", f"{format_length(ceil(notion.length))}, 2.5 cm wide or to fit its band"
    vent_count = sum(notion.kind == "Vent" for notion in notions)
    if vent_count:
        yield "For the vents", f"{vent_count} small buttons, and cord for their loops"
