"""Connect to a Ray cluster, and map a function over its nodes. Ray is an optional dependency."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from orchestrator.connection.client import ToolFailure
from schemas.base import InputError

MAX_TASK_RETRIES = 5  # of a task whose worker died
CONNECT_TIMEOUT_SECONDS = 10
PENDING_TASKS_PER_SLOT = 8  # A slot is the CPUs that one task reserves.


@contextmanager
def connect_to_cluster(address: str) -> Generator[None]:
    """Connect for the block to the cluster at `address`: its head's HOST:PORT, or "auto".

    Raise `InputError` if it does not answer, and `ToolFailure` if it loses a task.
    """
    if not find_spec("ray"):
        raise InputError('--ray needs Ray. In the checkout, run: pip install ".[ray]"')
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        if address != "auto":
            _probe_head_node(address)
        import ray
        import ray.exceptions

        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except OSError, ValueError:
        raise InputError(
            f"No Ray cluster answers at {address[:80]!r}. Give its head's HOST:PORT, or auto."
        ) from None
    try:
        yield
    except ray.exceptions.RayTaskError:  # The task itself raised, so no process was lost.
        raise
    except ray.exceptions.RayError as error:
        raise ToolFailure(
            f"The Ray cluster lost a task ({type(error).__name__}). "
            "Check its nodes, and run the command again."
        ) from None
    finally:
        ray.shutdown()


def _probe_head_node(address: str) -> None:
    """Raise if nothing accepts a connection at `address`. Ray would retry for many minutes."""
    parts = urlsplit("//" + address.removeprefix("ray://"))
    if not (parts.hostname and parts.port):
        raise ValueError(f"address must be HOST:PORT, but is {address!r}.")
    socket.create_connection((parts.hostname, parts.port), CONNECT_TIMEOUT_SECONDS).close()


def map_on_cluster[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], core_count: int = 1
) -> Iterator[Result]:
    """Yield `function` of each of `items`, once and in order, even if workers die.

    Call it inside `connect_to_cluster`. Each task reserves `core_count` CPUs, or all those of the
    largest node if it has fewer. `items` is consumed only as far as the cluster can keep busy.
    """
    import ray

    max_node_cpus = max(node["Resources"].get("CPU", 0) for node in ray.nodes())
    cpus_per_task = min(core_count, max_node_cpus or core_count)
    task = ray.remote(num_cpus=cpus_per_task, max_retries=MAX_TASK_RETRIES)(_apply_function)
    pending: deque[ray.ObjectRef] = deque()
    for item in items:
        pending.append(task.remote(function, item))
        slot_count = max(1, ray.cluster_resources().get("CPU", 0) / cpus_per_task)
        if len(pending) > PENDING_TASKS_PER_SLOT * slot_count:
            yield ray.get(pending.popleft())
    while pending:
        yield ray.get(pending.popleft())


def _apply_function(function: Callable[[Any], Any], item: Any) -> Any:
    """`ray.remote` takes only a plain function, and `function` may be a partial."""
    return function(item)
