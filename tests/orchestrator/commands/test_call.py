"""The arguments of `dressagent call`, and the images that it saves."""

import base64
import json
import os
from pathlib import Path

import pytest
from mcp.types import CallToolResult, ImageContent, TextContent

from mcp_server.storage.store import RECORD_FILE, Store
from orchestrator.commands.call import format_tool_result, parse_tool_arguments
from orchestrator.commands.call_images import MAX_IMAGE_COUNT
from schemas.base import InputError

FITTING_ID = "0123abcd"


def format_image_result(value, fitting_id=None):
    """Format a result with the JSON `value` and one image, and return the saved image's path."""
    image = ImageContent(data=base64.b64encode(b"jpeg").decode(), mime_type="image/jpeg")
    result = CallToolResult(content=[TextContent(text=json.dumps(value)), image])
    (path,) = json.loads(format_tool_result(result, fitting_id))["pictures"]
    assert Path(path).read_bytes() == b"jpeg"
    return Path(path)


def format_text_result(value):
    return format_tool_result(CallToolResult(content=[TextContent(text=json.dumps(value))]))


def test_images_are_limited_and_deleted_with_their_fitting(home):
    store = Store(home, "local")
    with store.create_fitting_directory() as directory:
        (directory / RECORD_FILE).write_text("{}")
    paths = [format_image_result({"fitting": directory.name})]
    paths += [format_image_result({}, directory.name) for _ in range(MAX_IMAGE_COUNT)]
    assert sorted(directory.rglob("*.jpg")) == paths[1:]
    store.delete_fitting(directory.name)
    assert not list(home.rglob("*.jpg"))


def test_malformed_fitting_id_does_not_escape_image_directory(home):
    path = format_image_result({"fitting": "../../outside"})
    assert path.resolve().is_relative_to(home / "pictures")


def test_delete_removes_only_that_remote_fittings_images(home):
    format_image_result({}, FITTING_ID)
    other_path = format_image_result({}, "4567abcd")
    format_text_result({"deleted": FITTING_ID})
    assert list(home.rglob("*.jpg")) == [other_path]


def test_expired_remote_images_are_removed():
    path = format_image_result({}, FITTING_ID)
    os.utime(path.parent, (0, 0))
    format_text_result({})
    assert not path.exists()


def test_value_is_json_text_or_file(tmp_path):
    (tmp_path / "edits").write_text("[1]", encoding="utf-8-sig")
    pairs = ["step=2", "fitting=1234e567", "note=a=b", f"edits=@{tmp_path / 'edits'}"]
    expected = {"step": 2, "fitting": "1234e567", "note": "a=b", "edits": [1]}
    assert parse_tool_arguments(pairs) == expected


def test_repeated_key_is_refused():
    with pytest.raises(InputError, match=r"body is given twice.*'b\.yaml'"):
        parse_tool_arguments(["body=a.yaml", "body=b.yaml"])


def test_photo_body_is_a_path():
    assert parse_tool_arguments(["photo_body=a.yaml"]) == {"photo_body": Path.cwd() / "a.yaml"}
