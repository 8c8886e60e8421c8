"""Time each tool and each command, cold and warm, on a small input and a large one.

    python -m benchmarks.interfaces [tools|commands]

A cold tool is on its first call to a new server. A cold command starts its own server, and a warm
one uses a server that has read a photo. Tools that need an image model or a print are left out.
"""

import base64
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import anyio
import typer
from mcp import Client, StdioServerParameters
from PIL import Image

from orchestrator.connection.client import TOKEN_VARIABLE, ToolClient
from orchestrator.connection.local_server import open_endpoint

EXAMPLES_DIRECTORY = Path(__file__).parents[1] / "examples"
LARGE_PHOTO_MEGAPIXELS = 24
TEXTURE_TOOLS = ("Swatch", "WeaveTile", "RepeatPattern", "PasteLogo", "ContinuePrint", "PickColor")
SCORES = dict.fromkeys(("construction", "proportion", "fit", "layering", "physical"), 8)

Durations = defaultdict[str, list[float]]  # seconds by tool or command, in the order of the columns


def main(interface: Annotated[Literal["tools", "commands"], typer.Argument()] = "tools") -> None:
    durations: Durations = defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        os.environ["DRESSAGENT_HOME"] = str(directory / "store")
        small_photo = EXAMPLES_DIRECTORY / "outfit.jpg"
        large_photo = directory / "big.jpg"
        _enlarge_image(Image.open(small_photo)).save(large_photo)
        for photo, design in (
            (small_photo, EXAMPLES_DIRECTORY / "skirt.yaml"),
            (large_photo, EXAMPLES_DIRECTORY / "outfit.json"),
        ):
            if interface == "tools":
                anyio.run(_time_tools, photo, durations)
            else:
                _time_commands(photo, design, directory / design.stem, durations)
    print("| Seconds | Small, cold | Small, warm | Large, cold | Large, warm |")
    print("|---|---|---|---|---|")
    for name, row in durations.items():
        print(f"| {name} |", *(f"{seconds:.2f} |" for seconds in row))


def _enlarge_image(image: Image.Image) -> Image.Image:
    scale = (LARGE_PHOTO_MEGAPIXELS * 1e6 / (image.width * image.height)) ** 0.5
    return image.resize((int(scale * image.width), int(scale * image.height)))


@contextmanager
def _record_duration(durations: Durations, name: str) -> Generator[None]:
    start_time = time.perf_counter()
    yield
    durations[name].append(time.perf_counter() - start_time)


async def _time_tools(photo: Path, durations: Durations) -> None:
    """Start a server, and call every tool on it twice."""
    arguments = ["-m", "mcp_server", f"--allow={photo.parent}"]
    start_time = time.perf_counter()
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        await client.list_tools()
        print(f"From launch to the list of tools: {time.perf_counter() - start_time:.2f} s")
        for _ in ("cold", "warm"):
            await _call_every_tool(ToolClient(client), photo, durations)


async def _call_every_tool(tools: ToolClient, photo: Path, durations: Durations) -> None:
    """Time one call of each tool on a new fitting, in an order that the workflow allows."""

    async def time_tool(tool_name: str, **arguments: Any) -> Any:
        with _record_duration(durations, tool_name):
            return await tools(tool_name, **arguments)

    await time_tool("Check")
    await time_tool("Upload", name=photo.name, data=base64.b64encode(photo.read_bytes()).decode())
    fitting_id = (await time_tool("Open", photo=photo))["fitting"]
    await time_tool("List")

    time_fitting_tool = partial(time_tool, fitting=fitting_id)
    await time_fitting_tool("Describe")
    await time_fitting_tool("Segment", shows="background", points=[{"x": 1, "y": 50}])
    await time_fitting_tool("SetPose", keypoints=[{"name": "nose", "x": 50, "y": 12}])
    await time_fitting_tool("SetBody", height="170cm")
    await time_fitting_tool("PlanLayers")
    await time_fitting_tool("Questionnaire")
    await time_fitting_tool("Answer")
    garment_names = (await time_fitting_tool("Status"))["garments"]
    for tool_name in ("Render", "Measure", "Draft"):
        await time_fitting_tool(tool_name)
    await time_fitting_tool("Fit", garment=garment_names[0], channel="bottom_edge", target=50)
    edits = (await time_fitting_tool("Match"))["edits"]
    await time_fitting_tool("Simulate", edits=edits)
    scores = [{"garment": name} | SCORES for name in garment_names]
    await time_fitting_tool(
        "Scoring", scores=scores, discrepancies=[], comparison="better", done=True
    )
    await time_fitting_tool("Done")
    await time_fitting_tool("Rollback", step=0)
    open_layer = (await time_fitting_tool("Finish"))["layer"]
    while open_layer is not None:
        await tools("Answer", fitting=fitting_id)
        open_layer = (await tools("Finish", fitting=fitting_id))["layer"]
    await time_fitting_tool("Align")
    for tool_name in TEXTURE_TOOLS:
        await time_fitting_tool(tool_name, garment=garment_names[-1])
    await time_fitting_tool("Export")
    await time_fitting_tool("Repose", turns=[{"joint": "hip_left", "x": -30}])
    await time_fitting_tool("Animate", seconds=1)
    await time_fitting_tool("SetView", photo=photo, side="front")
    await time_fitting_tool("Delete")


def _time_commands(photo: Path, design: Path, output_directory: Path, durations: Durations) -> None:
    """Time each command with a server of its own, and then with a shared warm server."""
    arguments_by_command: dict[str, tuple[object, ...]] = {
        "doctor": (),
        "call": ("List",),
        "draft": (design, "-o", output_directory),
        "drape": (design, "-o", output_directory),
        "animate": (output_directory, "--motion", "walk", "--seconds", 1),
        "run": (photo, "-o", output_directory / "run"),
    }
    with open_endpoint(None, [photo, design.parent, output_directory]) as server:
        os.environ[TOKEN_VARIABLE] = server.tokens["all"]
        warm_options = ("--server", server.url)
        warm_up_directory = output_directory / "first"
        _run_command("run", photo, "-o", warm_up_directory, "--without=refinement", *warm_options)
        for command, arguments in arguments_by_command.items():
            for server_options in ((), warm_options):
                with _record_duration(durations, command):
                    _run_command(command, *arguments, *server_options)


def _run_command(*arguments: object) -> None:
    command = [sys.executable, "-m", "orchestrator", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    typer.run(main)
