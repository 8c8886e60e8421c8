"""Whether a second photo shows the same outfit as the first.

The photos are compared zone by zone on the body, so neither pose nor layer plan has to agree.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image
from skimage.color import rgb2lab

from schemas.perception import GARMENT_REGIONS, Region
from vision_core.perception.image_io import get_window_pixels
from vision_core.scene import Scene
from vision_core.texture.colors import compute_palette, to_bytes, to_lab


@dataclass(frozen=True)
class ConsistencyThresholds:
    """Chosen on training photos and renders. `benchmarks.refusals` measures their error rates."""

    min_zone_area_cm2: float = 120.0  # for a zone to be compared
    min_color_fraction: float = 0.08  # of a zone's cloth, for a color to count as present in it
    max_color_distance: float = 10.0  # in the space of `_embed_colors`, with the light's cost
    lightness_weight: float = 0.5
    chroma_scale: float = 25.0  # CIELAB chroma, above which differences are compressed
    light_costs_per_stop: tuple[float, float] = (2.0, 8.0)  # for the two columns of `LIGHTS`
    # The fraction of a zone's cloth whose colors must occur in the other photo. A back view need
    # not show a front print, or what lies under an open jacket or coat.
    matched_fraction: float = 0.5
    matched_fraction_of_upper_front: float = 0.2
    matched_fraction_of_lower_front: float = 0.0
    max_bare_difference: float = 0.5  # in the fraction of a limb that is bare
    max_covered_from_behind: float = 0.75  # the same, where a coat, cape or train may hide it


THRESHOLDS = ConsistencyThresholds()
MATCHED_FRACTION_OF_FRONT = {
    "upper body": THRESHOLDS.matched_fraction_of_upper_front,
    "lower body": THRESHOLDS.matched_fraction_of_lower_front,
}
PALETTE_SIZE = 5
GAMMA = 2.2
# Changes of light between the photos, in stops: exposure, and red against blue.
LIGHTS = np.array([*product(np.linspace(-1.5, 1.5, 9), np.linspace(-0.45, 0.45, 7))])
LIGHT_COSTS = np.abs(LIGHTS) @ THRESHOLDS.light_costs_per_stop


class Palette(NamedTuple):
    colors: np.ndarray  # (n, 3): sRGB from 0 to 1
    fractions: np.ndarray


class Appearance(NamedTuple):
    """By zone of the body, for the zones that are in view."""

    palettes: dict[str, Palette]
    # The bare fraction of each limb, without and with tights or boots.
    bare_ranges: dict[str, tuple[float, float]]


def find_mismatch(
    photo: tuple[Scene, Image.Image], view: tuple[Scene, Image.Image], is_back_view: bool
) -> str | None:
    """Return how the outfit in `view` differs from that in `photo`, or None if they agree."""
    lowest_level = max(_get_lowest_level(scene) for scene, _ in (photo, view))
    first = _describe_appearance(*photo, lowest_level)
    second = _describe_appearance(*view, lowest_level)
    distances = _measure_color_distances(first, second, is_back_view)
    zones = [
        zone for zone, distance in distances.items() if distance > THRESHOLDS.max_color_distance
    ]
    if zones:
        return f"the clothes on the {' and '.join(zones)} have other colours"
    max_covered = (
        THRESHOLDS.max_covered_from_behind if is_back_view else THRESHOLDS.max_bare_difference
    )
    for limb in sorted(first.bare_ranges.keys() & second.bare_ranges.keys()):
        first_low, first_high = first.bare_ranges[limb]
        second_low, second_high = second.bare_ranges[limb]
        if second_low - first_high > THRESHOLDS.max_bare_difference:
            return f"the {limb} are bare, where the first photo has them covered"
        if first_low - second_high > max_covered:
            return f"the {limb} are covered, where the first photo has them bare"
    return None


def _get_lowest_level(scene: Scene) -> float:
    """Return the height on the body, as a fraction of its height, at which the photo ends."""
    in_view = scene.measurer.trunk_mask & scene.perception.in_photo
    return float(scene.measurer.level_cm[in_view].min(initial=np.inf)) / scene.figure.height


def _describe_appearance(scene: Scene, photo: Image.Image, lowest_level: float) -> Appearance:
    """Return the palettes and bare fractions above `lowest_level`, a fraction of the height."""
    measurer = scene.measurer
    body = scene.mannequin.measurements
    regions = scene.perception.regions
    min_pixel_count = THRESHOLDS.min_zone_area_cm2 / measurer.pixel_size_cm**2

    def select_band(low: float, high: float) -> np.ndarray:
        low = max(low, lowest_level * body.height)
        return ~measurer.sleeve_region_mask & (measurer.level_cm > low) & (measurer.level_cm < high)

    cloth = np.isin(regions, GARMENT_REGIONS)
    pixels = get_window_pixels(photo, scene.perception)
    palettes = {}
    for name, zone in {
        "upper body": measurer.sleeve_region_mask
        | select_band(body.waist_level + 3, body.nape_level),
        "lower body": select_band(0.2 * body.height, body.hip_level - 5),
    }.items():
        if (zone & cloth).sum() >= min_pixel_count:
            colors, fractions = compute_palette(to_lab(pixels[zone & cloth][::4]), PALETTE_SIZE)
            palettes[name] = Palette(to_bytes(colors) / 255, fractions)

    bare_ranges = {}
    legs = select_band(0.14 * body.height, 0.34 * body.height)
    for name, zone in {"arms": measurer.sleeve_region_mask, "legs": legs}.items():
        skin_count = (regions[zone] == Region.SKIN).sum()
        legwear_count = (regions[zone] == Region.LEGWEAR).sum()
        total = skin_count + legwear_count + cloth[zone].sum()
        if total >= min_pixel_count:
            bare_ranges[name] = (skin_count / total, (skin_count + legwear_count) / total)
    return Appearance(palettes, bare_ranges)


def _measure_color_distances(
    first: Appearance, second: Appearance, is_back_view: bool
) -> dict[str, float]:
    """Return each zone's distance, under the one change of light that best suits all zones."""
    distances = {}
    for zone in first.palettes:
        if zone not in second.palettes:
            continue
        source = first.palettes[zone]
        target = second.palettes[zone]
        source_colors = _embed_colors(_relight_colors(source.colors, 0.5))
        target_colors = _embed_colors(_relight_colors(target.colors, -0.5))
        pairwise = np.linalg.norm(source_colors[:, :, None] - target_colors[:, None], axis=3)
        fraction = MATCHED_FRACTION_OF_FRONT[zone] if is_back_view else THRESHOLDS.matched_fraction
        distances[zone] = LIGHT_COSTS + np.maximum(
            _get_quantile_distance(pairwise, source, target, fraction),
            _get_quantile_distance(pairwise.mT, target, source, THRESHOLDS.matched_fraction),
        )
    if not distances:
        return {}
    best_light = np.sum([*distances.values()], axis=0).argmin()
    return {zone: float(values[best_light]) for zone, values in distances.items()}


