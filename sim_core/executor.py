"""How the cores are handed parallelism."""

from collections.abc import Callable, Iterable
from typing import Any

# Like the built-in `map` with one iterable. A server passes one that runs in its worker processes.
MapFunction = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
