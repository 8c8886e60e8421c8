"""Conversion of a user's body mesh to a figure: upright, in metres, and with a skeleton."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import KDTree

from schemas.base import InputError
from schemas.body import HEIGHT_RANGE_CM, SHAPE_COUNT, Figure, Measurements, Pose
from sim_core.body.model import MAX_SHAPE_COEFFICIENT, Body
from sim_core.body.packing import MAX_VERTEX_COUNT, pack_mesh
from sim_core.body.tape import measure_body
from sim_core.mesh.geometry import compute_vertex_normals, interpolate_barycentric
from sim_core.solver.mesh_queries import MeshTree

MAX_FILE_BYTES = 50_000_000
MIN_FACE_COUNT = 100
UNIT_LENGTHS_M = (1, 0.01, 0.001, 0.0254)  # metres, centimetres, millimetres and inches
# The rotations by which a mesh may differ from the rest pose: a pair of joints, and an axis.
STANCE_ROTATIONS = (("shoulder", 2), ("shoulder", 1), ("elbow", 1), ("hip", 2), ("hip", 0))


@dataclass(frozen=True)
class RiggingConfig:
    """The registration of the template to a mesh. The values were set by inspection."""

    # A mesh is refused beyond any of these three.
    max_height_difference_cm: float = 3.0
    max_error_m: float = 0.02
    max_stance_degrees: float = 22.0
    # Patterns are placed for the mesh where it stands, so it is centered along (x, y, z) only if
    # it is further than this from the origin.
    max_origin_offsets_m: tuple[float, float, float] = (0.1, 0.02, 0.25)
    orientation_vertex_stride: int = 8  # of the template, when orientations are compared

    iteration_count: int = 14
    sample_count: int = 2500
    # These scale the stance and the translation to the magnitude of a shape coefficient.
    degrees_per_unit: float = 10.0
    units_per_meter: float = 20.0
    shape_regularization: float = 2e-3
    pose_regularization: float = 2e-4
    point_to_point_weight: float = 0.3  # beside 1 for the point-to-plane residuals
    # The error is at least this quantile of the distances from the mesh to the template's
    # vertices, over the divisor. That detects parts of the mesh that the template does not cover.
    coverage_quantile: float = 0.95
    coverage_divisor: float = 4.0


RIGGING_CONFIG = RiggingConfig()


def read_mesh(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and faces of a whole OBJ or GLB file, welded and facing outwards."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(
            f"{path.name} is over {MAX_FILE_BYTES // 10**6} MB. Export the body alone."
        )
    try:
        # Without a path, trimesh cannot follow references to other files.
        stream = io.BytesIO(path.read_bytes())
        merged = trimesh.load_scene(stream, path.suffix[1:].lower(), skip_materials=True).to_mesh()
    except (ValueError, KeyError, IndexError, TypeError, NotImplementedError) as error:
        raise InputError(f"{path.name} cannot be read as a mesh: {str(error)[:100]}") from None
    mesh = trimesh.Trimesh(merged.vertices, merged.faces)
    if len(mesh.faces) <= MIN_FACE_COUNT or len(mesh.vertices) > MAX_VERTEX_COUNT:
        raise InputError(
            f"{path.name} has {len(mesh.faces)} faces and {len(mesh.vertices)} vertices. "
            f"A body needs over {MIN_FACE_COUNT} faces, and at most {MAX_VERTEX_COUNT} vertices."
        )
    faces = mesh.faces if mesh.volume > 0 else mesh.faces[:, ::-1]
    return np.array(mesh.vertices), np.array(faces)


def fit_figure_to_mesh(
    vertices: np.ndarray, faces: np.ndarray, provided: Mapping[str, float]
) -> Figure:
    """Return a figure that holds the mesh. Measurements that are not `provided` are taken from it.

    Raise InputError if the mesh is not a body in the rest pose, or if its height disagrees.
    """
    config = RIGGING_CONFIG
    vertices = _normalize_orientation(vertices)
    height_cm = round(100 * vertices[:, 1].max(), 1)
    tree = MeshTree(vertices, faces)
    if abs(provided.get("height", height_cm) - height_cm) > config.max_height_difference_cm:
        raise InputError(
            f"The mesh is {height_cm:.0f} cm tall, "
            f"but the height given is {provided['height']:.0f} cm."
        )
    figure, registered, error_m = _register_template(vertices, tree, height_cm)
    stance_degrees = np.abs(list((figure.stance or Pose()).rotations.values())).max()
    if error_m > config.max_error_m or stance_degrees > config.max_stance_degrees:
        raise InputError(
            "The mesh is not a body in the rest pose. Give one person who stands with legs apart, "
            "and straight arms about 45 degrees below level."
        )
    projected = interpolate_barycentric(vertices, *tree.find_closest_points(registered.vertices))
    measured = measure_body(Body(np.r_[projected, registered.joints], registered.template))
    measurements = Measurements(**measured.model_dump() | dict(provided))
    return figure.model_copy(
        update={"measurements": measurements, "given": None, "mesh": pack_mesh(vertices, faces)}
    )


def _normalize_orientation(vertices: np.ndarray) -> np.ndarray:
    """Return `vertices` in metres, standing upright near the origin and facing +Z.

    The bounding box's longest side is the height, and its shortest the depth. Of the four
    orientations that this leaves, the one nearest to the template is chosen.
    """
    config = RIGGING_CONFIG
    depth_axis, _, height_axis = np.eye(3)[np.argsort(np.ptp(vertices, axis=0))]
    height = np.ptp(vertices @ height_axis)
    unit_m = _infer_unit_length(height)
    reference = Body.from_figure(Figure(height=100 * unit_m * height)).vertices
    reference = reference[:: config.orientation_vertex_stride]
    reference = reference - _compute_box_center(reference)

    def measure_distance(candidate: np.ndarray) -> float:
        distances, _ = KDTree(candidate - _compute_box_center(candidate)).query(reference)
        return float(distances.mean())

    candidates = []
    for up, forward in product((height_axis, -height_axis), (depth_axis, -depth_axis)):
        rotation = np.array([np.cross(up, forward), up, forward])
        candidates.append(unit_m * vertices @ rotation.T)
    upright = min(candidates, key=measure_distance)
    offset = _compute_box_center(upright)
    offset[1] = upright[:, 1].min()
    return upright - np.where(np.abs(offset) > config.max_origin_offsets_m, offset, 0)


def _infer_unit_length(height: float) -> float:
    """Return the length in metres of the unit in which `height` is a person's height."""
    min_height_cm, max_height_cm = HEIGHT_RANGE_CM
    for unit_m in UNIT_LENGTHS_M:
        if min_height_cm <= 100 * unit_m * height <= max_height_cm:
            return unit_m
    raise InputError(
        f"The mesh is {height:.4g} units long, no height in m, cm, mm or inches. Scale it."
    )


