"""Derivation of the compact adult body template from `anny`.

Anny is by NAVER (Apache-2.0) and builds on MakeHuman's data (CC0). Random adults are put in the
rest pose and scaled to a height of one. Their principal components are the shape space.
"""

from dataclasses import dataclass
from itertools import product
from math import radians
from pathlib import Path
from typing import Any

import anny
import numpy as np
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

from schemas.body import JOINTS, SHAPE_COUNT
from sim_core.body.skeleton import (
    JOINT_INDICES,
    JOINT_PARENTS,
    compose_rotations,
    compute_joint_transforms,
    skin_points,
)

BONE_NAMES = {
    "pelvis": "root", "lumbar": "spine04", "ribs": "spine02", "chest": "spine01", "neck": "neck01",
    "head": "head", "clavicle": "clavicle", "shoulder": "upperarm01", "elbow": "lowerarm01",
    "wrist": "wrist", "hip": "upperleg01", "knee": "lowerleg01", "ankle": "foot",
}  # fmt: skip
BONE_SUFFIXES = {"": "", "left": ".L", "right": ".R"}
GIRTH_MODIFIERS = [
    *(f"measure-{part}-circ-incr" for part in ("bust", "underbust", "waist", "hips", "thigh")),
    *(f"measure-{part}-circ-incr" for part in ("calf", "knee", "upperarm", "neck")),
    "torso-scale-depth-incr", "torso-scale-horiz-incr", "hip-scale-horiz-incr",
    "hip-scale-depth-incr", "buttocks-volume-incr", "stomach-pregnant-incr",
]  # fmt: skip
LENGTH_MODIFIERS = [
    *(f"measure-{part}-length-incr" for part in ("upperarm", "lowerarm")),
    *(f"measure-{part}-height-incr" for part in ("upperleg", "lowerleg", "neck")),
    *(f"measure-{part}-dist-incr" for part in ("napetowaist", "waisttohip", "shoulder")),
]
Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True)
class PopulationConfig:
    """The distribution of Anny's parameters, in its units. It was set by inspection."""

    sample_count: int = 400
    # The parameters of beta distributions. The build drives both the weight and the girths.
    build_beta: tuple[float, float] = (1.6, 2.6)
    gender_beta: tuple[float, float] = (0.45, 0.3)
    # The bounds of uniform distributions.
    age_range: tuple[float, float] = (0.66, 0.9)
    muscle_range: tuple[float, float] = (0.25, 0.7)
    height_range: tuple[float, float] = (0.3, 0.6)
    proportions_range: tuple[float, float] = (0.2, 0.8)
    min_weight: float = 0.15
    weight_per_build: float = 1.2
    heavy_build_threshold: float = 0.4  # Girths grow with the build beyond this.
    girth_per_build: float = 1.7
    girth_deviation: float = 0.25
    length_deviation: float = 0.3
    stomach_scale: float = 0.4


@dataclass(frozen=True)
class NormalizationConfig:
    """The rest pose and the smoothing, set by inspection. Lengths are fractions of the height."""

    arm_angle_radians: float = radians(45)  # below the horizontal
    leg_angle_radians: float = radians(3.5)  # outwards from the vertical
    leg_slope_z: float = -0.03
    finger_adduction: float = (
        0.8  # the fraction of a finger's angle to the middle one that it loses
    )
    # The region of the trunk whose depth is centered on z = 0.
    trunk_level: float = 0.65
    trunk_half_height: float = 0.17
    trunk_half_width: float = 0.08
    bust_smoothing_radius: float = 0.035
    bust_smoothing_steps: int = 25


POPULATION_CONFIG = PopulationConfig()
NORMALIZATION_CONFIG = NormalizationConfig()


def derive_body_template(output_path: Path, seed: int = 0) -> None:
    """Write the file that `sim_core.body.model.load_body_template` reads."""
    model = anny.Anny(local_changes="default").to(dtype=torch.float32)
    skin_indices, faces = _extract_skin_surface(np.asarray(model.faces))
    bones = [model.bone_labels.index(_get_bone_name(joint)) for joint in JOINTS]
    joint_weights = _merge_bone_weights(model, bones)[skin_indices]
    all_bones = list(range(len(model.bone_labels)))
    bone_weights = _merge_bone_weights(model, all_bones)[skin_indices]

    rng = np.random.default_rng(seed)
    samples = []
    for _ in range(POPULATION_CONFIG.sample_count):
        vertices, bone_heads = _sample_adult(model, rng)
        vertices = _adduct_fingers(
            vertices[skin_indices], bone_heads, bone_weights, model.bone_labels
        )
        samples.append(_normalize_pose(vertices, bone_heads[bones], joint_weights))
    shapes = _smooth_chest(np.array(samples), faces)

    mean = shapes.mean(0)
    deviations = (shapes - mean).reshape(len(shapes), -1)
    _, singular_values, components = np.linalg.svd(deviations, full_matrices=False)
    # Each component is scaled to one standard deviation.
    basis = components * singular_values[:, None] / np.sqrt(len(shapes))
    landmarks = _find_landmarks(mean)
    np.savez_compressed(
        output_path,
        mean=mean.astype(np.float32),
        basis=basis[:SHAPE_COUNT].reshape(SHAPE_COUNT, -1, 3).astype(np.float16),
        faces=faces.astype(np.uint16),
        weights=joint_weights.astype(np.float16),
        landmark_names=list(landmarks),
        landmarks=list(landmarks.values()),
    )


