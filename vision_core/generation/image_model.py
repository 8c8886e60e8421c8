"""The interface of an image model, its prompts, and fabric inpainting with any such model."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Protocol

import numpy as np
from PIL import Image, ImageOps

from schemas.outfit import PlannedGarment

GENERATED_IMAGE_SIZE = (1024, 1536)  # width and height in pixels


class ImageModel(Protocol):
    """A model that edits an image as a prompt says. It must be picklable to run in a worker."""

    @property
    def name(self) -> str: ...

    def edit_image(
        self, prompt: str, source: Image.Image, mask: Image.Image | None = None
    ) -> Image.Image | None:
        """Return the edited RGB image, or None if the provider's moderation declines.

        The model receives `source` scaled and padded to `GENERATED_IMAGE_SIZE`. `mask` is an RGBA
        image of that size, transparent where the model may draw. The call blocks, and raises
        OSError if the provider fails.
        """
        ...


def build_edit_prompt(
    edit: str, removed: PlannedGarment | None = None, remaining: Sequence[PlannedGarment] = ()
) -> str:
    """Return the prompt in `edits/<edit>.md`, with the `removed` and `remaining` garments.

    Only garment kinds are substituted, so no text from a caller can reach the model.
    """
    template = (files("vision_core") / "edits" / f"{edit}.md").read_text("utf-8")
    return template.format(
        off=removed.kind if removed else None,
        staying=" and the ".join(garment.kind for garment in remaining),
    )


def inpaint_fabric(
    image_model: ImageModel, fabric: Image.Image, known_mask: np.ndarray
) -> Image.Image | None:
    """Return `fabric` redrawn where `known_mask` is False, or None if `image_model` declines."""
    alpha = Image.fromarray(255 * known_mask.astype(np.uint8))
    mask = Image.new("RGBA", GENERATED_IMAGE_SIZE)
    mask.putalpha(ImageOps.pad(alpha, GENERATED_IMAGE_SIZE, color=255))
    generated = image_model.edit_image(build_edit_prompt("cloth"), fabric, mask)
    if generated is None:
        return None
    width, height = ImageOps.contain(fabric, GENERATED_IMAGE_SIZE).size
    left = (GENERATED_IMAGE_SIZE[0] - width) // 2
    top = (GENERATED_IMAGE_SIZE[1] - height) // 2
    unpadded_box = (left, top, left + width, top + height)
    return generated.resize(GENERATED_IMAGE_SIZE).resize(fabric.size, box=unpadded_box)
