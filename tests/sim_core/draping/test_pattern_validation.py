import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.formats.garmentcode_specification import from_specification, to_specification
from garment_core.parameters import edited
from schemas.base import InputError
from sim_core.draping.pattern_validation import validate_pattern


@pytest.fixture
def specification(body):
    design = edited(ordinary("skirt"), {"meta.bottom": "Skirt2", "meta.wb": None})
    return to_specification(draft(design, body.measurements))


def swap_front_vertices(pattern):
    vertices = pattern["panels"]["skirt_front"]["vertices"]
    vertices[1], vertices[2] = vertices[2], vertices[1]


def stitch_missing_edge(pattern):
    pattern["stitches"][0][0]["edge"] = 99


def move_back_panel_away(pattern):
    pattern["panels"]["skirt_back"]["translation"] = [0, 0, 900]


def remove_back_edge(pattern):
    del pattern["panels"]["skirt_back"]["edges"][1]


@pytest.mark.parametrize(
    ("corrupt_pattern", "expected_message"),
    [
        (swap_front_vertices, r"Edges \d and \d of panel 'skirt_front'"),
        (stitch_missing_edge, "Edge 99 of panel"),
        (move_back_panel_away, "'skirt_back' lies"),
        (remove_back_edge, "panel 'skirt_back'"),
    ],
)
def test_corrupt_pattern_is_refused(specification, corrupt_pattern, expected_message):
    validate_pattern(from_specification(specification))
    corrupt_pattern(specification["pattern"])
    with pytest.raises(InputError, match=expected_message):
        validate_pattern(from_specification(specification))
