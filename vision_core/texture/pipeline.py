"""Choosing a texture tool for one garment, and running it on the garment's views."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from schemas.texture import BaseTool, Texture, TextureRoute, TextureTool
from sim_core.solver.solver import Drape
from vision_core.perception.image_io import encode_png, get_window_pixels
from vision_core.texture import colors
from vision_core.texture.back_projection import (
    AtlasObservation,
    GarmentView,
    ViewPixels,
    back_project_views,
    extract_view_pixels,
)
from vision_core.texture.belt_color import add_belt_patch
from vision_core.texture.generators import (
    BASE_GENERATORS,
    GarmentAppearance,
    Inpainter,
    paste_logo,
)
from vision_core.texture.logo_detection import has_placed_artwork
from vision_core.texture.method_classifier import classify_print, sum_probabilities_by_tool
from vision_core.texture.periodicity import Repeat, is_clear_repeat
from vision_core.texture.zones import measure_main_repeat

UNUSED_PIXEL_COLOR = np.array([200, 225, 200], np.uint8)
UNOBSERVED_PANEL_GRAY = 200


@dataclass(frozen=True)
class ToolThresholds:
    """Set by inspection."""

    min_repeat_strength: float = 0.1  # A weaker repeat is noise.
    # A smaller area gets a solid color, unless some tool has this probability.
    min_area_cm2: float = 300.0
    min_small_area_probability: float = 0.75
    # PasteLogo's probability, with and without placed artwork in the observation:
    min_confirmed_logo_probability: float = 0.1
    min_logo_probability: float = 0.5


THRESHOLDS = ToolThresholds()


class DrapedView(NamedTuple):
    """A view of a garment, with its drape in that view's pose."""

    garment_view: GarmentView
    drape: Drape


