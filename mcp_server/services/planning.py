"""Settling a fitting's layer plan, and building its first outfit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import Field

from garment_core.constructions import STYLE_EDITS, ordinary
from garment_core.parameters import edited
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_scene
from mcp_server.services.textures import set_flat_color
from mcp_server.storage.artifacts import load_stored_image, replace_perception
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.design import Design
from schemas.history import Note
from schemas.outfit import UPPER_KINDS, Color, Garment, Outfit, PlannedGarment, Relation
from schemas.perception import Box
from schemas.plan import LayerPlan
from schemas.results.planning import PlanResult
from schemas.texture import TextureRoute, TextureTool
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.image_io import get_window_pixels
from vision_core.perception.user_corrections import assign_garment_boxes
from vision_core.proposal.garment_selection import complete_plan, select_garments
from vision_core.scene import Scene
from vision_core.texture.colors import estimate_masked_color

_STYLE_CHOICES = " ".join(
    f"A {kind}: {', '.join(styles)}." for kind, styles in STYLE_EDITS.items() if len(styles) > 1
)


# One item of PlanLayers' `garments`. A docstring would become part of the tool's schema.
class GarmentRequest(PlannedGarment):
    style: str | None = Field(
        None, description=f"Gives it the usual collar, closure and cloth. {_STYLE_CHOICES}"
    )
    focus: Note = Field("", description="A note for whoever reads the garment's details.")
    asymmetric: bool = Field(False, description="A top whose two sides are cut differently.")
    boxes: tuple[Box, ...] = Field(
        (), max_length=10, description="Where it shows, if the masks miss that. As for Segment."
    )
    texture: TextureTool | None = Field(None, description="By default, the local models choose.")
    artwork: tuple[Box, ...] = Field((), max_length=10, description="Round each logo.")
    color: Color | None = Field(None, description="One flat #rrggbb, in place of the photo's.")


@dataclass(frozen=True)
class PlanRequest:
    """PlanLayers' arguments. A list that is None is taken from the photo's proposed plan."""

    garments: Sequence[GarmentRequest] | None = None
    relations: Sequence[Relation] | None = None
    only: Sequence[str] | None = None  # words that select garments; the others are not recovered
    uses_default_designs: bool = False  # It ignores the photo's styles and sizes.


def plan_outfit(context: ServiceContext, fitting: Fitting, request: PlanRequest) -> PlanResult:
    """Settle the plan, and replace the fitting's outfit with first designs for it."""
    if fitting.source == "pattern":
        raise InputError("A finished pattern has no plan. Call Export next.")
    proposed_plan = None
    confidence: dict[str, float] = {}
    if fitting.has_photo:
        proposed_plan, confidence = get_scene(context, fitting).propose_plan()
    plan = _merge_with_proposal(request, proposed_plan)
    full_plan = complete_plan(plan, proposed_plan) if proposed_plan else plan
    if request.only:
        plan = select_garments(plan, request.only)

    scene = None
    if fitting.has_photo:
        _update_masks(context, fitting, request.garments or (), plan, full_plan)
        scene = get_scene(context, fitting)

    planned_names = {garment.name for garment in plan.garments}
    requests = [garment for garment in request.garments or () if garment.name in planned_names]
    if request.uses_default_designs:
        designs = _build_default_designs(plan)
    else:
        designs = _propose_designs(scene, plan, requests)
    fitting.start_outfit(_build_outfit(fitting, plan, designs))
    if scene:
        _set_initial_colors(fitting, scene)
    _apply_garment_requests(fitting, requests)

    notices = [
        f"The photo does not show the {garment.name}, so ordinary ones are assumed."
        for garment in plan.garments
        if confidence.get(garment.name) == 0
    ]
    fitting.run_log.notices += [text for text in notices if text not in fitting.run_log.notices]
    return PlanResult(plan=plan, notices=notices, next=fitting.next_action)


