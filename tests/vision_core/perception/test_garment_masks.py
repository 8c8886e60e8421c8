import numpy as np
import pytest

from schemas.outfit import PlannedGarment
from schemas.perception import Region
from schemas.plan import LayerPlan
from vision_core.perception.garment_masks import compute_visible_masks

pytestmark = pytest.mark.network


def test_top_is_visible_beside_jacket(masks):
    assert masks["top"].sum() > 0.1 * masks["jacket"].sum()


@pytest.mark.parametrize("upper_kind", ["top", "jacket"])
def test_single_upper_garment_gets_all_upper_pixels(scene, masks, upper_kind):
    garments = tuple(PlannedGarment(name=kind, kind=kind) for kind in ("trousers", upper_kind))
    actual = compute_visible_masks(scene.perception, LayerPlan(garments=garments))
    assert actual[upper_kind][masks["top"] | masks["jacket"]].mean() > 0.95
    assert actual["trousers"][masks["trousers"]].mean() > 0.95


def test_jacket_loss_weight_is_raised_over_the_top(scene, plan):
    targets = scene.build_targets(plan)
    weights = targets["jacket"].pixel_weights
    assert weights[targets["top"].mask & scene.measurer.body_mask].min() > 2
    assert np.median(weights[targets["jacket"].mask]) == 1


def test_occluded_pixels_are_unknown(plan, edit_scene, paint_region):
    rows = slice(190, 220)
    occluded = edit_scene(region_probabilities=paint_region(rows, Region.ACCESSORY))
    targets = occluded.build_targets(plan)
    assert not targets["trousers"].known_mask[rows].any()
    assert not targets["top"].known_mask[targets["jacket"].mask].any()
    assert targets["jacket"].known_mask[targets["top"].mask].all()


def test_tiny_mask_gives_no_overlap_or_sizes(scene, plan, masks, edit_scene):
    top_pixels = np.argwhere(masks["top"])
    row, column = top_pixels[len(top_pixels) * 3 // 4]
    logits = scene.perception.garment_logits.copy()
    logits[0] = -99
    logits[0, row - 3 : row + 3, column - 3 : column + 3] = 99
    edited = edit_scene(garment_logits=logits)
    assert compute_visible_masks(edited.perception, plan)["top"].any()
    target = edited.build_targets(plan)["top"]
    assert target.compute_iou(~target.mask) is None
    assert not scene.measurer.measure_sizes(target, "top")
