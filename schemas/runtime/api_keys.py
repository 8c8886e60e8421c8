"""API keys, and the endpoint that each may be sent to.

A provider's key goes only to that provider, or to the URL in the SDK's own variable, such as
`OPENAI_BASE_URL`. An explicit `base_url` gets the key in `BASE_URL_KEY_VARIABLE`, and no
other credential.
"""

import os
import threading
from collections.abc import Callable

from schemas.base import InputError

PROVIDER_KEY_VARIABLES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
BASE_URL_KEY_VARIABLE = "DRESSAGENT_API_KEY"
IMAGE_URL_VARIABLE = "DRESSAGENT_IMAGE_URL"  # holds the `base_url` of a server's image model
PLACEHOLDER_KEY = "no-key"  # The SDKs require a key, even for an endpoint that takes none.
SDK_VARIABLE_PREFIXES = ("ANTHROPIC_", "OPENAI_")
MAX_ERROR_LENGTH = 300  # characters
_environment_lock = threading.Lock()


def has_key(provider: str) -> bool:
    return bool(_read_key(PROVIDER_KEY_VARIABLES[provider]))


def get_key_variable(provider: str, base_url: str | None) -> str:
    return BASE_URL_KEY_VARIABLE if base_url else PROVIDER_KEY_VARIABLES[provider]


def check_key(provider: str, base_url: str | None) -> None:
    """Raise an InputError if the provider's key is missing. A `base_url` may need none."""
    if not base_url and not has_key(provider):
        raise InputError(
            f"{PROVIDER_KEY_VARIABLES[provider]} is not set. Set it, or name no {provider} model."
        )


def create_client[Client](
    client_class: Callable[..., Client], provider: str, base_url: str | None
) -> Client:
    """Construct an SDK's client with only the credentials that its endpoint may receive."""
    with _environment_lock:
        check_key(provider, base_url)
        api_key = _read_key(get_key_variable(provider, base_url)) or PLACEHOLDER_KEY
        if not base_url:
            return client_class(api_key=api_key)
        # The constructors read organisation ids, project ids, admin keys and custom headers from
        # the environment, and have no argument that turns this off.
        names = [name for name in os.environ if name.startswith(SDK_VARIABLE_PREFIXES)]
        hidden_variables = {name: os.environ.pop(name) for name in names}
        try:
            return client_class(api_key=api_key, base_url=base_url)
        finally:
            os.environ.update(hidden_variables)


def format_error(error: Exception) -> str:
    """Return the start of an error's message, on one line and without any key."""
    message = str(error)
    for key in filter(
        None, map(_read_key, (*PROVIDER_KEY_VARIABLES.values(), BASE_URL_KEY_VARIABLE))
    ):
        message = message.replace(key, "***")
    return " ".join(message.split())[:MAX_ERROR_LENGTH]


def _read_key(variable: str) -> str:
    return os.environ.get(variable, "").strip()
