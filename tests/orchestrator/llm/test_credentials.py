"""Which credentials reach which endpoint, through the real SDKs and the mock provider."""

import os

import pytest
from PIL import Image

from benchmarks.support.mock_provider import MOCK_API_KEY
from orchestrator.llm.anthropic_client import AnthropicChat
from orchestrator.llm.messages import ToolDefinition
from orchestrator.llm.openai_client import OpenAIChat
from orchestrator.settings import ModelSpec, Settings
from schemas.base import InputError
from schemas.runtime.api_keys import BASE_URL_KEY_VARIABLE, PLACEHOLDER_KEY
from vision_core.generation.openai_image_model import OpenAIImageModel

pytestmark = pytest.mark.anyio
PHOTO = Image.new("RGB", (64, 96))
CREDENTIALS = {
    "ANTHROPIC_AUTH_TOKEN": MOCK_API_KEY,
    "ANTHROPIC_CUSTOM_HEADERS": f"X-Proxy-Key: {MOCK_API_KEY}",
    "OPENAI_ADMIN_KEY": MOCK_API_KEY,
    "OPENAI_CUSTOM_HEADERS": f"Authorization: Bearer {MOCK_API_KEY}",
    "OPENAI_ORG_ID": MOCK_API_KEY,
    "OPENAI_PROJECT_ID": MOCK_API_KEY,
}


@pytest.fixture(params=["", "endpoint-key"])
def endpoint(request, mock_provider, monkeypatch):
    """The mock as a user's own endpoint, with every provider credential in the environment."""
    for name, value in (CREDENTIALS | {BASE_URL_KEY_VARIABLE: request.param}).items():
        monkeypatch.setenv(name, value)
    mock_provider.expected_key = request.param or PLACEHOLDER_KEY
    return mock_provider


@pytest.mark.parametrize(
    ("provider", "chat_class", "url_path"),
    [("anthropic", AnthropicChat, ""), ("openai", OpenAIChat, "/v1")],
)
async def test_base_url_gets_only_its_own_key(provider, chat_class, url_path, endpoint):
    endpoint.choose_reply = lambda _: 401
    schema = {"type": "object", "properties": {}, "additionalProperties": False}
    settings = Settings(base_url=endpoint.url + url_path)
    tools = [ToolDefinition("Done", "End.", schema)]
    chat = chat_class(ModelSpec(provider, "m"), settings, "Hi.", tools, ["Go."])
    with pytest.raises(InputError, match=f"Check {BASE_URL_KEY_VARIABLE}"):
        await chat.request_reply(1000)
    (headers,) = endpoint.received_headers
    assert MOCK_API_KEY not in headers
    assert CREDENTIALS.items() <= os.environ.items()


def test_image_endpoint_gets_only_its_own_key(endpoint, monkeypatch):
    settings = Settings(base_url=endpoint.url + "/v1", image_model="m")
    for name, value in settings.get_server_environment().items():
        monkeypatch.setenv(name, value)
    endpoint.edited_images = [PHOTO]
    assert OpenAIImageModel("m").edit_image("Turn.", PHOTO) == PHOTO
    (headers,) = endpoint.received_headers
    assert MOCK_API_KEY not in headers


def test_image_model_without_a_key_gets_no_photo(mock_provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", " ")
    with pytest.raises(InputError, match="OPENAI_API_KEY is not set"):
        OpenAIImageModel("m").edit_image("Turn.", PHOTO)
    assert not mock_provider.received_headers
