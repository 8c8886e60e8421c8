"""Random garments and outfits, sampled from the rules in wardrobe.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import erf, sqrt
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from garment_core.constructions import ordinary
from garment_core.parameters import PARAMETERS, edited, get_parameter_values
from schemas.base import Value
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.design.fabric import PRESET_FIELDS, PRESETS
from schemas.outfit import Garment, Relation

type Range = tuple[float, float]  # the bounds of a uniform distribution

WARDROBE_TEXT = Path(__file__).with_name("wardrobe.yaml").read_text(encoding="utf-8")
_WARDROBE = yaml.safe_load(WARDROBE_TEXT)
GARMENTS: dict[str, dict[str, Any]] = _WARDROBE["garments"]
TRAITS: dict[str, dict[str, Any]] = _WARDROBE["traits"]

LAYER_COUNT_WEIGHTS = {1: 4640, 2: 9282, 3: 721, 4: 562}  # the counts in the paper's data set
# By layer count, the positions above the innermost layer, as an entry's `worn` names them.
OUTER_POSITIONS = {1: (), 2: ("outer",), 3: ("middle", "outer"), 4: ("middle", "third", "fourth")}
# The weights, which are estimates, of what covers the legs. "whole" is a dress or a jumpsuit.
BASE_WEIGHTS = {"trousers": 45, "skirt": 25, "whole": 30}
MASCULINE_BASE_WEIGHTS = {"trousers": 96, "skirt": 2, "whole": 2}
# A garment that is loose in one of these parameters is likely to be loose in all.
EASE_PARAMETERS = (
    "shirt.width", "shirt.flare", "sleeve.connecting_width", "sleeve.drop", "sleeve.width",
    "sleeve.end_width", "pants.ease", "pants.width", "pants.flare", "pants.drop",
)  # fmt: skip
TUCKED_RULES = {"shirt.length": [1.38, 1.55], "shirt.flare": [0.95, 1.05], "hem.band": False}


@dataclass(frozen=True)
class NoiseConfig:
    """The distributions of numeric parameters. They were set by inspection."""

    # The weights of a garment's looseness and of independent noise in an ease parameter. Their
    # squares sum to one.
    shared_ease_weight: float = 0.8
    independent_ease_weight: float = 0.6
    # A normal variable with this deviation goes through the normal CDF into a rule's range. A
    # deviation of 1 would be uniform, and a lower one favors the middle.
    range_deviation: float = 0.7
    fabric_deviation: float = 0.15  # relative to the preset's value
    default_deviation: float = 0.04  # of a parameter with no rule, as a fraction of its range


NOISE_CONFIG = NoiseConfig()


@dataclass(frozen=True)
class SampledGarment:
    name: str  # of its entry in wardrobe.yaml
    kind: Kind
    style: str
    values: dict[str, Value]  # of every parameter

    @property
    def design(self) -> Design:
        return edited(None, self.values)


def choose_weighted[T](weights: Mapping[T, float], rng: np.random.Generator) -> T:
    """Return a key of `weights`, with a probability in proportion to its value."""
    cumulative_weights = np.cumsum(list(weights.values()))
    index = np.searchsorted(cumulative_weights, rng.random() * cumulative_weights[-1])
    return list(weights)[int(index)]


def sample_garment(name: str, rng: np.random.Generator, is_tucked: bool = False) -> SampledGarment:
    """Sample every parameter of the entry `name`. One with no rule varies about its default."""
    entry = GARMENTS[name]
    kind = entry["kind"]
    style = entry.get("style", "")
    looseness = rng.normal()
    rules = _sample_rules(entry, rng)
    if is_tucked:
        rules |= TUCKED_RULES
    overrides = {key: _sample_value(key, rule, looseness, rng) for key, rule in rules.items()}

    values: dict[str, Any] = dict(_get_default_values(kind, style))
    if "fabric.preset" in overrides:
        numbers = PRESETS[overrides["fabric.preset"]]
        values |= {
            f"fabric.{key}": value for key, value in zip(PRESET_FIELDS, numbers, strict=True)
        }
    noises = rng.normal(size=len(PARAMETERS))
    for parameter, noise in zip(PARAMETERS.values(), noises, strict=True):
        value = overrides.get(parameter.name, values[parameter.name])
        if not parameter.choices:
            if parameter.name.startswith("fabric."):
                value *= 1 + NOISE_CONFIG.fabric_deviation * noise
            elif parameter.name not in overrides and parameter.low < value < parameter.high:
                value += NOISE_CONFIG.default_deviation * (parameter.high - parameter.low) * noise
            value = round(float(min(max(value, parameter.low), parameter.high)), 3)
        values[parameter.name] = value
    if kind == "trousers":  # Their belt lies on the middle of the waistband.
        values["belt.level"] = round(values["pants.rise"] + values["waistband.width"] / 2, 3)
    return SampledGarment(name, kind, style, values)


def sample_outfit(
    layer_count: int, is_masculine: bool, rng: np.random.Generator
) -> tuple[list[Garment], list[Relation], dict[str, str]]:
    """Return the garments, their relations, and their styles by name. No entry is used twice."""
    base = choose_weighted(MASCULINE_BASE_WEIGHTS if is_masculine else BASE_WEIGHTS, rng)
    has_separate_top = base != "whole"
    top_position = "under" if layer_count > 1 else "alone"
    inner_positions = [base, top_position] if has_separate_top else [f"whole {top_position}"]
    names: list[str] = []
    for position in (*inner_positions, *OUTER_POSITIONS[layer_count]):
        weights = get_position_weights(position)
        unused_weights = {name: weight for name, weight in weights.items() if name not in names}
        names.append(choose_weighted(unused_weights, rng))

    relations = []
    tucked_name = None
    if has_separate_top:
        bottom_name, top_name = names[:2]
        if rng.random() < GARMENTS[top_name].get("tucked", 0):
            tucked_name = top_name
        how = "tucked_into" if tucked_name else "worn_over"
        relations.append(Relation(garment=top_name, how=how, other=bottom_name))

    samples = [sample_garment(name, rng, name == tucked_name) for name in names]
    layers = [0] * len(inner_positions) + list(range(1, layer_count))
    garments = [
        Garment(name=sample.name, kind=sample.kind, layer=layer, design=sample.design)
        for sample, layer in zip(samples, layers, strict=True)
    ]
    return garments, relations, {sample.name: sample.style for sample in samples}


def get_position_weights(position: str) -> dict[str, float]:
    """Return the weight of each entry that may be worn at `position`."""
    return {
        name: entry["worn"][position]
        for name, entry in GARMENTS.items()
        if position in entry["worn"]
    }


def _sample_rules(entry: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    """Return the rules of `entry` by parameter, overridden by those of its sampled traits."""
    rules = {key: rule for key, rule in entry.items() if "." in key}
    for trait_weights in entry.get("traits", ()):
        if trait := choose_weighted(trait_weights, rng):
            rules |= _sample_rules(TRAITS[trait], rng)
    return rules


def _sample_value(name: str, rule: Any, looseness: float, rng: np.random.Generator) -> Any:
    """Sample the parameter `name` by its `rule`: a range, weights by choice, or a constant."""
    config = NOISE_CONFIG
    if isinstance(rule, dict):
        return choose_weighted(rule, rng)
    if not isinstance(rule, list):
        return rule
    noise = rng.normal()
    if name in EASE_PARAMETERS:
        noise = config.shared_ease_weight * looseness + config.independent_ease_weight * noise
    low, high = rule
    return low + (high - low) * (1 + erf(config.range_deviation * noise / sqrt(2))) / 2


@cache
def _get_default_values(kind: Kind, style: str) -> Mapping[str, Value]:
    return get_parameter_values(ordinary(kind, style))
