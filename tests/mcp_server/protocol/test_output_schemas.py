"""Output schemas, as a client that validates structured content against them sees them.

The SDK's client validates by default, so every other test of a tool checks its schema too.
"""

import json

import pytest
from jsonschema import Draft202012Validator
from mcp import Client

from mcp_server import server as server_module
from mcp_server.tools.registry import load_registry
from schemas.protocol import JOB_META_KEY

pytestmark = pytest.mark.anyio
MAX_LISTING_BYTES = 100_000


def create_validator(tool_name):
    return Draft202012Validator(load_registry()[tool_name].listing.output_schema)


def test_only_tools_without_images_have_output_schema():
    for name, tool in load_registry().items():
        schema = tool.listing.output_schema
        assert (schema is None) == tool.spec.may_return_image, name
        if schema is not None:
            assert schema["type"] == "object", name
            assert "$ref" not in json.dumps(schema), name
            Draft202012Validator.check_schema(schema)


async def test_listing_stays_small(server):
    async with Client(server()) as client:
        listing = await client.list_tools()
    assert len(listing.model_dump_json(exclude_none=True)) < MAX_LISTING_BYTES


async def test_schema_refuses_other_tools_result(opened):
    async with opened() as call:
        status = await call("Status")
        draft = await call("Draft")
    assert create_validator("Status").is_valid(status)
    assert create_validator("Draft").is_valid(draft)
    assert not create_validator("Status").is_valid(draft)
    assert not create_validator("Draft").is_valid(status)


async def call_through_job(client, tool_name, arguments):
    """Return the pending result of a slow call, and the result that Wait finally gives for it."""
    pending = await client.call_tool(tool_name, arguments)
    job_id = pending.meta[JOB_META_KEY]
    result = pending
    while JOB_META_KEY in (result.meta or {}):
        result = await client.call_tool("Wait", {"job": job_id})
    return pending, result


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_validating_client_accepts_pending_and_awaited_results(
    mode, server, examples, monkeypatch
):
    async with Client(server(), mode=mode, validate_tool_results=True) as client:
        open_result = await client.call_tool("Open", {"design": str(examples / "skirt.yaml")})
        arguments = {"fitting": open_result.structured_content["fitting"]}
        monkeypatch.setattr(server_module, "INLINE_RESULT_TIMEOUT_SECONDS", 0.001)
        pending, report = await call_through_job(client, "Answer", arguments)
        _, rendering = await call_through_job(client, "Render", arguments)

    assert create_validator("Answer").is_valid(report.structured_content)
    assert report.structured_content["step"] == 0
    assert rendering.content[1].type == "image"
    for name, tool in load_registry().items():
        if tool.listing.output_schema:
            accepts_pending = create_validator(name).is_valid(pending.structured_content)
            assert accepts_pending == tool.spec.needs_admission, name
