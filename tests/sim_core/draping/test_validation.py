from dataclasses import replace

import numpy as np
import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameters import edited
from schemas.body import Figure
from sim_core.drape import simulate_rest_drape
from sim_core.draping.validation import validate_drape, validate_layers
from sim_core.layering import settle_layers
from sim_core.wearing import drape_patterns


def describe_faults(drapes, body):
    """Return the faults of each of `drapes` as one string, which is empty for a valid drape."""
    reports = validate_layers(drapes, drapes, body.rest_collider, body.rest_collider)
    return [" ".join(report.faults) for report in reports]


def drape_alone(design, body, quality):
    trial = simulate_rest_drape(draft(design, body.measurements), body.rest_collider)
    (drape,) = settle_layers([trial], body.rest_collider, quality)
    return drape


@pytest.fixture(scope="module")
def skirt(body):
    design = edited(ordinary("skirt"), {"meta.bottom": "SkirtCircle", "flare-skirt.length": 0.4})
    return drape_alone(design, body, "preview")


def test_settled_skirt_has_no_faults(skirt, body):
    assert describe_faults([skirt], body) == [""]


def test_shrunken_skirt_reports_penetration_and_area(skirt, body):
    shrunken = replace(skirt, vertices=skirt.vertices * (0.7, 1, 0.7))
    (faults,) = describe_faults([shrunken], body)
    assert "vertices in body, mostly at" in faults
    assert "times its flat area" in faults


def test_skirt_near_floor_is_reported_as_fallen(skirt, body):
    fallen = replace(skirt, vertices=skirt.vertices + np.array([0, -0.7, 1]))
    assert "fell off" in describe_faults([fallen], body)[0]


def test_intersecting_garments_are_reported_with_location(skirt, body):
    shifted = replace(skirt, vertices=skirt.vertices + np.array([0.01, 0, 0]))
    assert "edges through others, mostly at skirt_" in describe_faults([skirt, shifted], body)[0]


def test_unsettled_drape_is_reported(skirt, body):
    assert "rest" in describe_faults([replace(skirt, is_settled=False)], body)[0]


@pytest.mark.slow
def test_final_settling_resolves_self_intersections(skirt, body):
    noise = np.random.default_rng(0).normal(0, 0.02, skirt.vertices.shape)
    tangled = replace(skirt, vertices=skirt.vertices + noise)
    assert "edges through self" in describe_faults([tangled], body)[0]
    assert describe_faults(settle_layers([tangled], body.rest_collider, "final"), body) == [""]


def test_top_of_correct_size_is_not_too_small(body):
    drape = drape_alone(edited(ordinary("top"), {"fabric.preset": "poplin"}), body, "final")
    assert validate_drape(drape, body.rest_collider).too_small is None


def test_undersized_top_reports_overstretched_panel(body):
    design = edited(ordinary("top"), {"fabric.preset": "poplin", "sleeve.sleeveless": True})
    small_measurements = body.measurements.model_copy(update={"bust": 68, "back_width": 33})
    draped = drape_patterns({"top": draft(design, small_measurements)}, Figure(), None, "final")
    assert "torso" in draped.reports["top"].too_small
