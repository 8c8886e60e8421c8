"""The decoder's vocabulary: a token for each value, and an embedding row for each answer.

A weights file stores the vocabulary that it was trained with, so parameters can be added later.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import get_args

import numpy as np

from garment_core.constructions import STYLE_EDITS
from garment_core.parameters import NOT_VISIBLE, Parameter
from schemas.base import Model, Value
from schemas.design.ask import Kind, format_value

STEP_COUNT = 100  # A number's range is quantized into this many steps.
TOKEN_COUNT = STEP_COUNT + 1
GEOMETRIC_SPACING_RATIO = (
    30  # A positive range with a larger high / low is quantized on a log scale.
)
BLANK_KEY = ""  # the key of row 0, which stands for no answer
KIND_QUESTION = "kind"
STYLE_QUESTION = "style"


def format_answer_key(name: str, answer: Value) -> str:
    return f"{name}={format_value(answer)}"


def list_answers(parameter: Parameter) -> tuple[Value, ...]:
    """Return the mask, followed by the choices or the labels of `parameter`."""
    labels = (interval.label for interval in parameter.spec.intervals)
    return (NOT_VISIBLE, *parameter.choices, *labels)


class VocabularyEntry(Model):
    """The tokens of one parameter: either its `choices`, or steps over the range `span`."""

    choices: tuple[Value, ...] = ()
    span: tuple[float, float] = (0, 0)

    @cached_property
    def token_values(self) -> np.ndarray:
        """The number that each token stands for, with shape (TOKEN_COUNT,)."""
        low, high = self.span
        if 0 < GEOMETRIC_SPACING_RATIO * low < high:
            return np.geomspace(low, high, TOKEN_COUNT).round(4)
        return np.linspace(low, high, TOKEN_COUNT).round(4)

    def to_token(self, value: Value) -> int:
        """Return the index of the choice `value`, or of the step nearest to the number `value`."""
        if self.choices:
            return self.choices.index(value)
        assert isinstance(value, float | int)
        return int(np.abs(self.token_values - value).argmin())

    def compute_allowed_tokens(self, parameter: Parameter, answer: Value) -> np.ndarray:
        """Return a mask (TOKEN_COUNT,) of the tokens that agree with `answer` and `parameter`.

        The choices or the range of `parameter` may have changed since this entry was stored.
        """
        if self.choices:
            allowed = np.zeros(TOKEN_COUNT, bool)
            allowed[: len(self.choices)] = [choice in parameter.choices for choice in self.choices]
            return allowed
        return np.array(
            [
                parameter.low <= value <= parameter.high
                and answer in (NOT_VISIBLE, parameter.to_answer(value))
                for value in self.token_values.tolist()
            ]
        )


class Vocabulary(Model):
    entries: dict[str, VocabularyEntry]  # by parameter name, in decoding order
    keys: tuple[str, ...]  # the `format_answer_key` of each embedding row

    @classmethod
    def from_parameters(cls, parameters: Iterable[Parameter]) -> Vocabulary:
        """Return the vocabulary of the kinds, the styles, and `parameters` in decoding order."""
        keys = [BLANK_KEY]
        keys += [format_answer_key(KIND_QUESTION, kind) for kind in get_args(Kind)]
        for styles in STYLE_EDITS.values():
            keys += [format_answer_key(STYLE_QUESTION, style) for style in styles]
        entries = {}
        for parameter in parameters:
            span = (0, 0) if parameter.choices else (parameter.low, parameter.high)
            entries[parameter.name] = VocabularyEntry(choices=parameter.choices, span=span)
            keys += [
                format_answer_key(parameter.name, answer) for answer in list_answers(parameter)
            ]
        return cls(entries=entries, keys=tuple(keys))

    @cached_property
    def row_indices(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.keys)}