class Texturer:
    """Textures garment `name`. The first of `views` is the photo, and at least one must show it.

    `route` has a caller's choice of tool, base tool and artwork boxes. The rest is predicted.
    """

    def __init__(
        self, name: str, views: Sequence[DrapedView], route: TextureRoute | None = None
    ) -> None:
        self._name = name
        self._views = [view.garment_view for view in views]
        self._drapes = [view.drape for view in views]
        self._route = route or TextureRoute()

    @cached_property
    def _view_pixels(self) -> list[ViewPixels]:
        return [extract_view_pixels(view) for view in self._views]

    @cached_property
    def observation(self) -> AtlasObservation:
        return back_project_views(self._view_pixels, self._drapes)

    @cached_property
    def repeat(self) -> Repeat | None:
        repeat = measure_main_repeat(self.observation)
        return repeat if repeat and repeat.strength > THRESHOLDS.min_repeat_strength else None

    @cached_property
    def tool_probabilities(self) -> dict[TextureTool, float]:
        """The views' weighted mean, the highest first. Artwork need show in only one view."""
        predictions = [_predict_tools(view) for view in self._views]
        weights = [view.weight * view.mask.sum() for view in self._views]
        probabilities: dict[TextureTool, float] = {}
        for tool in predictions[0]:
            values = [prediction[tool] for prediction in predictions]
            probabilities[tool] = float(np.average(values, weights=weights))
        probabilities["PasteLogo"] = max(
            prediction["PasteLogo"] * view.weight
            for prediction, view in zip(predictions, self._views, strict=True)
        )
        return dict(sorted(probabilities.items(), key=lambda item: -item[1]))

    def measure_swatch(self) -> dict[str, Any]:
        """Return the fields of `schemas.results.textures.SwatchResult`."""
        observation = self.observation
        color = colors.estimate_fabric_color(observation.garment_colors)
        distances = colors.compute_shade_distance(observation.garment_colors, color)
        repeat_summary = None
        if self.repeat:
            repeat_summary = {
                "periods_cm": [round(period, 2) for period in self.repeat.periods],
                "angles": [round(angle) % 180 for angle in self.repeat.angles],
                "strength": round(self.repeat.strength, 2),
            }
        return {
            "tool": self.select_tools()[0],
            "color": colors.to_hex(color),
            "spread": round(float(distances.mean()), 1),
            "share_seen": round(float(observation.reliable.sum() / observation.on_panel.sum()), 2),
            "repeat": repeat_summary,
            "chances": {tool: round(value, 2) for tool, value in self.tool_probabilities.items()},
        }

    def draw_swatch_images(self) -> dict[str, Image.Image]:
        """Return, by caption, the reliable pixels of the best view and the observed atlas."""
        view = max(self._view_pixels, key=lambda view: view.reliable.sum())
        (box,) = ndimage.find_objects(view.mask.astype(int))
        view_pixels = colors.to_bytes(view.lab[box])
        view_pixels[~view.reliable[box]] = UNUSED_PIXEL_COLOR
        observation = self.observation
        background = np.where(observation.on_panel, UNOBSERVED_PANEL_GRAY, 255).astype(np.uint8)
        atlas_pixels = np.where(
            observation.reliable[..., None], colors.to_bytes(observation.lab), background[..., None]
        )
        width_cm = observation.atlas.shape[1] / observation.atlas.texels_per_cm
        return {
            "seen": Image.fromarray(view_pixels),
            f"panels, {width_cm:.0f} cm across": Image.fromarray(atlas_pixels),
        }

    def select_tools(self) -> tuple[TextureTool, BaseTool]:
        """Return the tool, and the tool for the cloth, which differs only under artwork."""
        route = self._route
        tool = route.tool or ("PasteLogo" if route.boxes else self._most_likely_tool)
        if tool != "PasteLogo":
            return tool, tool
        plain_tools: list[BaseTool] = [
            tool for tool in self.tool_probabilities if tool in ("PickColor", "WeaveTile")
        ]
        return tool, route.base or plain_tools[0]

    @cached_property
    def _most_likely_tool(self) -> TextureTool:
        probabilities = self.tool_probabilities
        logo_probability = probabilities["PasteLogo"]
        if is_clear_repeat(self.repeat) and logo_probability < THRESHOLDS.min_logo_probability:
            return "RepeatPattern"
        # A strip between a jacket's fronts is as often a collar, a tie and a waistcoat as a print.
        observation = self.observation
        is_small = observation.measure_area_cm2(observation.reliable) < THRESHOLDS.min_area_cm2
        if is_small and max(probabilities.values()) < THRESHOLDS.min_small_area_probability:
            return "PickColor"
        # Artwork that was taken for a print would be continued over the back.
        may_be_logo = logo_probability > THRESHOLDS.min_confirmed_logo_probability
        if may_be_logo and has_placed_artwork(observation):
            return "PasteLogo"
        is_usable = {
            "RepeatPattern": self.repeat is not None,
            "PasteLogo": logo_probability > THRESHOLDS.min_logo_probability,
        }
        return next(tool for tool in probabilities if is_usable.get(tool, True))

    def generate_appearance(self, inpaint: Inpainter | None = None) -> GarmentAppearance:
        """Run the selected tool, and color any belt unless the caller asked for one color."""
        tool, base_tool = self.select_tools()
        if tool == "PasteLogo":
            appearance = paste_logo(self.observation, self._name, base_tool, self._route.boxes)
        else:
            appearance = BASE_GENERATORS[base_tool](self.observation, self._name, inpaint)
        if self._route.tool == "PickColor":
            return appearance
        return add_belt_patch(appearance, self._name, self.observation.pattern, self._views[0])

    def generate_texture_files(
        self, inpaint: Inpainter | None = None
    ) -> tuple[TextureTool, str, Texture | None, dict[str, bytes]]:
        """Return the tool, the color, the texture if there is one, and its PNG files by path."""
        appearance = self.generate_appearance(inpaint)
        files = {path: encode_png(image) for path, image in appearance.images.items()}
        tool, _ = self.select_tools()
        return tool, appearance.color, appearance.texture if files else None, files


def _predict_tools(view: GarmentView) -> dict[TextureTool, float]:
    perception = view.scene.perception
    pixels = get_window_pixels(view.photo, perception)
    return sum_probabilities_by_tool(classify_print(perception, pixels, view.mask))
