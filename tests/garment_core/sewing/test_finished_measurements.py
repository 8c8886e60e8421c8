"""The expected values come from the exported DXF and its seam table, read by another library."""

import csv
import io
import json
import re
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import dxfgrabber
import numpy as np
import pytest
import shapely

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.formats.garmentcode_specification import from_specification, to_specification
from garment_core.paper.dxf import render_seam_table, to_dxf
from garment_core.parameters import edited
from garment_core.random_designs import sample_design
from garment_core.sewing.finished.garment import measure_garment
from garment_core.sewing.piece_set import build_piece_set

TOLERANCE_CM = 0.15
CORNER_POINT_LAYER = "2"
SEW_LAYER = "14"
TRUNK_REGEX = "(LEFT_|RIGHT_)?(FRONT|BACK)"
SKIRTS = ["PencilSkirt", "Skirt2", "SkirtCircle", "AsymmSkirtCircle", "SkirtManyPanels",
          "GodetSkirt", "SkirtLevels"]  # fmt: skip
PLAIN_TOP = {
    "meta.bottom": None, "meta.wb": None, "left.enable_asym": False, "shirt.shoulders": None,
    "shirt.strapless": False, "sleeve.raglan": False, "sleeve.connecting_width": 0.2,
    "collar.fc_depth": 0.3, "collar.bc_depth": 0.1, "collar.f_collar": "VNeckHalf",
    "collar.b_collar": "VNeckHalf", "collar.component.style": None, "hem.band": False,
    "sleeve.drop": 0,
}  # fmt: skip


class Block(NamedTuple):
    name: str
    count: int
    sew_line: np.ndarray  # complex centimetres
    hem_length: float  # of the stretches between corners that are annotated "hem"

    @property
    def size(self):
        return complex(np.ptp(self.sew_line.real), np.ptp(self.sew_line.imag))


def to_centimeters(point):
    return complex(*point[:2]) / 10


def select_entities(block, entity_type):
    return [entity for entity in block if entity.dxftype == entity_type]


def split_at_corners(sew_line, corners):
    """Return the sections of the closed `sew_line` between its `corners`, as line strings."""
    corner_indices = np.flatnonzero(np.isin(sew_line, corners))
    two_laps = np.r_[sew_line, sew_line]
    return [
        shapely.LineString([(point.real, point.imag) for point in two_laps[start : end + 1]])
        for start, end in pairwise([*corner_indices, corner_indices[0] + len(sew_line)])
    ]


def estimate_text_center(text):
    half_width = 0.04 * text.height * len(text.text) * np.exp(1j * np.radians(text.rotation))
    center = to_centimeters(text.insert) + half_width
    return shapely.Point(center.real, center.imag)


def read_block(block):
    (polyline,) = (line for line in select_entities(block, "POLYLINE") if line.layer == SEW_LAYER)
    sew_line = np.array([to_centimeters(point) for point in polyline.points])
    corners = [
        to_centimeters(entity.point)
        for entity in select_entities(block, "POINT")
        if entity.layer == CORNER_POINT_LAYER
    ]
    sides = split_at_corners(sew_line, corners)
    texts = select_entities(block, "TEXT")
    hem_length = sum(
        min(sides, key=estimate_text_center(text).distance).length
        for text in texts
        if re.fullmatch(r"hem [\d.]+ cm", text.text)
    )
    (quantity,) = (text.text for text in texts if text.text.startswith("Quantity"))
    return Block(block.name, sum(map(int, re.findall(r"\d+", quantity))), sew_line, hem_length)


class Export:
    """The finished measurements of a design, beside the blocks and seams of its DXF."""

    def __init__(self, design, body):
        self.piece_set = build_piece_set(draft(design, body))
        self.measurements = measure_garment(self.piece_set, body)
        dxf_text = to_dxf(self.piece_set, "", datetime.now()).decode()
        self.blocks = [read_block(block) for block in dxfgrabber.read(io.StringIO(dxf_text)).blocks]
        self.seams = list(csv.DictReader(io.StringIO(render_seam_table(self.piece_set).decode())))

    def select_blocks(self, title_regex):
        blocks = [
            block for block in self.blocks if re.fullmatch(f"[A-Z]+_({title_regex})", block.name)
        ]
        assert blocks, [block.name for block in self.blocks]
        return blocks

    def sum_hems(self, title_regex):
        return sum(block.count * block.hem_length for block in self.select_blocks(title_regex))

    def sum_widths(self, title_regex):
        return sum(block.count * block.size.real for block in self.select_blocks(title_regex))

    def select_seams(self, first_regex, second_regex):
        return [
            row
            for row in self.seams
            if any(
                re.search(first_regex, row[f"{a}_piece"])
                and re.search(second_regex, row[f"{b}_piece"])
                for a, b in ("ab", "ba")
            )
        ]

    def assert_measurement(self, name, expected, tolerance=TOLERANCE_CM):
        assert self.measurements[name] == pytest.approx(expected, abs=tolerance), name


