"""Rendering of an animation as a GIF."""

import io
from collections.abc import Sequence

import numpy as np

from sim_core.camera import facing
from sim_core.motion.animation import AnimationFrame
from sim_core.motion.procedural import FRAME_RATE
from sim_core.render import Surface, picture

GIF_SHAPE = (400, 300)  # rows, columns
FRAME_STRIDE = 2
CAMERA_YAW_DEGREES = 30


def render_gif(
    frames: Sequence[AnimationFrame], frame_surfaces: Sequence[Sequence[Surface]]
) -> bytes:
    """Return a looping GIF of every second frame, from a camera that follows the pelvis."""
    height = frames[0].body.vertices[:, 1].max()
    images = []
    for frame, surfaces in zip(frames[::FRAME_STRIDE], frame_surfaces[::FRAME_STRIDE], strict=True):
        x, _, z = frame.body["pelvis"]
        view = facing(np.array([(x, 0, z), (x, height, z)]), CAMERA_YAW_DEGREES, GIF_SHAPE)
        images.append(picture(surfaces, view))
    stream = io.BytesIO()
    duration_ms = 1000 * FRAME_STRIDE // FRAME_RATE
    images[0].save(
        stream, "GIF", save_all=True, append_images=images[1:], duration=duration_ms, loop=0
    )
    return stream.getvalue()
