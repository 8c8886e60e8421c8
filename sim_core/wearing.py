"""Draping of a complete outfit, and conversion of the result to renderable surfaces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from garment_core.drafting import draft_outfit
from garment_core.pattern import Pattern
from schemas.body import Figure, Pose
from schemas.metrics import DrapeReport
from schemas.outfit import Outfit
from sim_core.body.model import Body
from sim_core.drape import move_to_pose, simulate_rest_drape
from sim_core.draping.validation import validate_layers
from sim_core.executor import MapFunction
from sim_core.layering import DrapeQuality, push_out_of_body, settle_layers, sew_with_retries
from sim_core.mannequin import mannequin
from sim_core.render import BODY_COLOR, Surface, TextureMapping
from sim_core.rendering.texture_baking import GarmentMaterial
from sim_core.solver.solver import Drape

__all__ = ["surfaces", "wear"]


@dataclass(frozen=True)
class DrapedOutfit:
    """Drapes and their reports by garment name, from inner to outer.

    For an outfit with no pose, `posed` holds the same drapes as `rest`.
    """

    rest: dict[str, Drape]
    posed: dict[str, Drape]
    reports: dict[str, DrapeReport]


class _SettlingJob(NamedTuple):
    drapes: Sequence[Drape]  # trial drapes, from inner to outer
    is_posed: bool


def wear(
    outfit: Outfit, quality: DrapeQuality = "final", map_function: MapFunction = map
) -> DrapedOutfit:
    """Draft and drape `outfit`. On a CPU, the same outfit always gives the same meshes.

    Pass a process pool's `map` as `map_function` to drape the garments in parallel.
    """
    patterns = draft_outfit(outfit, mannequin(outfit.body, outfit.pose).measurements)
    return drape_patterns(patterns, outfit.body, outfit.pose, quality, outfit.seed, map_function)


def drape_patterns(
    patterns: dict[str, Pattern],
    figure: Figure,
    pose: Pose | None,
    quality: DrapeQuality,
    seed: int = 0,
    map_function: MapFunction = map,
) -> DrapedOutfit:
    """Drape `patterns`, ordered from inner to outer, on `figure` at rest and in `pose`.

    Each garment is first draped alone. The garments are then settled together, once for each pose.
    """
    drape_garment = partial(_drape_garment, figure, pose, quality, seed)
    rest_trials, posed_trials = zip(*map_function(drape_garment, patterns.values()), strict=True)
    jobs = [_SettlingJob(rest_trials, is_posed=False)]
    if pose:
        jobs.append(_SettlingJob(posed_trials, is_posed=True))
    settled = list(map_function(partial(_settle_outfit, figure, pose, quality), jobs))
    rest_drapes = settled[0]
    posed_drapes = settled[-1]

    wearer = mannequin(figure, pose)
    reports = validate_layers(
        rest_drapes, posed_drapes, wearer.rest_collider, wearer.posed_collider
    )
    return DrapedOutfit(
        rest=dict(zip(patterns, rest_drapes, strict=True)),
        posed=dict(zip(patterns, posed_drapes, strict=True)),
        reports=dict(zip(patterns, reports, strict=True)),
    )


def surfaces(
    body: Body, drapes: dict[str, Drape], materials: Mapping[str, GarmentMaterial | str]
) -> list[Surface]:
    """Return the surface of `body`, followed by a surface for each of `drapes`.

    `materials` maps each garment's name to a baked material, or to a color such as "#336699".
    """
    body_surface = Surface("body", body.vertices, body.faces, BODY_COLOR)
    garment_surfaces = [
        _build_garment_surface(name, drape, materials[name]) for name, drape in drapes.items()
    ]
    return [body_surface, *garment_surfaces]


def _build_garment_surface(name: str, drape: Drape, material: GarmentMaterial | str) -> Surface:
    cloth = drape.cloth
    if not isinstance(material, GarmentMaterial):
        return Surface(name, drape.vertices, cloth.faces, color=material)
    uv = material.atlas.compute_texel_coordinates(cloth) / material.atlas.shape[::-1]
    mapping = TextureMapping(material, uv, cloth.flat_faces, cloth.point_to_vertex)
    return Surface(name, drape.vertices, cloth.faces, material.color, texture_mapping=mapping)


def _drape_garment(
    figure: Figure, pose: Pose | None, quality: DrapeQuality, seed: int, pattern: Pattern
) -> tuple[Drape, Drape | None]:
    """Return trial drapes of `pattern` alone: in the rest pose, and in `pose` if there is one."""
    wearer = mannequin(figure, pose)
    if quality == "final":
        rest_drape = sew_with_retries(pattern, wearer.rest_collider, seed)
    else:
        rest_drape = simulate_rest_drape(pattern, wearer.rest_collider, seed)
    if not pose:
        return rest_drape, None
    return rest_drape, move_to_pose(rest_drape, wearer.transition_colliders)


def _settle_outfit(
    figure: Figure, pose: Pose | None, quality: DrapeQuality, job: _SettlingJob
) -> list[Drape]:
    wearer = mannequin(figure, pose)
    if job.is_posed:
        return settle_layers(job.drapes, wearer.posed_collider, quality)
    drapes = settle_layers(job.drapes, wearer.rest_collider, quality)
    return [push_out_of_body(drape, wearer.rest_collider) for drape in drapes]
