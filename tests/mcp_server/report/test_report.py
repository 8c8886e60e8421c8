"""One export with awkward garment names, read back by other libraries and by Chromium."""

import base64
import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import anyio
import numpy as np
import pytest
import trimesh
from mcp import Client, MCPError
from PIL import Image
from playwright.async_api import async_playwright
from pxr import Usd, UsdGeom

from mcp_server.runtime.authorization import PathPolicy
from mcp_server.server import Server
from orchestrator.connection.client import ToolClient
from schemas.base import InputError
from schemas.tool_specs import TOOL_SPECS, ToolEffect

pytestmark = [pytest.mark.anyio, pytest.mark.slow, pytest.mark.network]
READ_ONLY_TOOLS = {spec.name for spec in TOOL_SPECS if spec.effect is ToolEffect.READ_ONLY}
TOP = '../<img src=x onerror="top.hacked=1">'
SKIRT = "स्कर्ट 'a'"
GARMENTS = [
    {"name": SKIRT, "kind": "skirt", "color": "#d01010"},
    {"name": TOP, "kind": "top", "texture": "WeaveTile"},
]
# What a host that follows the MCP Apps specification does, under its default policy.
HOST_SCRIPT = """([app, result, responses]) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  addEventListener("message", ({ data }) => {
    const send = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
    if (data.method === "ui/initialize") send({ id: data.id, result: {} });
    if (data.method === "ui/notifications/initialized")
      send({ method: "ui/notifications/tool-result", params: { structuredContent: result } });
    if (data.method === "resources/read") send({ id: data.id, ...responses[data.params.uri] });
  });
  const policy = "default-src 'none'; img-src data:; " +
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'";
  frame.srcdoc = `<meta http-equiv="Content-Security-Policy" content="${policy}">${app}`;
}"""
IS_MODEL_LOADED = "() => document.querySelector('model-viewer')?.loaded"
BROWSER_TIMEOUT_MS = 120_000


@dataclass(frozen=True)
class Export:
    directory: Path
    result: dict
    app_html: str
    report_html: str
    chunked_responses: dict  # by URI, for the report with enough padding to be oversized


@pytest.fixture(scope="module")
def answered_photo(prepare_fitting, unplanned_photo):
    return prepare_fitting(unplanned_photo, ("PlanLayers", {"garments": GARMENTS}), ("Answer", {}))


@pytest.fixture(scope="module")
def export(prepare_fitting, answered_photo, workers, tmp_path_factory):
    fitting_directory = prepare_fitting(answered_photo, ("Finish", {}))
    output_directory = tmp_path_factory.mktemp("export")
    server = Server(fitting_directory.parents[2], PathPolicy((output_directory,)), workers)
    return anyio.run(export_and_read_resources, server, fitting_directory, output_directory)


async def export_and_read_resources(server, fitting_directory, output_directory):
    async with Client(server) as client:
        result = await ToolClient(client)(
            "Export", fitting=fitting_directory.name, folder=output_directory, quality="preview"
        )
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        app_uri = tools["Export"].meta["ui"]["resourceUri"]
        app_html = (await client.read_resource(app_uri)).contents[0].text
        report_html = (await client.read_resource(result["report"])).contents[0].text
        # Multi-byte characters make the stored report oversized, and straddle its chunks.
        padding = f"<p hidden id=padding>{'स' * 3_000_000}</p>"
        (fitting_directory / "report.html").write_bytes((report_html + padding).encode())
        chunked_responses = await record_chunked_read(client, result["report"])
    return Export(output_directory, result, app_html, report_html, chunked_responses)


async def record_chunked_read(client, uri):
    """Return the server's response for each URI that reading an oversized resource takes."""
    with pytest.raises(MCPError, match="limit of a message") as raised:
        await client.read_resource(uri)
    responses = {uri: {"error": {"message": str(raised.value)}}}
    offset = 0
    while True:
        chunk_uri = f"{uri}?offset={offset}"
        blob = (await client.read_resource(chunk_uri)).contents[0].blob
        responses[chunk_uri] = {"result": {"contents": [{"blob": blob}]}}
        if not blob:
            return responses
        offset += len(base64.b64decode(blob))


@pytest.fixture
async def page():
    """An offline Chromium page as wide as a phone."""
    executable = shutil.which("chromium")
    if not executable:
        pytest.skip("This test needs Chromium.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=executable, args=["--enable-unsafe-swiftshader"]
        )
        yield await browser.new_page(viewport={"width": 360, "height": 900}, offline=True)
        await browser.close()


