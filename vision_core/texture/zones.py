"""Grouping a garment's zones by fabric, and choosing the zone that shows each fabric best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from schemas.texture import ZONES, Zone
from sim_core.rendering.uv_atlas import UVChart
from vision_core.texture.back_projection import AtlasObservation
from vision_core.texture.colors import compute_shade_distance
from vision_core.texture.periodicity import Repeat, is_clear_repeat, measure_repeat


@dataclass(frozen=True)
class ZoneThresholds:
    """Set by inspection."""

    min_area_cm2: float = 150.0  # that must be observed of a zone to analyze it separately
    sleeve_weight: float = 0.4  # of a sleeve's area. A trunk is fitted more accurately.
    max_shading: float = 1.15  # between zones of one fabric
    max_color_distance: float = 14.0  # in CIELAB, between their mean colors
    max_wave_difference: float = 0.7  # between their wave vectors, relative to the main zone's


ZONE_THRESHOLDS = ZoneThresholds()


class FabricGroup(NamedTuple):
    zones: tuple[Zone, ...]
    charts: list[UVChart]


def measure_main_repeat(observation: AtlasObservation) -> Repeat | None:
    charts = select_best_observed_charts(observation, tuple(observation.zones))
    return measure_repeat(observation, charts)


def select_best_observed_charts(
    observation: AtlasObservation, zones: Sequence[Zone]
) -> list[UVChart]:
    return observation.zones[_select_best_observed_zone(observation, zones)]


def group_zones_by_fabric(
    observation: AtlasObservation, by_repeat: bool = False
) -> list[FabricGroup]:
    """Return the main fabric's group, which has the unobserved zones too, then each other zone.

    Zones are compared by color, and with `by_repeat` also by their repeats.
    """
    main_zone = _select_best_observed_zone(observation, tuple(observation.zones))
    separate_zones = [
        zone
        for zone in observation.zones
        if zone != main_zone and _has_other_fabric(observation, zone, main_zone, by_repeat)
    ]
    shared_zones = [zone for zone in ZONES if zone != main_zone and zone not in separate_zones]
    zone_groups: list[tuple[Zone, ...]] = [(main_zone, *shared_zones)]
    zone_groups += [(zone,) for zone in separate_zones]
    return [
        FabricGroup(zones, [chart for zone in zones for chart in observation.zones.get(zone, [])])
        for zones in zone_groups
    ]


def _select_best_observed_zone(observation: AtlasObservation, zones: Sequence[Zone]) -> Zone:
    def compute_weighted_area(zone: Zone) -> float:
        weight = ZONE_THRESHOLDS.sleeve_weight if zone == "sleeves" else 1
        return float(_get_reliable_mask(observation, zone).sum() * weight)

    return max((zone for zone in zones if zone in observation.zones), key=compute_weighted_area)


def _get_reliable_mask(observation: AtlasObservation, zone: Zone) -> np.ndarray:
    return observation.reliable & observation.get_chart_mask(observation.zones[zone])


def _has_other_fabric(
    observation: AtlasObservation, zone: Zone, main_zone: Zone, by_repeat: bool
) -> bool:
    masks = [_get_reliable_mask(observation, name) for name in (zone, main_zone)]
    if min(map(observation.measure_area_cm2, masks)) < ZONE_THRESHOLDS.min_area_cm2:
        return False
    color, main_color = (observation.lab[mask].mean(0) for mask in masks)
    distance = compute_shade_distance(color, main_color, ZONE_THRESHOLDS.max_shading)
    if distance > ZONE_THRESHOLDS.max_color_distance:
        return True
    if not by_repeat:
        return False
    repeat = measure_repeat(observation, observation.zones[zone])
    if repeat is None or not is_clear_repeat(repeat):
        return False
    main_repeat = measure_repeat(observation, observation.zones[main_zone])
    return main_repeat is not None and all(
        abs(repeat.waves[0] / main_wave - sign) > ZONE_THRESHOLDS.max_wave_difference
        for main_wave in main_repeat.waves
        for sign in (1, -1)
    )
