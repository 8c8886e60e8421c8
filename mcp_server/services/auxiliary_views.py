"""Auxiliary views of the person in a fitting: other photos, and images from the image model."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from PIL import Image

from mcp_server.services.body import fit_scene
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_full_plan, get_scene
from mcp_server.services.image_requests import edit_image
from mcp_server.storage.artifacts import (
    load_perception,
    load_stored_image,
    save_artifact,
    save_perception,
)
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.fitting_parts import AuxiliaryView, FittedBody
from schemas.base import InputError
from schemas.body import Figure
from schemas.outfit import PlannedGarment
from schemas.plan import LayerPlan
from vision_core.generation.image_model import build_edit_prompt
from vision_core.generation.likeness_check import check_likeness
from vision_core.generation.safety_checks import find_removable_garment, has_more_exposed_skin
from vision_core.perception.image_io import encode_png
from vision_core.perception.user_corrections import adapt_to_back_view
from vision_core.scene import Scene
from vision_core.validation.outfit_consistency import find_mismatch

MAX_GENERATION_ATTEMPTS = 2
# The weight of a generated view in Match and in textures, where a photo's is 1. Set by inspection.
GENERATED_VIEW_WEIGHT = 0.4

Side = Literal["back", "front"]
_PROMPT_BY_SIDE: dict[Side, str] = {"front": "canonical", "back": "back"}


class WeightedView(NamedTuple):
    scene: Scene
    plan: LayerPlan  # the planned garments that are worn in the view
    weight: float


@dataclass(frozen=True)
class _GenerationRequest:
    view_name: str
    prompt: str
    source: Image.Image
    removed_garment_count: int = 0


def add_photo_view(
    context: ServiceContext, fitting: Fitting, side: Side, image: Image.Image, file_name: str
) -> None:
    """Store the photo `image` as the view of `side`. Refuse another outfit, naming `file_name`."""
    photo = fitting.require_photo()
    is_back = side == "back"
    try:
        scene = _perceive_view(context, fitting.figure, image, is_back)
    except InputError as error:
        raise InputError(f"The {side} photo {file_name} cannot be used. {error}") from None
    main_view = (get_scene(context, fitting), load_stored_image(fitting))
    if mismatch := find_mismatch(main_view, (scene, image), is_back):
        raise InputError(
            f"The {side} photo {file_name} shows another outfit: {mismatch}. "
            "Use a photo of the same outfit in similar light, or leave it out."
        )
    photo.views[side] = _save_view(fitting, scene, image, is_generated=False)
    photo.rejected_views.pop(side, None)


def generate_side_view(context: ServiceContext, fitting: Fitting, side: Side) -> None:
    """Have the image model show the whole outfit from `side`."""
    prompt = build_edit_prompt(_PROMPT_BY_SIDE[side])
    source = _crop_to_person(context, fitting)
    _generate_view(context, fitting, _GenerationRequest(side, prompt, source))


def generate_next_peeled_view(context: ServiceContext, fitting: Fitting) -> str:
    """Have the image model take off one more outer garment, and return that view's name.

    It raises `InputError` unless the uncorrected photo shows clothing beneath that garment.
    """
    peeled_views = [view for view in fitting.views.values() if view.removed_garment_count]
    peeled_views.sort(key=lambda view: view.removed_garment_count)
    removed_count = len(peeled_views)
    garment, remaining_garments = find_removable_garment(
        _get_uncorrected_scene(context, fitting), load_stored_image(fitting), removed_count
    )
    _check_plan_allows_removal(context, fitting, garment, removed_count)
    if peeled_views:
        source = load_stored_image(fitting, peeled_views[-1].image_file)
    else:
        source = _crop_to_person(context, fitting)
    request = _GenerationRequest(
        view_name=f"peeled {removed_count + 1}",
        prompt=build_edit_prompt("peel", garment, remaining_garments),
        source=source,
        removed_garment_count=removed_count + 1,
    )
    _generate_view(context, fitting, request)
    return request.view_name


def list_views_with_garment(
    context: ServiceContext, fitting: Fitting, garment_name: str
) -> dict[str, WeightedView]:
    """Return the auxiliary views in which the garment is worn, by their images' file names."""
    full_plan = get_full_plan(context, fitting)
    garments = full_plan.list_inner_to_outer()
    views = {}
    for view in fitting.views.values():
        worn_count = len(garments) - view.removed_garment_count
        worn_names = {garment.name for garment in garments[:worn_count]}
        if garment_name not in worn_names:
            continue
        perception = load_perception(fitting, view.perception_file)
        perception = replace(perception, full_plan=full_plan.select_garments(worn_names))
        views[view.image_file] = WeightedView(
            scene=Scene(perception, fitting.figure, view.pose, view.camera),
            plan=fitting.plan.select_garments(worn_names),
            weight=GENERATED_VIEW_WEIGHT if view.is_generated else 1.0,
        )
    return views


