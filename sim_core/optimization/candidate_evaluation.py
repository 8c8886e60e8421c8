"""Simulation of a candidate design on a posed body, and its mask from the photo's camera."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from garment_core.brief import Room
from garment_core.drafting import draft
from schemas.body import Figure, Pose
from schemas.design import Design
from schemas.outfit import Kind
from sim_core.camera import View
from sim_core.drape import move_to_pose, restart, simulate_rest_drape
from sim_core.draping.validation import validate_drape
from sim_core.layering import push_out_of_body
from sim_core.mannequin import mannequin
from sim_core.rendering.rasterizer import rasterize_mesh
from sim_core.solver.solver import Drape


class TrialResult(NamedTuple):
    drape: Drape  # in the pose
    mask: np.ndarray  # (rows, columns) of the pixels in which the garment is visible
    is_wearable: bool


@dataclass(frozen=True)
class TrialSetup:
    """Everything that a trial needs besides its design. It is cheap to send to another process."""

    figure: Figure
    pose: Pose
    view: View
    body_depth: np.ndarray  # (rows, columns) in meters; cloth at a greater depth is occluded
    kind: Kind
    room: Room
    seed: int

    def simulate_cold(self, design: Design) -> TrialResult:
        """Drape `design` from its flat panels, as the Simulate tool does."""
        wearer = mannequin(self.figure, self.pose)
        collider = wearer.rest_collider
        pattern = draft(design, wearer.measurements, self.room)
        rest_drape = simulate_rest_drape(pattern, collider, self.seed)
        posed_drape = move_to_pose(rest_drape, wearer.transition_colliders)
        report = validate_drape(push_out_of_body(rest_drape, collider), collider, posed_drape)
        return TrialResult(posed_drape, self._render_mask(posed_drape), report.is_wearable)

    def simulate_warm(self, start: Drape, designs: list[Design]) -> list[np.ndarray]:
        """Return the mask of each of `designs`, warm-started from a similar design's `start`."""
        wearer = mannequin(self.figure, self.pose)
        patterns = [draft(design, wearer.measurements, self.room) for design in designs]
        drapes = restart(start, patterns, wearer.posed_collider)
        return [self._render_mask(drape) for drape in drapes]

    def _render_mask(self, drape: Drape) -> np.ndarray:
        points = self.view.project_points(drape.vertices)
        _, depth_map = rasterize_mesh(points, drape.cloth.faces, self.view.shape)
        return depth_map < self.body_depth
