"""Building the bodies that a caller describes, and fitting them to images."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image
from pydantic import ValidationError

from garment_core.body_limits import describe_violation, find_violation
from garment_core.files import HEIGHT_TOLERANCE_CM
from garment_core.formats.measurement_files import read_measurements
from mcp_server.services.context import ServiceContext
from mcp_server.services.simulation import remeasure_open_layer
from mcp_server.storage.artifacts import load_perception, load_stored_image
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError, format_validation_error
from schemas.body import MESH_SUFFIXES, Figure, find_sibling_measurement_files
from schemas.units import parse_height_cm
from sim_core.body.skeleton import subtract_stance
from sim_core.body.tape import fit_figure_to_measurements, measurements
from vision_core.perception.result import PerceptionResult
from vision_core.pose.body_fitting import fit_body
from vision_core.scene import Scene
from vision_core.validation.body_fit_check import check_fit

SMPLX_SUFFIX = ".npz"


@dataclass(frozen=True)
class BodyArguments:
    """The arguments of Open and SetBody that describe bodies, as the caller gave them."""

    height: str | float | None = None  # of the person in the photo, or else of the wearer
    body: str | None = None  # the wearer's file
    photo_body: str | None = None  # the file of the person in the photo


@dataclass(frozen=True)
class BodyRequest:
    """What a caller has said about one body."""

    measurements: dict[str, float]  # in centimetres and degrees; it may hold only the height
    mesh_path: Path | None
    smplx_path: Path | None

    def build_figure(self, default: Figure) -> Figure:
        """Return the requested body, with the height and shape of `default` if none is given."""
        if not self.mesh_path and self.measurements.keys() <= {"height"}:
            if not self.measurements:
                return default
            height_cm = self.measurements["height"]
            if default.measurements and abs(height_cm - default.height) <= HEIGHT_TOLERANCE_CM:
                return default.model_copy(update={"height_assumed": False})
            return Figure(height=height_cm, height_assumed=False, shape=default.shape)
        try:
            if self.mesh_path:
                return _fit_mesh_figure(self.mesh_path, self.measurements)
            figure = fit_figure_to_measurements({"height": default.height} | self.measurements)
        except ValidationError as error:
            raise InputError(
                f"The measurements do not describe a body: {format_validation_error(error)}"
            ) from None
        is_height_assumed = default.height_assumed and "height" not in self.measurements
        return figure.model_copy(update={"height_assumed": is_height_assumed})


def _fit_mesh_figure(mesh_path: Path, provided: dict[str, float]) -> Figure:
    # This imports trimesh, which is slow.
    from sim_core.body.rigging import fit_figure_to_mesh, read_mesh

    figure = fit_figure_to_mesh(*read_mesh(mesh_path), provided)
    _check_against_mesh(figure, provided)
    return figure


def _fit_smplx(smplx_path: Path, figure: Figure) -> Figure:
    from sim_core.body.smplx_model import fit_smplx_figure  # This imports trimesh, which is slow.

    return fit_smplx_figure(smplx_path, figure)


def _check_against_mesh(figure: Figure, provided: dict[str, float]) -> None:
    """Refuse a value in `provided` that is impossible for those that were taken from the mesh."""
    values = measurements(figure).model_dump()
    if violation := find_violation(values, names=provided):
        raise InputError(
            f"{describe_violation(violation, values)} Correct it in the mesh's YAML file, or "
            "remove it to have it taken from the mesh."
        )


def read_body_request(
    context: ServiceContext, file_name: str | None, height: str | float | None
) -> BodyRequest:
    """Read a `height` and a file of measurements, a mesh or an SMPL-X model. Both are optional.

    A mesh takes its measurements from a YAML file of the same name, if there is one.
    """
    mesh_path = smplx_path = measurements_path = None
    if file_name:
        path = context.resolve_input_file(file_name)
        if path.suffix.casefold() == SMPLX_SUFFIX:
            smplx_path = path
        elif path.suffix.casefold() in MESH_SUFFIXES:
            mesh_path = path
            named_path = Path(file_name).expanduser()  # It may be a link to `path`.
            siblings = find_sibling_measurement_files(named_path)
            if siblings := siblings or find_sibling_measurement_files(path):
                measurements_path = context.resolve_input_file(str(siblings[0]))
        else:
            measurements_path = path
    height_cm = None if height is None else parse_height_cm(str(height))
    if measurements_path:
        provided = read_measurements(measurements_path, height_cm)
    else:
        provided = {} if height_cm is None else {"height": height_cm}
    return BodyRequest(provided, mesh_path, smplx_path)


def read_body_requests(
    context: ServiceContext, arguments: BodyArguments, has_photo: bool
) -> tuple[BodyRequest, BodyRequest | None]:
    """Return the body on which the outfit is fitted, and the wearer's if that is another."""
    if has_photo:
        wearer = read_body_request(context, arguments.body, None) if arguments.body else None
        return read_body_request(context, arguments.photo_body, arguments.height), wearer
    if arguments.photo_body:
        raise InputError("photo_body goes with a photo. Give the wearer as body.")
    return read_body_request(context, arguments.body, arguments.height), None


