"""Construction of a cloth mesh's stretching, bending and tack constraints."""

from dataclasses import dataclass
from math import radians, sin

import numpy as np
import warp as wp

from sim_core.mesh.cloth_mesh import ClothMesh
from sim_core.solver import kernels
from sim_core.solver.topology import compute_edge_keys, pair_half_edges

GRAVITY = 9.81  # m/s^2
# These two define `Fabric.stretch`: it is the strain across the grain at this tension in N/m, and
# the strain along the grain is this ratio of it.
REFERENCE_TENSION = 50.0
GRAIN_STRETCH_RATIO = 0.4


@dataclass(frozen=True)
class MaterialConfig:
    """The mapping from fabrics to constraints. Values were set by inspection unless noted."""

    # Calibrated so that a simulated cantilever at 1 cm spacing reproduces its bending length.
    bend_compliance_scale: float = 0.43
    # The lowest strain on the bias at `REFERENCE_TENSION`, which comes from shear.
    min_bias_stretch: float = 0.15
    crease_angle_radians: float = radians(90)
    crease_compliance_scale: float = 0.1
    # A triangle's height over its edge's length is clamped to this, to bound the bending weights.
    min_relative_height: float = 0.05
    # Two cloth surfaces are kept apart by the base distance plus this fraction of the spacing.
    base_contact_distance_m: float = 0.0015
    contact_distance_per_spacing: float = 0.14


MATERIAL_CONFIG = MaterialConfig()


def build_constraints(cloth: ClothMesh) -> tuple[np.ndarray, np.ndarray]:
    """Return a `Constraint` record for each edge and each tack of `cloth`, and their colors.

    No two constraints of one color share a vertex. The caller sets `initial_length` and
    `compression_scale`, which depend on the positions.
    """
    constraints = np.concatenate([_build_edge_constraints(cloth), _build_tack_constraints(cloth)])
    colors = wp.empty(len(constraints), wp.int32, device="cpu")
    vertex_colors = wp.zeros(cloth.vertex_count, wp.uint64, device="cpu")
    inputs = [wp.array(constraints, kernels.Constraint, device="cpu"), vertex_colors, colors]
    wp.launch(kernels.color_constraints, 1, inputs, device="cpu")
    return constraints, colors.numpy()


def compute_contact_distance(spacing_m: float) -> float:
    """Return the distance in metres at which two cloth surfaces are kept.

    Coarse triangles need a greater distance in order not to intersect.
    """
    config = MATERIAL_CONFIG
    return config.base_contact_distance_m + config.contact_distance_per_spacing * spacing_m


def _build_edge_constraints(cloth: ClothMesh) -> np.ndarray:
    """Return a `Constraint` record for each edge, in the order of the edges' keys.

    All rest values come from the flat panels, so a seam bends as if its panels lay side by side.
    """
    # There is one half-edge for each corner of each triangle.
    start_points, end_points, opposite_points = (
        np.roll(cloth.flat_faces, -corner, axis=1).ravel() for corner in range(3)
    )
    flat_points_m = cloth.flat_points_cm / 100
    flat_edges = flat_points_m[end_points] - flat_points_m[start_points]
    starts = cloth.point_to_vertex[start_points]
    ends = cloth.point_to_vertex[end_points]
    is_ascending = starts < ends
    # The opposite vertex, in a frame in which the edge runs from 0 at its lower index to 1.
    apexes = (flat_points_m[opposite_points] - flat_points_m[start_points]) / flat_edges
    apex_offsets = np.where(is_ascending, apexes.real, 1 - apexes.real)
    apex_heights = np.maximum(np.abs(apexes.imag), MATERIAL_CONFIG.min_relative_height)

    half_edge_keys = compute_edge_keys(starts, ends, cloth.vertex_count)
    first, second = pair_half_edges(half_edge_keys)
    keys = half_edge_keys[first]
    first_opposite = cloth.point_to_vertex[opposite_points[first]]
    second_opposite = cloth.point_to_vertex[opposite_points[second]]
    # Neither a boundary edge nor a seam that folds the cloth back on itself resists bending.
    is_free_hinge = (first_opposite == second_opposite) | (starts[first] == starts[second])
    # A gathered seam takes the length of its shorter side.
    lengths = np.minimum(np.abs(flat_edges[first]), np.abs(flat_edges[second]))

    constraints = kernels.create_records(kernels.Constraint, len(keys))
    constraints["vertices"] = np.c_[
        keys // cloth.vertex_count,
        keys % cloth.vertex_count,
        first_opposite,
        np.where(is_free_hinge, -1, second_opposite),
    ]
    constraints["rest_length"] = lengths
    constraints["stretch_compliance"] = _compute_stretch_compliance(cloth, flat_edges[first])

    first_weights = 1 / apex_heights[first]
    second_weights = 1 / apex_heights[second]
    end_weights = apex_offsets[first] * first_weights + apex_offsets[second] * second_weights
    start_weights = first_weights + second_weights - end_weights
    weights = np.c_[start_weights, end_weights, -first_weights, -second_weights]
    weight_norms = np.linalg.norm(weights, axis=1)
    areas = lengths**2 * (apex_heights[first] + apex_heights[second]) / 2
    constraints["bend_weights"] = weights / weight_norms[:, None]
    constraints["bend_compliance"] = (
        MATERIAL_CONFIG.bend_compliance_scale
        * cloth.spacing_m**2
        * areas
        / (GRAVITY * cloth.pattern.fabric.bending_length**3 * weight_norms**2)
    )

    height_scales = np.where(is_ascending[first], 1, -1) * lengths / weight_norms
    _apply_creases(constraints, cloth, keys, height_scales)
    _apply_elastics(constraints, cloth, keys, lengths)
    return constraints