def _get_bone_name(joint: str) -> str:
    part, _, side = joint.partition("_")
    return BONE_NAMES[part] + BONE_SUFFIXES[side]


def _build_adjacency(faces: np.ndarray, point_count: int) -> coo_array:
    """Return the (points, points) matrix with a 1 for each half-edge of `faces`."""
    half_edges = (faces.ravel(), np.roll(faces, 1, 1).ravel())
    return coo_array((np.ones(faces.size), half_edges), (point_count, point_count))


def _extract_skin_surface(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertex indices and the renumbered faces of the largest connected component.

    That leaves out the eyes and the tongue.
    """
    _, components = connected_components(_build_adjacency(faces, faces.max() + 1), directed=False)
    is_skin = components == np.bincount(components).argmax()
    new_indices = np.cumsum(is_skin) - 1
    return np.flatnonzero(is_skin), new_indices[faces[is_skin[faces[:, 0]]]]


def _merge_bone_weights(model: Any, bones: list[int]) -> np.ndarray:
    """Return skinning weights (vertices, bones). Other bones' go to their ancestor in `bones`."""
    bone_columns: list[int] = []
    for bone, parent in enumerate(model.bone_parents):
        bone_columns.append(bones.index(bone) if bone in bones else bone_columns[parent])
    columns = np.array(bone_columns)[np.asarray(model.vertex_bone_indices)]
    rows = np.arange(len(columns))[:, None]
    weights = np.zeros((len(columns), len(bones)))
    np.add.at(weights, (rows, columns), np.asarray(model.vertex_bone_weights))
    return weights


def _sample_adult(model: Any, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and the bone heads of a random adult, with +Y up."""
    config = POPULATION_CONFIG
    build = rng.beta(*config.build_beta)
    phenotype = {
        "gender": rng.beta(*config.gender_beta),
        "age": rng.uniform(*config.age_range),
        "muscle": rng.uniform(*config.muscle_range),
        "weight": min(1.0, config.min_weight + config.weight_per_build * build),
        "height": rng.uniform(*config.height_range),
        "proportions": rng.uniform(*config.proportions_range),
    }
    mean_girth = config.girth_per_build * max(0, build - config.heavy_build_threshold)
    changes = {name: mean_girth + rng.normal(0, config.girth_deviation) for name in GIRTH_MODIFIERS}
    changes["stomach-pregnant-incr"] *= config.stomach_scale
    changes |= {name: rng.normal(0, config.length_deviation) for name in LENGTH_MODIFIERS}
    with torch.no_grad():
        output = model(phenotype_kwargs=phenotype, local_changes_kwargs=changes)
    vertices = output["rest_vertices"][0].numpy() @ Z_UP_TO_Y_UP
    bone_heads = output["rest_bone_heads"][0].numpy() @ Z_UP_TO_Y_UP
    return vertices, bone_heads


def _adduct_fingers(
    vertices: np.ndarray, bone_heads: np.ndarray, bone_weights: np.ndarray, bone_names: list[str]
) -> np.ndarray:
    """Return `vertices` with the fingers together, so that a hand does not catch on a garment."""

    def find_finger_bones(finger: int, side: str) -> list[int]:
        return [bone_names.index(f"finger{finger}-{segment}.{side}") for segment in (1, 2, 3)]

    for side, finger in product("LR", (1, 2, 4, 5)):
        bones = find_finger_bones(finger, side)
        middle_bones = find_finger_bones(3, side)
        direction = bone_heads[bones[2]] - bone_heads[bones[0]]
        middle_direction = bone_heads[middle_bones[2]] - bone_heads[middle_bones[0]]
        alignment = Rotation.align_vectors(middle_direction, direction)[0]
        rotation = alignment**NORMALIZATION_CONFIG.finger_adduction
        offsets = vertices - bone_heads[bones[0]]
        finger_weights = bone_weights[:, bones].sum(1, keepdims=True)
        vertices = vertices + finger_weights * (rotation.apply(offsets) - offsets)
    return vertices


def _smooth_chest(shapes: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Round the bust points of `shapes` (samples, points, 3) in place, as on a dress form."""
    config = NORMALIZATION_CONFIG
    mean = shapes.mean(0)
    bust = mean[_find_landmarks(mean)["bust"]]
    mirrored_to_left = np.c_[np.abs(mean[:, 0]), mean[:, 1:]]
    distances = np.linalg.norm(mirrored_to_left - bust, axis=1)
    strengths = (1 - distances / config.bust_smoothing_radius).clip(0)
    indices = np.flatnonzero(strengths)
    adjacency = _build_adjacency(faces, len(mean))
    neighbor_mean = adjacency.tocsr()[indices] / adjacency.sum(1)[indices, None]
    for shape in shapes:
        for _ in range(config.bust_smoothing_steps):
            shape[indices] += strengths[indices, None] * (neighbor_mean @ shape - shape[indices])
    return shapes


def _normalize_pose(vertices: np.ndarray, joints: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the vertices and then the joints in the rest pose.

    The limbs are straight, the feet are on y = 0, the trunk is centered, and the height is one.
    """
    config = NORMALIZATION_CONFIG
    arm_angle = config.arm_angle_radians
    leg_angle = config.leg_angle_radians
    world_rotations = [Rotation.identity()] * len(JOINTS)
    for side, sign in (("left", 1), ("right", -1)):
        arm = (sign * np.cos(arm_angle), -np.sin(arm_angle), 0.0)
        leg = (sign * np.sin(leg_angle), -np.cos(leg_angle), config.leg_slope_z)
        for part, direction in (("shoulder", arm), ("elbow", arm), ("hip", leg), ("knee", leg)):
            joint = JOINT_INDICES[f"{part}_{side}"]
            bone = joints[joint + 1] - joints[joint]
            world_rotations[joint] = Rotation.align_vectors(direction, bone)[0]
        forearm_rotation = world_rotations[JOINT_INDICES[f"elbow_{side}"]]
        world_rotations[JOINT_INDICES[f"wrist_{side}"]] = forearm_rotation
    local_rotations = [
        compose_rotations(world_rotations[max(parent, 0)].inv(), rotation).as_rotvec()
        for rotation, parent in zip(world_rotations, JOINT_PARENTS, strict=True)
    ]
    transforms = compute_joint_transforms(joints, np.array(local_rotations))
    points = skin_points(np.r_[vertices, joints], np.r_[weights, np.eye(len(JOINTS))], transforms)
    points[:, 1] -= points[:, 1].min()
    points /= points[:, 1].max()
    is_at_trunk_level = np.abs(points[:, 1] - config.trunk_level) < config.trunk_half_height
    trunk_z = points[is_at_trunk_level & (np.abs(points[:, 0]) < config.trunk_half_width), 2]
    points[:, 2] -= (trunk_z.min() + trunk_z.max()) / 2
    return points


def _find_landmarks(points: np.ndarray) -> dict[str, int]:
    """Return the vertex of each landmark, given the mean body's vertices and then its joints.

    A landmark is on the left unless its name says otherwise. The coordinates below are fractions
    of the height, and were set by inspection of that body.
    """
    vertices, joints = np.split(points, [-len(JOINTS)])
    x, y, z = vertices.T
    neck = joints[JOINT_INDICES["neck"]]
    head = joints[JOINT_INDICES["head"]]
    shoulder = joints[JOINT_INDICES["shoulder_left"]]

    def find_maximum(values: np.ndarray, mask: np.ndarray) -> int:
        return int(np.where(mask, values, -np.inf).argmax())

    def find_nearest(*point: float) -> int:
        return int(np.linalg.norm(vertices - point, axis=1).argmin())

    is_midline = np.abs(x) < 1e-3
    is_left_trunk = (x > 0.01) & (x < 0.1)
    landmarks = {
        "nose": find_maximum(z, is_midline & (y > 0.88)),
        "ear_left": find_maximum(x, y > head[1]),
        "toe_left": find_maximum(z, (x > 0) & (y < 0.03)),
        "nape": find_maximum(-np.abs(y - neck[1] - 0.008), is_midline & (z < neck[2])),
        "neck_side": find_nearest(0.036, neck[1] + 0.003, neck[2]),
        "shoulder_tip": find_nearest(shoulder[0] - 0.002, shoulder[1] + 0.034, shoulder[2]),
        "armpit": find_nearest(shoulder[0] - 0.008, shoulder[1] - 0.045, shoulder[2]),
        "bust": find_maximum(z, is_left_trunk & (y > 0.68) & (y < 0.78)),
        "waist": find_nearest(0.08, 0.642, 0.0),
        "seat": find_maximum(-z, is_left_trunk & (y > 0.45) & (y < 0.56)),
        "crotch": find_maximum(-y, is_midline),
    }
    for part in ("ear", "toe"):
        mirrored = vertices[landmarks[f"{part}_left"]] * (-1, 1, 1)
        landmarks[f"{part}_right"] = find_nearest(*mirrored)
    return landmarks
