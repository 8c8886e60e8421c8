import numpy as np
import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.grading import compute_landmark_levels, regrade_outfit
from schemas.outfit import Garment, Outfit
from sim_core.body.tape import fit_figure_to_measurements


@pytest.fixture(scope="module")
def source_and_target():
    """The measurements of a tall, slim body and of a short, heavy one."""
    source = fit_figure_to_measurements({"height": 178, "bust": 84, "waist": 64, "hips": 90})
    target = fit_figure_to_measurements({"height": 158, "bust": 116, "waist": 100, "hips": 124})
    return source.measurements, target.measurements


@pytest.fixture(scope="module")
def original_and_regraded(source_and_target):
    garments = [Garment(name=kind, kind=kind, design=ordinary(kind)) for kind in ("top", "skirt")]
    outfit = Outfit(garments=garments)
    return outfit, regrade_outfit(outfit, *source_and_target)


@pytest.mark.parametrize(
    ("name", "width_name", "girth_name"), [("top", "width", "bust"), ("skirt", "hip_width", "hips")]
)
def test_regrading_preserves_ease_and_hem_position(
    source_and_target, original_and_regraded, name, width_name, girth_name
):
    eases = []
    hem_positions = []  # as fractional indices of the body's landmarks
    for outfit, measurements in zip(original_and_regraded, source_and_target, strict=True):
        sizes = draft(outfit[name].design, measurements).sizes
        eases.append(np.pi * sizes[width_name] - getattr(measurements, girth_name))
        levels = compute_landmark_levels(measurements)
        hem_positions.append(np.interp(sizes["bottom_edge"], levels, range(7)))
    assert abs(eases[0] - eases[1]) < 0.6
    assert abs(hem_positions[0] - hem_positions[1]) < 0.02
