"""Tape measurements of a body mesh, and the fit of a mesh to given measurements."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial import ConvexHull

from garment_core.body_limits import clamp_estimates, describe_violation, find_violation
from schemas.base import InputError
from schemas.body import SHAPE_COUNT, Figure, Measurements
from sim_core.body.model import MAX_SHAPE_COEFFICIENT, Body

__all__ = ["measurements"]

UP = np.array([0.0, 1.0, 0.0])
BACK_WIDTH_NAMES = {"bust": "back_width", "waist": "waist_back_width", "hips": "hip_back_width"}


@dataclass(frozen=True)
class TapeConfig:
    """Where measurements are taken. The values were set by inspection."""

    min_arm_weight: float = 0.3  # A face with a greater skinning weight belongs to an arm.
    hip_position: float = 0.25  # as a fraction of the way from the crotch to the waist
    underbust_position: float = 0.4  # from the bust to the waist
    wrist_position: float = 0.03  # from the wrist joint to the shoulder joint
    thigh_drop_cm: float = 3.0  # below the crotch
    # The arc round the back of the neck, over the neck's half width.
    neck_arc_ratio: float = 2.6
    # How far the side seam lies in front of a section's center, as a fraction of its depth.
    torso_side_seam_offset: float = -0.04
    hip_side_seam_offset: float = 0.06


@dataclass(frozen=True)
class ShapeFitConfig:
    """The least-squares fit of a shape to measurements. The values were set by inspection."""

    # The residuals' standard deviations, in centimetres or degrees.
    tolerances: Mapping[str, float]
    default_tolerance: float = 3.0
    prior_weight: float = 0.7  # of each shape coefficient
    max_evaluations: int = 8


TAPE_CONFIG = TapeConfig()
SHAPE_FIT_CONFIG = ShapeFitConfig(
    tolerances={"bust": 0.3, "waist": 0.3, "hips": 0.3, "leg_circ": 0.7, "arm_length": 1.0}
)


def measurements(figure: Figure) -> Measurements:
    """Return the measurements to draft for: those stored in `figure`, or else its mesh's."""
    return figure.measurements or measure_body(Body.from_figure(figure))


def measure_body(body: Body) -> Measurements:
    """Measure `body`, which must be at rest. A girth is the convex hull of a planar section."""
    return Measurements(**_measure_values(body))


def fit_figure_to_measurements(provided: Mapping[str, float]) -> Figure:
    """Return the most probable figure with the `provided` measurements, which include the height.

    The others are estimated from its mesh. Raise InputError if together they describe no body.
    """
    figure = _fit_shape(provided)
    estimates = _measure_values(Body.from_figure(figure))
    # A girth may be beyond the shape space. Its back width keeps the mesh's fraction of it.
    for girth, back_width in BACK_WIDTH_NAMES.items():
        estimates[back_width] *= provided.get(girth, estimates[girth]) / estimates[girth]
    values = clamp_estimates(estimates, provided)
    if violation := find_violation(values):
        raise InputError(
            f"The measurements do not describe a body. {describe_violation(violation, values)} "
            "Values that were not given are estimates, so give these too, and the height."
        )
    return figure.model_copy(
        update={"measurements": Measurements(**values), "given": tuple(provided)}
    )


def _fit_shape(provided: Mapping[str, float]) -> Figure:
    """Return the figure whose mesh best fits the `provided` measurements and the shape prior."""
    config = SHAPE_FIT_CONFIG
    tolerances = [config.tolerances.get(name, config.default_tolerance) for name in provided]

    def build_figure(shape: np.ndarray) -> Figure:
        shape = shape.clip(-MAX_SHAPE_COEFFICIENT, MAX_SHAPE_COEFFICIENT).round(4)
        return Figure(height=provided["height"], height_assumed=False, shape=tuple(shape))

    def compute_residuals(shape: np.ndarray) -> np.ndarray:
        measured = _measure_values(Body.from_figure(build_figure(shape)))
        return np.array([measured[name] - value for name, value in provided.items()]) / tolerances

    # Measurements are nearly linear in the shape, so one Jacobian serves every iteration.
    mean_shape = np.zeros(SHAPE_COUNT)
    stepped_residuals = np.array([compute_residuals(step) for step in np.eye(SHAPE_COUNT)]).T
    jacobian = stepped_residuals - compute_residuals(mean_shape)[:, None]
    solution = least_squares(
        lambda shape: np.r_[compute_residuals(shape), config.prior_weight * shape],
        mean_shape,
        lambda _: np.r_[jacobian, config.prior_weight * np.eye(SHAPE_COUNT)],
        max_nfev=config.max_evaluations,
    )
    return build_figure(solution.x)


