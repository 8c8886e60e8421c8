import json

import numpy as np
import pytest
from datasets import load_dataset

from garment_core.formats.garmentcode_specification import from_specification
from garment_core.questionnaire import template_of
from schemas.base import InputError
from schemas.outfit import Outfit
from schemas.perception import KEYPOINTS
from sim_core.wearing import wear
from training.dataset.generate import generate_dataset

FIRST_GARMENT_LABEL = 4  # as the data card documents


@pytest.fixture(scope="module")
def first_row(dataset, tmp_path_factory):
    cache_directory = tmp_path_factory.mktemp("cache")
    row, _ = load_dataset(str(dataset), "default", split="train", cache_dir=cache_directory)
    return row


@pytest.mark.slow
def test_index_lists_each_sample(dataset, tmp_path):
    index = load_dataset(str(dataset), "index", split="train", cache_dir=tmp_path)
    assert list(index["id"]) == [0, 1]
    assert list(index["row"]) == [0, 1]


@pytest.mark.slow
def test_stored_outfit_reproduces_the_stored_garments(first_row):
    outfit = Outfit.model_validate_json(first_row["program"])
    draped = wear(outfit, "preview")
    for garment in first_row["garments"]:
        name = garment["name"]
        assert np.array_equal(garment["posed_vertices"], draped.posed[name].vertices.astype("f4"))
        assert json.loads(garment["template"]) == template_of(outfit[name].design)
        assert from_specification(json.loads(garment["pattern"])).panels
        assert not draped.reports[name].faults


@pytest.mark.slow
def test_sample_has_a_peeled_view_for_each_outer_layer(first_row):
    expected_names = ["front", "back"] + ["peeled"] * (first_row["layers"] - 1)
    assert [view["name"] for view in first_row["views"]] == expected_names


@pytest.mark.slow
def test_masks_agree_with_layers_and_keypoints(first_row):
    for view in first_row["views"]:
        mask = np.array(view["mask"])
        visible_layers = {
            first_row["garments"][label - FIRST_GARMENT_LABEL]["layer"]
            for label in np.unique(mask)
            if label >= FIRST_GARMENT_LABEL
        }
        assert max(visible_layers) == view["outermost_layer"]
        assert 0 in visible_layers
        for joint in ("hip_left", "knee_right", "shoulder_left"):
            column, row, _ = view["keypoints"][KEYPOINTS.index(joint)]
            assert mask[int(row), int(column)]


@pytest.mark.slow
def test_other_seed_is_refused_and_changes_nothing(dataset):
    expected_index = (dataset / "index.parquet").read_bytes()
    with pytest.raises(InputError, match="'seed': 5"):
        generate_dataset(dataset, 3, seed=6)
    assert (dataset / "index.parquet").read_bytes() == expected_index


@pytest.mark.slow
def test_lower_count_removes_no_sample(dataset):
    expected_index = (dataset / "index.parquet").read_bytes()
    generate_dataset(dataset, 1, seed=5)
    assert (dataset / "index.parquet").read_bytes() == expected_index


def test_directory_with_other_files_is_refused(tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(InputError, match="other files"):
        generate_dataset(tmp_path, 1)
