"""The phases of a fitting, and the transitions between them."""

import pytest

from mcp_server.services.wearer import regrade_for_wearer
from mcp_server.storage.fitting import Fitting, FittingPhase
from mcp_server.storage.migration import parse_fitting
from mcp_server.storage.store import RECORD_FILE
from schemas.base import InputError
from schemas.body import Figure
from schemas.history import SIMULATION_BUDGET, OriginKind, Step, StepOrigin


def append_step(fitting, spent):
    step = Step(
        step=len(fitting.history.entries),
        layer=fitting.history.open_layer,
        parent=None,
        edits=(),
        note="",
        origin=StepOrigin(kind=OriginKind.EDIT if spent else OriginKind.ANSWER),
        garments={},
        spent=spent,
    )
    fitting.append_step(step, fitting.current_outfit)
    return step


@pytest.fixture
def fitting(finished_photo):
    return parse_fitting((finished_photo / RECORD_FILE).read_bytes())


def test_design_passes_through_phases_in_order(outfit):
    fitting = Fitting(id="0" * 8, name="outfit", source="design", figure=Figure())
    assert fitting.phase is FittingPhase.PLANNING
    fitting.start_outfit(outfit)
    for layer in fitting.plan.layers:
        assert fitting.history.open_layer == layer
        assert fitting.phase is FittingPhase.ANSWERING
        first_step = append_step(fitting, spent=False)
        for _ in range(SIMULATION_BUDGET):
            assert fitting.phase is FittingPhase.REFINING
            append_step(fitting, spent=True)
        assert fitting.phase is FittingPhase.BUDGET_EXHAUSTED
        fitting.finish_layer(first_step)
    assert fitting.phase is FittingPhase.EXPORTING


def test_standalone_pattern_starts_in_export_phase():
    fitting = Fitting(id="0" * 8, name="pattern", source="pattern", figure=Figure())
    assert fitting.phase is FittingPhase.EXPORTING


def test_new_body_needs_new_alignment(fitting):
    fitting.mark_aligned()
    assert fitting.phase is FittingPhase.EXPORTING
    fitting.set_body(Figure(height=160), fitting.pose, fitting.camera)
    assert fitting.phase is FittingPhase.ALIGNING


def test_rollback_to_outer_layer_is_refused(fitting):
    fitting.roll_back(fitting.get_step(0))
    with pytest.raises(InputError, match="Finish layer 0 first"):
        fitting.roll_back(fitting.get_step(2))


def test_regrading_leaves_fitting_unchanged(fitting):
    fitting.mark_aligned()
    fitting.wearer = Figure(height=155)
    expected = fitting.model_dump()
    assert regrade_for_wearer(fitting).current_outfit.body == fitting.wearer
    assert fitting.model_dump() == expected
