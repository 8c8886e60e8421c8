"""Values that are derived from a fitting's state: its mannequin, its patterns and its scene."""

from garment_core.drafting import draft_outfit
from garment_core.pattern import Pattern
from mcp_server.services.context import ServiceContext
from mcp_server.storage.artifacts import load_scene, load_standalone_pattern
from mcp_server.storage.fitting import Fitting
from schemas.plan import LayerPlan
from sim_core.mannequin import Mannequin, mannequin
from vision_core.scene import Scene

STANDALONE_PATTERN_NAME = "garment"  # the garment name of a pattern that has no design


def get_fitting_mannequin(fitting: Fitting) -> Mannequin:
    return mannequin(fitting.figure, fitting.pose)


def draft_fitting_patterns(fitting: Fitting) -> dict[str, Pattern]:
    """Return each garment's pattern for `fitting.figure`, from inner to outer."""
    if fitting.source == "pattern":
        return {STANDALONE_PATTERN_NAME: load_standalone_pattern(fitting)}
    return draft_outfit(fitting.current_outfit, get_fitting_mannequin(fitting).measurements)


def get_scene(context: ServiceContext, fitting: Fitting) -> Scene:
    """Return the photo's current scene, through the cache. Without a photo it raises."""
    perception_path = fitting.directory / fitting.require_photo().perception_file
    key = (perception_path, fitting.figure, fitting.pose, fitting.camera)
    return context.caches.scenes.get_or_compute(key, lambda: load_scene(fitting))


def find_scene(context: ServiceContext, fitting: Fitting) -> Scene | None:
    """Return the photo's current scene, or None if the fitting has no photo."""
    return get_scene(context, fitting) if fitting.has_photo else None


def get_full_plan(context: ServiceContext, fitting: Fitting) -> LayerPlan:
    """Return the fitting's plan, together with the photo's garments that it omits."""
    return get_scene(context, fitting).perception.expand_plan(fitting.plan)
