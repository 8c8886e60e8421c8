"""Tests of mask measurement and of Match. Their targets are simulated from known designs."""

from functools import cache

import numpy as np
import pytest

from garment_core.brief import Room
from garment_core.constructions import STRAPLESS, ordinary
from garment_core.drafting import draft
from garment_core.parameters import edited
from schemas.body import Figure, Pose
from schemas.outfit import Garment, Outfit
from sim_core.camera import facing
from sim_core.mannequin import mannequin
from sim_core.optimization.candidate_evaluation import TrialSetup
from sim_core.optimization.mask_measurement import MaskMeasurer, TargetMask
from sim_core.optimization.silhouette_matching import match_silhouette
from sim_core.wearing import wear

POSES = {
    "standing": Pose(rotations={"shoulder_left": (0, 0, -28), "shoulder_right": (0, 0, 28)}),
    "leaning": Pose(
        rotations={"lumbar": (0, 0, 12), "shoulder_left": (0, 0, 20), "hip_right": (0, 0, -12)}
    ),
}


@cache
def get_measurer(pose_name):
    wearer = mannequin(Figure(), POSES[pose_name])
    return MaskMeasurer(wearer, facing(wearer.posed.vertices, 0, (308, 260)))


@pytest.fixture
def measurer():
    return get_measurer("standing")


def create_setup(kind, pose_name="standing"):
    measurer = get_measurer(pose_name)
    pose = POSES[pose_name]
    return TrialSetup(Figure(), pose, measurer.view, measurer.body_depth, kind, Room(), seed=0)


def simulate_target(setup, edits):
    """Return the fully visible mask of the default design of the setup's kind, with `edits`."""
    mask = setup.simulate_cold(edited(ordinary(setup.kind), edits)).mask
    return TargetMask(mask, known_mask=np.ones_like(mask))


def test_measured_sizes_match_pattern_in_either_pose(body):
    edits = {"sleeve.length": 0.6, "sleeve.end_width": 0.6}

    def measure_in_pose(pose_name):
        target = simulate_target(create_setup("top", pose_name), edits)
        return get_measurer(pose_name).measure_sizes(target, "top")

    drafted_sizes = draft(edited(ordinary("top"), edits), body.measurements).sizes
    standing_sizes = measure_in_pose("standing")
    leaning_sizes = measure_in_pose("leaning")
    assert len(standing_sizes) == 8
    for channel in ("bottom_edge", "sleeve_end", "neck_depth"):
        assert standing_sizes[channel] == pytest.approx(drafted_sizes[channel], abs=8)
        assert leaning_sizes[channel] == pytest.approx(standing_sizes[channel], abs=3.5)


def test_jacket_hem_is_not_measured_where_fronts_pass_behind_arms(measurer):
    cropped = simulate_target(create_setup("top"), {"shirt.length": 0.7})
    cropped_sizes = measurer.measure_sizes(cropped, "jacket")
    assert "bottom_edge" in cropped_sizes
    above_hem_mask = measurer.level_cm > cropped_sizes["bottom_edge"] + 10
    side_mask = measurer.lateral_distance_cm > 13
    open_front = TargetMask(cropped.mask & (side_mask | above_hem_mask), cropped.known_mask)
    assert "bottom_edge" not in measurer.measure_sizes(open_front, "jacket")


@pytest.mark.slow
def test_trial_hem_level_matches_final_drape():
    edits = {"meta.bottom": "SkirtCircle", "flare-skirt.length": 0.85}
    design = edited(edited(ordinary("skirt"), edits), {"flare-skirt.suns": 0.15})
    garment = Garment(name="skirt", kind="skirt", design=design)
    trial = create_setup("skirt").simulate_cold(design).drape
    final = wear(Outfit(garments=(garment,), pose=POSES["standing"])).posed["skirt"]
    assert trial.vertices[:, 1].min() == pytest.approx(final.vertices[:, 1].min(), abs=0.012)


@pytest.mark.slow
def test_occluded_hem_is_not_measured_or_changed(measurer):
    setup = create_setup("top")
    unoccluded = simulate_target(setup, {"sleeve.length": 0.7, "shirt.length": 1.7})
    arm_region_mask = ~measurer.trunk_mask & (measurer.lateral_distance_cm > 25)
    known_mask = (measurer.level_cm > 110) | arm_region_mask
    target = TargetMask(unoccluded.mask & known_mask, known_mask)
    assert "bottom_edge" not in measurer.measure_sizes(target, "top")
    design = match_silhouette(ordinary("top"), setup, target, max_evaluation_count=200).design
    assert design.sleeve.length == pytest.approx(0.7, abs=0.08)
    assert design.shirt.length == pytest.approx(ordinary("top").shirt.length, abs=0.15)


@pytest.mark.slow
def test_match_recovers_numeric_parameters():
    setup = create_setup("trousers")
    target = simulate_target(setup, {"pants.length": 0.78, "pants.flare": 0.9, "pants.rise": 0.95})
    result = match_silhouette(ordinary("trousers"), setup, target)
    assert result.initial_iou < 0.8
    assert result.final_iou > 0.96
    assert result.design.pants.length == pytest.approx(0.78, abs=0.03)
    assert result.evaluation_count <= 120


@pytest.mark.slow
def test_match_opens_jacket_front_without_widening_collar():
    setup = create_setup("jacket")
    target = simulate_target(setup, {"collar.width": 0.9, "shirt.front_gap": 1.0})
    design = match_silhouette(ordinary("jacket"), setup, target, max_evaluation_count=60).design
    assert design.collar.width <= 0
    assert design.shirt.front_gap > 0.6


def test_match_moves_distant_edges_to_observed_sizes(measurer):
    setup = create_setup("top")
    target = simulate_target(setup, {"shirt.length": 2.3, "sleeve.length": 0.95})
    result = match_silhouette(
        ordinary("top"),
        setup,
        target,
        max_evaluation_count=5,
        observed_sizes=measurer.measure_sizes(target, "top"),
    )
    assert result.initial_iou < 0.6
    assert result.final_iou > 0.85


@pytest.mark.slow
def test_match_selects_bare_shoulders():
    setup = create_setup("dress")
    target = simulate_target(setup, STRAPLESS)
    sleeveless = edited(ordinary("dress"), {"sleeve.sleeveless": True})
    design = match_silhouette(sleeveless, setup, target, max_evaluation_count=200).design
    assert design.shirt.strapless or design.shirt.shoulders == "Straps"


@pytest.mark.slow
def test_match_changes_skirt_construction():
    setup = create_setup("skirt")
    target = simulate_target(setup, {"meta.bottom": "SkirtCircle", "flare-skirt.length": 0.42})
    result = match_silhouette(ordinary("skirt"), setup, target)
    assert result.design.meta.bottom == "SkirtCircle"
    assert result.final_iou > 0.9
