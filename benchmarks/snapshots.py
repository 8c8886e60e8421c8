"""Record what the product computes, to check that a refactoring changes none of it.

python -m benchmarks.snapshots DIR [--section NAME]...

A section's first run writes DIR/NAME.json. Later runs compare with that file, print each
difference, and exit with status 1 if there is one. Drapes are bit-identical only on one kind of
CPU with the same libraries, so record and compare on the same machine.
"""

import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import anyio
import numpy as np
import typer
from mcp import Client, StdioServerParameters

from benchmarks.designs import sample_body_measurements
from garment_core.brief import Room
from garment_core.drafting import draft
from garment_core.formats.garmentcode_specification import to_specification
from garment_core.paper.files import render_pattern_files
from garment_core.random_designs import sample_design
from garment_core.sewing.instructions import build_instructions
from garment_core.sewing.piece_set import build_piece_set
from schemas.body import Figure
from schemas.cutting_options import CuttingOptions
from sim_core.wearing import drape_patterns

Snapshot = dict[str, Any]
CallTool = Callable[..., Awaitable[Any]]
EXAMPLES = Path(__file__).parents[1] / "examples"
TIMING_KEYS = {"seconds", "simulated_frames_a_second", "jobs"}


def compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def snapshot_patterns() -> Snapshot:
    """Return digests of 300 random patterns, and of the files for cutting of every fifteenth."""
    snapshot = {}
    measurements = sample_body_measurements(np.random.default_rng(0), 4)
    for index in range(300):
        body = measurements[index % len(measurements)]
        design = sample_design(np.random.default_rng([0, index]))
        pattern = draft(design, body, Room(index % 3, index % 3))
        specification = json.dumps(to_specification(pattern)).encode()
        snapshot[str(index)] = [compute_digest(specification), *map(str, pattern.limits)]
        if index % 15 == 0:
            pieces = build_piece_set(pattern, CuttingOptions())
            instructions = build_instructions(pieces, "garment", Figure(), body)
            for suffix, data in render_pattern_files(
                pieces, instructions, datetime(2027, 1, 1)
            ).items():
                snapshot[f"{index}{suffix}"] = [compute_digest(data)]
    return snapshot


def snapshot_drapes() -> Snapshot:
    """Return digests of the preview drapes of six random designs, with their reports."""
    snapshot = {}
    (body,) = sample_body_measurements(np.random.default_rng(0), 1)
    figure = Figure(height=body.height, measurements=body)
    for index in range(6):
        pattern = draft(sample_design(np.random.default_rng([1, index])), body)
        result = drape_patterns({"garment": pattern}, figure, None, "preview")
        digest = compute_digest(result.rest["garment"].vertices.tobytes())
        snapshot[str(index)] = [digest, result.reports["garment"].model_dump()]
    return snapshot


async def call_design_tools(call: CallTool, directory: Path) -> None:
    """Take a design through editing, export, posing and animation."""
    body = EXAMPLES / "measurements.yaml"
    await call("Open", design=str(EXAMPLES / "dress.yaml"), body=str(body))
    edits = [{"garment": "dress", "parameter": "flare-skirt.length", "value": "at the floor"}]
    await call("Simulate", edits=edits)  # It is refused before Answer.
    await call("Questionnaire", whole=True)
    await call("Answer")
    await call("Draft", edits=edits)
    await call("Fit", garment="dress", channel="bottom_edge", target=30)
    await call("Simulate", edits=edits, note="longer")
    for view in ("change", "around", "strain", "pattern"):
        await call("Render", view=view)
    await call("Rollback", step=0)
    await call("SetBody", height=180)
    await call("Done")
    await call("Status")
    await call("Finish")
    await call("PickColor", color="#336699")
    await call("Export", folder=str(directory))
    turns = [{"joint": "shoulder_left", "z": 40}]
    await call("Repose", turns=turns, folder=str(directory), quality="preview")
    await call("Animate", motion="walk", seconds=0.3, folder=str(directory))


