"""Fixtures that serve the tools in this process, and fittings that several tests start from."""

import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client

from mcp_server.runtime.authorization import LOCAL_USER, PathPolicy
from mcp_server.server import Server
from mcp_server.storage.store import Store
from orchestrator.connection.client import ToolClient

STORED_FITTINGS = Path(__file__).with_name("stored")


class FittingClient:
    """Calls tools on the fitting `id`, and reads or edits its record."""

    def __init__(self, client, fitting_id, home):
        self.client = client
        self.id = fitting_id
        self._store = Store(home, LOCAL_USER)

    def __call__(self, tool, **arguments):
        return ToolClient(self.client)(tool, fitting=self.id, **arguments)

    def load_fitting(self):
        return self._store.load_fitting(self.id)

    def edit_fitting(self):
        return self._store.edit_fitting(self.id)


def copy_fitting(directory, home):
    shutil.copytree(directory, home / "fittings" / LOCAL_USER / directory.name)


@pytest.fixture
def server(home, examples, tmp_path, workers):
    """A function that creates a server for a role. It may use `examples` and `tmp_path / "out"`."""
    paths = PathPolicy((examples, tmp_path / "out"))

    def create_server(role="all", image_model="painter"):
        return Server(home, paths, workers, role, image_model=image_model)

    return create_server


@pytest.fixture
def opened(server, examples, home):
    """A context manager that calls Open, by default on dress.yaml, and yields a `FittingClient`."""

    @asynccontextmanager
    async def open_fitting(**arguments):
        async with Client(server()) as client:
            arguments = arguments or {"design": examples / "dress.yaml"}
            result = await ToolClient(client)("Open", **arguments)
            yield FittingClient(client, result["fitting"], home)

    return open_fitting


@pytest.fixture
def copied(server, home):
    """A context manager that copies a fitting's directory to the store, and yields its client."""

    @asynccontextmanager
    async def copy_and_connect(directory, **server_options):
        copy_fitting(directory, home)
        async with Client(server(**server_options)) as client:
            yield FittingClient(client, directory.name, home)

    return copy_and_connect


@pytest.fixture(scope="session")
def prepare_fitting(tmp_path_factory, examples, workers):
    """A function that makes a fitting once, for several tests to copy, and returns its directory.

    `source` is Open's arguments, or the directory of a fitting to continue from. Each of `calls` is
    a tool's name and its arguments.
    """

    async def run_calls(home, source, calls):
        async with Client(Server(home, PathPolicy((examples,)), workers)) as client:
            if isinstance(source, Path):
                copy_fitting(source, home)
                fitting_id = source.name
            else:
                fitting_id = (await ToolClient(client)("Open", **source))["fitting"]
            for tool, arguments in calls:
                await ToolClient(client)(tool, fitting=fitting_id, **arguments)
        return Store(home, LOCAL_USER).get_fitting_directory(fitting_id)

    def create_fitting(source, *calls):
        return anyio.run(run_calls, tmp_path_factory.mktemp("prepared"), source, calls)

    return create_fitting


@pytest.fixture(scope="session")
def unplanned_photo(prepare_fitting, examples):
    """The directory of a fitting of the example photo, just after Open."""
    return prepare_fitting({"photo": examples / "outfit.jpg"})


@pytest.fixture(scope="session")
def answered_dress(prepare_fitting, examples):
    """The directory of a fitting of dress.yaml, with its first step."""
    return prepare_fitting({"design": examples / "dress.yaml"}, ("Answer", {}))


@pytest.fixture(scope="session")
def finished_photo():
    """The directory of a finished and textured photo fitting, in format version 1."""
    return STORED_FITTINGS / "3a82af1b"
