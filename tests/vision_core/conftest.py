"""The example photo, analyzed once. Tests that use `pipeline` download the backbone."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from schemas.body import Figure
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.image_io import open_photo
from vision_core.pose.body_fitting import fit_body
from vision_core.scene import Scene


@pytest.fixture(scope="session")
def pipeline():
    from vision_core.models.pipeline import PerceptionPipeline  # It imports torch.

    return PerceptionPipeline()


@pytest.fixture(scope="session")
def photo(examples):
    return open_photo(examples / "outfit.jpg")


@pytest.fixture(scope="session")
def scene(pipeline, photo):
    perception = pipeline.analyze_photo(photo)
    return Scene(perception, *fit_body(perception, photo.width / photo.height, Figure()))


@pytest.fixture(scope="session")
def plan(scene):
    return scene.propose_plan()[0]


@pytest.fixture(scope="session")
def masks(scene, plan):
    return compute_visible_masks(scene.perception, plan)


@pytest.fixture(scope="session")
def photo_masks(scene, photo, masks):
    """Each garment's mask, as an image of the photo's size."""
    left, top, right, bottom = (
        (scene.perception.window * np.tile(photo.size, 2)).round().astype(int)
    )
    images = {name: Image.new("1", photo.size) for name in masks}
    for name, mask in masks.items():
        images[name].paste(Image.fromarray(mask).resize((right - left, bottom - top)), (left, top))
    return images


@pytest.fixture(scope="session")
def edit_scene(scene):
    """A function that copies `scene`, with other values for fields of its perception result."""

    def edit_scene(**changes):
        return replace(scene, perception=replace(scene.perception, **changes))

    return edit_scene


@pytest.fixture(scope="session")
def paint_region(scene):
    """A function that returns the scene's region probabilities, with `region` at `index`."""

    def paint_region(index, region):
        probabilities = scene.perception.region_probabilities.copy()
        probabilities[:, index] = 0
        probabilities[region, index] = 1
        return probabilities

    return paint_region
