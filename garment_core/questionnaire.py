"""The questionnaire, and the style templates that answer it.

A template gives each parameter a choice, the label of an interval, or one of `MASK_ANSWERS`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from garment_core.brief import Room
from garment_core.constructions import fit_drafted_edges
from garment_core.decoder.decoding import load_default_decoder
from garment_core.drafting import draft
from garment_core.edits import collect_edits, filter_active_edits, resolve_edits
from garment_core.parameters import (
    NOT_APPLICABLE,
    NOT_VISIBLE,
    PARAMETERS,
    Parameter,
    diff_designs,
    edited,
    get_parameter_values,
    is_mask,
    list_active_parameters,
)
from garment_core.trims import TRIMS
from schemas.base import Value
from schemas.body import Measurements
from schemas.design import ASYMMETRY_SWITCH, LEFT_PREFIX, Design, glossary
from schemas.design.ask import Kind

__all__ = ["decode", "questions", "template_of"]

# The display name and the description of each choice, including those of the trims.
GLOSSARY = glossary.GLOSSARY | {
    choice: entry
    for trim in TRIMS.values()
    for choice, entry in getattr(trim, "GLOSSARY", {}).items()
}


def questions(kind: Kind, symmetric: bool = True) -> list[Parameter]:
    """Return the parameters that can be active on a garment of `kind`.

    If `symmetric`, omit those of the left half, except the switch that enables them.
    """
    parameters = []
    for name, parameter in PARAMETERS.items():
        is_left_half = name.startswith(LEFT_PREFIX) and name != ASYMMETRY_SWITCH
        if kind in parameter.spec.condition.kinds and not (symmetric and is_left_half):
            parameters.append(parameter)
    return parameters


def describe_question(parameter: Parameter) -> dict[str, Any]:
    """Return the question of `parameter`, and its answers: choices, or intervals by label."""
    intervals = {label: [low, high] for label, low, high in parameter.spec.intervals}
    return {"question": parameter.spec.question, "answers": list(parameter.choices) or intervals}


def build_glossary(parameters: Iterable[Parameter]) -> dict[str, str]:
    """Return the display name and description of each textual choice of `parameters`."""
    return {
        choice: ". ".join(GLOSSARY[choice])
        for parameter in parameters
        for choice in parameter.choices
        if isinstance(choice, str)
    }


def template_of(design: Design) -> dict[str, Value]:
    """Return the template of `design`, in which each inactive parameter is "not applicable"."""
    values = get_parameter_values(design)
    answers = {
        parameter.name: parameter.to_answer(values[parameter.name])
        for parameter in list_active_parameters(design)
    }
    return dict.fromkeys(PARAMETERS, NOT_APPLICABLE) | answers


def convert_answers_to_edits(
    design: Design, kind: Kind, answers: Mapping[str, Value], body: Measurements, room: Room
) -> dict[str, Value]:
    """Return the edits that make `design` agree with `answers`, and keep its measured sizes.

    A change of cut keeps the top edge and the hem. A number that already lies in the interval of
    its answer is unchanged. The decoder chooses a value within any other interval, and sizes the
    parts that `answers` add.
    """
    resolved = _resolve_answers(design, answers)
    choice_edits = {name: value for name, value in resolved.items() if PARAMETERS[name].choices}
    restyled = edited(design, choice_edits)

    new_names = [name for name in _list_new_numbers(design, restyled) if name not in resolved]
    resized = _decode_numbers(restyled, kind, dict.fromkeys(new_names, NOT_VISIBLE))
    if restyled.meta != design.meta:
        resized = fit_drafted_edges(resized, body, room, draft(design, body, room).sizes)

    number_answers = {
        name: answer
        for name, answer in resolved.items()
        if name not in choice_edits and not _is_current_answer(PARAMETERS[name], answer, resized)
    }
    decoded = _decode_numbers(resized, kind, number_answers)
    number_edits = {name: PARAMETERS[name].get_value(decoded) for name in number_answers}

    edits = choice_edits | diff_designs(restyled, resized) | number_edits
    return filter_active_edits(edits, edited(design, edits))


def _list_new_numbers(old: Design, new: Design) -> list[str]:
    """Return the names of the numbers that are active only in `new`, and at their defaults."""
    old_names = {parameter.name for parameter in list_active_parameters(old)}
    return [
        parameter.name
        for parameter in list_active_parameters(new)
        if not parameter.choices
        and parameter.name not in old_names
        and parameter.get_value(new) == parameter.default
    ]


def _resolve_answers(design: Design, answers: Mapping[str, Value]) -> dict[str, Value]:
    """Return `answers` as `resolve_edits` does, but allow inactive ones that correct nothing.

    Those are the answers that repeat the value or label in `design`, and all those of a whole
    questionnaire: one with at least as many answers as `design` has active parameters.
    """
    answers = collect_edits(answers.items())
    if len(answers) >= len(list_active_parameters(design)):
        unmasked = {name: value for name, value in answers.items() if not is_mask(value)}
        return filter_active_edits(unmasked, edited(design, unmasked))
    repeated = {
        name
        for name, answer in answers.items()
        if answer == PARAMETERS[name].get_value(design)
        or _is_current_answer(PARAMETERS[name], answer, design)
    }
    return resolve_edits(design, answers, optional=repeated)


def _decode_numbers(design: Design, kind: Kind, answers: Mapping[str, Value]) -> Design:
    """Return `design` with the numbers in `answers` decoded, given all its other values."""
    if not answers:
        return design
    template = {
        parameter.name: parameter.get_value(design) for parameter in list_active_parameters(design)
    }
    decoded = decode({**template, **answers}, kind)
    return edited(design, {name: PARAMETERS[name].get_value(decoded) for name in answers})


def _is_current_answer(parameter: Parameter, answer: Value, design: Design) -> bool:
    """Return whether `answer` is the choice, or the label of the number, that `design` has."""
    current_answer = parameter.to_answer(parameter.get_value(design))
    return parameter.normalize_answer(answer) == parameter.normalize_answer(current_answer)


def decode(template: Mapping[str, Value], kind: Kind, style: str = "") -> Design:
    """Return the likeliest design that agrees with `template`, predicting what that omits."""
    return load_default_decoder()(template, kind, style)
