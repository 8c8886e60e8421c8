import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from schemas.body import Figure, Pose
from sim_core.body.model import TEMPLATE_PATH, Body
from sim_core.body.tape import fit_figure_to_measurements, measure_body


def test_template_file_is_small():
    assert TEMPLATE_PATH.stat().st_size < 8e6


def test_rest_mesh_is_watertight_and_upright_at_the_requested_height():
    rest = Body.from_figure(Figure(height=183, shape=(1, -1, 0.5)))
    assert trimesh.Trimesh(rest.vertices, rest.faces, process=False).is_volume
    assert rest.vertices[:, 1].min() == pytest.approx(0)
    assert rest.vertices[:, 1].max() == pytest.approx(1.83)
    assert rest["nose"][2] > 0
    assert rest["wrist_left"][0] > 0


def test_waist_girth_matches_a_trimesh_section(body):
    mesh = trimesh.Trimesh(100 * body.rest.vertices, body.rest.faces, process=False)
    origin = (0, body.measurements.waist_level, 0)
    segments = trimesh.intersections.mesh_plane(mesh, (0, 1, 0), origin)
    trunk_segments = segments[np.abs(segments[:, 0, 0]) < 25]
    girth = np.linalg.norm(trunk_segments[:, 0] - trunk_segments[:, 1], axis=1).sum()
    assert girth == pytest.approx(body.measurements.waist, rel=0.02)


@pytest.mark.parametrize(
    ("height", "bust", "waist", "hips"),
    [(158, 82, 64, 90), (172, 118, 104, 122), (190, 104, 88, 102)],
)
def test_fitted_mesh_has_the_provided_girths(height, bust, waist, hips):
    provided = {"height": height, "bust": bust, "waist": waist, "hips": hips}
    figure = fit_figure_to_measurements(provided)
    actual = measure_body(Body.from_figure(figure))
    assert (actual.bust, actual.waist, actual.hips) == pytest.approx((bust, waist, hips), abs=1)
    assert figure.measurements.bust == bust


def test_joint_rotation_moves_only_its_descendants(body):
    posed = body.rest.apply_pose(Pose(rotations={"shoulder_left": (0, 0, 45)}))
    assert posed["wrist_left"][1] == pytest.approx(posed["shoulder_left"][1], abs=0.005)
    assert posed["wrist_right"] == pytest.approx(body.rest["wrist_right"])


def test_soft_tissue_is_not_compressed_at_rest(body):
    assert np.abs(body.build_posed_body(Pose()).points - body.rest.points).max() < 0.002


def test_soft_tissue_is_compressed_only_at_a_contact(body):
    pose = Pose(rotations={"shoulder_left": (0, 0, -40)})
    skinned = body.rest.apply_pose(pose)
    compressed = body.build_posed_body(pose)
    is_forearm = skinned.template.sum_joint_weights("elbow") > 0.5
    is_trunk = skinned.template.arm_weights < 0.01

    def measure_gap(vertices):
        distances, _ = KDTree(vertices[is_trunk]).query(vertices[is_forearm])
        return distances.min()

    assert measure_gap(compressed.vertices) > measure_gap(skinned.vertices) + 0.008
    is_right_side = skinned.points[:, 0] < -0.05
    assert np.abs(compressed.points - skinned.points)[is_right_side].max() < 0.002


def test_fist_curls_only_the_fingers_of_its_hand(body):
    rest = body.rest
    closed = rest.apply_pose(Pose(fists=(1, 0)))
    is_hand = rest.template.sum_joint_weights("wrist_left") > 0.5
    assert closed.vertices[~is_hand] == pytest.approx(rest.vertices[~is_hand])
    open_offsets = rest.vertices[is_hand] - rest["wrist_left"]
    closed_offsets = closed.vertices[is_hand] - closed["wrist_left"]
    open_distances = np.linalg.norm(open_offsets, axis=1)
    assert np.linalg.norm(closed_offsets, axis=1).max() < 0.8 * open_distances.max()
    fingertip = open_distances.argmax()
    assert closed_offsets[fingertip, 0] < 0.5 * open_offsets[fingertip, 0]
