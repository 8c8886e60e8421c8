"""Exporting a fitting: its final drape, and every file of the output directory."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, cast

from garment_core.files import encode_json, read_design
from garment_core.paper.files import pattern_files
from garment_core.pattern import Pattern
from mcp_server.report.assumptions import list_assumptions
from mcp_server.report.renderer import GarmentSewing, render_report
from mcp_server.report.result_file import encode_result_file
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import draft_fitting_patterns, find_scene, get_fitting_mannequin
from mcp_server.services.dress_form import recolor_body
from mcp_server.services.export_images import (
    EXPORT_IMAGE_HEIGHT,
    FileContents,
    build_viewer_glb,
    encode_print_files,
    render_export_images,
)
from mcp_server.services.export_summary import (
    add_drape_reports,
    add_photo_ious,
    list_export_notices,
    summarize_patterns,
)
from mcp_server.services.texture_files import bake_garment_textures, get_texture_files
from mcp_server.services.textures import list_photo_textured_garments, retexture_garments
from mcp_server.services.wearer import regrade_for_wearer
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.resumption import remove_markers
from mcp_server.storage.store import REPORT_FILE
from schemas.base import InputError
from schemas.cutting_options import CuttingOptions
from schemas.metrics import Quality
from schemas.results.export import ExportResult, ExportSummary
from schemas.storage.atomic_write import write_files_atomically
from schemas.storage.manifest import OUTFIT_NAME
from schemas.storage.output_directory import write_result
from sim_core.export.contact_sheets import compose_captioned_row
from sim_core.export.gltf import to_glb
from sim_core.export.static_meshes import export_static_meshes
from sim_core.render import Surface
from sim_core.wearing import DrapedOutfit, drape_patterns, surfaces
from vision_core.perception.image_io import encode_png

ExportQuality = Literal["patterns", "preview", "final"]
_PatternOutput = tuple[FileContents, GarmentSewing]


@dataclass(frozen=True)
class _ExportInputs:
    fitting: Fitting
    wearer_fitting: Fitting  # `fitting` itself, unless it has a separate wearer
    patterns: dict[str, Pattern]  # for the wearer
    cutting: CuttingOptions
    start_time: float  # by `time.perf_counter`

    @property
    def has_separate_wearer(self) -> bool:
        return self.wearer_fitting is not self.fitting

    @cached_property
    def pictured_patterns(self) -> dict[str, Pattern]:
        """The patterns for the person in the photo, needed only beside a separate wearer."""
        return draft_fitting_patterns(self.fitting)


def write_export(
    context: ServiceContext,
    fitting: Fitting,
    output_directory: Path,
    quality: ExportQuality,
    cutting: CuttingOptions,
) -> ExportResult:
    """Write the fitting's files to `output_directory`, and a copy of any report to its own.

    Unless `quality` is "patterns", it drapes the outfit and updates the textures in `fitting`.
    """
    start_time = time.perf_counter()
    wearer_fitting = regrade_for_wearer(fitting)
    patterns = draft_fitting_patterns(wearer_fitting)
    inputs = _ExportInputs(fitting, wearer_fitting, patterns, cutting, start_time)
    if quality == "patterns":
        files, summary = _build_pattern_export(inputs)
    else:
        files, summary = _build_draped_export(context, inputs, quality)
    if fitting.outfit:
        files[OUTFIT_NAME] = _encode_outfit_file(inputs, output_directory / OUTFIT_NAME)
        files |= get_texture_files(fitting, output_directory)
    notices = list_export_notices(fitting, patterns, summary)

    context.raise_if_cancelled()
    notices += write_result(output_directory, files)
    if REPORT_FILE in files:
        write_files_atomically({fitting.directory / REPORT_FILE: files[REPORT_FILE]})
    remove_markers(fitting)
    return ExportResult(
        **dict(summary),
        notices=notices,
        estimated=wearer_fitting.figure.estimated_names,
        folder=str(output_directory),
        files=list(files),
    )


def _build_pattern_export(inputs: _ExportInputs) -> tuple[FileContents, ExportSummary]:
    """Return the files for cutting and printing, which need no drape, and their summary."""
    files, sewing = _merge_pattern_outputs(task() for task in _create_pattern_tasks(inputs))
    files |= encode_print_files(bake_garment_textures(inputs.fitting, inputs.patterns))
    return files, ExportSummary(valid=True, garments=summarize_patterns(sewing))


def _build_draped_export(
    context: ServiceContext, inputs: _ExportInputs, quality: Quality
) -> tuple[FileContents, ExportSummary]:
    """Drape and texture the outfit, and return all files but outfit.json and the texture images."""
    fitting = inputs.fitting
    context.report_progress("draping")
    on_wearer, on_pictured = _drape_on_both_bodies(context, inputs, quality)
    drape_end_time = time.perf_counter()

    retexture_garments(context, fitting, on_pictured.posed, list_photo_textured_garments(fitting))
    materials = bake_garment_textures(fitting, inputs.patterns)
    texture_end_time = time.perf_counter()

    # The workers encode the meshes and the patterns while this thread renders the images.
    context.report_progress("writing files")
    wearer = get_fitting_mannequin(inputs.wearer_fitting)
    rest_surfaces = surfaces(wearer.rest, on_wearer.rest, materials)
    wait_for_encoded_files = _start_encoding(context, inputs, rest_surfaces)

    scene = find_scene(context, fitting)
    posed_surfaces = recolor_body(scene, surfaces(wearer.posed, on_wearer.posed, materials))
    viewer_glb = build_viewer_glb(posed_surfaces, on_wearer.posed)
    if inputs.has_separate_wearer:  # The images and posed.glb show the pictured person.
        pictured_materials = bake_garment_textures(fitting, inputs.pictured_patterns)
        pictured_body = get_fitting_mannequin(fitting).posed
        posed_surfaces = surfaces(pictured_body, on_pictured.posed, pictured_materials)
        posed_surfaces = recolor_body(scene, posed_surfaces)
    rendered_files = {"posed.glb": to_glb(posed_surfaces, fitting.camera)} if fitting.pose else {}
    images = render_export_images(fitting, scene, posed_surfaces)
    rendered_files["picture.png"] = encode_png(compose_captioned_row(images, EXPORT_IMAGE_HEIGHT))
    rendered_files |= encode_print_files(materials)

    files, sewing = wait_for_encoded_files()
    files |= rendered_files

    garments = add_drape_reports(summarize_patterns(sewing), fitting, on_wearer.reports)
    if scene:
        garments = add_photo_ious(garments, scene, fitting.plan, posed_surfaces)
    summary = ExportSummary(
        valid=all(garment.valid for garment in garments.values()),
        garments=garments,
        guessed=list_assumptions(fitting, inputs.patterns, on_wearer.reports),
    )
    files[REPORT_FILE] = render_report(fitting, summary, sewing, images, viewer_glb)

    end_time = time.perf_counter()
    fitting.run_log.set_duration("export", end_time - inputs.start_time)
    fitting.run_log.set_duration("texture", texture_end_time - drape_end_time)
    fitting.run_log.set_duration("files", end_time - texture_end_time)
    files["result.json"] = encode_result_file(fitting, summary, quality)
    return files, summary


def _drape_on_both_bodies(
    context: ServiceContext, inputs: _ExportInputs, quality: Quality
) -> tuple[DrapedOutfit, DrapedOutfit]:
    """Return the outfit draped on the wearer, and on the pictured person. They may be the same."""

    def drape_on(fitting: Fitting) -> DrapedOutfit:
        is_wearer = fitting is inputs.wearer_fitting
        patterns = inputs.patterns if is_wearer else inputs.pictured_patterns
        return drape_patterns(
            patterns, fitting.figure, fitting.pose, quality, fitting.seed, context.map_in_workers
        )

    if not inputs.has_separate_wearer:
        draped = drape_on(inputs.fitting)
        return draped, draped
    with ThreadPoolExecutor() as threads:
        on_pictured, on_wearer = threads.map(drape_on, [inputs.fitting, inputs.wearer_fitting])
    for name, report in on_pictured.reports.items():  # Only the pictured person has a pose.
        update = {"crossings_in_pose": report.crossings_in_pose}
        on_wearer.reports[name] = on_wearer.reports[name].model_copy(update=update)
    return on_wearer, on_pictured


def _start_encoding(
    context: ServiceContext, inputs: _ExportInputs, rest_surfaces: list[Surface]
) -> Callable[[], tuple[FileContents, dict[str, GarmentSewing]]]:
    """Start encoding the meshes and the patterns, and return a function that waits for them.

    They are submitted together, so that a failure or a cancellation stops them all.
    """
    tasks = [partial(export_static_meshes, rest_surfaces), *_create_pattern_tasks(inputs)]
    wait_for_results = context.submit_tasks(tasks)

    def collect_files() -> tuple[FileContents, dict[str, GarmentSewing]]:
        mesh_files, *pattern_outputs = wait_for_results()
        cutting_files, sewing = _merge_pattern_outputs(cast(list[_PatternOutput], pattern_outputs))
        return cast(FileContents, mesh_files) | cutting_files, sewing

    return collect_files


def _create_pattern_tasks(inputs: _ExportInputs) -> list[Callable[[], _PatternOutput]]:
    """Return a picklable task for each garment, which renders its files for cutting."""
    figure = inputs.wearer_fitting.figure
    measurements = get_fitting_mannequin(inputs.wearer_fitting).measurements
    return [
        partial(pattern_files, inputs.cutting, figure, measurements, (name, pattern))
        for name, pattern in inputs.patterns.items()
    ]


def _merge_pattern_outputs(
    outputs: Iterable[_PatternOutput],
) -> tuple[FileContents, dict[str, GarmentSewing]]:
    """Return all garments' files, and their pieces and instructions by garment name."""
    files: FileContents = {}
    sewing = {}
    for garment_files, (piece_set, instructions) in outputs:
        files |= garment_files
        sewing[instructions.title] = (piece_set, instructions)
    return files, sewing


def _encode_outfit_file(inputs: _ExportInputs, path: Path) -> bytes:
    """Return the wearer's outfit as JSON, or the content of `path` if that means the same.

    So a file that was edited by hand keeps its formatting.
    """
    outfit = inputs.wearer_fitting.current_outfit
    for garment in inputs.fitting.current_outfit.garments:  # These were textured after regrading.
        outfit = outfit.replace_garment(garment.name, color=garment.color, texture=garment.texture)
    with suppress(InputError, OSError):
        if read_design(path) == outfit:
            return path.read_bytes()
    return encode_json(outfit.model_dump(mode="json"))
