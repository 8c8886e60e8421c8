"""The images that Render shows: the photo, flat patterns and views of a step's drape."""

from dataclasses import replace
from typing import Literal

from PIL import Image

from garment_core.drafting import draft_outfit
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import draft_fitting_patterns, get_scene
from mcp_server.services.simulation import load_step_surfaces
from mcp_server.storage.artifacts import load_perception, load_stored_image
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.history import Step
from sim_core.camera import View, facing
from sim_core.export.contact_sheets import (
    MODEL_IMAGE_HEIGHT,
    VIEW_YAW_DEGREES,
    compose_captioned_row,
    render_flat_patterns,
    render_mask_difference,
    render_turnaround,
)
from sim_core.mannequin import mannequin
from sim_core.render import Surface, picture, render_label_map
from vision_core.perception.image_io import crop_window
from vision_core.refinement.visualization import draw_landmark_lines

# Sizes of one tile, in pixels.
TURNAROUND_HEIGHT = 480
COMPARISON_WIDTH = 480
PHOTO_HEIGHT = 1000
SMALL_PHOTO_HEIGHT = 750  # for three or more photos

StepView = Literal["photo", "change", "around", "front", "side", "back", "strain", "pattern"]
Tiles = dict[str, Image.Image]  # by caption, from left to right


def render_photos(context: ServiceContext, fitting: Fitting) -> Image.Image:
    """Return the photo and each auxiliary view, cropped to the person."""
    sources = {"photo": (get_scene(context, fitting).perception, load_stored_image(fitting))}
    for name, view in fitting.views.items():
        caption = f"{name} (generated)" if view.is_generated else name
        perception = load_perception(fitting, view.perception_file)
        sources[caption] = (perception, load_stored_image(fitting, view.image_file))
    height = PHOTO_HEIGHT if len(sources) < 3 else SMALL_PHOTO_HEIGHT
    tiles = {
        caption: crop_window(image, perception.window, (height, height // 2))
        for caption, (perception, image) in sources.items()
    }
    return compose_captioned_row(tiles, height)


def render_without_step(
    context: ServiceContext, fitting: Fitting, view: Literal["photo", "pattern"]
) -> Image.Image:
    """Return one of the two views that need no drape."""
    if view == "pattern":
        tiles = render_flat_patterns(draft_fitting_patterns(fitting))
    else:
        tiles = {"photo": _render_photo(context, fitting)}
    return compose_captioned_row(tiles, MODEL_IMAGE_HEIGHT)


def render_step_view(
    context: ServiceContext, fitting: Fitting, step: Step, view: StepView
) -> Image.Image:
    match view:
        case "photo":
            tiles = _render_against_photo(context, fitting, step)
        case "change":
            tiles = _render_change(context, fitting, step)
        case "pattern":
            tiles = _render_layer_patterns(fitting, step)
        case "strain":
            surfaces = load_step_surfaces(context, fitting, step, with_strain=True)
            tiles = render_turnaround(surfaces, ["front", "back"], MODEL_IMAGE_HEIGHT)
        case "around":
            surfaces = load_step_surfaces(context, fitting, step)
            tiles = render_turnaround(surfaces, list(VIEW_YAW_DEGREES), TURNAROUND_HEIGHT)
        case _:
            tiles = render_turnaround(
                load_step_surfaces(context, fitting, step), [view], MODEL_IMAGE_HEIGHT
            )
    first_tile = next(iter(tiles.values()))
    return compose_captioned_row(tiles, first_tile.height)


def _render_photo(context: ServiceContext, fitting: Fitting) -> Image.Image:
    """Return the person's part of the photo, with lines at the body's landmarks."""
    scene = get_scene(context, fitting)
    shape = scene.measurer.view.resize_to_height(MODEL_IMAGE_HEIGHT).shape
    image = crop_window(load_stored_image(fitting), scene.perception.window, shape)
    return draw_landmark_lines(image, scene.measurer)


def _get_step_view(context: ServiceContext, fitting: Fitting, step: Step) -> View:
    """Return the photo's view, through the camera that `step` was made with."""
    view = get_scene(context, fitting).measurer.view
    return replace(view, camera=fitting.history.get_outfit(step).camera or view.camera)


def _render_like_photo(
    context: ServiceContext, fitting: Fitting, step: Step, surfaces: list[Surface]
) -> Image.Image:
    """Return the `surfaces` of `step`, framed and marked as `_render_photo` does the photo."""
    view = _get_step_view(context, fitting, step).resize_to_height(MODEL_IMAGE_HEIGHT)
    return draw_landmark_lines(picture(surfaces, view), get_scene(context, fitting).measurer)


def _render_against_photo(context: ServiceContext, fitting: Fitting, step: Step) -> Tiles:
    """Return the photo, the drape, and a mask difference for each garment of the step's layer."""
    targets = get_scene(context, fitting).build_targets(fitting.plan)
    surfaces = load_step_surfaces(context, fitting, step)
    tiles = {
        "photo": _render_photo(context, fitting),
        f"step {step.step}": _render_like_photo(context, fitting, step, surfaces),
    }
    label_map = render_label_map(surfaces, _get_step_view(context, fitting, step))
    for label, name in enumerate(step.garments, start=1):  # The body has label 0.
        if fitting.current_outfit[name].layer == step.layer:
            target = targets[name]
            tiles[f"{name} mask"] = render_mask_difference(
                label_map == label, target.mask, target.known_mask
            )
    return tiles


def _render_change(context: ServiceContext, fitting: Fitting, step: Step) -> Tiles:
    """Return any photo, the parent of `step`, and `step`."""
    if step.parent is None:
        raise InputError(f"Step {step.step} is its layer's first. Choose another view.")
    steps_by_caption = {
        f"before: step {step.parent}": fitting.history.steps[step.parent],
        f"after: step {step.step}": step,
    }
    if not fitting.has_photo:
        body_vertices = load_step_surfaces(context, fitting, step)[0].vertices
        view = facing(body_vertices, 0, (MODEL_IMAGE_HEIGHT, COMPARISON_WIDTH))
        return {
            caption: picture(load_step_surfaces(context, fitting, compared_step), view)
            for caption, compared_step in steps_by_caption.items()
        }
    tiles = {"photo": _render_photo(context, fitting)}
    for caption, compared_step in steps_by_caption.items():
        surfaces = load_step_surfaces(context, fitting, compared_step)
        tiles[caption] = _render_like_photo(context, fitting, compared_step, surfaces)
    return tiles


def _render_layer_patterns(fitting: Fitting, step: Step) -> Tiles:
    outfit = fitting.history.get_outfit(step)
    patterns = draft_outfit(outfit, mannequin(outfit.body, outfit.pose).measurements)
    return render_flat_patterns(
        {name: patterns[name] for name in step.garments if outfit[name].layer == step.layer}
    )
