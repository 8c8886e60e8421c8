from collections import Counter

import numpy as np
import pytest

from garment_core.brief import Room
from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.formats.garmentcode_specification import from_specification, to_specification
from garment_core.layout.panel_layout import to_polygon
from garment_core.parameters import edited
from garment_core.roles import POCKET_ROLES, PanelRole
from garment_core.sewing.instructions import build_instructions
from garment_core.sewing.piece_set import build_piece_set
from garment_core.sewing.seams import compute_turn_angle
from schemas.body import Figure
from schemas.cutting_options import CuttingOptions

WOVEN = {"fabric.preset": "poplin"}
FIVE_GORES = {"meta.bottom": "SkirtManyPanels", "flare-skirt.skirt-many-panels.n_panels": 5}


def draft_piece_set(body, kind, style="", edits=None, **cutting_options):
    design = edited(ordinary(kind, style), edits or {})
    return build_piece_set(draft(design, body.measurements), CuttingOptions(**cutting_options))


def get_piece(piece_set, title):
    return next(piece for piece in piece_set.pieces if piece.title == title)


@pytest.fixture(scope="module")
def random_piece_sets(designs, people):
    return [
        build_piece_set(draft(design, people[index % len(people)]))
        for index, design in enumerate(designs[:40])
    ]


@pytest.fixture(scope="module")
def shirt(body):
    return draft_piece_set(body, "top", "shirt", {"shirt.waist": 0}, allowance="5/8 in", hem="40mm")


@pytest.mark.slow
def test_piece_area_equals_panel_area(random_piece_sets):
    for piece_set in random_piece_sets:
        sewn_copies = {
            (side.piece_index, side.copy_number)
            for seam in piece_set.seams
            for side in (seam.a, seam.b)
        }
        sewn_area = sum(
            to_polygon(piece_set.pieces[piece_index].sew_line).area
            for piece_index, _ in sewn_copies
        )
        seamless_area = sum(
            abs(panel.signed_area)
            for panel in piece_set.pattern.panels.values()
            if panel.role in (*POCKET_ROLES, PanelRole.WRAP)
        )
        assert sewn_area + seamless_area == pytest.approx(piece_set.pattern.area, rel=0.01)


@pytest.mark.slow
def test_seam_endpoints_match_numbered_sides(random_piece_sets):
    for piece_set in random_piece_sets:
        for seam in piece_set.seams:
            for seam_side in (seam.a, seam.b):
                piece = piece_set.pieces[seam_side.piece_index]
                endpoints = np.array(
                    [
                        side.points[[0, -1]]
                        for side in piece.sides
                        if side.seam_number == seam.number
                    ]
                )
                assert np.abs(endpoints - seam_side.start).min() < 0.1
                assert np.abs(endpoints - seam_side.end).min() < 0.1


@pytest.mark.slow
def test_piece_letters_are_unique(random_piece_sets):
    for piece_set in random_piece_sets:
        assert len({piece.letter for piece in piece_set.pieces}) == len(piece_set.pieces)


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Front", "Cut 2, as a pair"), ("Sleeve", "Cut 2, as a pair"), ("Back", "Cut 1 on the fold")],
)
def test_shirt_cutting_instruction(shirt, title, expected):
    assert get_piece(shirt, title).to_cut == expected


def test_shirt_collar_is_interfaced(shirt):
    assert get_piece(shirt, "Collar").interfacing_count


def test_shirt_back_has_requested_allowances(shirt):
    back = get_piece(shirt, "Back").to_printed_piece()
    assert back.cut_line.real.min() == 0
    assert back.cut_line.real.max() - back.sew_line.real.max() == pytest.approx(1.59, abs=0.02)
    assert back.sew_line.imag.min() - back.cut_line.imag.min() == pytest.approx(4, abs=0.02)


def test_shirt_sleeve_is_notched(shirt):
    marks = get_piece(shirt, "Sleeve").to_printed_piece().marks
    assert Counter(mark.kind for mark in marks)["notch"] >= 4


def test_shirt_has_two_front_facings(shirt):
    assert get_piece(shirt, "Front opening facing").copy_count == 2


def test_shirt_collar_stand_is_open_at_center_front(shirt):
    assert not any(seam.a.part == seam.b.part == "collar stand" for seam in shirt.seams)


