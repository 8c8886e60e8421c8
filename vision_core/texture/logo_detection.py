"""Finding placed artwork, such as a logo, on plain cloth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from schemas.perception import Box
from vision_core.texture import colors
from vision_core.texture.back_projection import AtlasObservation
from vision_core.texture.colors import compute_shade_distance, compute_weighted_blur, to_odd_size


@dataclass(frozen=True)
class ArtworkThresholds:
    """Set by inspection. Distances are in CIELAB, and sizes are the widths of square filters."""

    ink_distances: tuple[float, float] = (7.0, 15.0)  # from the cloth, for opacities of 0 and 1
    plain_shading: float = 1.15  # the factor by which plain cloth's lighting may vary
    border_size_cm: float = 8.0
    min_plain_fraction: float = 0.75  # of the cloth around placed artwork
    edge_size_cm: float = 1.5
    # Near plain cloth its lighting is known, so ink is measured against the local color:
    local_sigma_cm: float = 3.0
    local_size_cm: float = 6.0
    predicted_local_distances: tuple[float, float] = (4.0, 8.0)  # where the router predicts artwork
    other_local_distances: tuple[float, float] = (16.0, 24.0)
    min_logit_fraction: float = 0.5  # of the router's highest, for such a prediction
    # A blob of ink is artwork if it is predicted, or else is sharp, reliable and central:
    min_predicted_fraction: float = 0.3
    sharpness_sigma_cm: float = 0.4
    min_sharp_distance: float = 3.0
    min_sharp_fraction: float = 0.1
    min_reliable_fraction: float = 0.6
    min_central_depth_cm: float = 3.0
    min_central_fraction: float = 0.8
    max_gap_cm: float = 3.0  # between the letters or parts of one piece of artwork
    min_area_cm2: float = 1.5
    min_area_fraction: float = 0.05  # of the largest piece's


ARTWORK = ArtworkThresholds()


def estimate_background_color(observation: AtlasObservation) -> np.ndarray:
    """Return the cloth's color: the one of which the mask and its border have most shades."""
    border_size = round(ARTWORK.border_size_cm * observation.atlas.texels_per_cm)
    border = observation.reliable & ~ndimage.minimum_filter(observation.in_mask, border_size)
    garment_sample = colors.subsample_values(observation.garment_colors)
    sample = np.concatenate([garment_sample, colors.subsample_values(observation.lab[border])])
    centers, _ = colors.compute_palette(sample, 6)
    shade_masks = [
        compute_shade_distance(sample, center, ARTWORK.plain_shading) < ARTWORK.ink_distances[0]
        for center in centers
    ]
    is_plain = max(shade_masks, key=np.count_nonzero)
    return colors.estimate_fabric_color(sample[is_plain] if is_plain.any() else sample)


def has_placed_artwork(observation: AtlasObservation) -> bool:
    """Return whether the cloth is mostly plain, with artwork on it."""
    background_color = estimate_background_color(observation)
    opacity = estimate_artwork_opacity(observation, background_color)
    remainder = observation.reliable & ~_get_sleeve_mask(observation) & ~(opacity > 0)
    if not opacity.any() or not remainder.any():
        return False
    distances = compute_shade_distance(observation.lab[remainder], background_color)
    return bool(np.mean(distances < ARTWORK.ink_distances[1]) > ARTWORK.min_plain_fraction)


