import numpy as np
import pytest

from garment_core.drafting import draft_outfit
from garment_core.parameters import PARAMETERS
from garment_core.soundness import faults
from schemas.outfit import Outfit
from sim_core.body.model import Body
from sim_core.body.tape import measurements
from training.dataset.body_sampler import POSE_CATEGORIES, sample_person, sample_pose
from training.dataset.outfit_sampler import GARMENTS, TRAITS, sample_garment, sample_outfit

ENTRIES = [*GARMENTS.values(), *TRAITS.values()]


@pytest.fixture(scope="module")
def poses_by_person():
    poses = {}
    for seed in range(40):
        rng = np.random.default_rng(seed)
        person = sample_person(rng)
        poses[person] = sample_pose(person, rng)
    return poses


def test_wardrobe_names_only_existing_parameters():
    keys = {key for entry in ENTRIES for key in entry}
    assert keys - PARAMETERS.keys() == {"kind", "style", "worn", "tucked", "traits"}


def test_wardrobe_uses_exactly_the_traits_that_it_defines():
    names = {name for entry in ENTRIES for weights in entry.get("traits", ()) for name in weights}
    assert names == {None, *TRAITS}


@pytest.mark.parametrize("layer_count", [1, 2, 3, 4])
def test_outfits_have_the_requested_layers_and_valid_patterns(layer_count, body):
    for index in range(10):
        rng = np.random.default_rng([layer_count, index])
        garments, relations, _ = sample_outfit(layer_count, is_masculine=False, rng=rng)
        outfit = Outfit(garments=garments, relations=relations)
        assert {garment.layer for garment in garments} == set(range(layer_count))
        assert sum(bool(garment.design.meta.upper) for garment in garments) == layer_count
        for pattern in draft_outfit(outfit, body.measurements).values():
            assert not faults(pattern)


def test_ease_parameters_are_correlated():
    sweaters = [sample_garment("sweater", np.random.default_rng(seed)) for seed in range(100)]
    widths = [sweater.values["shirt.width"] for sweater in sweaters]
    drops = [sweater.values["sleeve.drop"] for sweater in sweaters]
    assert np.corrcoef(widths, drops)[0, 1] > 0.4


def test_heavy_builds_have_larger_girths(poses_by_person):
    girths = np.array([measurements(person.figure).girth_ratio for person in poses_by_person])
    is_heavy = np.array(["heavy" in person.build for person in poses_by_person])
    assert girths[is_heavy].mean() > 1.15 * girths[~is_heavy].mean()


def test_short_builds_are_shorter_than_all_others(poses_by_person):
    heights = np.array([person.figure.height for person in poses_by_person])
    is_short = np.array(["short" in person.build for person in poses_by_person])
    assert heights[is_short].max() < heights[~is_short].min()


def test_every_pose_category_is_sampled(poses_by_person):
    assert {person.pose_name for person in poses_by_person} == POSE_CATEGORIES.keys()


def test_poses_touch_the_floor_and_only_seated_ones_lower_the_pelvis(poses_by_person):
    for person, pose in poses_by_person.items():
        rest = Body.from_figure(person.figure)
        posed = rest.apply_pose(pose)
        assert posed.vertices[:, 1].min() == pytest.approx(0, abs=1e-3)
        is_pelvis_lowered = posed["pelvis"][1] < 0.87 * rest["pelvis"][1]
        assert is_pelvis_lowered == (person.pose_name == "seated")
