from itertools import cycle, islice

import numpy as np
import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameter_dependencies import is_active
from garment_core.parameters import PARAMETERS, edited, get_parameter_values, list_active_parameters
from garment_core.sizes import measure_size
from schemas.base import InputError

NUMERIC_PARAMETERS = [parameter for parameter in PARAMETERS.values() if not parameter.choices]
MAX_JUMP = 0.5
# The pleat count is an integer, and a wedge jumps across the side seam.
MAX_JUMP_OVERRIDES = {"pleats.width": 8, "flare-skirt.cut.place": 1.5}


@pytest.fixture(scope="module")
def design_values(designs):
    return [get_parameter_values(design) for design in designs]


def measure_signed_size(parameter, value, design, body):
    """Return the size that `parameter` affects, signed so that it should increase, or NaN."""
    pattern = draft(edited(design, {parameter.name: value}), body)
    size = measure_size(pattern, parameter.affected_size)
    # A neckline that is flattened to fit reports a limit, and loses its angle.
    is_flattened = any("_collar" in limit.parameter for limit in pattern.limits)
    if size is None or (is_flattened and "leaning" in parameter.affected_size):
        return np.nan
    return size * {"+": 1, "-": -1}[parameter.spec.effect[0]]


def sweep_parameter(parameter, design, body):
    """Return the signed sizes over the range, and the jump left by bisecting the steepest step."""
    values = np.linspace(parameter.low, parameter.high, 6)
    sizes = np.array([measure_signed_size(parameter, value, design, body) for value in values])
    steepest = np.nan_to_num(np.abs(np.diff(sizes))).argmax()
    low, high = values[steepest : steepest + 2]
    low_size, high_size = sizes[steepest : steepest + 2]
    for _ in range(14):
        jump = abs(high_size - low_size)
        if np.isnan(jump) or jump <= MAX_JUMP:
            break
        midpoint = (low + high) / 2
        midpoint_size = measure_signed_size(parameter, midpoint, design, body)
        if abs(midpoint_size - low_size) > abs(midpoint_size - high_size):
            high, high_size = midpoint, midpoint_size
        else:
            low, low_size = midpoint, midpoint_size
    return sizes[~np.isnan(sizes)], np.nan_to_num(abs(high_size - low_size))


@pytest.mark.parametrize("parameter", NUMERIC_PARAMETERS, ids=lambda parameter: parameter.name)
def test_number_changes_its_size_monotonically_and_continuously(
    parameter, designs, design_values, people
):
    active_designs = (
        design
        for design, values in zip(designs, design_values, strict=True)
        if is_active(parameter, values)
    )
    has_effect = False
    for index, (design, body) in enumerate(islice(zip(active_designs, cycle(people)), 30)):
        sizes, jump = sweep_parameter(parameter, design, body)
        assert jump <= MAX_JUMP_OVERRIDES.get(parameter.name, MAX_JUMP)
        assert np.all(np.diff(sizes) > -0.1 - 0.02 * np.abs(sizes[1:]))
        if len(sizes) > 1 and sizes[-1] > sizes[0] + 0.1:
            has_effect = True
        if has_effect and index >= 2:
            break
    assert has_effect


def test_inactive_parameters_do_not_change_pattern(designs, design_values, people):
    for design, other_values, body in zip(designs[:200], design_values[200:], cycle(people)):
        active_names = {parameter.name for parameter in list_active_parameters(design)}
        edits = {name: other_values[name] for name in PARAMETERS.keys() - active_names}
        expected = draft(design, body)
        actual = draft(edited(design, edits), body)
        assert actual.panels == expected.panels
        assert actual.stitches == expected.stitches
        assert actual.notions == expected.notions


@pytest.mark.parametrize(
    ("edits", "expected_message"),
    [
        ({"sleve.length": 0.5}, "nearest is sleeve.length"),
        ({"belt.widht": 3}, "nearest is belt.width"),
        ({"belt.width": 30}, "belt.width takes a number from 1.5 to 10"),
        ({"sleeve.length": "long"}, "sleeve.length takes a number from 0.05 to 1.15"),
        ({"fabric.preset": "denin"}, "nearest is denim"),
    ],
)
def test_invalid_edit_is_refused_with_valid_alternative(edits, expected_message):
    with pytest.raises(InputError, match=expected_message):
        edited(ordinary("top"), edits)


def test_preset_sets_fabric_numbers_unless_overridden():
    denim = edited(ordinary("top"), {"fabric.preset": "Denim", "fabric.stretch": "0,2"}).fabric
    assert (denim.weight, denim.stretch) == (400, 0.2)
    assert denim.bending_length > ordinary("top").fabric.bending_length
