"""Autoregressive decoding of a style template into a design, one parameter at a time."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from garment_core.constructions import ordinary
from garment_core.decoder import network
from garment_core.decoder.vocabulary import (
    KIND_QUESTION,
    STYLE_QUESTION,
    Vocabulary,
    VocabularyEntry,
    format_answer_key,
)
from garment_core.parameters import (
    NOT_VISIBLE,
    PARAMETERS,
    edited,
    get_parameter,
    get_parameter_values,
    is_mask,
)
from schemas.base import Value
from schemas.design import Design
from schemas.design.ask import Kind

__all__ = ["midpoints"]

DECODER_WEIGHTS_PATH = Path(__file__).with_name("decoder.safetensors")
# Takes a template, a kind and a style.
DecodeFunction = Callable[[Mapping[str, Value], Kind, str], Design]


def midpoints(template: Mapping[str, Value], kind: Kind, style: str = "") -> Design:
    """Decode `template` without the network: each label becomes the midpoint of its interval.

    A masked or absent answer keeps its value in `ordinary(kind, style)`.
    """
    return edited(ordinary(kind, style), template)


class Decoder:
    """The trained network and the vocabulary in the safetensors file at `path`."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self._vocabulary = Vocabulary.model_validate_json(file.metadata()["vocabulary"])
            names = file.keys()
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in names}

    def __call__(self, template: Mapping[str, Value], kind: Kind, style: str = "") -> Design:
        """Return the likeliest design of `kind` and `style` that agrees with `template`.

        Choices and explicit numbers are kept, a label gets a number within its interval, and a
        masked or absent answer is predicted. A parameter or an answer that the vocabulary lacks
        keeps the value that `midpoints` gives it.
        """
        initial_design = midpoints(template, kind, style)
        values = get_parameter_values(initial_design)
        provided = {
            get_parameter(name).name: value
            for name, value in template.items()
            if not is_mask(value)
        }
        answers = {name: PARAMETERS[name].to_answer(values[name]) for name in provided}
        row_indices = self._vocabulary.row_indices
        key_value_cache = KeyValueCache()
        # The positions that the network has not read yet: the prompt, then each decoded value.
        input_rows = self._encode_prompt(answers, kind, style)
        input_values = [0.0] * len(input_rows)
        decoded: dict[str, Value] = {}
        for name, entry in self._vocabulary.entries.items():
            parameter = PARAMETERS.get(name)
            if parameter is None or (parameter.choices and name in provided):
                continue
            if not parameter.spec.condition.predicate(values):
                continue
            answer = answers.get(name, NOT_VISIBLE)
            question_row = row_indices.get(format_answer_key(name, answer))
            if question_row is None:
                continue
            allowed_tokens = entry.compute_allowed_tokens(parameter, answer)
            if not allowed_tokens.any():
                continue
            logits = self._compute_next_logits(
                input_rows, input_values, question_row, key_value_cache
            )
            # An explicit number is kept, but passes through the network as context for the rest.
            is_explicit = (
                name in provided and parameter.decode_answer(provided[name]) == provided[name]
            )
            if entry.choices or not is_explicit:
                decoded[name] = values[name] = _select_value(entry, logits, allowed_tokens)
            answer_key = format_answer_key(name, parameter.to_answer(values[name]))
            input_rows = [row_indices.get(answer_key, 0)]
            if entry.choices:
                input_values = [0.0]
            else:
                input_values = [network.normalize_tokens(entry.to_token(values[name]))]
        return edited(initial_design, decoded)

    def _encode_prompt(self, answers: Mapping[str, Value], kind: Kind, style: str) -> list[int]:
        """Return the rows of `kind`, `style` and `answers`, except those not in the vocabulary."""
        keys = [format_answer_key(KIND_QUESTION, kind), format_answer_key(STYLE_QUESTION, style)]
        for name in self._vocabulary.entries:
            if name in answers:
                keys.append(format_answer_key(name, answers[name]))
        row_indices = self._vocabulary.row_indices
        return [row_indices[key] for key in keys if key in row_indices]

    def _compute_next_logits(
        self,
        input_rows: list[int],
        input_values: list[float],
        question_row: int,
        key_value_cache: KeyValueCache,
    ) -> np.ndarray:
        """Append the inputs to `key_value_cache`, and return the logits of `question_row`."""
        question_rows = [0] * (len(input_rows) - 1) + [question_row]
        logits = network.compute_logits(
            self._weights,
            np.array([input_rows]),
            np.array([input_values], np.float32),
            np.array([question_rows]),
            key_value_cache.compute_attention,
        )
        return logits[0, -1]


def _select_value(entry: VocabularyEntry, logits: np.ndarray, allowed_tokens: np.ndarray) -> Value:
    """Return the likeliest choice, or the median number, among `allowed_tokens`.

    The median is the estimate with the least expected absolute error.
    """
    shifted_logits = logits - logits[allowed_tokens].max()
    likelihoods = np.exp(shifted_logits, where=allowed_tokens, out=np.zeros_like(logits))
    if entry.choices:
        return entry.choices[likelihoods.argmax()]
    median_token = np.searchsorted(likelihoods.cumsum(), likelihoods.sum() / 2)
    return float(entry.token_values[median_token])


class KeyValueCache:
    """The attention keys and values of the positions that were read so far, for each block."""

    def __init__(self) -> None:
        self._keys_and_values: dict[int, np.ndarray] = {}

    def compute_attention(
        self, block_index: int, queries: np.ndarray, new_keys: np.ndarray, new_values: np.ndarray
    ) -> np.ndarray:
        """Cache the new positions, and return their causal attention over all cached positions.

        The arguments and the result have shape (batch, heads, new positions, HEAD_WIDTH).
        """
        new_entries = np.stack([new_keys, new_values])
        old_entries = self._keys_and_values.get(block_index, new_entries[..., :0, :])
        self._keys_and_values[block_index] = np.concatenate([old_entries, new_entries], axis=-2)
        keys, values = self._keys_and_values[block_index]
        query_count, key_count = queries.shape[-2], keys.shape[-2]
        scores = queries @ keys.mT / network.HEAD_WIDTH**0.5
        causal_mask = np.tri(query_count, key_count, key_count - query_count, bool)
        scores[..., ~causal_mask] = -np.inf
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        return weights @ values / weights.sum(-1, keepdims=True)


@cache
def load_default_decoder() -> Decoder:
    return Decoder(DECODER_WEIGHTS_PATH)
