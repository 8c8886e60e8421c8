"""What a service needs from the program that runs it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from PIL import Image

from mcp_server.services.caches import ServerCaches
from vision_core.generation.image_model import ImageModel
from vision_core.perception.result import PerceptionResult


class ServiceContext(Protocol):
    """The resources of one call. The MCP server's implementation is `ToolContext`.

    Functions and items that go to workers must be picklable. Every method that waits raises an
    exception once the call is cancelled.
    """

    @property
    def caches(self) -> ServerCaches: ...

    @property
    def image_model(self) -> ImageModel | None: ...

    def report_progress(self, message: str) -> None:
        """Tell the caller what the call is doing now."""

    def raise_if_cancelled(self) -> None: ...

    def resolve_input_file(self, name: str) -> Path:
        """Return the file that the caller calls `name`, or raise `InputError` if it is denied."""

    def start_workers(self) -> None:
        """Start the workers now, so that they are ready for later tasks."""

    def map_in_workers[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Return `function` of each of `items`, computed in parallel."""

    def submit_tasks[R](self, tasks: Sequence[Callable[[], R]]) -> Callable[[], list[R]]:
        """Start `tasks` in parallel, and return a function that waits for their results."""

    def perceive_photo(self, photo: Image.Image) -> PerceptionResult:
        """Run the vision models on `photo`."""
