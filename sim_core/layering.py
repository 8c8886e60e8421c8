"""Settling of separately draped garments against each other, and removal of intersections."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from garment_core.pattern import Pattern
from schemas.metrics import Quality
from sim_core.drape import remesh_drape, simulate_rest_drape
from sim_core.draping.layer_projection import project_inner_layers
from sim_core.draping.pins import create_solver
from sim_core.draping.schedules import (
    LAYERING,
    QUALITY_SETTINGS,
    SEWING,
    TRIAL_TIGHTENING,
    FixedStage,
    QualitySettings,
    SettlingStage,
)
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.solver.collider import Collider
from sim_core.solver.intersection_resolver import IntersectionResolver
from sim_core.solver.solver import Drape, Solver

# A "rough" drape is a preview whose intersections are not resolved.
DrapeQuality = Quality | Literal["rough"]


class _UntanglingResult(NamedTuple):
    drapes: list[Drape]
    intersection_count: int  # of the intersections that remain


def sew_with_retries(pattern: Pattern, collider: Collider, seed: int) -> Drape:
    """Return an untangled trial drape of `pattern` on `collider`, which is in the rest pose.

    While intersections remain, the pattern is sewn again more slowly, with the next seed. If every
    attempt leaves some, the drape with the fewest is returned.
    """
    results = []
    for attempt_index, multiplier in enumerate(SEWING.attempt_batch_multipliers):
        batch_count = multiplier * SEWING.seam_closing.batch_count
        drape = simulate_rest_drape(pattern, collider, seed + attempt_index, batch_count)
        result = _settle_and_untangle([drape], collider, LAYERING.settling_attempts[:1])
        results.append(result)
        if result.intersection_count == 0:
            break
    return min(results, key=lambda result: result.intersection_count).drapes[0]


def settle_layers(
    drapes: Sequence[Drape], collider: Collider, quality: DrapeQuality
) -> list[Drape]:
    """Settle trial `drapes`, ordered from inner to outer, against each other on `collider`.

    Return the drapes in the same order. Only the "final" `quality` changes their meshes.
    """
    if quality == "rough":
        return _settle_without_untangling(drapes, collider)
    settings = QUALITY_SETTINGS[quality]
    if quality == "final":
        coarse = _settle_and_untangle(drapes, collider, LAYERING.settling_attempts[:1])
        drapes = [remesh_drape(drape, settings.spacing_m) for drape in coarse.drapes]
    return finish_layers(drapes, collider, settings)


def finish_layers(
    drapes: Sequence[Drape], collider: Collider, settings: QualitySettings
) -> list[Drape]:
    """Untangle, settle and tighten `drapes`, whose meshes must have the spacing of `settings`."""
    result = _settle_and_untangle(drapes, collider, LAYERING.settling_attempts, settings.tightening)
    return result.drapes


def _settle_without_untangling(drapes: Sequence[Drape], collider: Collider) -> list[Drape]:
    if len(drapes) == 1:
        return list(drapes)
    solver = _build_layered_solver(drapes, collider)
    is_settled = LAYERING.settling_attempts[0].run_on(solver)
    TRIAL_TIGHTENING.run_on(solver)
    return _read_drapes(drapes, solver, is_settled)


def _settle_and_untangle(
    drapes: Sequence[Drape],
    collider: Collider,
    settling_attempts: Sequence[SettlingStage],
    tightening: Sequence[FixedStage] = (),
) -> _UntanglingResult:
    """Alternate untangling with `settling_attempts` until one ends at rest, then tighten."""
    solver = _build_layered_solver(drapes, collider)
    resolver = IntersectionResolver(solver)
    is_resolver_effective = True
    is_settled = False
    for stage in settling_attempts:
        if is_resolver_effective:
            is_resolver_effective = resolver.resolve_with_simulation()
        is_settled = stage.run_on(solver)
        if is_settled:
            break
    for stage in tightening:
        stage.run_on(solver)
    intersection_count = resolver.resolve_without_simulation()
    return _UntanglingResult(_read_drapes(drapes, solver, is_settled), intersection_count)


def _build_layered_solver(drapes: Sequence[Drape], collider: Collider) -> Solver:
    """Return a solver in which each garment starts inside the garments that follow it."""
    solver = create_solver(project_inner_layers(drapes, collider), collider)
    LAYERING.between_projections.run_on(solver)
    projected = project_inner_layers(_read_drapes(drapes, solver, is_settled=False), collider)
    solver.reset_positions(np.concatenate([drape.vertices for drape in projected]), collider)
    return solver


def _read_drapes(drapes: Sequence[Drape], solver: Solver, is_settled: bool) -> list[Drape]:
    """Return `drapes` with the current vertex positions of `solver`."""
    return [
        replace(drape, vertices=vertices, is_settled=is_settled)
        for drape, vertices in zip(drapes, solver.garment_vertices, strict=True)
    ]


def push_out_of_body(drape: Drape, collider: Collider) -> Drape:
    """Return `drape` with each vertex that is inside the body moved to just outside the skin.

    The solver leaves a few such vertices in creases of the body, such as the armpits.
    """
    body_mesh = collider.full_mesh
    vertices = drape.vertices.copy()
    indices = np.arange(len(vertices))
    for distance_m in LAYERING.push_out_distances_m:
        indices = indices[body_mesh.contains_points(vertices[indices])]
        corners, weights = body_mesh.find_closest_points(vertices[indices])
        skin_points = interpolate_barycentric(collider.vertices, corners, weights)
        outward = skin_points - vertices[indices]
        depths = np.linalg.norm(outward, axis=1, keepdims=True) + 1e-12
        vertices[indices] = skin_points + distance_m * outward / depths
    return replace(drape, vertices=vertices)