def measure_design(design, body):
    return measure_garment(build_piece_set(draft(design, body)), body)


def export_random_design(people, seed, edits):
    design = edited(sample_design(np.random.default_rng([5, seed])), edits)
    return design, Export(design, people[seed % len(people)])


def test_open_jacket_hem_excludes_gap(people):
    edits = {"shirt.fastened": False, "shirt.hem_gap": 0.5}
    export = Export(edited(ordinary("jacket", "blazer"), edits), people[4])
    export.assert_measurement("hem", export.sum_hems("FRONT|BACK"))
    assert export.measurements["hem"] < 0.8 * np.pi * export.piece_set.pattern.sizes["hem_width"]


@pytest.mark.parametrize(("seed", "has_open_front"), [(0, False), (1, True), (2, True)])
def test_straight_top_matches_dxf(people, seed, has_open_front):
    edits = {
        "meta.upper": "Shirt", "shirt.flare": 1, "shirt.width": 1.3, "shirt.waist": 0,
        "shirt.length": 1.1, "shirt.openfront": has_open_front, "shirt.fastened": True,
        "shirt.hem_gap": 0, "sleeve.sleeveless": False, "sleeve.standing_shoulder": False,
        "sleeve.cuff.type": None,
    }  # fmt: skip
    design, export = export_random_design(people, seed, PLAIN_TOP | edits)
    overlaps = 2 * design.shirt.overlap if has_open_front else 0
    export.assert_measurement("chest", export.sum_widths(TRUNK_REGEX) - overlaps, 0.3)
    export.assert_measurement("hem", export.sum_hems(TRUNK_REGEX) - overlaps)
    export.assert_measurement("length", export.select_blocks("(LEFT_)?BACK")[0].size.imag)
    (sleeve,) = export.select_blocks("SLEEVE")
    export.assert_measurement("sleeve_opening", sleeve.hem_length)
    export.assert_measurement(
        "sleeve_length", sleeve.size.imag, 1
    )  # Its hem is curved at the seam.


@pytest.mark.parametrize("seed", range(2))
def test_fitted_dress_girths_exclude_darts(people, seed):
    edits = {"meta.upper": "FittedShirt", "meta.bottom": "Skirt2", "skirt.ruffle": 2,
             "shirt.openfront": False}  # fmt: skip
    _, export = export_random_design(people, seed, PLAIN_TOP | edits)
    export.assert_measurement("chest", export.sum_widths(TRUNK_REGEX), 1)
    seams = export.select_seams("(FRONT|BACK)$", "SKIRT$")
    waist_mm = sum(min(float(seam["a_length"]), float(seam["b_length"])) for seam in seams)
    export.assert_measurement("waist", waist_mm / 10)


@pytest.mark.parametrize(("seed", "bottom"), list(enumerate(SKIRTS)))
def test_skirt_matches_dxf(people, seed, bottom):
    edits = {
        "meta.upper": None, "meta.wb": "StraightWB", "meta.bottom": bottom, "waistband.width": 0.2,
        "flare-skirt.cut.add": False, "pencil-skirt.front_slit": 0, "pencil-skirt.back_slit": 0,
        # The DXF does not annotate a stretch of hem that is shorter than its text.
        "godet-skirt.num_inserts": 4, "godet-skirt.cuts_distance": 10,
    }  # fmt: skip
    _, export = export_random_design(people, seed, edits)
    export.assert_measurement("hem", export.sum_hems(r".*(SKIRT|GORE|GODET|TIER_\d)"), 0.3)
    bands = export.select_blocks(".*WAISTBAND")
    export.assert_measurement("waist", sum(band.count / 2 * band.size.real for band in bands))


