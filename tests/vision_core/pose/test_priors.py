import numpy as np
import pytest

from schemas.perception import KEYPOINTS
from vision_core.perception.keypoints import (
    HIPS,
    KEYPOINT_CONFIDENCE,
    KEYPOINT_DEPTH,
    KEYPOINT_Y,
    KNEES,
)
from vision_core.pose.priors import is_seated


@pytest.mark.parametrize(("knee_depth_m", "expected"), [(-0.05, False), (-0.2, True)])
def test_foreshortened_thighs_mean_seated_only_if_knees_are_nearer(knee_depth_m, expected):
    keypoints = np.zeros((len(KEYPOINTS), 4))
    keypoints[:, KEYPOINT_CONFIDENCE] = 1
    keypoints[HIPS, KEYPOINT_Y] = 100
    keypoints[KNEES, KEYPOINT_Y] = 150
    keypoints[KNEES, KEYPOINT_DEPTH] = knee_depth_m
    assert is_seated(keypoints) == expected
