"""A design as a flat mapping of dotted parameter names, built from the declarations.

`PARAMETERS` holds every parameter of `Design` and of the trims, in declaration order.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import reduce
from typing import Any

from pydantic import ValidationError

from garment_core.trims import TRIMS
from schemas.base import InputError, Model, Value, list_choices
from schemas.design import Design
from schemas.design.ask import Condition, GroupScope, ParameterSpec, ParameterValues, format_value
from schemas.design.fabric import PRESET_FIELDS

__all__ = ["edited"]

NOT_VISIBLE = "not visible"
NOT_APPLICABLE = "not applicable"
MASK_ANSWERS = (NOT_VISIBLE, NOT_APPLICABLE)  # answers that leave a parameter unchanged


@dataclass(frozen=True)
class Parameter:
    """A design parameter: either categorical, with `choices`, or a number with a range."""

    name: str  # such as "flare-skirt.suns"
    spec: ParameterSpec
    default: Value
    choices: tuple[Value, ...]  # empty for a number

    @property
    def low(self) -> float:
        return self.spec.intervals[0].low

    @property
    def high(self) -> float:
        return self.spec.intervals[-1].high

    @property
    def affected_size(self) -> str:
        """The size that this number changes, in the notation of `sizes.measure_size`."""
        return self.spec.effect[1:]

    def get_value(self, design: Design) -> Value:
        group, *attributes = self.name.replace("-", "_").split(".")
        node: Any = parse_trim_options(design)[group] if group in TRIMS else getattr(design, group)
        for attribute in attributes:
            node = getattr(node, attribute)
        return node

    def get_number(self, design: Design) -> float:
        value = self.get_value(design)
        assert isinstance(value, float | int)
        return value

    def normalize_answer(self, answer: Value) -> str:
        """Return `answer` as lower-case text, with a synonym replaced by its label."""
        text = str(answer).strip().casefold()
        return dict(self.spec.synonyms).get(text, text)

    def decode_answer(self, answer: Value) -> Value:
        """Return the midpoint of the interval that `answer` names, or else `answer` itself."""
        if isinstance(answer, bool) and not self.choices:
            return format_value(answer)  # Validation refuses this text, but would take True for 1.
        if isinstance(answer, str):
            label = self.normalize_answer(answer)
            for interval in self.spec.intervals:
                if interval.label.casefold() == label:
                    return round((interval.low + interval.high) / 2, 4)
        return answer

    def to_answer(self, value: Value) -> Value:
        """Return the label of the interval that contains the number `value`, or a choice as is."""
        if self.choices or not isinstance(value, float | int):
            return value
        return [label for label, low, _ in self.spec.intervals if low <= value][-1]


class _ScopedValues(dict[str, Value]):
    """A view of `values` that looks a name up under `prefix` first, and then as it is."""

    def __init__(self, values: ParameterValues, prefix: str) -> None:
        self._values = values
        self._prefix = prefix

    def __missing__(self, name: str) -> Value:
        try:
            return self._values[self._prefix + name]
        except KeyError:
            return self._values[name]


def _apply_scope(spec: ParameterSpec, scope: GroupScope) -> ParameterSpec:
    """Return `spec` with the condition, question and effect that it has within `scope`."""

    def substitute_words(text: str) -> str:
        for old, new in scope.substitutions.items():
            text = text.replace(old, new)
        return text

    def is_active_in_scope(values: ParameterValues) -> object:
        if not scope.condition.predicate(values):
            return False
        return spec.condition.predicate(_ScopedValues(values, scope.prefix))

    condition = Condition(
        scope.condition.join_text(spec.condition.text),
        is_active_in_scope,
        scope.condition.kinds & spec.condition.kinds,
    )
    if scope.question_prefix:
        question = scope.question_prefix + spec.question
    else:
        question = substitute_words(spec.question)
    effect = substitute_words(spec.effect)
    return replace(spec, question=question, condition=condition, effect=effect)


def _list_declared_parameters(model: type[Model], prefix: str) -> Iterator[Parameter]:
    """Yield the parameters of `model` and of its nested groups, with names under `prefix`."""
    for field_name, field in model.model_fields.items():
        name = prefix + (field.alias or field_name)
        if isinstance(field.annotation, type) and issubclass(field.annotation, Model):
            scopes = [item for item in field.metadata if isinstance(item, GroupScope)]
            for parameter in _list_declared_parameters(field.annotation, name + "."):
                yield replace(parameter, spec=reduce(_apply_scope, scopes, parameter.spec))
        else:
            specs = [item for item in field.metadata if isinstance(item, ParameterSpec)]
            yield Parameter(name, specs[0], field.default, list_choices(field.annotation))


_MODELS_BY_PREFIX = {"": Design} | {f"{name}.": trim.Options for name, trim in TRIMS.items()}
PARAMETERS = {
    parameter.name: parameter
    for prefix, model in _MODELS_BY_PREFIX.items()
    for parameter in _list_declared_parameters(model, prefix)
}


def is_mask(answer: Value) -> bool:
    return str(answer).strip().casefold() in MASK_ANSWERS


def get_parameter(name: str) -> Parameter:
    """Return the parameter `name`, in any letter case, or raise `InputError` with the nearest."""
    name = name.strip().casefold()
    if name not in PARAMETERS:
        # A name that is right but for its groups is nearer than any misspelling.
        suffix_matches = [
            other
            for other in PARAMETERS
            if f".{other}".endswith(f".{name}") or name.endswith(f".{other}")
        ]
        nearest = " or ".join(suffix_matches or get_close_matches(name, PARAMETERS, 1, 0))
        raise InputError(f"There is no parameter {name[:80]!r}. The nearest is {nearest}.")
    return PARAMETERS[name]


def parse_trim_options(design: Design) -> dict[str, Model]:
    """Return the validated `Options` of every trim in `design`, by trim name."""
    extra_groups = design.model_extra or {}
    for group in extra_groups.keys() - TRIMS.keys():
        first_key = next(iter(extra_groups[group]), "")
        get_parameter(f"{group}.{first_key}")  # raises an InputError that names the nearest
    return {
        name: _validate_model(trim.Options, extra_groups.get(name, {}), name)
        for name, trim in TRIMS.items()
    }


def flatten_tree(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the leaves of the nested dicts in `tree`, by dotted path after `prefix`."""
    leaves = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            leaves.update(flatten_tree(value, f"{prefix}{key}."))
        else:
            leaves[prefix + key] = value
    return leaves


