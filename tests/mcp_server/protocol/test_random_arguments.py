"""Every tool answers random arguments with a result or an input error, and never crashes."""

import json
import shutil
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcp import Client

from garment_core.parameters import PARAMETERS
from schemas.protocol import BAD_INPUT_META_KEY

ARBITRARY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=20) | st.sampled_from(["", "\0", "../..", "~nobody", "a" * 5000, "upload:"]),
    lambda children: st.lists(children, max_size=3)
    | st.dictionaries(st.text(max_size=5), children, max_size=3),
    max_leaves=5,
)  # fmt: skip
# Used unless the random arguments replace them, since these tools' own defaults are slow.
FAST_DEFAULTS = {"Animate": {"seconds": 0.1}, "Export": {"quality": "patterns"}}


def build_strategy(schema, name, sample_values):
    """Return values that match `schema` nine times in ten, so that calls pass validation.

    `sample_values` has the values to draw for a property, by its `name`.
    """
    if "anyOf" in schema:
        options = [build_strategy(option, name, sample_values) for option in schema["anyOf"]]
        valid_values = st.one_of(*options)
    elif "enum" in schema or name in sample_values:
        valid_values = st.sampled_from(sample_values.get(name) or schema["enum"])
    elif "properties" in schema:
        optional = {
            key: build_strategy(child, key, sample_values)
            for key, child in schema["properties"].items()
        }
        required = {key: optional.pop(key) for key in schema.get("required", ())}
        valid_values = st.fixed_dictionaries(required, optional=optional)
    elif schema["type"] == "array":
        valid_values = st.lists(build_strategy(schema["items"], "", sample_values), max_size=2)
    else:
        valid_values = {
            "integer": st.integers(-1, 3),
            "number": st.floats(-1, 2),
            "boolean": st.booleans(),
            "null": st.none(),
        }.get(schema["type"], st.text(max_size=8))
    return st.integers(0, 9).flatmap(lambda digit: ARBITRARY_JSON if digit == 9 else valid_values)


def check_tool(call_tool, tool, sample_values):
    strategy = build_strategy(tool.input_schema, "", sample_values)

    @settings(
        max_examples=6 if tool.name in ("Repose", "Animate") else 25,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy.filter(lambda value: isinstance(value, dict)))
    def check_arguments(arguments):
        provided = {name: value for name, value in arguments.items() if value is not None}
        result = call_tool(tool.name, FAST_DEFAULTS.get(tool.name, {}) | provided)
        if result.is_error:
            assert BAD_INPUT_META_KEY in (result.meta or {}), result.content[0].text

    check_arguments()


@pytest.mark.slow
def test_random_arguments_give_result_or_input_error(server, examples, home, tmp_path):
    """Each tool starts from the same fitting of one skirt, with one step except for Answer."""
    sample_values = {
        "garment": ["a"],
        "name": ["a", "b.yaml"],
        "parameter": list(PARAMETERS),
        "quality": ["patterns", "preview"],
        "seconds": [-1, 0.1, 1e9],
        "design": [str(path) for path in examples.glob("*.*")],
        "body": [str(examples / "measurements.yaml"), str(examples / "outfit.jpg")],
        "height": ["160cm", 1.8, "tall"],
    }
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server())) as client,
    ):

        def call_tool(name, arguments):
            return portal.call(partial(client.call_tool, name, arguments, read_timeout_seconds=120))

        fitting_id = json.loads(call_tool("Open", {}).content[0].text)["fitting"]
        skirt = {"name": "a", "kind": "skirt"}
        call_tool("PlanLayers", {"fitting": fitting_id, "garments": [skirt]})
        planned_store = shutil.copytree(home, tmp_path / "planned")
        call_tool("Answer", {"fitting": fitting_id})
        answered_store = shutil.copytree(home, tmp_path / "answered")

        for tool in portal.call(client.list_tools).tools:
            shutil.rmtree(home)
            shutil.copytree(planned_store if tool.name == "Answer" else answered_store, home)
            check_tool(call_tool, tool, sample_values | {"fitting": [fitting_id]})