def test_shirt_steps_are_in_assembly_order(shirt, body):
    text = " ".join(build_instructions(shirt, "shirt", Figure(), body.measurements).steps)
    phrases = ("shoulder seam", "Sew the collar stand", "Sew the sleeve", "Then hem", "buttonholes")
    offsets = [text.index(phrase) for phrase in phrases]
    assert offsets == sorted(offsets)


@pytest.mark.parametrize(
    ("kind", "edits", "expected_locations"),
    [
        ("skirt", {}, ["Side"]),
        ("skirt", FIVE_GORES, ["Back"]),
        ("trousers", WOVEN, ["Front"]),
        ("dress", WOVEN, ["Back"]),
        ("top", WOVEN, ["Back"]),
        ("top", WOVEN | {"collar.width": 0.6, "collar.fc_depth": 0.6}, []),
        ("top", {}, []),
        ("skirt", {"fabric.preset": "jersey"}, []),
    ],
)
def test_zip_opens_seam_only_if_garment_needs_it(body, kind, edits, expected_locations):
    piece_set = draft_piece_set(body, kind, edits=edits)
    zips = [notion for notion in piece_set.pattern.notions if notion.kind == "Zip"]
    assert [notion.at for notion in zips] == expected_locations
    assert (piece_set.opening_length_cm > 10) == bool(expected_locations)
    if expected_locations and kind != "top":
        assert body.measurements.waist + 2 * piece_set.opening_length_cm > body.measurements.hips


@pytest.mark.parametrize(("edits", "neck_finish"), [(WOVEN, "facing"), ({}, "binding")])
def test_every_raw_edge_has_finish(body, edits, neck_finish):
    piece_set = draft_piece_set(body, "top", edits=edits | {"sleeve.sleeveless": True})
    titles = [piece.title.lower() for piece in piece_set.pieces]
    assert any(f"neck {neck_finish}" in title for title in titles)
    assert "armhole binding" in titles
    front, back = piece_set.pieces[:2]
    assert all(side.seam_number or side.note for side in (*front.sides, *back.sides))


@pytest.mark.parametrize(
    ("fabric_edits", "expected_lengths"), [(WOVEN | {"finish.ease": 1}, [9, 9]), ({}, [])]
)
def test_cuff_narrower_than_hand_gets_vent(body, fabric_edits, expected_lengths):
    cuff_edits = {"sleeve.length": 1, "sleeve.end_width": 0.5, "sleeve.cuff.type": "CuffBand"}
    piece_set = draft_piece_set(body, "top", edits=cuff_edits | fabric_edits)
    vents = [seam for seam in piece_set.seams if seam.open_length_cm and seam.a.part == "sleeves"]
    assert [round(seam.open_length_cm) for seam in vents] == expected_lengths


def test_flared_hem_is_trued_at_side_seam(body):
    pieces = draft_piece_set(body, "top", edits={"shirt.flare": 1.5}).pieces[:2]
    front_sides, back_sides = (piece.to_printed_piece().sides for piece in pieces)
    assert front_sides[0].note == "hem"
    total_turn = sum(
        compute_turn_angle(sides[0].points, sides[1].points) for sides in (front_sides, back_sides)
    )
    assert np.degrees(total_turn) == pytest.approx(180, abs=3)


def test_piece_wider_than_cloth_is_split_into_strips(body):
    def build_circle_skirt_instructions(cloth_width):
        edits = {"meta.bottom": "SkirtCircle", "flare-skirt.suns": 1.0}
        piece_set = draft_piece_set(body, "skirt", edits=edits, cloth_width=cloth_width)
        return build_instructions(piece_set, "", Figure(), body.measurements)

    def sum_cloth_lengths(instructions):
        return sum(layout.size.imag for layout in instructions.cutting_layouts)

    wide = build_circle_skirt_instructions(220)
    narrow = build_circle_skirt_instructions(90)
    assert sum_cloth_lengths(narrow) > 1.3 * sum_cloth_lengths(wide)
    assert "too narrow" in " ".join(narrow.steps)
    assert "too narrow" not in " ".join(wide.steps)
    for layout in narrow.cutting_layouts:
        assert all(points.real.max() < layout.size.real for _, points in layout.outlines)


def test_imported_pattern_keeps_fold_and_darts(body):
    specification = to_specification(draft(ordinary("dress"), body.measurements, Room()))
    front = build_piece_set(from_specification(specification)).pieces[0]
    assert front.is_on_fold
    assert sum(side.name == "dart" for side in front.sides) == 4
