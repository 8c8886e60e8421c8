"""Conversion of a figure to SMPL-X, with the user's model file. It needs the `smplx` extra."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from schemas.base import InputError
from schemas.body import Figure
from sim_core.body.model import Body
from sim_core.body.rigging import fit_figure_to_mesh
from sim_core.mesh.geometry import interpolate_barycentric
from sim_core.solver.mesh_queries import MeshTree

BETA_COUNT = 10
BODY_JOINT_COUNT = 21
SHOULDER_INDICES = (15, 16)  # left and right, in SMPL-X's body pose
MODEL_ARRAY_NAMES = (
    "v_template", "f", "shapedirs", "posedirs", "J_regressor", "kintree_table", "weights",
    "hands_componentsl", "hands_componentsr", "hands_meanl", "hands_meanr",
    "lmk_faces_idx", "lmk_bary_coords",
)  # fmt: skip


@dataclass(frozen=True)
class SmplxFitConfig:
    """The fit of SMPL-X's shape by iterative closest points. The values were set by inspection."""

    iteration_count: int = 8
    regularization: float = 2e-3
    # The fitted region, in fractions of the height. It leaves out the hands, feet and face, which
    # have most of the vertices and the least effect on clothes.
    max_half_width: float = 0.16
    min_level: float = 0.3
    max_level: float = 0.84


SMPLX_FIT_CONFIG = SmplxFitConfig()


def fit_smplx_figure(model_path: Path, figure: Figure) -> Figure:
    """Return a figure with the SMPL-X mesh nearest to `figure`, and its height and measurements."""
    config = SMPLX_FIT_CONFIG
    evaluate_model, faces = _load_smplx_model(model_path)

    def build_vertices(betas: np.ndarray) -> np.ndarray:
        vertices = evaluate_model(betas)
        vertices -= (0, vertices[:, 1].min(), vertices[:, 2].mean())
        return vertices * figure.height / 100 / vertices[:, 1].max()

    target = Body.from_figure(figure)
    tree = MeshTree(target.vertices, target.faces)
    betas = np.zeros(BETA_COUNT)
    shift_z = 0.0
    initial = build_vertices(betas)
    x, y, _ = (initial / initial[:, 1].max()).T
    is_fitted = (
        (np.abs(x) < config.max_half_width) & (y > config.min_level) & (y < config.max_level)
    )
    jacobian = np.array(
        [(build_vertices(step) - initial)[is_fitted].ravel() for step in np.eye(BETA_COUNT)]
    )
    for _ in range(config.iteration_count):
        points = build_vertices(betas)[is_fitted] + (0, 0, shift_z)
        closest = interpolate_barycentric(target.vertices, *tree.find_closest_points(points))
        offsets = closest - points
        shift_z += offsets[:, 2].mean()
        betas += np.linalg.solve(
            jacobian @ jacobian.T + config.regularization * np.eye(BETA_COUNT),
            jacobian @ offsets.ravel() - config.regularization * betas,
        )

    provided = figure.measurements.model_dump() if figure.measurements else {}
    fitted = fit_figure_to_mesh(build_vertices(betas) + np.array([0, 0, shift_z]), faces, provided)
    return fitted.model_copy(
        update={"height_assumed": figure.height_assumed, "given": figure.given if provided else ()}
    )


def _load_smplx_model(path: Path) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """Return a function from betas to vertices, with arms lowered to 45 degrees, and the faces."""
    if find_spec("smplx") is None:
        raise InputError("An SMPL-X body needs the smplx package. Install dressagent[smplx].")
    import smplx
    import torch

    # smplx would unpickle whatever the file holds, so it is given a copy of the plain arrays.
    with tempfile.TemporaryDirectory() as directory:
        copy_path = Path(directory) / "model.npz"
        try:
            with np.load(path) as data:
                np.savez(copy_path, **{name: data[name] for name in MODEL_ARRAY_NAMES})
        except ValueError, KeyError, TypeError, EOFError, BadZipFile:
            raise InputError(
                f"{path.name} is no SMPL-X model. Give a file like SMPLX_NEUTRAL.npz."
            ) from None
        model = smplx.SMPLX(str(copy_path), num_betas=BETA_COUNT, flat_hand_mean=True)
    pose = torch.zeros(BODY_JOINT_COUNT, 3)
    pose[SHOULDER_INDICES, 2] = torch.tensor([-1, 1]) * np.pi / 4

    def evaluate_model(betas: np.ndarray) -> np.ndarray:
        output = model(
            betas=torch.tensor(betas[None], dtype=torch.float32), body_pose=pose.view(1, -1)
        )
        return np.array(output.vertices[0].detach().numpy(), float)

    return evaluate_model, model.faces.astype(np.int32)
