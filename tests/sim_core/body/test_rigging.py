import numpy as np
import pytest
import trimesh

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from schemas.base import InputError
from schemas.body import JOINTS, Figure, Pose
from sim_core.body.model import Body
from sim_core.body.rigging import fit_figure_to_mesh, read_mesh
from sim_core.body.smplx_model import fit_smplx_figure
from sim_core.body.tape import measurements
from sim_core.wearing import drape_patterns

FIGURE = Figure(height=181, shape=(1, -1, 0.5))
T_POSE = Pose(rotations={"shoulder_left": (0, 0, 45), "shoulder_right": (0, 0, -45)})
SMPLX_JOINT_COUNT = 55


@pytest.fixture(scope="module")
def rest():
    return Body.from_figure(FIGURE)


def write_synthetic_smplx_model(path):
    """Write the template in a T-pose, skinned to the two shoulders of SMPL-X's skeleton."""
    mean = Body.from_figure(Figure()).apply_pose(T_POSE)
    vertex_count = len(mean.vertices)
    shaped_vertices = [
        Body.from_figure(Figure(shape=tuple(shape))).apply_pose(T_POSE).vertices
        for shape in np.eye(20)
    ]
    weights = np.zeros((vertex_count, SMPLX_JOINT_COUNT))
    regressor = np.full((SMPLX_JOINT_COUNT, vertex_count), 1 / vertex_count)
    for joint, side, sign in ((16, "left", 1), (17, "right", -1)):
        weights[:, joint] = np.where(sign * mean.vertices[:, 0] > 0, mean.template.arm_weights, 0)
        is_near = np.linalg.norm(mean.vertices - mean[f"shoulder_{side}"], axis=1) < 0.07
        regressor[joint] = is_near / is_near.sum()
    weights[:, 0] = 1 - weights.sum(1)
    np.savez(
        path,
        v_template=mean.vertices,
        f=mean.faces,
        weights=weights,
        J_regressor=regressor,
        shapedirs=np.stack(shaped_vertices, 2) - mean.vertices[..., None],
        posedirs=np.zeros((vertex_count, 3, 486), np.float32),
        kintree_table=np.zeros((2, SMPLX_JOINT_COUNT), int),
        lmk_faces_idx=np.zeros(51, int),
        lmk_bary_coords=np.full((51, 3), 1 / 3),
        joint2num=np.array({"pelvis": 0}),
        hands_componentsl=np.eye(45),
        hands_componentsr=np.eye(45),
        hands_meanl=np.zeros(45),
        hands_meanr=np.zeros(45),
    )


@pytest.mark.parametrize(
    ("file_name", "axes"),
    [
        ("a.OBJ", [(100, 0, 0), (0, 0, 100), (0, -100, 0)]),
        ("b.glb", [(-1, 0, 0), (0, 1, 0), (0, 0, -1)]),
    ],
)
def test_mesh_is_reoriented_rescaled_and_measured(tmp_path, rest, file_name, axes):
    path = tmp_path / file_name
    mesh = trimesh.Trimesh(rest.vertices @ np.array(axes), rest.faces[:, ::-1])
    mesh.export(path, path.suffix[1:].lower())
    figure = fit_figure_to_mesh(*read_mesh(path), {"bust": 101})
    assert np.abs(Body.from_figure(figure)["knee_left"] - rest["knee_left"]).max() < 0.01
    assert figure.measurements.hips == pytest.approx(measurements(FIGURE).hips, abs=1)
    assert figure.measurements.bust == 101
    assert Figure.model_validate_json(figure.model_dump_json()) == figure


def test_garment_drapes_on_a_mesh_and_follows_its_pose(rest):
    stance = Pose(rotations={"shoulder_left": (0, 0, 8), "shoulder_right": (0, 0, -8)})
    figure = fit_figure_to_mesh(rest.apply_pose(stance).vertices, rest.faces, {})
    patterns = {"top": draft(ordinary("top"), figure.measurements)}
    pose = Pose(rotations={"shoulder_left": (0, 0, 30)})
    draped = drape_patterns(patterns, figure, pose, "preview")
    assert not draped.reports["top"].faults
    rest_drape = draped.rest["top"]
    is_left_sleeve = rest_drape.cloth.arm_mask & (rest_drape.vertices[:, 0] > 0)
    displacements = draped.posed["top"].vertices - rest_drape.vertices
    assert displacements[is_left_sleeve, 1].mean() > 0.02


def test_mesh_in_an_unknown_unit_is_refused(rest):
    with pytest.raises(InputError, match="no height"):
        fit_figure_to_mesh(10 * rest.vertices, rest.faces, {})


def test_mesh_that_contradicts_the_provided_height_is_refused(rest):
    with pytest.raises(InputError, match="181 cm tall"):
        fit_figure_to_mesh(rest.vertices, rest.faces, {"height": 160})


def test_mesh_in_a_t_pose_is_refused(rest):
    with pytest.raises(InputError, match="rest pose"):
        fit_figure_to_mesh(rest.apply_pose(T_POSE).vertices, rest.faces, {})


def test_sphere_is_refused():
    sphere = trimesh.creation.icosphere(radius=0.85)
    with pytest.raises(InputError, match="rest pose"):
        fit_figure_to_mesh(np.array(sphere.vertices), np.array(sphere.faces), {})


def test_text_file_is_refused_as_a_mesh(tmp_path):
    path = tmp_path / "text.glb"
    path.write_text("No mesh is here, only some words.")
    with pytest.raises(InputError, match="cannot be read as a mesh"):
        read_mesh(path)


def test_corrupt_packed_mesh_is_refused():
    with pytest.raises(InputError, match="damaged"):
        Body.from_figure(Figure(mesh="abcd"))


@pytest.mark.slow
def test_smplx_shape_is_fitted_to_a_figure(tmp_path, rest):
    model_path = tmp_path / "SMPLX.npz"
    write_synthetic_smplx_model(model_path)
    fitted = fit_smplx_figure(model_path, FIGURE)
    expected_waist = measurements(FIGURE).waist
    assert fitted.mesh
    assert len(Body.from_figure(fitted).points) == len(rest.vertices) + len(JOINTS)
    assert abs(expected_waist - measurements(Figure(height=181)).waist) > 4
    assert fitted.measurements.waist == pytest.approx(expected_waist, abs=2)


def test_other_npz_file_is_refused_as_an_smplx_model(tmp_path):
    np.savez(tmp_path / "other.npz", a=1)
    with pytest.raises(InputError, match="no SMPL-X model"):
        fit_smplx_figure(tmp_path / "other.npz", FIGURE)
