"""What a caller can correct in a photo fitting: masks, keypoints, the plan, answers and pose."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from mcp_server.protocol.results import MAX_IMAGE_BYTES
from mcp_server.storage.artifacts import load_perception
from schemas.base import InputError
from schemas.history import SIMULATION_BUDGET
from sim_core.camera import View
from sim_core.mannequin import mannequin

pytestmark = [pytest.mark.anyio, pytest.mark.slow, pytest.mark.network]
STEP_VIEWS = ("photo", "change", "around", "front", "side", "back", "strain", "pattern")
SCORE_NAMES = ("construction", "proportion", "fit", "layering", "physical")


@pytest.fixture(scope="module")
def photo_with_bare_shins(prepare_fitting, unplanned_photo):
    """The example photo with its first step, and a second after its shins were marked as skin."""
    shins = {"left": 0, "top": 75, "right": 100, "bottom": 100}
    return prepare_fitting(
        unplanned_photo,
        ("PlanLayers", {}),
        ("Answer", {}),
        ("Segment", {"shows": "skin", "boxes": [shins]}),
    )


async def test_segment_remeasures_layer_without_spending_budget(copied, photo_with_bare_shins):
    async with copied(photo_with_bare_shins) as call:
        report = await call("Measure")
    assert report["step"] == 1
    assert report["budget"] == SIMULATION_BUDGET
    assert report["garments"]["trousers"]["sizes"]["bottom_edge"]["target"] > 15


async def test_segment_undo_restores_masks(copied, photo_with_bare_shins):
    async with copied(photo_with_bare_shins) as call:
        first_step = await call("Measure", step=0)
        await call("Segment", undo=True)
        assert (await call("Measure"))["garments"] == first_step["garments"]
        with pytest.raises(InputError, match="nothing to undo"):
            await call("Segment", undo=True)


async def test_render_views_are_small_and_distinct(copied, photo_with_bare_shins):
    images = set()
    async with copied(photo_with_bare_shins) as call:
        for view in STEP_VIEWS:
            result = await call.client.call_tool("Render", {"fitting": call.id, "view": view})
            encoded = base64.b64decode(result.content[1].data)
            assert len(encoded) <= MAX_IMAGE_BYTES
            assert result.structured_content is None
            assert np.array(Image.open(io.BytesIO(encoded))).std() > 10
            images.add(encoded)
    assert len(images) == len(STEP_VIEWS)


async def test_set_pose_moves_joint_to_keypoint(copied, unplanned_photo):
    async with copied(unplanned_photo) as call:
        await call("SetPose", keypoints=[{"name": "wrist_left", "x": 88, "y": 44}])
        fitting = call.load_fitting()
    view = View(fitting.camera, (100, 100), tuple(load_perception(fitting).window))
    wrist = mannequin(fitting.figure, fitting.pose).posed["wrist_left"]
    assert view.project_points(wrist[None])[0, :2] == pytest.approx((88, 44), abs=5)


async def test_new_plan_starts_new_steps_and_align_recovers_pose(copied, photo_with_bare_shins):
    async with copied(photo_with_bare_shins) as call:
        with call.edit_fitting() as fitting:  # This undoes the mask correction without a drape.
            fitting.photo.perception_file = fitting.photo.undo_perception_files.pop()
        await call("PlanLayers", garments=[{"name": "suit", "kind": "jumpsuit"}])
        assert (await call("Status"))["steps"] == []
        assert list((await call("Answer"))["garments"]) == ["suit"]
        with pytest.raises(InputError, match="after the last layer"):
            await call("Align")
        assert "Align" in (await call("Finish"))["next"]

        with call.edit_fitting() as fitting:
            rotations = fitting.pose.rotations | {"hip_left": (0, 0, 6)}
            perturbed_pose = fitting.pose.model_copy(update={"rotations": rotations})
            fitting.set_body(fitting.figure, perturbed_pose, fitting.camera)
        result = await call("Align")
        assert result["moved"]
        assert result["overlap"] > result["overlap_before"] + 0.02
        assert result["next"] == "Call Export next."
        assert (await call("Status"))["aligned"]
        aligned_outfit = call.load_fitting().current_outfit
        assert aligned_outfit.garments == fitting.current_outfit.garments
        assert aligned_outfit.body == fitting.figure
        assert aligned_outfit.pose.rotations["hip_left"][2] < 2
        assert not (await call("Rollback", step=fitting.history.current_step))["aligned"]


@pytest.fixture(scope="module")
def photo_with_short_trousers(prepare_fitting, examples):
    """The example photo with a caller's plan, and a first step whose trousers are too short."""
    plan = {
        "garments": [{"name": "Hemd", "kind": "top"}, {"name": "Hose", "kind": "trousers"}],
        "relations": [{"garment": "Hemd", "how": "worn_over", "other": "Hose"}],
    }
    corrections = [{"garment": "Hose", "parameter": "pants.length", "value": 0.5}]
    return prepare_fitting(
        {"photo": examples / "outfit.jpg", "height": "1,80 m"},
        ("PlanLayers", plan),
        ("Answer", {"corrections": corrections}),
    )


async def test_first_step_follows_corrected_plan_and_answers(copied, photo_with_short_trousers):
    async with copied(photo_with_short_trousers) as call:
        garments = (await call("Measure"))["garments"]
        assert (await call("Render"))["step"] == 0
    assert list(garments) == ["Hose", "Hemd"]
    assert garments["Hose"]["sizes"]["bottom_edge"]["gap"] > 15
    assert garments["Hose"]["sizes"]["top_edge"]["target"] == "unobserved"


async def test_scoring_attaches_measurement_to_discrepancy(copied, photo_with_short_trousers):
    scores = [{"garment": name} | dict.fromkeys(SCORE_NAMES, 5) for name in ("Hemd", "Hose")]
    discrepancy = {
        "garment": "Hose",
        "difference": "too short",
        "channel": "bottom_edge",
        "severity": "major",
    }
    async with copied(photo_with_short_trousers) as call:
        hem = (await call("Measure"))["garments"]["Hose"]["sizes"]["bottom_edge"]
        critique = await call(
            "Scoring", scores=scores, discrepancies=[discrepancy], comparison="first", done=False
        )
    assert critique["evidence"] == [hem]


async def test_pick_color_matches_garment_name_in_any_case(copied, photo_with_short_trousers):
    async with copied(photo_with_short_trousers) as call:
        result = await call("PickColor", garment="hemd", color="#112233")
    assert result["colors"] == {"Hemd": "#112233"}
