"""Initial positions for a new mesh, taken from a drape of the same or a similar pattern."""

import numpy as np
from scipy.interpolate import RBFInterpolator

from garment_core.panel import Panel
from sim_core.mesh.cloth_mesh import ClothMesh
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.solver.mesh_queries import MeshTree
from sim_core.solver.solver import Drape

# The thin-plate spline between two versions of a panel. Both values were set by inspection.
LANDMARK_FRACTIONS = (0.0, 0.25, 0.5, 0.75)  # of the length of each side
SPLINE_SMOOTHING = 0.1


def transfer_vertices(source: Drape, cloth: ClothMesh) -> np.ndarray:
    """Return positions (vertices, 3) for `cloth` on the surface of `source`.

    Each point of a panel goes where the corresponding point of the source's panel lies.
    """
    source_cloth = source.cloth
    flat_points_cm = cloth.flat_points_cm.copy()
    plane_indices = {name: index for index, name in enumerate(source_cloth.panel_slices)}
    for name, points in cloth.panel_slices.items():
        # A panel that the source lacks, such as a pocket that only now fits, uses the one beneath.
        is_shared = name in source_cloth.panel_slices
        source_name = name if is_shared else cloth.pattern.panels[name].lies_on
        new_panel = cloth.pattern.panels[source_name]
        old_panel = source_cloth.pattern.panels[source_name]
        plane_indices[name] = plane_indices[source_name]
        if new_panel.edges != old_panel.edges:
            flat_points_cm[points] = _warp_points(flat_points_cm[points], new_panel, old_panel)

    source_points = _stack_panels(source_cloth.flat_points_cm, source_cloth, plane_indices)
    query_points = _stack_panels(flat_points_cm, cloth, plane_indices)
    source_mesh = MeshTree(source_points, source_cloth.flat_faces)
    corners, weights = source_mesh.find_closest_points(query_points)
    positions = interpolate_barycentric(
        source.vertices, source_cloth.point_to_vertex[corners], weights
    )
    return cloth.average_at_vertices(positions)


def _stack_panels(
    flat_points_cm: np.ndarray, cloth: ClothMesh, plane_indices: dict[str, int]
) -> np.ndarray:
    """Return the points (points, 3) in meters, with each panel in the plane z = its index.

    One closest-point query then serves all the panels.
    """
    point_counts = [points.stop - points.start for points in cloth.panel_slices.values()]
    z = np.repeat([plane_indices[name] for name in cloth.panel_slices], point_counts)
    return np.c_[flat_points_cm.real / 100, flat_points_cm.imag / 100, z]


def _warp_points(points: np.ndarray, new_panel: Panel, old_panel: Panel) -> np.ndarray:
    """Map complex `points` from `new_panel` to `old_panel` by a spline that aligns their sides."""
    new_names = {edge.name for edge in new_panel.edges}
    old_names = {edge.name for edge in old_panel.edges}
    side_names = sorted((new_names & old_names) - {"dart"})
    source = np.concatenate([_sample_landmarks(new_panel, name) for name in side_names])
    target = np.concatenate([_sample_landmarks(old_panel, name) for name in side_names])
    spline = RBFInterpolator(
        np.c_[source.real, source.imag], np.c_[target.real, target.imag], smoothing=SPLINE_SMOOTHING
    )
    return spline(np.c_[points.real, points.imag]) @ np.array([1, 1j])


def _sample_landmarks(panel: Panel, side_name: str) -> np.ndarray:
    """Return the complex points at `LANDMARK_FRACTIONS` along the edges named `side_name`."""
    polyline = np.concatenate([edge.polyline for edge in panel.edges if edge.name == side_name])
    arc_lengths = np.abs(np.diff(polyline, prepend=polyline[0])).cumsum()
    return np.interp(np.multiply(LANDMARK_FRACTIONS, arc_lengths[-1]), arc_lengths, polyline)
