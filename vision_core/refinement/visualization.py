"""Images of a photo's masks and fitted body, with scales from which a caller reads positions."""

from itertools import chain, cycle

import numpy as np
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from schemas.perception import KEYPOINTS, OCCLUDERS
from schemas.plan import LayerPlan
from sim_core.camera import View
from sim_core.export.contact_sheets import MODEL_IMAGE_HEIGHT, compose_captioned_row, draw_label
from sim_core.optimization.mask_measurement import MaskMeasurer
from sim_core.rendering.rasterizer import rasterize_mesh
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.image_io import crop_window
from vision_core.perception.keypoints import (
    KEYPOINT_CONFIDENCE,
    KEYPOINT_XY,
    MIN_KEYPOINT_CONFIDENCE,
)
from vision_core.perception.result import PerceptionResult
from vision_core.scene import Scene

MASK_COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#f0e442")
OCCLUDER_COLOR = "#777777"
MASK_OPACITY = 170
PHOTO_FADE = 0.45  # the fraction of white under the masks
MIN_LABELED_PIXEL_COUNT = 150
OUTLINE_COLOR = "#00e5ff"
KEYPOINT_COLORS = {"left": "blue", "right": "red", "": "black"}
KEYPOINT_RADIUS = 3.5
LANDMARK_LINE_COLOR = (0, 110, 255, 130)
GRID_COLOR = (128, 128, 128, 70)


def draw_perception_sheet(photo: Image.Image, scene: Scene, plan: LayerPlan) -> Image.Image:
    """Return the photo, the masks of `plan` and the fitted body, side by side."""
    view = scene.measurer.view.resize_to_height(MODEL_IMAGE_HEIGHT)
    window = crop_window(photo, scene.perception.window, view.shape)
    images = {
        "photo": window,
        "masks": _draw_masks(window, scene.perception, plan),
        "body": _draw_body(window, scene, view),
    }
    for image in images.values():
        _draw_percent_grid(image)
    return compose_captioned_row(images, MODEL_IMAGE_HEIGHT)


def draw_landmark_lines(image: Image.Image, measurer: MaskMeasurer) -> Image.Image:
    """Draw each landmark's line and level, in percent of the height, on `image`, and return it."""
    for name, (level, row) in measurer.landmarks.items():
        y = row * image.height / measurer.view.shape[0]
        ImageDraw.Draw(image, "RGBA").line((0, y, image.width, y), LANDMARK_LINE_COLOR)
        draw_label(image, (2, y), f"{name} {level:.0f}", "lm")
    return image


def _draw_masks(window: Image.Image, perception: PerceptionResult, plan: LayerPlan) -> Image.Image:
    masks = {"in the way": np.isin(perception.regions, OCCLUDERS)}
    masks |= compute_visible_masks(perception, plan)
    image = Image.blend(window, Image.new("RGB", window.size, "white"), PHOTO_FADE)
    colors = chain([OCCLUDER_COLOR], cycle(MASK_COLORS))
    for mask, color in zip(masks.values(), colors, strict=False):
        image.paste(ImageColor.getrgb(color), mask=_to_alpha_mask(mask, image.size, MASK_OPACITY))
    scale = MODEL_IMAGE_HEIGHT / perception.shape[0]
    for name, mask in masks.items():
        if mask.sum() > MIN_LABELED_PIXEL_COUNT:
            row, column = ndimage.maximum_position(ndimage.distance_transform_edt(mask))
            draw_label(image, (scale * column, scale * row), name, "mm")
    return image


def _draw_body(window: Image.Image, scene: Scene, view: View) -> Image.Image:
    """Return a copy of `window` with the keypoints and the body's outline.

    A shaded body over the photo would appear to show the person undressed.
    """
    body = scene.mannequin.posed
    body_mask = rasterize_mesh(view.project_points(body.vertices), body.faces, view.shape)[0] >= 0
    outline_mask = body_mask & ~ndimage.binary_erosion(body_mask)
    image = window.copy()
    image.paste(OUTLINE_COLOR, mask=_to_alpha_mask(outline_mask, image.size, 255))
    scale = MODEL_IMAGE_HEIGHT / scene.perception.shape[0]
    for name, keypoint in zip(KEYPOINTS, scene.perception.keypoints, strict=True):
        if keypoint[KEYPOINT_CONFIDENCE] > MIN_KEYPOINT_CONFIDENCE:
            _, _, side = name.partition("_")
            center = tuple(scale * keypoint[KEYPOINT_XY])
            ImageDraw.Draw(image).circle(center, KEYPOINT_RADIUS, KEYPOINT_COLORS[side], "white")
    return image


def _to_alpha_mask(mask: np.ndarray, size: tuple[int, int], opacity: int) -> Image.Image:
    return Image.fromarray((opacity * mask).astype(np.uint8)).resize(size)


def _draw_percent_grid(image: Image.Image) -> None:
    """Draw a labeled horizontal line every 10% of `image`, and a vertical one every 20%."""
    draw = ImageDraw.Draw(image, "RGBA")
    for percent in range(10, 100, 10):
        y = percent * image.height / 100
        draw.line((0, y, image.width, y), GRID_COLOR)
        draw_label(image, (1, y), str(percent), "lm")
        if percent % 20 == 0:
            x = percent * image.width / 100
            draw.line((x, 0, x, image.height), GRID_COLOR)
            draw_label(image, (x, 1), str(percent), "mt")
