import json

import numpy as np
import pytest
from PIL import Image

from schemas.perception import DETAILS, KEYPOINTS, Region
from training.vision import labels
from training.vision.fine_tuning import tune
from training.vision.renders import renders
from training.vision.train import train
from vision_core.models.attribute_head import Observer
from vision_core.models.garment_segmentation_head import Splitter
from vision_core.models.heads import Finder, Namer, Parser, Router, loaded
from vision_core.perception.keypoints import HIPS, KEYPOINT_X, KEYPOINT_Y, SHOULDERS

LABEL_NAMES = ["null", "shirt", "jeans", "blazer", "bag"]


def create_labeled_person():
    """Return a mask of indices in `LABEL_NAMES`, and keypoints."""
    mask = np.zeros((300, 200), np.uint8)
    mask[60:150, 60:140] = LABEL_NAMES.index("blazer")
    mask[60:150, 90:110] = LABEL_NAMES.index("shirt")
    mask[150:280, 70:130] = LABEL_NAMES.index("jeans")
    mask[140:170, 140:160] = LABEL_NAMES.index("bag")
    keypoints = np.tile([100.0, 40, 0, 1], (len(KEYPOINTS), 1))
    keypoints[SHOULDERS, KEYPOINT_Y] = 65
    keypoints[HIPS, KEYPOINT_Y] = 150
    return mask, keypoints


def test_label_names_map_to_regions():
    mask, keypoints = create_labeled_person()
    regions = labels.translate(mask, LABEL_NAMES, keypoints)
    expected = [Region.TOP, Region.TROUSERS, Region.OUTER, Region.ACCESSORY]
    assert [regions[mask == index][0] for index in range(1, 5)] == expected


@pytest.mark.network
@pytest.mark.slow
def test_training_writes_loadable_weights_without_reading_validation_photos(tmp_path, dataset):
    mask, keypoints = create_labeled_person()
    names = [str(index) for index in range(5)]
    for name in names:
        Image.fromarray(60 * mask).convert("RGB").save(tmp_path / f"{name}.jpg")
        label_mask = mask if name in ("0", "4") else np.zeros_like(mask)
        Image.fromarray(label_mask).save(tmp_path / f"{name}.png")
    (tmp_path / "labels.json").write_text(json.dumps({"names": LABEL_NAMES, "garments": [1, 2, 3]}))
    assert labels.split(tmp_path) == (names[:4], ["4"])
    (tmp_path / "4.jpg").write_text("Training would fail if it opened this.")
    cache_directory = tmp_path / "cache"
    cache_directory.mkdir()
    np.savez(cache_directory / "keypoints.npz", **dict.fromkeys(names, keypoints))
    photos = labels.Photos(tmp_path, cache_directory)
    assert photos.names == ["0"]  # The others' masks are blank.

    output_directory = tmp_path / "weights"
    train(photos, cache_directory, output_directory, epochs=2)
    initial_weights = loaded(Parser(), output_directory).embed.weight
    tune(photos, dataset, 2, cache_directory, output_directory, epochs=1)
    assert not initial_weights.equal(loaded(Parser(), output_directory).embed.weight)
    for head in (Finder(), Parser(), Namer(), Router(), Observer(), Splitter()):
        parameters = loaded(head, output_directory).parameters()
        assert all(weights.isfinite().all() for weights in parameters)


@pytest.mark.slow
def test_renders_have_the_labels_of_photos(dataset):
    back, front = renders(dataset, "train")
    assert "neck" not in back.details()
    assert "layers" in front.details()
    assert all(value in DETAILS[attribute] for attribute, value in front.details().items())
    for render, sign in ((back, -1), (front, 1)):
        example = render.example()
        left_x, right_x = example.keypoints[SHOULDERS, KEYPOINT_X]
        assert sign * (left_x - right_x) > 0
        assert np.array_equal(np.array(example.regions) >= Region.TOP, render.mask > 3)
