"""Coloring a belt. Its pixels are labeled as an accessory, so no garment's mask has them."""

import numpy as np
from PIL import Image
from scipy import ndimage

from garment_core.pattern import Pattern
from garment_core.roles import BELT_ROLES
from garment_core.trims.belt import BELT_LABEL
from schemas.perception import GARMENT_REGIONS
from schemas.texture import Patch
from vision_core.perception.image_io import get_window_pixels
from vision_core.proposal.belt_detection import detect_belt
from vision_core.texture.back_projection import GarmentView
from vision_core.texture.colors import estimate_masked_color
from vision_core.texture.generators import GarmentAppearance, get_texture_path

PATCH_RADIUS_CM = 150.0  # from a belt's center: more than any girth, or the ends of any sash


def add_belt_patch(
    appearance: GarmentAppearance, name: str, pattern: Pattern, view: GarmentView
) -> GarmentAppearance:
    """Return `appearance` with a solid patch on the belt, if `pattern` and `view` both have one."""
    panel_names = tuple(key for key, panel in pattern.panels.items() if panel.role in BELT_ROLES)
    if not panel_names:
        return appearance
    scene = view.scene
    regions = scene.perception.regions
    cloth = np.isin(regions, GARMENT_REGIONS)
    belt = detect_belt(cloth, cloth, regions, scene.measurer, scene.mannequin.measurements)
    if belt is None:
        return appearance
    interior = ndimage.binary_erosion(belt.mask, np.ones((3, 1)))  # Its edges blend with the cloth.
    pixels = get_window_pixels(view.photo, scene.perception)
    color = estimate_masked_color(pixels, interior if interior.any() else belt.mask)
    patch = Patch(
        file=get_texture_path(name, BELT_LABEL),
        panels=panel_names,
        corner=(-PATCH_RADIUS_CM, PATCH_RADIUS_CM),
        width=2 * PATCH_RADIUS_CM,
    )
    return appearance.with_image(Image.new("RGB", (16, 16), color), patch)
