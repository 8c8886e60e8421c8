"""Choosing some garments of a plan, and restoring those that a plan omits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.base import InputError
from schemas.outfit import PlannedGarment, Relation
from schemas.plan import LayerPlan
from vision_core.proposal.garment_selection import complete_plan, select_garments


def create_plan(text, relations=()):
    """`text` has NAME or NAME:KIND for each garment, from inner to outer."""
    garments = [
        PlannedGarment(name=item.split(":")[0], kind=item.split(":")[-1], layer=layer)
        for layer, item in enumerate(text.split(", "))
    ]
    return LayerPlan(garments=garments, relations=relations)


TUCKED = Relation(garment="top", how="tucked_into", other="trousers")
SUIT = create_plan("top, trousers, jacket", [TUCKED])
SWEATER = create_plan("skirt, top, pullover:top")
NAMED = create_plan("Blue Jeans:trousers, white shirt:top, cardigan:jacket, navy coat:jacket")


@pytest.mark.parametrize(
    ("plan", "only", "expected"),
    [
        (SUIT, ["T-Shirt"], ["top"]),
        (SUIT, [" JEANS ", "denim jacket"], ["trousers", "jacket"]),
        (SUIT, ["coat,shirts"], ["top", "jacket"]),
        (SUIT, ["pants", "trousers"], ["trousers"]),
        (SWEATER, ["jumper"], ["pullover"]),
        (SWEATER, ["blouse"], ["top"]),
        (NAMED, ["blue jeans", "coat"], ["Blue Jeans", "navy coat"]),
        (NAMED, ["Jacket"], ["cardigan", "navy coat"]),
        (create_plan("dress, jacket"), ["Dresses"], ["dress"]),
    ],
)
def test_only_matches_names_kinds_and_synonyms(plan, only, expected):
    selected = select_garments(plan, only)
    assert [garment.name for garment in selected.list_inner_to_outer()] == expected
    assert selected.layers == list(range(len(expected)))


@pytest.mark.parametrize("query", ["skirt", "hoodie", "hat", "", ","])
def test_unknown_or_ambiguous_garment_is_refused_with_the_choices(query):
    with pytest.raises(InputError, match=f"only is '{query}'.*Choose from top, trousers, jacket"):
        select_garments(SUIT, [query])


@pytest.mark.parametrize(
    ("planned", "proposed", "expected_kinds"),
    [
        ("shirt:top", SUIT, "top trousers jacket"),
        ("coat:jacket", SUIT, "top trousers jacket"),
        ("skirt", SUIT, "top skirt jacket"),
        ("trousers:top", SUIT, "top trousers jacket"),
        ("shirt:top, jacket", create_plan("top, trousers", [TUCKED]), "top trousers jacket"),
        ("top", create_plan("dress"), "skirt top"),
        ("skirt", create_plan("dress, jacket"), "skirt top jacket"),
        # Corrections, which take all the cloth:
        ("dress", create_plan("skirt, top"), "dress"),
        ("trousers, top", SUIT, "trousers top"),
        ("coat:jacket", create_plan("dress"), "jacket"),
    ],
)
def test_partial_plan_is_completed_and_correction_is_not(planned, proposed, expected_kinds):
    completed = complete_plan(create_plan(planned), proposed)
    assert [garment.kind for garment in completed.list_inner_to_outer()] == expected_kinds.split()


KIND_LISTS = st.lists(
    st.sampled_from(["top", "jacket", "dress", "jumpsuit", "skirt", "trousers"]),
    min_size=1,
    max_size=4,
    unique=True,
)


@given(KIND_LISTS, KIND_LISTS)
def test_completion_keeps_the_planned_garments_in_order(planned_kinds, proposed_kinds):
    plan, proposed = (create_plan(", ".join(kinds)) for kinds in (planned_kinds, proposed_kinds))
    completed = complete_plan(plan, proposed)
    assert [
        s.kind for s in completed.list_inner_to_outer() if s.name in planned_kinds
    ] == planned_kinds
