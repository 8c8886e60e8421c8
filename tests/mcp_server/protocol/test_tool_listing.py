"""The tool table, and the schemas and hints that the server derives from it."""

import inspect
import subprocess
import sys
from types import UnionType
from typing import TypeAliasType, get_args, get_origin

import pytest
from mcp import Client

from benchmarks.support.request_validation import walk_objects
from mcp_server.protocol.results import ImageResult
from mcp_server.tools.registry import load_registry
from schemas.protocol import ToolName
from schemas.tool_specs import TOOL_SPECS

pytestmark = pytest.mark.anyio


@pytest.fixture
async def listings(server):
    async with Client(server()) as client:
        return {tool.name: tool for tool in (await client.list_tools()).tools}


def list_union_members(annotation):
    if isinstance(annotation, TypeAliasType):
        return list_union_members(annotation.__value__)
    return get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)


def test_table_has_each_tool_name_once():
    assert [spec.name for spec in TOOL_SPECS] == list(ToolName)


def test_table_agrees_with_return_annotations():
    for name, tool in load_registry().items():
        if name == ToolName.WAIT:
            continue
        members = list_union_members(inspect.signature(tool.function).return_annotation)
        image_members = [member for member in members if get_origin(member) is ImageResult]
        models = {get_args(member)[0] if member in image_members else member for member in members}
        assert models == {tool.spec.result_model}, name
        assert tool.spec.may_return_image == bool(image_members), name


def test_models_are_offered_only_tools_of_their_role():
    for spec in TOOL_SPECS:
        assert set(spec.llm_roles) <= set(spec.roles), spec.name


def test_handshake_does_not_wait_for_tool_imports():
    source = "import sys, mcp_server.server; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"sim_core", "vision_core", "schemas.tool_specs"} & set(modules)


async def test_each_tool_is_listed_with_description_and_hints(listings):
    assert list(listings) == list(ToolName)
    for tool in listings.values():
        assert 20 < len(tool.description) < 600
        assert tool.annotations


async def test_input_schemas_are_flat_and_closed(listings):
    for tool in listings.values():
        assert not {"anyOf", "oneOf", "allOf"} & tool.input_schema.keys()
        for schema in walk_objects(tool.input_schema):
            assert not {"$ref", "$defs", "prefixItems"} & schema.keys()
            if schema.get("type") == "object":
                assert schema["additionalProperties"] is False
                assert "properties" in schema


async def test_null_argument_is_treated_as_omitted(opened):
    async with opened() as call:
        assert await call("Draft", edits=None) == await call("Draft")


async def test_hints_mark_tools_that_write_or_discard(listings):
    for name in ("Export", "Repose", "Animate", "Delete", "PlanLayers", "SetBody"):
        assert listings[name].annotations.destructive_hint
        assert not listings[name].annotations.read_only_hint
    for name in ("Match", "Check"):
        assert not listings[name].annotations.destructive_hint
        assert not listings[name].annotations.read_only_hint
