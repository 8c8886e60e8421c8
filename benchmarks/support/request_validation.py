"""The providers' documented rules for a request. Each check raises if the request breaks one."""

import base64
import hashlib
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator
from PIL import Image


def walk_objects(value: object) -> Iterator[dict[str, Any]]:
    """Yield each object in the JSON `value`, depth first, starting with `value` if it is one."""
    if isinstance(value, dict):
        yield value
        for child in value.values():
            yield from walk_objects(child)
    elif isinstance(value, list):
        for child in value:
            yield from walk_objects(child)


def extract_images(body: dict[str, Any]) -> list[bytes]:
    """Return the image files in the request `body`, in either provider's format."""
    images_base64 = []
    for part in walk_objects(body):
        if part.get("type") == "image":
            images_base64.append(part["source"]["data"])
        elif part.get("type") == "input_image":
            images_base64.append(part["image_url"].partition(",")[2])
    return [base64.b64decode(image, validate=True) for image in images_base64]


def compute_thinking_signature(body: dict[str, Any], messages: list[Any]) -> str:
    """Return the signature of a thinking block that follows `messages`.

    It covers the system prompt and the tools of `body` too, so any change of history breaks it.
    """
    history = json.dumps([body["system"], body["tools"], messages], sort_keys=True)
    return hashlib.sha256(history.encode()).hexdigest()


def check_anthropic_request(body: dict[str, Any]) -> None:
    _check_common_rules(body, [tool["input_schema"] for tool in body["tools"]])
    assert body["max_tokens"] > 0
    assert not {"temperature", "tool_choice"} & body.keys()
    breakpoint_count = sum("cache_control" in part for part in walk_objects(body))
    assert breakpoint_count <= 4, "There are too many cache breakpoints."
    messages = body["messages"]
    for part in walk_objects(messages):
        if part.get("type") == "text":
            assert part["text"].strip(), "A text block is empty."
    pending_call_ids: list[str] = []
    for index, message in enumerate(messages):
        blocks = message["content"]
        assert blocks
        assert message["role"] == ("user" if index % 2 == 0 else "assistant")
        result_ids = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        assert result_ids == pending_call_ids, "The tool results do not match the calls."
        leading_ids = [block.get("tool_use_id") for block in blocks[: len(result_ids)]]
        assert leading_ids == result_ids, "The tool results do not start the message."
        pending_call_ids = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if message["role"] == "assistant":
            signature = compute_thinking_signature(body, messages[:index])
            assert blocks[0]["signature"] == signature, "The history has changed."
    assert messages[-1]["role"] == "user"


def check_openai_request(body: dict[str, Any]) -> None:
    schemas = [tool["parameters"] for tool in body["tools"]]
    _check_common_rules(body, schemas)
    assert body["store"] is False
    for schema in walk_objects(schemas):  # These are the rules of strict mode.
        assert not {"default", "oneOf", "allOf", "prefixItems"} & schema.keys()
        if schema.get("type") == "object":
            assert schema["additionalProperties"] is False
            assert set(schema["required"]) == set(schema["properties"])

    def list_items(item_type: str) -> list[dict[str, Any]]:
        return [item for item in body["input"] if item.get("type") == item_type]

    call_ids = [item["call_id"] for item in list_items("function_call")]
    output_ids = [item["call_id"] for item in list_items("function_call_output")]
    assert output_ids == call_ids, "The tool outputs do not match the calls."
    # The provider stores nothing, so a reasoning item can be sent back only with its content.
    assert all(item["encrypted_content"] for item in list_items("reasoning"))


def check_image_edit_request(fields: dict[str, bytes]) -> None:
    """Check the form `fields` of OpenAI's image edit, and that the image has no EXIF data."""
    width, height = map(int, fields["size"].split(b"x"))
    assert width % 16 == 0
    assert height % 16 == 0
    assert 655_360 <= width * height <= 8_294_400
    assert "input_fidelity" not in fields
    assert fields["prompt"]
    assert len(fields["image"]) < 50e6
    image = Image.open(io.BytesIO(fields["image"]))
    assert not image.getexif()
    if "mask" in fields:
        assert len(fields["mask"]) < 4e6
        mask = Image.open(io.BytesIO(fields["mask"]))
        assert mask.size == image.size
        assert mask.mode == "RGBA"


def _check_common_rules(body: dict[str, Any], tool_schemas: list[dict[str, Any]]) -> None:
    """Check the tools' names and schemas, and the size limits on `body` and its images."""
    assert all(re.fullmatch(r"[\w-]{1,64}", tool["name"], re.ASCII) for tool in body["tools"])
    for schema in tool_schemas:
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
        assert not {"anyOf", "oneOf", "allOf"} & schema.keys()
    assert len(json.dumps(body)) < 32e6
    images = extract_images(body)
    assert len(images) <= 100
    max_side_pixels = 2000 if len(images) > 20 else 8000
    for data in images:
        image = Image.open(io.BytesIO(data))
        assert image.format == "JPEG"
        assert max(image.size) <= max_side_pixels