def _get_quantile_distance(
    pairwise: np.ndarray, source: Palette, target: Palette, fraction: float
) -> np.ndarray:
    """Return each light's distance within which `fraction` of `source` occurs in `target`."""
    nearest = pairwise[:, :, target.fractions >= THRESHOLDS.min_color_fraction].min(2)
    return np.asarray(
        np.quantile(nearest, fraction, axis=1, weights=source.fractions, method="inverted_cdf")
    )


def _relight_colors(colors: np.ndarray, fraction: float) -> np.ndarray:
    """Return sRGB `colors` (n, 3) under `fraction` of each change in `LIGHTS`."""
    exposure, warmth = LIGHTS.T
    stops = exposure[:, None] + np.outer(warmth, (1, 0, -1))
    return np.clip(colors * 2 ** (fraction * stops[:, None] / GAMMA), 0, 1)


def _embed_colors(colors: np.ndarray) -> np.ndarray:
    """Map sRGB to CIELAB, with less weight on lightness and on differences of strong chroma."""
    lab = rgb2lab(colors)
    chroma = np.hypot(lab[..., 1:2], lab[..., 2:]) + 1e-6
    compression = THRESHOLDS.chroma_scale * np.log1p(chroma / THRESHOLDS.chroma_scale) / chroma
    return np.concatenate(
        [THRESHOLDS.lightness_weight * lab[..., :1], compression * lab[..., 1:]], -1
    )