def _check_plan_allows_removal(
    context: ServiceContext, fitting: Fitting, garment: PlannedGarment, removed_count: int
) -> None:
    """Refuse to remove the photo's `garment` unless the plan has it next, over a planned one."""
    outer_to_inner = get_full_plan(context, fitting).list_inner_to_outer()[::-1][removed_count:]
    if (
        len(outer_to_inner) < 2
        or outer_to_inner[0].kind != garment.kind
        or outer_to_inner[0].layer == outer_to_inner[-1].layer
    ):
        raise InputError(
            f"The photo's next garment to come off is a {garment.kind}, but the plan's is not."
        )
    planned_names = fitting.select_garment_names(None)
    if not any(inner.name in planned_names for inner in outer_to_inner[1:]):
        raise InputError(f"No planned garment is under the {garment.kind}, so it stays on.")


def _generate_view(context: ServiceContext, fitting: Fitting, request: _GenerationRequest) -> None:
    """Store the generated view, or else the reason for rejecting it. Each is requested only once.

    An image that fails a check is never written to disk.
    """
    photo = fitting.require_photo()
    name = request.view_name
    if name in photo.views or name in photo.rejected_views:
        return
    photo_scene = _get_uncorrected_scene(context, fitting)
    is_back = name == "back"
    reason = ""
    for _ in range(MAX_GENERATION_ATTEMPTS):
        context.report_progress("waiting for the image model")
        image = edit_image(context, request.prompt, request.source)
        if image is None:
            reason = "the image model declined"
            break
        try:
            scene = _perceive_view(context, fitting.figure, image, is_back)
            # The caller can choose `fitting.figure`, so the checks use the uncorrected body.
            checked_scene = fit_scene(context, scene.perception, image, photo_scene.figure)
            if has_more_exposed_skin(checked_scene, image, photo_scene):
                reason = "it showed skin that the photo does not"
                break
            check_likeness(
                (checked_scene, image),
                (photo_scene, load_stored_image(fitting)),
                request.removed_garment_count,
                is_back,
            )
        except InputError as error:
            # Only the first sentence applies. The rest is advice on choosing a photo.
            reason = str(error).partition(".")[0].lower()
            continue
        photo.views[name] = _save_view(
            fitting,
            scene,
            image,
            is_generated=True,
            removed_garment_count=request.removed_garment_count,
        )
        return
    photo.rejected_views[name] = reason


def _get_uncorrected_scene(context: ServiceContext, fitting: Fitting) -> Scene:
    """Return the scene as the vision models found it. Its body is fitted once, and stored."""
    photo = fitting.require_photo()
    perception = load_perception(fitting, photo.uncorrected_perception_file)
    body = photo.uncorrected_body
    if body is None:
        image = load_stored_image(fitting)
        scene = fit_scene(context, perception, image, Figure(), keep_shape=False)
        body = FittedBody(figure=scene.figure, pose=scene.pose, camera=scene.camera)
        photo.uncorrected_body = body
    return Scene(perception, body.figure, body.pose, body.camera)


def _perceive_view(
    context: ServiceContext, figure: Figure, image: Image.Image, is_back: bool
) -> Scene:
    """Run the vision models on `image`, and fit a pose and camera for `figure` to it."""
    context.report_progress("reading a view")
    perception = context.perceive_photo(image)
    if is_back:
        perception = adapt_to_back_view(perception)
    return fit_scene(context, perception, image, figure)


def _save_view(
    fitting: Fitting,
    scene: Scene,
    image: Image.Image,
    is_generated: bool,
    removed_garment_count: int = 0,
) -> AuxiliaryView:
    """Write a view's files to the fitting's directory, and return its record."""
    return AuxiliaryView(
        image_file=save_artifact(fitting, "view.png", encode_png(image)),
        perception_file=save_perception(fitting, scene.perception),
        pose=scene.pose,
        camera=scene.camera,
        is_generated=is_generated,
        removed_garment_count=removed_garment_count,
    )


def _crop_to_person(context: ServiceContext, fitting: Fitting) -> Image.Image:
    """Return the person's part of the photo, which is all that the image model is sent."""
    window = get_scene(context, fitting).perception.window.clip(0, 1)
    photo = load_stored_image(fitting)
    left, top, right, bottom = window * (*photo.size, *photo.size)
    return photo.crop((left, top, right, bottom))
