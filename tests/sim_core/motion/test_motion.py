import io

import numpy as np
import pytest
from PIL import Image
from pxr import Usd, UsdGeom
from pygltflib import GLTF2
from scipy.spatial.transform import Rotation

from garment_core.constructions import ordinary
from garment_core.drafting import draft_outfit
from schemas.body import Figure
from schemas.outfit import Garment, Outfit
from sim_core.export.usd import to_usd
from sim_core.motion.animation import simulate_frames
from sim_core.motion.gif_export import render_gif
from sim_core.motion.gltf_export import encode_animated_glb
from sim_core.motion.procedural import FRAME_RATE, generate_turn, generate_walk
from sim_core.wearing import surfaces

COLORS = {"Hose": "#334477", "weißes top": "#eeeeee"}
FRAME_INDEX = 13


@pytest.fixture(scope="module")
def frames(body):
    garments = tuple(
        Garment(name=name, kind=kind, design=ordinary(kind))
        for name, kind in zip(COLORS, ("trousers", "top"), strict=True)
    )
    patterns = draft_outfit(Outfit(garments=garments), body.measurements)
    return list(simulate_frames(patterns, Figure(), generate_walk(body.rest, 0.8)))


@pytest.fixture(scope="module")
def frame_surfaces(frames):
    return [surfaces(frame.body, frame.drapes, COLORS) for frame in frames]


@pytest.fixture(scope="module")
def gltf(frames, frame_surfaces, body):
    return GLTF2.load_from_bytes(encode_animated_glb(frames, frame_surfaces, body.rest))


def read_buffer_view(gltf, index, dtype):
    view = gltf.bufferViews[index]
    data = gltf.binary_blob()[view.byteOffset : view.byteOffset + view.byteLength]
    return np.frombuffer(data, dtype)


def read_accessor(gltf, index):
    accessor = gltf.accessors[index]
    if accessor.sparse:
        values = np.zeros((accessor.count, 3))
        rows = read_buffer_view(gltf, accessor.sparse.indices.bufferView, "u4")
        values[rows] = read_buffer_view(gltf, accessor.sparse.values.bufferView, "f4").reshape(
            -1, 3
        )
        return values
    dtype = {5126: "f4", 5123: "u2"}[accessor.componentType]
    return read_buffer_view(gltf, accessor.bufferView, dtype).reshape(accessor.count, -1)


def read_track(gltf, node_index, path):
    """Return the value at `FRAME_INDEX` of a node's animated property."""
    (animation,) = gltf.animations
    (sampler,) = (
        animation.samplers[channel.sampler]
        for channel in animation.channels
        if (channel.target.node, channel.target.path) == (node_index, path)
    )
    frame_count = gltf.accessors[sampler.input].count
    return read_accessor(gltf, sampler.output).reshape(frame_count, -1)[FRAME_INDEX]


def read_morphed_mesh(gltf, name):
    """Return a node's vertices at `FRAME_INDEX`, before skinning, and its attributes."""
    node_index = [node.name for node in gltf.nodes].index(name)
    (primitive,) = gltf.meshes[gltf.nodes[node_index].mesh].primitives
    target = primitive.targets[read_track(gltf, node_index, "weights").argmax()]
    base_vertices = read_accessor(gltf, primitive.attributes.POSITION)
    return base_vertices + read_accessor(gltf, target["POSITION"]), primitive.attributes


def compute_skinning_matrices(gltf):
    (skin,) = gltf.skins
    world_matrices = np.tile(np.eye(4), (len(skin.joints), 1, 1))
    for joint in skin.joints:
        node = gltf.nodes[joint]
        local_matrix = np.eye(4)
        local_matrix[:3, :3] = Rotation.from_quat(read_track(gltf, joint, "rotation")).as_matrix()
        local_matrix[:3, 3] = read_track(gltf, 0, "translation") if joint == 0 else node.translation
        world_matrices[[joint, *node.children]] = world_matrices[joint] @ local_matrix
    inverse_binds = read_accessor(gltf, skin.inverseBindMatrices).reshape(-1, 4, 4)
    return world_matrices @ inverse_binds.transpose(0, 2, 1)


def test_turn_completes_one_revolution(body):
    poses = generate_turn(body.rest, 4)
    start_z, halfway_z, end_z = (
        body.rest.apply_pose(poses[index])["nose"][2] for index in (0, 50, 100)
    )
    assert start_z > 0.05
    assert halfway_z < -0.05
    assert end_z > 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", COLORS)
def test_garment_translates_with_the_body(frames, name):
    body_displacement = frames[-1].body["pelvis"] - frames[0].body["pelvis"]
    displacements = frames[-1].drapes[name].vertices - frames[0].drapes[name].vertices
    assert body_displacement[2] > 0.5
    assert displacements.mean(0) == pytest.approx(body_displacement, abs=0.08)


@pytest.mark.slow
def test_walk_leaves_few_intersections(frames):
    assert max(frame.intersection_count for frame in frames) < 10


@pytest.mark.slow
@pytest.mark.parametrize("name", COLORS)
def test_glb_morph_targets_reproduce_the_garment(gltf, frames, name):
    vertices, _ = read_morphed_mesh(gltf, name)
    assert np.abs(vertices - frames[FRAME_INDEX].drapes[name].vertices).max() < 1e-5


@pytest.mark.slow
def test_glb_skinning_reproduces_the_body(gltf, frames):
    vertices, attributes = read_morphed_mesh(gltf, "body")
    matrices = compute_skinning_matrices(gltf)[read_accessor(gltf, attributes.JOINTS_0)]
    blended = np.einsum("nk,nkij->nij", read_accessor(gltf, attributes.WEIGHTS_0), matrices)
    skinned = np.einsum("nij,nj->ni", blended[:, :3, :3], vertices) + blended[:, :3, 3]
    assert np.abs(skinned - frames[FRAME_INDEX].body.vertices).max() < 5e-4


@pytest.mark.slow
def test_usd_time_samples_reproduce_the_garment(frames, frame_surfaces, tmp_path):
    path = tmp_path / "animation.usdc"
    path.write_bytes(to_usd(frame_surfaces, frame_rate=FRAME_RATE))
    stage = Usd.Stage.Open(str(path))
    meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
    points = meshes[2].GetPointsAttr().Get(7)
    assert np.abs(points - frames[7].drapes["weißes top"].vertices).max() < 1e-5


@pytest.mark.slow
def test_gif_has_every_second_frame(frames, frame_surfaces):
    data = render_gif(frames[:6], frame_surfaces[:6])
    assert Image.open(io.BytesIO(data)).n_frames == 3
