"""The initial shape of a skirt: a cone around the legs, with the spare cloth in even flutes.

Placed flat, a circle skirt would extend above the head, and a narrow skirt might close between the
legs. All lengths are in meters. A *direction* is a horizontal unit vector, stored as z + ix. The
*depth* of a vertex is its distance from the waist along the edges of the mesh.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csgraph, csr_array, diags_array, eye_array
from scipy.sparse.linalg import spsolve

from garment_core.notions import PINNED_WAIST_LABEL
from garment_core.roles import SKIRT_ROLES
from sim_core.mesh.cloth_mesh import ClothMesh


@dataclass(frozen=True)
class SkirtConeConfig:
    """The shape of the cone. Set by inspection."""

    max_slope: float = 0.5  # the sine of the largest half-angle
    flute_count: int = 12
    top_radius_scale: float = 1.15  # relative to a circle with the length of the waist
    body_clearance_m: float = 0.015
    band_height_m: float = 0.04  # of the bands in which the cloth's and the body's radii are taken
    min_band_edge_count: int = 9
    foot_band_count: int = 4  # the lowest bands of the body, which are ignored
    # A border edge is on a slit if the depth changes by more than this fraction of its length.
    min_slit_steepness: float = 0.8
    angular_rate_regularizer: float = 1e-3  # 1/m^2; bounds the radius where the angle is constant


CONE = SkirtConeConfig()


def place_skirt_on_cone(
    cloth: ClothMesh, points: np.ndarray, body_vertices: np.ndarray
) -> np.ndarray:
    """Weld the world `points` (points, 3) of `cloth`, and move the skirt's vertices onto the cone.

    Return the positions (vertices, 3). `body_vertices` exclude the arms. A garment with no skirt,
    or whose skirt does not hang from a waist, is only welded.
    """
    vertices = cloth.average_at_vertices(points)
    skirt_point_mask = _compute_skirt_point_mask(cloth)
    # Skirt vertices that are shared with another panel also count as the waist.
    waist_mask = np.zeros(cloth.vertex_count, bool)
    waist_mask[cloth.point_to_vertex[~skirt_point_mask]] = True
    waist_mask[cloth.find_edge_vertices(PINNED_WAIST_LABEL)] = True

    # From here, vertices are indexed within the skirt.
    flat_faces = cloth.flat_faces[skirt_point_mask[cloth.flat_faces[:, 0]]]
    skirt_vertices, faces = np.unique(cloth.point_to_vertex[flat_faces], return_inverse=True)
    waist = np.flatnonzero(waist_mask[skirt_vertices])
    if len(waist) < 3:
        return vertices
    starts = faces.ravel()
    ends = np.roll(faces, -1, 1).ravel()
    flat_triangles = cloth.flat_points_cm[flat_faces] / 100
    lengths = np.abs(np.roll(flat_triangles, -1, 1) - flat_triangles).ravel()
    half_edges = coo_array((lengths, (starts, ends)), (len(skirt_vertices),) * 2).tocsr()
    depths = csgraph.dijkstra(half_edges, directed=False, indices=waist, min_only=True)
    if not np.isfinite(depths).all():
        return vertices

    directions, girth = _compute_waist_directions(half_edges, waist, vertices[skirt_vertices])
    directions = _propagate_directions(directions, half_edges, depths)
    # The sides of a slit keep the direction of the waist above them.
    is_border = half_edges[ends, starts] == 0
    is_steep = np.abs(depths[starts] - depths[ends]) > CONE.min_slit_steepness * lengths
    free_vertices = np.setdiff1d(np.flatnonzero(depths), starts[is_border & is_steep])
    directions = _smooth_directions(directions, half_edges, free_vertices)

    angular_rates = np.angle(directions[starts] / directions[ends]) / lengths
    cloth_radii = _estimate_cloth_radii(angular_rates, depths[starts], depths)
    waist_height = points[skirt_point_mask & waist_mask[cloth.point_to_vertex], 1].min()
    vertices[skirt_vertices] = _compute_cone_positions(
        directions, depths, cloth_radii, girth, waist_height, body_vertices
    )
    return vertices


def _compute_skirt_point_mask(cloth: ClothMesh) -> np.ndarray:
    """Return whether each point is in a skirt panel or a godet that is not tacked to another."""
    mask = np.zeros(len(cloth.flat_points_cm), bool)
    for name, panel_slice in cloth.panel_slices.items():
        panel = cloth.pattern.panels[name]
        mask[panel_slice] = panel.role in SKIRT_ROLES and not panel.held
    return mask


def _compute_waist_directions(
    half_edges: csr_array, waist: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return directions (n,) that space the `waist` vertices by arc length, and the waist's length.

    The ring is rotated to agree best with the current `positions` (n, 3). The directions of the
    other vertices are arbitrary. `half_edges` (n, n) holds the length of each directed edge.
    """
    ring = half_edges[waist][:, waist].toarray()
    ring *= ring.T == 0  # A half-edge on the border has no twin.
    order = csgraph.depth_first_order(ring, 0, return_predecessors=False)
    lengths = ring.sum(1)[order]
    directions = np.ones(len(positions), complex)
    directions[waist[order]] = np.exp(-2j * np.pi * (lengths.cumsum() - lengths) / lengths.sum())
    correlation = (positions[waist, 2] + 1j * positions[waist, 0]) @ directions[waist].conj()
    return directions * np.exp(1j * np.angle(correlation)), float(lengths.sum())


