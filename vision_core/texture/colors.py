"""Color arithmetic in CIELAB, and filters for images that are only partly known."""

import warnings
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.cluster.vq import kmeans2, vq
from skimage import color

BLACK_POINT = np.array([-16, 0, 0], np.float32)  # Less light scales a color toward this point.
MAX_SAMPLE_COUNT = 4000


@dataclass(frozen=True)
class ShadingConfig:
    """Set by inspection. Distances are Euclidean in CIELAB."""

    max_fold_shading: float = 1.3  # the largest factor by which a fold scales a color
    shadow_fraction: float = 0.12  # of a garment's pixels, which are typically in a fold's shadow
    max_shade_distance: float = 5.0  # for a cluster to count as a shade of a larger one
    palette_tolerance: float = 12.0  # between a generated color and an observed one


SHADING = ShadingConfig()


def to_lab(pixels: np.ndarray) -> np.ndarray:
    return color.rgb2lab(pixels.astype(np.float32) / 255)


def to_bytes(lab: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # It warns of each color that it clips.
        return (255 * color.lab2rgb(lab)).round().astype(np.uint8)


def to_image(lab: np.ndarray) -> Image.Image:
    return Image.fromarray(to_bytes(lab))


def to_hex(lab: np.ndarray) -> str:
    return "#" + to_bytes(lab).tobytes().hex()


def subsample_values(values: np.ndarray) -> np.ndarray:
    """Return at most `MAX_SAMPLE_COUNT` evenly spaced rows of `values`."""
    return values[:: len(values) // MAX_SAMPLE_COUNT + 1]


def compute_palette(lab: np.ndarray, color_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the k-means centers of `lab` (n, 3) and their fractions, the largest first."""
    sample = subsample_values(lab).astype(float)
    color_count = min(color_count, len(np.unique(sample.round(), axis=0)))
    with warnings.catch_warnings(action="ignore"):  # An empty cluster is dropped below.
        centers, labels = kmeans2(sample, color_count, iter=12, minit="++", rng=0)
    fractions = np.bincount(labels, minlength=color_count) / len(labels)
    order = np.argsort(-fractions)[: np.count_nonzero(fractions)]
    return centers[order].astype(np.float32), fractions[order]


def compute_median_color(lab: np.ndarray) -> np.ndarray:
    """Return the color with the least mean CIEDE2000 to `lab` (n, 3), by grid search."""
    centers, fractions = compute_palette(lab, 12)
    offsets = np.indices((5, 5, 5)).reshape(3, -1).T - 2
    median = np.median(lab, axis=0)
    for step in (3, 1, 0.3):
        candidates = median + step * offsets
        distances = color.deltaE_ciede2000(*np.broadcast_arrays(candidates[:, None], centers))
        median = candidates[(np.hypot(distances, 0.5) @ fractions).argmin()]
    return median.astype(np.float32)


def estimate_fabric_color(lab: np.ndarray) -> np.ndarray:
    """Return the median of `lab` (n, 3) without its darkest colors, since folds only darken."""
    lightness = lab[:, 0]
    return compute_median_color(lab[lightness >= np.quantile(lightness, SHADING.shadow_fraction)])


def estimate_masked_color(pixels: np.ndarray, mask: np.ndarray) -> str | None:
    """Return the fabric color of the 8-bit `pixels` in `mask` as #rrggbb, if there are any."""
    if not mask.any():
        return None
    return to_hex(estimate_fabric_color(to_lab(subsample_values(pixels[mask]))))


def compute_shade_distance(
    lab: np.ndarray, base_color: np.ndarray, max_shading: float = SHADING.max_fold_shading
) -> np.ndarray:
    """Return the distance from each color of `lab` (..., 3) to the nearest shade of `base_color`.

    A shade is `base_color` with its lighting scaled up or down by at most `max_shading`.
    """
    direction = base_color - BLACK_POINT
    factors = (lab - BLACK_POINT) @ direction / np.square(direction).sum()
    shades = BLACK_POINT + factors.clip(1 / max_shading, max_shading)[..., None] * direction
    return np.linalg.norm(lab - shades, axis=-1)


def compute_weighted_blur(values: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    """Return the local mean of `values` (rows, columns, ...) under `weights` (rows, columns)."""
    weights = weights.astype(np.float32).reshape(weights.shape + (1,) * (values.ndim - 2))
    size = 2 * round(1.2 * sigma) + 1
    numerator = values * weights
    denominator = weights
    for _ in range(2):  # Two box filters approximate a Gaussian, and cost the same at any size.
        numerator = ndimage.uniform_filter(numerator, size, mode="constant", axes=(0, 1))
        denominator = ndimage.uniform_filter(denominator, size, mode="constant", axes=(0, 1))
    return numerator / (denominator + 1e-5)


def scale_lighting(lab: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return BLACK_POINT + (lab - BLACK_POINT) * factors[..., None]


def remove_shading(lab: np.ndarray, known_mask: np.ndarray, sigma: float) -> np.ndarray:
    """Return the image `lab` without the shading of folds that are wider than `sigma` pixels.

    A cluster of colors that is only a shade of a larger one counts as that one in other light.
    """
    centers, _ = compute_palette(lab[known_mask], 8)
    fabric_colors: list[np.ndarray] = []
    cluster_lightnesses = []
    for center in centers:
        for fabric_color in fabric_colors:
            if compute_shade_distance(center, fabric_color) < SHADING.max_shade_distance:
                break
        else:
            fabric_color = center
            fabric_colors.append(center)
        cluster_lightnesses.append(fabric_color[0] - BLACK_POINT[0])
    clusters, _ = vq(lab[known_mask], centers)
    lightnesses = lab[known_mask, 0] - BLACK_POINT[0]
    log_shading = np.zeros(known_mask.shape, np.float32)
    log_shading[known_mask] = np.log(lightnesses / np.take(cluster_lightnesses, clusters))
    smooth_log_shading = compute_weighted_blur(log_shading, known_mask, sigma)
    return scale_lighting(lab, np.exp(np.median(log_shading[known_mask]) - smooth_log_shading))


def clamp_to_palette(lab: np.ndarray, observed_lab: np.ndarray) -> np.ndarray:
    """Return `lab` (n, 3), each moved to within a tolerance of the palette of `observed_lab`.

    c -> c_j + min(1, tolerance / |c - c_j|) (c - c_j), where c_j is the nearest center.
    """
    centers, _ = compute_palette(observed_lab, 24)
    nearest, distances = vq(lab.astype(np.float32), centers)
    fractions = np.minimum(1, SHADING.palette_tolerance / (distances + 1e-6))[:, None]
    return centers[nearest] + fractions * (lab - centers[nearest])


def compute_bin_sums(bins: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """Return the sum (bin count, 3) of the colors `lab` (n, 3) in each of `bins` (n,)."""
    return np.stack([np.bincount(bins, channel) for channel in lab.T], 1)


def to_odd_size(size: float) -> int:
    """Return `size` rounded, and raised to an odd number so that a filter has a center."""
    return round(size) | 1
