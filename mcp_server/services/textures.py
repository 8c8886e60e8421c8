"""Generating the colours and textures of a fitting's garments from its views."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PIL import Image

from mcp_server.services.auxiliary_views import list_views_with_garment
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_fitting_mannequin, get_scene
from mcp_server.services.image_requests import inpaint_cloth
from mcp_server.services.texture_files import bake_garment_textures
from mcp_server.storage.artifacts import load_stored_image, save_artifact
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.outfit import DEFAULT_COLOR
from schemas.texture import TextureRoute
from sim_core.camera import facing
from sim_core.export.contact_sheets import MODEL_IMAGE_HEIGHT, compose_captioned_row
from sim_core.render import picture, render_label_map
from sim_core.solver.solver import Drape
from sim_core.wearing import drape_patterns, surfaces, wear
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.image_io import crop_window, get_window_pixels
from vision_core.texture.back_projection import (
    GarmentView,
    extract_view_pixels,
    select_garment_colors,
)
from vision_core.texture.colors import estimate_fabric_color, estimate_masked_color, to_hex
from vision_core.texture.pipeline import DrapedView, Texturer

Drapes = Mapping[str, Drape]  # by garment, from inner to outer, in the photo's pose


def get_rough_drapes(context: ServiceContext, fitting: Fitting) -> Drapes:
    """Return the outfit's rough drapes. They are cached, as texture tools tend to come in a row."""
    outfit = fitting.current_outfit
    untextured = outfit
    for garment in outfit.garments:
        untextured = untextured.replace_garment(garment.name, color=DEFAULT_COLOR, texture=None)

    def drape_outfit() -> Drapes:
        context.report_progress("draping")
        return wear(outfit, "rough", context.map_in_workers).posed

    return context.caches.rough_drapes.get_or_compute((fitting.directory, untextured), drape_outfit)


def require_texturer(context: ServiceContext, fitting: Fitting, name: str) -> Texturer:
    """Return a texturer on the garment's rough drape. Refuse a garment that no view shows."""
    texturer = _create_texturer(context, fitting, name, get_rough_drapes(context, fitting)[name])
    if texturer is None:
        raise _create_hidden_garment_error(name)
    return texturer


def set_flat_color(fitting: Fitting, name: str, color: str) -> None:
    fitting.update_garment(name, color=color, texture=None)
    fitting.textures.applied_tools[name] = "PickColor"


def recolor_garments(
    context: ServiceContext, fitting: Fitting, names: Sequence[str], color: str | None
) -> None:
    """Give each named garment the flat `color`, or if that is None the colour of its pixels.

    Only a garment that no view shows needs a drape.
    """
    hidden_names = []
    for name in names:
        fitting.textures.routes[name] = TextureRoute(tool="PickColor", settled=bool(color))
        if color:
            set_flat_color(fitting, name, color)
        elif views := _collect_garment_views(context, fitting, name):
            pixel_colors = select_garment_colors([extract_view_pixels(view) for view in views])
            set_flat_color(fitting, name, to_hex(estimate_fabric_color(pixel_colors)))
        else:
            hidden_names.append(name)
    if hidden_names:
        _estimate_hidden_colors(context, fitting, get_rough_drapes(context, fitting), hidden_names)


def apply_texture_route(
    context: ServiceContext, fitting: Fitting, name: str, route: TextureRoute
) -> Drapes:
    """Store `route` for the garment and texture it. Return the drapes that were used.

    A settled route uses the image model.
    """
    fitting.textures.routes[name] = route
    drapes = get_rough_drapes(context, fitting)
    if not retexture_garments(context, fitting, drapes, [name], use_image_model=route.settled):
        raise _create_hidden_garment_error(name)
    return drapes


def apply_default_textures(context: ServiceContext, fitting: Fitting) -> None:
    """Texture the garments that follow the photo and that no tool has textured yet."""
    names = [
        name
        for name in list_photo_textured_garments(fitting)
        if name not in fitting.textures.applied_tools
    ]
    if names:
        retexture_garments(context, fitting, get_rough_drapes(context, fitting), names)


def list_photo_textured_garments(fitting: Fitting) -> list[str]:
    """Return the garments whose textures follow the photo, because no caller has settled them."""
    if not fitting.has_photo:
        return []
    names = fitting.select_garment_names(None)
    return [name for name in names if not fitting.textures.get_route(name).settled]


