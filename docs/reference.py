"""Write the pages that derive from the code: `python docs/reference.py`."""

from pathlib import Path

import anyio

from garment_core.parameter_reference import render_parameter_tables
from mcp_server.runtime.authorization import PathPolicy
from mcp_server.runtime.worker_pool import WorkerPool
from mcp_server.server import Server
from schemas.tool_specs import TOOLS_BY_ROLE

DOCS_DIRECTORY = Path(__file__).parent
GENERATED_MARKER = "<!-- The rest of this page is written by reference.py. -->\n"


def format_tool_reference() -> str:
    """Return Markdown for each tool, with the description and arguments that a client receives."""
    server = Server(Path(), PathPolicy(), WorkerPool())
    lines = []
    for tool in anyio.run(server.list_tools):
        lines += [f"## {tool.name}", "", f"For {_format_roles(tool.name)}. {tool.description}", ""]
        required_names = tool.input_schema.get("required", ())
        for name, schema in tool.input_schema["properties"].items():
            label = name if name in required_names else f"{name}?"
            description = schema.get("description", "")
            lines.append(f"- `{label}`: {_format_schema_type(schema)}. {description}".strip())
        lines.append("")
    return "\n".join(lines).strip()


def _format_roles(tool_name: str) -> str:
    roles = [role for role in TOOLS_BY_ROLE if role != "all"]
    allowed_roles = [role for role in roles if tool_name in TOOLS_BY_ROLE[role]]
    return "every role" if allowed_roles == roles else ", ".join(allowed_roles)


def _format_schema_type(schema: dict) -> str:
    """Return a short description of the values that a JSON schema accepts, other than null."""
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        return " or ".join(map(_format_schema_type, options))
    if "enum" in schema:
        return " / ".join(schema["enum"])
    if "properties" in schema:
        fields = [_format_field(name, field) for name, field in schema["properties"].items()]
        return "{" + ", ".join(fields) + "}"
    if "items" in schema:
        return f"a list of {_format_schema_type(schema['items'])}"
    return schema["type"]


def _format_field(name: str, schema: dict) -> str:
    text = f"`{name}`: {_format_schema_type(schema)}"
    return f"{text} ({schema['description']})" if "description" in schema else text


def build_pages() -> dict[Path, str]:
    """Return the new text of each page: its current introduction, and then the generated part."""
    generated_parts = {
        DOCS_DIRECTORY / "parameters.md": render_parameter_tables(),
        DOCS_DIRECTORY / "tools.md": format_tool_reference(),
    }
    pages = {}
    for path, generated_part in generated_parts.items():
        introduction, _, _ = path.read_text(encoding="utf-8").partition(GENERATED_MARKER)
        pages[path] = f"{introduction}{GENERATED_MARKER}\n{generated_part}\n"
    return pages


def write_pages() -> None:
    for path, text in build_pages().items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_pages()
