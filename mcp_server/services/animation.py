"""Exporting the wearer's outfit in another pose, or in motion."""

from functools import partial
from pathlib import Path

from PIL import Image

from garment_core.files import read_design
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import draft_fitting_patterns, get_fitting_mannequin
from mcp_server.services.texture_files import bake_garment_textures
from mcp_server.services.wearer import regrade_for_wearer
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.body import Pose
from schemas.metrics import Quality
from schemas.outfit import Outfit
from schemas.results.export import AnimateResult, ReposeResult
from schemas.storage.manifest import OUTFIT_NAME
from schemas.storage.output_directory import add_files, write_result
from sim_core.export.contact_sheets import (
    MODEL_IMAGE_HEIGHT,
    VIEW_YAW_DEGREES,
    compose_captioned_row,
    render_turnaround,
)
from sim_core.export.gltf import to_glb
from sim_core.mannequin import mannequin
from sim_core.motion.bvh_retargeting import retarget_bvh
from sim_core.motion.export import export_animation
from sim_core.motion.procedural import MOTION_GENERATORS, TURN_SECONDS
from sim_core.wearing import drape_patterns, surfaces

REPOSED_FILE = "reposed.glb"
DEFAULT_FILE_MOTION_SECONDS = 10.0


def write_reposed_outfit(
    context: ServiceContext, fitting: Fitting, pose: Pose, quality: Quality, output_directory: Path
) -> tuple[ReposeResult, Image.Image]:
    """Drape the outfit on its wearer in `pose`, and write it. Return the result and a preview."""
    fitting = regrade_for_wearer(fitting)
    patterns = draft_fitting_patterns(fitting)
    context.report_progress("draping")
    draped = drape_patterns(
        patterns, fitting.figure, pose, quality, fitting.seed, context.map_in_workers
    )
    materials = bake_garment_textures(fitting, patterns)
    posed_surfaces = surfaces(mannequin(fitting.figure, pose).posed, draped.posed, materials)
    notices = _write_files(fitting, output_directory, {REPOSED_FILE: to_glb(posed_surfaces)})
    result = ReposeResult(
        folder=str(output_directory),
        files=[REPOSED_FILE],
        crossing_edges={name: report.crossings_in_pose for name, report in draped.reports.items()},
        notices=notices,
    )
    tiles = render_turnaround(posed_surfaces, list(VIEW_YAW_DEGREES), MODEL_IMAGE_HEIGHT)
    return result, compose_captioned_row(tiles, MODEL_IMAGE_HEIGHT)


def write_animation(
    context: ServiceContext,
    fitting: Fitting,
    motion: str,
    seconds: float | None,
    output_directory: Path,
) -> AnimateResult:
    """Simulate the outfit on its wearer along `motion`, a built-in one or a BVH file's name."""
    fitting = regrade_for_wearer(fitting)
    patterns = draft_fitting_patterns(fitting)
    rest_body = get_fitting_mannequin(fitting).rest
    context.report_progress("simulating frames")
    if generate_poses := MOTION_GENERATORS.get(motion.casefold()):
        poses = generate_poses(rest_body, seconds or TURN_SECONDS)
    else:
        path = context.resolve_input_file(motion)
        poses = retarget_bvh(path, rest_body, seconds or DEFAULT_FILE_MOTION_SECONDS)
    materials = bake_garment_textures(fitting, patterns)
    export_poses = partial(export_animation, patterns, fitting.figure, materials, fitting.seed)
    ((files, statistics),) = context.map_in_workers(export_poses, [poses])
    notices = _write_files(fitting, output_directory, files)
    return AnimateResult.model_validate(
        {"folder": str(output_directory), "files": list(files), "notices": notices, **statistics}
    )


def _write_files(fitting: Fitting, output_directory: Path, files: dict[str, bytes]) -> list[str]:
    """Add `files` to the result in `output_directory`, or archive that if it is another outfit."""
    if _holds_other_outfit(output_directory / OUTFIT_NAME, fitting.outfit):
        return write_result(output_directory, files)
    return add_files(output_directory, files)


def _holds_other_outfit(path: Path, outfit: Outfit | None) -> bool:
    """Return whether the outfit at `path` differs from `outfit` in its designs or its body."""
    try:
        stored = read_design(path) if path.is_file() else None
    except InputError:
        return False
    if not isinstance(stored, Outfit):
        return False
    if outfit is None or stored.body != outfit.body:
        return True
    stored_designs = [garment.design for garment in stored.garments]
    return stored_designs != [garment.design for garment in outfit.garments]
