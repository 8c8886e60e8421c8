import pickle
from unittest.mock import Mock

import numpy as np
from PIL import Image, ImageOps

from vision_core.generation.image_model import GENERATED_IMAGE_SIZE, inpaint_fabric
from vision_core.generation.openai_image_model import OpenAIImageModel

FABRIC = Image.new("RGB", (200, 100), "blue")
KNOWN_MASK = np.tile(np.arange(200) < 100, (100, 1))


class RedImageModel:
    """Pads the source with white, and paints the transparent part of the mask red."""

    name = "red"

    def edit_image(self, prompt, source, mask=None):
        padded_source = ImageOps.pad(source, GENERATED_IMAGE_SIZE, color="white")
        return Image.composite(padded_source, Image.new("RGB", GENERATED_IMAGE_SIZE, "red"), mask)


def test_inpainting_redraws_unknown_pixels_and_removes_padding():
    pixels = np.array(inpaint_fabric(RedImageModel(), FABRIC, KNOWN_MASK))
    assert pixels.shape == (100, 200, 3)
    assert (pixels[3:-3, :95] == (0, 0, 255)).all()
    assert (pixels[3:-3, 105:] == (255, 0, 0)).all()


def test_declined_inpainting_returns_none():
    image_model = Mock(**{"edit_image.return_value": None})
    assert inpaint_fabric(image_model, FABRIC, KNOWN_MASK) is None


def test_openai_model_is_picklable_and_holds_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    data = pickle.dumps(OpenAIImageModel("model"))
    assert pickle.loads(data).name == "model"
    assert b"test-key" not in data
