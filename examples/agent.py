"""A custom agent that needs only the MCP SDK: `python agent.py PHOTO OUTPUT_DIRECTORY`."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def call_tool(client: Client, tool_name: str, **arguments: object) -> dict:
    """Return the JSON result of a tool. If the server answers with a job, wait for that job."""
    response = await client.call_tool(tool_name, arguments)
    text = next(block.text for block in response.content if isinstance(block, TextContent))
    if response.is_error:
        raise RuntimeError(text)
    result = json.loads(text)
    if "job" in result:
        return await call_tool(client, "Wait", job=result["job"])
    return result


async def main(photo: str, output_directory: str) -> None:
    server_arguments = ["-m", "mcp_server", "--allow", photo, "--allow", output_directory]
    server = StdioServerParameters(
        command=sys.executable, args=server_arguments, env=dict(os.environ)
    )
    async with Client(server) as client:
        fitting_id = (await call_tool(client, "Open", photo=photo))["fitting"]
        await call_tool(client, "PlanLayers", fitting=fitting_id)
        while (await call_tool(client, "Status", fitting=fitting_id))["layer"] is not None:
            await call_tool(client, "Answer", fitting=fitting_id)
            match = await call_tool(client, "Match", fitting=fitting_id, evaluations=40)
            await call_tool(client, "Simulate", fitting=fitting_id, edits=match["edits"])
            await call_tool(client, "Finish", fitting=fitting_id)
        await call_tool(client, "Align", fitting=fitting_id)
        export = await call_tool(
            client, "Export", fitting=fitting_id, folder=output_directory, quality="preview"
        )
        print(export["files"])


asyncio.run(main(*sys.argv[1:]))
