"""The pins that hold a garment in place on the body. Lengths are in meters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from garment_core.notions import PINNED_WAIST_LABEL
from garment_core.parts.shoulders import TOP_LABEL
from garment_core.trims.belt import BELT_LABEL
from sim_core.draping.initial_placement import transform_to_world
from sim_core.mesh.cloth_mesh import ClothMesh
from sim_core.solver.collider import Collider
from sim_core.solver.pins import Pins
from sim_core.solver.solver import Drape, Solver

LEVEL_LABELS = (PINNED_WAIST_LABEL, TOP_LABEL, BELT_LABEL)  # of edges that keep their height
NECK_LABELS = ("left_collar", "right_collar")


@dataclass(frozen=True)
class PinConfig:
    """The positions of pins on the body. Set by inspection."""

    # Fractions of the body's height.
    chest_half_width_fraction: float = 0.085
    chin_height_fraction: float = 0.845
    shoulder_vertex_count: int = 300  # the body vertices that give the height under a neck point
    neck_point_drop_m: float = 0.02  # below that height
    neck_point_z_m: float = -0.015
    armhole_belt_clearance_m: float = 0.02


PINNING = PinConfig()


def create_solver(drapes: Sequence[Drape], collider: Collider, layered: bool = True) -> Solver:
    """Return a `Solver` for `drapes`, with each one pinned to the body of `collider`."""
    pins = [compute_pins(drape.cloth, collider.rest_vertices) for drape in drapes]
    return Solver(drapes, collider, pins, layered)


def compute_pins(cloth: ClothMesh, body_vertices: np.ndarray) -> Pins:
    """Return the pins of `cloth` on a body that has `body_vertices` (n, 3) in the rest pose.

    A waist or a strapless edge keeps its height, as elastic or a belt would make it. The two points
    beside the neck keep their positions on the shoulders.
    """
    targets = np.zeros((cloth.vertex_count, 3))
    axes = np.zeros((cloth.vertex_count, 3))
    body_height = body_vertices[:, 1].max()
    _pin_level_edges(targets, axes, cloth, body_height)

    if cloth.has_belt and cloth.arm_mask.any():  # A belt pushes a deep armhole up.
        armhole = cloth.find_edge_vertices("armhole")
        armhole = armhole[~axes[armhole].any(1)]
        belt_height = targets[cloth.find_edge_vertices(BELT_LABEL), 1].max()
        targets[armhole, 1] = belt_height + PINNING.armhole_belt_clearance_m
        axes[armhole, 1] = -1

    below_chin = body_vertices[body_vertices[:, 1] < PINNING.chin_height_fraction * body_height]
    for x, vertex in _find_neck_points(cloth):
        nearest = np.argsort(np.abs(below_chin[:, 0] - x))[: PINNING.shoulder_vertex_count]
        shoulder_height = below_chin[nearest, 1].max()
        targets[vertex] = (x, shoulder_height - PINNING.neck_point_drop_m, PINNING.neck_point_z_m)
        axes[vertex] = (1, -1, 1)
    return Pins(targets, axes)


def _pin_level_edges(
    targets: np.ndarray, axes: np.ndarray, cloth: ClothMesh, body_height: float
) -> None:
    """Write the `targets` and `axes` of the edges that have one of `LEVEL_LABELS`."""
    for edge_ref, points in cloth.edge_points.items():
        edge = cloth.pattern.get_edge(edge_ref)
        if edge.label not in LEVEL_LABELS:
            continue
        panel = cloth.pattern.panels[edge_ref[0]]
        positions = transform_to_world(panel, cloth.flat_points_cm[points])
        vertices = cloth.point_to_vertex[points]
        targets[vertices] = positions
        axes[vertices] = (0, 1, 0)
        if edge.label == TOP_LABEL and panel.label != "arm":
            # Beside the chest, a strapless edge would be pinned inside an arm.
            chest_half_width = PINNING.chest_half_width_fraction * body_height
            axes[vertices[np.abs(positions[:, 0]) > chest_half_width]] = 0
        if edge.sweep:  # A curved band is worn level, at the height of its midpoint.
            center = edge.arc_center
            rise_cm = np.sign((edge.polyline - center).imag.mean()) * abs(edge.start - center)
            targets[vertices, 1] = (panel.translation[1] + center.imag + rise_cm) / 100


def _find_neck_points(cloth: ClothMesh) -> list[tuple[float, int]]:
    """Return the world x and the vertex index of the highest point on each side's neckline."""
    highest_by_label: dict[str, tuple[float, float, int]] = {}  # y, x, vertex index
    for edge_ref, points in cloth.edge_points.items():
        label = cloth.pattern.get_edge(edge_ref).label
        if label not in NECK_LABELS:
            continue
        panel = cloth.pattern.panels[edge_ref[0]]
        positions = transform_to_world(panel, cloth.flat_points_cm[points])
        vertices = cloth.point_to_vertex[points]
        highest = max(zip(positions[:, 1], positions[:, 0], vertices, strict=True))
        highest_by_label[label] = max(highest_by_label.get(label, highest), highest)
    return [(x, vertex) for _, x, vertex in highest_by_label.values()]