def _compute_box_center(points: np.ndarray) -> np.ndarray:
    return (points.min(0) + points.max(0)) / 2


def _register_template(
    vertices: np.ndarray, tree: MeshTree, height_cm: float
) -> tuple[Figure, Body, float]:
    """Fit the template's shape, stance and position to a mesh, by iterative closest points.

    Return the figure, its body in that stance, and the remaining error in metres.
    """
    config = RIGGING_CONFIG

    def build_body(parameters: np.ndarray) -> Body:
        figure = _decode_figure(parameters, height_cm)
        return Body.from_figure(figure).apply_pose(figure.stance or Pose())

    parameter_count = SHAPE_COUNT + len(STANCE_ROTATIONS) + 2
    parameters = np.zeros(parameter_count)
    initial = build_body(parameters)
    faces = initial.faces
    # The face and hands have many small triangles, so vertices are sampled by area.
    areas = trimesh.Trimesh(initial.vertices, faces, process=False).area_faces
    rng = np.random.default_rng(0)
    samples = rng.choice(faces[:, 0], config.sample_count, p=areas / areas.sum())
    # This finite difference (parameters, samples, 3) serves every iteration.
    jacobian = np.array(
        [
            (build_body(step).vertices - initial.vertices)[samples]
            for step in np.eye(parameter_count)
        ]
    )
    regularization = np.full(parameter_count, config.pose_regularization)
    regularization[:SHAPE_COUNT] = config.shape_regularization

    for _ in range(config.iteration_count):
        current = build_body(parameters).vertices
        closest = interpolate_barycentric(vertices, *tree.find_closest_points(current[samples]))
        offsets = closest - current[samples]
        normals = compute_vertex_normals(current, faces)[samples]
        system = np.c_[
            (jacobian * normals).sum(2),
            config.point_to_point_weight * jacobian.reshape(parameter_count, -1),
        ]
        residuals = np.r_[
            (offsets * normals).sum(1), config.point_to_point_weight * offsets.ravel()
        ]
        parameters += np.linalg.solve(
            system @ system.T + np.diag(regularization),
            system @ residuals - regularization * parameters,
        )

    registered = build_body(parameters)
    mesh_distances, _ = KDTree(registered.vertices).query(vertices)
    coverage_error = np.quantile(mesh_distances, config.coverage_quantile) / config.coverage_divisor
    error_m = max(np.linalg.norm(offsets, axis=1).mean(), coverage_error)
    return _decode_figure(parameters, height_cm), registered, float(error_m)


def _decode_figure(parameters: np.ndarray, height_cm: float) -> Figure:
    """Return the figure for `parameters`: the shape, the stance's angles, and x and z shifts."""
    config = RIGGING_CONFIG
    shape = parameters[:SHAPE_COUNT].clip(-MAX_SHAPE_COEFFICIENT, MAX_SHAPE_COEFFICIENT)
    angles = config.degrees_per_unit * parameters[SHAPE_COUNT:-2]
    shift_x, shift_z = parameters[-2:] / config.units_per_meter
    rotations: dict[str, np.ndarray] = {}
    for (joint, axis), angle in zip(STANCE_ROTATIONS, angles, strict=True):
        mirrored_angle = angle if axis == 0 else -angle
        rotations.setdefault(f"{joint}_left", np.zeros(3))[axis] = angle
        rotations.setdefault(f"{joint}_right", np.zeros(3))[axis] = mirrored_angle
    stance = Pose.model_validate(
        {
            "rotations": {joint: tuple(vector.round(2)) for joint, vector in rotations.items()},
            "shift": (shift_x, 0, shift_z),
        }
    )
    return Figure(
        height=height_cm, height_assumed=False, shape=tuple(shape.round(3)), stance=stance
    )