def _apply_creases(
    constraints: np.ndarray, cloth: ClothMesh, keys: np.ndarray, height_scales: np.ndarray
) -> None:
    """Give the edges on pressed lines a rest angle, and stiffen them.

    `height_scales` (edges,) convert the chord of that angle to a `rest_height`.
    """
    crease_starts, crease_ends = cloth.point_to_vertex[cloth.creases[:, :2]].T
    crease_keys = compute_edge_keys(crease_starts, crease_ends, cloth.vertex_count)
    _, edge_indices, crease_indices = np.intersect1d(keys, crease_keys, return_indices=True)
    signs = cloth.creases[crease_indices, 2]
    chords = signs * 2 * sin(MATERIAL_CONFIG.crease_angle_radians / 2)
    constraints["rest_height"][edge_indices] = chords * height_scales[edge_indices]
    constraints["bend_compliance"][edge_indices] *= MATERIAL_CONFIG.crease_compliance_scale


def _apply_elastics(
    constraints: np.ndarray, cloth: ClothMesh, keys: np.ndarray, lengths: np.ndarray
) -> None:
    """Shorten the edges along each elastic, whose flat `lengths` are given, to its length."""
    for notion in cloth.pattern.notions:
        if notion.kind != "Elastic":
            continue
        paths = [cloth.point_to_vertex[cloth.edge_points[edge_id]] for edge_id in notion.places]
        path_keys = [compute_edge_keys(path[:-1], path[1:], cloth.vertex_count) for path in paths]
        is_elastic = np.isin(keys, np.concatenate(path_keys))
        length_ratio = notion.length / 100 / lengths[is_elastic].sum()
        constraints["rest_length"][is_elastic] *= min(1, length_ratio)


def _compute_stretch_compliance(cloth: ClothMesh, flat_edges: np.ndarray) -> np.ndarray:
    """Return the compliance in square seconds of the complex `flat_edges`. The grain is along y."""
    fabric = cloth.pattern.fabric
    angles = np.angle(flat_edges)
    grain_factors = GRAIN_STRETCH_RATIO + (1 - GRAIN_STRETCH_RATIO) * np.cos(angles) ** 2
    strains = fabric.stretch * grain_factors
    strains += max(MATERIAL_CONFIG.min_bias_stretch - fabric.stretch, 0) * np.sin(2 * angles) ** 2
    # A triangular lattice of springs k has a modulus of 2k/sqrt(3), and a vertex has an area of
    # sqrt(3)/2 square spacings.
    return strains / REFERENCE_TENSION * fabric.weight / 1000 * cloth.spacing_m**2 / 2


def _build_tack_constraints(cloth: ClothMesh) -> np.ndarray:
    """Return a `Constraint` record that holds each tacked vertex above its triangle."""
    vertices, barycentric_weights = cloth.tacks
    weights = np.c_[np.ones(len(vertices)), -barycentric_weights]
    weight_norms = np.linalg.norm(weights, axis=1)
    constraints = kernels.create_records(kernels.Constraint, len(vertices))
    constraints["vertices"] = vertices
    constraints["bend_weights"] = weights / weight_norms[:, None]
    constraints["rest_height"] = compute_contact_distance(cloth.spacing_m) / weight_norms
    return constraints
