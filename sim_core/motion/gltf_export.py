"""An animation as a binary glTF file: a rigged body, and a morph target for each frame of cloth."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from schemas.body import JOINTS
from sim_core.body.model import Body
from sim_core.body.skeleton import JOINT_PARENTS, compute_joint_transforms, get_rotation_vectors
from sim_core.export.gltf import GltfBuilder, compute_vertex_attributes, get_node_name
from sim_core.motion.animation import AnimationFrame
from sim_core.motion.procedural import FRAME_RATE
from sim_core.render import Surface
from sim_core.wearing import surfaces

ROOT_JOINT_NODE = 0  # The joints are the first nodes, in the order of `JOINTS`.
JOINTS_PER_VERTEX = 4  # in one glTF attribute
MIN_CORRECTION_M = 1e-4  # A smaller displacement is left out of the body's sparse morph targets.


class _AnimatedGltf(GltfBuilder):
    """A glTF file with one animation of `frame_count` frames."""

    def __init__(self, frame_count: int) -> None:
        super().__init__()
        self._time_accessor = self.add_accessor(np.arange(frame_count) / FRAME_RATE, bounded=True)
        self.samplers: list[dict[str, Any]] = []
        self.channels: list[dict[str, Any]] = []

    def add_track(self, node: int, path: str, values: np.ndarray) -> None:
        """Animate the property `path` of `node` with `values`, which run frame by frame."""
        self.channels.append(
            {"sampler": len(self.samplers), "target": {"node": node, "path": path}}
        )
        self.samplers.append({"input": self._time_accessor, "output": self.add_accessor(values)})

    def add_morphing_mesh(
        self,
        surface: Surface,
        targets: list[dict[str, int]],
        attributes: dict[str, int] | None = None,
        **node_properties: int,
    ) -> int:
        """Add a mesh node that shows one of its morph `targets` in each frame. Return its index."""
        mesh = self.add_mesh(surface, attributes, targets=targets)
        node = self.add_entry("nodes", name=get_node_name(surface), mesh=mesh, **node_properties)
        self.add_track(node, "weights", np.eye(len(targets)).ravel())
        return node


def encode_animated_glb(
    frames: Sequence[AnimationFrame], frame_surfaces: Sequence[Sequence[Surface]], rest: Body
) -> bytes:
    """Return the GLB file. `frame_surfaces` has each frame's surfaces, the body first."""
    builder = _AnimatedGltf(len(frames))
    root_nodes = [ROOT_JOINT_NODE, _add_rigged_body(builder, frames, rest)]
    _, *garment_sequences = zip(*frame_surfaces, strict=True)
    for sequence in garment_sequences:
        base_attributes = compute_vertex_attributes(sequence[0])
        targets = []
        for surface in sequence:
            positions, normals = compute_vertex_attributes(surface) - base_attributes
            targets.append(builder.add_geometry_attributes(positions, normals))
        root_nodes.append(builder.add_morphing_mesh(sequence[0], targets))
    builder.add_entry(
        "animations", name="motion", samplers=builder.samplers, channels=builder.channels
    )
    return builder.to_bytes(root_nodes)


def _add_rigged_body(builder: _AnimatedGltf, frames: Sequence[AnimationFrame], rest: Body) -> int:
    """Add the skeleton and the skinned body, and return the body's node.

    Its morph targets hold what skinning alone would miss, such as compressed tissue.
    """
    rotations = np.array([get_rotation_vectors(frame.pose) for frame in frames])
    skin = _add_skeleton(builder, frames, rest.joints, rotations)

    all_weights = rest.template.weights[: -len(JOINTS)]
    joint_indices = np.argsort(-all_weights)[:, :JOINTS_PER_VERTEX]
    weights = np.take_along_axis(all_weights, joint_indices, 1)
    weights /= weights.sum(1, keepdims=True)

    frame_joints = np.broadcast_to(rest.joints, rotations.shape)
    frame_transforms = compute_joint_transforms(frame_joints, rotations)
    targets = []
    for frame, transforms in zip(frames, frame_transforms, strict=True):
        # Morph targets apply before skinning, so the posed vertices are unskinned.
        blended = np.einsum("nk,nkij->nij", weights, transforms[joint_indices])
        rotated = frame.body.vertices - frame.pose.shift - blended[..., 3]
        unskinned = np.linalg.solve(blended[..., :3], rotated[..., None])[..., 0]
        corrections = unskinned - rest.vertices
        corrections[np.abs(corrections).max(1) <= MIN_CORRECTION_M] *= 0
        targets.append({"POSITION": builder.add_accessor(corrections, bounded=True, sparse=True)})
    attributes = {
        "JOINTS_0": builder.add_accessor(np.where(weights > 0, joint_indices, 0), "uint16"),
        "WEIGHTS_0": builder.add_accessor(weights),
    }
    (body_surface,) = surfaces(rest, {}, {})
    return builder.add_morphing_mesh(body_surface, targets, attributes, skin=skin)


def _add_skeleton(
    builder: _AnimatedGltf,
    frames: Sequence[AnimationFrame],
    joints: np.ndarray,
    rotations: np.ndarray,
) -> int:
    """Add an animated node for each joint, and return the index of their skin.

    `joints` (joints, 3) are the rest positions, and `rotations` (frames, joints, 3) are rotation
    vectors in radians. `builder` must have no nodes yet.
    """
    for index, (name, parent) in enumerate(zip(JOINTS, JOINT_PARENTS, strict=True)):
        offset = joints[index] if parent < 0 else joints[index] - joints[parent]
        children = [child for child in range(len(JOINTS)) if JOINT_PARENTS[child] == index]
        builder.add_entry("nodes", name=name, translation=offset.tolist(), children=children)
        builder.add_track(index, "rotation", Rotation.from_rotvec(rotations[:, index]).as_quat())
    root_positions = joints[0] + [frame.pose.shift for frame in frames]
    builder.add_track(ROOT_JOINT_NODE, "translation", root_positions)
    inverse_binds = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    inverse_binds[:, 3, :3] = -joints  # glTF matrices are column-major.
    return builder.add_entry(
        "skins",
        joints=list(range(len(JOINTS))),
        inverseBindMatrices=builder.add_accessor(inverse_binds),
    )
