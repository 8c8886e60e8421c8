import pytest

from garment_core.formats.garmentcode_names import parse_panel_name
from garment_core.roles import BodySide, Face, PanelRole


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("right_btorso", (PanelRole.TORSO, BodySide.RIGHT, Face.BACK, 0)),
        ("sl_left_cuff_skirt_f", (PanelRole.SLEEVE_FRILL, BodySide.LEFT, Face.FRONT, 0)),
        ("pant_r_cuff_b", (PanelRole.LEG_CUFF, BodySide.RIGHT, Face.BACK, 0)),
        ("ins_skirt_front_3", (PanelRole.GODET, None, Face.FRONT, 0)),
        ("skirt_back_2", (PanelRole.TIER, None, Face.BACK, 2)),
        ("skirt_panel_11", (PanelRole.GORE, None, None, 0)),
        ("left_gusset", (PanelRole.OTHER, BodySide.LEFT, None, 0)),
        ("", (PanelRole.OTHER, None, None, 0)),
    ],
)
def test_name_gives_role_side_face_and_tier(name, expected):
    assert parse_panel_name(name) == expected
