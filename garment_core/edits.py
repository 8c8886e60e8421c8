"""Edits from users and models. Each one takes effect, or is refused with the reason.

`parameters.edited` stores any valid value, active or not. It is for the program's own edits.
"""

from collections.abc import Collection, Iterable

from garment_core.parameter_dependencies import find_enabling_changes, is_active
from garment_core.parameters import (
    PARAMETERS,
    Parameter,
    diff_designs,
    edited,
    get_parameter,
    get_parameter_values,
    is_mask,
)
from garment_core.parts.neckline import REQUIRED_NECKLINES
from schemas.base import InputError, Value
from schemas.design import ASYMMETRY_SWITCH, LEFT_PREFIX, Design
from schemas.design.ask import ParameterValues, format_value

# Each parameter of the left half, and the one that sets both halves of a symmetric top.
_SYMMETRIC_NAMES = {
    name: name.removeprefix(LEFT_PREFIX)
    for name in PARAMETERS
    if name.startswith(LEFT_PREFIX) and name != ASYMMETRY_SWITCH
}
# The neckline that a collar style forces, by (collar style, neckline parameter).
_FORCED_NECKLINES: dict[tuple[Value, str], Value] = {
    (collar_style, name): neckline
    for collar_style, necklines in REQUIRED_NECKLINES.items()
    for name, neckline in zip(("collar.f_collar", "collar.b_collar"), necklines, strict=True)
}


def collect_edits(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """Return `pairs` by canonical parameter name. Refuse two different values for one name."""
    edits: dict[str, Value] = {}
    for key, value in pairs:
        name = get_parameter(key).name
        if name in edits and edits[name] != value:
            raise InputError(
                f"{name} is given twice, as {format_value(edits[name])[:40]} and "
                f"{format_value(value)[:40]}. Keep one."
            )
        edits[name] = value
    return edits


def apply_edits(
    design: Design | None, edits: ParameterValues, optional: Collection[str] = ()
) -> Design:
    """Return `design`, or the defaults, with the result of `resolve_edits` applied."""
    return edited(design, resolve_edits(design, edits, optional))


def resolve_edits(
    design: Design | None, edits: ParameterValues, optional: Collection[str] = ()
) -> dict[str, Value]:
    """Return `edits` and the edits that they imply, by canonical name, without masked answers.

    An edit of an inactive parameter implies the boolean switches that activate it, as
    `sleeve.length` implies `sleeve.sleeveless: false`. Raise `InputError` for an edit that would
    still have no effect, unless its name is in `optional`.
    """
    requested = {
        name: value for name, value in collect_edits(edits.items()).items() if not is_mask(value)
    }
    implied: dict[str, Value] = {}
    values = get_parameter_values(edited(design, requested))
    # The left half's edits come last, because enabling that half copies the right half's values.
    for name in sorted(requested, key=lambda name: name in _SYMMETRIC_NAMES):
        if not is_satisfied(name, values):
            implied |= _find_implied_edits(PARAMETERS[name], values, requested)
            values |= implied
    for name in requested:
        if name not in optional and not is_satisfied(name, values):
            reason = explain_inactive(PARAMETERS[name], values)
            raise InputError(
                f"{name} = {format_value(requested[name])[:40]} has no effect {reason}"
            )
    return requested | implied


def list_effective_changes(old: Design, new: Design) -> dict[str, Value]:
    """Return edits that make `old` draft like `new`, with no parameter that is inactive there."""
    edits = diff_designs(old, new)
    edits |= diff_designs(
        edited(old, edits), new
    )  # A fabric preset also resets the fabric's numbers.
    return filter_active_edits(edits, new)


def filter_active_edits(edits: ParameterValues, design: Design) -> dict[str, Value]:
    """Return those of `edits` whose parameters are active in `design`."""
    values = get_parameter_values(design)
    return {name: value for name, value in edits.items() if is_active(PARAMETERS[name], values)}


def explain_inactive(inactive: Parameter, values: ParameterValues) -> str:
    """Return the values that deactivate `inactive`, and the fix, to follow "has no effect"."""
    equivalents = [
        f"use {other.name} instead"
        for other in PARAMETERS.values()
        if other.spec.question == inactive.spec.question and is_active(other, values)
    ]
    alternative = equivalents[0] if equivalents else "leave it out"
    solutions = find_enabling_changes(inactive, values)
    if not solutions:
        return f"unless {inactive.spec.condition.text}. Change that, or {alternative}."
    blockers = " and ".join(f"{name} is {format_value(values[name])}" for name in solutions[0])
    settings = " and ".join(_describe_setting(name, solutions) for name in solutions[0])
    return f"while {blockers}. Set {settings}, or {alternative}."


def _describe_setting(name: str, solutions: list[dict[str, Value]]) -> str:
    """Return the values of `name` that work with the other changes in the first of `solutions`."""
    first = solutions[0]
    options = [other[name] for other in solutions if other | {name: first[name]} == first]
    if not PARAMETERS[name].choices:
        return f"{name} {'lower' if first[name] == PARAMETERS[name].low else 'higher'}"
    return f"{name} to {' or '.join(map(format_value, options))}"


def is_satisfied(name: str, values: ParameterValues) -> bool:
    """Return whether the value of `name` is active, or only asks for what the design has anyway.

    `shirt.openfront: false` is true of a top that cannot open, and a V neckline of notched lapels.
    """
    parameter = PARAMETERS[name]
    if is_active(parameter, values):
        return True
    if name in _SYMMETRIC_NAMES and not values[ASYMMETRY_SWITCH]:
        symmetric_name = _SYMMETRIC_NAMES[name]
        return values[name] == values[symmetric_name] and is_satisfied(symmetric_name, values)
    forced_neckline = _FORCED_NECKLINES.get((values["collar.component.style"], name))
    if forced_neckline is not None and values[name] == forced_neckline:
        return True
    return isinstance(parameter.default, bool | None) and values[name] == parameter.default


def _find_implied_edits(
    inactive: Parameter, values: ParameterValues, requested: ParameterValues
) -> dict[str, Value]:
    """Return the edits that activate `inactive`, or none if they could be against the intent.

    There must be one way to do it. That may only change boolean switches that are at their
    defaults and not in `requested`, and may not deactivate any value that was set.
    """
    solutions = find_enabling_changes(inactive, values)
    if len(solutions) != 1:
        return {}
    implied = solutions[0]
    for name in implied:
        default = PARAMETERS[name].default
        if name in requested or not isinstance(default, bool) or values[name] != default:
            return {}
    if ASYMMETRY_SWITCH in implied:  # The left half keeps what it has, except what is requested.
        implied = {
            name: values[symmetric_name]
            for name, symmetric_name in _SYMMETRIC_NAMES.items()
            if name not in requested and values[name] != values[symmetric_name]
        } | implied
    new_values = {**values, **implied}
    if not is_active(inactive, new_values):
        return {}
    for name, other in PARAMETERS.items():
        is_set = name in requested or values[name] != other.default
        if is_set and is_active(other, values) and not is_satisfied(name, new_values):
            return {}
    return {name: value for name, value in implied.items() if is_satisfied(name, new_values)}
