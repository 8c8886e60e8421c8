"""An `ImageModel` that calls OpenAI's image edit endpoint, or a compatible one."""

import base64
import io
import os
from dataclasses import dataclass

from PIL import Image, ImageOps

from schemas.runtime.api_keys import (
    IMAGE_URL_VARIABLE,
    create_client,
    format_error,
    get_key_variable,
)
from vision_core.generation.image_model import GENERATED_IMAGE_SIZE
from vision_core.perception.image_io import encode_png, open_texture_image


@dataclass(frozen=True)
class OpenAIImageModel:
    """The model `name`. Each request reads its endpoint and key from the environment.

    So an instance holds no credential, and pickling it copies none.
    """

    name: str

    def edit_image(
        self, prompt: str, source: Image.Image, mask: Image.Image | None = None
    ) -> Image.Image | None:
        """Implement `ImageModel.edit_image`. Raise an InputError if a required key is not set."""
        encoded_image = self._request_edit(prompt, source, mask)
        if not encoded_image:
            return None
        try:
            return open_texture_image(io.BytesIO(base64.b64decode(encoded_image))).convert("RGB")
        except ValueError as error:  # invalid base64, or an InputError from the decoder
            raise OSError(f"{self.name} returned an unusable image. {error}") from None

    def _request_edit(
        self, prompt: str, source: Image.Image, mask: Image.Image | None
    ) -> str | None:
        """Return the generated file in base64, or None if moderation blocks the request."""
        import openai  # The import takes a second.

        base_url = os.environ.get(IMAGE_URL_VARIABLE)
        padded_source = ImageOps.pad(source, GENERATED_IMAGE_SIZE, color="white")
        try:
            with create_client(openai.OpenAI, "openai", base_url) as client:
                response = client.images.edit(
                    model=self.name,
                    image=("photo.png", encode_png(padded_source), "image/png"),
                    mask=("mask.png", encode_png(mask), "image/png") if mask else openai.omit,
                    prompt=prompt,
                    size="1024x1536",
                    quality="medium",
                    store=False,
                )
        except openai.AuthenticationError, openai.PermissionDeniedError:  # It may quote the key.
            variable = get_key_variable("openai", base_url)
            raise OSError(f"The image model did not accept the key. Check {variable}.") from None
        except openai.APIError as error:
            if error.code == "moderation_blocked":
                return None
            raise OSError(f"{self.name} failed: {format_error(error)}") from None
        return response.data[0].b64_json if response.data else None
