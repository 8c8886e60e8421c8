"""The decoder's causal transformer. It runs on NumPy arrays to decode, and on tensors to train.

A sequence starts with the answers that were provided. Each later position holds the value that was
decoded last, and the next question with its answer or its mask. The output at that position is the
distribution of that question's token.
"""

from collections.abc import Callable, Mapping
from typing import Any

from garment_core.decoder.vocabulary import STEP_COUNT, TOKEN_COUNT

Array = Any  # a NumPy array or a torch tensor; this package does not import torch
# Takes a block's index, and its queries, keys and values (batch, heads, positions, HEAD_WIDTH).
AttentionFunction = Callable[[int, Array, Array, Array], Array]
HEAD_WIDTH = 32
RMS_EPSILON = 1e-6


def compute_weight_shapes(
    row_count: int, width: int, block_count: int
) -> dict[str, tuple[int, int]]:
    """Return the shape of each weight matrix, by its key in the weights file."""
    shapes = {
        "answers": (row_count, width),  # embeddings: learned, or the encoder's after projection
        "slopes": (row_count, width),  # the change of an embedding with the number's value
        "asking": (width, width),  # the projection of the next question's embedding
        "head": (width, TOKEN_COUNT),
        "priors": (row_count, TOKEN_COUNT),  # a bias on the logits, for each question and answer
    }
    for index in range(block_count):
        shapes[f"{index}.mix"] = (width, 3 * width)  # to queries, keys and values
        shapes[f"{index}.out"] = (width, width)  # from the attention heads
        shapes[f"{index}.up"] = (width, 4 * width)  # the two feed-forward layers
        shapes[f"{index}.down"] = (4 * width, width)
    return shapes


def normalize_tokens(tokens: Array) -> Array:
    """Map `tokens` linearly from [0, STEP_COUNT] to [-2, 2]."""
    return (tokens - STEP_COUNT / 2) / (STEP_COUNT / 4)


def compute_logits(
    weights: Mapping[str, Array],
    input_rows: Array,
    input_values: Array,
    question_rows: Array,
    compute_attention: AttentionFunction,
    apply_dropout: Callable[[Array], Array] = lambda activations: activations,
) -> Array:
    """Return the logits (batch, positions, TOKEN_COUNT) of each position's question.

    The three inputs have shape (batch, positions). `input_rows` are the vocabulary rows of the
    known answers, and `input_values` their normalized tokens, or 0 where there is no number.
    `question_rows` are the rows of the questions to decode, or 0 where there is none.
    """
    embeddings = weights["answers"]
    hidden = embeddings[input_rows] + weights["slopes"][input_rows] * input_values[..., None]
    hidden = hidden + embeddings[question_rows] @ weights["asking"]
    block_count = sum(name.endswith(".mix") for name in weights)
    for index in range(block_count):
        projections = _normalize_rms(hidden) @ weights[f"{index}.mix"]
        heads = compute_attention(index, *_split_heads(projections))
        merged_heads = heads.swapaxes(1, 2).reshape(hidden.shape)
        hidden = hidden + apply_dropout(merged_heads @ weights[f"{index}.out"])
        expanded = (_normalize_rms(hidden) @ weights[f"{index}.up"]).clip(0)
        hidden = hidden + apply_dropout(expanded @ weights[f"{index}.down"])
    return _normalize_rms(hidden) @ weights["head"] + weights["priors"][question_rows]


def _split_heads(projections: Array) -> Array:
    """Reshape (batch, positions, 3 * width) to (3, batch, heads, positions, HEAD_WIDTH)."""
    split = projections.reshape(*projections.shape[:2], 3, -1, HEAD_WIDTH)
    return split.swapaxes(0, 2).swapaxes(1, 2).swapaxes(2, 3)


def _normalize_rms(activations: Array) -> Array:
    mean_square = (activations * activations).mean(-1)[..., None]
    return activations * (mean_square + RMS_EPSILON) ** -0.5
