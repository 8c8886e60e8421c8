"""Showing the body as a dress form when the plan omits some of the photo's garments."""

from collections.abc import Sequence
from dataclasses import replace

from sim_core.render import Surface
from vision_core.scene import Scene

DRESS_FORM_COLOR = "#6b7078"


def recolor_body(scene: Scene | None, surfaces: Sequence[Surface]) -> list[Surface]:
    """Return `surfaces` with the body, the first, in grey if the plan omits a garment of `scene`.

    In a skin tone it would look like the pictured person undressed.
    """
    if scene is None or scene.perception.full_plan is None:
        return list(surfaces)
    return [replace(surfaces[0], color=DRESS_FORM_COLOR), *surfaces[1:]]
