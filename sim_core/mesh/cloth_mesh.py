"""The triangle mesh of a pattern, with its seams welded."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from garment_core.notions import PINNED_WAIST_LABEL
from garment_core.panel import MAX_PLY
from garment_core.pattern import EdgeRef, Pattern
from garment_core.roles import PanelRole
from garment_core.trims.belt import BELT_LABEL
from sim_core.mesh.geometry import build_neighbor_mean_matrix, locate_in_triangles

# These four values were set by inspection.
# The distance down a sleeve within which it may lie under the trunk of another garment.
SHOULDER_ZONE_LENGTH_M = 0.18
# A top with less spare length than this forms its own folds, and needs no initial one.
MIN_BLOUSE_LENGTH_M = 0.1
# The quantiles of the waist seam's drafted heights that stand for its two sides.
WAIST_SEAM_QUANTILES = (0.1, 0.9)
# A point with a barycentric weight below this lies beyond the panel that it would be tacked to.
MIN_TACK_WEIGHT = -0.3

# The values of `ClothMesh.vertex_plies` at which an overlapping front and a belt start.
OVERLAP_PLY = MAX_PLY
BELT_PLY = 2 * MAX_PLY
RANKS_PER_GARMENT = 3 * BELT_PLY + 1  # the number of values of `ClothMesh.layer_ranks`

SLEEVE_ZONE = 2  # the value of `ClothMesh.arm_zones` on a sleeve, beyond the shoulder


@dataclass(frozen=True)
class ClothMesh:
    """A triangulated pattern, both as flat panels and as one welded mesh.

    A *point* belongs to one flat panel. A *vertex* belongs to the welded mesh, so a vertex on a
    seam corresponds to a point in each panel that meets there.
    """

    pattern: Pattern
    spacing_m: float  # the nominal edge length
    flat_points_cm: np.ndarray  # (points,) complex, each in its panel's coordinates
    flat_faces: np.ndarray  # (faces, 3) point indices
    panel_slices: dict[str, slice]  # the point indices of each panel
    edge_points: dict[EdgeRef, np.ndarray]  # the point indices of each edge, from start to end
    point_to_vertex: np.ndarray  # (points,) vertex indices
    creases: np.ndarray  # (creases, 3): two point indices, and 1 for a ridge or -1 for a valley

    @property
    def faces(self) -> np.ndarray:
        """The vertex indices (faces, 3) of the welded triangles."""
        return self.point_to_vertex[self.flat_faces]

    @property
    def vertex_count(self) -> int:
        return int(self.point_to_vertex.max()) + 1

    @property
    def arm_mask(self) -> np.ndarray:
        """Whether each vertex belongs only to panels that are worn on an arm."""
        return self.compute_label_mask("arm")

    @property
    def has_belt(self) -> bool:
        return len(self.find_edge_vertices(BELT_LABEL)) > 0

    @cached_property
    def vertex_plies(self) -> np.ndarray:
        """The ply of each vertex: the lowest among its panels.

        The outer of two overlapping fronts, and the panels on it, count from `OVERLAP_PLY`.
        A belt has `BELT_PLY`.
        """
        panels = self.pattern.panels
        overlap_names = {
            name
            for name, panel in panels.items()
            if panel.lies_on and panels[panel.lies_on].ply == panel.ply
        }
        plies = np.full(self.vertex_count, BELT_PLY)
        for name, points in self.panel_slices.items():
            panel = panels[name]
            # A collar folds back from its seam, and may fall over either front.
            folds_back = panel.lies_on and not panel.held
            if panel.ply == MAX_PLY:
                ply = BELT_PLY
            elif folds_back or name in overlap_names or panel.lies_on in overlap_names:
                ply = panel.ply + OVERLAP_PLY
            else:
                ply = panel.ply
            vertices = self.point_to_vertex[points]
            plies[vertices] = np.minimum(plies[vertices], ply)
        return plies

    @cached_property
    def above_waist_mask(self) -> np.ndarray:
        """Whether each vertex is in a top that is sewn to a pinned waist, and may blouse."""
        mask = np.zeros(self.vertex_count, bool)
        waist_vertices = self.find_edge_vertices(PINNED_WAIST_LABEL)
        panels = self.pattern.panels
        torso_slices = [
            points
            for name, points in self.panel_slices.items()
            if panels[panels[name].lies_on or name].role is PanelRole.TORSO
        ]
        if len(waist_vertices) == 0 or not torso_slices:
            return mask
        # Without its waist, the mesh falls into components above and below.
        other_vertices = np.setdiff1d(np.arange(self.vertex_count), waist_vertices)
        adjacency = build_neighbor_mean_matrix(self.vertex_count, self.faces)
        adjacency = adjacency[other_vertices][:, other_vertices]
        _, components = connected_components(adjacency, directed=False)
        torso_vertices = np.concatenate([self.point_to_vertex[points] for points in torso_slices])
        torso_components = components[np.isin(other_vertices, torso_vertices)]
        mask[other_vertices] = np.isin(components, torso_components)
        return mask

    @cached_property
    def blouse_depth_m(self) -> np.ndarray:
        """The distance of each vertex past the fold of a bloused top, or 0.

        A top that is drafted longer than the distance to its pinned waist folds up inside itself.
        """
        depths = np.zeros(self.vertex_count)
        top_mask = self.above_waist_mask & ~self.arm_mask
        if not top_mask.any():
            return depths
        heights_m = self.flat_points_cm.imag / 100
        for name, points in self.panel_slices.items():
            heights_m[points] += self.pattern.panels[name].translation[1] / 100
        waist_vertices = self.find_edge_vertices(PINNED_WAIST_LABEL)
        seam_heights = heights_m[np.isin(self.point_to_vertex, waist_vertices)]
        low, high = np.quantile(seam_heights, WAIST_SEAM_QUANTILES)
        if high - low > MIN_BLOUSE_LENGTH_M:
            point_depths = ((low + high) / 2 - heights_m).clip(0)
            depths[self.point_to_vertex] = point_depths * top_mask[self.point_to_vertex]
            # Welding has already moved the seam half way.
            depths[waist_vertices] = (high - low) / 4
        return depths

    @property
    def layer_ranks(self) -> np.ndarray:
        """The position of each vertex in the garment's layer order, from inner to outer.

        The order is: the plies below the waist, those inside a blouse's fold (reversed), those
        above the waist, and then a belt.
        """
        plies = self.vertex_plies
        is_outer = self.above_waist_mask | (plies == BELT_PLY)
        ranks = np.where(is_outer, plies + 2 * BELT_PLY, plies)
        return np.where(self.normal_signs < 0, 2 * BELT_PLY - 1 - plies, ranks)

    @property
    def normal_signs(self) -> np.ndarray:
        """For each vertex, -1 where the right side of the cloth faces the body, and otherwise 1."""
        return np.where((self.blouse_depth_m > 0) & self.above_waist_mask, -1, 1)

    @cached_property
    def arm_zones(self) -> np.ndarray:
        """For each vertex, 0 on the trunk, 1 on a shoulder or a cape, and 2 on a lower sleeve."""
        arm_mask = self.arm_mask
        zones = arm_mask.astype(np.int32)
        if arm_mask.all() or not arm_mask.any():
            return zones
        edges_from_trunk = dijkstra(
            build_neighbor_mean_matrix(self.vertex_count, self.faces),
            indices=np.flatnonzero(~arm_mask),
            unweighted=True,
            limit=SHOULDER_ZONE_LENGTH_M / self.spacing_m,
            min_only=True,
        )
        zones[np.isinf(edges_from_trunk)] = SLEEVE_ZONE
        return zones

    @cached_property
    def tacks(self) -> tuple[np.ndarray, np.ndarray]:
        """The attachments of panels to the panels beneath them, as indices and weights.

        Each row of the indices (tacks, 4) has the attached vertex, then the three vertices of the
        triangle beneath it. The weights (tacks, 3) are barycentric.
        """
        all_indices = [np.empty((0, 4), int)]
        all_weights = [np.empty((0, 3))]
        for name, panel_slice in self.panel_slices.items():
            panel = self.pattern.panels[name]
            if not panel.held:
                continue
            low_cm, high_cm = panel.held
            heights_cm = self.flat_points_cm[panel_slice].imag
            points = np.arange(panel_slice.start, panel_slice.stop)
            points = points[(heights_cm > low_cm) & (heights_cm < high_cm)]

            host_slice = self.panel_slices[panel.lies_on]
            first_corners = self.flat_faces[:, 0]
            is_host_face = (first_corners >= host_slice.start) & (first_corners < host_slice.stop)
            host_faces = self.flat_faces[is_host_face]
            face_indices, weights = locate_in_triangles(
                self.flat_points_cm[points], self.flat_points_cm[host_faces]
            )
            indices = self.point_to_vertex[np.c_[points, host_faces[face_indices]]]
            is_sewn_to_host = np.isin(indices[:, 0], self.point_to_vertex[host_slice])
            is_tacked = (weights.min(1) > MIN_TACK_WEIGHT) & ~is_sewn_to_host
            all_indices.append(indices[is_tacked])
            all_weights.append(weights[is_tacked])
        return np.concatenate(all_indices), np.concatenate(all_weights)

    @property
    def free_edge_mask(self) -> np.ndarray:
        """Whether each vertex lies on an edge that has no stitch."""
        mask = np.zeros(self.vertex_count, bool)
        stitched_edges = {ref for stitch in self.pattern.stitches for ref in (stitch.a, stitch.b)}
        for edge_ref in self.edge_points.keys() - stitched_edges:
            mask[self.point_to_vertex[self.edge_points[edge_ref]]] = True
        return mask

    def find_edge_vertices(self, label: str) -> np.ndarray:
        """Return the indices of the vertices on edges whose label or name is `label`."""
        point_indices = [np.empty(0, int)]
        for edge_ref, points in self.edge_points.items():
            edge = self.pattern.get_edge(edge_ref)
            if label in (edge.label, edge.name):
                point_indices.append(points)
        return self.point_to_vertex[np.concatenate(point_indices)]

    def compute_label_mask(self, label: str) -> np.ndarray:
        """Return whether each vertex belongs only to panels with `label`."""
        mask = np.ones(self.vertex_count, bool)
        for name, points in self.panel_slices.items():
            if self.pattern.panels[name].label != label:
                mask[self.point_to_vertex[points]] = False
        return mask

    def average_at_vertices(self, values: np.ndarray) -> np.ndarray:
        """Return per-point `values` (points, k) averaged at each vertex, as (vertices, k)."""
        sums = np.stack([np.bincount(self.point_to_vertex, column) for column in values.T], axis=1)
        return sums / np.bincount(self.point_to_vertex)[:, None]
