import numpy as np
import pytest
from PIL import Image

from schemas.base import InputError
from schemas.perception import Region
from vision_core.models.pipeline import has_visible_head

pytestmark = pytest.mark.network


@pytest.mark.slow
def test_most_prominent_of_two_people_is_analyzed(pipeline, photo):
    image = Image.new("RGB", (1100, 900), photo.getpixel((0, 0)))
    image.paste(photo.resize((420, 630)), (0, 200))
    image.paste(photo, (450, 0))
    perception = pipeline.analyze_photo(image)
    assert perception.person_count == 2
    assert perception.window[0] > 0.4


def test_noise_image_is_refused(pipeline):
    pixels = np.random.default_rng(0).integers(0, 255, (30, 20, 3), np.uint8)
    with pytest.raises(InputError, match="dressed person"):
        pipeline.analyze_photo(Image.fromarray(pixels).resize((400, 600)))


def test_blank_image_is_refused(pipeline):
    with pytest.raises(InputError, match="no dressed person"):
        pipeline.analyze_photo(Image.new("RGB", (400, 600), "grey"))


@pytest.mark.slow
@pytest.mark.parametrize("box", [(100, 0, 500, 280), (100, 480, 500, 900)], ids=["bust", "legs"])
def test_photo_without_shoulders_or_hips_is_refused(pipeline, photo, box):
    with pytest.raises(InputError, match="Too little"):
        pipeline.analyze_photo(photo.crop(box))


@pytest.mark.parametrize("names", [["top", "jacket"], ["top", "jacket", "trousers"]])
def test_garments_without_wearer_are_refused(pipeline, photo, photo_masks, names):
    product_image = Image.new("RGB", photo.size, "white")
    for name in names:
        product_image.paste(photo, mask=photo_masks[name])
    with pytest.raises(InputError, match="garment with no wearer"):
        pipeline.analyze_photo(product_image)


def test_bare_neckline_is_not_detected_as_head(scene, edit_scene, paint_region):
    assert has_visible_head(scene.perception)
    head = scene.measurer.level_cm > scene.mannequin.measurements.nape_level - 2
    headless = edit_scene(region_probabilities=paint_region(head, Region.BACKGROUND))
    assert not has_visible_head(headless.perception)