def _merge_with_proposal(request: PlanRequest, proposed_plan: LayerPlan | None) -> LayerPlan:
    """Return the requested plan. Proposed relations apply only between garments that it has."""
    if request.garments is not None:
        garments = tuple(
            PlannedGarment(name=garment.name, kind=garment.kind, layer=garment.layer)
            for garment in request.garments
        )
    elif proposed_plan:
        garments = proposed_plan.garments
    else:
        raise InputError("With no photo, there is no proposed plan. Give garments.")

    relations: Sequence[Relation] = ()
    if request.relations is not None:
        relations = request.relations
    elif proposed_plan:
        names = {garment.name for garment in garments}
        relations = [
            relation
            for relation in proposed_plan.relations
            if relation.garment in names and relation.other in names
        ]
    return LayerPlan(garments=garments, relations=tuple(relations))


def _update_masks(
    context: ServiceContext,
    fitting: Fitting,
    requests: Sequence[GarmentRequest],
    plan: LayerPlan,
    full_plan: LayerPlan,
) -> None:
    """Store the requests' boxes in the perception result, and `full_plan` if `plan` is partial."""
    current = get_scene(context, fitting).perception
    is_partial = len(plan.garments) < len(full_plan.garments)
    perception = replace(current, full_plan=full_plan if is_partial else None)
    if requests or perception.full_plan != current.full_plan:
        boxes = {request.name: request.boxes for request in requests}
        replace_perception(fitting, assign_garment_boxes(perception, full_plan, boxes))


def _build_default_designs(plan: LayerPlan) -> dict[str, Design]:
    """Return each garment's default design. A jacket gets that of a top, which is a T-shirt."""
    return {
        garment.name: ordinary("top" if garment.kind in UPPER_KINDS else garment.kind)
        for garment in plan.garments
    }


def _propose_designs(
    scene: Scene | None, plan: LayerPlan, requests: Sequence[GarmentRequest]
) -> dict[str, Design]:
    """Return first designs from the photo, or else the defaults of the requested styles."""
    styles = {request.name: _parse_style(request) for request in requests if request.style}
    if scene:
        designs = scene.propose_designs(plan, styles)
    else:
        designs = {
            garment.name: ordinary(garment.kind, styles.get(garment.name, ""))
            for garment in plan.garments
        }
    for request in requests:
        if request.asymmetric:
            designs[request.name] = edited(designs[request.name], {"left.enable_asym": True})
    return designs


def _parse_style(request: GarmentRequest) -> str:
    style = str(request.style).strip().casefold()
    known_styles = STYLE_EDITS.get(request.kind, {})
    if style not in known_styles:
        raise InputError(
            f"A {request.kind} cannot have the style {style[:40]!r}. "
            f"Choose from {', '.join([*known_styles, 'null'])}."
        )
    return style


def _build_outfit(fitting: Fitting, plan: LayerPlan, designs: dict[str, Design]) -> Outfit:
    garments = tuple(
        Garment(**garment.model_dump(), design=designs[garment.name]) for garment in plan.garments
    )
    return Outfit(
        garments=garments,
        relations=plan.relations,
        body=fitting.figure,
        pose=fitting.pose,
        camera=fitting.camera,
    )


def _set_initial_colors(fitting: Fitting, scene: Scene) -> None:
    """Give each visible garment its colour in the photo, for the images of steps."""
    pixels = get_window_pixels(load_stored_image(fitting), scene.perception)
    for name, mask in compute_visible_masks(scene.perception, fitting.plan).items():
        if color := estimate_masked_color(pixels, mask):
            fitting.update_garment(name, color=color)


def _apply_garment_requests(fitting: Fitting, requests: Sequence[GarmentRequest]) -> None:
    """Store each request's focus note, texture route and flat colour."""
    fitting.focus_notes = {request.name: request.focus for request in requests if request.focus}
    for request in requests:
        fitting.textures.routes[request.name] = TextureRoute(
            tool="PickColor" if request.color else request.texture,
            boxes=request.artwork,
            settled=bool(request.color),
        )
        if request.color:
            set_flat_color(fitting, request.name, request.color)
