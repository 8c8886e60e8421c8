from typing import get_args

import pytest

from garment_core.brief import Room
from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameter_solver import find_controlling_parameter
from garment_core.parameters import PARAMETERS, edited, list_active_parameters
from garment_core.questionnaire import (
    GLOSSARY,
    build_glossary,
    convert_answers_to_edits,
    questions,
)
from schemas.body import Figure
from schemas.design.ask import Kind
from sim_core.body.model import Body
from sim_core.body.tape import measurements


def test_each_number_has_three_to_six_labeled_intervals():
    for parameter in PARAMETERS.values():
        intervals = parameter.spec.intervals
        assert parameter.spec.question.endswith("?")
        assert bool(intervals) != bool(parameter.choices)
        if intervals:
            assert 3 <= len({interval.label for interval in intervals}) == len(intervals) <= 6
            assert all(low < high for _, low, high in intervals)
            assert parameter.low <= parameter.default <= parameter.high


def test_glossary_keys_are_exactly_the_choices():
    assert build_glossary(PARAMETERS.values()).keys() == GLOSSARY.keys()


def test_questions_are_filtered_by_kind_and_symmetry():
    def list_groups(kind):
        return {parameter.name.split(".")[0] for parameter in questions(kind)}

    assert not list_groups("skirt") & {"shirt", "collar", "sleeve", "left", "pants"}
    assert not list_groups("top") & {"pants", "skirt", "flare-skirt", "wrap"}
    assert PARAMETERS["left.sleeve.length"] in set(questions("top", False)) - set(questions("top"))


@pytest.mark.parametrize("kind", get_args(Kind))
def test_questions_include_every_active_parameter(kind):
    question_names = {parameter.name for parameter in questions(kind)}
    active_names = {parameter.name for parameter in list_active_parameters(ordinary(kind))}
    assert active_names - question_names <= {"meta.upper", "meta.bottom"}


@pytest.fixture(params=[(150, (1, -1)), (170, ()), (195, (-1, 1, 1))])
def figure(request):
    height, shape = request.param
    return Figure(height=height, shape=shape)


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("trousers", {}),
        ("skirt", {"meta.bottom": "PencilSkirt"}),
        ("skirt", {"meta.bottom": "Skirt2"}),
        ("dress", {"meta.bottom": "SkirtCircle"}),
        ("skirt", {"meta.bottom": "SkirtLevels"}),
    ],
)
def test_hems_end_at_their_landmarks(figure, kind, edits):
    body = Body.from_figure(figure)
    body_measurements = measurements(figure)
    design = edited(ordinary(kind), edits)
    name = find_controlling_parameter(design, "bottom_edge").name
    knee, ankle, crotch = (100 * body[point][1] for point in ("knee_left", "ankle_left", "crotch"))
    for label, level in {
        "at mid-thigh": (crotch + knee) / 2,
        "at the knee": knee,
        "on the calf": (knee + ankle) / 2,
        "at the ankle": ankle + 2,
        "at the floor": 1.5,
    }.items():
        hem = draft(edited(design, {name: label}), body_measurements).sizes["bottom_edge"]
        assert hem == pytest.approx(level, abs=3.5), label


def test_tops_end_at_their_landmarks(figure):
    body = Body.from_figure(figure)
    body_measurements = measurements(figure)
    elbow = (
        body_measurements.arm_length
        - 100 * ((body["wrist_left"] - body["elbow_left"]) ** 2).sum() ** 0.5
    )
    for name, label, size, landmark in (
        ("shirt.length", "at the waist", "bottom_edge", body_measurements.waist_level),
        ("shirt.length", "at the hips", "bottom_edge", body_measurements.hip_level),
        ("shirt.length", "at the knee", "bottom_edge", 100 * body["knee_left"][1]),
        ("sleeve.length", "at the elbow", "sleeve_end", elbow),
        ("sleeve.length", "at the wrist", "sleeve_end", body_measurements.arm_length),
        ("collar.fc_depth", "at the bust", "neck_depth", body_measurements.vert_bust_line),
    ):
        sizes = draft(edited(ordinary("top"), {name: label}), body_measurements).sizes
        assert sizes[size] == pytest.approx(landmark, abs=5), (name, label)


def test_waists_sit_at_their_landmarks(figure):
    body_measurements = measurements(figure)
    design = edited(ordinary("trousers"), {"meta.wb": None})
    for label, fraction in (
        ("at the waist", 1),
        ("on the hip bones", 0.65),
        ("low on the hips", 0.35),
    ):
        top = draft(edited(design, {"pants.rise": label}), body_measurements).sizes["top_edge"]
        assert top == pytest.approx(
            body_measurements.hip_level + fraction * body_measurements.hips_line, abs=2.5
        )


def test_answers_preserve_measured_sizes(body):
    body_measurements = body.measurements
    design = edited(ordinary("dress"), {"pencil-skirt.length": 0.61})
    answers = {
        "meta.bottom": "SkirtCircle",
        "fabric.preset": "silk",
        "fabric.stiffness": "in soft folds",
        "sleeve.length": "On the upper arm",
        "pocket.hips": "not visible",
    }
    edits = convert_answers_to_edits(design, "dress", answers, body_measurements, Room())
    assert not {"sleeve.length", "pocket.hips"} & edits.keys()
    before = draft(design, body_measurements)
    after = draft(edited(design, edits), body_measurements)
    assert after.sizes["bottom_edge"] == pytest.approx(before.sizes["bottom_edge"], abs=0.5)
    assert after.fabric.weight == 65
    assert 4 <= after.fabric.stiffness < 30
    assert edits["flare-skirt.suns"] != PARAMETERS["flare-skirt.suns"].default
