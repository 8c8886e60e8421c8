"""The decoder's training examples: sampled garments, as sequences of tokens."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256

import numpy as np
from tqdm import trange

from garment_core.decoder.vocabulary import (
    KIND_QUESTION,
    STYLE_QUESTION,
    Vocabulary,
    format_answer_key,
)
from garment_core.parameter_dependencies import RecordingValues, is_active
from garment_core.parameters import NOT_VISIBLE, PARAMETERS, Parameter, get_parameter_values
from garment_core.random_designs import sample_design
from training.dataset import outfit_sampler
from training.dataset.outfit_sampler import SampledGarment

# Random streams of garments. They are independent, so held-out garments are not trained on.
TRAINING_STREAM = 0
HELD_OUT_STREAM = 1
NO_TOKEN = -1  # the input token at a position that holds no decoded number
IGNORED_TARGET = -100  # the target at a position that is not scored
TRACED_DESIGN_COUNT = 300  # random designs on which the dependencies of conditions are recorded
MIN_COUNT_FOR_PROGRESS_BAR = 10_000


@dataclass(frozen=True)
class ExampleSampling:
    """How garments and their masks are sampled. Set by inspection."""

    frequency_exponent: float = 0.7  # on a garment's frequency in outfits; under 1 favors rare ones
    skirt_weight_ratio: float = 2  # to the commonest garment, as one entry covers every skirt
    random_answer_probability: float = 0.15  # in training, so that every answer occurs
    mask_rate_exponent: float = 1.3  # on a uniform sample, to give an example's masked fraction


EXAMPLE_SAMPLING = ExampleSampling()


def generate_garments(
    seed: int, stream: int, count: int, random_answer_probability: float = 0.0
) -> Iterator[SampledGarment]:
    """Yield `count` garments from the wardrobe, each about as often as it occurs in outfits.

    With `random_answer_probability`, a garment has one parameter resampled uniformly. That repeats
    with the same probability.
    """
    weights = {
        name: sum(entry["worn"].values()) ** EXAMPLE_SAMPLING.frequency_exponent
        for name, entry in outfit_sampler.GARMENTS.items()
    }
    weights["skirt"] = EXAMPLE_SAMPLING.skirt_weight_ratio * max(weights.values())
    for index in trange(count, desc="programs", disable=count < MIN_COUNT_FOR_PROGRESS_BAR):
        rng = np.random.default_rng([seed, stream, index, 1])
        name = outfit_sampler.choose_weighted(weights, rng)
        is_tucked = rng.random() < outfit_sampler.GARMENTS[name].get("tucked", 0)
        garment = outfit_sampler.sample_garment(name, rng, is_tucked)
        while rng.random() < random_answer_probability:
            garment = _resample_one_parameter(garment, rng)
        yield garment


def _resample_one_parameter(garment: SampledGarment, rng: np.random.Generator) -> SampledGarment:
    """Return `garment` with a uniform random value for one active parameter outside `meta`."""
    candidates = [
        parameter
        for parameter in list_active_in_order(garment)
        if not parameter.name.startswith("meta.")
    ]
    parameter = candidates[rng.integers(len(candidates))]
    if parameter.choices:
        value = parameter.choices[rng.integers(len(parameter.choices))]
    else:
        value = rng.uniform(parameter.low, parameter.high)
    return replace(garment, values=garment.values | {parameter.name: value})


def list_active_in_order(garment: SampledGarment) -> list[Parameter]:
    """Return the active parameters of `garment`, in decoding order."""
    return [
        parameter for parameter in compute_decoding_order() if is_active(parameter, garment.values)
    ]


@cache
def compute_decoding_order() -> tuple[Parameter, ...]:
    """Return the choices and then the numbers, each after those that its condition reads."""
    dependencies = _record_dependencies()

    @cache
    def compute_depth(name: str) -> int:
        return 1 + max(map(compute_depth, dependencies[name] - {name}), default=0)

    def rank_parameter(parameter: Parameter) -> tuple[bool, int]:
        return not parameter.choices, compute_depth(parameter.name)

    return tuple(sorted(PARAMETERS.values(), key=rank_parameter))


def _record_dependencies() -> dict[str, set[str]]:
    """Return the names that each parameter's condition reads on random designs."""
    dependencies: dict[str, set[str]] = defaultdict(set)
    rng = np.random.default_rng(0)
    for _ in range(TRACED_DESIGN_COUNT):
        values = RecordingValues(get_parameter_values(sample_design(rng)))
        for name, parameter in PARAMETERS.items():
            values.read_names.clear()
            is_active(parameter, values)
            dependencies[name].update(values.read_names)
    return dependencies


def tokenize_garment(garment: SampledGarment, vocabulary: Vocabulary) -> np.ndarray:
    """Return an array (questions, 3) of each answer's row, its mask's row and its token.

    The questions are the kind, the style if there is one, and the active parameters. The kind and
    the style have 0 as their mask's row and their token.
    """
    row_indices = vocabulary.row_indices
    example = [(row_indices[format_answer_key(KIND_QUESTION, garment.kind)], 0, 0)]
    if garment.style:
        example.append((row_indices[format_answer_key(STYLE_QUESTION, garment.style)], 0, 0))
    for parameter in list_active_in_order(garment):
        value = garment.values[parameter.name]
        entry = vocabulary.entries[parameter.name]
        token = entry.to_token(value)
        if not entry.choices:  # Quantization can move a number into the next interval.
            value = float(entry.token_values[token])
        answer_row = row_indices[format_answer_key(parameter.name, parameter.to_answer(value))]
        mask_row = row_indices[format_answer_key(parameter.name, NOT_VISIBLE)]
        example.append((answer_row, mask_row, token))
    return np.array(example, np.int16)


def build_masked_sequence(
    example: np.ndarray, is_number_row: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Mask random answers of `example`, from `tokenize_garment`, and lay it out for the network.

    `is_number_row` (vocabulary rows,) marks the answers of numeric parameters. Return an array
    (4, positions) of the input rows, the input tokens, the question rows and the target tokens.
    The unmasked answers come first. The last of them shares a position with the first question.
    """
    answer_rows, mask_rows, tokens = example.T
    samples = rng.random(len(example))
    is_masked = samples < rng.random() ** EXAMPLE_SAMPLING.mask_rate_exponent
    is_masked[0] = False  # The kind is always known.
    is_number = is_number_row[answer_rows]
    # An unmasked number is decoded too, within its label. A masked style is only omitted.
    is_decoded = (is_masked & (mask_rows > 0)) | is_number
    prompt_rows = answer_rows[~is_masked]
    # Each decoded value but the last is the input of the next position.
    fed_back = np.flatnonzero(is_decoded)[:-1]
    padding_length = len(prompt_rows) - 1
    input_rows = np.r_[prompt_rows, answer_rows[fed_back]]
    input_tokens = np.r_[
        np.full(len(prompt_rows), NO_TOKEN), np.where(is_number, tokens, NO_TOKEN)[fed_back]
    ]
    question_rows = np.r_[
        np.zeros(padding_length, int), np.where(is_masked, mask_rows, answer_rows)[is_decoded]
    ]
    targets = np.r_[np.full(padding_length, IGNORED_TARGET), tokens[is_decoded]]
    return np.stack([input_rows, input_tokens, question_rows, targets])


def compute_fingerprint(vocabulary: Vocabulary) -> str:
    """Return a short hash of `vocabulary` and the wardrobe, which keys the cached examples."""
    text = vocabulary.model_dump_json() + outfit_sampler.WARDROBE_TEXT
    return sha256(text.encode()).hexdigest()[:8]