async def call_photo_tools(call: CallTool, directory: Path) -> None:
    """Take the example photo through corrections, matching, every texture tool and export."""
    body = EXAMPLES / "measurements.yaml"
    await call("Open", photo=str(EXAMPLES / "outfit.jpg"), body=str(body))
    await call("Segment", shows="skin", boxes=[{"left": 0, "top": 95, "right": 99, "bottom": 99}])
    await call("Segment", undo=True)
    await call("PlanLayers")
    while (await call("Status"))["layer"] is not None:
        await call("Answer")
        await call("Simulate", edits=(await call("Match", evaluations=20))["edits"])
        await call("Measure")
        await call("Render")
        await call("Finish")
    await call("Align")
    for tool in ("Swatch", "WeaveTile", "RepeatPattern", "PasteLogo", "ContinuePrint"):
        await call(tool, garment="jacket")
    await call("Export", folder=str(directory), quality="preview")


async def snapshot_session(script: Callable[[CallTool, Path], Awaitable[None]]) -> Snapshot:
    """Return each result of `script` against a new server, and digests of the files it writes."""
    snapshot: Snapshot = {}
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        server = StdioServerParameters(
            command=sys.executable,
            args=["-m", "mcp_server", f"--allow={root}", f"--allow={EXAMPLES}"],
            env=os.environ | {"DRESSAGENT_HOME": str(root / "store")},
        )
        async with Client(server) as client:
            identity: dict[str, str] = {}

            async def call(tool: str, **arguments: Any) -> Any:
                result = await client.call_tool(tool, identity | arguments)
                while job := (result.meta or {}).get("dressagent/job"):
                    result = await client.call_tool("Wait", {"job": job})
                text, *images = (block.model_dump() for block in result.content)
                value = text["text"] if result.is_error else json.loads(text["text"])
                if tool == "Open":
                    identity["fitting"] = json.loads(text["text"])["fitting"]
                digests = [compute_digest(image["data"].encode()) for image in images]
                snapshot[f"{len(snapshot):02} {tool}"] = [value, *digests]
                return value

            await script(call, root / "out")
        (record,) = root.glob("store/fittings/*/*/fitting.json")
        snapshot["fitting.json"] = json.loads(record.read_bytes())
        snapshot |= snapshot_files(root / "out")
    text = json.dumps(snapshot).replace(identity["fitting"], "ID").replace(str(root), "ROOT")
    return json.loads(re.sub(re.escape(str(EXAMPLES)), "EXAMPLES", text))


def snapshot_files(directory: Path) -> Snapshot:
    """Return result.json's content and the other files' digests, except for timestamped DXF."""
    snapshot = {}
    for path in sorted(directory.rglob("[!.]*.*")):
        name = path.relative_to(directory).as_posix()
        if name == "result.json":
            snapshot[name] = json.loads(path.read_bytes())
        elif path.suffix != ".dxf":
            snapshot[name] = compute_digest(path.read_bytes())
    return snapshot


def find_differences(expected: Any, actual: Any, path: str) -> Iterator[str]:
    """Yield a line for each value of `actual` that differs from `expected`, timings aside."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in sorted((expected.keys() | actual.keys()) - TIMING_KEYS):
            pair = expected.get(key, "(absent)"), actual.get(key, "(absent)")
            yield from find_differences(*pair, f"{path}/{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from find_differences(*pair, f"{path}/{index}")
    elif expected != actual:
        yield f"{path}: expected {str(expected)[:120]}, got {str(actual)[:120]}"


SECTIONS: dict[str, Callable[[], Snapshot]] = {
    "patterns": snapshot_patterns,
    "drapes": snapshot_drapes,
    "design": partial(anyio.run, snapshot_session, call_design_tools),
    "photo": partial(anyio.run, snapshot_session, call_photo_tools),
}


def main(
    directory: Path,
    section: Annotated[list[str] | None, typer.Option(description=", ".join(SECTIONS))] = None,
) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    difference_count = 0
    for name in section or SECTIONS:
        text = json.dumps(SECTIONS[name](), indent=1)
        path = directory / f"{name}.json"
        if not path.exists():
            path.write_text(text, encoding="utf-8")
            print(f"{name}: recorded")
            continue
        differences = list(find_differences(json.loads(path.read_bytes()), json.loads(text), name))
        print(*differences[:40], f"{name}: {len(differences)} differences", sep="\n")
        difference_count += len(differences)
    raise typer.Exit(int(difference_count > 0))


if __name__ == "__main__":
    typer.run(main)
