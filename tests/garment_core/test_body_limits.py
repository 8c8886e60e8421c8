from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garment_core.body_limits import clamp_estimates, compute_possible_range, find_violation
from garment_core.drafting import draft_outfit
from garment_core.files import read_design
from garment_core.measurement_checks import describe_anomaly
from garment_core.soundness import faults
from mcp_server.services.body import _check_against_mesh
from schemas.base import InputError
from schemas.body import SHAPE_COUNT, Figure, Measurements
from sim_core.body.tape import fit_figure_to_measurements, measurements

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = list(Measurements.model_fields)


def draft_example(file_name, body):
    return draft_outfit(read_design(EXAMPLES / file_name), body)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    file_name=st.sampled_from(["dress.yaml", "shirt.yaml", "skirt.yaml", "outfit.json"]),
    changes=st.dictionaries(st.sampled_from(NAMES[1:]), st.floats(0.1, 2), min_size=1, max_size=6),
)
def test_edited_body_gives_valid_patterns_or_a_refusal(body, file_name, changes):
    values = body.measurements.model_dump()
    values |= {name: values[name] * factor for name, factor in changes.items()}
    try:
        patterns = draft_example(file_name, Measurements(**values))
    except InputError as error:
        assert any(name in str(error) for name in changes)
    else:
        assert not any(map(faults, patterns.values()))


def test_stored_impossible_body_is_refused_only_where_it_cannot_be_drafted(body):
    stored = body.measurements.model_copy(update={"bust": 92, "back_width": 100})
    with pytest.raises(InputError, match="back_width of 100 cm is impossible for bust 92 cm"):
        draft_example("shirt.yaml", stored)
    assert draft_example("skirt.yaml", stored) == draft_example("skirt.yaml", body.measurements)


@pytest.mark.parametrize("height", [120, 220])
def test_measurements_of_the_body_model_pass(height):
    for index in range(0, SHAPE_COUNT, 3):
        shape = (0,) * index + (2 if height == 120 else -2,)
        assert describe_anomaly(measurements(Figure(height=height, shape=shape))) is None


@settings(max_examples=40, deadline=None, derandomize=True)
@given(name=st.sampled_from(NAMES[1:]), fraction=st.floats(0.05, 0.6))
def test_estimates_are_clamped_to_agree_with_provided_value(body, name, fraction):
    low, high = compute_possible_range(name, {"height": 170})
    provided_values = {"height": 170, name: low + fraction * (high - low)}
    values = clamp_estimates(body.measurements.model_dump(), provided_values)
    assert values.items() >= provided_values.items()
    assert find_violation(values) is None


def test_confirmed_values_beyond_the_shape_space_are_drafted_for():
    provided_values = {"height": 170, "bust": 70, "waist": 130, "hips": 80, "arm_length": 25}
    body = fit_figure_to_measurements(provided_values).measurements
    assert body.model_dump().items() >= provided_values.items()
    assert body.back_width / body.bust == pytest.approx(0.48, abs=0.08)
    (pattern,) = draft_example("shirt.yaml", body).values()
    assert not faults(pattern)


def test_value_that_contradicts_a_mesh_is_refused(body):
    figure = Figure(measurements=body.measurements.model_copy(update={"back_width": 85}))
    with pytest.raises(InputError, match="back_width of 85 cm is impossible for bust"):
        _check_against_mesh(figure, {"back_width": 85})
