"""The numerics of Fit: solve for the value of one parameter that gives one drafted size."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from garment_core.brief import Room
from garment_core.drafting import draft
from garment_core.parameters import Parameter, edited, list_active_parameters
from schemas.body import Measurements
from schemas.design import Design
from schemas.metrics import Channel, SizeComparison


@dataclass(frozen=True)
class SlopeEstimation:
    """How the slope of draped size over drafted size is estimated. Set by inspection."""

    prior_step: float = 2.0  # a pseudo-observation with slope 1, in percent of body height
    min_slope: float = 0.3
    max_slope: float = 2.0


SLOPE_ESTIMATION = SlopeEstimation()
ROOT_TOLERANCE = 1e-3  # in the parameter's units
MIN_EFFECT_CM = 1e-6  # A parameter that changes a size by less over its range has no effect.


def find_controlling_parameter(design: Design, channel: Channel) -> Parameter | None:
    """Return the active parameter of `design` that controls `channel`, if there is one.

    Of several, that of the lowest part controls the hem, and that of the highest part the rest.
    """
    candidates = [
        parameter
        for parameter in list_active_parameters(design)
        if parameter.spec.channel == channel
    ]
    if not candidates:
        return None
    return candidates[-1] if channel in ("bottom_edge", "hem_width") else candidates[0]


def estimate_drafted_target(
    current: SizeComparison, target: float, history: Iterable[SizeComparison | None]
) -> float:
    """Return the drafted size that should drape to `target`, in percent of body height.

    It extrapolates from `current`, with the least-squares slope of the earlier steps in `history`.
    """
    if current.ours == "unobserved":
        return target
    deltas = [
        (earlier.drafted - current.drafted, earlier.ours - current.ours)
        for earlier in history
        if earlier and earlier.ours != "unobserved"
    ]
    deltas.append((SLOPE_ESTIMATION.prior_step, SLOPE_ESTIMATION.prior_step))
    drafted_deltas, draped_deltas = np.array(deltas).T
    slope = drafted_deltas @ draped_deltas / (drafted_deltas @ drafted_deltas)
    slope = float(np.clip(slope, SLOPE_ESTIMATION.min_slope, SLOPE_ESTIMATION.max_slope))
    return current.drafted + (target - current.ours) / slope


def solve_parameter(
    design: Design,
    body: Measurements,
    room: Room,
    size_name: str,
    parameter: Parameter,
    target_cm: float,
) -> float:
    """Return the value of `parameter` for which the drafted size `size_name` is `target_cm`.

    If the target is out of reach, return the nearer end of the range. If `parameter` has no effect
    on the size, return its value in `design`.
    """

    def compute_residual(value: float) -> float:
        pattern = draft(edited(design, {parameter.name: value}), body, room)
        return pattern.sizes.get(size_name, 0) - target_cm

    low_residual = compute_residual(parameter.low)
    high_residual = compute_residual(parameter.high)
    if low_residual * high_residual < 0:
        root = brentq(compute_residual, parameter.low, parameter.high, xtol=ROOT_TOLERANCE)
        return round(float(root), 3)
    if abs(low_residual - high_residual) < MIN_EFFECT_CM:
        return parameter.get_number(design)
    return parameter.low if abs(low_residual) < abs(high_residual) else parameter.high
