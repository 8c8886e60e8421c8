"""`stored` holds a fitting in each format version. Each must open with every value it has."""

import json
from functools import reduce
from operator import getitem

import pytest
from pydantic import ValidationError

from garment_core.files import read_design
from mcp_server.storage.migration import infer_step_origin, parse_fitting
from mcp_server.storage.store import RECORD_FILE

# Where version 2 has each value that version 1 has under another top-level key.
MOVED_KEYS = {
    "reading": "photo.perception_file",
    "own_reading": "photo.uncorrected_perception_file",
    "left_out": "photo.rejected_views",
    "earlier_masks": "photo.undo_perception_files",
    "aligned": "photo.is_aligned",
    "focus": "focus_notes",
    "routes": "textures.routes",
    "textured": "textures.applied_tools",
    "pictures": "textures.stored_files",
    "layer": "history.open_layer",
    "current": "history.current_step",
    "first": "history.plan_start_index",
    "finished": "history.final_steps",
    "notices": "run_log.notices",
    "log": "run_log.decisions",
    "transcript": "run_log.transcript",
    "seconds": "run_log.seconds",
}
MOVED_VIEW_KEYS = {
    "picture": "image_file",
    "reading": "perception_file",
    "pose": "pose",
    "camera": "camera",
    "generated": "is_generated",
    "off": "removed_garment_count",
}


def contains_values(actual, expected):
    """Return whether the JSON value `actual` equals `expected`, but for keys that it adds."""
    if isinstance(expected, dict):
        return all(
            key in actual and contains_values(actual[key], value) for key, value in expected.items()
        )
    if isinstance(expected, list):
        if len(actual) != len(expected):
            return False
        return all(map(contains_values, actual, expected, strict=True))
    return actual == expected


def flatten_to_version_1(record):
    """Return the values of a version 2 photo record under their version 1 keys."""
    flat = dict(record, format_version=1)
    for key, path in MOVED_KEYS.items():
        flat[key] = reduce(getitem, path.split("."), record)
    flat["steps"] = [entry["step"] for entry in record["history"]["entries"]]
    flat["programs"] = [entry["outfit"] for entry in record["history"]["entries"]]
    body = record["photo"]["uncorrected_body"]
    flat["own_body"] = [body["figure"], body["pose"], body["camera"]] if body else None
    flat["sights"] = {
        name: {old_key: view[new_key] for old_key, new_key in MOVED_VIEW_KEYS.items()}
        for name, view in record["photo"]["views"].items()
    }
    return flat


def read_record(directory):
    return json.loads((directory / RECORD_FILE).read_bytes())


def parse_record(record):
    return parse_fitting(json.dumps(record).encode())


@pytest.fixture
def version_1_record(finished_photo):
    return read_record(finished_photo)


@pytest.fixture
def version_2_directory(finished_photo):
    return finished_photo.with_name("5c0e7d21")


@pytest.mark.anyio
async def test_version_1_fitting_keeps_every_value(copied, finished_photo, version_1_record):
    async with copied(finished_photo) as call:
        record = call.load_fitting().model_dump(mode="json")
    assert "wearer" not in version_1_record
    assert record["format_version"] == 2
    assert contains_values(flatten_to_version_1(record), version_1_record)


def test_version_1_keys_that_fixture_leaves_empty_are_migrated(version_1_record):
    pose = version_1_record["pose"]
    camera = version_1_record["camera"]
    view = {"picture": "a.png", "reading": "b.npz", "pose": pose, "camera": camera}
    version_1_record |= {
        "wearer": {"height": 155.0},
        "own_reading": "c.npz",
        "own_body": [{"height": 181.0}, pose, camera],
        "sights": {"peeled 2": view | {"generated": True, "off": 2}},
        "left_out": {"back": "the image model declined"},
        "focus": {"top": "the collar"},
        "earlier_masks": ["d.npz"],
        "notices": ["A notice."],
        "layer": 1,
        "first": 2,
        "aligned": True,
        "transcript": [{"agent": "tailor", "text": "A turn."}],
    }
    record = parse_record(version_1_record).model_dump(mode="json")
    assert contains_values(flatten_to_version_1(record), version_1_record)


def test_version_1_design_has_no_photo_input(version_1_record):
    version_1_record |= {"source": "design", "reading": "reading.npz", "own_reading": "reading.npz"}
    assert parse_record(version_1_record).photo is None


def test_version_1_steps_get_origins(version_1_record):
    steps = parse_record(version_1_record).history.steps
    assert [step.origin.kind for step in steps] == ["answer", "match", "answer"]


@pytest.mark.parametrize(
    ("note", "spent", "expected"),
    [
        ("a mask was corrected", False, {"kind": "remeasure"}),
        ("answered", True, {"kind": "edit"}),
        ("fitted length of coat", True, {"kind": "edit"}),
        (
            "fitted hem_width of coat of arms",
            True,
            {"kind": "fit", "garment": "coat of arms", "channel": "hem_width"},
        ),
    ],
)
def test_origin_is_inferred_from_note(note, spent, expected):
    assert infer_step_origin(note, spent).model_dump() == expected


def test_version_1_record_with_missing_outfit_of_step_is_refused(version_1_record):
    version_1_record["programs"].pop()
    with pytest.raises(ValidationError, match="steps has 3 items, but programs has 2"):
        parse_record(version_1_record)


def test_version_1_record_with_unknown_key_is_refused(version_1_record):
    with pytest.raises(ValidationError, match="unknown_key"):
        parse_record(version_1_record | {"unknown_key": 1})


def test_stored_outfit_keeps_every_value(version_1_record, tmp_path):
    path = tmp_path / "outfit.json"
    path.write_text(json.dumps(version_1_record["outfit"]))
    assert contains_values(read_design(path).model_dump(mode="json"), version_1_record["outfit"])


@pytest.mark.anyio
async def test_reading_version_1_fitting_does_not_rewrite_it(copied, finished_photo):
    async with copied(finished_photo) as call:
        await call("Status")
        image_result = await call.client.call_tool("Render", {"fitting": call.id, "step": 0})
        record_path = call.load_fitting().directory / RECORD_FILE
    assert image_result.content[-1].type == "image"
    assert record_path.read_bytes() == (finished_photo / RECORD_FILE).read_bytes()


@pytest.mark.anyio
@pytest.mark.slow
async def test_version_1_fitting_can_be_exported_and_edited(copied, finished_photo):
    async with copied(finished_photo) as call:
        result = await call("Export", quality="patterns")
        assert any(name.startswith("textures/") for name in result["files"])
        await call("Rollback", step=0)
        step = await call("Simulate", edits=[])
        assert all(garment["overlap"] > 0.85 for garment in step["garments"].values())
        assert read_record(call.load_fitting().directory)["format_version"] == 2


def test_version_2_fitting_keeps_every_value(version_2_directory):
    record = read_record(version_2_directory)
    assert contains_values(parse_record(record).model_dump(mode="json"), record)


@pytest.mark.parametrize("part", [None, "textures", "history", "run_log"])
def test_version_2_record_with_unknown_key_is_refused(version_2_directory, part):
    record = read_record(version_2_directory)
    (record[part] if part else record)["unknown_key"] = 1
    with pytest.raises(ValidationError, match="unknown_key"):
        parse_record(record)


@pytest.mark.anyio
async def test_version_2_fitting_can_be_rendered_and_finished(copied, version_2_directory):
    async with copied(version_2_directory) as call:
        assert (await call("Render", view="change"))["step"] == 1
        assert (await call("Finish"))["next"] == "Call Export next."
