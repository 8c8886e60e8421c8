"""Fitting the pose, shape and camera that explain a perception result.

Nonlinear least squares fits the keypoints first. Later rounds, which each find new correspondences,
also fit the person's silhouette and an open jacket's gap, and keep the limbs apart.

The vector of unknowns has the joint angles in degrees, the shape coefficients, and the body's
rotation (yaw, pitch and roll in degrees) and translation (meters) in the camera's axes.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from schemas.body import JOINTS, Camera, Figure, Pose
from schemas.perception import GIRTH, KEYPOINTS, MIRRORED_KEYPOINT_INDICES
from sim_core.body.model import Body, load_body_template
from sim_core.body.skeleton import (
    compute_joint_transforms,
    get_rotation_vectors,
    skin_points,
    subtract_stance,
)
from sim_core.body.tape import measurements
from sim_core.camera import View
from sim_core.mesh.geometry import compute_vertex_normals
from vision_core.perception.keypoints import (
    HIPS,
    KEYPOINT_CONFIDENCE,
    KEYPOINT_DEPTH,
    KEYPOINT_X,
    KEYPOINT_XY,
    MIN_KEYPOINT_CONFIDENCE,
    SHOULDERS,
)
from vision_core.perception.result import PerceptionResult
from vision_core.pose import priors
from vision_core.pose.body_fit_config import BodyFitSchedule, BodyFitWeights
from vision_core.pose.hand_fitting import fit_hands
from vision_core.pose.jacket_opening import find_opening_centerline
from vision_core.pose.priors import apply_cauchy_loss
from vision_core.pose.self_collision import LimbContacts, find_limb_contacts
from vision_core.pose.silhouette_residuals import BodyOutline, Silhouette

WEIGHTS = BodyFitWeights()
SCHEDULE = BodyFitSchedule()
FIELD_OF_VIEW_DEGREES = 32.0  # along the photo's longer side: an assumed portrait lens
REFERENCE_HEIGHT_CM = 170  # Image errors are scaled to a body of this height.
TORSO_HEIGHT_FRACTION = 0.29  # from shoulders to hips
MAX_SHAPE_COEFFICIENT = 4

ANGLE_COUNT = len(priors.DEGREES_OF_FREEDOM)
SHAPE_COUNT = 14
ANGLE_SLICE = slice(0, ANGLE_COUNT)
SHAPE_SLICE = slice(ANGLE_SLICE.stop, ANGLE_SLICE.stop + SHAPE_COUNT)
ROTATION_SLICE = slice(SHAPE_SLICE.stop, SHAPE_SLICE.stop + 3)
TRANSLATION_SLICE = slice(ROTATION_SLICE.stop, ROTATION_SLICE.stop + 3)
UNKNOWN_SCALES = np.r_[
    priors.ANGLE_SIGMAS,
    np.ones(SHAPE_COUNT),
    SCHEDULE.rotation_scales_degrees,
    SCHEDULE.translation_scales_m,
]
STEP_WEIGHTS = np.r_[
    np.full(ANGLE_COUNT, 1 / WEIGHTS.step_angle_sigma_degrees),
    np.full(SHAPE_COUNT, 1 / WEIGHTS.step_shape_sigma),
    np.full(3, 1 / WEIGHTS.step_rotation_sigma_degrees),
    np.zeros(3),
]

# A body's points are its surface points, followed by its joints, of which the pelvis is first.
PELVIS_INDEX = -len(JOINTS)
SURFACE_SLICE = slice(None, PELVIS_INDEX)
JOINT_SLICE = slice(PELVIS_INDEX, None)

KEYPOINT_SIGMAS_CM = np.array(
    [getattr(WEIGHTS.keypoint_sigmas_cm, name.split("_")[0]) for name in KEYPOINTS]
)
# The pairs of keypoints whose difference in depth is fitted, with its sigma.
DEPTH_PAIRS = [
    *(
        (f"{part}_left", f"{part}_right", WEIGHTS.depth_sigma_m)
        for part in ("ear", "shoulder", "hip", "knee", "ankle")
    ),
    *(
        (f"wrist_{side}", f"{part}_{side}", WEIGHTS.wrist_depth_sigma_m)
        for side in ("left", "right")
        for part in ("elbow", "hip")
    ),
]
DEPTH_PAIR_INDICES = np.array([[KEYPOINTS.index(a), KEYPOINTS.index(b)] for a, b, _ in DEPTH_PAIRS])
DEPTH_SIGMAS_M = np.array([sigma for _, _, sigma in DEPTH_PAIRS])


@dataclass(frozen=True)
class Correspondences:
    """The body vertices that one round fits to the photo."""

    start: np.ndarray  # the unknowns at which they were found
    outline: BodyOutline
    contacts: LimbContacts  # in the body's axes
    sternum_vertices: np.ndarray  # one for each row of an open jacket's gap


def fit_body(
    perception: PerceptionResult, aspect: float, figure: Figure, keep_shape: bool = False
) -> tuple[Figure, Pose, Camera]:
    """Return the figure, pose and camera for a photo whose width over its height is `aspect`.

    `figure` gives the height, and with `keep_shape` also the shape.
    """
    problem = BodyFitProblem(perception, aspect, figure, keep_shape)
    second_start = problem.solve(
        problem.initial_guess,
        None,
        SCHEDULE.initial_evaluation_count,
        WEIGHTS.initial_keypoint_loss_scale,
    )
    solutions = [
        problem.solve(start, None, SCHEDULE.keypoint_evaluation_count)
        for start in (problem.initial_guess, second_start)
    ]
    unknowns = min(solutions, key=problem.compute_cost)
    for _ in range(SCHEDULE.round_count):
        correspondences = problem.find_correspondences(unknowns)
        unknowns = problem.solve(unknowns, correspondences, SCHEDULE.round_evaluation_count)
    return problem.decode_unknowns(unknowns)


class BodyFitProblem:
    """The residuals of the body fit, and a solver for them."""

    def __init__(
        self, perception: PerceptionResult, aspect: float, figure: Figure, keep_shape: bool
    ) -> None:
        self._keypoints = perception.keypoints
        self._regions = perception.regions
        self._figure = figure
        self._keep_shape = keep_shape
        self._girth_ratio = None if keep_shape else perception.attributes.get(GIRTH)
        self._is_seated = priors.is_seated(self._keypoints)
        self._opening_centerline = find_opening_centerline(perception)

        template = load_body_template()
        rest_figure = Figure(height=figure.height, shape=figure.shape if keep_shape else ())
        self._rest_points = Body.from_figure(rest_figure).points
        self._shape_basis = template.basis[:SHAPE_COUNT] * (
            0 if keep_shape else figure.height / 100
        )
        self._landmark_indices = np.array([template.landmarks[name] for name in KEYPOINTS])

        self.view = View(_create_camera(aspect), perception.shape, tuple(perception.window))
        self.initial_guess = self._compute_initial_guess()
        pixel_size_m = self.view.compute_pixel_size_m(-self.initial_guess[TRANSLATION_SLICE][2])
        self.pixel_size_cm = 100 * pixel_size_m * REFERENCE_HEIGHT_CM / figure.height
        self._silhouette = Silhouette(self._regions, self.view, self.pixel_size_cm)

    def _compute_initial_guess(self) -> np.ndarray:
        """Return the mean pose, with the distance, position and yaw of the torso's keypoints."""
        shoulders = self._keypoints[SHOULDERS]
        hips = self._keypoints[HIPS]
        torso_pixels = max(float(np.hypot(*(shoulders - hips).mean(0)[KEYPOINT_XY])), 5.0)
        pixel_size_m = TORSO_HEIGHT_FRACTION * self._figure.height / 100 / torso_pixels
        distance_m = pixel_size_m / self.view.compute_pixel_size_m(1)
        principal_point = self.view.project_camera_points(np.array([0, 0, -1.0]))[:2]
        hip_offset_m = (hips.mean(0)[KEYPOINT_XY] - principal_point) * (pixel_size_m, -pixel_size_m)
        shoulder_span = shoulders[0] - shoulders[1]
        yaw = np.arctan2(shoulder_span[KEYPOINT_DEPTH], shoulder_span[KEYPOINT_X] * pixel_size_m)
        angles = priors.SEATED_ANGLES if self._is_seated else priors.STANDING_ANGLES
        rotation = (np.degrees(yaw), 0, 0)
        return np.r_[angles, np.zeros(SHAPE_COUNT), rotation, hip_offset_m, -distance_m]

    def compute_points(self, unknowns: np.ndarray, indices: np.ndarray | slice) -> np.ndarray:
        """Return the points at `indices` (batch, n, 3) in the camera's axes, for each unknowns."""
        shape = unknowns[:, SHAPE_SLICE]
        basis = self._shape_basis
        joints = self._rest_points[JOINT_SLICE] + np.tensordot(shape, basis[:, JOINT_SLICE], 1)
        points = self._rest_points[indices] + np.tensordot(shape, basis[:, indices], 1)
        rotation_vectors = priors.to_rotation_vectors(unknowns[:, ANGLE_SLICE])
        transforms = compute_joint_transforms(joints, rotation_vectors)
        posed = skin_points(points, load_body_template().weights[indices], transforms)
        rotation = _get_body_rotation(unknowns).as_matrix()
        translation = unknowns[:, None, TRANSLATION_SLICE]
        return (posed - self._rest_points[PELVIS_INDEX]) @ rotation.mT + translation

    def find_correspondences(self, unknowns: np.ndarray) -> Correspondences:
        vertices = self.compute_points(unknowns[None], SURFACE_SLICE)[0]
        normals = compute_vertex_normals(vertices, load_body_template().faces)
        rotation = _get_body_rotation(unknowns).as_matrix()
        height_m = self._figure.height / 100
        rest_x, rest_y, _ = self._rest_points[SURFACE_SLICE].T
        on_midline = (np.abs(rest_x) < 0.002) & (rest_y < 0.85 * height_m)  # below the head
        faces_forward = normals @ rotation[:, 2] > 0.3
        midline = np.flatnonzero(on_midline & faces_forward)
        midline_rows = self.view.project_camera_points(vertices[midline])[:, 1]
        nearest = np.abs(midline_rows - self._opening_centerline[:, 1:]).argmin(1)
        return Correspondences(
            start=unknowns,
            outline=self._silhouette.find_body_outline(vertices, normals),
            contacts=find_limb_contacts(
                self._rest_points, vertices @ rotation, normals @ rotation, height_m
            ),
            sternum_vertices=midline[nearest],
        )

    def compute_cost(self, unknowns: np.ndarray) -> float:
        residuals = self.compute_residuals(unknowns[None], None, WEIGHTS.keypoint_loss_scale)
        return float(np.square(residuals).sum())

    def compute_residuals(
        self, unknowns: np.ndarray, correspondences: Correspondences | None, loss_scale: float
    ) -> np.ndarray:
        """Return residuals (batch, m) for `unknowns` (batch, k). `loss_scale` is the keypoints'."""
        index_groups = [self._landmark_indices]
        if correspondences:
            index_groups += [
                correspondences.outline.vertices,
                correspondences.contacts.limb_vertices,
                correspondences.contacts.obstacle_vertices,
                correspondences.sternum_vertices,
            ]
        points = self.compute_points(unknowns, np.concatenate(index_groups))
        group_ends = np.cumsum([len(group) for group in index_groups])
        landmarks, *point_groups = np.split(points, group_ends[:-1], axis=1)
        to_opposite = landmarks[:, MIRRORED_KEYPOINT_INDICES] - landmarks
        keypoints = landmarks + priors.KEYPOINT_INSETS[:, None] * to_opposite
        rotation = _get_body_rotation(unknowns).as_matrix()
        keypoints_from_hips = (keypoints - keypoints[:, HIPS].mean(1, keepdims=True)) @ rotation
        residuals = [
            *self._compute_keypoint_residuals(keypoints, loss_scale),
            *priors.compute_stance_residuals(keypoints_from_hips, self._is_seated),
            *self._compute_prior_residuals(unknowns),
        ]
        if correspondences:
            residuals += self._compute_surface_residuals(correspondences, point_groups, rotation)
            residuals.append((unknowns - correspondences.start) * STEP_WEIGHTS)
        return np.concatenate(residuals, axis=1)

    def _compute_keypoint_residuals(
        self, keypoints: np.ndarray, loss_scale: float
    ) -> list[np.ndarray]:
        """Return the image and depth residuals of the body's `keypoints` (batch, keypoints, 3)."""
        projected = self.view.project_camera_points(keypoints)
        confidences = self._keypoints[:, KEYPOINT_CONFIDENCE]
        confidences = np.where(confidences > MIN_KEYPOINT_CONFIDENCE, confidences, 0)
        weights = self.pixel_size_cm * confidences / KEYPOINT_SIGMAS_CM
        image_errors = (projected[..., :2] - self._keypoints[:, KEYPOINT_XY]) * weights[:, None]
        first, second = DEPTH_PAIR_INDICES.T
        observed_depths = self._keypoints[:, KEYPOINT_DEPTH]
        expected_m = priors.DEPTH_SCALE * (observed_depths[first] - observed_depths[second])
        depth_errors_m = projected[:, first, 2] - projected[:, second, 2] - expected_m
        return [
            apply_cauchy_loss(image_errors, loss_scale).reshape(len(keypoints), -1),
            depth_errors_m * confidences[first] * confidences[second] / DEPTH_SIGMAS_M,
        ]

    def _compute_prior_residuals(self, unknowns: np.ndarray) -> list[np.ndarray]:
        """Return the residuals for the angles, their limits, the shape, the tilt and the girth."""
        angles = unknowns[:, ANGLE_SLICE]
        shape = unknowns[:, SHAPE_SLICE]
        tilt = unknowns[:, ROTATION_SLICE][:, 1:]
        beyond_limits = angles - angles.clip(priors.MIN_ANGLES, priors.MAX_ANGLES)
        residuals = [
            (angles - self.initial_guess[ANGLE_SLICE]) / priors.ANGLE_SIGMAS,
            beyond_limits / WEIGHTS.joint_limit_sigma_degrees,
            WEIGHTS.shape_weight * shape,
            (tilt - WEIGHTS.tilt_means_degrees) / WEIGHTS.tilt_sigmas_degrees,
        ]
        if self._girth_ratio is not None:
            mean_ratio, slopes = _compute_girth_model()
            girth_ratio = mean_ratio + shape @ slopes[:, None]
            residuals.append((girth_ratio - self._girth_ratio) / WEIGHTS.girth_sigma)
        return residuals

    def _compute_surface_residuals(
        self, correspondences: Correspondences, point_groups: list[np.ndarray], rotation: np.ndarray
    ) -> list[np.ndarray]:
        """Return the residuals for the outline, the limbs' clearances and the jacket's gap."""
        outline_points, limb_points, obstacle_points, sternum_points = point_groups
        outline = self._silhouette.compute_residuals(correspondences.outline, outline_points)
        contacts = correspondences.contacts
        distances_m = ((limb_points - obstacle_points) @ rotation * contacts.normals).sum(2)
        sternum_x = self.view.project_camera_points(sternum_points)[..., 0]
        offsets_cm = self.pixel_size_cm * (sternum_x - self._opening_centerline[:, 0])
        return [
            WEIGHTS.outline_weight * outline,
            (contacts.clearances_m - distances_m).clip(0) / WEIGHTS.contact_sigma_m,
            apply_cauchy_loss(offsets_cm, WEIGHTS.opening_loss_scale_cm) / WEIGHTS.opening_sigma_cm,
        ]

    def solve(
        self,
        start: np.ndarray,
        correspondences: Correspondences | None,
        evaluation_count: int,
        loss_scale: float = WEIGHTS.keypoint_loss_scale,
    ) -> np.ndarray:
        """Return the unknowns after at most `evaluation_count` evaluations from `start`."""

        def evaluate_steps(steps: np.ndarray) -> np.ndarray:
            unknowns = start + UNKNOWN_SCALES * steps
            return self.compute_residuals(unknowns, correspondences, loss_scale)

        def compute_jacobian(step: np.ndarray) -> np.ndarray:
            # One batch has a probe for each unknown, and `step` itself last.
            delta = SCHEDULE.finite_difference_step
            residuals = evaluate_steps(step + delta * np.eye(len(step) + 1, len(step)))
            return (residuals[:-1] - residuals[-1]).T / delta

        solution = least_squares(
            lambda step: evaluate_steps(step[None])[0],
            np.zeros_like(start),
            compute_jacobian,
            max_nfev=evaluation_count,
        )
        return start + UNKNOWN_SCALES * solution.x

    def decode_unknowns(self, unknowns: np.ndarray) -> tuple[Figure, Pose, Camera]:
        """Return a body that stands on the floor facing +Z, and the camera that sees it so."""
        figure = self._figure
        if not self._keep_shape:
            shape = unknowns[SHAPE_SLICE].clip(-MAX_SHAPE_COEFFICIENT, MAX_SHAPE_COEFFICIENT)
            figure = figure.model_copy(update={"shape": tuple(shape.round(3).tolist())})
        rotations = np.degrees(priors.to_rotation_vectors(unknowns[ANGLE_SLICE])).round(2).tolist()
        pose = Pose(rotations=dict(zip(JOINTS, rotations, strict=True)))
        pose = subtract_stance(pose, figure.stance)
        rest_body = Body.from_figure(figure)
        body = rest_body.apply_pose(pose)
        shift = np.array([0, -body.vertices[:, 1].min(), 0]).round(4)
        pose = pose.model_copy(update={"shift": tuple(shift.tolist())})

        camera_to_world = _get_body_rotation(unknowns).inv()
        pelvis_from_camera = self.compute_points(unknowns[None], np.array([PELVIS_INDEX]))[0, 0]
        position = body["pelvis"] + shift - camera_to_world.apply(pelvis_from_camera)
        camera = self.view.camera.model_copy(
            update={
                "position": tuple(position.round(5).tolist()),
                "rotation": tuple(camera_to_world.as_rotvec(degrees=True).round(4).tolist()),
            }
        )
        if figure.mesh is None:  # A user's mesh may have its hands in any pose.
            pose = fit_hands(rest_body, pose, replace(self.view, camera=camera), self._regions)
        return figure, pose, camera

    def encode_unknowns(self, pose: Pose, camera: Camera) -> np.ndarray:
        """Invert `decode_unknowns`, for a problem with `keep_shape`."""
        stance = self._figure.stance or Pose()
        rotation_vectors = get_rotation_vectors(pose) + get_rotation_vectors(stance)
        world_to_camera = Rotation.from_rotvec(camera.rotation, degrees=True).inv()
        pelvis = Body.from_figure(self._figure).apply_pose(pose)["pelvis"]
        return np.r_[
            priors.to_joint_angles(rotation_vectors),
            np.zeros(SHAPE_COUNT),
            world_to_camera.as_euler("yxz", degrees=True),
            world_to_camera.apply(pelvis - camera.position),
        ]


def _create_camera(aspect: float) -> Camera:
    """Return a camera at the origin that sees `FIELD_OF_VIEW_DEGREES` along its longer side."""
    half_height = np.tan(np.radians(FIELD_OF_VIEW_DEGREES / 2)) / max(aspect, 1)
    yfov = 2 * np.degrees(np.arctan(half_height))
    return Camera(position=(0, 0, 0), rotation=(0, 0, 0), yfov=yfov, aspect=aspect)


def _get_body_rotation(unknowns: np.ndarray) -> Rotation:
    """Return the rotation from the body's axes to the camera's."""
    return Rotation.from_euler("yxz", unknowns[..., ROTATION_SLICE], degrees=True)


@cache
def _compute_girth_model() -> tuple[float, np.ndarray]:
    """Return the mean body's girth ratio, and its slope along each shape coefficient."""
    mean_ratio = measurements(Figure(shape=(0.0,) * SHAPE_COUNT)).girth_ratio
    ratios = [measurements(Figure(shape=tuple(shape))).girth_ratio for shape in np.eye(SHAPE_COUNT)]
    return mean_ratio, np.subtract(ratios, mean_ratio)
