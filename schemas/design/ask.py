"""Helpers that declare a design parameter: its question, condition, answers and effect.

`choice`, `number` and `declare_group` return pydantic fields that carry the declaration as
metadata. `garment_core.parameters` reads it back.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from pydantic import Field

from schemas.base import Model, Value
from schemas.metrics import Channel

__all__ = ["choice", "number"]

Kind = Literal["top", "jacket", "dress", "jumpsuit", "skirt", "trousers"]
ParameterValues = Mapping[str, Value]  # a design's values, by dotted parameter name
Predicate = Callable[[ParameterValues], object]  # Only the truth value of its result is used.


@dataclass(frozen=True)
class Condition:
    """When a parameter is active, as text and as a predicate.

    `kinds` are the kinds of garment that can satisfy it.
    """

    text: str
    predicate: Predicate
    kinds: frozenset[Kind] = frozenset(get_args(Kind))

    def where(self, text: str, predicate: Predicate, *kinds: Kind) -> Condition:
        """Return the conjunction of this condition and `predicate`.

        `text` describes the entire conjunction. `kinds`, if any, replace this condition's.
        """
        return Condition(
            text,
            lambda values: self.predicate(values) and predicate(values),
            frozenset(kinds) or self.kinds,
        )

    def having(self, name: str, *choices: Value) -> Condition:
        """Return this condition, restricted to designs whose parameter `name` is in `choices`."""
        text = f"{name} is {' or '.join(map(format_value, choices))}"
        return self.where(self.join_text(text), lambda values: values[name] in choices)

    def join_text(self, other_text: str) -> str:
        """Return the text of the conjunction with another condition, omitting "always"."""
        clauses = [text for text in (self.text, other_text) if text != ALWAYS.text]
        return ", and ".join(clauses) or other_text


ALWAYS = Condition("always", lambda _: True)


class LabeledInterval(NamedTuple):
    """A part of a number's range. Its `label` is an answer to the number's question."""

    label: str
    low: float
    high: float


@dataclass(frozen=True)
class ParameterSpec:
    """The declaration of a parameter. The fields after `condition` are for numbers only."""

    question: str
    condition: Condition
    intervals: tuple[LabeledInterval, ...] = ()
    effect: str = ""  # "+" or "-", then a size that `garment_core.sizes.measure_size` measures
    step: float = 0.0  # a change that is just visible; Match does not search a number without one
    channel: Channel | None = None  # the measured size that Fit controls with this number
    synonyms: tuple[tuple[str, str], ...] = ()  # other accepted text, and the label that it means


@dataclass(frozen=True)
class GroupScope:
    """One use of a group that is declared once, such as the cuff of a sleeve or of a leg."""

    condition: Condition  # is required in addition to each parameter's condition
    prefix: str  # Names in the group's conditions are first looked up under this prefix.
    substitutions: dict[str, str]  # for effects, and for questions if there is no `question_prefix`
    question_prefix: str = ""


def format_value(value: Value) -> str:
    """Return `value` as YAML and JSON write it, without quotes."""
    text = str(value)
    return {"None": "null", "True": "true", "False": "false"}.get(text, text)


def choice(default: Value, question: str, condition: Condition) -> Any:
    """Declare a categorical parameter. Its choices are those of the field's type annotation."""
    field: Any = Field(default)
    field.metadata.append(ParameterSpec(question, condition))
    return field


def declare_group(default: Model, scope: GroupScope) -> Any:
    """Declare a nested group whose parameters are adapted by `scope`."""
    field: Any = Field(default)
    field.metadata.append(scope)
    return field


def number(
    default: float,
    question: str,
    condition: Condition,
    scale: str,
    effect: str,
    step: float = 0.0,
    channel: Channel | None = None,
) -> Any:
    """Declare a numeric parameter. `ParameterSpec` describes `effect`, `step` and `channel`.

    `scale` alternates bounds and labels, like "0 short 0.4 long 1". Its ends are the range.
    A label may be followed by synonyms that are accepted but not offered, like "long|full".
    """
    intervals, synonyms = _parse_scale(scale)
    spec = ParameterSpec(question, condition, intervals, effect, step, channel, synonyms)
    field: Any = Field(float(default), ge=intervals[0].low, le=intervals[-1].high)
    field.metadata.append(spec)
    return field


def _parse_scale(scale: str) -> tuple[tuple[LabeledInterval, ...], tuple[tuple[str, str], ...]]:
    """Return the intervals of `scale`, and its (synonym, label) pairs."""
    tokens = re.split(r"\s*(-?\d+\.?\d*)\s*", scale)[1:-1]
    bounds = [float(token) for token in tokens[::2]]
    intervals = []
    synonyms = []
    for answer, low, high in zip(tokens[1::2], bounds[:-1], bounds[1:], strict=True):
        label, *label_synonyms = answer.split("|")
        intervals.append(LabeledInterval(label, low, high))
        synonyms += [(synonym, label) for synonym in label_synonyms]
    return tuple(intervals), tuple(synonyms)
