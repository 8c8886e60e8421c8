"""Fitting the pose and the camera again, with the draped garments on the body.

The first fit assumes how far each outline lies from the body, and a drape gives that distance.
Here each cloth vertex moves with its nearest body vertex, and each garment's edges are fitted to
the edges of its mask.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, override

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from schemas.body import Figure, Pose
from schemas.perception import OCCLUDERS
from schemas.plan import LayerPlan
from sim_core.body.model import Body, load_body_template
from sim_core.render import Surface, merge_surfaces
from sim_core.rendering.rasterizer import rasterize_mesh
from vision_core.perception.garment_masks import (
    LEGGED_KINDS,
    compute_visible_masks,
    find_occlusions,
)
from vision_core.perception.result import OUTSIDE_PHOTO
from vision_core.pose.body_fitting import (
    ANGLE_SLICE,
    SURFACE_SLICE,
    BodyFitProblem,
    Correspondences,
)
from vision_core.pose.priors import DEGREES_OF_FREEDOM, X_AXIS, Y_AXIS, apply_cauchy_loss
from vision_core.pose.self_collision import MAX_TRUNK_ARM_WEIGHT
from vision_core.pose.silhouette_residuals import BodyOutline, compute_signed_distance
from vision_core.scene import Scene

BODY_LABEL = 0  # Garments follow, from inner to outer.


@dataclass(frozen=True)
class AlignmentConfig:
    """Set by inspection."""

    round_count: int = 3
    round_evaluation_count: int = 5
    edge_stride: int = 3  # One edge pixel in this many gets a residual.
    edge_weight: float = 1.3
    edge_loss_scale_cm: float = 0.8
    min_mask_pixel_count: int = 150  # for a garment's edges to be fitted
    layer_depth_offset_m: float = 0.02  # by which each outer garment counts as nearer
    # Cloth does not rotate with its anchor, so only rotations in the image plane are reliable.
    # Those about X and Y are held with this weight for each degree.
    fixed_axis_weight: float = 3.0


CONFIG = AlignmentConfig()
FIXED_AXIS_WEIGHTS = np.array(
    [
        CONFIG.fixed_axis_weight if freedom.axis in (X_AXIS, Y_AXIS) else 0.0
        for freedom in DEGREES_OF_FREEDOM
    ]
)


def align_scene(scene: Scene, plan: LayerPlan, surfaces: list[Surface]) -> Scene:
    """Return `scene` with its pose and camera fitted to the garments' masks.

    `surfaces` has the scene's posed body, then each garment of `plan` from inner to outer.
    """
    problem = _DressedBodyProblem(scene, plan, surfaces)
    unknowns = problem.scene_unknowns
    for _ in range(CONFIG.round_count):
        correspondences = problem.find_correspondences(unknowns)
        unknowns = problem.solve(unknowns, correspondences, CONFIG.round_evaluation_count)
    return Scene(scene.perception, *problem.decode_unknowns(unknowns))


class _ClothEdges(NamedTuple):
    """Samples (n,) of the garments' edges in a render."""

    garment_indices: np.ndarray
    anchors: np.ndarray  # body vertices
    offsets: np.ndarray  # (n, 2): x and y in pixels from the anchor


