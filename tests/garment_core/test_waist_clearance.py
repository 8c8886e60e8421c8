import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameters import edited
from garment_core.sewing.instructions import build_instructions
from garment_core.sewing.piece_set import build_piece_set
from schemas.cutting_options import CuttingOptions
from sim_core.body.tape import fit_figure_to_measurements, measurements


@pytest.fixture(scope="module")
def figure():
    return fit_figure_to_measurements({"height": 168, "bust": 100, "waist": 118, "hips": 106})


@pytest.mark.parametrize("length", [1.1, 1.4, 2.5])
def test_woven_top_clears_waist_that_exceeds_bust_and_hips(figure, length):
    body = measurements(figure)
    edits = {"fabric.preset": "poplin", "shirt.length": length, "shirt.width": 1.05}
    pieces = build_piece_set(draft(edited(ordinary("top"), edits), body), CuttingOptions())
    instructions = build_instructions(pieces, "top", figure, body)
    assert instructions.finished_measurements_cm["waist"] > body.waist
