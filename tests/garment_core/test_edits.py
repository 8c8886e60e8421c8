from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garment_core.brief import Room
from garment_core.constructions import ordinary
from garment_core.edits import apply_edits, is_satisfied, list_effective_changes, resolve_edits
from garment_core.parameter_dependencies import find_enabling_changes, is_active
from garment_core.parameters import (
    PARAMETERS,
    diff_designs,
    edited,
    get_parameter_values,
    list_active_parameters,
)
from garment_core.questionnaire import convert_answers_to_edits, decode, questions
from schemas.base import InputError

SLEEVELESS = edited(ordinary("top"), {"sleeve.sleeveless": True})


@pytest.mark.parametrize(
    ("edits", "expected_implied"),
    [
        ({"sleeve.length": 1}, {"sleeve.sleeveless": False}),
        ({"sleeve.length": 0.25, "shirt.length": 2}, {"sleeve.sleeveless": False}),
        ({"shirt.overlap": 3}, {"shirt.openfront": True, "shirt.fastened": True}),
        ({"hem.band_depth": 4}, {"hem.band": True}),
        ({"sleeve.raglan": False, "pleats.style": None}, {}),
        ({"collar.component.style": "NotchedLapel", "collar.f_collar": "VNeckHalf"}, {}),
    ],
)
def test_edit_implies_default_switches(edits, expected_implied):
    assert resolve_edits(SLEEVELESS, edits) == edits | expected_implied


@pytest.mark.parametrize(
    ("kind", "edits", "expected_message"),
    [
        ("top", {"sleeve.sleeveless": True, "sleeve.length": 1}, "sleeve.sleeveless to false"),
        ("top", {"sleeve.armhole_shape": "ArmholeSquare"}, "while sleeve.sleeveless is false"),
        ("top", {"shirt.length": 2, "pants.length": 0.5}, "Set meta.bottom to Pants"),
        ("top", {"shirt.shoulders": "Cape", "sleeve.length": 1}, "shirt.shoulders is Cape"),
        ("top", {"hem.curve": 5, "hem.band_depth": 4}, "while hem.band is false"),
        ("top", {"pocket.size": 15}, "Set pocket.chest to Left or Both"),
        ("top", {"finish.ease": 6}, "Set fabric.stretch lower"),
        ("jacket", {"left.sleeve.length": 0.5}, "while left.enable_asym is false"),
        ("jacket", {"collar.component.style": "Turtle", "collar.f_collar": "VNeckHalf"}, "Turtle"),
        ("skirt", {"skirt.length": 0.5}, "use pencil-skirt.length instead"),
    ],
)
def test_inactive_edit_is_refused_with_the_blocking_value(kind, edits, expected_message):
    with pytest.raises(InputError, match=expected_message):
        apply_edits(ordinary(kind), edits)


def test_left_edit_keeps_the_rest_of_the_left_half():
    design = ordinary("top")
    left_half = apply_edits(design, {"left.sleeve.sleeveless": True}).to_left_half()
    assert left_half.sleeve.sleeveless
    assert (left_half.shirt, left_half.collar) == (design.shirt, design.collar)


def test_every_inactive_parameter_has_enabling_changes(designs):
    for values in map(
        get_parameter_values, [ordinary("skirt"), ordinary("jacket", "cape"), *designs[:3]]
    ):
        for parameter in PARAMETERS.values():
            if not is_active(parameter, values):
                assert is_active(parameter, values | find_enabling_changes(parameter, values)[0])


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 599), st.sets(st.sampled_from(list(PARAMETERS)), min_size=1, max_size=2))
def test_edit_takes_effect_or_is_refused(designs, index, names):
    edits = {name: PARAMETERS[name].get_value(designs[index - 1]) for name in sorted(names)}
    try:
        values = get_parameter_values(apply_edits(designs[index], edits))
    except InputError as error:
        assert any(name in str(error) for name in names)
    else:
        assert all(values[name] == edits[name] and is_satisfied(name, values) for name in names)


def test_effective_changes_are_accepted_and_complete(designs):
    for old, new in pairwise(designs[:30]):
        new = edited(new, {"fabric.weight": old.fabric.weight})
        result = apply_edits(old, list_effective_changes(old, new))
        assert list_active_parameters(result) == list_active_parameters(new)
        assert not diff_designs(result, new).keys() & {
            parameter.name for parameter in list_active_parameters(new)
        }


def test_corrections_imply_switches_or_are_refused(people):
    def correct_top(answers):
        return convert_answers_to_edits(SLEEVELESS, "top", answers, people[0], Room())

    edits = correct_top({"sleeve.length": "at the wrist"})
    assert edits["sleeve.sleeveless"] is False
    assert edits["sleeve.length"] >= 0.85
    assert correct_top({"pocket.size": "a hand"}) == {}  # the label that it has
    with pytest.raises(InputError, match=r"pocket\.chest"):
        correct_top({"shirt.length": 2, "pocket.size": "three fingers"})


def test_whole_questionnaire_may_answer_inactive_questions(people, designs):
    answers = {
        parameter.name: parameter.to_answer(parameter.get_value(designs[0]))
        for parameter in questions("trousers")
    }
    answers |= {"meta.bottom": "Pants", "belt.style": None}
    design = ordinary("trousers")
    edits = convert_answers_to_edits(design, "trousers", answers, people[0], Room())
    assert "belt.width" in answers
    assert "belt.width" not in edits
    assert resolve_edits(design, edits) == edits


def test_synonym_means_its_label():
    by_label, by_synonym = ({"shirt.length": text} for text in ("on the calf", "Below the knee"))
    assert edited(SLEEVELESS, by_label) == edited(SLEEVELESS, by_synonym)
    assert decode(by_label, "jacket") == decode(by_synonym, "jacket")
