"""Lighting of rasterized pixels, and conversion between sRGB and linear light."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

BACKGROUND_DEPTH_M = 1e3  # a finite substitute for the depth of an empty pixel


class DirectionalLight(NamedTuple):
    direction: tuple[float, float, float]  # toward the light, in the camera's axes
    intensity: float


@dataclass(frozen=True)
class ShadingConfig:
    """The lighting model. Set by inspection, so that cloth facing the camera has its own color."""

    ambient_intensity: float = 0.35
    lights: tuple[DirectionalLight, ...] = (
        DirectionalLight((-0.45, 0.55, 0.7), 0.75),
        DirectionalLight((0.7, 0.1, 0.5), 0.25),
    )
    # Both sides of cloth are lit: a normal is flipped if its z is below minus this value.
    normal_flip_margin: float = 0.2

    # Ambient occlusion darkens a pixel that is deeper than the mean of a window around it.
    occlusion_windows_per_image_height: int = 50
    occlusion_depth_m: float = 0.02  # the excess depth that gives the full strength
    occlusion_strength: float = 0.45

    # A step in depth is the edge of a hem, a lapel or a pocket, and casts a thin shadow. The
    # smallest such step is a fixed depth plus a fraction of a pixel's size.
    edge_min_step_m: float = 0.0008
    edge_min_step_pixels: float = 0.3
    edge_ramp_m: float = 0.001
    edge_shadow_strength: float = 0.45

    # A faint sheen keeps the folds of black cloth visible.
    sheen_strength: float = 0.012
    sheen_exponent: int = 4
    max_sheen_darkening_fraction: float = 0.4


SHADING = ShadingConfig()


def decode_srgb(values: np.ndarray) -> np.ndarray:
    """Convert sRGB `values` from 0 to 1 into linear light, as IEC 61966-2-1 specifies."""
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


# The 8-bit sRGB code of each of 4096 evenly spaced levels of linear light.
_SRGB_ENCODING_TABLE = np.searchsorted(
    decode_srgb(np.arange(0.5, 255) / 255), np.linspace(0, 1, 4096)
).astype(np.uint8)


def compute_direct_light(normals: np.ndarray) -> np.ndarray:
    """Return the light (pixels,) on `normals` (pixels, 3): of any length, in the camera's axes."""
    lengths = np.linalg.norm(normals, axis=1) + 1e-9
    signed_lengths = np.copysign(lengths, normals[:, 2] + SHADING.normal_flip_margin)
    unit_normals = normals / signed_lengths[:, None]
    return SHADING.ambient_intensity + sum(
        light.intensity * (unit_normals @ light.direction).clip(0) for light in SHADING.lights
    )


def compute_occlusion_factors(
    depth_map: np.ndarray, coverage_mask: np.ndarray, image_height: int
) -> np.ndarray:
    """Return the factor (pixels,) by which creases darken each pixel of `coverage_mask`.

    `depth_map` is in meters. It may be a crop of an image that has `image_height` rows.
    """
    window_size = image_height // SHADING.occlusion_windows_per_image_height + 1
    depths = np.where(coverage_mask, depth_map, 0).astype(np.float32)
    coverage = coverage_mask.astype(np.float32)
    mean_depths = (
        ndimage.uniform_filter(depths, window_size, mode="constant")[coverage_mask]
        / ndimage.uniform_filter(coverage, window_size, mode="constant")[coverage_mask]
    )
    occlusion = ((depths[coverage_mask] - mean_depths) / SHADING.occlusion_depth_m).clip(0, 1)
    return 1 - SHADING.occlusion_strength * occlusion


def compute_edge_shadow_factors(
    depth_map: np.ndarray, coverage_mask: np.ndarray, pixel_size_m: float
) -> np.ndarray:
    """Return the factor (pixels,) by which steps in depth darken each pixel of `coverage_mask`."""
    depths = np.where(coverage_mask, depth_map, BACKGROUND_DEPTH_M).astype(np.float32)
    steps = np.maximum(*(ndimage.correlate1d(depths, (-1, 2, -1), axis) for axis in (0, 1)))
    excess = steps - SHADING.edge_min_step_m - SHADING.edge_min_step_pixels * pixel_size_m
    shadow = (excess / SHADING.edge_ramp_m).clip(0, 1)
    widened_shadow = ndimage.maximum_filter(shadow * coverage_mask, 2)
    return 1 - SHADING.edge_shadow_strength * widened_shadow[coverage_mask]


def shade_pixels(base_colors: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Return 8-bit sRGB colors (pixels, 3) for linear `base_colors` under `light` (pixels,)."""
    colors = base_colors * light[:, None]
    sheen = SHADING.sheen_strength * (light[:, None] ** SHADING.sheen_exponent - 1)
    colors += np.maximum(sheen, -SHADING.max_sheen_darkening_fraction * colors)
    levels = (colors.clip(0, 1) * (len(_SRGB_ENCODING_TABLE) - 1) + 0.5).astype(int)
    return _SRGB_ENCODING_TABLE[levels]
