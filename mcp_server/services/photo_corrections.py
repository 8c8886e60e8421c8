"""Describing what the vision models found in the photo, and applying a caller's corrections."""

from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from garment_core.parameters import list_active_parameters
from mcp_server.services.body import fit_body_to_photo, refit_views
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_full_plan, get_scene
from mcp_server.services.simulation import remeasure_open_layer
from mcp_server.storage.artifacts import load_perception, load_stored_image, replace_perception
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError, Value
from schemas.design import Design
from schemas.design.fabric import PRESET_FIELDS, Fabric
from schemas.perception import Box, Keypoint, Point, Region
from schemas.plan import LayerPlan
from schemas.results.perception import DescribeResult
from vision_core.perception.garment_masks import KIND_BY_REGION, map_regions_to_garments
from vision_core.perception.image_io import get_window_pixels
from vision_core.perception.user_corrections import override_keypoints, relabel_region
from vision_core.refinement.visualization import draw_perception_sheet

# The labels that Segment takes besides garments' names. A kind of garment that has several
# regions stands for the innermost.
REGION_BY_LABEL = {region.name.lower(): region for region in Region if region < Region.TOP} | {
    str(kind): region for region, kind in reversed(KIND_BY_REGION.items())
}
_PRESET_PARAMETERS = frozenset(f"fabric.{name}" for name in PRESET_FIELDS)


def describe_perception(context: ServiceContext, fitting: Fitting) -> DescribeResult:
    """Return the plan and the designs that the vision models propose for the photo."""
    scene = get_scene(context, fitting)
    plan, confidence = scene.propose_plan()
    designs = scene.propose_designs(plan)
    answers = {name: _list_non_default_values(design) for name, design in designs.items()}
    return DescribeResult(
        plan=plan, confidence=confidence, answers=answers, next=fitting.next_action
    )


def render_mask_sheet(
    context: ServiceContext, fitting: Fitting, proposed_plan: LayerPlan
) -> Image.Image:
    """Draw the photo, masks and pose, for the fitting's plan or else for `proposed_plan`."""
    plan = fitting.plan if fitting.outfit else proposed_plan
    return draw_perception_sheet(load_stored_image(fitting), get_scene(context, fitting), plan)


def undo_mask_correction(context: ServiceContext, fitting: Fitting) -> None:
    """Restore the masks from before the last correction. Keypoints and the plan stay."""
    if not fitting.photo or not fitting.photo.undo_perception_files:
        raise InputError("No mask has been corrected, so there is nothing to undo.")
    previous = load_perception(fitting, fitting.photo.undo_perception_files.pop())
    current = get_scene(context, fitting).perception
    replace_perception(
        fitting, replace(previous, keypoints=current.keypoints, full_plan=current.full_plan)
    )


def relabel_pixels(
    context: ServiceContext,
    fitting: Fitting,
    label: str,
    points: Sequence[Point],
    boxes: Sequence[Box],
) -> None:
    """Assign the pixels that `points` and `boxes` select to the garment or region `label`."""
    photo = fitting.require_photo()
    perception = get_scene(context, fitting).perception
    region = _resolve_region(context, fitting, label)
    pixels = get_window_pixels(load_stored_image(fitting), perception)
    photo.undo_perception_files.append(photo.perception_file)
    replace_perception(fitting, relabel_region(perception, pixels, region, points, boxes))


def correct_keypoints(
    context: ServiceContext, fitting: Fitting, keypoints: Sequence[Keypoint]
) -> None:
    """Override `keypoints` in the photo, and fit the body to the photo and every view again."""
    perception = get_scene(context, fitting).perception
    replace_perception(fitting, override_keypoints(perception, keypoints))
    fit_body_to_photo(context, fitting, fitting.figure)
    refit_views(context, fitting)
    remeasure_open_layer(context, fitting, "the pose was corrected")


def _list_non_default_values(design: Design) -> dict[str, Value]:
    """Return the active parameters that are not at their defaults, or at their fabric preset's."""
    preset_design = design.model_copy(update={"fabric": Fabric(preset=design.fabric.preset)})
    values = {}
    for parameter in list_active_parameters(design):
        if parameter.name in _PRESET_PARAMETERS:
            default = parameter.get_value(preset_design)
        else:
            default = parameter.default
        value = parameter.get_value(design)
        if value != default:
            values[parameter.name] = value
    return values


def _resolve_region(context: ServiceContext, fitting: Fitting, label: str) -> Region:
    if fitting.outfit:
        plan = get_full_plan(context, fitting)
    else:
        plan, _ = get_scene(context, fitting).propose_plan()
    regions = REGION_BY_LABEL | {
        name.casefold(): region for region, name in map_regions_to_garments(plan).items()
    }
    region = regions.get(label.strip().casefold())
    if region is None:
        raise InputError(f"shows cannot be {label[:40]!r}. Choose from {', '.join(regions)}.")
    return region
