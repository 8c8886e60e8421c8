"""Keypoint positions from the parser's heatmaps."""

import numpy as np
from scipy.special import softmax

from vision_core.perception.keypoints import ANKLES, KNEES, TOES

# Both are set by inspection.
PEAK_RADIUS_CELLS = 3.5  # The cells this near to a maximum belong to its peak.
MIN_SECOND_PEAK_PROBABILITY = 0.1


def decode_heatmaps(logits: np.ndarray) -> np.ndarray:
    """Return each keypoint's x and y in cells, from `logits` (views, keypoints, rows, columns).

    Where legs cross, the parser finds both feet but cannot tell left from right. So if a pair
    shares one peak and either has a second peak, that one moves there. Each toe is assigned to
    the nearer ankle.
    """
    probabilities = softmax(logits, (2, 3)).mean(0).reshape(logits.shape[1], -1)
    cell_centers = np.indices(logits.shape[2:])[::-1].reshape(2, -1).T + 0.5
    positions, _ = _find_highest_peaks(probabilities, cell_centers)
    for pair in (KNEES, ANKLES, TOES):
        left, right = positions[pair]
        if np.linalg.norm(left - right) < PEAK_RADIUS_CELLS:
            distances = np.linalg.norm(cell_centers - positions[pair].mean(0), axis=1)
            remainder = np.where(distances > PEAK_RADIUS_CELLS, probabilities[pair], 0)
            second_peaks, masses = _find_highest_peaks(remainder, cell_centers)
            if masses.max() > MIN_SECOND_PEAK_PROBABILITY:
                side = masses.argmax()
                positions[pair[side]] = second_peaks[side]
    foot_costs = np.linalg.norm(positions[ANKLES, None] - positions[TOES], axis=2) ** 2
    if foot_costs.trace() > foot_costs[::-1].trace():
        positions[TOES] = positions[TOES[::-1]]
    return positions


def _find_highest_peaks(
    probabilities: np.ndarray, cell_centers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centroid (n, 2) and mass (n,) of the highest peak in each map (n, cells)."""
    distances = np.linalg.norm(cell_centers - cell_centers[probabilities.argmax(1), None], axis=2)
    peaks = probabilities * (distances < PEAK_RADIUS_CELLS)
    return peaks @ cell_centers / (peaks.sum(1, keepdims=True) + 1e-30), peaks.sum(1)
