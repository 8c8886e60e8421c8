"""Names for the rows and columns of a keypoint array, whose shape is (len(KEYPOINTS), 4)."""

from schemas.perception import KEYPOINTS

# Columns. Positions are in the pixels of the perception result's window.
KEYPOINT_X = 0  # from the left
KEYPOINT_Y = 1  # from the top
KEYPOINT_XY = slice(0, 2)
KEYPOINT_DEPTH = 2  # meters from the hips, positive away from the camera
KEYPOINT_CONFIDENCE = 3  # the probability that it is in view; over 1 if a user placed it

MIN_KEYPOINT_CONFIDENCE = 0.5  # for a keypoint to count as in view


def _get_pair_indices(body_part: str) -> list[int]:
    return [KEYPOINTS.index(f"{body_part}_left"), KEYPOINTS.index(f"{body_part}_right")]


# Rows: the wearer's left, then right.
SHOULDERS = _get_pair_indices("shoulder")
ELBOWS = _get_pair_indices("elbow")
WRISTS = _get_pair_indices("wrist")
HIPS = _get_pair_indices("hip")
KNEES = _get_pair_indices("knee")
ANKLES = _get_pair_indices("ankle")
TOES = _get_pair_indices("toe")
