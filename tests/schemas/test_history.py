import pytest

from schemas.history import Step
from schemas.metrics import GarmentMetrics


def compute_step_iou(shirt_fraction):
    garments = {
        "shirt": GarmentMetrics.model_construct(overlap=0.1, share=shirt_fraction),
        "coat": GarmentMetrics.model_construct(overlap=0.9, share=1 - shirt_fraction),
    }
    return Step.model_construct(garments=garments).overlap


def test_visible_garments_have_equal_weight_in_step_iou():
    assert compute_step_iou(0.3) == pytest.approx(0.5)


def test_nearly_hidden_garment_has_little_weight_in_step_iou():
    assert compute_step_iou(0.005) > 0.85
