"""Classifying a garment's print, from the router head's logits and from color statistics."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file
from scipy import ndimage
from scipy.special import softmax

from schemas.perception import PRINTS, Region
from schemas.texture import TextureTool
from vision_core.perception.result import WEIGHTS_DIRECTORY, PerceptionResult, compute_masked_mean
from vision_core.texture import colors
from vision_core.texture.pixel_filter import select_reliable_pixels

TOOL_BY_PRINT: dict[str, TextureTool] = {
    "solid": "PickColor",
    "denim": "WeaveTile",
    "knit": "WeaveTile",
    "stripes": "RepeatPattern",
    "plaid": "RepeatPattern",
    "dots": "RepeatPattern",
    "logo": "PasteLogo",
    "print": "ContinuePrint",
    "blocks": "ContinuePrint",
}
# These define the router's input features. To change one, train its weights again.
TYPICAL_PIXELS_PER_CM = 1.6  # of a perception result
SURROUND_SIZE_PIXELS = 17
SHADE_QUANTILES = (0.5, 0.75, 0.9, 0.98)
DETAIL_SIGMAS_PIXELS = (1, 3)
DETAIL_QUANTILES = (0.25, 0.5, 0.9)
COLOR_STATISTIC_COUNT = len(SHADE_QUANTILES) + len(DETAIL_SIGMAS_PIXELS) * len(DETAIL_QUANTILES)


def compute_color_statistics(
    lab: np.ndarray, mask: np.ndarray, skin_mask: np.ndarray
) -> np.ndarray:
    """Return scaled log quantiles of the distances from the median color and from local means."""
    (box,) = ndimage.find_objects(ndimage.maximum_filter(mask, SURROUND_SIZE_PIXELS).astype(int))
    lab = lab[box]
    reliable = select_reliable_pixels(lab, mask[box], skin_mask[box], TYPICAL_PIXELS_PER_CM)
    distances = colors.compute_shade_distance(lab[reliable], np.median(lab[reliable], axis=0))
    statistics = [np.quantile(distances, SHADE_QUANTILES)]
    for sigma in DETAIL_SIGMAS_PIXELS:
        detail = (lab - colors.compute_weighted_blur(lab, reliable, sigma))[reliable]
        statistics.append(np.quantile(np.linalg.norm(detail, axis=1), DETAIL_QUANTILES))
    return 4 * (np.log1p(np.concatenate(statistics)) - 1.5)


def classify_print(
    perception: PerceptionResult, pixels: np.ndarray, mask: np.ndarray
) -> dict[str, float]:
    """Return the probability of each of `PRINTS` in `mask`. `pixels` is the photo in the window."""
    if not mask.any():
        return {kind: float(kind == "solid") for kind in PRINTS}
    skin_mask = np.isin(perception.regions, (Region.SKIN, Region.HAIR))
    statistics = compute_color_statistics(colors.to_lab(pixels), mask, skin_mask)
    logits = compute_masked_mean(perception.print_logits, mask)
    logits += _load_statistic_weights() @ statistics
    return dict(zip(PRINTS, softmax(logits).tolist(), strict=True))


def sum_probabilities_by_tool(print_probabilities: dict[str, float]) -> dict[TextureTool, float]:
    """Return each tool's probability, the highest first."""
    probabilities: dict[TextureTool, float] = {}
    for kind, probability in print_probabilities.items():
        tool = TOOL_BY_PRINT[kind]
        probabilities[tool] = probabilities.get(tool, 0) + probability
    return dict(sorted(probabilities.items(), key=lambda item: -item[1]))


@cache
def _load_statistic_weights() -> np.ndarray:
    return load_file(WEIGHTS_DIRECTORY / "router.safetensors")["spreads"].astype(np.float32)
