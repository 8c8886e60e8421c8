"""Geometric limits that every body satisfies. Confirming a measurement does not lift them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil, floor

from schemas.body import HEIGHT_RANGE_CM, MAX_LENGTH_CM, format_measurement

ANGLE_LIMITS = {
    "shoulder_incl": (0.0, 45.0),
    "arm_pose_angle": (-45.0, 90.0),
    "hip_inclination": (-30.0, 50.0),
}
# The minimum and maximum of each length, as fractions of the height.
HEIGHT_RATIO_LIMITS = {
    "head_l": (0.07, 0.3),
    "neck_w": (0.05, 0.25),
    "shoulder_w": (0.12, 0.45),
    "armscye_depth": (0.035, 0.2),
    "arm_length": (0.1, 0.55),
    "wrist": (0.04, 0.25),
    "bust": (0.28, 2.0),
    "back_width": (0.12, 1.0),
    "bust_line": (0.07, 0.4),
    "vert_bust_line": (0.06, 0.35),
    "bust_points": (0.04, 0.35),
    "underbust": (0.25, 2.0),
    "waist": (0.18, 2.0),
    "waist_back_width": (0.08, 1.0),
    "waist_line": (0.13, 0.4),
    "waist_over_bust_line": (0.13, 0.6),
    "hips": (0.28, 2.0),
    "hip_back_width": (0.12, 1.1),
    "hips_line": (0.04, 0.28),
    "bum_points": (0.03, 0.35),
    "crotch_hip_diff": (0.01, 0.14),
    "leg_circ": (0.12, 1.1),
}
# The minimum and maximum of the first length of each pair, as fractions of the second.
PAIR_RATIO_LIMITS = {
    ("back_width", "bust"): (0.25, 0.7),
    ("waist_back_width", "waist"): (0.2, 0.75),
    ("hip_back_width", "hips"): (0.3, 0.75),
    ("underbust", "bust"): (0.35, 1.6),
    ("waist", "bust"): (0.3, 2.0),
    ("waist", "hips"): (0.3, 2.0),
    ("bust_points", "bust"): (0.04, 0.4),
    ("bum_points", "hips"): (0.03, 0.4),
    ("leg_circ", "hips"): (0.2, 0.95),
    ("neck_w", "shoulder_w"): (0.2, 0.85),
    ("armscye_depth", "waist_line"): (0.1, 0.75),
    ("vert_bust_line", "waist_line"): (0.2, 1.0),
    ("bust_line", "waist_over_bust_line"): (0.25, 1.0),
}
# Consecutive vertical distances from the crown to the crotch. The legs are the rest of the height.
VERTICAL_SEGMENTS = ("head_l", "waist_line", "hips_line", "crotch_hip_diff")
MAX_CROWN_TO_CROTCH_RATIO = 0.8
MAX_LISTED_REFERENCES = 4
CLAMP_MARGIN = 0.001  # keeps a clamped value inside its limits after rounding


@dataclass(frozen=True)
class MeasurementInterval:
    """The values that the measurements in `references` allow for the measurement `name`."""

    name: str
    low: float
    high: float
    references: tuple[str, ...] = ()


def compute_possible_range(name: str, values: Mapping[str, float]) -> tuple[float, float]:
    """Return the limits of `name`, given the other entries of `values`."""
    intervals = list(_generate_intervals(name, values))
    low = max(interval.low for interval in intervals)
    high = min(interval.high for interval in intervals)
    return low, high


def find_violation(
    values: Mapping[str, float], names: Iterable[str] | None = None
) -> MeasurementInterval | None:
    """Return an interval that `values`, any subset of the measurements, violates.

    Only `names` are tested, by default all. A violated ratio is attributed to its numerator where
    possible, such as `back_width` and not `bust`.
    """
    violations = (
        interval
        for name in (values if names is None else names)
        for interval in _generate_intervals(name, values)
        if not interval.low <= values[name] <= interval.high
    )

    def rank_interval(interval: MeasurementInterval) -> tuple[bool, bool, int]:
        is_denominator = (*interval.references, interval.name) in PAIR_RATIO_LIMITS
        return interval.low > interval.high, is_denominator, len(interval.references)

    return min(violations, key=rank_interval, default=None)


def describe_violation(interval: MeasurementInterval, values: Mapping[str, float]) -> str:
    name = interval.name
    references = {reference: values[reference] for reference in interval.references}
    return (
        f"{name} of {format_measurement(name, values[name])} is impossible"
        f"{describe_references(references)}: the limits are "
        f"{describe_range(name, interval.low, interval.high)}."
    )


def describe_references(references: Mapping[str, float]) -> str:
    """Return a phrase such as " for bust 92 cm", or "" if there are no `references`."""
    if len(references) > MAX_LISTED_REFERENCES:
        return " for the other measurements"
    phrases = (f"{name} {format_measurement(name, value)}" for name, value in references.items())
    return f" for {', '.join(phrases)}" if references else ""


def describe_range(name: str, low: float, high: float) -> str:
    """Return a phrase such as "41 to 73.5 cm", rounded inwards to one decimal."""
    return f"{ceil(10 * low) / 10:g} to {format_measurement(name, floor(10 * high) / 10)}"


def clamp_estimates(
    estimates: Mapping[str, float], provided: Mapping[str, float]
) -> dict[str, float]:
    """Return `provided` and the other `estimates`, each clamped to the limits set so far."""
    values = dict(provided)
    for name, estimate in estimates.items():
        if name not in provided:
            low, high = compute_possible_range(name, values)
            values[name] = round(min(max(estimate, low + CLAMP_MARGIN), high - CLAMP_MARGIN), 3)
    return values


def _generate_intervals(name: str, values: Mapping[str, float]) -> Iterator[MeasurementInterval]:
    """Yield every interval that constrains `name`, given the other entries of `values`."""
    if name in ANGLE_LIMITS:
        yield MeasurementInterval(name, *ANGLE_LIMITS[name])
        return
    if name == "height":
        yield MeasurementInterval(name, *HEIGHT_RANGE_CM)
        return
    height_reference = ("height",) if "height" in values else ()
    min_height, max_height = (values.get("height", bound) for bound in HEIGHT_RANGE_CM)
    min_ratio, max_ratio = HEIGHT_RATIO_LIMITS[name]
    min_length = min_ratio * min_height
    yield MeasurementInterval(
        name, min_length, min(max_ratio * max_height, MAX_LENGTH_CM), height_reference
    )
    for (numerator, denominator), (low, high) in PAIR_RATIO_LIMITS.items():
        if name == numerator and denominator in values:
            length = values[denominator]
            yield MeasurementInterval(name, low * length, high * length, (denominator,))
        elif name == denominator and numerator in values:
            length = values[numerator]
            yield MeasurementInterval(name, length / high, length / low, (numerator,))
    if name in VERTICAL_SEGMENTS:
        others = [other for other in VERTICAL_SEGMENTS if other != name]
        other_length = sum(
            values.get(other, HEIGHT_RATIO_LIMITS[other][0] * min_height) for other in others
        )
        max_length = MAX_CROWN_TO_CROTCH_RATIO * max_height - other_length
        references = (*height_reference, *(other for other in others if other in values))
        yield MeasurementInterval(name, min_length, max_length, references)
