"""The tool server that a command starts for itself, unless `--server` names one."""

import json
import os
import re
import secrets
import subprocess
import sys
import threading
from collections.abc import Generator, Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from orchestrator.connection.client import TOKEN_VARIABLE, ProcessLostError
from orchestrator.settings import Settings
from schemas.base import InputError
from schemas.protocol import GRANTS_VARIABLE, ROLES, Role
from schemas.runtime.process_lifecycle import (
    NEW_PROCESS_GROUP,
    describe_exit_status,
    suspend_garbage_collection,
)

EXIT_TIMEOUT_SECONDS = 1.0
# Warp prints this on every machine without a GPU.
_NO_GPU_WARNING = re.compile(rb"^Warp CUDA (warning: Could not find|error 100:).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Endpoint:
    """A server's URL, with the bearer token to use for each role."""

    url: str
    tokens: dict[Role, str]


@contextmanager
def open_endpoint(
    url: str | None, allowed_paths: Iterable[Path], settings: Settings | None = None
) -> Generator[Endpoint]:
    """Yield the server at `url`, or else a new one on loopback that exits with the block.

    A new server may read and write `allowed_paths`. `settings` is passed only for a run on photos.
    """
    if url:
        yield Endpoint(url, dict.fromkeys(ROLES, _read_token()))
        return
    tokens = {role: secrets.token_urlsafe(32) for role in ROLES}
    with _start_server_process(tokens, allowed_paths, settings) as server:
        assert server.stdin and server.stdout and server.stderr
        stderr_descriptor = os.dup(server.stderr.fileno())
        relay = threading.Thread(target=_relay_stderr, args=[stderr_descriptor], daemon=True)
        relay.start()
        try:
            with suspend_garbage_collection():
                import_module("mcp")  # This overlaps with the server's startup.
            server_url = server.stdout.readline().decode().strip()
            if not server_url:
                raise ProcessLostError("The server did not start.")
            yield Endpoint(server_url, tokens)
        except* ProcessLostError:
            returncode = _wait_for_exit(server)
            if returncode is None:
                raise
            raise ProcessLostError(
                f"The server process ended unexpectedly ({describe_exit_status(returncode)}). "
                "Run the command again."
            ) from None
        finally:
            server.stdin.close()
            _wait_for_exit(server)
            server.kill()
            relay.join(EXIT_TIMEOUT_SECONDS)


def _read_token() -> str:
    if TOKEN_VARIABLE not in os.environ:
        raise InputError(
            f"--server needs a token in {TOKEN_VARIABLE}. "
            "Mint one with: dressagent-server token USER all"
        )
    return os.environ[TOKEN_VARIABLE].strip()


def _start_server_process(
    tokens: dict[Role, str], allowed_paths: Iterable[Path], settings: Settings | None
) -> subprocess.Popen[bytes]:
    """Start a server on a free port. It prints its URL, and exits when its stdin closes."""
    command = [sys.executable, "-P", "-m", "mcp_server", "--http", "0"]
    command += [f"--allow={path}" for path in allowed_paths]
    grants = {token: role for role, token in tokens.items()}
    environment = os.environ | {GRANTS_VARIABLE: json.dumps(grants)}
    if settings:
        command.append("--preload-vision")
        if settings.image_model:
            command.append(f"--image-model={settings.image_model}")
            environment |= settings.get_server_environment()
    return subprocess.Popen[bytes](
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        **NEW_PROCESS_GROUP,
    )


def _wait_for_exit(process: subprocess.Popen[bytes]) -> int | None:
    """Return the exit status, or None if `process` still runs after `EXIT_TIMEOUT_SECONDS`."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(EXIT_TIMEOUT_SECONDS)
    return process.returncode


def _relay_stderr(descriptor: int) -> None:
    """Copy the server's download bars and errors from `descriptor` to stderr, and then close it."""
    while chunk := os.read(descriptor, 65536):
        os.write(2, _NO_GPU_WARNING.sub(b"", chunk))
    os.close(descriptor)
