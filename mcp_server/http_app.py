"""The server over HTTP: the listening socket, the Host and Origin checks, and file downloads."""

import ipaddress
import socket
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from http import HTTPStatus

import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from mcp_server.server import Server
from schemas.base import InputError
from schemas.protocol import MAX_UPLOAD_BYTES

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
MAX_REQUEST_BYTES = 3 * MAX_UPLOAD_BYTES // 2  # Base64 makes an upload a third larger.


def create_application(server: Server, host_names: Sequence[str]) -> Starlette:
    """Return the ASGI application that serves MCP at /mcp and exported files at /fittings.

    A request's Host, and its Origin if it has one, must be loopback or one of `host_names`.
    """
    hosts = [name + port for name in (*LOOPBACK_HOSTS, *host_names) for port in ("", ":*")]
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")],
    )

    async def download_file(request: Request) -> Response:
        if error_response := await TransportSecurityMiddleware(security).validate_request(request):
            return error_response
        if server.settings.auth and not get_access_token():
            return PlainTextResponse(
                "Give a bearer token.", HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"}
            )
        if path := server.find_exported_file(**request.path_params):
            return FileResponse(path, filename=path.name)
        return PlainTextResponse(
            "There is no such file. Call Export with no folder first.", HTTPStatus.NOT_FOUND
        )

    server.custom_route("/fittings/{fitting_id}/{name:path}", ["GET"])(download_file)
    return server.streamable_http_app(
        transport_security=security, max_request_body_size=MAX_REQUEST_BYTES
    )


def serve_http(
    server: Server, address: str, host_names: Sequence[str], on_listening: Callable[[], None]
) -> None:
    """Serve at `address`, which is [HOST:]PORT, until the process exits.

    The URL is printed, so that a caller who asks for port 0 learns the port.
    """
    host, _, port = address.rpartition(":")
    host = host.strip("[]") or "127.0.0.1"
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server(
            (host, int(port)), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {address} ({error}). Give a free port, like --http 8000."
        ) from None
    bound_address, bound_port = listener.getsockname()[:2]
    if not server.settings.auth and not ipaddress.ip_address(bound_address).is_loopback:
        listener.close()
        raise InputError("--no-token works only on loopback. Leave out the host, or use tokens.")
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url_host = f"[{host}]" if is_ipv6 else host
    print(f"http://{url_host}:{bound_port}/mcp", flush=True)
    on_listening()
    application = create_application(server, [url_host, socket.gethostname(), *host_names])
    _HttpServer(uvicorn.Config(application, log_level="warning")).run([listener])


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None]:
        """Keep the process's handlers. Uvicorn's log a traceback for each request in progress."""
        yield
