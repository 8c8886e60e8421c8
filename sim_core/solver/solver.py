"""The solver's driver: it is built once for a set of garments, and runs batches of substeps."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import exp

import numpy as np
import warp as wp

from sim_core.mesh.cloth_mesh import OVERLAP_PLY, RANKS_PER_GARMENT, ClothMesh
from sim_core.solver import contacts, kernels
from sim_core.solver.collider import Collider
from sim_core.solver.config import REST_CONFIG, SOLVER_CONFIG
from sim_core.solver.constraints import GRAVITY, build_constraints, compute_contact_distance
from sim_core.solver.pins import Pins
from sim_core.solver.topology import build_triangle_fans


@dataclass(frozen=True)
class Drape:
    """A cloth mesh with its `vertices` (vertices, 3) in metres."""

    cloth: ClothMesh
    vertices: np.ndarray
    is_settled: bool = False


@dataclass(frozen=True)
class Phase:
    """The settings for one stage of a simulation. The defaults were set by inspection."""

    gravity: float = GRAVITY  # m/s^2
    damping: float = 9.0  # per second
    friction: float = SOLVER_CONFIG.reference_friction  # scaled for each fabric
    speed_limit: float = 1.5  # m/s
    rest_length_blend: float = 1.0  # 0: edges keep their initial lengths; 1: their flat lengths
    floor_height: float = 0.003  # m
    ignore_lower_arms: bool = False  # Below the biceps, only sleeves collide with the arms.
    wrist_barrier: bool = False  # Sleeves cannot slide past the wrists.
    cloth_contact: bool = True
    contact_distance_scale: float = 1.0  # of the distance between two cloth surfaces
    time_step_scale: float = 1.0  # A shorter step leaves less numerical stretch.


class Solver:
    """Simulates `drapes`, which share one mesh spacing, against the body `collider`.

    `pins` has an entry for each drape. If `layered`, the drapes are worn together, innermost first.
    Otherwise they are independent alternatives, to be run with no cloth contact.

    The garments' vertices are concatenated, and `faces` indexes them. For each vertex, `layers`
    gives its order from the body outwards, and `arm_zones` and `normal_signs` are as on
    `ClothMesh`. Lengths are in metres.
    """

    def __init__(
        self,
        drapes: Sequence[Drape],
        collider: Collider,
        pins: Sequence[Pins],
        layered: bool = True,
    ) -> None:
        cloths = [drape.cloth for drape in drapes]
        self.collider = collider
        self.spacing = cloths[0].spacing_m
        self._dt = self.spacing / SOLVER_CONFIG.wave_speed_m_per_s
        self._vertex_offsets = np.cumsum([0, *(cloth.vertex_count for cloth in cloths)])
        self.faces = np.concatenate(
            [cloth.faces + self._vertex_offsets[index] for index, cloth in enumerate(cloths)]
        )
        self.layers = np.concatenate(
            [RANKS_PER_GARMENT * index + cloth.layer_ranks for index, cloth in enumerate(cloths)]
        )
        self.arm_zones = np.concatenate([cloth.arm_zones for cloth in cloths])
        self.normal_signs = np.concatenate([cloth.normal_signs for cloth in cloths])

        vertices = np.concatenate([drape.vertices for drape in drapes])
        self._positions = wp.array(vertices, wp.vec3)
        self._predicted = wp.array(vertices, wp.vec3)
        self._position_corrections = wp.zeros(len(vertices), wp.vec3)
        self._velocity_corrections = wp.zeros(len(vertices), wp.vec3)
        self._allocate_body_contacts(drapes, pins)
        self._allocate_cloth_contacts()
        self._record_substep(self._upload_constraints(cloths, vertices, layered))

        # On a CPU, replaying a graph is slower than launching its kernels.
        self.uses_graphs = self._positions.device.is_cuda
        self._graphs: dict[Phase, wp.Graph] = {}

    @property
    def positions(self) -> np.ndarray:
        """A copy of the positions (vertices, 3) of all garments."""
        return np.array(self._positions.numpy(), float)

    @property
    def garment_vertices(self) -> list[np.ndarray]:
        """The positions, split by garment."""
        return np.split(self.positions, self._vertex_offsets[1:-1])

    def reset_positions(self, positions: np.ndarray, collider: Collider) -> None:
        """Put the cloth at `positions` with zero velocity, on the body `collider`."""
        self._predicted.assign(positions.astype(np.float32))
        self._positions.assign(self._predicted)
        self._clear_body_contacts()
        self.collider = collider

    def set_positions(
        self, positions: np.ndarray, pass_through_mask: np.ndarray | None = None
    ) -> None:
        """Put the cloth at `positions`, and keep its velocity.

        Until the next call, the vertices in `pass_through_mask` may pass through each other.
        """
        predicted = self._predicted.numpy() + (positions - self.positions)
        self._predicted.assign(predicted.astype(np.float32))
        self._positions.assign(positions.astype(np.float32))
        if pass_through_mask is None:
            self._pass_through_mask.zero_()
        else:
            self._pass_through_mask.assign(pass_through_mask)

    def follow_body(
        self, displacements: np.ndarray, velocity_changes: np.ndarray, collider: Collider
    ) -> None:
        """Displace the cloth onto the moved body `collider`, and add `velocity_changes` in m/s."""
        self.set_positions(self.positions + displacements)
        predicted = self._predicted.numpy() + (self._dt * velocity_changes).astype(np.float32)
        self._predicted.assign(predicted)
        self._clear_body_contacts()
        self.collider = collider

    def run_for_duration(self, phase: Phase, seconds: float) -> None:
        """Run the number of batches, at least one, that spans `seconds` at the full time step."""
        self.run_batches(phase, self._count_batches(seconds))

    def run_batches(self, phase: Phase, batch_count: int) -> None:
        """Run `batch_count` batches of substeps, and search for contacts between them."""
        barriers = (phase.ignore_lower_arms, phase.wrist_barrier)
        if barriers != self._barriers:
            self._barriers = barriers
            self._clear_body_contacts()
        if not phase.cloth_contact:
            self._position_corrections.zero_()
            self._velocity_corrections.zero_()
        run_batch = self._prepare_batch(phase)
        # Cloth moves less in a batch of shorter steps, so its contacts stay valid for longer.
        search_interval = round(phase.time_step_scale**-0.5)
        for batch_index in range(batch_count):
            if batch_index % search_interval == 0:
                self._find_body_contacts(phase)
                if phase.cloth_contact:
                    self._find_cloth_contacts()
            run_batch()

    def run_until_rest(
        self,
        phase: Phase,
        min_seconds: float,
        max_seconds: float,
        rest_speed: float = REST_CONFIG.max_speed_m_per_s,
    ) -> bool:
        """Run for `min_seconds` to `max_seconds`, and return whether the cloth came to rest."""
        batch_count = self._count_batches(REST_CONFIG.interval_seconds)
        interval_seconds = batch_count * SOLVER_CONFIG.substeps_per_batch * self._dt
        history = deque([self.positions], REST_CONFIG.history_length)
        for interval_count in range(1, round(max_seconds / interval_seconds) + 1):
            self.run_batches(phase, batch_count)
            positions = self.positions
            may_stop = interval_count * interval_seconds >= min_seconds
            if may_stop and has_settled(positions, history, interval_seconds, rest_speed):
                return True
            history.appendleft(positions)
        return False

    def _allocate_body_contacts(self, drapes: Sequence[Drape], pins: Sequence[Pins]) -> None:
        """Create the device arrays that `_find_body_contacts` reads and writes."""
        cloths = [drape.cloth for drape in drapes]
        clearances = [_compute_body_clearances(drape, self.collider) for drape in drapes]
        self._clearances = wp.array(np.concatenate(clearances), wp.float32)
        self._arm_mask = wp.array(np.concatenate([cloth.arm_mask for cloth in cloths]), wp.bool)
        self._device_arm_zones = wp.array(self.arm_zones, wp.int32)
        self._pin_targets = wp.array(np.concatenate([entry.targets for entry in pins]), wp.vec3)

        frictions = np.array([cloth.pattern.fabric.friction for cloth in cloths])
        records = kernels.create_records(kernels.BodyContact, len(self._positions))
        records["pin_axes"] = np.concatenate([entry.axes for entry in pins])
        records["friction_scale"] = np.repeat(
            frictions / SOLVER_CONFIG.reference_friction, np.diff(self._vertex_offsets)
        )
        self._empty_body_contacts = records
        self._body_contacts = wp.array(records, kernels.BodyContact)
        self._barriers = (False, False)  # the `Phase` flags that the cached planes are valid for

    def _allocate_cloth_contacts(self) -> None:
        """Create the device arrays that `_find_cloth_contacts` reads and writes."""
        vertex_count = len(self._positions)
        cell_counts = [int(extent / self.spacing) for extent in SOLVER_CONFIG.hash_grid_extent_m]
        self._grid = wp.HashGrid(*cell_counts)
        fan_offsets, fans = build_triangle_fans(self.faces, vertex_count)
        self._fan_offsets = wp.array(fan_offsets, wp.int32)
        self._fans = wp.array(fans, wp.vec2i)
        self._device_layers = wp.array(self.layers, wp.int32)
        self._device_normal_signs = wp.array(self.normal_signs, wp.float32)
        self._normals = wp.zeros(vertex_count, wp.vec3)
        self._pass_through_mask = wp.zeros(vertex_count, wp.bool)
        self._cloth_contacts = wp.zeros(
            (vertex_count, kernels.CONTACT_SLOT_COUNT), kernels.ClothContact
        )

    def _upload_constraints(
        self, cloths: Sequence[ClothMesh], vertices: np.ndarray, layered: bool
    ) -> list[wp.array]:
        """Return the constraints of all `cloths` as one device array for each launch.

        CUDA needs a launch for each color. A CPU runs a launch in order on one thread, so it gets
        a single array, sorted by color.
        """
        garment_constraints = []
        garment_colors = []
        for cloth, offset in zip(cloths, self._vertex_offsets[:-1], strict=True):
            constraints, colors = build_constraints(cloth)
            constraints["vertices"] += np.where(constraints["vertices"] >= 0, offset, 0)
            garment_constraints.append(constraints)
            garment_colors.append(colors)
        constraints = np.concatenate(garment_constraints)
        colors = np.concatenate(garment_colors)

        starts, ends = constraints["vertices"][:, :2].T
        constraints["initial_length"] = np.linalg.norm(vertices[starts] - vertices[ends], axis=1)
        constraints["compression_scale"] = 1
        if layered:
            is_covered = starts < self._vertex_offsets[-2]
            min_lengths = SOLVER_CONFIG.compressed_length_ratio * constraints["rest_length"]
            is_compressed = is_covered & (constraints["initial_length"] < min_lengths)
            constraints["compression_scale"][is_compressed] = (
                SOLVER_CONFIG.compressed_stiffness_scale
            )

        constraints = constraints[np.argsort(colors, kind="stable")]
        groups = [constraints]
        if self._positions.device.is_cuda:
            groups = np.split(constraints, np.cumsum(np.bincount(colors))[:-1])
        return [wp.array(group, kernels.Constraint) for group in groups]

    def _record_substep(self, constraint_groups: Sequence[wp.array]) -> None:
        """Record the launches of a substep. `_prepare_batch` sets their first argument."""
        step = kernels.SubstepParameters()
        vertex_count = len(self._positions)
        state = (self._predicted, self._positions)
        corrections = (self._position_corrections, self._velocity_corrections)
        self._constraint_launches = [
            _record_launch(kernels.solve_constraints, len(group), step, group, self._predicted)
            for group in constraint_groups
        ]
        self._cloth_contact_launch = _record_launch(
            kernels.solve_cloth_contacts,
            vertex_count,
            step,
            self._body_contacts,
            self._cloth_contacts,
            *state,
            *corrections,
        )
        self._integration_launch = _record_launch(
            kernels.integrate_vertices,
            vertex_count,
            step,
            self._body_contacts,
            *corrections,
            *state,
        )

    def _prepare_batch(self, phase: Phase) -> Callable[[], object]:
        """Return a function that runs one batch of `phase`, until this is called again."""
        launches = list(self._constraint_launches)
        if phase.cloth_contact:
            launches.append(self._cloth_contact_launch)
        launches.append(self._integration_launch)
        step = self._build_substep_parameters(phase)
        for launch in launches:
            launch.set_param_at_index(0, step)
        run_batch = partial(_run_launches, launches * SOLVER_CONFIG.substeps_per_batch)
        if not self.uses_graphs:
            return run_batch
        if phase not in self._graphs:
            with wp.ScopedCapture(self._positions.device) as capture:
                run_batch()
            self._graphs[phase] = capture.graph
        return partial(wp.capture_launch, self._graphs[phase])

    def _build_substep_parameters(self, phase: Phase) -> kernels.SubstepParameters:
        dt = phase.time_step_scale * self._dt
        step = kernels.SubstepParameters()
        step.dt_squared = dt**2
        step.gravity_displacement = phase.gravity * dt**2
        step.velocity_retention = exp(-phase.damping * dt)
        step.speed_limit = phase.speed_limit * dt
        step.rest_length_blend = phase.rest_length_blend
        if phase.time_step_scale == 1:
            step.compression_stiffness = SOLVER_CONFIG.compression_stiffness
        else:
            step.compression_stiffness = SOLVER_CONFIG.short_step_compression_stiffness
        step.friction = phase.friction
        step.floor_height = phase.floor_height
        step.contact_distance = phase.contact_distance_scale * compute_contact_distance(
            self.spacing
        )
        return step

    def _count_batches(self, seconds: float) -> int:
        return max(1, round(seconds / (SOLVER_CONFIG.substeps_per_batch * self._dt)))

    def _clear_body_contacts(self) -> None:
        self._body_contacts.assign(self._empty_body_contacts)

    def _find_body_contacts(self, phase: Phase) -> None:
        config = SOLVER_CONFIG
        min_arm_contact_height = self.collider.biceps_level if phase.ignore_lower_arms else 0.0
        wrist_plane = wp.vec4(*self.collider.wrist_plane) if phase.wrist_barrier else wp.vec4()
        inputs = [
            self.collider.device_body,
            min_arm_contact_height,
            wrist_plane,
            config.base_valid_radius_m + config.valid_radius_per_spacing * self.spacing,
            self._positions,
            self._device_arm_zones,
            self._arm_mask,
            self._clearances,
            self._pin_targets,
            self._body_contacts,
        ]
        wp.launch(contacts.find_body_contacts, len(self._positions), inputs)

    def _find_cloth_contacts(self) -> None:
        positions = self._positions
        fans = (self._fan_offsets, self._fans)
        self._grid.build(positions, 2 * self.spacing)
        inputs = [positions, *fans, self._device_normal_signs, self._normals]
        wp.launch(contacts.compute_cloth_normals, len(positions), inputs)
        is_fine = self.spacing < SOLVER_CONFIG.min_ply_order_spacing_m
        inputs = [
            self._grid.id,
            self.spacing,
            positions,
            self._normals,
            self._device_normal_signs,
            self._device_layers,
            RANKS_PER_GARMENT if is_fine else 1,
            self._device_arm_zones,
            self._pass_through_mask,
            *fans,
            self._cloth_contacts,
        ]
        wp.launch(contacts.find_cloth_contacts, len(positions), inputs)


def has_settled(
    positions: np.ndarray,
    history: Iterable[np.ndarray],
    interval_seconds: float,
    rest_speed: float = REST_CONFIG.max_speed_m_per_s,
) -> bool:
    """Return whether nearly all vertices have a mean speed under `rest_speed` in m/s.

    `history` has the positions one, two and more intervals ago, and any of them may pass. Over the
    longer times, cloth that only oscillates where it is pinched has not moved.
    """
    for interval_count, earlier_positions in enumerate(history, 1):
        distances = np.linalg.norm(positions - earlier_positions, axis=1)
        is_moving = distances > rest_speed * interval_seconds * interval_count
        if np.mean(is_moving) < REST_CONFIG.max_moving_fraction:
            return True
    return False


def _compute_body_clearances(drape: Drape, body: Collider) -> np.ndarray:
    """Return the distance (vertices,) in metres that each vertex keeps from `body`.

    It allows for the garments beneath, half the fabric's thickness, and a ply under the vertex.
    """
    cloth = drape.cloth
    upper_clearance_cm, lower_clearance_cm = cloth.pattern.room
    relative_heights = np.where(cloth.arm_mask, 1, drape.vertices[:, 1] / body.vertices[:, 1].max())
    layer_clearances_cm = np.interp(
        relative_heights,
        SOLVER_CONFIG.clearance_blend_heights,
        (lower_clearance_cm, upper_clearance_cm),
    )
    clearances = layer_clearances_cm / 100 + cloth.pattern.fabric.thickness / 2000
    plies_beneath = np.where(np.isin(cloth.vertex_plies, (0, OVERLAP_PLY)), 0, 1)
    contact_distance = compute_contact_distance(cloth.spacing_m)
    return clearances + contact_distance * (SOLVER_CONFIG.skin_distance_ratio + plies_beneath)


def _run_launches(launches: Sequence[wp.Launch]) -> None:
    for launch in launches:
        launch.launch()


def _record_launch(kernel: wp.Kernel, thread_count: int, *inputs: object) -> wp.Launch:
    return wp.launch(kernel, thread_count, inputs, record_cmd=True)
