"""Projection of cloth to the inside of what is worn over it: a waistband, a jacket or a belt.

These functions give the solver a starting state with the layers in order. Lengths are in meters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from garment_core.trims.belt import BELT_LABEL
from sim_core.mesh.cloth_mesh import BELT_PLY
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.solver.collider import Collider
from sim_core.solver.mesh_queries import MeshTree
from sim_core.solver.solver import Drape


@dataclass(frozen=True)
class ProjectionConfig:
    """The distances that the projections use. Set by inspection."""

    layer_clearance_m: float = 0.003
    belt_flare_slope: float = 1.5  # the growth in radius for each meter above or below a belt
    # An inner underarm is raised above the outer one by this fraction of the mesh spacing.
    underarm_clearance_spacings: float = 0.5
    # The lift of an underarm fades with height and with distance. Each range is a base length
    # plus `underarm_range_per_lift` times the lift.
    underarm_base_height_range_m: float = 0.02
    underarm_base_radius_m: float = 0.08
    underarm_range_per_lift: float = 1.5


PROJECTION = ProjectionConfig()


def project_inner_layers(drapes: Sequence[Drape], collider: Collider) -> list[Drape]:
    """Return `drapes`, ordered from inner to outer, with each moved inside all that follow it.

    This is also what tucks a top into a waistband.
    """
    outer_drapes: list[Drape] = []  # from outer to inner
    for drape in reversed(drapes):
        for outer in outer_drapes:
            drape = replace(drape, vertices=_raise_underarms(drape, outer))
        outer_meshes = [MeshTree(outer.vertices, outer.cloth.faces) for outer in outer_drapes]
        vertices = _project_inside_surfaces(drape, outer_meshes, collider)
        outer_drapes.append(replace(drape, vertices=vertices))
    return outer_drapes[::-1]


def project_under_blouse(drape: Drape, collider: Collider) -> np.ndarray:
    """Return the vertices of `drape`, with the cloth that its blouse overhangs moved under it."""
    cloth = drape.cloth
    outside_mask = cloth.above_waist_mask & (cloth.blouse_depth_m == 0)
    outside_faces = cloth.faces[(outside_mask & ~cloth.arm_mask)[cloth.faces].all(1)]
    projected = _project_inside_surfaces(drape, [MeshTree(drape.vertices, outside_faces)], collider)
    return np.where(outside_mask[:, None], drape.vertices, projected)


def project_inside_belt(drape: Drape) -> np.ndarray:
    """Return the vertices of `drape`, moved radially into an hourglass that fits inside its belt.

    The drape must be in the rest pose. The belt and the sleeves do not move.
    """
    cloth = drape.cloth
    vertices = drape.vertices
    belt_width_cm = max(
        np.ptp(panel.outline.imag)
        for panel in cloth.pattern.panels.values()
        if any(edge.label == BELT_LABEL for edge in panel.edges)
    )
    half_width = belt_width_cm / 200
    top_edge = vertices[cloth.find_edge_vertices(BELT_LABEL)]
    center = (top_edge.min(0) + top_edge.max(0)) / 2 - (0, half_width, 0)

    # Horizontal offsets from the belt's center, as x + iz.
    to_complex = np.array([1, 0, 1j])
    belt_offsets = (top_edge - center) @ to_complex
    offsets = (vertices - center) @ to_complex
    belt_radii = np.interp(
        np.angle(offsets), np.angle(belt_offsets), np.abs(belt_offsets), period=2 * np.pi
    )
    heights_beyond_belt = (np.abs(vertices[:, 1] - center[1]) - half_width - cloth.spacing_m).clip(
        0
    )
    max_radii = belt_radii - PROJECTION.layer_clearance_m
    max_radii += PROJECTION.belt_flare_slope * heights_beyond_belt

    is_movable = ~((cloth.vertex_plies == BELT_PLY) | cloth.arm_mask)
    excess = offsets * (1 - max_radii / np.abs(offsets)).clip(0) * is_movable
    return vertices - np.c_[excess.real, np.zeros(len(excess)), excess.imag]


def _raise_underarms(drape: Drape, outer: Drape) -> np.ndarray:
    """Return the vertices of `drape`, with the underarm of each sleeve above that of `outer`."""
    vertices = drape.vertices.copy()
    if not drape.cloth.arm_mask.any():
        return vertices
    center_x = drape.vertices[:, 0].mean()
    for side in (-1, 1):
        inner_armhole = _select_armhole_vertices(drape, center_x, side)
        outer_armhole = _select_armhole_vertices(outer, center_x, side)
        if len(inner_armhole) == 0 or len(outer_armhole) == 0:
            continue
        underarm = inner_armhole[inner_armhole[:, 1].argmin()]
        clearance = PROJECTION.underarm_clearance_spacings * drape.cloth.spacing_m
        lift = outer_armhole[:, 1].min() + clearance - underarm[1]
        if lift > 0:
            extra_range = PROJECTION.underarm_range_per_lift * lift
            height_range = extra_range + PROJECTION.underarm_base_height_range_m
            radius = PROJECTION.underarm_base_radius_m + extra_range
            relative_heights = (vertices[:, 1] - underarm[1]).clip(0) / height_range
            relative_distances = np.linalg.norm(vertices - underarm, axis=1) / radius
            vertices[:, 1] += (
                lift * (1 - relative_heights).clip(0) * np.exp(-(relative_distances**2))
            )
    return vertices


def _select_armhole_vertices(drape: Drape, center_x: float, side: int) -> np.ndarray:
    """Return the positions (n, 3) of the armhole on `side` (1 or -1) of `center_x`."""
    positions = drape.vertices[drape.cloth.find_edge_vertices("armhole")]
    return positions[side * (positions[:, 0] - center_x) > 0]


def _project_inside_surfaces(
    drape: Drape, outer_meshes: Sequence[MeshTree], collider: Collider
) -> np.ndarray:
    """Return the vertices of `drape`, moved toward the skin until inside all `outer_meshes`."""
    vertices = drape.vertices
    if not outer_meshes:
        return vertices
    clearance = PROJECTION.layer_clearance_m
    corners, weights = collider.find_closest_points(vertices, drape.cloth.arm_mask)
    skin_points = interpolate_barycentric(collider.vertices, corners, weights)
    distances = np.linalg.norm(vertices - skin_points, axis=1)
    outward = (vertices - skin_points) / np.maximum(distances, 1e-9)[:, None]
    for outer_mesh in outer_meshes:
        exit_distances = outer_mesh.find_exit_distances(skin_points, vertices + clearance * outward)
        # In a gap that is too narrow for the clearance, the vertex goes to the middle.
        max_distances = np.maximum(exit_distances - clearance, exit_distances / 2)
        distances = np.minimum(distances, max_distances)
    return skin_points + distances[:, None] * outward
