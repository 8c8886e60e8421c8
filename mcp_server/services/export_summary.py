"""What an export reports about each garment."""

from collections.abc import Mapping, Sequence

from garment_core.pattern import Pattern
from garment_core.sewing.cutting_layout import compute_fabric_length_m
from mcp_server.report.renderer import GarmentSewing
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.notices import list_notices
from schemas.metrics import DrapeReport
from schemas.outfit import to_file_name
from schemas.plan import LayerPlan
from schemas.results.export import (
    DrapedGarmentSummary,
    ExportSummary,
    GarmentSummary,
    PhotoGarmentSummary,
)
from sim_core.render import Surface, render_label_map
from vision_core.scene import Scene


def summarize_patterns(sewing: Mapping[str, GarmentSewing]) -> dict[str, GarmentSummary]:
    return {
        name: GarmentSummary(
            pattern=f"patterns/{to_file_name(name)}.pdf",
            pieces=len(piece_set.pieces),
            cloth_metres=compute_fabric_length_m(instructions.cutting_layouts),
            finished_measurements_cm=instructions.finished_measurements_cm,
            limited=[str(limit) for limit in piece_set.pattern.limits],
        )
        for name, (piece_set, instructions) in sewing.items()
    }


def add_drape_reports(
    garments: Mapping[str, GarmentSummary], fitting: Fitting, reports: Mapping[str, DrapeReport]
) -> dict[str, DrapedGarmentSummary]:
    """Return `garments`, each extended with its report in `reports` and its texture tool."""
    return {
        name: DrapedGarmentSummary(
            **dict(garment),
            **dict(reports[name]),
            texture=fitting.textures.applied_tools.get(name),
            valid=not reports[name].faults,
            faults=reports[name].faults,
        )
        for name, garment in garments.items()
    }


def add_photo_ious(
    garments: Mapping[str, DrapedGarmentSummary],
    scene: Scene,
    plan: LayerPlan,
    surfaces: Sequence[Surface],
) -> dict[str, PhotoGarmentSummary]:
    """Return `garments`, each extended with the IoU of its surface and its mask in `scene`.

    `surfaces` holds the posed body, and then the garments in the order of `garments`.
    """
    label_map = render_label_map(surfaces, scene.measurer.view)
    targets = scene.build_targets(plan)
    return {
        name: PhotoGarmentSummary(
            **dict(garment), overlap=targets[name].compute_iou(label_map == label)
        )
        for label, (name, garment) in enumerate(garments.items(), start=1)
    }


def list_export_notices(
    fitting: Fitting, patterns: Mapping[str, Pattern], summary: ExportSummary
) -> list[str]:
    """Return the fitting's notices, and then those on each garment's size and limited values."""
    notices = list_notices(fitting)
    for name, pattern in patterns.items():
        garment = summary.garments[name]
        if isinstance(garment, DrapedGarmentSummary) and garment.too_small:
            notices.append(f"{name} is too small for the body at {garment.too_small}.")
        if fitting.source == "design":  # Someone chose these values, and expects them.
            notices += [f"{name}: {limit}" for limit in pattern.limits]
    return notices
