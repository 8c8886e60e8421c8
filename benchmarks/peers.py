"""Time our solver, and Newton's Style3D and VBD, with the same mesh, initial state and rest test.

    python -m benchmarks.peers GARMENTCODE [--seconds 1]

The initial state is the reference shirt's trial drape, meshed at 1 cm. Newton's settings are those
of its own cloth examples. A solver that is not at rest after `--seconds` of simulated time is
stopped.
"""

import time
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import newton
import numpy as np
import typer
import warp as wp
from newton.solvers import SolverBase, SolverStyle3D, SolverVBD, style3d

from benchmarks.validity import load_garmentcode_figure
from garment_core.files import read_design
from garment_core.pattern import Pattern
from sim_core.drape import remesh_drape, simulate_rest_drape
from sim_core.draping.schedules import QUALITY_SETTINGS
from sim_core.draping.validation import find_intersecting_vertices
from sim_core.layering import finish_layers
from sim_core.mannequin import mannequin
from sim_core.solver.collider import Collider
from sim_core.solver.config import REST_CONFIG
from sim_core.solver.solver import Drape, has_settled

FRAME_SECONDS = 1 / 60
SUBSTEPS_PER_FRAME = 10
FRAMES_PER_REST_TEST = 3


def create_model_builder(collider: Collider) -> newton.ModelBuilder:
    """Return a builder that holds the body as a static shape."""
    builder = newton.ModelBuilder(up_axis=newton.Axis.Y)
    builder.add_shape_mesh(-1, mesh=newton.Mesh(collider.vertices, collider.faces.ravel()))
    return builder


def build_cloth_arguments(drape: Drape) -> dict[str, Any]:
    """Return the arguments of `add_cloth_mesh` that both of Newton's solvers take."""
    return {
        "pos": wp.vec3(),
        "rot": wp.quat_identity(),
        "vel": wp.vec3(),
        "scale": 1.0,
        "vertices": drape.vertices.tolist(),
        "indices": drape.cloth.faces.ravel().tolist(),
        "density": 0.3,
        "particle_radius": 0.003,
    }


def build_vbd_solver(drape: Drape, collider: Collider) -> SolverBase:
    builder = create_model_builder(collider)
    builder.add_cloth_mesh(
        **build_cloth_arguments(drape), tri_ke=1e3, tri_ka=1e3, tri_kd=1.0, edge_ke=1e-3
    )
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke = 1e2
    model.soft_contact_kd = 1.0
    model.soft_contact_mu = 0.5
    return SolverVBD(
        model,
        iterations=10,
        particle_enable_self_contact=True,
        particle_self_contact_margin=0.002,
        particle_self_contact_gap=0.001,
    )


def build_style3d_solver(drape: Drape, collider: Collider) -> SolverBase:
    cloth = drape.cloth
    builder = create_model_builder(collider)
    SolverStyle3D.register_custom_attributes(builder)
    flat_points_m = cloth.flat_points_cm / 100
    # Style3D requires every flat triangle to be counterclockwise.
    for name, points in cloth.panel_slices.items():
        if cloth.pattern.panels[name].signed_area < 0:
            flat_points_m[points] = flat_points_m[points].conj()
    style3d.add_cloth_mesh(
        builder,
        **build_cloth_arguments(drape),
        panel_verts=np.c_[flat_points_m.real, flat_points_m.imag].tolist(),
        panel_indices=cloth.flat_faces.ravel().tolist(),
        tri_aniso_ke=wp.vec3(1e2, 1e2, 1e1),
        edge_aniso_ke=wp.vec3(2e-5, 1e-5, 5e-6),
    )
    model = builder.finalize()
    model.soft_contact_ke = 10.0
    model.soft_contact_kd = 1e-5
    model.soft_contact_mu = 0.5
    return SolverStyle3D(model, config=SolverStyle3D.Config(iterations=4))


def settle_with_newton(
    solver: SolverBase, initial: Drape, max_simulated_seconds: float
) -> tuple[Drape, float]:
    """Run `solver` from `initial` until the cloth is at rest. Return the drape and the CPU seconds.

    The first frame compiles the kernels, and is not timed.
    """
    model = solver.model
    state = model.state()
    next_state = model.state()
    control = model.control()
    pipeline = newton.CollisionPipeline(model)
    contacts = pipeline.contacts()
    vertices = initial.vertices
    history = deque([vertices], REST_CONFIG.history_length)
    is_settled = False
    start_time = time.process_time()
    for frame_number in range(1, round(max_simulated_seconds / FRAME_SECONDS) + 1):
        pipeline.collide(state, contacts)
        for _ in range(SUBSTEPS_PER_FRAME):
            state.clear_forces()
            solver.step(state, next_state, control, contacts, FRAME_SECONDS / SUBSTEPS_PER_FRAME)
            state, next_state = next_state, state
        if frame_number == 1:
            start_time = time.process_time()
        if frame_number % FRAMES_PER_REST_TEST == 0:
            assert state.particle_q is not None
            vertices = np.array(state.particle_q.numpy(), float)
            is_settled = frame_number > FRAMES_PER_REST_TEST and has_settled(
                vertices, history, FRAMES_PER_REST_TEST * FRAME_SECONDS
            )
            if is_settled:
                break
            history.appendleft(vertices)
    return replace(
        initial, vertices=vertices, is_settled=is_settled
    ), time.process_time() - start_time


def main(garmentcode: Path, seconds: float = 1.0) -> None:
    figure = load_garmentcode_figure(garmentcode / "bodies/mean_all.obj")
    collider = mannequin(figure).rest_collider
    pattern = read_design(garmentcode / "drapes/shirt_mean/specification.json")
    assert isinstance(pattern, Pattern)
    settings = QUALITY_SETTINGS["final"]
    initial = remesh_drape(simulate_rest_drape(pattern, collider), settings.spacing_m)

    finish_layers([initial], collider, settings)  # This loads the kernels.
    start_time = time.process_time()
    (baseline,) = finish_layers([initial], collider, settings)
    baseline_seconds = time.process_time() - start_time

    def print_result(name: str, drape: Drape, cpu_seconds: float) -> None:
        (vertices_by_kind,) = find_intersecting_vertices([drape], collider)
        intersection_count = sum(map(len, vertices_by_kind.values()))
        travel_mm = 1000 * np.linalg.norm(drape.vertices - initial.vertices, axis=1).mean()
        print(
            f"{name:8} {cpu_seconds:7.1f} s, {cpu_seconds / baseline_seconds:5.0f} times ours; "
            f"at rest: {drape.is_settled}; {intersection_count} crossing edges; "
            f"moved {travel_mm:.0f} mm",
            flush=True,
        )

    print_result("ours", baseline, baseline_seconds)
    for name, build_solver in (("Style3D", build_style3d_solver), ("VBD", build_vbd_solver)):
        print_result(name, *settle_with_newton(build_solver(initial, collider), initial, seconds))


if __name__ == "__main__":
    typer.run(main)
