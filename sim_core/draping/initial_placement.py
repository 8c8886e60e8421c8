"""The positions of a garment's vertices before it is sewn.

All lengths are in meters. The body is in the rest pose, with +X to its left, +Y up and +Z in front.
A `side` is 1 for the body's left, and -1 for its right.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from garment_core.panel import Panel
from sim_core.draping.skirt_placement import place_skirt_on_cone
from sim_core.mesh.cloth_mesh import SLEEVE_ZONE, ClothMesh
from sim_core.mesh.geometry import compute_principal_axis, interpolate_barycentric
from sim_core.solver.collider import Collider

BEYOND_BODY_M = 10  # larger than any coordinate of a garment


@dataclass(frozen=True)
class PlacementConfig:
    """The adjustments that apply to a whole garment. Set by inspection."""

    # Hems are kept above the feet until their seams have closed.
    ankle_height_m: float = 0.11
    hem_compression_ankle_heights: int = 4  # the height below which cloth is compressed to do so
    # The inner side of a blouse's fold is scaled toward the vertical axis by this fraction, which
    # is reached at `blouse_ramp_m` past the fold.
    blouse_inset_fraction: float = 0.3
    blouse_ramp_m: float = 0.05
    # The fraction by which cloth on the wrong side of a lateral limit is moved toward it.
    lateral_correction_fraction: float = 0.9
    # The inner surface of the arms is sampled at this many heights, from this many vertices each.
    arm_profile_level_count: int = 14
    arm_profile_vertex_count: int = 150
    noise_spacing_fraction: float = 0.02  # the standard deviation of the noise


@dataclass(frozen=True)
class SleevePlacementConfig:
    """The shape of the tube in which a sleeve starts. Set by inspection."""

    tube_start_quantile: float = 0.4  # of the sleeve's positions along the arm
    tube_ramp_m: float = 0.06  # the length over which the flat sleeve blends into the tube
    section_count: int = 8
    section_vertex_count: int = 80  # the arm vertices that measure each cross-section
    hand_length_m: float = 0.17  # Cross-sections are not measured on the hand.
    arm_clearance_m: float = 0.025
    # Cloth that is `seam_ramp_m` from the seam plane starts this fraction of the radius from it.
    depth_radius_fraction: float = 0.8
    seam_ramp_m: float = 0.05
    min_lateral_distance_m: float = 0.2  # from the body's center plane, below the armpit
    compression_length_m: float = 0.25  # of the forearm, into which spare length is compressed


@dataclass(frozen=True)
class LegPlacementConfig:
    """The shear that centers a trouser leg on the body's leg. Set by inspection."""

    crotch_half_width_m: float = 0.01
    hem_depth_m: float = 0.03
    section_vertex_count: int = 40  # the leg vertices that measure the cross-section at the hem
    center_plane_clearance_m: float = 0.005
    min_shear_length_m: float = 0.1


PLACEMENT = PlacementConfig()
SLEEVE_PLACEMENT = SleevePlacementConfig()
LEG_PLACEMENT = LegPlacementConfig()


def transform_to_world(panel: Panel, flat_points_cm: np.ndarray) -> np.ndarray:
    """Return the world positions (n, 3), in meters, of complex points (n,) on `panel`."""
    local_points = np.c_[flat_points_cm.real, flat_points_cm.imag, 0 * flat_points_cm.real]
    rotated = Rotation.from_euler("xyz", panel.rotation, degrees=True).apply(local_points)
    return (rotated + panel.translation) / 100


def compute_initial_vertices(cloth: ClothMesh, collider: Collider, seed: int) -> np.ndarray:
    """Return the positions (vertices, 3) from which `cloth` is sewn around `collider`.

    Each panel starts where the pattern places it, with each seam at the midpoint of its two sides.
    Skirts, sleeves and legs are then shaped to enclose the body. `seed` selects the added noise.
    """
    points = np.concatenate(
        [
            transform_to_world(cloth.pattern.panels[name], cloth.flat_points_cm[panel_slice])
            for name, panel_slice in cloth.panel_slices.items()
        ]
    )
    vertices = place_skirt_on_cone(cloth, points, collider.vertices[~collider.arm_mask])
    for side in (-1, 1):
        # Unless a tube starts around its limb, both its seams may close on one side of that limb.
        _wrap_sleeve(vertices, cloth, points, collider, side)
        _center_leg(vertices, cloth, collider, side)

    sleeve_mask = cloth.arm_zones == SLEEVE_ZONE
    vertices[sleeve_mask] = _retract_sleeves_to_wrists(vertices[sleeve_mask], collider.wrist_plane)
    vertices = _fold_blouse(vertices, cloth.blouse_depth_m)
    trunk_mask = ~cloth.arm_mask
    arm_vertices = collider.vertices[collider.arm_mask]
    vertices[trunk_mask, 0] = _compress_under_arms(vertices[trunk_mask], arm_vertices)
    ankle_height = PLACEMENT.ankle_height_m
    vertices[:, 1] = _compress_low_values(
        vertices[:, 1], ankle_height, PLACEMENT.hem_compression_ankle_heights * ankle_height
    )
    tacks, weights = cloth.tacks
    vertices[tacks[:, 0]] = interpolate_barycentric(vertices, tacks[:, 1:], weights)

    # Noise breaks the symmetry of flat cloth, which could otherwise buckle in neither direction.
    noise_deviation = PLACEMENT.noise_spacing_fraction * cloth.spacing_m
    return vertices + np.random.default_rng(seed).normal(0, noise_deviation, vertices.shape)


