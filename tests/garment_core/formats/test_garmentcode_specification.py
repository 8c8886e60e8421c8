import json
from itertools import cycle

import numpy as np
import pytest

from garment_core.drafting import draft
from garment_core.formats.garmentcode_specification import from_specification, to_specification
from garment_core.roles import BodySide, Face, PanelRole
from schemas.base import InputError


def build_specification(scale=1.0, **properties):
    """Return one panel that uses every key with a length, in centimetres times `scale`."""
    panel = {
        "vertices": (scale * np.array([[0, 0], [40, 0], [40, 30], [0, 30]])).tolist(),
        "edges": [
            {"endpoints": [0, 1], "curvature": {"type": "quadratic", "params": [[0.5, -0.25]]}},
            {"endpoints": [1, 2], "curvature": {"type": "circle", "params": [20 * scale, 0, 1]}},
            {"endpoints": [2, 3]},
            {"endpoints": [3, 0]},
        ],
        "translation": [0, 100 * scale, 20 * scale],
        "rotation": [0, 180, 0],
        "folds": [[[scale, 0], [scale, 30 * scale], "ridge"]],
    }
    lining = panel | {"lies_on": "front", "held": [10 * scale, 20 * scale]}
    pattern = {
        "panels": {"front": panel, "lining": lining},
        "stitches": [[{"panel": "front", "edge": 2}, {"panel": "lining", "edge": 2}]],
        "notions": [
            {"kind": "Zip", "places": [["front", 3]], "length": 20 * scale, "down_to": 90 * scale}
        ],
    }
    return {"pattern": pattern, "properties": properties}


def test_units_in_meter_scales_every_length():
    expected = from_specification(build_specification())
    assert from_specification(build_specification(4, units_in_meter=400)) == expected


def test_absolute_control_points_are_in_panel_coordinates():
    specification = build_specification(4, units_in_meter=400, curvature_coords="absolute")
    specification["pattern"]["panels"]["front"]["edges"][0]["curvature"] = [80, -40]
    assert from_specification(specification) == from_specification(build_specification())


def test_normalized_panel_rotates_about_its_mean_vertex():
    pattern = from_specification(build_specification(normalize_panel_translation=True))
    assert pattern.panels["front"].translation == pytest.approx((40, 100, 20))


@pytest.mark.parametrize(
    ("path", "key", "value", "expected_message"),
    [
        ((), "units_in_meter", 1, "Move it to properties.units_in_meter"),
        (("properties",), "units_in_metre", 1, "nearest is units_in_meter"),
        (("properties",), "units_in_meter", 0, "units_in_meter"),
        (("properties",), "curvature_coords", "polar", "'relative' or 'absolute'"),
        (("pattern", "panels", "front"), "scale", 2, "'pattern.panels.front.scale'"),
        (("pattern", "panels", "front", "edges", 2), "curve", [0.5, 1], "nearest is curvature"),
        (("pattern", "stitches", 0, 1), "gatherd", True, "nearest is gathered"),
        (("pattern", "panels", "front"), "role", "bodice", "'torso'"),
        (("pattern", "panels", "front", "edges", 2), "role", "neck", "'neckline'"),
        (("pattern", "notions", 0), "size", 3, "size"),
        (("pattern", "stitches", 0), slice(2, 2), ["reversed"], "right_wrong"),
    ],
)
def test_no_key_is_ignored(path, key, value, expected_message):
    node = specification = build_specification()
    for part in path:
        node = node[part]
    node[key] = value
    with pytest.raises(InputError, match=expected_message):
        from_specification(specification)


@pytest.fixture(scope="module")
def round_trips(designs, people):
    """Pairs of a drafted pattern and the pattern that is read back from its JSON."""
    patterns = [draft(design, body) for design, body in zip(designs[:60], cycle(people))]
    return [
        (pattern, from_specification(json.loads(json.dumps(to_specification(pattern)))))
        for pattern in patterns
    ]


@pytest.fixture(scope="module")
def panel_round_trips(round_trips):
    return [
        (panel, actual.panels[name])
        for expected, actual in round_trips
        for name, panel in expected.panels.items()
    ]


@pytest.mark.parametrize("field", ["stitches", "fabric", "notions"])
def test_round_trip_keeps_pattern_field(field, round_trips):
    for expected, actual in round_trips:
        assert getattr(actual, field) == getattr(expected, field)


@pytest.mark.parametrize("field", ["ply", "held", "role", "body_side", "face", "tier_index"])
def test_round_trip_keeps_panel_field(field, panel_round_trips):
    for expected, actual in panel_round_trips:
        assert getattr(actual, field) == getattr(expected, field)


def test_round_trip_keeps_outlines_and_folds(panel_round_trips):
    for expected, actual in panel_round_trips:
        assert np.abs(actual.outline - expected.outline).max() < 0.05
        assert len(actual.folds) == len(expected.folds)


def test_round_trip_keeps_edge_roles(panel_round_trips):
    for expected, actual in panel_round_trips:
        assert [edge.role for edge in actual.edges] == [edge.role for edge in expected.edges]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, (PanelRole.SLEEVE, BodySide.LEFT, Face.FRONT, "arm")),
        ({"face": "back"}, (PanelRole.SLEEVE, BodySide.LEFT, Face.BACK, "arm")),
        ({"role": "other"}, (PanelRole.OTHER, None, None, "body")),
        ({"role": "skirt", "label": "leg"}, (PanelRole.SKIRT, None, None, "body")),
    ],
)
def test_name_is_parsed_only_without_role(keys, expected):
    specification = build_specification()
    entries = specification["pattern"]["panels"]
    entries["left_sleeve_f"] = entries["front"] | keys
    panel = from_specification(specification).panels["left_sleeve_f"]
    assert (panel.role, panel.body_side, panel.face, panel.label) == expected


def test_written_file_has_role_on_every_panel():
    specification = to_specification(from_specification(build_specification()))
    assert [entry["role"] for entry in specification["pattern"]["panels"].values()] == ["other"] * 2
