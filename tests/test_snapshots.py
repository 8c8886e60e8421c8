"""Pinned contracts: the tools as clients see them, the stored formats, and the examples' patterns.

After an intended change, run `python tests/test_snapshots.py` and review the difference.
`benchmarks.snapshots` pins tool results and drapes, which are exact only on one machine.
"""

import json
from pathlib import Path

import anyio
import pytest

from garment_core.drafting import draft_outfit
from garment_core.files import read_design
from mcp_server.runtime.authorization import PathPolicy
from mcp_server.runtime.worker_pool import WorkerPool
from mcp_server.server import Server
from mcp_server.storage.fitting import Fitting
from schemas.outfit import Outfit
from schemas.tool_specs import TOOLS_BY_ROLE
from sim_core.body.tape import measurements

SNAPSHOTS = Path(__file__).with_name("snapshots")
EXAMPLES = Path(__file__).parents[1] / "examples"


def describe_tools():
    tools = anyio.run(Server(Path(), PathPolicy(), WorkerPool()).list_tools)
    return {
        tool.name: tool.model_dump(mode="json", by_alias=True, exclude_none=True)
        | {"roles": sorted(role for role, names in TOOLS_BY_ROLE.items() if tool.name in names)}
        for tool in tools
    }


def list_key_paths(schema, definitions, prefix):
    """Yield each key that a JSON schema allows, with its type or choices and its default."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name == "Outfit" and prefix != "outfit":
            yield f"{prefix}: outfit"
            return
        schema = definitions[name]
    children = [(f"{prefix}.{key}", part) for key, part in schema.get("properties", {}).items()]
    children += [(prefix, part) for part in schema.get("anyOf", ())]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            children.append((f"{prefix}.*", schema[key]))
    if "default" in schema and not isinstance(schema["default"], dict):
        yield f"{prefix} = {json.dumps(schema['default'])}"
    if not children:
        yield f"{prefix}: {schema.get('enum') or schema.get('type')}"
    for path, child in children:
        yield from list_key_paths(child, definitions, path)


def describe_formats():
    formats = {}
    for name, model in (("outfit", Outfit), ("fitting", Fitting)):
        schema = model.model_json_schema(mode="serialization")
        formats[name] = sorted(set(list_key_paths(schema, schema["$defs"], name)))
    return formats


def describe_patterns():
    """Return each example garment's panel names, stitch count and area in square centimetres."""
    summaries = {}
    for file_name in ("dress.yaml", "shirt.yaml", "skirt.yaml", "outfit.json"):
        outfit = read_design(EXAMPLES / file_name)
        for name, pattern in draft_outfit(outfit, measurements(outfit.body)).items():
            summaries[f"{file_name} {name}"] = {
                "panels": " ".join(pattern.panels),
                "stitch_count": len(pattern.stitches),
                "area_cm2": round(pattern.area),
            }
    return summaries


DESCRIBERS = {"tools": describe_tools, "formats": describe_formats, "patterns": describe_patterns}


@pytest.mark.parametrize("name", DESCRIBERS)
def test_contract_matches_snapshot(name):
    assert DESCRIBERS[name]() == json.loads((SNAPSHOTS / f"{name}.json").read_bytes())


if __name__ == "__main__":
    SNAPSHOTS.mkdir(exist_ok=True)
    for name, describe in DESCRIBERS.items():
        text = json.dumps(describe(), indent=1, ensure_ascii=False) + "\n"
        (SNAPSHOTS / f"{name}.json").write_text(text, encoding="utf-8")
