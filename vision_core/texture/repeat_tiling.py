"""Folding the observed texels of a repeating print, by their phase, into one tile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.cluster.vq import vq

from garment_core.geometry.edge import normalize_vector
from sim_core.rendering.uv_atlas import UVChart
from vision_core.texture import colors
from vision_core.texture.back_projection import AtlasObservation
from vision_core.texture.periodicity import REPEAT, Repeat, extract_signals, snap_to_grain


@dataclass(frozen=True)
class TilingConfig:
    """Set by inspection."""

    stripe_length_cm: float = 5.0  # of a tile, along its stripes
    oversampling: float = 1.5  # tile pixels for each texel
    side_range_pixels: tuple[int, int] = (8, 600)
    # A weak repeat's texels are weighted by exp(-falloff * d^2), d repeats from the clearest one.
    weak_repeat_falloff: float = 4.0
    color_count: int = 8
    vote_sigma_pixels: float = 0.8
    vote_exponent: int = 3  # A higher one gives sharper edges between colors.
    balancing_iteration_count: int = 12


CONFIG = TilingConfig()


class RepeatTile(NamedTuple):
    lab: np.ndarray  # (rows, columns, 3)
    across_cm: complex  # its top side
    down_cm: complex  # its left side
    anchor_panel: str
    origin_cm: complex  # a top left corner of the tile, on that panel


def fold_into_tile(
    observation: AtlasObservation, charts: Sequence[UVChart], repeat: Repeat
) -> RepeatTile:
    """Return one `repeat` of the print on `charts`, positioned on the best observed of them."""
    signals = extract_signals(observation, charts)
    if max(repeat.counts) > 1:  # Charts would disagree on which of several stripes comes first.
        signals = signals[:1]
    sides_cm = _compute_tile_sides(repeat)
    texels_per_cm = observation.atlas.texels_per_cm
    pixel_counts = [
        int(np.clip(CONFIG.oversampling * texels_per_cm * period, *CONFIG.side_range_pixels))
        for period in repeat.periods
    ]
    wave_count = len(repeat.waves)
    column_count = pixel_counts[0]
    row_count = pixel_counts[1] if wave_count > 1 else 1
    strides = (1, column_count)[:wave_count]
    is_weak = wave_count > 1 and repeat.strength < REPEAT.clear_strength
    clarity_sigma = texels_per_cm * min(repeat.periods) / 2

    cells = []
    weights = []
    origins_cm = []
    for signal in signals:
        phases, amplitudes = np.stack([signal.compute_phase(wave) for wave in repeat.waves], 1)
        tile_fractions = phases[:, signal.mask].T / repeat.counts % 1
        cells.append((tile_fractions * pixel_counts).astype(int) % pixel_counts @ strides)
        clarity = colors.compute_weighted_blur(
            signal.weights * amplitudes.prod(0), np.ones_like(signal.mask), clarity_sigma
        )
        clearest = clarity[signal.mask].argmax()
        points_cm = signal.points_cm[signal.mask]
        offset_cm = complex(*tile_fractions[clearest] @ sides_cm[:wave_count])
        origins_cm.append(complex(points_cm[clearest] - offset_cm))
        texel_weights = (signal.weights * amplitudes.mean(0) + 1e-6)[signal.mask]
        if is_weak:  # Repeats that differ would blur each other, so the clearest one dominates.
            distances = np.abs(points_cm - points_cm[clearest]) / max(repeat.periods)
            falloff = np.exp(-CONFIG.weak_repeat_falloff * distances**2)
            texel_weights *= (falloff if signal is signals[0] else 0) + 1e-4
        weights.append(texel_weights)

    lab = np.concatenate([signal.lab[signal.mask] for signal in signals])
    tile_lab = _vote_tile_colors(
        np.concatenate(cells), lab, np.concatenate(weights), (row_count, column_count)
    )
    across_cm, down_cm = (complex(*side) for side in sides_cm)
    return RepeatTile(tile_lab, across_cm, down_cm, signals[0].chart.panel_names[0], origins_cm[0])


def _compute_tile_sides(repeat: Repeat) -> np.ndarray:
    """Return the lattice vectors (2, 2) of `repeat` in centimeters, one in each row."""
    waves = [
        snap_to_grain(wave) / count for wave, count in zip(repeat.waves, repeat.counts, strict=True)
    ]
    if len(waves) == 1:
        waves.append(-1j * normalize_vector(waves[0]) / CONFIG.stripe_length_cm)
    return np.linalg.inv([(wave.real, wave.imag) for wave in waves]).T


def _vote_tile_colors(
    cells: np.ndarray, lab: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """Return a tile (*shape, 3) from the colors `lab` (n, 3), which fall in its `cells` (n,).

    A mean would turn it gray. So texels vote for palette colors, and each keeps its fraction.
    """
    centers, fractions = colors.compute_palette(lab, CONFIG.color_count)
    clusters, _ = vq(lab, centers)
    bin_count = shape[0] * shape[1] * len(centers)
    votes = np.bincount(cells * len(centers) + clusters, weights, bin_count).reshape(*shape, -1)
    sigma = CONFIG.vote_sigma_pixels
    votes = ndimage.gaussian_filter(votes, (sigma, sigma, 0), mode="wrap")
    votes = (votes / (votes.sum(2, keepdims=True) + 1e-12) + 1e-3) ** CONFIG.vote_exponent
    for _ in range(CONFIG.balancing_iteration_count):
        votes /= votes.sum(2, keepdims=True)
        votes *= fractions / votes.mean((0, 1))
    return votes / votes.sum(2, keepdims=True) @ centers