class _DressedBodyProblem(BodyFitProblem):
    """The body fit with a fixed shape, and with residuals for the garments' edges."""

    def __init__(self, scene: Scene, plan: LayerPlan, surfaces: list[Surface]) -> None:
        perception = scene.perception
        super().__init__(perception, scene.camera.aspect, scene.figure, keep_shape=True)
        self.scene_unknowns = self.encode_unknowns(scene.pose, scene.camera)

        vertices, self._faces, self._vertex_labels = merge_surfaces(surfaces)
        legged_labels = [
            label
            for label, garment in enumerate(plan.list_inner_to_outer(), 1)
            if garment.kind in LEGGED_KINDS
        ]
        hangs_from_hips = ~np.isin(self._vertex_labels, [BODY_LABEL, *legged_labels])
        self._anchors = _find_anchor_vertices(scene, vertices, hangs_from_hips)
        anchor_points = self._project_body(self.scene_unknowns)[self._anchors]
        self._anchor_offsets = scene.measurer.view.project_points(vertices) - anchor_points

        unknown_mask = np.isin(perception.regions, [*OCCLUDERS, OUTSIDE_PHOTO])
        occlusions = find_occlusions(perception, plan, scene.measurer)
        unknown_masks = [unknown_mask]
        masks = []
        for name, mask in compute_visible_masks(perception, plan).items():
            unknown_masks.append(unknown_mask | occlusions[name])
            masks.append(_fill_from_nearest(mask, unknown_masks[-1]))
        # The first two are indexed by label, and the last by garment.
        self._unknown_masks = np.array(unknown_masks)
        self._is_fitted = np.array(
            [False, *(mask.sum() > CONFIG.min_mask_pixel_count for mask in masks)]
        )
        self._distances_cm = self.pixel_size_cm * np.array(
            [compute_signed_distance(mask) for mask in masks]
        )

    def _project_body(self, unknowns: np.ndarray) -> np.ndarray:
        vertices = self.compute_points(unknowns[None], SURFACE_SLICE)[0]
        return self.view.project_camera_points(vertices)

    @override
    def find_correspondences(self, unknowns: np.ndarray) -> Correspondences:
        """Update the cloth's edges too, and keep the body's outline only where it is bare."""
        body_points = self._project_body(unknowns)
        points = body_points[self._anchors] + self._anchor_offsets
        face_map, depths = rasterize_mesh(points, self._faces, self.view.shape)
        vertex_map = self._faces[face_map, 0]
        labels = np.where(face_map >= 0, self._vertex_labels[vertex_map], BODY_LABEL)
        edge_mask = _find_occluding_edges(labels, depths - CONFIG.layer_depth_offset_m * labels)
        edge_mask &= self._is_fitted[labels]
        edge_mask &= ~np.take_along_axis(self._unknown_masks, labels[None], 0)[0]
        rows, columns = np.argwhere(edge_mask)[:: CONFIG.edge_stride].T
        anchors = self._anchors[vertex_map[rows, columns]]
        offsets = np.c_[columns, rows] - body_points[anchors, :2]
        self._cloth_edges = _ClothEdges(labels[rows, columns] - 1, anchors, offsets)

        correspondences = super().find_correspondences(unknowns)
        x, y = body_points[correspondences.outline.vertices, :2].astype(int).T
        row_count, column_count = labels.shape
        is_bare = labels[y.clip(0, row_count - 1), x.clip(0, column_count - 1)] == BODY_LABEL
        bare_outline = BodyOutline(*(values[is_bare] for values in correspondences.outline))
        return replace(correspondences, outline=bare_outline)

    @override
    def compute_residuals(
        self, unknowns: np.ndarray, correspondences: Correspondences | None, loss_scale: float
    ) -> np.ndarray:
        edges = self._cloth_edges
        anchor_points = self.view.project_camera_points(
            self.compute_points(unknowns, edges.anchors)
        )
        positions = anchor_points[..., :2] + edges.offsets
        coordinates = np.broadcast_arrays(
            edges.garment_indices, positions[..., 1], positions[..., 0]
        )
        distances_cm = ndimage.map_coordinates(
            self._distances_cm, coordinates, order=1, mode="nearest"
        )
        errors_cm = distances_cm + self.pixel_size_cm / 2  # An edge pixel lies inside its mask.
        return np.c_[
            super().compute_residuals(unknowns, correspondences, loss_scale),
            CONFIG.edge_weight * apply_cauchy_loss(errors_cm, CONFIG.edge_loss_scale_cm),
            FIXED_AXIS_WEIGHTS * (unknowns - self.scene_unknowns)[:, ANGLE_SLICE],
        ]


def _fill_from_nearest(mask: np.ndarray, unknown_mask: np.ndarray) -> np.ndarray:
    """Return `mask` with each pixel of `unknown_mask` set to the value of the nearest known one."""
    _, nearest = ndimage.distance_transform_edt(unknown_mask, return_indices=True)
    return mask[tuple(nearest)]


def _find_anchor_vertices(
    scene: Scene, vertices: np.ndarray, hangs_from_hips: np.ndarray
) -> np.ndarray:
    """Return the template vertex that each of `vertices` follows, whatever the figure's mesh.

    Those in the mask `hangs_from_hips`, of skirts and coats, follow the trunk and never a leg.
    """
    figure = scene.figure
    rest_body = Body.from_figure(Figure(height=figure.height, shape=figure.shape))
    body_vertices = rest_body.apply_pose(figure.stance or Pose()).apply_pose(scene.pose).vertices
    is_off_arms = load_body_template().arm_weights < MAX_TRUNK_ARM_WEIGHT
    half_height_m = figure.height / 200
    is_upper_half = rest_body.vertices[:, 1] > half_height_m
    trunk = np.flatnonzero(is_off_arms & is_upper_half)
    is_leg = is_off_arms & ~is_upper_half

    _, anchors = KDTree(body_vertices).query(vertices)
    is_reassigned = hangs_from_hips & is_leg[anchors]
    _, nearest = KDTree(body_vertices[trunk]).query(vertices[is_reassigned])
    anchors[is_reassigned] = trunk[nearest]
    return anchors


def _find_occluding_edges(labels: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Return the mask of pixels that are nearer than a neighbor with another label."""
    edges = np.zeros(labels.shape, bool)
    for first, second in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        differs = labels[first] != labels[second]
        edges[first] |= differs & (depths[first] < depths[second])
        edges[second] |= differs & (depths[second] < depths[first])
    return edges
