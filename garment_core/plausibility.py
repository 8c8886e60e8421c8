"""A statistical model of which body measurements occur together.

The features are the logarithms of the lengths, and the angles in degrees. They are jointly normal,
with a mean anywhere between those of several populations, such as average, heavy and pregnant. Any
subset of the measurements predicts each other one. `training/measurements.py` fits the parameters.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import exp, log
from pathlib import Path

import numpy as np

from schemas.body import ANGLE_NAMES

MODEL_PATH = Path(__file__).with_name("plausibility.json")
MAX_Z_SCORE = 4.0


@dataclass(frozen=True)
class PlausibilityModel:
    """The fitted distribution of the features of the measurements in `names`."""

    names: list[str]
    means: np.ndarray  # (populations, names)
    covariance: np.ndarray  # (names, names)


@dataclass(frozen=True)
class Prediction:
    """The distribution of the feature of the measurement `name`, given some others."""

    name: str
    min_mean: float
    max_mean: float
    standard_deviation: float

    def compute_z_score(self, value: float) -> float:
        """Return the distance of `value` from the nearest mean, in standard deviations."""
        feature = encode_feature(self.name, value)
        return max(self.min_mean - feature, feature - self.max_mean, 0) / self.standard_deviation

    def compute_range(self) -> tuple[float, float]:
        """Return the lowest and the highest plausible value, in centimetres or degrees."""
        margin = MAX_Z_SCORE * self.standard_deviation
        low, high = self.min_mean - margin, self.max_mean + margin
        return (low, high) if self.name in ANGLE_NAMES else (exp(low), exp(high))


def encode_feature(name: str, value: float) -> float:
    return value if name in ANGLE_NAMES else log(value)


@cache
def load_plausibility_model() -> PlausibilityModel:
    data = json.loads(MODEL_PATH.read_bytes())
    return PlausibilityModel(data["names"], np.array(data["means"]), np.array(data["covariance"]))


def predict_measurement(name: str, values: Mapping[str, float]) -> Prediction:
    """Predict `name` from the other entries of `values`."""
    model = load_plausibility_model()
    others = [other for other in values if other != name]
    index = model.names.index(name)
    indices = [model.names.index(other) for other in others]
    features = np.array([encode_feature(other, values[other]) for other in others])
    cross_covariance = model.covariance[index, indices]
    weights = np.linalg.solve(model.covariance[np.ix_(indices, indices)], cross_covariance)
    means = model.means[:, index] + (features - model.means[:, indices]) @ weights
    variance = model.covariance[index, index] - weights @ cross_covariance
    return Prediction(name, float(means.min()), float(means.max()), float(np.sqrt(variance)))


def find_outliers(values: Mapping[str, float]) -> list[str]:
    """Return the names to remove from `values` so that the rest are plausible."""

    def compute_z_score(name: str, references: Mapping[str, float]) -> float:
        return predict_measurement(name, references).compute_z_score(values[name])

    # Values with the same wrong unit agree with each other, so each is first tested without them.
    # The test without the height keeps a wrong height from making every other value an outlier.
    height = {"height": values["height"]} if "height" in values else {}
    outliers = [
        name
        for name in values
        if name != "height"
        and min(compute_z_score(name, {}), compute_z_score(name, height)) > MAX_Z_SCORE
    ]
    while True:
        inliers = {name: value for name, value in values.items() if name not in outliers}
        z_scores = {name: compute_z_score(name, inliers) for name in inliers}
        if inliers.keys() <= {"height"} or max(z_scores.values()) <= MAX_Z_SCORE:
            return outliers
        outliers.append(max(z_scores, key=z_scores.__getitem__))
