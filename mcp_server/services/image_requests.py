"""Requests to the image model. They occupy no worker, and end when their call is cancelled."""

import threading
from collections.abc import Callable
from concurrent import futures

import numpy as np
from PIL import Image

from mcp_server.services.context import ServiceContext
from schemas.base import InputError
from vision_core.generation.image_model import ImageModel, inpaint_fabric

CANCELLATION_POLL_SECONDS = 0.05


def require_image_model(context: ServiceContext) -> ImageModel:
    if context.image_model is None:
        raise InputError("This tool needs a server started with --image-model. Go on without it.")
    return context.image_model


def edit_image(context: ServiceContext, prompt: str, source: Image.Image) -> Image.Image | None:
    """Return `source` as the image model edits it for `prompt`, or None if the model declines."""
    image_model = require_image_model(context)
    return _call_until_cancelled(context, lambda: image_model.edit_image(prompt, source))


def inpaint_cloth(
    context: ServiceContext, cloth: Image.Image, known_mask: np.ndarray
) -> Image.Image | None:
    """Return `cloth` with the pixels outside `known_mask` redrawn, or None if that is declined."""
    image_model = require_image_model(context)
    return _call_until_cancelled(context, lambda: inpaint_fabric(image_model, cloth, known_mask))


def _call_until_cancelled[R](context: ServiceContext, request: Callable[[], R]) -> R:
    """Return the result of the blocking `request`, or raise as soon as the call is cancelled.

    A request cannot be interrupted, so it runs in a daemon thread that a cancellation abandons.
    An executor's thread would delay the server's exit.
    """
    future: futures.Future[R] = futures.Future()

    def run_request() -> None:
        try:
            future.set_result(request())
        except Exception as error:
            future.set_exception(error)

    context.raise_if_cancelled()
    threading.Thread(target=run_request, daemon=True).start()
    while not future.done():
        futures.wait([future], CANCELLATION_POLL_SECONDS)
        context.raise_if_cancelled()
    return future.result()
