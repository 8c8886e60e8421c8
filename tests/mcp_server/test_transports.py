"""The server as a process of its own, over stdio and HTTP."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters

from benchmarks.endurance import check_kill_recovery
from mcp_server.runtime.authorization import TokenStore
from orchestrator.connection.client import ToolClient, connect_to_server
from schemas.base import InputError

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
SERVER_COMMAND = [sys.executable, "-m", "mcp_server"]
FOREIGN_HEADERS = [({"Host": "other.invalid"}, 421), ({"Origin": "http://other.invalid"}, 403)]


@dataclass(frozen=True)
class HttpServer:
    """A running server, on which the user of the token "owner" has exported one fitting."""

    url: str
    store: Path
    tokens: dict[str, str]
    fitting_id: str
    export: dict

    def get_download_url(self, name):
        return self.url.replace("/mcp", f"/fittings/{self.fitting_id}/{name}")

    def build_headers(self, token_name):
        return {"Authorization": f"Bearer {self.tokens[token_name]}"}


@pytest.fixture(scope="module")
def http_server(examples, tmp_path_factory):
    """It may read only examples/dress.yaml, and its store starts with an expired upload."""
    store = tmp_path_factory.mktemp("store")
    environment = os.environ | {"DRESSAGENT_HOME": str(store)}
    mint_command = [*SERVER_COMMAND, "token", "one", "all"]
    tokens = {
        "owner": subprocess.check_output(mint_command, env=environment, text=True).strip(),
        "critic": TokenStore(store).mint_token("one", "critic"),
        "other user": TokenStore(store).mint_token("two", "all"),
        "invalid": "wrong",
    }
    expired_upload = store / "uploads/three/0123abcd"
    expired_upload.mkdir(parents=True)
    os.utime(expired_upload, (0, 0))

    async def export_design(url):
        async with connect_to_server(url, tokens["owner"]) as tools:
            fitting_id = (await tools("Open", design=examples / "dress.yaml"))["fitting"]
            return fitting_id, await tools("Export", fitting=fitting_id, quality="patterns")

    command = [*SERVER_COMMAND, "--http", "0", "--allow", examples / "dress.yaml"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            yield HttpServer(url, store, tokens, *anyio.run(export_design, url))
        finally:
            process.terminate()


def test_http_listens_on_loopback_by_default(http_server):
    assert http_server.url.startswith("http://127.0.0.1:")


def test_startup_removes_expired_uploads(http_server):
    assert not (http_server.store / "uploads/three/0123abcd").exists()


def test_tokens_are_not_stored_in_plain_text(http_server):
    stored = [path.name + path.read_text() for path in (http_server.store / "tokens").iterdir()]
    assert len(stored) == 3
    assert http_server.tokens["owner"] not in "".join(stored)


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_mcp_request_needs_valid_token(http_server, headers):
    response = httpx2.post(http_server.url, json={}, headers=headers, trust_env=False, timeout=30)
    assert response.status_code == 401


@pytest.mark.parametrize(
    ("token_name", "expected_status"), [("owner", 200), ("other user", 404), ("invalid", 401)]
)
def test_download_needs_owners_token(http_server, token_name, expected_status):
    url = http_server.get_download_url("patterns/dress.svg")
    response = httpx2.get(url, headers=http_server.build_headers(token_name), trust_env=False)
    assert response.status_code == expected_status


@pytest.mark.parametrize(("foreign_header", "expected_status"), FOREIGN_HEADERS)
def test_foreign_host_or_origin_is_refused(http_server, foreign_header, expected_status):
    headers = http_server.build_headers("owner") | foreign_header
    download_url = http_server.get_download_url("patterns/dress.svg")
    download = httpx2.get(download_url, headers=headers, trust_env=False)
    assert download.status_code == expected_status
    mcp_response = httpx2.post(http_server.url, json={}, headers=headers, trust_env=False)
    assert mcp_response.status_code == expected_status


async def test_http_server_reads_only_allowed_paths(http_server, examples):
    async with connect_to_server(http_server.url, http_server.tokens["owner"]) as tools:
        with pytest.raises(InputError, match="may not read"):
            await tools("Open", design=examples / "outfit.json")


async def test_oversized_resource_error_gives_download_url(http_server):
    Path(http_server.export["folder"], "large.glb").write_bytes(bytes(10_000_000))
    async with connect_to_server(http_server.url, http_server.tokens["owner"]) as tools:
        with pytest.raises(MCPError, match=http_server.get_download_url("large.glb")):
            await tools._client.read_resource(http_server.export["resources"] + "large.glb")


async def test_token_limits_caller_to_its_role(http_server):
    async with connect_to_server(http_server.url, http_server.tokens["critic"]) as tools:
        assert (await tools("Status", fitting=http_server.fitting_id))["layer"] == 0
        with pytest.raises(InputError, match="role"):
            await tools("Simulate", fitting=http_server.fitting_id, edits=[])


async def test_user_cannot_access_another_users_fitting(http_server):
    async with connect_to_server(http_server.url, http_server.tokens["other user"]) as tools:
        assert await tools("List") == {"fittings": [], "total": 0}
        for fitting_id in (http_server.fitting_id, f"../one/{http_server.fitting_id}"):
            with pytest.raises(InputError, match="no fitting"):
                await tools("Status", fitting=fitting_id)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_stdio_serves_one_role(mode, examples):
    parameters = StdioServerParameters(
        command=SERVER_COMMAND[0],
        args=[*SERVER_COMMAND[1:], "--role", "orchestrator"],
        env=dict(os.environ),
        cwd=examples,
    )
    async with Client(parameters, mode=mode) as client:
        tools = ToolClient(client)
        fitting_id = (await tools("Open", design="dress.yaml"))["fitting"]
        export = await tools("Export", fitting=fitting_id, quality="patterns")
        assert "patterns/dress.svg" in export["files"]
        with pytest.raises(InputError, match="role"):
            await tools("Answer", fitting=fitting_id)


def test_stdout_carries_only_protocol_messages():
    with subprocess.Popen(
        SERVER_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def send_request(method, parameters):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            print(json.dumps(message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        def call_tool(name, **arguments):
            result = send_request("tools/call", {"name": name, "arguments": arguments})
            return json.loads(result["content"][0]["text"])

        handshake = {
            "protocolVersion": "2024-11-05",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        assert send_request("initialize", handshake)["protocolVersion"] == "2024-11-05"
        fitting_id = call_tool("Open")["fitting"]
        call_tool("PlanLayers", fitting=fitting_id, garments=[{"name": "a", "kind": "skirt"}])
        assert call_tool("Answer", fitting=fitting_id)["step"] == 0
        remaining_output, _ = server.communicate(timeout=60)
    assert remaining_output == ""


@pytest.mark.network
def test_example_agent_exports_outfit_from_photo(examples, tmp_path):
    command = [sys.executable, examples / "agent.py", examples / "outfit.jpg", tmp_path / "out"]
    subprocess.run(command, check=True)
    assert (tmp_path / "out/patterns/jacket.svg").exists()
    assert (tmp_path / "out/posed.glb").exists()


async def test_acknowledged_steps_survive_killed_server():
    assert await check_kill_recovery(2) >= 2
