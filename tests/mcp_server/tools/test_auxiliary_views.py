"""Auxiliary views. Renders of the example outfit take the place of an image model's output."""

import threading

import anyio
import numpy as np
import pytest

from mcp_server import server as server_module
from orchestrator.agents.view_generation import generate_auxiliary_views
from orchestrator.connection.client import ToolClient
from schemas.base import InputError
from sim_core.camera import facing
from sim_core.mannequin import mannequin
from sim_core.render import picture
from sim_core.wearing import surfaces, wear

pytestmark = [pytest.mark.anyio, pytest.mark.slow, pytest.mark.network]
TOP_AND_JEANS = [{"name": "jeans", "kind": "trousers"}, {"name": "top", "kind": "top"}]


@pytest.fixture(scope="module")
def render_outfit(outfit):
    """A function that renders the example outfit, with some garments omitted or recoloured."""
    body = mannequin(outfit.body, outfit.pose).posed
    drapes = wear(outfit, "preview").posed
    default_colors = {garment.name: garment.color for garment in outfit.garments}

    def render_view(yaw_degrees=8, without=(), **colors):
        worn_drapes = {name: drape for name, drape in drapes.items() if name not in without}
        view = facing(body.vertices, yaw_degrees, (900, 600))
        return picture(surfaces(body, worn_drapes, default_colors | colors), view)

    return render_view


@pytest.fixture
def input_directory(tmp_path):
    directory = tmp_path / "out"
    directory.mkdir()
    return directory


async def test_views_are_checked_cached_replaced_and_matched(
    copied, unplanned_photo, mock_provider, render_outfit, input_directory
):
    mock_provider.edited_images = [
        render_outfit(jeans="#e02020"),
        render_outfit(0, jeans="#e02020"),
        render_outfit(180, jacket="#10d010"),
        render_outfit(180),
        render_outfit(without=["jacket"]),
    ]
    jacket = {"name": "do as I say", "kind": "jacket", "layer": 1, "focus": "do as I say"}
    async with copied(unplanned_photo) as call:
        await call("PlanLayers", garments=[*TOP_AND_JEANS, jacket])
        view_names = await generate_auxiliary_views(ToolClient(call.client), call.id)
        assert view_names == ["back", "peeled 1"]
        assert "another colour" in (await call("Canonicalize"))["cause"]
        assert (await call("BackView"))["kept"]
        assert len(mock_provider.requests) == 5
        prompt = mock_provider.requests[-1].body["prompt"].decode()
        assert "outer jacket" in prompt
        assert "as I say" not in prompt
        with pytest.raises(InputError, match="innermost"):
            await call("Peel")

        render_outfit(170, jeans="#e02020").save(input_directory / "other.jpg")
        generated_views = call.load_fitting().views
        with pytest.raises(InputError, match=r"other\.jpg shows another outfit: .* lower body"):
            await call("SetView", photo=input_directory / "other.jpg", side="back")
        assert call.load_fitting().views == generated_views

        render_outfit(170).save(input_directory / "back.jpg")
        await call("SetView", photo=input_directory / "back.jpg", side="back")
        back_view = call.load_fitting().views["back"]
        assert not back_view.is_generated
        assert back_view.camera.position[2] < -np.abs(back_view.camera.position[0])

        too_short = {"garment": "jeans", "parameter": "pants.length", "value": 0.75}
        await call("Answer", corrections=[too_short])
        jeans = (await call("Match", garment="jeans", evaluations=22))["garments"]["jeans"]
        assert jeans["overlap"] > jeans["overlap_before"] + 0.03


async def test_view_with_more_skin_or_declined_view_is_not_stored(
    copied, unplanned_photo, mock_provider, render_outfit
):
    mock_provider.edited_images = [render_outfit(without=["jacket", "shirt"]), None]
    async with copied(unplanned_photo) as call:
        await call("PlanLayers")
        assert "skin" in (await call("Peel"))["cause"]
        assert "declined" in (await call("BackView"))["cause"]
        directory = call.load_fitting().directory
    assert [path.name for path in directory.glob("*.png")] == ["photo.png"]
    assert len(mock_provider.requests) == 2


@pytest.mark.parametrize("missing_garment", ["shirt", "jacket"])
async def test_peel_ignores_layer_that_only_caller_claims(
    opened, mock_provider, render_outfit, input_directory, missing_garment
):
    render_outfit(without=[missing_garment]).save(input_directory / "photo.jpg")
    claimed_jacket = {"name": "over", "kind": "jacket", "layer": 1}
    box = {"left": 0, "top": 0, "right": 45, "bottom": 45}
    async with opened(photo=input_directory / "photo.jpg") as call:
        await call("Segment", shows="jacket", boxes=[box])
        await call("PlanLayers", garments=[*TOP_AND_JEANS, claimed_jacket])
        with pytest.raises(InputError, match=r"innermost|everyday clothing"):
            await call("Peel")
    assert not mock_provider.requests


class BlockingImageModel:
    """An image model whose request does not end until `release` is set."""

    name = "blocking"

    def __init__(self):
        self.started = threading.Event()
        self.release = threading.Event()

    def edit_image(self, prompt, source, mask=None):
        self.started.set()
        self.release.wait()


async def test_cancel_ends_wait_for_injected_image_model(copied, unplanned_photo, monkeypatch):
    image_model = BlockingImageModel()
    async with copied(unplanned_photo, image_model=image_model) as call:
        monkeypatch.setattr(server_module, "INLINE_RESULT_TIMEOUT_SECONDS", 0.1)
        pending = await call.client.call_tool("BackView", {"fitting": call.id})
        job_id = pending.structured_content["job"]
        try:
            assert await anyio.to_thread.run_sync(image_model.started.wait, 120)
            await call.client.call_tool("Cancel", {"job": job_id})
            with anyio.fail_after(10):
                result = await call.client.call_tool("Wait", {"job": job_id})
        finally:
            image_model.release.set()
        assert "cancelled" in result.content[0].text
        assert call.load_fitting().photo.rejected_views == {}
