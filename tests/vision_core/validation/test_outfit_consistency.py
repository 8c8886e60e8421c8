import numpy as np
import pytest
from PIL import Image

from schemas.perception import Region
from vision_core.validation.outfit_consistency import find_mismatch

pytestmark = pytest.mark.network


@pytest.fixture(scope="module")
def relit_photo(photo):
    return Image.fromarray((np.array(photo) * (0.8, 0.75, 0.68)).astype(np.uint8))


def recolor_mask(photo, mask):
    return Image.composite(Image.new("RGB", photo.size, "#20a030"), photo, mask)


@pytest.mark.parametrize("is_back_view", [False, True])
def test_lighting_change_is_accepted(scene, photo, relit_photo, is_back_view):
    assert find_mismatch((scene, photo), (scene, relit_photo), is_back_view) is None


@pytest.mark.parametrize("is_back_view", [False, True])
@pytest.mark.parametrize(("name", "zone"), [("trousers", "lower body"), ("jacket", "upper body")])
def test_recolored_garment_is_reported(scene, photo, photo_masks, name, zone, is_back_view):
    view_image = recolor_mask(photo, photo_masks[name])
    assert zone in find_mismatch((scene, photo), (scene, view_image), is_back_view)


def test_back_view_need_not_show_inner_top(scene, photo, photo_masks, relit_photo):
    front_image = recolor_mask(photo, photo_masks["top"])
    assert find_mismatch((scene, front_image), (scene, relit_photo), True) is None


def test_change_in_leg_coverage_is_reported(scene, photo, edit_scene, paint_region):
    legs = (scene.perception.regions == Region.TROUSERS) & (scene.measurer.level_cm < 65)
    shorts = edit_scene(region_probabilities=paint_region(legs, Region.SKIN))
    assert "legs are bare" in find_mismatch((scene, photo), (shorts, photo), True)
    assert "legs are covered" in find_mismatch((shorts, photo), (scene, photo), True)