def estimate_artwork_opacity(
    observation: AtlasObservation, background_color: np.ndarray, boxes: Sequence[Box] = ()
) -> np.ndarray:
    """Return the artwork's opacity at each texel. It lies in `boxes`, or else off the sleeves.

    Ink differs from `background_color` by more than a fold could. Where the router or `boxes`
    predict artwork, fainter ink counts.
    """
    texels_per_cm = observation.atlas.texels_per_cm
    lab = observation.lab
    search_mask = observation.get_box_mask(boxes) if boxes else ~_get_sleeve_mask(observation)
    edge_size = to_odd_size(ARTWORK.edge_size_cm * texels_per_cm)
    search_mask &= ndimage.minimum_filter(observation.in_mask, edge_size)
    if not search_mask.any():
        return np.zeros(search_mask.shape)
    if boxes:
        predicted = search_mask
    else:
        logits = observation.artwork_logits
        predicted = logits > max(0.0, ARTWORK.min_logit_fraction * logits[search_mask].max())

    distances = compute_shade_distance(lab, background_color)
    global_opacity = (distances - ARTWORK.ink_distances[0]) / np.ptp(ARTWORK.ink_distances)
    local_distances = _compute_local_distances(observation, background_color)
    local_opacity = np.where(
        predicted,
        _normalize_values(local_distances, *ARTWORK.predicted_local_distances),
        _normalize_values(local_distances, *ARTWORK.other_local_distances),
    )
    opacity = np.where(search_mask, np.maximum(global_opacity, local_opacity).clip(0, 1), 0)
    ink = opacity > 0.5
    if not boxes:
        ink = _select_artwork_blobs(observation, ink, predicted)
    return np.where(_select_large_pieces(ink, texels_per_cm), opacity, 0)


def _get_sleeve_mask(observation: AtlasObservation) -> np.ndarray:
    return observation.get_chart_mask(observation.zones.get("sleeves", []))


def _normalize_values(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return (values - low) / (high - low)


def _compute_local_distances(
    observation: AtlasObservation, background_color: np.ndarray
) -> np.ndarray:
    """Return each texel's distance from the plain cloth around it, or 0 if none is near."""
    texels_per_cm = observation.atlas.texels_per_cm
    lab = observation.lab
    distances = compute_shade_distance(lab, background_color, ARTWORK.plain_shading)
    plain = observation.reliable & (distances < ARTWORK.ink_distances[0] / 2)
    local_colors = compute_weighted_blur(lab, plain, ARTWORK.local_sigma_cm * texels_per_cm)
    is_near_plain = ndimage.maximum_filter(plain, round(ARTWORK.local_size_cm * texels_per_cm))
    return np.where(is_near_plain, np.linalg.norm(lab - local_colors, axis=2), 0)


def _select_artwork_blobs(
    observation: AtlasObservation, ink: np.ndarray, predicted: np.ndarray
) -> np.ndarray:
    """Return `ink` without shadows, which are soft, or straps, hair and hands, which reach in."""
    texels_per_cm = observation.atlas.texels_per_cm
    blobs, blob_count = ndimage.label(ink, np.ones((3, 3)))
    areas = np.bincount(blobs[ink], minlength=blob_count + 1).clip(1)

    def measure_fractions(mask: np.ndarray) -> np.ndarray:
        return np.bincount(blobs[ink], mask[ink], blob_count + 1) / areas

    sigma = ARTWORK.sharpness_sigma_cm * texels_per_cm
    blurred = compute_weighted_blur(observation.lab, observation.in_mask, sigma)
    sharp = np.linalg.norm(observation.lab - blurred, axis=2) > ARTWORK.min_sharp_distance
    depths_cm = ndimage.distance_transform_edt(observation.in_mask) / texels_per_cm
    central = depths_cm > ARTWORK.min_central_depth_cm
    is_artwork = (measure_fractions(predicted) > ARTWORK.min_predicted_fraction) | (
        (measure_fractions(sharp) > ARTWORK.min_sharp_fraction)
        & (measure_fractions(observation.reliable) > ARTWORK.min_reliable_fraction)
        & (measure_fractions(central) > ARTWORK.min_central_fraction)
    )
    return ink & is_artwork[blobs]


def _select_large_pieces(ink: np.ndarray, texels_per_cm: float) -> np.ndarray:
    """Return a mask around each group of nearby `ink` that is large enough to be artwork."""
    gap_size = to_odd_size(ARTWORK.max_gap_cm * texels_per_cm)
    pieces, piece_count = ndimage.label(ndimage.maximum_filter(ink, gap_size))
    areas_cm2 = np.bincount(pieces[ink], minlength=piece_count + 1) / texels_per_cm**2
    is_large = areas_cm2 > max(ARTWORK.min_area_cm2, ARTWORK.min_area_fraction * areas_cm2.max())
    # This erodes two texels less than the dilation above, to keep the ink's soft edges.
    return ndimage.minimum_filter(is_large[pieces], gap_size - 4)
