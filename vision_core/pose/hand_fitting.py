"""Wrist rotations and fist closure, which no keypoint gives, by grid search on visible skin."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from schemas.body import JOINTS, Joint, Pose
from schemas.perception import GARMENT_REGIONS, Region
from sim_core.body.model import Body
from sim_core.body.skeleton import (
    JOINT_INDICES,
    compute_joint_transforms,
    get_rotation_vectors,
    skin_points,
)
from sim_core.camera import View
from sim_core.mesh.geometry import compute_vertex_normals
from sim_core.rendering.rasterizer import rasterize_mesh
from vision_core.pose.priors import ARM_AXIS, ELBOW_AXIS, Z_AXIS
from vision_core.pose.self_collision import COLLISION_CONFIG, MAX_TRUNK_ARM_WEIGHT

SIGN_BY_WRIST: dict[Joint, int] = {"wrist_left": 1, "wrist_right": -1}
WRIST_AXES = np.array([ARM_AXIS, Z_AXIS, ELBOW_AXIS])  # the left wrist's twist, flexion, deviation
# The search grid: degrees about each of `WRIST_AXES`, and closures, where 1 is a fist.
CANDIDATE_ANGLES = np.array([*product((-50, -25, 0, 25, 50), (-40, 0, 40), (-22, 0, 22))])
CANDIDATE_CLOSURES = (0.3, 0.65, 1.0)
HAND_SKINNING_WEIGHT = 0.3  # A vertex with a higher weight for the wrist is on the hand.
CLEARANCE_VERTEX_STRIDE = 40


@dataclass(frozen=True)
class HandFitWeights:
    """The terms of a hand's score. Set by inspection."""

    # The score for each square centimeter of visible hand, by what the photo shows there.
    skin_score: float = 0.4
    background_score: float = -0.3
    garment_score: float = -1.0
    rotation_cost: float = 0.002  # for each squared degree
    closure_cost: float = 6.0  # for a whole fist
    clearance_cost: float = 3000.0  # for each meter of mean clearance that is missing


WEIGHTS = HandFitWeights()


def fit_hands(rest_body: Body, pose: Pose, view: View, regions: np.ndarray) -> Pose:
    """Return `pose` with the wrist rotations and fists that best explain the label map `regions`.

    The hands of `rest_body` must be open.
    """
    scorer = _HandScorer(rest_body, pose, view, regions)
    rotations = dict(pose.rotations)
    closures = []
    for wrist, sign in SIGN_BY_WRIST.items():
        candidates = _compute_wrist_rotations(sign)
        scores = scorer.score_candidates(wrist, candidates)
        closure_index, rotation_index = np.unravel_index(scores.argmax(), scores.shape)
        rotations[wrist] = tuple(np.degrees(candidates[rotation_index]).round(2).tolist())
        closures.append(CANDIDATE_CLOSURES[closure_index])
    return pose.model_copy(update={"rotations": rotations, "fists": tuple(closures)})


class _HandScorer:
    """Scores hand poses against the photo, with the rest of the body fixed in `pose`."""

    def __init__(self, rest_body: Body, pose: Pose, view: View, regions: np.ndarray) -> None:
        self._rest_body = rest_body
        self._pose = pose
        self._view = view
        body = rest_body.apply_pose(pose)
        pelvis_depth = view.project_points(body["pelvis"][None])[0, 2]
        pixel_area_cm2 = (100 * view.compute_pixel_size_m(pelvis_depth)) ** 2
        self._pixel_scores = np.zeros(regions.shape)
        self._pixel_scores[regions == Region.SKIN] = WEIGHTS.skin_score
        self._pixel_scores[regions == Region.BACKGROUND] = WEIGHTS.background_score
        self._pixel_scores[np.isin(regions, GARMENT_REGIONS)] = WEIGHTS.garment_score
        self._pixel_scores *= pixel_area_cm2

        hand_weights = rest_body.template.sum_joint_weights("wrist")[rest_body.faces]
        other_faces = rest_body.faces[hand_weights.max(1) < HAND_SKINNING_WEIGHT]
        self._body_depths = self._render_depths(body.vertices, other_faces)
        trunk = np.flatnonzero(rest_body.template.arm_weights < MAX_TRUNK_ARM_WEIGHT)
        self._trunk_tree = KDTree(body.vertices[trunk])
        self._trunk_normals = compute_vertex_normals(body.vertices, rest_body.faces)[trunk]

    def score_candidates(self, wrist: Joint, wrist_rotations: np.ndarray) -> np.ndarray:
        """Return scores (closures, n) for `CANDIDATE_CLOSURES` and `wrist_rotations` (n, 3)."""
        body = self._rest_body
        is_hand = body.template.sum_joint_weights(wrist)[body.faces].min(1) > HAND_SKINNING_WEIGHT
        vertex_indices, faces = np.unique(body.faces[is_hand], return_inverse=True)
        batch_shape = (len(wrist_rotations), 1, 1)
        rotation_vectors = np.tile(get_rotation_vectors(self._pose), batch_shape)
        rotation_vectors[:, JOINT_INDICES[wrist]] = wrist_rotations
        transforms = compute_joint_transforms(body.points[-len(JOINTS) :], rotation_vectors)
        skinning_weights = body.template.weights[vertex_indices]
        rotation_costs = WEIGHTS.rotation_cost * (CANDIDATE_ANGLES**2).sum(1)
        scores = []
        for closure in CANDIDATE_CLOSURES:
            rest_hands = np.tile(body.close_hands((closure, closure))[vertex_indices], batch_shape)
            hands = skin_points(rest_hands, skinning_weights, transforms) + self._pose.shift
            image_scores = [
                self._pixel_scores[self._render_depths(hand, faces) < self._body_depths].sum()
                for hand in hands
            ]
            costs = self._compute_clearance_costs(hands) + rotation_costs
            scores.append(np.array(image_scores) - costs - WEIGHTS.closure_cost * closure)
        return np.array(scores)

    def _compute_clearance_costs(self, hands: np.ndarray) -> np.ndarray:
        """Return the cost (n,) of each of `hands` (n, vertices, 3) for being too near the trunk."""
        samples = hands[:, ::CLEARANCE_VERTEX_STRIDE]
        _, nearest = self._trunk_tree.query(samples)
        offsets = samples - self._trunk_tree.data[nearest]
        clearances_m = (offsets * self._trunk_normals[nearest]).sum(2)
        missing_m = (COLLISION_CONFIG.hand_clearance_m - clearances_m).clip(0)
        return WEIGHTS.clearance_cost * missing_m.mean(1)

    def _render_depths(self, vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
        return rasterize_mesh(self._view.project_points(vertices), faces, self._view.shape)[1]


def _compute_wrist_rotations(sign: int) -> np.ndarray:
    """Return rotation vectors (n, 3) in radians for `CANDIDATE_ANGLES`. `sign` is -1 on the right.

    A wrist bends first, and then twists with the forearm.
    """
    axes = WRIST_AXES * (1, sign, sign)
    twists = np.radians(CANDIDATE_ANGLES[:, :1]) * axes[0]
    bends = np.radians(CANDIDATE_ANGLES[:, 1:]) @ axes[1:]
    rotations = Rotation.from_rotvec(twists) * Rotation.from_rotvec(bends)
    return rotations.as_rotvec()  # ty: ignore[missing-union-attribute]
