"""The context that each tool function receives as its first argument."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from mcp_server.runtime.authorization import PathPolicy
from mcp_server.runtime.jobs import Job, JobRegistry
from mcp_server.runtime.worker_pool import WorkerPool
from mcp_server.services.caches import ServerCaches
from mcp_server.storage.fitting import Fitting
from mcp_server.storage.store import EXPORT_DIRECTORY, Store
from schemas.protocol import UPLOAD_PREFIX
from vision_core.generation.image_model import ImageModel
from vision_core.generation.openai_image_model import OpenAIImageModel
from vision_core.perception.result import PerceptionResult


@dataclass(frozen=True)
class ToolContext:
    """One call's store, path policy and workers. It implements `ServiceContext`."""

    store: Store  # the caller's
    paths: PathPolicy
    workers: WorkerPool
    jobs: JobRegistry
    job: Job  # this call
    caches: ServerCaches
    image_model: ImageModel | None

    def report_progress(self, message: str) -> None:
        self.job.progress_message = message

    def raise_if_cancelled(self) -> None:
        self.job.raise_if_cancelled()

    def resolve_input_file(self, name: str) -> Path:
        """Return the file of the upload handle or the readable path `name`."""
        if name.startswith(UPLOAD_PREFIX):
            return self.store.resolve_upload(name)
        return self.paths.resolve_readable_file(name)

    def resolve_output_directory(self, fitting: Fitting, name: str | None) -> Path:
        """Return the writable directory `name`, or by default the fitting's own in the store."""
        if name:
            return self.paths.resolve_writable_directory(name)
        return fitting.directory / EXPORT_DIRECTORY

    def start_workers(self) -> None:
        self.workers.start_drape_workers()

    def map_in_workers[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        return self.workers.map_tasks(self.job, function, items)

    def submit_tasks[R](self, tasks: Sequence[Callable[[], R]]) -> Callable[[], list[R]]:
        return self.workers.submit_tasks(self.job, tasks)

    def perceive_photo(self, photo: Image.Image) -> PerceptionResult:
        return self.workers.perceive_photo(self.job, photo)


def create_tool_context(
    *,
    root: Path,
    paths: PathPolicy,
    workers: WorkerPool,
    jobs: JobRegistry,
    job: Job,
    caches: ServerCaches,
    image_model: ImageModel | str | None,
) -> ToolContext:
    """Return the context of the call `job`, with its caller's store under `root`.

    A string as `image_model` names a model of OpenAI's image API.
    """
    if isinstance(image_model, str):
        image_model = OpenAIImageModel(image_model) if image_model else None
    store = Store(root, job.caller.user, job.raise_if_cancelled)
    return ToolContext(store, paths, workers, jobs, job, caches, image_model)
