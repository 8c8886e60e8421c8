"""Checking that a generated view shows the garments and colors of the photo."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor

from schemas.base import InputError
from schemas.outfit import LOWER_KINDS
from schemas.plan import LayerPlan
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.image_io import get_window_pixels
from vision_core.scene import Scene
from vision_core.texture.colors import estimate_masked_color


@dataclass(frozen=True)
class LikenessThresholds:
    """Set by inspection, and not tested against a live image model."""

    max_color_distance: float = 45.0  # Euclidean, in 8-bit RGB steps
    min_pixel_count: int = 300  # A garment with a smaller mask has no measured color.


THRESHOLDS = LikenessThresholds()


def check_likeness(
    view: tuple[Scene, Image.Image],
    photo: tuple[Scene, Image.Image],
    removed_count: int,
    is_back_view: bool,
) -> None:
    """Raise an InputError unless `view` has the garments and colors of `photo`.

    The outermost `removed_count` garments of `photo` are expected to be absent.
    """
    view_scene, view_image = view
    photo_scene, photo_image = photo
    photo_plan, _ = photo_scene.propose_plan()
    expected = photo_plan.list_inner_to_outer()[: len(photo_plan.garments) - removed_count]
    if is_back_view:
        # From behind, an open jacket hides the top and looks like one. So kinds are not compared,
        # and only the outermost garment on each half of the body is checked.
        checked = {garment.kind in LOWER_KINDS: garment for garment in expected}.values()
    else:
        checked = expected
        view_plan, _ = view_scene.propose_plan()
        view_kinds = [garment.kind for garment in view_plan.list_inner_to_outer()]
        if sorted(view_kinds) != sorted(garment.kind for garment in expected):
            raise InputError(f"it shows {' and '.join(view_kinds)}")

    photo_colors = _measure_garment_colors(photo_scene, photo_image, photo_plan)
    expected_plan = LayerPlan(garments=tuple(expected))
    view_colors = _measure_garment_colors(view_scene, view_image, expected_plan)
    for garment in checked:
        if garment.name not in photo_colors:
            continue
        distances = [
            np.linalg.norm(photo_colors[garment.name] - color)
            for name, color in view_colors.items()
            if is_back_view or name == garment.name
        ]
        if min(distances, default=np.inf) >= THRESHOLDS.max_color_distance:
            raise InputError(f"its {garment.kind} is missing, or of another colour")


def _measure_garment_colors(
    scene: Scene, image: Image.Image, plan: LayerPlan
) -> dict[str, np.ndarray]:
    """Return the 8-bit RGB color of each garment of `plan` whose mask is large enough."""
    pixels = get_window_pixels(image, scene.perception)
    return {
        name: np.array(ImageColor.getrgb(estimate_masked_color(pixels, mask) or ""), float)
        for name, mask in compute_visible_masks(scene.perception, plan).items()
        if mask.sum() > THRESHOLDS.min_pixel_count
    }
