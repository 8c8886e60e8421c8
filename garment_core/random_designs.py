"""Random designs, for tests and benchmarks."""

import numpy as np

from garment_core.parameters import PARAMETERS, edited
from schemas.base import Value
from schemas.design import Design

# These choices deactivate many other parameters, so they often keep their defaults.
RARELY_SAMPLED_CHOICES = ("left.enable_asym", "shirt.shoulders", "shirt.strapless", "belt.style")
RARE_CHOICE_PROBABILITY = 0.5  # that such a choice is sampled
TOP_ONLY_PROBABILITY = 0.3  # Uniform choices would make a top without a bottom rare.
INTERIOR_QUANTILES = (0.1, 0.9)  # Samples outside these are at the ends of a number's range.


def sample_design(rng: np.random.Generator) -> Design:
    """Return a design that is uniform over every range, with 10% of the numbers at each end."""
    values: dict[str, Value] = {}
    quantiles = rng.random(len(PARAMETERS))
    for (name, parameter), quantile in zip(PARAMETERS.items(), quantiles, strict=True):
        if not parameter.choices:
            bounds = (parameter.low, parameter.high)
            values[name] = float(np.interp(quantile, INTERIOR_QUANTILES, bounds))
        elif name not in RARELY_SAMPLED_CHOICES or rng.random() < RARE_CHOICE_PROBABILITY:
            values[name] = parameter.choices[int(quantile * len(parameter.choices))]
    if rng.random() < TOP_ONLY_PROBABILITY:
        values["meta.bottom"] = values["meta.wb"] = None
    if values["meta.upper"] is None and values["meta.bottom"] is None:
        values["meta.upper"] = "Shirt"
    return edited(None, values)
