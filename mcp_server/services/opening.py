"""Creating a fitting from a photo, a design or nothing."""

import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from garment_core.files import read_design
from garment_core.grading import regrade_outfit
from garment_core.inactive_values import describe_inactive_values
from garment_core.parameters import edited
from garment_core.pattern import Pattern
from mcp_server.services.body import (
    BodyArguments,
    BodyRequest,
    apply_body_request,
    read_body_requests,
    set_wearer,
)
from mcp_server.services.context import ServiceContext
from mcp_server.services.texture_files import import_texture_files
from mcp_server.storage.artifacts import PHOTO_FILE, save_perception, save_standalone_pattern
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.resumption import compute_marker_name, find_unfinished_fitting
from mcp_server.storage.store import EXPIRY_MARKER, Store
from schemas.body import Figure
from schemas.design.fabric import Fabric
from schemas.storage.atomic_write import write_files_atomically
from sim_core.body.tape import measurements
from sim_core.draping.pattern_validation import validate_pattern
from vision_core.perception.image_io import encode_png, open_photo


@dataclass(frozen=True)
class OpenRequest:
    """Open's arguments. At most one of the file names `photo` and `design` is set."""

    bodies: BodyArguments
    photo: str | None = None
    design: str | None = None
    fabric: str | None = None  # a preset for every garment of the design
    resume_key: str | None = None
    is_temporary: bool = False


@contextmanager
def open_or_resume_fitting(
    context: ServiceContext, store: Store, request: OpenRequest
) -> Generator[Fitting]:
    """Yield a new fitting, or the unfinished one with the same inputs and `request.resume_key`.

    A new fitting is saved when the block ends. If the block raises, nothing of it is kept.
    """
    start_time = time.perf_counter()
    body, wearer = read_body_requests(context, request.bodies, has_photo=bool(request.photo))
    source_name = request.photo or request.design
    source_path = context.resolve_input_file(source_name) if source_name else None
    marker_names = [EXPIRY_MARKER] if request.is_temporary else []
    if request.resume_key:
        resume_marker = _compute_resume_marker(request, source_path, [body, wearer])
        if unfinished := find_unfinished_fitting(store, resume_marker):
            yield unfinished
            return
        marker_names.append(resume_marker)

    with store.create_fitting_directory() as directory:
        fitting = Fitting(
            id=directory.name,
            name=source_path.name if source_path else "new outfit",
            source="design",
            figure=Figure(),
            directory=directory,
        )
        design_figure = None
        if source_path and request.photo:
            _import_photo(context, fitting, source_path)
        elif source_path:
            design_figure = _import_design(context, fitting, source_path, request.fabric)
        apply_body_request(context, fitting, body)
        if wearer:
            set_wearer(fitting, wearer)
        if design_figure and design_figure != fitting.figure:
            fitting.outfit = regrade_outfit(
                fitting.current_outfit, measurements(design_figure), measurements(fitting.figure)
            )
        fitting.run_log.set_duration("open", time.perf_counter() - start_time)
        yield fitting
        write_files_atomically({directory / name: b"" for name in marker_names})
        store.save_fitting(fitting)
    if source_path and request.photo:
        store.discard_upload(source_path)


def _compute_resume_marker(
    request: OpenRequest, source_path: Path | None, bodies: list[BodyRequest | None]
) -> str:
    """Return the marker for `request`. `bodies` include the measurements beside any mesh."""
    body_paths = [(body.mesh_path or body.smplx_path) if body else None for body in bodies]
    body_measurements = [body.measurements if body else None for body in bodies]
    options = [request.resume_key, request.fabric, request.is_temporary, body_measurements]
    return compute_marker_name([source_path, *body_paths], options)


def _import_photo(context: ServiceContext, fitting: Fitting, path: Path) -> None:
    """Store a copy of the photo at `path`, without its metadata, and its perception result."""
    photo = open_photo(path)
    context.report_progress("reading the photo (the first time, this downloads 88 MB)")
    context.start_workers()
    perception = context.perceive_photo(photo)
    fitting.attach_photo(save_perception(fitting, perception))
    write_files_atomically({fitting.directory / PHOTO_FILE: encode_png(photo)})
    if perception.person_count > 1:
        fitting.run_log.notices.append(
            f"The photo shows {perception.person_count} people. The most prominent one was taken."
        )


def _import_design(
    context: ServiceContext, fitting: Fitting, path: Path, fabric_preset: str | None
) -> Figure | None:
    """Store the outfit or pattern at `path`. Return the body that it was made for, if it says."""
    content = read_design(path)
    if isinstance(content, Pattern):
        _import_pattern(fitting, content, fabric_preset)
        return None
    outfit = content
    if fabric_preset:
        for garment in content.garments:
            design = edited(garment.design, {"fabric.preset": fabric_preset})
            outfit = outfit.replace_garment(garment.name, design=design)
    fitting.start_outfit(outfit)
    fitting.set_body(outfit.body, outfit.pose, outfit.camera)
    import_texture_files(context, fitting, path.parent)
    fitting.run_log.notices += describe_inactive_values(outfit)
    return outfit.body if "body" in outfit.model_fields_set else None


def _import_pattern(fitting: Fitting, pattern: Pattern, fabric_preset: str | None) -> None:
    validate_pattern(pattern)
    if fabric_preset:
        pattern = replace(pattern, fabric=Fabric.model_validate({"preset": fabric_preset}))
    save_standalone_pattern(fitting, pattern)
    fitting.source = "pattern"
