"""The tools of `schemas.tool_specs`, with their imported functions and their schemas."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pkgutil import resolve_name
from types import MappingProxyType
from typing import Any

from mcp.server.mcpserver.tools import Tool as SdkTool
from mcp.types import Tool, ToolAnnotations
from pydantic import ValidationError

from mcp_server.protocol.json_schemas import JsonSchema, build_input_schema, build_output_schema
from mcp_server.protocol.resources import VIEWER_URI
from mcp_server.protocol.results import PendingResult, ToolReturnValue
from schemas.base import InputError, format_validation_error
from schemas.tool_specs import TOOL_SPECS, ToolEffect, ToolSpec


class RegisteredTool:
    """A tool's function, with the argument validator and the listing that derive from it.

    The function's first parameter is the `ToolContext`, and the others are the tool's arguments.
    Its docstring is the tool's description.
    """

    def __init__(self, spec: ToolSpec) -> None:
        self.spec = spec
        self.function: Callable[..., ToolReturnValue] = resolve_name(
            f"mcp_server.tools.{spec.function_path}"
        )
        self._context_name, *self._argument_names = inspect.signature(self.function).parameters

    @cached_property
    def _sdk_tool(self) -> SdkTool:
        """The argument model and schema. They are built on first use, as a command uses few."""
        return SdkTool.from_function(
            self.function,
            self.spec.name.value,
            context_kwarg=self._context_name,
            structured_output=False,
        )

    @cached_property
    def listing(self) -> Tool:
        """The tool's entry in the response to tools/list."""
        spec = self.spec
        return Tool(
            name=spec.name.value,
            description=inspect.getdoc(self.function),
            input_schema=build_input_schema(self._sdk_tool.parameters),
            output_schema=_build_tool_output_schema(spec),
            annotations=ToolAnnotations(
                read_only_hint=spec.effect is ToolEffect.READ_ONLY,
                destructive_hint=spec.effect is ToolEffect.DESTRUCTIVE,
                open_world_hint=spec.uses_image_model,
            ),
            _meta={"ui": {"resourceUri": VIEWER_URI}} if spec.has_viewer else None,
        )

    def validate_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return the function's keyword arguments for JSON `arguments`, or raise `InputError`."""
        unknown_names = sorted(arguments.keys() - self._argument_names)
        if unknown_names:
            raise InputError(
                f"{self.spec.name} has no argument {unknown_names[0][:40]!r}. "
                f"It takes {', '.join(self._argument_names) or 'none'}."
            )
        # A model in strict mode must send every argument, and sends null for those that it omits.
        provided = {name: value for name, value in arguments.items() if value is not None}
        try:
            return self._sdk_tool.fn_metadata.validate_arguments(provided)
        except ValidationError as error:
            raise InputError(f"{self.spec.name}: {format_validation_error(error)}") from None


def _build_tool_output_schema(spec: ToolSpec) -> JsonSchema | None:
    """Return the tool's output schema, which a client checks every successful result against.

    A tool that can return an image has none, since such a result has no structured content. The
    schema of a tool that can answer with its job allows that answer too.
    """
    if spec.result_model is None or spec.may_return_image:
        return None
    if spec.needs_admission:
        return build_output_schema([spec.result_model, PendingResult])
    return build_output_schema([spec.result_model])


@cache
def load_registry() -> Mapping[str, RegisteredTool]:
    """Return each tool by name. The first call imports the cores, which takes about a second."""
    return MappingProxyType({spec.name: RegisteredTool(spec) for spec in TOOL_SPECS})
