import numpy as np
import pytest

from schemas.perception import KEYPOINTS
from vision_core.models.heatmap_decoding import decode_heatmaps

FIRST_PEAK = (10.5, 30.5)
SECOND_PEAK = (25.5, 30.5)


def decode_peaks(**peaks_by_keypoint):
    """Return positions by name, for heatmaps with these probabilities by position."""
    heatmaps = np.full((1, len(KEYPOINTS), 40, 36), 1e-9)
    for name, peaks in peaks_by_keypoint.items():
        for (x, y), probability in peaks.items():
            heatmaps[0, KEYPOINTS.index(name), int(y), int(x)] = probability
    return dict(zip(KEYPOINTS, decode_heatmaps(np.log(heatmaps)).round(2), strict=True))


def test_ankles_on_one_peak_are_separated_and_toes_follow():
    positions = decode_peaks(
        ankle_left={FIRST_PEAK: 0.6, SECOND_PEAK: 0.4},
        ankle_right={FIRST_PEAK: 0.8, SECOND_PEAK: 0.2},
        toe_left={(10.5, 35.5): 1},
        toe_right={(25.5, 35.5): 1},
    )
    assert positions["ankle_left"] == pytest.approx(SECOND_PEAK)
    assert positions["ankle_right"] == pytest.approx(FIRST_PEAK)
    assert positions["toe_left"] == pytest.approx((25.5, 35.5))


def test_ankles_without_second_peak_stay_together():
    positions = decode_peaks(
        ankle_left={FIRST_PEAK: 0.97, SECOND_PEAK: 0.03}, ankle_right={FIRST_PEAK: 1}
    )
    assert positions["ankle_left"] == pytest.approx(FIRST_PEAK)
    assert positions["ankle_right"] == pytest.approx(FIRST_PEAK)