@pytest.mark.parametrize(("seed", "cuff_type"), [(0, None), (1, "CuffBand")])
def test_trousers_match_dxf(people, seed, cuff_type):
    edits = {"meta.upper": None, "meta.wb": None, "meta.bottom": "Pants", "pants.length": 0.8,
             "pants.cuff.type": cuff_type}  # fmt: skip
    _, export = export_random_design(people, seed, edits)
    cuff_size = 0j
    if cuff_type:
        cuffs = export.select_blocks(".*LEG_CUFF")
        cuff_size = complex(export.sum_widths(".*LEG_CUFF") / 4, cuffs[0].size.imag)
    export.assert_measurement("hem", cuff_size.real or export.sum_hems(".*LEG") / 2)
    seams = export.select_seams("FRONT_LEG$", "BACK_LEG$")
    lengths = [float(row["a_length"]) / 10 + cuff_size.imag for row in seams]
    assert min(abs(length - export.measurements["inseam"]) for length in lengths) < TOLERANCE_CM
    assert max(lengths) <= export.measurements["length"] + TOLERANCE_CM


def test_hem_band_sets_hem_and_adds_to_length(people):
    export = Export(ordinary("top", "sweater"), people[4])
    bands = export.select_blocks(".*HEM_BAND")
    export.assert_measurement("hem", sum(band.count / 2 * band.size.real for band in bands))
    export.assert_measurement(
        "length", export.select_blocks("BACK")[0].size.imag + bands[0].size.imag
    )


def test_tapered_skirt_hips_equal_max_width(people):
    edits = {"pencil-skirt.flare": 0.9, "meta.wb": "StraightWB"}
    export = Export(edited(ordinary("skirt"), edits), people[4])
    export.assert_measurement("hips", export.sum_widths(".*SKIRT"), 0.3)
    parts = (export.select_blocks(name)[0] for name in ("BACK_SKIRT", ".*WAISTBAND"))
    export.assert_measurement("length", sum(block.size.imag for block in parts), 0.5)


def test_circle_skirt_is_measured_along_arcs(people):
    body = people[4]
    edits = {"meta.bottom": "SkirtCircle", "meta.wb": None, "flare-skirt.suns": 1,
             "flare-skirt.rise": 1}  # fmt: skip
    measured = measure_design(edited(ordinary("skirt"), edits), body)
    waist_radius = measured["waist"] / (2 * np.pi)
    assert measured["hips"] == pytest.approx(2 * np.pi * (waist_radius + body.hips_line), abs=0.5)
    assert measured["length"] == pytest.approx(
        measured["hem"] / (2 * np.pi) - waist_radius, abs=0.2
    )


@pytest.mark.parametrize("location", ["Front", "Back"])
def test_gored_skirt_hem_includes_gore_split_by_zip(people, location):
    edits = {"meta.bottom": "SkirtManyPanels", "flare-skirt.skirt-many-panels.n_panels": 5,
             "finish.closure": "Zip", "finish.closure_at": location}  # fmt: skip
    export = Export(edited(ordinary("skirt"), edits), people[4])
    export.assert_measurement("hem", export.sum_hems(".*GORE"), 0.3)


def test_raglan_length_equals_set_in_length(people):
    body = people[4]
    set_in = measure_design(edited(ordinary("top"), {"sleeve.raglan": False}), body)
    raglan = measure_design(edited(ordinary("top"), {"sleeve.raglan": True}), body)
    assert raglan["length"] == pytest.approx(set_in["length"], abs=0.5)
    assert raglan["sleeve_length"] > set_in["sleeve_length"]
    assert "shoulder_width" not in raglan


def test_single_sleeve_measurement_has_side_prefix(people):
    edits = {"left.enable_asym": True, "left.sleeve.sleeveless": True}
    measured = measure_design(edited(ordinary("top"), edits), people[4])
    assert [name for name in measured if "sleeve_length" in name] == ["right_sleeve_length"]


@pytest.mark.parametrize(
    ("kind", "edits", "expected_names"),
    [
        ("skirt", {}, {"waist", "hem"}),
        ("skirt", {"pencil-skirt.back_slit": 0.4}, {"waist"}),
        ("trousers", {"pants.cuff.type": "TurnUp"}, {"waist"}),
        ("top", {}, {"hem"}),
        ("jacket", {}, set()),
    ],
)
def test_imported_pattern_has_only_unambiguous_measurements(people, kind, edits, expected_names):
    pattern = draft(edited(ordinary(kind), edits), people[4])
    imported = from_specification(json.loads(json.dumps(to_specification(pattern))))
    drafted = measure_garment(build_piece_set(pattern), people[4])
    expected = {name: drafted[name] for name in expected_names}
    assert measure_garment(build_piece_set(imported), people[4]) == pytest.approx(
        expected, abs=TOLERANCE_CM
    )
