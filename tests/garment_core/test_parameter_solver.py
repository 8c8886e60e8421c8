from typing import get_args

import pytest

from garment_core.brief import Room
from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameter_solver import (
    estimate_drafted_target,
    find_controlling_parameter,
    solve_parameter,
)
from garment_core.parameters import edited
from schemas.design.ask import Kind
from schemas.metrics import CHANNELS, SizeComparison


@pytest.mark.parametrize("kind", get_args(Kind))
def test_solved_parameter_reaches_target_size(kind, body):
    design, measurements = ordinary(kind), body.measurements
    sizes = draft(design, measurements).sizes
    parameters = {
        channel: find_controlling_parameter(design, channel)
        for channel in CHANNELS
        if channel in sizes
    }
    assert parameters["bottom_edge"]

    def compute_size(channel, value):
        return draft(edited(design, {parameters[channel].name: value}), measurements).sizes[channel]

    for channel, parameter in parameters.items():
        if parameter:
            target = compute_size(channel, 0.4 * parameter.low + 0.6 * parameter.high)
            value = solve_parameter(design, measurements, Room(), channel, parameter, target)
            assert compute_size(channel, value) == pytest.approx(target, abs=0.3)


def test_drafted_target_uses_unit_slope_with_one_observation():
    current = SizeComparison(ours=25, drafted=40, target=30, gap=0)
    assert estimate_drafted_target(current, 30, [current]) == 45


def test_drafted_target_uses_observed_slope_with_two_observations():
    previous = SizeComparison(ours=15, drafted=20, target=30, gap=0)
    current = SizeComparison(ours=25, drafted=40, target=30, gap=0)
    assert estimate_drafted_target(current, 30, [previous, current]) == pytest.approx(50, abs=0.2)