def _measure_values(body: Body) -> dict[str, float]:
    """Return the values of `measure_body` unvalidated, since an extreme shape's may be invalid."""
    config = TAPE_CONFIG
    body_cm = Body(100 * body.points, body.template)
    vertices = body_cm.vertices
    faces = body_cm.faces
    nape = body_cm["nape"]
    neck = body_cm["neck_side"]
    shoulder = body_cm["shoulder_tip"]
    bust = body_cm["bust"]
    wrist = body_cm["wrist_left"]
    arm = wrist - body_cm["shoulder_left"]
    height = vertices[:, 1].max()
    waist_y = body_cm["waist"][1]
    crotch_y = body_cm["crotch"][1]
    hip_y = crotch_y + config.hip_position * (waist_y - crotch_y)
    underbust_y = bust[1] - config.underbust_position * (bust[1] - waist_y)
    thigh_y = crotch_y - config.thigh_drop_cm

    is_arm = body_cm.template.arm_weights[faces].max(1) > config.min_arm_weight
    is_left = vertices[faces[:, 0], 0] > 0
    trunk_faces = faces[~is_arm]
    bust_section = _compute_section(vertices, trunk_faces, bust[1] * UP, UP)
    underbust_section = _compute_section(vertices, trunk_faces, underbust_y * UP, UP)
    waist_section = _compute_section(vertices, trunk_faces, waist_y * UP, UP)
    hip_section = _compute_section(vertices, trunk_faces, hip_y * UP, UP)
    thigh_section = _compute_section(vertices, faces[~is_arm & is_left], thigh_y * UP, UP)
    wrist_section = _compute_section(
        vertices, faces[is_arm & is_left], wrist - config.wrist_position * arm, arm
    )

    waist_front = np.array([bust[0], waist_y, waist_section[:, 1].max()])
    neck_to_bust = np.linalg.norm((bust - neck)[1:])
    hip_flare = hip_section[:, 0].max() - waist_section[:, 0].max()
    values = {
        "height": height,
        "head_l": height - nape[1],
        "neck_w": config.neck_arc_ratio * neck[0],
        "shoulder_w": 2 * shoulder[0],
        "shoulder_incl": np.degrees(np.arctan2(neck[1] - shoulder[1], shoulder[0] - neck[0])),
        "armscye_depth": np.linalg.norm((shoulder - body_cm["armpit"])[:2]),
        "arm_length": np.linalg.norm(wrist - shoulder),
        "arm_pose_angle": np.degrees(np.arctan2(-arm[1], arm[0])),
        "wrist": _measure_girth(wrist_section),
        "bust": _measure_girth(bust_section),
        "back_width": _measure_girth(bust_section, config.torso_side_seam_offset),
        "bust_line": neck_to_bust,
        "vert_bust_line": nape[1] - bust[1],
        "bust_points": 2 * bust[0],
        "underbust": _measure_girth(underbust_section),
        "waist": _measure_girth(waist_section),
        "waist_back_width": _measure_girth(waist_section, config.torso_side_seam_offset),
        "waist_line": nape[1] - waist_y,
        "waist_over_bust_line": neck_to_bust + np.linalg.norm(bust - waist_front),
        "hips": _measure_girth(hip_section),
        "hip_back_width": _measure_girth(hip_section, config.hip_side_seam_offset),
        "hips_line": waist_y - hip_y,
        "hip_inclination": np.degrees(np.arctan2(hip_flare, waist_y - hip_y)),
        "bum_points": 2 * body_cm["seat"][0],
        "crotch_hip_diff": hip_y - crotch_y,
        "leg_circ": _measure_girth(thigh_section),
    }
    return {name: round(float(value), 3) for name, value in values.items()}


def _compute_section(
    vertices: np.ndarray, faces: np.ndarray, origin: np.ndarray, normal: np.ndarray
) -> np.ndarray:
    """Return the convex hull (n, 2) of a section of `faces`, as lateral and z coordinates.

    The plane passes through `origin`, and its `normal` must be perpendicular to the z axis.
    """
    normal = normal / np.linalg.norm(normal)
    distances = (vertices - origin) @ normal
    starts = faces.ravel()
    ends = np.roll(faces, 1, 1).ravel()
    is_cut = (distances[starts] > 0) & (distances[ends] <= 0)
    starts = starts[is_cut]
    ends = ends[is_cut]
    fractions = distances[starts] / (distances[starts] - distances[ends])
    points = vertices[starts] + fractions[:, None] * (vertices[ends] - vertices[starts])
    plane_points = np.c_[points @ np.cross(normal, (0, 0, 1)), points[:, 2]]
    return plane_points[ConvexHull(plane_points).vertices]


def _measure_girth(section: np.ndarray, front_limit: float = 1.0) -> float:
    """Return the length of the outline `section` (n, 2) behind a lateral line.

    The line lies `front_limit` times the section's depth in front of its center. The default
    includes the whole outline.
    """
    previous = np.roll(section, 1, 0)
    z = section[:, 1]
    limit_z = (z.min() + z.max()) / 2 + front_limit * np.ptp(z)
    back_z = np.minimum(z, previous[:, 1])
    front_z = np.maximum(z, previous[:, 1])
    included_fractions = ((limit_z - back_z) / (front_z - back_z + 1e-9)).clip(0, 1)
    return float(included_fractions @ np.linalg.norm(previous - section, axis=1))
