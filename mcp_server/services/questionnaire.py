"""The questions about a fitting's garments, and the first step that their answers give a layer."""

from collections.abc import Sequence

from garment_core.drafting import compute_layer_room
from garment_core.edits import collect_edits
from garment_core.parameters import Parameter, get_parameter_values, list_active_parameters
from garment_core.questionnaire import (
    build_glossary,
    convert_answers_to_edits,
    describe_question,
    questions,
)
from mcp_server.services.context import ServiceContext
from mcp_server.services.derived import get_fitting_mannequin
from mcp_server.services.simulation import add_step, group_edits_by_garment, to_edits
from mcp_server.storage.fitting import Fitting, FittingPhase
from schemas.base import InputError
from schemas.history import Edit, OriginKind, Step, StepOrigin
from schemas.outfit import Garment
from schemas.results.planning import Question, QuestionnaireResult


def build_questionnaire(
    fitting: Fitting, garment_name: str | None, name_prefix: str, include_inactive: bool
) -> QuestionnaireResult:
    """Return the questions whose parameter names start with `name_prefix`.

    Without `garment_name`, it covers the open layer, or every garment if no layer is open.
    """
    in_open_layer = garment_name is None and fitting.history.open_layer is not None
    garments = {}
    all_parameters: list[Parameter] = []
    for name in fitting.select_garment_names(garment_name, in_open_layer):
        garment = fitting.current_outfit[name]
        parameters = _select_parameters(garment, name_prefix, include_inactive)
        values = get_parameter_values(garment.design)
        garments[name] = {
            parameter.name: Question(
                **describe_question(parameter),
                value=values[parameter.name],
                when=parameter.spec.condition.text if include_inactive else None,
            )
            for parameter in parameters
        }
        all_parameters += parameters
    return QuestionnaireResult(
        focus={name: note for name, note in fitting.focus_notes.items() if name in garments},
        garments=garments,
        glossary=build_glossary(all_parameters),
    )


def _select_parameters(
    garment: Garment, name_prefix: str, include_inactive: bool
) -> list[Parameter]:
    parameters = list_active_parameters(garment.design)
    if include_inactive:
        is_symmetric = not garment.design.left.enable_asym
        parameters = list(dict.fromkeys(questions(garment.kind, is_symmetric) + parameters))
    prefix = name_prefix.strip().casefold()
    return [parameter for parameter in parameters if parameter.name.startswith(prefix)]


def answer_open_layer(
    context: ServiceContext, fitting: Fitting, corrections: Sequence[Edit]
) -> Step:
    """Append the open layer's first step, with `corrections` applied to its proposed answers."""
    if fitting.phase is not FittingPhase.ANSWERING:
        raise InputError(f"No layer is waiting for answers. {fitting.next_action}")
    outfit = fitting.current_outfit
    measurements = get_fitting_mannequin(fitting).measurements
    edits = []
    for name, pairs in group_edits_by_garment(fitting, corrections).items():
        answers = collect_edits(pairs)
        room = compute_layer_room(outfit, name)
        values = convert_answers_to_edits(
            outfit[name].design, outfit[name].kind, answers, measurements, room
        )
        edits += to_edits(name, values)
    return add_step(context, fitting, edits, "answered", StepOrigin(kind=OriginKind.ANSWER))