def _propagate_directions(
    directions: np.ndarray, half_edges: csr_array, depths: np.ndarray
) -> np.ndarray:
    """Return `directions` with each one below the waist averaged from its higher neighbors."""
    rows, columns = (half_edges + half_edges.T).nonzero()
    drops = (depths[rows] - depths[columns]).clip(0)
    weights = drops / (np.bincount(rows, drops)[rows] + 1e-12)
    mean_matrix = coo_array((weights, (rows, columns)), half_edges.shape)
    system = (eye_array(len(depths)) - mean_matrix).tocsc()
    solution = spsolve(system, np.where(depths > 0, 0, directions))
    return np.exp(1j * np.angle(solution))


def _smooth_directions(
    directions: np.ndarray, half_edges: csr_array, free_vertices: np.ndarray
) -> np.ndarray:
    """Return `directions` with those of `free_vertices` rotated so that the angle is harmonic."""
    adjacency = ((half_edges + half_edges.T) > 0).astype(float)
    rows, columns = adjacency.nonzero()
    residuals = np.bincount(rows, np.angle(directions[columns] / directions[rows]))
    laplacian = (diags_array(adjacency.sum(1)) - adjacency).tocsr()
    corrections = spsolve(laplacian[free_vertices][:, free_vertices], residuals[free_vertices])
    smoothed = directions.copy()
    smoothed[free_vertices] *= np.exp(1j * corrections)
    return smoothed


def _estimate_cloth_radii(
    angular_rates: np.ndarray, edge_depths: np.ndarray, vertex_depths: np.ndarray
) -> np.ndarray:
    """Return the radius that the unfluted cloth would have at each of `vertex_depths`.

    The radius is the inverse of the angle's gradient. `angular_rates` (rad/m) are its components
    along edges of all orientations, so their mean square is half the gradient's square.
    """
    bands = (edge_depths / CONE.band_height_m).astype(int)
    edge_counts = np.bincount(bands)
    used_bands = np.flatnonzero(edge_counts >= CONE.min_band_edge_count)
    mean_squares = np.bincount(bands, angular_rates**2)[used_bands] / edge_counts[used_bands]
    band_radii = (2 * mean_squares + CONE.angular_rate_regularizer) ** -0.5
    return np.interp(vertex_depths, (used_bands + 0.5) * CONE.band_height_m, band_radii)


def _compute_cone_positions(
    directions: np.ndarray,
    depths: np.ndarray,
    cloth_radii: np.ndarray,
    waist_girth: float,
    waist_height: float,
    body_vertices: np.ndarray,
) -> np.ndarray:
    """Return positions (n, 3) on a cone that clears the body, with flutes for any spare girth."""
    top_radius = CONE.top_radius_scale * waist_girth / (2 * np.pi)
    slopes = ((cloth_radii - top_radius) / (depths + 1e-6)).clip(0, CONE.max_slope)
    cone_radii = top_radius + slopes * depths
    heights = waist_height - np.sqrt(1 - slopes**2) * depths
    amplitudes = np.sqrt(2 * (cloth_radii**2 - cone_radii**2).clip(0)) / CONE.flute_count
    min_radii = _compute_body_radii(body_vertices, heights) + CONE.body_clearance_m + amplitudes
    radii = np.maximum(cone_radii, min_radii) + amplitudes * (directions**CONE.flute_count).real
    return np.c_[radii * directions.imag, heights, radii * directions.real]


def _compute_body_radii(body_vertices: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Return the largest distance of the body from its vertical axis at each of `heights`."""
    x, y, z = body_vertices.T
    band_radii = np.zeros(int(y.max() / CONE.band_height_m) + 1)
    np.maximum.at(band_radii, (y / CONE.band_height_m).astype(int), np.hypot(x, z))
    bands = np.arange(CONE.foot_band_count, len(band_radii))
    return np.interp(heights, (bands + 0.5) * CONE.band_height_m, band_radii[bands])
