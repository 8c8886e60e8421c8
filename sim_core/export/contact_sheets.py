"""Review images for users and language models: turnarounds, mask differences and flat patterns.

Sizes are in pixels unless a name gives another unit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from garment_core.layout.panel_layout import compute_bounding_box, pack_boxes_in_rows
from garment_core.pattern import Pattern
from sim_core.camera import facing
from sim_core.render import Surface, picture

MODEL_IMAGE_HEIGHT = 560  # of an image that is sent to a language model
VIEW_YAW_DEGREES = {"front": 0.0, "side": 90.0, "back": 180.0}
TURNAROUND_MARGIN_FRACTION = 0.18  # of a view's height, added to its width

BACKGROUND_COLOR = (255, 255, 255)
SHARED_COLOR = (170, 170, 170)
MISSING_COLOR = (40, 160, 70)
EXTRA_COLOR = (215, 60, 50)
UNKNOWN_COLOR = (225, 228, 240)

PATTERN_SUPERSAMPLING = 2
PATTERN_MAX_ASPECT = 1.5  # width over height
PATTERN_ROW_WIDTH_CM = 140
PANEL_MARGIN_CM = 1.5
PANEL_FILL_COLOR = "#f0e8d8"
PANEL_OUTLINE_COLOR = "#222"
LABEL_CHARACTER_WIDTH = 5  # A panel that is narrower than its name has no label.

CAPTION_COLOR = "#333"
MIN_CAPTION_HEIGHT = 18
IMAGE_TO_CAPTION_HEIGHT_RATIO = 28
CAPTION_FONT_FRACTION = 0.65  # of the caption's height

_LABEL_FONT = ImageFont.load_default(11)


class _PageLayout(NamedTuple):
    """Panels on a page whose y points down, in complex centimeters."""

    offsets: dict[str, complex]  # A panel's point p is drawn at `offset + conj(p)`.
    size: complex


def render_turnaround(
    surfaces: Sequence[Surface], view_names: Sequence[str], height: int
) -> dict[str, Image.Image]:
    """Return an image of `surfaces` for each of `view_names`: keys of `VIEW_YAW_DEGREES`."""
    points = np.concatenate([surface.vertices for surface in surfaces])
    extent_x, extent_y, extent_z = np.ptp(points, axis=0)
    images = {}
    for view_name in view_names:
        horizontal_extent = extent_z if view_name == "side" else extent_x
        width = round(height * (TURNAROUND_MARGIN_FRACTION + horizontal_extent / extent_y))
        view = facing(points, VIEW_YAW_DEGREES[view_name], (height, width))
        images[view_name] = picture(surfaces, view)
    return images


def render_mask_difference(
    simulated_mask: np.ndarray, target_mask: np.ndarray, known_mask: np.ndarray
) -> Image.Image:
    """Return an image that is green where only the target has cloth, and red where it has none.

    Cloth in both masks is gray, and pixels outside `known_mask` are pale blue.
    """
    palette = np.array(
        [BACKGROUND_COLOR, EXTRA_COLOR, MISSING_COLOR, SHARED_COLOR, UNKNOWN_COLOR], np.uint8
    )
    # Bit 0 of a known pixel's index is the simulated mask, and bit 1 is the target mask.
    indices = np.where(known_mask, simulated_mask + 2 * target_mask.astype(int), len(palette) - 1)
    return Image.fromarray(palette[indices])


def render_flat_patterns(patterns: dict[str, Pattern]) -> dict[str, Image.Image]:
    """Return an image of the panels of each of `patterns`, all at one scale, keyed by caption."""
    layouts = {name: _lay_out_panels(pattern) for name, pattern in patterns.items()}
    page_height_cm = max(
        max(layout.size.imag, layout.size.real / PATTERN_MAX_ASPECT) for layout in layouts.values()
    )
    samples_per_cm = PATTERN_SUPERSAMPLING * MODEL_IMAGE_HEIGHT / page_height_cm
    images = {}
    for name, layout in layouts.items():
        caption = f"{name}, {layout.size.real:.0f} cm across"
        images[caption] = _draw_page(patterns[name], layout, samples_per_cm)
    return images


def _lay_out_panels(pattern: Pattern) -> _PageLayout:
    top_left_corners = {}
    sizes = {}
    for name, panel in pattern.panels.items():
        top_left_corners[name], sizes[name] = compute_bounding_box(panel.outline, PANEL_MARGIN_CM)
    positions, page_size = pack_boxes_in_rows(sizes, PATTERN_ROW_WIDTH_CM)
    offsets = {
        name: positions[name] - corner.conjugate() for name, corner in top_left_corners.items()
    }
    return _PageLayout(offsets, page_size)


def _draw_page(pattern: Pattern, layout: _PageLayout, samples_per_cm: float) -> Image.Image:
    """Return the outlines of the panels, with their names. Only the outlines are supersampled."""
    size = (round(samples_per_cm * layout.size.real), PATTERN_SUPERSAMPLING * MODEL_IMAGE_HEIGHT)
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    outlines = {
        name: samples_per_cm * (layout.offsets[name] + panel.outline.conj())
        for name, panel in pattern.panels.items()
    }
    for outline in outlines.values():
        corners = [(point.real, point.imag) for point in outline]
        draw.polygon(corners, PANEL_FILL_COLOR, PANEL_OUTLINE_COLOR, width=PATTERN_SUPERSAMPLING)

    image = image.reduce(PATTERN_SUPERSAMPLING)
    for name, outline in outlines.items():
        x = outline.real / PATTERN_SUPERSAMPLING
        y = outline.imag / PATTERN_SUPERSAMPLING
        if np.ptp(x) > LABEL_CHARACTER_WIDTH * len(name):
            draw_label(image, ((x.min() + x.max()) / 2, (y.min() + y.max()) / 2), name, "mm")
    return image


def draw_label(image: Image.Image, position: tuple[float, float], text: str, anchor: str) -> None:
    """Draw small outlined `text` that is legible on any background. `anchor` is Pillow's."""
    ImageDraw.Draw(image).text(
        position, text, "black", _LABEL_FONT, anchor, stroke_width=2, stroke_fill="white"
    )


def compose_captioned_row(images: dict[str, Image.Image], height: int) -> Image.Image:
    """Return `images` side by side, each scaled to `height` and placed under its key."""
    scaled_images = {
        caption: image.resize((round(image.width * height / image.height), height))
        for caption, image in images.items()
    }
    caption_height = max(MIN_CAPTION_HEIGHT, height // IMAGE_TO_CAPTION_HEIGHT_RATIO)
    width = sum(image.width for image in scaled_images.values())
    row = Image.new("RGB", (width, height + caption_height), "white")
    left = 0
    for caption, image in scaled_images.items():
        row.paste(image, (left, caption_height))
        ImageDraw.Draw(row).text(
            (left + image.width / 2, caption_height / 2),
            caption,
            CAPTION_COLOR,
            anchor="mm",
            font_size=CAPTION_FONT_FRACTION * caption_height,
        )
        left += image.width
    return row