def change_bodies(context: ServiceContext, fitting: Fitting, arguments: BodyArguments) -> None:
    """Apply `arguments` to an existing fitting. A new wearer alone leaves its steps valid."""
    body, wearer = read_body_requests(context, arguments, fitting.has_photo)
    if arguments.height is not None or arguments.photo_body or not fitting.has_photo:
        apply_body_request(context, fitting, body)
        refit_views(context, fitting)
        remeasure_open_layer(context, fitting, "the body was changed")
    if wearer:
        set_wearer(fitting, wearer)


def apply_body_request(context: ServiceContext, fitting: Fitting, request: BodyRequest) -> None:
    """Make `request` the body on which the outfit is fitted, and pose it as in any photo."""
    if fitting.has_photo:
        fit_body_to_photo(context, fitting, request.build_figure(Figure()))
    else:
        figure = request.build_figure(fitting.figure)
        if figure != fitting.figure:
            fitting.set_body(figure, None, None)  # The pose was another body's.
    if request.smplx_path:
        figure = _fit_smplx(request.smplx_path, fitting.figure)
        pose = subtract_stance(fitting.pose, figure.stance) if fitting.pose else None
        fitting.set_body(figure, pose, fitting.camera)


def set_wearer(fitting: Fitting, request: BodyRequest) -> None:
    """Set a photo fitting's wearer. A missing height is assumed to be the pictured person's."""
    if request.smplx_path:
        fitting.wearer = _fit_smplx(request.smplx_path, fitting.figure)
    else:
        fitting.wearer = request.build_figure(Figure(height=fitting.figure.height))


def fit_scene(
    context: ServiceContext,
    perception: PerceptionResult,
    image: Image.Image,
    figure: Figure,
    keep_shape: bool = True,
) -> Scene:
    """Fit a pose and camera for `figure` to `perception`, and its shape unless `keep_shape`.

    It raises `InputError` if the fitted body does not explain the image.
    """
    fit_figure = partial(fit_body, perception, image.width / image.height, keep_shape=keep_shape)
    ((fitted_figure, pose, camera),) = context.map_in_workers(fit_figure, [figure])
    scene = Scene(perception, fitted_figure, pose, camera)
    check_fit(scene)
    return scene


def fit_body_to_photo(context: ServiceContext, fitting: Fitting, figure: Figure) -> None:
    """Fit `figure` to the photo and make it the fitting's body. A measured one keeps its shape."""
    context.report_progress("fitting the body")
    perception = load_perception(fitting)
    photo = load_stored_image(fitting)
    scene = fit_scene(context, perception, photo, figure, keep_shape=bool(figure.measurements))
    fitting.set_body(scene.figure, scene.pose, scene.camera)


def refit_views(context: ServiceContext, fitting: Fitting) -> None:
    """Fit the pose and camera of each auxiliary view again, for the fitting's current body."""
    for view in fitting.views.values():
        perception = load_perception(fitting, view.perception_file)
        image = load_stored_image(fitting, view.image_file)
        scene = fit_scene(context, perception, image, fitting.figure)
        view.pose = scene.pose
        view.camera = scene.camera
