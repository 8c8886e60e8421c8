"""Selecting the pixels of a mask that reliably show its garment."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from vision_core.texture.colors import compute_shade_distance, to_odd_size

# The CIELAB histogram.
HISTOGRAM_ORIGIN = np.array([0, -110, -110])
HISTOGRAM_BIN_WIDTHS = np.array([6, 5, 5])
HISTOGRAM_SIDE = 44
HISTOGRAM_BLUR_BINS = 0.7


@dataclass(frozen=True)
class PixelFilterConfig:
    """Set by inspection. A ratio compares a color's frequency elsewhere with that in the core."""

    edge_width_cm: float = 1.0  # inside a mask's edge, which may show anything
    max_edge_fraction: float = 0.4  # of a narrow mask's depth
    border_width_cm: float = 5.0  # inside it, where a neighbor's color is taken to be the neighbor
    core_quantile: float = 0.45  # of depth. The deeper pixels are the core.
    border_ratio: float = 2.5  # for the surroundings or skin, in the border
    interior_ratio: float = 8.0  # for skin, further inside
    min_foreign_fraction: float = 0.45  # of the square centimeter around a pixel, to reject it
    min_core_fraction: float = 0.3  # If less than this much of its area remains, the core is used.
    # A leak is a broad patch of a minor color that continues beyond the mask.
    leak_ratio: float = 0.7
    min_leak_width_cm: float = 2.0
    min_leak_distance: float = 12.0  # in CIELAB, from a shade of the garment's median color
    max_leak_count: int = 4
    max_leak_fraction: float = 0.4  # of the mask
    # The pixels just beyond the mask that have the leak's color:
    continuation_shading: float = 1.2
    max_continuation_distance: float = 7.0
    min_continuation_area_cm2: float = 4.0
    min_continuation_fraction: float = 0.45


CONFIG = PixelFilterConfig()


def select_reliable_pixels(
    lab: np.ndarray, mask: np.ndarray, skin_mask: np.ndarray, pixels_per_cm: float
) -> np.ndarray:
    """Return `mask` without its edge, and without colors that are more common around it.

    `skin_mask` has the person's skin and hair.
    """
    if not mask.any():
        return mask
    reliable = np.zeros_like(mask)
    skin_histogram = _compute_color_histogram(lab[skin_mask & ~mask])
    surround_size = round(2 * CONFIG.border_width_cm * pixels_per_cm) + 1
    dilated = ndimage.maximum_filter(mask, surround_size)
    (box,) = ndimage.find_objects(dilated.astype(int))
    lab = lab[box]
    mask = mask[box]
    depths_cm = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1] / pixels_per_cm
    core = depths_cm >= np.quantile(depths_cm[mask], CONFIG.core_quantile)
    core_histogram = _compute_color_histogram(lab[core])
    surround_histogram = _compute_color_histogram(lab[dilated[box] & ~mask])

    cells = _to_histogram_cells(lab)
    neighbor_histogram = np.maximum(surround_histogram, skin_histogram)
    foreign = mask & np.where(
        depths_cm < CONFIG.border_width_cm,
        (neighbor_histogram > CONFIG.border_ratio * core_histogram)[cells],
        (skin_histogram > CONFIG.interior_ratio * core_histogram)[cells],
    )
    filter_size = to_odd_size(pixels_per_cm)
    foreign_fractions = ndimage.uniform_filter(foreign.astype(np.float32), filter_size)
    may_leak = (surround_histogram > CONFIG.leak_ratio * core_histogram)[cells]
    rejected = foreign_fractions > CONFIG.min_foreign_fraction
    rejected |= _find_leaked_patches(lab, mask, may_leak, pixels_per_cm)

    edge_width_cm = min(CONFIG.edge_width_cm, CONFIG.max_edge_fraction * depths_cm.max())
    accepted = (depths_cm > edge_width_cm) & ~ndimage.maximum_filter(rejected, filter_size)
    reliable[box] = accepted if accepted.sum() > CONFIG.min_core_fraction * core.sum() else core
    return reliable


def _to_histogram_cells(lab: np.ndarray) -> np.ndarray:
    bins = ((lab - HISTOGRAM_ORIGIN) / HISTOGRAM_BIN_WIDTHS).astype(int).clip(0, HISTOGRAM_SIDE - 1)
    return bins @ (HISTOGRAM_SIDE**2, HISTOGRAM_SIDE, 1)


def _compute_color_histogram(lab: np.ndarray) -> np.ndarray:
    """Return the smoothed frequency of `lab` (n, 3) in each histogram cell."""
    counts = np.bincount(_to_histogram_cells(lab), minlength=HISTOGRAM_SIDE**3)
    frequencies = (counts / (len(lab) + 1)).reshape((HISTOGRAM_SIDE,) * 3)
    return ndimage.gaussian_filter(frequencies, HISTOGRAM_BLUR_BINS).ravel()


def _find_leaked_patches(
    lab: np.ndarray, mask: np.ndarray, may_leak: np.ndarray, pixels_per_cm: float
) -> np.ndarray:
    """Return the broad patches of a minor color in `may_leak` that continue beyond `mask`."""
    distances = compute_shade_distance(lab, np.median(lab[mask], axis=0))
    outliers = mask & may_leak & (distances > CONFIG.min_leak_distance)
    size = to_odd_size(CONFIG.min_leak_width_cm * pixels_per_cm)
    outliers &= ndimage.maximum_filter(ndimage.minimum_filter(outliers | ~mask, size), size)
    patches, _ = ndimage.label(outliers)
    labels_by_area = np.argsort(-np.bincount(patches.ravel())[1:]) + 1
    leaks = np.zeros_like(mask)
    for label in labels_by_area[: CONFIG.max_leak_count]:
        patch = patches == label
        outside_colors = lab[ndimage.maximum_filter(patch, size) & ~mask]
        patch_color = np.median(lab[patch], axis=0)
        distances = compute_shade_distance(outside_colors, patch_color, CONFIG.continuation_shading)
        min_count = max(
            CONFIG.min_continuation_area_cm2 * pixels_per_cm**2,
            CONFIG.min_continuation_fraction * len(outside_colors),
        )
        continues = (distances < CONFIG.max_continuation_distance).sum() > min_count
        if continues and patch.sum() < CONFIG.max_leak_fraction * mask.sum():
            leaks |= patch
    return leaks
