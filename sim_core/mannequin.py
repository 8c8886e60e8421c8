"""A body to drape on, with colliders for the rest pose, a target pose and the transition."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil

import numpy as np

from schemas.body import Figure, Measurements, Pose
from sim_core.body.model import Body
from sim_core.body.soft_tissue import SoftTissue
from sim_core.body.tape import measurements
from sim_core.solver.collider import Collider

__all__ = ["mannequin"]

# Limits on the transition from the rest pose to a target pose. Set by inspection.
MAX_STAGE_TRAVEL_M = 0.09  # of any point of the body, between consecutive colliders
MAX_STAGE_COUNT = 14
CACHED_MANNEQUIN_COUNT = 4


@dataclass(frozen=True)
class Mannequin:
    """A figure in a pose, or in the rest pose if `pose` is None.

    Bodies and colliders are built on first use. `mannequin` shares instances between callers, so
    the attributes cannot be assigned, and the points of the bodies are read-only arrays.
    """

    figure: Figure
    pose: Pose | None = None

    def __hash__(self) -> int:
        # A `Pose` holds a dict and has no hash, so only equality distinguishes poses.
        return hash(self.figure)

    @cached_property
    def rest(self) -> Body:
        return _make_read_only(Body.from_figure(self.figure))

    @cached_property
    def posed(self) -> Body:
        if self.pose is None:
            return self.rest
        return _make_read_only(self.build_posed_body(self.pose))

    @cached_property
    def measurements(self) -> Measurements:
        return measurements(self.figure)

    @cached_property
    def rest_collider(self) -> Collider:
        return self.build_collider(self.rest)

    @cached_property
    def posed_collider(self) -> Collider:
        if self.pose is None:
            return self.rest_collider
        return self.build_collider(self.posed)

    @cached_property
    def transition_colliders(self) -> tuple[Collider, ...]:
        """Colliders from the rest pose to the target pose, including both."""
        if self.pose is None:
            return self.rest_collider, self.posed_collider
        travel_m = np.linalg.norm(self.posed.points - self.rest.points, axis=1).max()
        stage_count = min(ceil(travel_m / MAX_STAGE_TRAVEL_M), MAX_STAGE_COUNT)
        intermediate_colliders = [
            self.build_collider(self.rest.apply_pose(self.pose, index / stage_count))
            for index in range(1, stage_count)
        ]
        return self.rest_collider, *intermediate_colliders, self.posed_collider

    @cached_property
    def _soft_tissue(self) -> SoftTissue:
        return SoftTissue(self.rest)

    def build_posed_body(self, pose: Pose) -> Body:
        """Return the body in `pose`, with soft tissue compressed where its parts touch."""
        return self._soft_tissue.compress_contacts(self.rest.apply_pose(pose))

    def build_collider(self, body: Body) -> Collider:
        """Return a collider for `body`, which is this figure in any pose."""
        return Collider(body.vertices, self.rest.vertices, body.faces, body.template.arm_weights)


def _make_read_only(body: Body) -> Body:
    body.points.setflags(write=False)
    return body


def mannequin(figure: Figure, pose: Pose | None = None) -> Mannequin:
    """Return a `Mannequin` that shares its bodies and colliders with recent equal requests."""
    # The copy keeps the cache valid if the caller later changes the dict of rotations.
    pose_copy = pose.model_copy(deep=True) if pose else None
    return _get_cached_mannequin(Mannequin(figure, pose_copy))


@lru_cache(maxsize=CACHED_MANNEQUIN_COUNT)
def _get_cached_mannequin(requested: Mannequin) -> Mannequin:
    """Return the cached instance that equals `requested`, or else cache `requested` itself."""
    return requested
