"""Repose and Animate: the outfit in another pose, and in motion."""

from typing import Annotated

from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.services.animation import write_animation, write_reposed_outfit
from mcp_server.services.textures import apply_default_textures
from mcp_server.storage.fitting import Fitting
from mcp_server.tools.arguments import FittingId, OutputDirectoryName
from mcp_server.tools.context import ToolContext
from schemas.base import InputError, Model
from schemas.body import JOINTS, Joint, Pose
from schemas.metrics import Quality
from schemas.results.export import AnimateResult, ReposeResult
from sim_core.motion.procedural import FRAME_RATE

MIN_MOTION_SECONDS = 2 / FRAME_RATE
MAX_MOTION_SECONDS = 20.0

Degrees = Annotated[float, Field(ge=-180, le=180)]


class JointRotation(Model):
    """A rotation vector in degrees, relative to the parent joint."""

    joint: Joint
    x: Degrees = 0
    y: Degrees = 0
    z: Degrees = 0


def repose_outfit(
    context: ToolContext,
    fitting: FittingId,
    turns: Annotated[tuple[JointRotation, ...], Field(max_length=len(JOINTS))],
    folder: OutputDirectoryName = None,
    quality: Quality = "final",
) -> ImageResult[ReposeResult]:
    """Drape the outfit in any pose, and write reposed.glb. The fitting keeps its own pose.
    An earlier reposed.glb moves to previous/.

    X is the wearer's left, Y is up and Z is forwards. At rest the arms are 45 degrees below level:
    z of -30 at shoulder_left lowers that arm, and x of -30 at hip_left lifts that leg forwards.
    """
    record = _load_textured_fitting(context, fitting)
    output_directory = context.resolve_output_directory(record, folder)
    pose = Pose(
        rotations={rotation.joint: (rotation.x, rotation.y, rotation.z) for rotation in turns}
    )
    result, preview = write_reposed_outfit(context, record, pose, quality, output_directory)
    return ImageResult(result, preview)


def animate_outfit(
    context: ToolContext,
    fitting: FittingId,
    motion: Annotated[str, Field(description="walk, turn, or the path of a BVH file.")] = "walk",
    seconds: Annotated[
        float | None,
        Field(description=f"Up to {MAX_MOTION_SECONDS:g}. By default 4, or up to 10 of a file."),
    ] = None,
    folder: OutputDirectoryName = None,
) -> AnimateResult:
    """Move the outfit along a motion, and write it as an animated GLB, a USD cache and a GIF.
    An earlier animation moves to previous/.
    """
    if seconds is not None and not MIN_MOTION_SECONDS <= seconds <= MAX_MOTION_SECONDS:
        raise InputError(
            f"A motion lasts from {MIN_MOTION_SECONDS:g} to {MAX_MOTION_SECONDS:g} seconds, "
            f"not {seconds:g}."
        )
    record = _load_textured_fitting(context, fitting)
    output_directory = context.resolve_output_directory(record, folder)
    return write_animation(context, record, motion, seconds, output_directory)


def _load_textured_fitting(context: ToolContext, fitting_id: str) -> Fitting:
    """Return the fitting, after saving default textures for the garments that had none."""
    with context.store.edit_fitting(fitting_id) as fitting:
        apply_default_textures(context, fitting)
    return fitting
