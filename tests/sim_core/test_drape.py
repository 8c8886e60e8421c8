from typing import get_args

import numpy as np
import pytest
from scipy.spatial import KDTree

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.formats.garmentcode_specification import from_specification, to_specification
from garment_core.parameters import edited
from garment_core.random_designs import sample_design
from schemas.design.ask import Kind
from sim_core.drape import restart, simulate_rest_drape
from sim_core.draping.validation import find_intersecting_vertices, validate_drape
from sim_core.layering import push_out_of_body, sew_with_retries
from sim_core.mesh.geometry import interpolate_barycentric


def draft_edited(body, kind, edits, style=""):
    return draft(edited(ordinary(kind, style), edits), body.measurements)


def sew_edited(body, kind, edits, style=""):
    return simulate_rest_drape(draft_edited(body, kind, edits, style), body.rest_collider)


def validate_trial(drape, body):
    return validate_drape(push_out_of_body(drape, body.rest_collider), body.rest_collider)


def get_panel_vertices(drape, *panel_names):
    cloth = drape.cloth
    indices = [cloth.point_to_vertex[cloth.panel_slices[name]] for name in panel_names]
    return drape.vertices[np.concatenate(indices)]


def compute_radii(vertices):
    """Return the distance of each of `vertices` from the vertical axis."""
    return np.hypot(vertices[:, 0], vertices[:, 2])


@pytest.mark.parametrize("kind", get_args(Kind))
def test_default_garment_is_wearable_at_drafted_length(kind, body):
    pattern = draft(ordinary(kind), body.measurements)
    drape = simulate_rest_drape(pattern, body.rest_collider)
    assert validate_trial(drape, body).is_wearable
    hem_level_cm = 100 * drape.vertices[~drape.cloth.arm_mask, 1].min()
    assert hem_level_cm == pytest.approx(pattern.sizes["bottom_edge"], abs=7)


def test_tacked_panels_lie_just_outside_their_hosts(body):
    drape = sew_edited(body, "jacket", {"shirt.fastened": True, "shirt.overlap": 6}, "blazer")
    tacks, weights = drape.cloth.tacks
    tacked_vertices = drape.vertices[tacks[:, 0]]
    offsets = tacked_vertices - interpolate_barycentric(drape.vertices, tacks[:, 1:], weights)
    assert len(tacks) > 100
    assert np.linalg.norm(offsets, axis=1).max() < 0.012
    is_in_front = tacked_vertices[:, 2] > 0.06
    assert np.mean(offsets[is_in_front, 2] > 0) > 0.97


def test_tight_cuff_on_long_wide_sleeve_stops_at_wrist(body):
    edits = {
        "sleeve.length": 1.15,
        "sleeve.connecting_width": 1.2,
        "sleeve.cuff.type": "CuffBand",
        "sleeve.cuff.top_ruffle": 2,
        "sleeve.end_width": 0.4,
    }
    drape = sew_edited(body, "top", edits)
    cuff_center = get_panel_vertices(drape, "sl_left_cuff_f", "sl_left_cuff_b").mean(0)
    assert np.linalg.norm(cuff_center - body.rest["wrist_left"]) < 0.08


def test_long_top_blouses_outside_skirt_pockets(body):
    edits = {"meta.upper": "Shirt", "shirt.length": 2.2, "shirt.flare": 1.2, "pocket.hips": True}
    drape = sew_with_retries(draft_edited(body, "dress", edits), body.rest_collider, seed=0)
    assert drape.cloth.blouse_depth_m.max() > 0.1
    (vertices_by_kind,) = find_intersecting_vertices([drape], body.rest_collider)
    assert sum(map(len, vertices_by_kind.values())) == 0
    top_front_z = get_panel_vertices(drape, "left_ftorso")[:, 2].max()
    assert top_front_z > get_panel_vertices(drape, "pocket_hip_left")[:, 2].max()


def test_belt_narrows_loose_dress(body):
    def measure_waist_width(belt_edits):
        drape = sew_edited(body, "top", {"shirt.length": 2.3, "shirt.width": 1.4} | belt_edits)
        vertices = get_panel_vertices(drape, "left_ftorso", "left_btorso")
        is_at_waist = np.abs(100 * vertices[:, 1] - body.measurements.waist_level) < 1
        return np.ptp(vertices[is_at_waist, 0])

    belted_width = measure_waist_width({"belt.style": "Belt", "belt.width": 6})
    assert belted_width < measure_waist_width({}) - 0.06


def test_pleat_ridges_lie_outside_valleys(body):
    edits = {"meta.bottom": "Skirt2", "skirt.ruffle": 2.2, "pleats.style": "Knife"}
    drape = sew_edited(body, "skirt", edits)
    points, _, signs = drape.cloth.creases.T
    radii = compute_radii(drape.vertices[drape.cloth.point_to_vertex[points]])
    assert radii[signs > 0].mean() > radii[signs < 0].mean() + 0.015


def test_stiff_skirt_has_larger_radius(body):
    def measure_mean_radius(preset):
        drape = sew_edited(body, "skirt", {"meta.bottom": "SkirtCircle", "fabric.preset": preset})
        return compute_radii(get_panel_vertices(drape, "skirt_front")).mean()

    assert measure_mean_radius("leather") > measure_mean_radius("silk") + 0.008


def test_long_slit_skirt_closes_around_both_legs(body):
    drape = sew_edited(body, "skirt", {"pencil-skirt.length": 0.85, "pencil-skirt.left_slit": 0.6})
    assert validate_trial(drape, body).is_wearable


@pytest.mark.slow
def test_random_designs_stay_on_body_and_most_are_wearable(body):
    rng = np.random.default_rng(0)
    reports = []
    for _ in range(30):
        drape = simulate_rest_drape(
            draft(sample_design(rng), body.measurements), body.rest_collider
        )
        reports.append(validate_trial(drape, body))
    assert not any(report.vertices_in_body for report in reports)
    assert not any(report.fallen for report in reports)
    assert sum(report.is_wearable for report in reports) >= 26


def test_imported_skirt_with_leg_labels_closes_around_both_legs(body):
    specification = to_specification(draft_edited(body, "skirt", {"pencil-skirt.length": 0.85}))
    for name in ("skirt_front", "skirt_back"):
        specification["pattern"]["panels"][name]["label"] = "leg"
    drape = simulate_rest_drape(from_specification(specification), body.rest_collider)
    assert validate_trial(drape, body).is_wearable


def test_imported_unlabeled_sleeves_placed_too_low_close_around_arms(body):
    pattern = draft_edited(body, "top", {"sleeve.length": 0.9, "sleeve.end_width": 0.5})
    specification = to_specification(pattern)
    for panel in specification["pattern"]["panels"].values():
        if panel.pop("label") == "arm":
            panel["translation"][1] -= 12
    drape = simulate_rest_drape(from_specification(specification), body.rest_collider)
    assert validate_drape(drape, body.rest_collider).is_wearable


def test_warm_restart_approximates_cold_drape(body):
    start = sew_edited(body, "top", {"shirt.length": 1.2})
    pattern = draft_edited(body, "top", {"shirt.length": 1.35})
    (warm,) = restart(start, [pattern], body.rest_collider)
    cold = simulate_rest_drape(pattern, body.rest_collider)
    assert warm.vertices[:, 1].min() == pytest.approx(cold.vertices[:, 1].min(), abs=0.015)
    distances, _ = KDTree(cold.vertices).query(warm.vertices)
    assert distances.mean() < 0.01
