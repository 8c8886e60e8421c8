import numpy as np
import pytest

from schemas.perception import DETAILS, Region

pytestmark = pytest.mark.network


def create_tucked_probabilities(probability):
    return np.where(np.equal(DETAILS["tucked"], "yes"), probability, 1 - probability)


def propose_relation(scene):
    plan, _ = scene.propose_plan()
    return plan.relations[0].how


def test_plan_matches_rendered_outfit(plan, outfit):
    expected = [(garment.kind, garment.layer) for garment in outfit.list_inner_to_outer()]
    assert [(garment.kind, garment.layer) for garment in plan.list_inner_to_outer()] == expected


@pytest.mark.parametrize(("neck", "expected"), [("shirt", "tucked_into"), ("crew", "worn_over")])
def test_shirt_with_hidden_hem_has_higher_tucked_odds(scene, masks, edit_scene, neck, expected):
    waist_level = scene.mannequin.measurements.waist_level
    hem_mask = masks["top"] & (scene.measurer.level_cm < waist_level + 15)
    logits = scene.perception.garment_logits.copy()
    logits[Region.OUTER - Region.TOP, hem_mask] = 99
    attributes = scene.perception.attributes | {
        "neck": np.equal(DETAILS["neck"], neck).astype(float),
        "tucked": create_tucked_probabilities(0.4),
    }
    assert propose_relation(edit_scene(garment_logits=logits, attributes=attributes)) == expected


def test_bare_midriff_overrides_tucked_prediction(scene, masks, edit_scene, paint_region):
    attributes = scene.perception.attributes | {"tucked": create_tucked_probabilities(0.95)}
    assert propose_relation(edit_scene(attributes=attributes)) == "tucked_into"
    hem_row = np.nonzero(masks["top"])[0].max()
    probabilities = paint_region(slice(hem_row - 8, hem_row + 2), Region.SKIN)
    bare_scene = edit_scene(attributes=attributes, region_probabilities=probabilities)
    assert propose_relation(bare_scene) == "worn_over"
