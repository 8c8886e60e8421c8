"""Searching for the edits that make the open layer's drapes cover their masks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from garment_core.edits import list_effective_changes
from garment_core.parameters import get_parameter
from mcp_server.services.auxiliary_views import list_views_with_garment
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_scene
from mcp_server.services.simulation import apply_edits_to_outfit, expand_edits, to_edits
from mcp_server.storage.fitting import Fitting
from schemas.history import Edit
from schemas.results.editing import MatchedGarment, MatchToolResult
from sim_core.optimization.silhouette_matching import MatchResult


def match_open_layer(
    context: ServiceContext,
    fitting: Fitting,
    garment_name: str | None,
    evaluation_count: int,
    initial_edits: Sequence[Edit],
) -> MatchToolResult:
    """Search the named garment, or each of the open layer, with `evaluation_count` trial drapes.

    The search starts from `initial_edits` and keeps them. The result's edits include them, and
    are relative to the current outfit, which is not changed.
    """
    scene = get_scene(context, fitting)
    names = fitting.select_garment_names(garment_name, in_open_layer=True)
    initial_outfit = apply_edits_to_outfit(fitting, initial_edits)
    expanded_edits = expand_edits(fitting, initial_edits)
    context.report_progress("trying drapes")

    def match_garment(name: str) -> MatchResult:
        return scene.match_garment(
            fitting.plan,
            initial_outfit,
            name,
            evaluation_count,
            context.map_in_workers,
            _list_fixed_parameters(fitting, name, expanded_edits),
            list_views_with_garment(context, fitting, name).values(),
        )

    # With a thread for each garment, one search's trials use the workers that another leaves idle.
    with ThreadPoolExecutor() as threads:
        results = dict(zip(names, threads.map(match_garment, names), strict=True))

    edits = []
    for name in fitting.open_garment_names:
        design = results[name].design if name in results else initial_outfit[name].design
        edits += to_edits(name, list_effective_changes(fitting.current_outfit[name].design, design))
    garments = {
        name: MatchedGarment(
            overlap_before=result.initial_iou,
            overlap=result.final_iou,
            evaluations=result.evaluation_count,
        )
        for name, result in results.items()
    }
    return MatchToolResult(edits=edits, garments=garments)


def _list_fixed_parameters(fitting: Fitting, garment_name: str, edits: Sequence[Edit]) -> list[str]:
    """Return the garment's parameters that the search must keep.

    They are the choices, but not the numbers, of the layer's first step, and all that `edits` sets.
    """
    steps = fitting.history.open_layer_steps
    answers = steps[0].edits if steps else ()
    choices = [edit for edit in answers if get_parameter(edit.parameter).choices]
    return [
        get_parameter(edit.parameter).name
        for edit in (*choices, *edits)
        if edit.garment.casefold() == garment_name.casefold()
    ]
