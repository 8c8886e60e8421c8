from dataclasses import replace

import numpy as np
import pytest

from schemas.outfit import PlannedGarment
from schemas.perception import GARMENT_REGIONS, KEYPOINTS, Box, Point, Region
from schemas.plan import LayerPlan
from vision_core.models.layer_order_correction import with_waistcoat_outermost
from vision_core.perception.garment_masks import compute_visible_masks
from vision_core.perception.keypoints import HIPS, KEYPOINT_XY, SHOULDERS
from vision_core.perception.result import PerceptionResult
from vision_core.perception.user_corrections import assign_garment_boxes, relabel_region

CLOTH_PIXEL_COUNT = 960


@pytest.fixture
def perception():
    """One rectangle of cloth, whose highest logit is the outer garment's."""
    regions = np.full((80, 40), Region.BACKGROUND)
    regions[10:50, 8:32] = Region.TOP
    logits = np.zeros((len(GARMENT_REGIONS), *regions.shape))
    logits[Region.OUTER - Region.TOP] = 3
    return PerceptionResult(
        window=np.array([0, 0, 1, 1]),
        region_probabilities=np.moveaxis(np.eye(len(Region))[regions], 2, 0),
        garment_logits=logits,
        keypoints=np.zeros((len(KEYPOINTS), 4)),
        person_count=1,
        style_logits=None,
        print_logits=None,
    )


def create_plan(outer_kind):
    shirt = PlannedGarment(name="shirt", kind="top")
    return LayerPlan(garments=(shirt, PlannedGarment(name="outer", kind=outer_kind, layer=1)))


def test_point_selects_its_color_patch_including_shadows(perception):
    pixels = np.full((80, 40, 3), (40, 60, 160), np.uint8)
    pixels[20:30, 10:20] = (180, 60, 50)
    pixels[30:40, 10:20] = (160, 45, 35)
    corrected = relabel_region(perception, pixels, Region.ACCESSORY, [Point(x=37, y=30)], [])
    accessory_mask = corrected.regions == Region.ACCESSORY
    assert accessory_mask[21:39, 11:19].all()
    assert accessory_mask.sum() <= 200


def test_point_on_background_does_not_select_person(perception):
    pixels = np.full((80, 40, 3), 240, np.uint8)
    pixels[10:50, 8:32] = (180, 60, 50)
    corrected = relabel_region(perception, pixels, Region.BACKGROUND, [Point(x=2, y=50)], [])
    assert np.array_equal(corrected.regions, perception.regions)


@pytest.mark.parametrize(
    ("inner_columns", "expected_name"),
    [(slice(12, 28), "outer"), (slice(17, 23), "shirt")],
    ids=["waistcoat", "open jacket"],
)
def test_layers_swap_only_if_outer_mask_is_sleeves(perception, inner_columns, expected_name):
    perception.keypoints[SHOULDERS + HIPS, KEYPOINT_XY] = [(28, 12), (12, 12), (25, 50), (15, 50)]
    logits = perception.garment_logits.copy()
    logits[0, :, inner_columns] = 6
    corrected = with_waistcoat_outermost(replace(perception, garment_logits=logits))
    mask = compute_visible_masks(corrected, create_plan("jacket"))[expected_name]
    assert mask[30, 20]
    assert not mask[30, 9]


def test_only_planned_garments_compete_for_pixels(perception):
    plan = create_plan("top").select_garments(["shirt"])
    assert compute_visible_masks(perception, plan)["shirt"].sum() == CLOTH_PIXEL_COUNT


def test_box_overrides_logits_and_survives_later_assignment(perception):
    plan = create_plan("top")
    boxes = {"shirt": [Box(left=40, top=0, right=60, bottom=20)]}
    assigned = assign_garment_boxes(perception, plan, boxes)
    for result in (assigned, assign_garment_boxes(assigned, plan, {})):
        masks = compute_visible_masks(result, plan)
        assert masks["shirt"].sum() >= 40
        assert not masks["shirt"][16:].any()
        assert masks["shirt"].sum() + masks["outer"].sum() == CLOTH_PIXEL_COUNT