def _wrap_sleeve(
    vertices: np.ndarray, cloth: ClothMesh, points: np.ndarray, collider: Collider, side: int
) -> None:
    """Move the `vertices` of the sleeve on `side` around its arm, in place."""
    sleeve_mask = _compute_sleeve_mask(cloth, points, side)
    is_cape = cloth.arm_mask.all()
    if is_cape or not sleeve_mask.any():
        return
    arm_vertices = collider.vertices[collider.arm_mask & (side * collider.vertices[:, 0] > 0)]
    vertices[sleeve_mask] += _compute_sleeve_displacements(
        vertices[sleeve_mask], cloth.free_edge_mask[sleeve_mask], arm_vertices, side
    )
    low_mask = sleeve_mask & (vertices[:, 1] < collider.biceps_level)
    shortfall = (SLEEVE_PLACEMENT.min_lateral_distance_m - side * vertices[low_mask, 0]).clip(0)
    vertices[low_mask, 0] += PLACEMENT.lateral_correction_fraction * side * shortfall


def _center_leg(vertices: np.ndarray, cloth: ClothMesh, collider: Collider, side: int) -> None:
    """Move the `vertices` of the trouser leg on `side` onto the body's leg, in place."""
    leg_mask = cloth.compute_label_mask("leg") & (side * vertices[:, 0] > 0)
    if leg_mask.any():
        body_vertices = collider.vertices[~collider.arm_mask & (side * collider.vertices[:, 0] > 0)]
        vertices[leg_mask] += _compute_leg_displacements(vertices[leg_mask], body_vertices, side)


def _fold_blouse(vertices: np.ndarray, blouse_depth_m: np.ndarray) -> np.ndarray:
    """Return `vertices` with the cloth past a blouse's fold reflected upward, and inset."""
    depths = blouse_depth_m[:, None]
    max_inset = PLACEMENT.blouse_inset_fraction * np.array([1, 0, 1])
    inset = max_inset * (depths / PLACEMENT.blouse_ramp_m).clip(0, 1)
    return vertices * (1 - inset) + np.array([0, 2, 0]) * depths


def _compress_low_values(values: np.ndarray, minimum: float, threshold: float) -> np.ndarray:
    """Return `values` with those below `threshold` compressed linearly to stay above `minimum`."""
    source_knots = (values.min(initial=minimum), threshold, BEYOND_BODY_M)
    return np.interp(values, source_knots, (minimum, threshold, BEYOND_BODY_M))


def _retract_sleeves_to_wrists(sleeve_vertices: np.ndarray, wrist_plane: np.ndarray) -> np.ndarray:
    """Return `sleeve_vertices` compressed along each arm, so that none is past the wrist.

    A cuff must close around the wrist. It slides over the hand later, if it is wide enough.
    `wrist_plane` (4,) has the normal and the offset for the left wrist.
    """
    left_normal = wrist_plane[:3]
    normals = np.where(sleeve_vertices[:, :1] > 0, left_normal, left_normal * (-1, 1, 1))
    distances = (sleeve_vertices * normals).sum(1) - wrist_plane[3]
    compressed = _compress_low_values(distances, 0, SLEEVE_PLACEMENT.compression_length_m)
    return sleeve_vertices + (compressed - distances)[:, None] * normals


def _compress_under_arms(cloth_vertices: np.ndarray, arm_vertices: np.ndarray) -> np.ndarray:
    """Return the x of `cloth_vertices`, reduced where a side seam would start above an arm."""
    arm_heights = arm_vertices[:, 1]
    levels = np.linspace(arm_heights.min(), arm_heights.max(), PLACEMENT.arm_profile_level_count)
    inner_distances = []
    for level in levels:
        nearest = np.argsort(np.abs(arm_heights - level))[: PLACEMENT.arm_profile_vertex_count]
        inner_distances.append(np.abs(arm_vertices[nearest, 0]).min())
    x = cloth_vertices[:, 0]
    limits = np.interp(cloth_vertices[:, 1], levels, inner_distances, left=BEYOND_BODY_M)
    excess = (np.abs(x) - limits).clip(0)
    return x - PLACEMENT.lateral_correction_fraction * np.sign(x) * excess


