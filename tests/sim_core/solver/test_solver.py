from dataclasses import replace

import numpy as np
import pytest

from benchmarks.swatches import (
    compute_expected_hanging_strain,
    measure_bending_length,
    measure_hanging_strain,
)
from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.panel import Panel, Part, Pen
from garment_core.parameters import edited
from garment_core.pattern import assemble_pattern
from schemas.design.fabric import Fabric
from sim_core.drape import restart, simulate_rest_drape
from sim_core.draping.pins import create_solver
from sim_core.mesh.triangulation import triangulate_pattern
from sim_core.solver import kernels
from sim_core.solver.constraints import build_constraints
from sim_core.solver.solver import Drape, Phase


@pytest.mark.parametrize(("spacing_m", "tolerance"), [(0.01, 0.1), (0.025, 0.25)])
@pytest.mark.parametrize("preset", ["denim", "leather"])
def test_cantilever_reproduces_the_bending_length(preset, spacing_m, tolerance):
    fabric = Fabric(preset=preset)
    assert measure_bending_length(fabric, spacing_m) == pytest.approx(
        fabric.bending_length, rel=tolerance
    )


def test_hanging_strip_elongates_by_its_stretch_at_both_spacings():
    fabrics = [Fabric(weight=1000, stiffness=100, stretch=stretch) for stretch in (0, 0.8)]
    fine_strains = [measure_hanging_strain(fabric, 0.01) for fabric in fabrics]
    coarse_strains = [measure_hanging_strain(fabric, 0.025) for fabric in fabrics]
    inelastic_strain, elastic_strain = fine_strains
    assert abs(inelastic_strain) < 0.02
    assert elastic_strain - inelastic_strain == pytest.approx(
        compute_expected_hanging_strain(fabrics[1]), rel=0.5
    )
    assert coarse_strains == pytest.approx(fine_strains, abs=0.005)


def test_result_is_independent_of_constraint_order_within_a_color(body, monkeypatch):
    pattern = draft(ordinary("jacket", "blazer"), body.measurements)
    expected = simulate_rest_drape(pattern, body.rest_collider).vertices

    def build_shuffled_constraints(cloth):
        constraints, colors = build_constraints(cloth)
        order = np.random.default_rng(0).permutation(len(constraints))
        return constraints[order], colors[order]

    monkeypatch.setattr("sim_core.solver.solver.build_constraints", build_shuffled_constraints)
    assert np.array_equal(simulate_rest_drape(pattern, body.rest_collider).vertices, expected)


def test_result_is_independent_of_vertex_order(body, monkeypatch):
    patterns = [draft(ordinary(kind), body.measurements) for kind in ("top", "jacket")]
    drapes = [simulate_rest_drape(pattern, body.rest_collider) for pattern in patterns]
    rng = np.random.default_rng(0)
    orders = [rng.permutation(drape.cloth.vertex_count) for drape in drapes]
    shuffled_drapes = []
    for drape, order in zip(drapes, orders, strict=True):
        cloth = replace(drape.cloth, point_to_vertex=np.argsort(order)[drape.cloth.point_to_vertex])
        shuffled_drapes.append(Drape(cloth, drape.vertices[order]))

    def build_inactive_constraint(cloth):
        """Replace the real constraints, whose order depends on the vertex indices."""
        constraints = kernels.create_records(kernels.Constraint, 1)
        constraints["vertices"] = 0, 1, -1, -1
        return constraints, np.zeros(1, int)

    monkeypatch.setattr("sim_core.solver.solver.build_constraints", build_inactive_constraint)
    solver = create_solver(drapes, body.rest_collider)
    shuffled_solver = create_solver(shuffled_drapes, body.rest_collider)
    solver.run_batches(Phase(), 1)
    shuffled_solver.run_batches(Phase(), 1)
    assert np.abs(solver.garment_vertices[1] - drapes[1].vertices).max() > 0.003
    for index, order in enumerate(orders):
        expected = solver.garment_vertices[index][order]
        assert np.array_equal(shuffled_solver.garment_vertices[index], expected)


def test_graph_replay_matches_direct_launches(body):
    drape = simulate_rest_drape(draft(ordinary("skirt"), body.measurements), body.rest_collider)
    direct_solver = create_solver([drape], body.rest_collider)
    graph_solver = create_solver([drape], body.rest_collider)
    graph_solver.uses_graphs = True
    for solver in (direct_solver, graph_solver):
        for phase in (Phase(gravity=-5), Phase(), Phase(gravity=-5)):
            solver.run_batches(phase, 2)
    assert np.abs(direct_solver.positions - drape.vertices).max() > 0.001
    assert np.array_equal(direct_solver.positions, graph_solver.positions)


def test_batched_restarts_match_separate_restarts(body):
    base_pattern, *patterns = (
        draft(edited(ordinary("top"), {"shirt.length": length}), body.measurements)
        for length in (1.2, 1, 1.4)
    )
    base_drape = simulate_rest_drape(base_pattern, body.rest_collider)
    batched_drapes = restart(base_drape, patterns, body.rest_collider)
    for pattern, batched_drape in zip(patterns, batched_drapes, strict=True):
        (separate_drape,) = restart(base_drape, [pattern], body.rest_collider)
        assert np.array_equal(batched_drape.vertices, separate_drape.vertices)


@pytest.mark.parametrize("preset", ["silk", "leather"])
def test_sliding_distance_follows_coulomb_friction(body, preset):
    fabric = Fabric(preset=preset)
    edges = Pen(0).to(20, "a").to(20 + 20j, "b").to(20j, "c").close("d")
    pattern = assemble_pattern(Part([Panel("swatch", edges, (0, 0, 0))]))
    cloth = triangulate_pattern(replace(pattern, fabric=fabric), 0.025)
    points_m = cloth.flat_points_cm / 100
    start = np.c_[1 + points_m.real, np.full(cloth.vertex_count, 0.003), points_m.imag]
    solver = create_solver([Drape(cloth, start)], body.rest_collider)
    solver.follow_body(np.zeros(3), np.array([1.0, 0, 0]), body.rest_collider)
    solver.run_for_duration(Phase(damping=0), 0.6)
    distance = (solver.positions - start)[:, 0].mean()
    assert distance == pytest.approx(1 / (2 * 9.81 * fabric.friction), rel=0.15)