def retexture_garments(
    context: ServiceContext,
    fitting: Fitting,
    drapes: Drapes,
    names: Sequence[str],
    use_image_model: bool = False,
) -> list[str]:
    """Texture the named garments by their routes, and return those that some view shows.

    The others get an estimated flat colour.
    """
    context.report_progress("texturing")
    texturers = {}
    for name in names:
        if texturer := _create_texturer(context, fitting, name, drapes[name]):
            texturers[name] = texturer
    if use_image_model:  # This waits on the network, so it stays out of the workers.
        inpaint = partial(inpaint_cloth, context)
        results = [texturer.generate_texture_files(inpaint) for texturer in texturers.values()]
    else:
        results = context.map_in_workers(Texturer.generate_texture_files, texturers.values())

    for name, (tool, color, texture, files) in zip(texturers, results, strict=True):
        fitting.textures.applied_tools[name] = tool
        fitting.update_garment(name, color=color, texture=texture)
        for path, content in files.items():
            fitting.textures.stored_files[path] = save_artifact(fitting, path, content)
    hidden_names = [name for name in names if name not in texturers]
    if hidden_names:
        _estimate_hidden_colors(context, fitting, drapes, hidden_names)
    return list(texturers)


def render_texture_preview(
    context: ServiceContext, fitting: Fitting, drapes: Drapes
) -> Image.Image:
    """Return the photo beside the textured `drapes`, in the photo's view and from behind."""
    scene = get_scene(context, fitting)
    patterns = {name: drape.cloth.pattern for name, drape in drapes.items()}
    materials = bake_garment_textures(fitting, patterns)
    posed_surfaces = surfaces(get_fitting_mannequin(fitting).posed, dict(drapes), materials)
    view = scene.measurer.view.resize_to_height(MODEL_IMAGE_HEIGHT)
    back_view = facing(posed_surfaces[0].vertices, 180, view.shape)
    tiles = {
        "photo": crop_window(load_stored_image(fitting), scene.perception.window, view.shape),
        "result": picture(posed_surfaces, view),
        "back": picture(posed_surfaces, back_view),
    }
    return compose_captioned_row(tiles, MODEL_IMAGE_HEIGHT)


def _create_hidden_garment_error(name: str) -> InputError:
    return InputError(f"No view shows {name}. Mark it with Segment, or give PickColor a color.")


def _collect_garment_views(
    context: ServiceContext, fitting: Fitting, name: str
) -> list[GarmentView]:
    """Return the photo and each auxiliary view that shows the garment, or nothing if none does."""
    photo_scene = get_scene(context, fitting)
    photo_mask = compute_visible_masks(photo_scene.perception, fitting.plan)[name]
    views = [GarmentView(load_stored_image(fitting), photo_scene, photo_mask)]
    for image_file, view in list_views_with_garment(context, fitting, name).items():
        mask = compute_visible_masks(view.scene.perception, view.plan)[name]
        if mask.any():
            image = load_stored_image(fitting, image_file)
            views.append(GarmentView(image, view.scene, mask, view.weight))
    return views if any(view.mask.any() for view in views) else []


def _create_texturer(
    context: ServiceContext, fitting: Fitting, name: str, photo_drape: Drape
) -> Texturer | None:
    """Return the garment's texturer, or None if no view shows it."""
    views = _collect_garment_views(context, fitting, name)
    if not views:
        return None
    draped_views = [DrapedView(views[0], photo_drape)]
    for view in views[1:]:  # Each auxiliary view has its own pose, so it needs its own drape.
        draped = drape_patterns(
            {name: photo_drape.cloth.pattern},
            fitting.figure,
            view.scene.pose,
            "rough",
            fitting.seed,
            context.map_in_workers,
        )
        draped_views.append(DrapedView(view, draped.posed[name]))
    return Texturer(name, draped_views, fitting.textures.get_route(name))


def _estimate_hidden_colors(
    context: ServiceContext, fitting: Fitting, drapes: Drapes, names: Sequence[str]
) -> None:
    """Give each named garment, which has no mask, the photo's colour where its drape is visible."""
    scene = get_scene(context, fitting)
    colors = dict.fromkeys(drapes, DEFAULT_COLOR)
    posed_surfaces = surfaces(scene.mannequin.posed, dict(drapes), colors)
    label_map = render_label_map(posed_surfaces, scene.measurer.view)
    pixels = get_window_pixels(load_stored_image(fitting), scene.perception)
    # This leaves out the cloth of garments that the plan omits.
    planned_masks = compute_visible_masks(scene.perception, fitting.plan)
    cloth_mask = np.any(list(planned_masks.values()), axis=0)
    for label, name in enumerate(drapes, start=1):  # The body has label 0.
        if name not in names:
            continue
        if color := estimate_masked_color(pixels, cloth_mask & (label_map == label)):
            fitting.update_garment(name, color=color, texture=None)
