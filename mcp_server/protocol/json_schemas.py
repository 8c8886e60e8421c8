"""The JSON schemas of tools, in a form that every host accepts: with no references or titles."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

type JsonSchema = dict[str, Any]


def build_input_schema(schema: JsonSchema) -> JsonSchema:
    """Return the argument `schema` with its references inlined, and each object closed.

    OpenAI's strict mode refuses an object that allows additional properties.
    """
    return _flatten_schema(schema, schema.get("$defs", {}))


def _flatten_schema(schema: Any, definitions: dict[str, JsonSchema]) -> Any:
    """Inline `definitions` in `schema`, which is any JSON value inside a schema."""
    if isinstance(schema, list):
        return [_flatten_schema(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    flattened = {
        keyword: _flatten_schema(value, definitions)
        for keyword, value in schema.items()
        if keyword not in ("$ref", "$defs", "title")
    }
    if flattened.get("type") == "object":
        flattened["additionalProperties"] = False
    return flattened


def build_output_schema(result_models: Sequence[type[BaseModel]]) -> JsonSchema:
    """Return the schema of a JSON object that is a serialization of one of `result_models`."""
    alternatives = []
    for model in result_models:
        schema = model.model_json_schema(mode="serialization")
        schema.pop("description", None)
        alternatives.append(_simplify_schema(schema, schema.get("$defs", {})))
    if len(alternatives) == 1:
        return alternatives[0]
    return {"type": "object", "anyOf": alternatives}  # MCP requires the type at the top level.


def _simplify_schema(schema: JsonSchema, definitions: dict[str, JsonSchema]) -> JsonSchema:
    """Return the output `schema` with `definitions` inlined, and without titles or defaults.

    Fields keep their descriptions, but the docstrings of classes are dropped.
    """
    if "$ref" in schema:
        definition = dict(definitions[schema["$ref"].rpartition("/")[2]])
        definition.pop("description", None)
        schema = definition | schema
    simplified: JsonSchema = {}
    for keyword, value in schema.items():
        match keyword, value:
            case (("$ref" | "$defs" | "title" | "default"), _):
                pass
            case "properties", _:
                simplified[keyword] = {
                    name: _simplify_schema(field, definitions) for name, field in value.items()
                }
            case (("anyOf" | "oneOf" | "prefixItems"), _):
                simplified[keyword] = [_simplify_schema(item, definitions) for item in value]
            case _, dict():
                simplified[keyword] = _simplify_schema(value, definitions)
            case _:
                simplified[keyword] = value
    return simplified
