"""A mock of Anthropic's and OpenAI's APIs on loopback. It rejects the requests that they would."""

import base64
import io
import json
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self, cast

from PIL import Image

from benchmarks.support import request_validation
from schemas.tool_specs import TOOL_SPECS

MOCK_API_KEY = "sk-mock-secret"
ROLE_BY_FINAL_TOOL = {spec.name: spec.llm_roles[0] for spec in TOOL_SPECS if spec.ends_llm_task}
CHARACTERS_PER_TOKEN = 4  # a rule of thumb for English text
PIXELS_PER_TOKEN = 750  # Anthropic's estimate for images

type MockCalls = list[tuple[str, Any]]  # each a tool's name and its arguments
# An HTTP error status, or tool calls, or text. The text "refuse" is a refusal, and "cut" is a reply
# that reached its token limit.
type MockReply = int | str | MockCalls


@dataclass(frozen=True)
class ProviderRequest:
    """A request to either provider. `body` is its JSON, or the form fields of an image edit."""

    body: dict[str, Any]

    @property
    def role(self) -> str:
        """The role of the agent that sent it, as identified by the tools that it offers."""
        for tool in self.body["tools"]:
            if tool["name"] in ROLE_BY_FINAL_TOOL:
                return ROLE_BY_FINAL_TOOL[tool["name"]]
        return "orchestrator"

    @property
    def texts(self) -> list[str]:
        """The conversation's texts in order, including the tools' results."""
        parts = request_validation.walk_objects(self.body.get("messages") or self.body["input"])
        texts = (part.get("text") or part.get("output") for part in parts)
        return [text for text in texts if text]

    @property
    def situation(self) -> dict[str, Any]:
        """The parsed JSON of the last text that `format_situation` wrote."""
        prefix = "Situation: "
        situations = [text for text in self.texts if text.startswith(prefix)]
        return json.loads(situations[-1].removeprefix(prefix))

    def estimate_token_count(self) -> int:
        system_prompt = self.body.get("system") or self.body["instructions"]
        character_count = len(json.dumps([system_prompt, self.body["tools"], self.texts]))
        images = request_validation.extract_images(self.body)
        sizes = [Image.open(io.BytesIO(image)).size for image in images]
        pixel_count = sum(width * height for width, height in sizes)
        return character_count // CHARACTERS_PER_TOKEN + pixel_count // PIXELS_PER_TOKEN


class MockProvider(ThreadingHTTPServer):
    """Serves at `url` inside a `with` block. `reset` documents the attributes that tests use."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self) -> None:
        self.choose_reply: Callable[[ProviderRequest], MockReply] = lambda _: 500
        # The results of the next image edits, in order. None is an edit that moderation blocks.
        self.edited_images: list[Image.Image | None] = []
        self.expected_key = MOCK_API_KEY
        self.requests: list[ProviderRequest] = []  # the valid ones
        self.rule_violations: list[str] = []  # a traceback for each invalid one
        self.received_headers: list[str] = []  # one text for each request

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *args: object, **kwargs: object) -> None:
        self.shutdown()
        self.server_close()

    def build_response(self, path: str, content_type: str, data: bytes) -> tuple[int, Any]:
        """Return the HTTP status and the JSON body for a POST of `data`. Raise if it is invalid."""
        if path == "/v1/images/edits":
            return self._build_image_edit_response(content_type, data)
        check_request, build_body = {
            "/v1/messages": (request_validation.check_anthropic_request, _build_anthropic_response),
            "/v1/responses": (request_validation.check_openai_request, _build_openai_response),
        }[path]
        request = ProviderRequest(json.loads(data))
        check_request(request.body)
        self.requests.append(request)
        reply = self.choose_reply(request)
        if isinstance(reply, int):  # The message quotes the key, as a real service's can.
            error = {"type": "error", "message": f"It went wrong with {MOCK_API_KEY}."}
            return reply, {"error": error}
        return 200, build_body(request, reply, f"n{len(self.requests)}")

    def _build_image_edit_response(self, content_type: str, data: bytes) -> tuple[int, Any]:
        form = message_from_bytes(f"Content-Type: {content_type}\n\n".encode() + data)
        fields: dict[Any, Any] = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.walk()
        }
        request_validation.check_image_edit_request(fields)
        self.requests.append(ProviderRequest(fields))
        image = self.edited_images.pop(0)
        if image is None:
            return 400, {"error": {"code": "moderation_blocked", "message": "No."}}
        png = io.BytesIO()
        image.save(png, "PNG")
        png_base64 = base64.b64encode(png.getvalue()).decode()
        return 200, {"created": 0, "data": [{"b64_json": png_base64}]}


class _RequestHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        provider = cast(MockProvider, self.server)
        data = self.rfile.read(int(self.headers["Content-Length"]))
        provider.received_headers.append(str(self.headers))
        try:
            credential = self.headers["x-api-key"] or self.headers["Authorization"]
            assert provider.expected_key in credential
            status, body = provider.build_response(self.path, self.headers["Content-Type"], data)
        except Exception:
            violation = traceback.format_exc()
            provider.rule_violations.append(violation)
            status, body = 400, {"error": {"message": violation}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing."""


def _estimate_usage(request: ProviderRequest, reply: str | MockCalls) -> dict[str, int]:
    return {
        "input_tokens": request.estimate_token_count(),
        "output_tokens": len(json.dumps(reply)) // CHARACTERS_PER_TOKEN,
    }


def _build_anthropic_response(
    request: ProviderRequest, reply: str | MockCalls, response_id: str
) -> dict[str, Any]:
    signature = request_validation.compute_thinking_signature(
        request.body, request.body["messages"]
    )
    content: list[dict[str, Any]] = [{"type": "thinking", "thinking": "", "signature": signature}]
    if isinstance(reply, str):
        stop_reason = {"refuse": "refusal", "cut": "max_tokens"}.get(reply, "end_turn")
        content.append({"type": "text", "text": reply})
    else:
        stop_reason = "tool_use"
        content += [
            {
                "type": "tool_use",
                "id": f"{response_id}_{index}",
                "name": tool_name,
                # This API always sends an object, so malformed arguments become an unknown key.
                "input": arguments if isinstance(arguments, dict) else {"?": arguments},
            }
            for index, (tool_name, arguments) in enumerate(reply)
        ]
    return {
        "id": response_id,
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": stop_reason,
        "usage": _estimate_usage(request, reply),
    }


def _build_openai_response(
    request: ProviderRequest, reply: str | MockCalls, response_id: str
) -> dict[str, Any]:
    output: list[dict[str, Any]] = []
    if "reasoning" in request.body:
        is_included = "reasoning.encrypted_content" in request.body.get("include", ())
        output.append(
            {
                "type": "reasoning",
                "id": response_id,
                "summary": [],
                "encrypted_content": "x" if is_included else "",
            }
        )
    if isinstance(reply, str):
        if reply == "refuse":
            part = {"type": "refusal", "refusal": "No."}
        else:
            part = {"type": "output_text", "text": reply, "annotations": []}
        output.append(
            {"type": "message", "id": f"m{response_id}", "role": "assistant", "content": [part]}
        )
    else:
        output += [
            {
                "type": "function_call",
                "call_id": f"{response_id}_{index}",
                "name": tool_name,
                "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
            }
            for index, (tool_name, arguments) in enumerate(reply)
        ]
    return {
        "id": response_id,
        "object": "response",
        "status": "incomplete" if reply == "cut" else "completed",
        "output": output,
        "usage": _estimate_usage(request, reply),
    }
