"""Write the cutting files of random designs, and read them back with other libraries.

    python -m benchmarks.paper [--count 1000] [--seed 0]

svgpathtools reads the SVG, dxfgrabber the DXF, and PDFium the PDFs. Outlines are complex
centimetres, with y up.
"""

import io
import json
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from ctypes import c_float
from datetime import datetime
from functools import partial
from itertools import combinations
from typing import NamedTuple
from xml.etree import ElementTree

import dxfgrabber
import numpy as np
import pypdfium2
import shapely
import typer
from pypdfium2 import raw
from svgpathtools import parse_path

from benchmarks.designs import sample_body_measurements
from garment_core.drafting import draft
from garment_core.layout.panel_layout import to_polygon
from garment_core.paper.files import render_pattern_files
from garment_core.paper.pdf import PROJECTOR_WIDTH_SCALE
from garment_core.paper.pdf_canvas import LINE_WIDTHS_PT
from garment_core.random_designs import sample_design
from garment_core.sewing.instructions import build_instructions
from garment_core.sewing.piece_set import PieceSet, build_piece_set
from schemas.body import Figure, Measurements

TOLERANCE_CM = 0.05
CONTAINMENT_TOLERANCE_CM = 0.003
SEAM_LENGTH_TOLERANCE_CM = 0.35  # for a seam that has no note about its fullness
CM_PER_POINT = 2.54 / 72
CANDIDATE_COUNT = 8  # outlines of the most similar size, among which the nearest is found
BODY_COUNT = 30
# These are stated here as ASTM D6673 gives them, so that the writer's own values are checked.
DXF_CUT_LAYER = "1"
DXF_SEW_LAYER = "14"


class DesignCheck(NamedTuple):
    defects: set[str]
    max_error_cm: float
    seconds: float  # to draft the design and write its files


def read_svg_cut_lines(data: bytes) -> list[np.ndarray]:
    root = ElementTree.fromstring(data)
    width_mm = float(root.attrib["width"].removesuffix("mm"))
    width_in_units = float(root.attrib["viewBox"].split()[2])
    cm_per_unit = width_mm / width_in_units / 10
    return [
        cm_per_unit * np.conj([segment.start for segment in parse_path(path.attrib["d"])])
        for path in root.iterfind(".//{*}path")
        if path.attrib["id"].endswith("-cut")
    ]


def read_dxf_loops(data: bytes, layer: str) -> list[np.ndarray]:
    """Return the polylines on `layer` of each inserted block, at their inserted positions."""
    document = dxfgrabber.read(io.StringIO(data.decode("ascii")))
    return [
        (np.array(entity.points)[:, :2] + insert.insert[:2]) @ (0.1, 0.1j)
        for insert in document.entities
        if insert.dxftype == "INSERT"
        for entity in document.blocks[insert.name]
        if entity.dxftype == "POLYLINE" and entity.layer == layer
    ]


def read_pdf_cut_lines(
    data: bytes, line_width_pt: float = LINE_WIDTHS_PT["cut"]
) -> list[np.ndarray]:
    """Return the paths of width `line_width_pt` on every page, at their printed size."""
    lines = []
    stroke_width = c_float()
    for page in pypdfium2.PdfDocument(data):
        for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
            raw.FPDFPageObj_GetStrokeWidth(path, stroke_width)
            if abs(stroke_width.value - line_width_pt) < 1e-3:
                lines.append(_read_pdf_path(path))
    return lines


def _read_pdf_path(path: pypdfium2.PdfObject) -> np.ndarray:
    matrix = path.get_matrix()
    x, y = c_float(), c_float()
    points = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, index), x, y)
        points.append(complex(*matrix.on_point(x.value, y.value)))
    return CM_PER_POINT * np.array(points)