def _compute_sleeve_mask(cloth: ClothMesh, points: np.ndarray, side: int) -> np.ndarray:
    """Return whether each vertex is in the sleeve on `side`, given the world `points` (points, 3).

    A very wide sleeve may extend across the body, so each panel is assigned by its centroid.
    """
    side_mask = np.zeros(cloth.vertex_count, bool)
    for panel_slice in cloth.panel_slices.values():
        if side * points[panel_slice, 0].mean() > 0:
            side_mask[cloth.point_to_vertex[panel_slice]] = True
    return side_mask & cloth.arm_mask


def _compute_sleeve_displacements(
    sleeve_vertices: np.ndarray, free_edge_mask: np.ndarray, arm_vertices: np.ndarray, side: int
) -> np.ndarray:
    """Return displacements (n, 3) that bend the lower part of a sleeve into a tube around the arm.

    A vertex has three coordinates here: `axial` along the arm, `transverse` across the arm in the
    XY plane, and z.
    """
    config = SLEEVE_PLACEMENT
    arm_axis = compute_principal_axis(arm_vertices)
    arm_axis *= np.sign(side * arm_axis[0])
    transverse_axis = np.cross(arm_axis, (0, 0, 1)) / np.hypot(*arm_axis[:2])
    axial = sleeve_vertices @ arm_axis
    transverse = sleeve_vertices @ transverse_axis
    z = sleeve_vertices[:, 2]

    tube_start = np.quantile(axial, config.tube_start_quantile)
    stations = np.linspace(tube_start, axial.max(), config.section_count)
    sections = _measure_arm_sections(arm_vertices, arm_axis, transverse_axis, stations)
    center_transverse, center_z, radius = (
        np.interp(axial, stations, column) for column in sections.T
    )

    hem_mask = free_edge_mask & (axial > tube_start)
    hem_transverse = transverse[hem_mask] if hem_mask.any() else transverse
    tube_blend = ((axial - tube_start) / config.tube_ramp_m).clip(0, 1)
    seam_offsets = z - (z.min() + z.max()) / 2
    seam_sides = (seam_offsets / config.seam_ramp_m).clip(-1, 1)
    z_offsets = (
        tube_blend * seam_sides * config.depth_radius_fraction * radius
        + (1 - tube_blend) * seam_offsets
    )
    # Offsets from the arm's axis, as transverse + iz. Those inside the tube move out onto it.
    offsets = transverse - (hem_transverse.min() + hem_transverse.max()) / 2 + 1j * z_offsets
    offsets *= np.where(tube_blend > 0, radius / (np.abs(offsets) + 1e-6), 1).clip(1)
    displacements = np.outer(center_transverse + offsets.real - transverse, transverse_axis)
    displacements[:, 2] = center_z + offsets.imag - z
    return displacements


def _measure_arm_sections(
    arm_vertices: np.ndarray,
    arm_axis: np.ndarray,
    transverse_axis: np.ndarray,
    stations: np.ndarray,
) -> np.ndarray:
    """Return the transverse center, z center and tube radius (n, 3) at axial `stations` (n,)."""
    config = SLEEVE_PLACEMENT
    axial = arm_vertices @ arm_axis
    last_station = axial.max() - config.hand_length_m
    sections = []
    for station in stations:
        distances = np.abs(axial - min(station, last_station))
        section = arm_vertices[np.argsort(distances)[: config.section_vertex_count]]
        center = (section.min(0) + section.max(0)) / 2
        radius = np.ptp(section @ transverse_axis) / 2 + config.arm_clearance_m
        sections.append((center @ transverse_axis, center[2], radius))
    return np.array(sections)


def _compute_leg_displacements(
    cloth_vertices: np.ndarray, body_vertices: np.ndarray, side: int
) -> np.ndarray:
    """Return a lateral shear (n, 3) below the crotch that centers a trouser hem on the leg.

    The hem stays on its own side of the center plane. `body_vertices` are those on `side`.
    """
    config = LEG_PLACEMENT
    heights = cloth_vertices[:, 1]
    hem_height = heights.min()
    crotch_height = body_vertices[np.abs(body_vertices[:, 0]) < config.crotch_half_width_m, 1].min()
    hem_x = side * cloth_vertices[heights < hem_height + config.hem_depth_m, 0]
    distances = np.abs(body_vertices[:, 1] - max(hem_height, PLACEMENT.ankle_height_m))
    leg_x = side * body_vertices[np.argsort(distances)[: config.section_vertex_count], 0]
    centering_shift = (leg_x.min() + leg_x.max() - hem_x.min() - hem_x.max()) / 2
    shift = max(centering_shift, config.center_plane_clearance_m - hem_x.min())
    shear_length = max(crotch_height - hem_height, config.min_shear_length_m)
    fractions = ((crotch_height - heights) / shear_length).clip(0)
    return np.outer(np.sqrt(fractions), (side * shift, 0, 0))
