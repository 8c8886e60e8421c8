import numpy as np
import pytest
from PIL import Image

from garment_core.drafting import draft
from garment_core.parameters import list_active_parameters
from schemas.perception import STYLES, Region
from sim_core.rendering.texture_baking import bake_material
from vision_core.proposal.attribute_mapping import convert_attributes_to_edits
from vision_core.proposal.initial_design import filter_unreliable_sizes
from vision_core.texture.back_projection import GarmentView
from vision_core.texture.belt_color import add_belt_patch
from vision_core.texture.generators import GarmentAppearance


@pytest.fixture(scope="module")
def trousers(scene, plan):
    return scene.propose_designs(plan)["trousers"]


@pytest.fixture(scope="module")
def belt_level_cm(scene, trousers):
    body = scene.mannequin.measurements
    return trousers.pants.rise * body.hips_line + body.hip_level


@pytest.fixture(scope="module")
def belt_mask(scene, belt_level_cm):
    return (np.abs(scene.measurer.level_cm - belt_level_cm) < 2) & scene.measurer.trunk_mask


@pytest.fixture(scope="module")
def edited_scene(scene, belt_mask, edit_scene, paint_region):
    """The example with a belt, and with its jacket classified as a blazer."""
    style_logits = scene.perception.style_logits.copy()
    style_logits[STYLES.index("blazer")] += 20
    probabilities = paint_region(belt_mask, Region.ACCESSORY)
    return edit_scene(region_probabilities=probabilities, style_logits=style_logits)


@pytest.fixture(scope="module")
def edited_designs(edited_scene, plan):
    return edited_scene.propose_designs(plan)


@pytest.fixture(scope="module")
def belted_pattern(scene, edited_designs):
    return draft(edited_designs["trousers"], scene.mannequin.measurements)


@pytest.mark.network
def test_photo_without_belt_gives_design_without_belt(trousers):
    assert "belt.level" not in [parameter.name for parameter in list_active_parameters(trousers)]


@pytest.mark.network
def test_predicted_style_sets_collar(edited_designs):
    assert edited_designs["jacket"].collar.component.style == "NotchedLapel"


@pytest.mark.network
def test_detected_belt_is_drafted_at_its_level(belted_pattern, belt_level_cm):
    drafted_level_cm = belted_pattern.panels["belt_front"].outline.imag.mean()
    assert drafted_level_cm == pytest.approx(belt_level_cm, abs=2.5)


@pytest.mark.network
def test_only_belt_panels_get_belt_color(edited_scene, photo, belt_mask, belted_pattern):
    view = GarmentView(Image.new("RGB", photo.size, "#804020"), edited_scene, belt_mask)
    appearance = add_belt_patch(GarmentAppearance("#0000ff"), "trousers", belted_pattern, view)
    material = bake_material(
        belted_pattern, appearance.color, appearance.texture, appearance.images
    )
    for name, image in material.crop_panel_images().items():
        expected = (128, 64, 32) if name.startswith("belt") else (0, 0, 255)
        assert np.abs(np.array(image, int) - expected).max() < 3


@pytest.mark.parametrize(("cloth", "expected"), [("knit", None), ("wool", "NotchedLapel")])
def test_lapel_prediction_is_ignored_for_knits(cloth, expected):
    edits = convert_attributes_to_edits("jacket", {"cloth": cloth, "collar": "lapel"})
    assert edits["collar.component.style"] == expected


def test_jacket_neck_depth_is_removed_and_hem_is_clamped(body):
    measurements = body.measurements
    sizes = {"neck_depth": 40.0, "bottom_edge": measurements.waist_level + 10}
    assert filter_unreliable_sizes(sizes, "top", measurements) == sizes
    expected = {"bottom_edge": measurements.waist_level - 5}
    assert filter_unreliable_sizes(sizes, "jacket", measurements) == expected
