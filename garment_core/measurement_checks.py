"""Refusal of implausible and impossible measurements, with the likely cause of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import pi

from garment_core.body_limits import (
    compute_possible_range,
    describe_range,
    describe_references,
    describe_violation,
    find_violation,
)
from garment_core.plausibility import find_outliers, predict_measurement
from schemas.base import InputError
from schemas.body import ANGLE_NAMES, Measurements, format_measurement
from schemas.units import CM_PER_INCH

CONFIRMATION = "confirmed"
MAX_CORRECTED_Z_SCORE = 2.5  # A correction is suggested only if it gives a typical value.
GIRTH_NAMES = ("bust", "underbust", "waist", "hips", "leg_circ", "wrist")
# For each width: its typical ratio to the girth that is mistaken for it, and its definition.
WIDTH_DEFINITIONS = {
    "neck_w": (0.46, "across the back of the neck"),
    "shoulder_w": (0.35, "from one shoulder tip to the other"),
    "back_width": (0.48, "across the back, between the side seams"),
    "waist_back_width": (0.48, "across the back, between the side seams"),
    "hip_back_width": (0.52, "across the back, between the side seams"),
}


@dataclass(frozen=True)
class MeasurementEntry:
    """One measurement as a user gave it."""

    value: float  # centimetres or degrees
    has_unit: bool = True
    is_confirmed: bool = False


def check_measurements(entries: Mapping[str, MeasurementEntry], source: str) -> None:
    """Raise `InputError` unless `entries`, read from the file `source`, can be one person's.

    Lengths must be positive. A confirmed entry is subject to the geometric limits only, and is not
    used to predict the others.
    """
    values = {name: entry.value for name, entry in entries.items()}
    unconfirmed = {name: entry.value for name, entry in entries.items() if not entry.is_confirmed}
    if outliers := find_outliers(unconfirmed):
        raise InputError(f"{source}: {_describe_outliers(outliers, entries)}")
    if violation := find_violation(values):
        raise InputError(f"{source}: {describe_violation(violation, values)} Measure again.")


@lru_cache(maxsize=16)
def describe_anomaly(body: Measurements) -> str | None:
    """Return a sentence about an impossible or implausible measurement of `body`, if it has one."""
    values = body.model_dump()
    violation = find_violation(values)
    if violation:
        return describe_violation(violation, values)
    outliers = find_outliers(values)
    if not outliers:
        return None
    listed = ", ".join(f"{name} {format_measurement(name, values[name])}" for name in outliers)
    return f"These are implausible for its other measurements: {listed}."


def _describe_outliers(outliers: list[str], entries: Mapping[str, MeasurementEntry]) -> str:
    """Return the refusal for the first of `outliers`: its expected range and likely correction."""
    name, *other_outliers = outliers
    entry = entries[name]
    accepted = {other: entries[other].value for other in entries if other not in outliers}
    references = {
        other: value for other, value in accepted.items() if not entries[other].is_confirmed
    }
    min_plausible, max_plausible = predict_measurement(name, references).compute_range()
    min_possible, max_possible = compute_possible_range(name, accepted)
    is_possible = min_possible <= entry.value <= max_possible
    low, high = max(min_plausible, min_possible), min(max_plausible, max_possible)
    if low > high:  # Confirmed measurements rule out every plausible value.
        low, high, references = min_possible, max_possible, accepted
    value = format_measurement(name, entry.value)
    sentences = [
        f"{name} of {value} is {'implausible' if is_possible else 'impossible'}"
        f"{describe_references(references)}: expected {describe_range(name, low, high)}.",
        _suggest_correction(name, entry, references) or "Measure it again.",
    ]
    if is_possible:
        sentences.append(f"If {value} is correct, write '{name}: {value} {CONFIRMATION}'.")
    if other_outliers:
        sentences.append(f"Also check {', '.join(other_outliers)}.")
    return " ".join(sentences)


def _suggest_correction(
    name: str, entry: MeasurementEntry, references: Mapping[str, float]
) -> str | None:
    """Return advice for the first common mistake that explains `entry`, if there is one."""
    if name == "height" or name in ANGLE_NAMES:
        return None
    corrections: list[tuple[float, str]] = []
    if not entry.has_unit:
        units = (
            ("inches", "in", CM_PER_INCH),
            ("millimetres", "mm", 0.1),
            ("metres", "m", 100.0),
        )
        corrections += [
            (factor, f"If it is in {unit}, write '{name}: {entry.value:g} {symbol}'.")
            for unit, symbol, factor in units
        ]
    if name in GIRTH_NAMES:
        advice = f"{name} is a girth, not a width: measure all the way round."
        corrections += [(2.0, advice), (pi, advice)]
    if name in WIDTH_DEFINITIONS:
        factor, definition = WIDTH_DEFINITIONS[name]
        corrections.append((factor, f"{name} is a width, not a girth: measure {definition}."))
    prediction = predict_measurement(name, references)
    for factor, advice in corrections:
        if prediction.compute_z_score(factor * entry.value) <= MAX_CORRECTED_Z_SCORE:
            return advice
    return None
