from dataclasses import replace

import numpy as np
import pytest

from schemas.body import Figure, Pose
from schemas.perception import KEYPOINTS
from sim_core.body.model import load_body_template
from sim_core.camera import facing
from sim_core.mannequin import mannequin
from sim_core.render import picture
from sim_core.wearing import surfaces, wear
from vision_core.perception.keypoints import KEYPOINT_XY
from vision_core.pose.body_fitting import fit_body
from vision_core.scene import Scene

pytestmark = pytest.mark.network


def fit_scene(perception, image):
    return Scene(perception, *fit_body(perception, image.width / image.height, Figure()))


@pytest.mark.parametrize("joint", ["head", "wrist_left", "wrist_right", "knee_left", "ankle_right"])
def test_fitted_joint_matches_rendered_pose(scene, outfit, joint):
    expected = mannequin(outfit.body, outfit.pose).posed
    actual = scene.mannequin.posed
    error = (actual[joint] - actual["pelvis"]) - (expected[joint] - expected["pelvis"])
    assert np.linalg.norm(error) < 0.13


def test_fitted_hands_are_beside_the_trunk(scene):
    is_hand = load_body_template().sum_joint_weights("wrist") > 0.5
    assert np.abs(scene.mannequin.posed.vertices[is_hand, 0]).min() > 0.12


@pytest.mark.slow
def test_chest_rotates_toward_jacket_opening(scene, photo):
    def fit_bust_column(shift):
        logits = scene.perception.garment_logits
        is_central = scene.measurer.lateral_distance_cm < 14
        shifted_logits = np.where(is_central, np.roll(logits, shift, 2), logits)
        fitted = fit_scene(replace(scene.perception, garment_logits=shifted_logits), photo)
        return fitted.measurer.view.project_points(fitted.mannequin.posed["bust"][None])[0, 0]

    assert fit_bust_column(4) - fit_bust_column(-4) > 3


@pytest.mark.slow
def test_seated_person_gets_seated_pose(pipeline, outfit):
    rotations = dict(outfit.pose.rotations)
    for side in ("left", "right"):
        rotations[f"hip_{side}"] = (-75, 0, 0)
        rotations[f"knee_{side}"] = (80, 0, 0)
    pose = Pose(rotations=rotations)
    body = mannequin(outfit.body, pose).posed
    drapes = wear(outfit.model_copy(update={"pose": pose}), "rough").posed
    colors = {garment.name: garment.color for garment in outfit.garments}
    image = picture(surfaces(body, drapes, colors), facing(body.vertices, 10, (640, 400)))
    fitted_body = fit_scene(pipeline.analyze_photo(image), image).mannequin.posed
    assert fitted_body["knee_left"][2] - fitted_body["hip_left"][2] > 0.3


def test_fit_follows_raised_arm_keypoints(scene, photo):
    shoulder, elbow, wrist = (
        KEYPOINTS.index(f"{joint}_left") for joint in ("shoulder", "elbow", "wrist")
    )
    keypoints = scene.perception.keypoints.copy()
    positions = keypoints[:, KEYPOINT_XY]
    arm_length = np.linalg.norm(positions[wrist] - positions[shoulder])
    positions[[elbow, wrist]] = positions[shoulder] + arm_length * np.outer((0.55, 1), (0.5, -0.87))
    body = fit_scene(replace(scene.perception, keypoints=keypoints), photo).mannequin.posed
    assert body["wrist_left"][1] > body["shoulder_left"][1] + 0.2
