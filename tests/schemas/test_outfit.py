import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from schemas.outfit import Outfit, PlannedGarment, to_file_name
from schemas.plan import LayerPlan

GARMENTS = [
    PlannedGarment(name="coat", kind="jacket", layer=1),
    PlannedGarment(name="tee", kind="top"),
    PlannedGarment(name="jeans", kind="trousers"),
]


def compute_order(*relation_texts, garments=GARMENTS):
    """Return the dressing order under relations such as "tee worn_over jeans"."""
    fields = ("garment", "how", "other")
    relations = [dict(zip(fields, text.split(), strict=True)) for text in relation_texts]
    plan = LayerPlan(garments=garments, relations=relations)
    return [garment.name for garment in plan.list_inner_to_outer()]


def test_top_is_worn_over_bottom_unless_tucked():
    assert compute_order() == compute_order("tee worn_over jeans") == ["jeans", "tee", "coat"]
    assert compute_order("tee tucked_into jeans") == ["tee", "jeans", "coat"]


@pytest.mark.parametrize(
    ("relations", "expected_message"),
    [
        (["tee tucked_into jeans", "tee worn_over jeans"], "contradict"),
        (["tee tucked_into skirt"], "skirt"),
    ],
)
def test_impossible_relations_are_refused_by_name(relations, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        compute_order(*relations)


@pytest.mark.parametrize("name", ["Body", "TEE", "", "a\nb", "x" * 81])
def test_invalid_or_colliding_name_is_refused(name):
    with pytest.raises(ValidationError, match="name"):
        compute_order(garments=[*GARMENTS, PlannedGarment(name=name, kind="jacket", layer=2)])


@given(st.text(min_size=1))
def test_file_name_is_short_and_has_no_reserved_character(name):
    file_name = to_file_name(name)
    assert not set(file_name) & set('/\\.:*?"<>|\n')
    assert len(file_name.encode()) <= 121


def test_file_name_escapes_windows_device_name():
    assert to_file_name("Nul") == "Nul_"


def test_file_name_keeps_letters_of_any_script():
    assert to_file_name("स्कर्ट 2") == "स्कर्ट 2"


def test_two_tops_cannot_share_a_layer():
    with pytest.raises(ValidationError, match="tee and vest"):
        compute_order(garments=[*GARMENTS, PlannedGarment(name="vest", kind="top")])


def test_outfit_accepts_any_letter_case_and_decimal_comma(outfit):
    text = (
        outfit.model_dump_json()
        .replace('"Shirt"', '" shirt"')
        .replace('"kind":"top"', '"kind":"Top"')
    )
    assert Outfit.model_validate_json(text.replace("1.15", '"1,15"')) == outfit


def test_outfit_round_trips_through_json(outfit):
    assert Outfit.model_validate_json(outfit.model_dump_json()) == outfit