async def measure_red_fraction(page):
    """Return the fraction of the 3D viewer's pixels that are red."""
    await page.wait_for_timeout(500)
    screenshot = await page.locator("model-viewer").screenshot(timeout=BROWSER_TIMEOUT_MS)
    pixels = np.array(Image.open(io.BytesIO(screenshot))).astype(int)
    return np.mean(pixels[..., 0] - pixels[..., 1] > 120)


async def test_read_only_tools_write_nothing(copied, answered_photo, home):
    def read_store():
        return {path: path.read_bytes() if path.is_file() else None for path in home.rglob("*")}

    arguments = {
        "Fit": {"garment": SKIRT, "channel": "bottom_edge", "target": 40},
        "Swatch": {"garment": SKIRT},
    }
    async with copied(answered_photo) as call:
        expected = read_store()
        for tool in sorted(READ_ONLY_TOOLS - {"List", "Wait"}):
            await call(tool, **arguments.get(tool, {}))
            assert read_store() == expected, tool
        await ToolClient(call.client)("List")
        with pytest.raises(InputError, match="no job"):
            await ToolClient(call.client)("Wait", job="unknown")
        assert read_store() == expected


def test_files_stay_inside_output_directory(export):
    for name in export.result["files"]:
        assert (export.directory / name).resolve().is_relative_to(export.directory)


def test_glb_has_body_and_node_for_each_pattern(export):
    pattern_names = {path.stem for path in export.directory.glob("patterns/*.json")}
    scene = trimesh.load_scene(export.directory / "outfit.glb")
    assert set(scene.geometry) == {"body", *pattern_names}


def test_mesh_formats_have_same_bounds(export):
    expected = trimesh.load_scene(export.directory / "outfit.glb").bounds
    obj_bounds = trimesh.load_scene(export.directory / "outfit.obj").bounds
    assert np.allclose(obj_bounds, expected, atol=5e-4)
    stage = Usd.Stage.Open(str(export.directory / "outfit.usdc"))
    box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(stage.GetDefaultPrim()).GetRange()
    assert np.allclose([box.GetMin(), box.GetMax()], expected, atol=5e-4)


def test_obj_material_names_existing_texture(export):
    materials = (export.directory / "outfit.mtl").read_text()
    texture_name = materials.split("map_Kd ")[1].split()[0]
    assert (export.directory / texture_name).is_file()


def test_result_file_lists_missing_back_view(export):
    assumptions = json.loads((export.directory / "result.json").read_bytes())["guessed"]
    assert any("No photo shows the back" in line for line in assumptions)


def test_report_shows_finished_measurements_and_photo_comparison(export):
    for garment in export.result["garments"].values():
        sizes = garment["finished_measurements_cm"]
        assert {"hem", "length"} <= sizes.keys()
        for size in sizes.values():
            assert f"<td>{size:g} cm (" in export.report_html
    assert "<th>Chest<td>" in export.report_html
    assert export.report_html.count("<h3>Finished measurements") == len(GARMENTS)
    assert export.report_html.count("<h3>Compared with the photo") == len(GARMENTS)


async def test_report_works_offline_and_escapes_names(export, page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    await page.goto((export.directory / "report.html").as_uri())
    await page.wait_for_function(IS_MODEL_LOADED, timeout=BROWSER_TIMEOUT_MS)

    assert await measure_red_fraction(page) > 0.01
    await page.get_by_label(SKIRT, exact=True).uncheck()
    assert await measure_red_fraction(page) == 0
    await page.fill("#blend", "30")
    assert await page.evaluate("document.querySelector('#result').style.opacity") == "0.3"
    assert await page.evaluate("window.hacked") is None
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    assert await page.get_by_role("heading", name=TOP).count() == 1
    assert not errors


async def test_app_loads_report_whole_or_in_chunks(export, page):
    single_response = {
        export.result["report"]: {"result": {"contents": [{"text": export.report_html}]}}
    }
    for responses in (single_response, export.chunked_responses):
        await page.goto("about:blank")
        await page.evaluate(HOST_SCRIPT, [export.app_html, export.result, responses])
        await page.frame_locator("iframe").locator("#strain").wait_for()
    frame = page.frames[1]
    await frame.wait_for_function(IS_MODEL_LOADED, timeout=BROWSER_TIMEOUT_MS, polling=200)
    assert await frame.evaluate("padding.textContent === 'स'.repeat(3e6)")
