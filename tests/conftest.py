"""The fixtures that the tests of several packages share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.support.mock_provider import MOCK_API_KEY, MockProvider
from mcp_server.runtime.worker_pool import WorkerPool
from schemas.body import Figure
from schemas.outfit import Outfit
from sim_core.mannequin import Mannequin

# httpcore2 2.19 overflows on a timeout of over 24 days, which a mirror's settings may ask for.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "300"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def outfit(examples):
    """The outfit of which examples/outfit.jpg is a render."""
    return Outfit.model_validate_json((examples / "outfit.json").read_bytes())


@pytest.fixture(scope="session")
def body():
    return Mannequin(Figure())


@pytest.fixture(scope="session")
def workers(session_mock_provider):
    workers = WorkerPool()
    yield workers
    workers.close()


@pytest.fixture(scope="session")
def session_mock_provider():
    """Workers inherit the environment when they start, so one address serves every test."""
    with MockProvider() as mock_provider, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", mock_provider.url + "/v1")
        patch.setenv("ANTHROPIC_BASE_URL", mock_provider.url)
        patch.setenv("no_proxy", "127.0.0.1", prepend=",")
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            patch.setenv(name, MOCK_API_KEY)
        yield mock_provider


@pytest.fixture
def mock_provider(session_mock_provider):
    """The mock provider, reset. The test fails if it sends a request that breaks a rule."""
    session_mock_provider.reset()
    yield session_mock_provider
    assert not session_mock_provider.rule_violations


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The data directory, which is new for each test."""
    monkeypatch.setenv("DRESSAGENT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
