from math import pi

import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameters import edited, get_parameter_values
from schemas.metrics import AppliedLimit


def test_limit_without_quantity_states_its_parameter_value(designs, people):
    checked_count = 0
    for index, design in enumerate(designs[:60]):
        for limit in draft(design, people[index % len(people)]).limits:
            if limit.quantity is None:
                checked_count += 1
                expected_value = get_parameter_values(design)[limit.parameter]
                assert limit.asked == pytest.approx(expected_value, abs=0.051)
    assert checked_count


def test_limited_angle_names_the_changed_length(people):
    design = edited(
        ordinary("top"),
        {"sleeve.sleeve_angle": 50, "sleeve.connecting_width": 0, "fabric.stretch": 0},
    )
    limits = {limit.parameter: limit for limit in draft(design, people[0]).limits}
    limit = limits["sleeve.sleeve_angle"]
    assert str(limit) == (
        "sleeve.sleeve_angle was limited to fit the arm: the girth of the sleeve at the underarm "
        f"went from {limit.asked:g} to {limit.cut:g} cm."
    )


def test_stored_limit_without_quantity_does_not_state_its_parameter_in_centimeters():
    stored = {"parameter": "sleeve.end_width", "asked": 21.2, "cut": 24.6, "reason": "to fit"}
    assert "a length that it controls went from 21.2 to 24.6 cm" in str(AppliedLimit(**stored))


def test_hem_is_limited_to_floor_and_reported(body):
    design = edited(ordinary("top"), {"shirt.length": 3.7, "hem.tail": 40})
    pattern = draft(design, body.measurements)
    trunk_panels = [panel for panel in pattern.panels.values() if panel.label == "body"]
    assert min(panel.outline.imag.min() for panel in trunk_panels) > 0
    (limit,) = (limit for limit in pattern.limits if limit.parameter == "hem.tail")
    assert limit.asked == 40
    assert limit.cut < 40
    assert "floor" in str(limit)


@pytest.mark.parametrize(("preset", "expected_ease"), [("jersey", 0), ("poplin", 6)])
def test_min_ease_applies_only_to_wovens(preset, expected_ease, body):
    edits = {"shirt.width": 1, "fabric.preset": preset, "finish.ease": 6}
    pattern = draft(edited(ordinary("top"), edits), body.measurements)
    assert pi * pattern.sizes["width"] == pytest.approx(body.measurements.bust + expected_ease)
