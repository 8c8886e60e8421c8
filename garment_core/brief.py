"""The inputs that every part is drafted from, and the record of the sizes that parts limited."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from schemas.body import Measurements
from schemas.design import Design
from schemas.design.fabric import MAX_WOVEN_STRETCH, MIN_NO_EASE_STRETCH
from schemas.metrics import AppliedLimit

__all__ = ["Brief", "Room"]

# These values were set by inspection.
MIN_HEM_LEVEL_CM = 1.5  # above the floor
MIN_REPORTED_CHANGE_CM = 0.3


class Room(NamedTuple):
    """The radial clearance in cm for the layers beneath a garment, on each half of the body."""

    upper: float = 0.0
    lower: float = 0.0


@dataclass(frozen=True)
class Brief:
    """A design and the body to draft it for. Lengths are in cm, and a level is above the floor."""

    design: Design
    body: Measurements  # enlarged by the room for inner layers
    limits: list[AppliedLimit] = field(default_factory=list)  # `limit` appends to it.
    parameter_prefix: str = ""  # "left." while the left half of an asymmetric top is drafted

    def limit(
        self,
        parameter: str,
        requested: float,
        reason: str,
        low: float = -inf,
        high: float = inf,
        *,
        quantity: str | None = None,
    ) -> float:
        """Return `requested` clamped between `low` and `high`, and record a noticeable change.

        All three are in centimetres. If the bounds conflict, `high` holds. A change is recorded
        once for each `parameter` and `reason`. `quantity` names the size in the notice, as in "the
        girth at the hem". Omit it only if `requested` is the value of `parameter` itself.
        """
        clamped = min(max(requested, low), high)
        if abs(clamped - requested) > MIN_REPORTED_CHANGE_CM:
            if self.parameter_prefix and _has_parameter(self.design.left, parameter):
                parameter = self.parameter_prefix + parameter
            is_recorded = any(
                (limit.parameter, limit.reason) == (parameter, reason) for limit in self.limits
            )
            if not is_recorded:
                self.limits.append(
                    AppliedLimit(
                        parameter=parameter,
                        asked=round(requested, 1),
                        cut=round(clamped, 1),
                        reason=reason,
                        quantity=quantity,
                    )
                )
        return clamped

    def compute_min_girth(self, body_girth: float, ease_fraction: float = 0.0) -> float:
        """Return the smallest girth of cloth that goes round `body_girth`.

        Stretch reduces it. A woven adds `ease_fraction` of the design's ease, and a knit adds none.
        """
        stretch = self.design.fabric.stretch
        woven_weight = min(
            max((MIN_NO_EASE_STRETCH - stretch) / (MIN_NO_EASE_STRETCH - MAX_WOVEN_STRETCH), 0), 1
        )
        ease = ease_fraction * woven_weight * self.design.finish.ease
        return body_girth / (1 + max(stretch - MAX_WOVEN_STRETCH, 0)) + ease

    def interpolate_body_girth(self, level: float) -> float:
        """Return the girth of the trunk at `level`. Below the hips, return that of the hips."""
        body = self.body
        bust_level = body.nape_level - body.vert_bust_line
        underbust_level = 0.6 * bust_level + 0.4 * body.waist_level
        levels = (body.hip_level, body.waist_level, underbust_level, bust_level)
        return float(np.interp(level, levels, (body.hips, body.waist, body.underbust, body.bust)))


def _has_parameter(model: object, parameter: str) -> bool:
    """Return whether `model` has the group and field that begin the dotted name `parameter`."""
    group, name, *_ = parameter.split(".")
    return hasattr(getattr(model, group, None), name)