def measure_outline_error(actual: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> float:
    """Return the largest Hausdorff distance from one of `expected` to the nearest of `actual`.

    Positions are ignored: each outline is first moved to the origin.
    """
    distinct_outlines = {points.round(2).tobytes(): points for points in actual}.values()
    actual_rings = [_to_ring_at_origin(points) for points in distinct_outlines]
    actual_bounds = np.array([ring.bounds for ring in actual_rings])
    errors = []
    for ring in map(_to_ring_at_origin, expected):
        candidates = np.abs(actual_bounds - ring.bounds).max(1).argsort()[:CANDIDATE_COUNT]
        errors.append(min(ring.hausdorff_distance(actual_rings[index]) for index in candidates))
    return max(errors)


def _to_ring_at_origin(points: np.ndarray) -> shapely.LinearRing:
    return to_polygon(points - complex(points.real.min(), points.imag.min())).exterior


def _has_overlap(outlines: Sequence[np.ndarray]) -> bool:
    polygons = map(to_polygon, outlines)
    return any(first.intersects(second) for first, second in combinations(polygons, 2))


def _has_narrow_allowance(piece_set: PieceSet) -> bool:
    """Return whether the cut line is nearer than the allowance at the middle of a long seam."""
    for piece in piece_set.pieces:
        cut_ring = to_polygon(piece.cut_line).exterior
        for side in piece.sides:
            if side.seam_number and side.length > 4 * side.allowance:
                index = len(side.points) // 2
                midpoint = side.points[index - 1 : index + 1].mean()
                width = cut_ring.distance(shapely.Point(midpoint.real, midpoint.imag))
                if width - side.allowance < -TOLERANCE_CM:
                    return True
    return False


def _has_unprinted_seam_number(piece_set: PieceSet) -> bool:
    printed_numbers = {
        (index, side.seam_number)
        for index, piece in enumerate(piece_set.pieces)
        for side in piece.to_printed_piece().sides
    }
    return any(
        (side.piece_index, seam.number) not in printed_numbers
        for seam in piece_set.seams
        for side in (seam.a, seam.b)
    )


def find_file_defects(piece_set: PieceSet, files: dict[str, bytes]) -> tuple[set[str], float]:
    """Return the names of the failed checks, and the largest outline error in centimetres."""
    unfolded_lines = [piece.cut_line for piece in piece_set.pieces]
    printed_lines = [piece.to_printed_piece().cut_line for piece in piece_set.pieces]
    svg_cut_lines = read_svg_cut_lines(files[".svg"])
    dxf_cut_lines = read_dxf_loops(files[".dxf"], DXF_CUT_LAYER)
    dxf_sew_lines = read_dxf_loops(files[".dxf"], DXF_SEW_LAYER)
    errors = [
        measure_outline_error(svg_cut_lines, printed_lines),
        measure_outline_error(dxf_cut_lines, unfolded_lines),
        measure_outline_error(dxf_sew_lines, [piece.sew_line for piece in piece_set.pieces]),
    ]
    for suffix in (".pdf", ".letter.pdf", ".a0.pdf"):
        errors.append(measure_outline_error(read_pdf_cut_lines(files[suffix]), printed_lines))
    if b"/UserUnit 1" in files[".projector.pdf"]:  # The reader applies no other UserUnit.
        line_width_pt = PROJECTOR_WIDTH_SCALE * LINE_WIDTHS_PT["cut"]
        projected_lines = read_pdf_cut_lines(files[".projector.pdf"], line_width_pt)
        errors.append(measure_outline_error(projected_lines, unfolded_lines))

    has_seam_closure = any(notion.at for notion in piece_set.pattern.notions)
    failures = {
        "size": max(errors) > TOLERANCE_CM,
        "not simple": not all(to_polygon(line).is_valid for line in svg_cut_lines + dxf_cut_lines),
        "not around its sew line": not all(
            to_polygon(cut_line).buffer(CONTAINMENT_TOLERANCE_CM).contains(to_polygon(sew).exterior)
            for cut_line, sew in zip(dxf_cut_lines, dxf_sew_lines, strict=True)
        ),
        "narrow allowance": _has_narrow_allowance(piece_set),
        "unequal seam": any(
            abs(seam.a.length - seam.b.length) > SEAM_LENGTH_TOLERANCE_CM and not seam.note
            for seam in piece_set.seams
        ),
        "overlap": _has_overlap(svg_cut_lines) or _has_overlap(dxf_cut_lines),
        "seam number": _has_unprinted_seam_number(piece_set),
        "closure without opening": has_seam_closure and not piece_set.opening_length_cm,
    }
    return {name for name, has_failed in failures.items() if has_failed}, max(errors)


def check_random_design(bodies: Sequence[Measurements], seed: int, index: int) -> DesignCheck:
    """Write and check the files of the design that `seed` and `index` select."""
    design = sample_design(np.random.default_rng([seed, index]))
    measurements = bodies[index % len(bodies)]
    start_time = time.perf_counter()
    piece_set = build_piece_set(draft(design, measurements))
    instructions = build_instructions(piece_set, "garment", Figure(), measurements)
    files = render_pattern_files(piece_set, instructions, datetime.now())
    seconds = time.perf_counter() - start_time
    defects, max_error_cm = find_file_defects(piece_set, files)
    for layout in instructions.cutting_layouts:
        if _has_overlap([points for _, points in layout.outlines]):
            defects.add("overlap on the cloth")
    return DesignCheck(defects, max_error_cm, seconds)


def main(count: int = 1000, seed: int = 0) -> None:
    bodies = sample_body_measurements(np.random.default_rng(seed), BODY_COUNT)
    with ProcessPoolExecutor() as executor:
        checks = list(executor.map(partial(check_random_design, bodies, seed), range(count)))
    seconds = [check.seconds for check in checks]
    summary = {
        "sound": sum(not check.defects for check in checks),
        "faults": Counter(defect for check in checks for defect in check.defects),
        "faulty": [index for index, check in enumerate(checks) if check.defects][:20],
        "worst_error_mm": round(10 * max(check.max_error_cm for check in checks), 3),
        "seconds_median_and_worst": np.quantile(seconds, (0.5, 1)).round(2).tolist(),
    }
    print(json.dumps(summary, indent=1))


if __name__ == "__main__":
    typer.run(main)
