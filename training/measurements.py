"""Fit the parameters of `garment_core.plausibility` to ANSUR II and to the 3D body model."""

import csv
import json
from math import log
from pathlib import Path

import numpy as np

from garment_core.plausibility import encode_feature
from schemas.base import InputError
from schemas.body import ANGLE_NAMES, SHAPE_COUNT, Figure, Measurements
from sim_core.body.tape import measurements

NAMES = list(Measurements.model_fields)
SURVEY_FILE_NAME = "ansur2.csv"
HOLDOUT_INTERVAL = 5  # Every fifth person is left out of the fit, for `benchmarks.measurements`.
MESH_SAMPLE_COUNT = 1000
MESH_HEIGHT_RANGE_CM = (150, 195)
RIDGE_VARIANCE = 0.02**2
# Each measurement as a weighted sum of the survey's columns.
SURVEY_COLUMNS = {
    "height": {"stature": 1.0},
    "head_l": {"stature": 1.0, "cervicaleheight": -1.0},
    "neck_w": {"neckcircumferencebase": 0.45},  # an arc behind the neck, from the girth
    "shoulder_w": {"biacromialbreadth": 0.96},
    "armscye_depth": {"acromialheight": 1.25, "axillaheight": -1.25},  # from the skin, not the bone
    "arm_length": {"sleeveoutseam": 0.97},
    "wrist": {"wristcircumference": 1.0},
    "bust": {"chestcircumference": 1.0},
    "vert_bust_line": {"cervicaleheight": 1.0, "chestheight": -1.0},
    "waist": {"waistcircumference": 0.95},  # the natural waist, from the girth at the navel
    "waist_line": {"cervicaleheight": 1.0, "tenthribheight": -1.0},
    "hips": {"buttockcircumference": 1.0},
    "hips_line": {"tenthribheight": 1.0, "buttockheight": -1.0},
    "leg_circ": {"thighcircumference": 0.97},
}
# Independent standard deviations that are added to the features, for tape error, differences of
# definition, and proportions that the survey lacks. They are chosen, not fitted.
DEFAULT_TOLERANCE = 0.06
TOLERANCES = {
    "height": 0.02,
    "arm_length": 0.05,
    "bust_line": 0.08,
    "vert_bust_line": 0.07,
    "waist_over_bust_line": 0.07,
    "waist_back_width": 0.07,
    "bust_points": 0.1,
    "bum_points": 0.13,
    "hips_line": 0.08,
    "crotch_hip_diff": 0.27,
    "shoulder_incl": 4.0,
    "hip_inclination": 5.0,
    "arm_pose_angle": 20.0,  # a pose, not a proportion
}
# Correlated standard deviations that are added too: overall size, and the length of the limbs.
SIZE_DEVIATION = 0.04
LIMB_DEVIATIONS = {"height": 0.04, "arm_length": 0.06}
HEAVY_WAIST_RATIO = 1.6  # of the heavy population's mean to the survey's, at the same height
# Further populations, as offsets to the features of the survey's mean. They are chosen too.
POPULATION_OFFSETS = {
    "slim": {
        **dict.fromkeys(("bust", "back_width", "underbust", "hips", "hip_back_width"), -0.1),
        **dict.fromkeys(("waist", "waist_back_width"), -0.07),
        "leg_circ": -0.12,
        "neck_w": -0.07,
    },
    "pregnant": {"waist": 0.25, "waist_over_bust_line": 0.1},
    "large bust": {
        "bust": 0.18,
        "bust_line": 0.15,
        "bust_points": 0.15,
        "waist_over_bust_line": 0.12,
    },
    "muscular": {
        "bust": 0.15,
        "underbust": 0.12,
        "back_width": 0.15,
        "shoulder_w": 0.1,
        "leg_circ": 0.1,
    },
    "wide hips": {"hips": 0.2, "hip_back_width": 0.2, "leg_circ": 0.2},
}


def read_survey(data_directory: Path) -> list[dict[str, float]]:
    """Return each person's measurements in `SURVEY_COLUMNS`, in centimetres."""
    path = data_directory / SURVEY_FILE_NAME
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [
                {
                    name: sum(weight * float(row[column]) for column, weight in columns.items())
                    for name, columns in SURVEY_COLUMNS.items()
                }
                for row in csv.DictReader(file)
            ]
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read ({error!r}). Give the directory of a CSV file of that name, "
            "with ANSUR II's column names in lower case and lengths in centimetres."
        ) from None


def fit_model(data_directory: Path, output_path: Path) -> None:
    """Fit the populations' means and their shared covariance, and write them as JSON."""
    people = read_survey(data_directory)
    del people[::HOLDOUT_INTERVAL]
    mean, covariance = _complete_distribution(
        _encode_features(people), _encode_features(_sample_meshes())
    )
    conditioning = [NAMES.index("height"), NAMES.index("waist")]
    heavy_shift = covariance[:, conditioning] @ np.linalg.solve(
        covariance[np.ix_(conditioning, conditioning)], [0, log(HEAVY_WAIST_RATIO)]
    )
    size = [0 if name in ANGLE_NAMES else SIZE_DEVIATION for name in NAMES]
    limbs = [LIMB_DEVIATIONS.get(name, 0) for name in NAMES]
    tolerances = np.array([TOLERANCES.get(name, DEFAULT_TOLERANCE) for name in NAMES])
    covariance += np.outer(size, size) + np.outer(limbs, limbs) + np.diag(tolerances**2)
    offsets = {
        population: np.array([offset.get(name, 0) for name in NAMES])
        for population, offset in POPULATION_OFFSETS.items()
    }
    heavy_mean = mean + heavy_shift
    means = np.array(
        [
            mean,
            heavy_mean,
            heavy_mean + offsets["wide hips"],
            *(mean + offset for offset in offsets.values()),
        ]
    )
    parameters = {
        "names": NAMES,
        "means": means.round(4).tolist(),
        "covariance": covariance.round(5).tolist(),
    }
    output_path.write_text(json.dumps(parameters) + "\n", encoding="utf-8")


def _sample_meshes() -> list[dict[str, float]]:
    """Return the measurements of `MESH_SAMPLE_COUNT` random bodies."""
    rng = np.random.default_rng(0)
    figures = (
        Figure(
            height=rng.uniform(*MESH_HEIGHT_RANGE_CM),
            shape=tuple(rng.normal(size=SHAPE_COUNT).clip(-2, 2)),
        )
        for _ in range(MESH_SAMPLE_COUNT)
    )
    return [measurements(figure).model_dump() for figure in figures]


def _encode_features(people: list[dict[str, float]]) -> np.ndarray:
    return np.array([[encode_feature(*item) for item in person.items()] for person in people])


def _complete_distribution(survey: np.ndarray, meshes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and covariance of all features in the survey's population.

    Features that `survey` lacks follow a ridge regression on those it has, fitted to `meshes`.
    """
    observed = [NAMES.index(name) for name in SURVEY_COLUMNS]
    mesh_mean = meshes.mean(axis=0)
    mesh_covariance = np.cov(meshes.T)
    regularized = mesh_covariance[np.ix_(observed, observed)] + RIDGE_VARIANCE * np.eye(
        len(observed)
    )
    slopes = np.linalg.solve(regularized, mesh_covariance[observed]).T
    slopes[observed] = np.eye(len(observed))
    residuals = meshes - meshes[:, observed] @ slopes.T
    mean = mesh_mean + slopes @ (survey.mean(axis=0) - mesh_mean[observed])
    return mean, slopes @ np.cov(survey.T) @ slopes.T + np.cov(residuals.T)
