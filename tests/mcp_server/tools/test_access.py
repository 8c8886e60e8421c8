"""Which tools a role may use, and which paths a tool may read."""

import pytest
from mcp import Client

from mcp_server.runtime.authorization import PathPolicy
from orchestrator.connection.client import ToolClient
from schemas.base import InputError
from schemas.protocol import ROLES
from schemas.tool_specs import TOOLS_BY_ROLE


@pytest.mark.anyio
@pytest.mark.parametrize("role", ROLES)
async def test_role_lists_and_calls_only_its_tools(server, role):
    async with Client(server(role)) as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == TOOLS_BY_ROLE[role]
        for tool in TOOLS_BY_ROLE["all"] - TOOLS_BY_ROLE[role]:
            with pytest.raises(InputError, match="not a tool of your role"):
                await ToolClient(client)(tool)


def test_readable_paths_stay_inside_browsable_directory(tmp_path):
    for name in ("inside/a.yaml", "inside/.secret/b.yaml", "inside/keys.txt", "outside/c.yaml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "inside/link.yaml").symlink_to(tmp_path / "outside/c.yaml")
    paths = PathPolicy(browsable=(tmp_path / "inside",))
    readable_path = tmp_path / "inside/a.yaml"
    assert paths.resolve_readable_file(str(readable_path)) == readable_path
    for name in (".secret/b.yaml", "../outside/c.yaml", "link.yaml", "keys.txt"):
        with pytest.raises(InputError, match="may not read"):
            paths.resolve_readable_file(str(tmp_path / "inside" / name))


@pytest.mark.anyio
async def test_url_is_refused_and_not_fetched(opened, mock_provider):
    async with opened() as call:
        with pytest.raises(InputError, match="No tool fetches"):
            await call("SetBody", body=f"{mock_provider.url}/me.yaml")
    assert not mock_provider.requests
