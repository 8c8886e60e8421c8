from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from schemas.body import Figure, Pose
from sim_core.mannequin import mannequin


def create_pose(shoulder_degrees):
    return Pose(rotations={"shoulder_left": (0, 0, shoulder_degrees)})


def test_equal_requests_share_one_mannequin():
    assert mannequin(Figure(), create_pose(10)) is mannequin(Figure(), create_pose(10))


def test_different_poses_get_different_bodies():
    raised = mannequin(Figure(), create_pose(10))
    lowered = mannequin(Figure(), create_pose(-10))
    assert raised.posed["wrist_left"][1] > lowered.posed["wrist_left"][1]


def test_cache_is_unaffected_by_later_change_to_pose():
    pose = create_pose(12)
    cached = mannequin(Figure(), pose)
    pose.rotations["shoulder_left"] = (0, 0, -12)
    assert cached.pose == create_pose(12)
    assert mannequin(Figure(), pose) is not cached


@pytest.mark.parametrize("attribute", ["rest", "posed"])
def test_shared_body_is_read_only(attribute):
    shared = mannequin(Figure(), create_pose(10))
    with pytest.raises(ValueError, match="read-only"):
        getattr(shared, attribute).vertices[0] = np.zeros(3)
    with pytest.raises(FrozenInstanceError):
        setattr(shared, attribute, None)