def get_parameter_values(design: Design) -> dict[str, Value]:
    """Return the value of every parameter of `design`, active or not, by dotted name."""
    trims = {name: options.model_dump() for name, options in parse_trim_options(design).items()}
    return flatten_tree(design.model_dump() | trims)


def list_active_parameters(design: Design) -> list[Parameter]:
    """Return the parameters whose conditions `design` satisfies, in declaration order."""
    values = get_parameter_values(design)
    return [
        parameter for parameter in PARAMETERS.values() if parameter.spec.condition.predicate(values)
    ]


def edited(design: Design | None, edits: Mapping[str, Value]) -> Design:
    """Return a validated copy of `design`, or of the defaults if it is None, with `edits` applied.

    A number may be given as one of its labels, and masked answers are skipped. A fabric preset
    resets the fabric's numbers that `edits` omits. Inactive parameters are stored like any other;
    `garment_core.edits.apply_edits` refuses them.
    """
    tree: dict[str, Any] = design.model_dump() if design else {"meta": {}}
    new_values = {}
    for name, answer in edits.items():
        if not is_mask(answer):
            parameter = get_parameter(name)
            new_values[parameter.name] = parameter.decode_answer(answer)
    if "fabric.preset" in new_values:
        for field_name in PRESET_FIELDS:
            tree.get("fabric", {}).pop(field_name, None)
    for name, value in new_values.items():
        *groups, leaf = name.split(".")
        node = tree
        for group in groups:
            node = node.setdefault(group, {})
        node[leaf] = value
    for name, trim in TRIMS.items():
        tree[name] = _validate_model(trim.Options, tree.get(name, {}), name).model_dump()
    return _validate_model(Design, tree)


def diff_designs(old: Design, new: Design) -> dict[str, Value]:
    """Return the values of `new` that differ from those of `old`, by parameter name."""
    old_values = get_parameter_values(old)
    new_values = get_parameter_values(new)
    return {name: value for name, value in new_values.items() if value != old_values[name]}


def _validate_model[T: Model](model: type[T], tree: Mapping[str, Any], *groups: str) -> T:
    """Return `tree` as a `model`, or raise `InputError`. `groups` is the path to `tree`."""
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        detail = error.errors()[0]
    if not detail["loc"]:
        raise InputError(detail["msg"].removeprefix("Value error, ").capitalize() + ".")
    parameter = get_parameter(".".join(map(str, (*groups, *detail["loc"]))))
    raise InputError(_describe_invalid_value(parameter, str(detail["input"])[:40]))


def _describe_invalid_value(parameter: Parameter, text: str) -> str:
    if not parameter.choices:
        value_range = f"{parameter.low:g} to {parameter.high:g}"
        return f"{parameter.name} takes a number from {value_range}, not {text!r}."
    choices = [format_value(value) for value in parameter.choices]
    nearest = get_close_matches(text, choices, 1, 0)[0]
    return f"{parameter.name} takes {', '.join(choices)}; not {text!r}. The nearest is {nearest}."
