"""The in-memory caches that a server keeps between calls.

The server imports this module before its handshake, so it imports none of the cores.
"""

import threading
from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim_core.solver.solver import Drape
    from vision_core.scene import Scene

MAX_CACHED_SCENES = 8
MAX_CACHED_DRAPE_SETS = 2


class BoundedCache[T]:
    """A thread-safe cache of the `capacity` values that were used last.

    Keys are compared with `==`, so they may hold models that cannot be hashed.
    """

    def __init__(self, capacity: int) -> None:
        self._entries: deque[tuple[object, T]] = deque(maxlen=capacity)
        self._lock = threading.Lock()

    def get_or_compute(self, key: object, compute: Callable[[], T]) -> T:
        """Return the value for `key`, from `compute` if it is not cached.

        `compute` runs without the lock, so that a slow one does not delay other callers.
        """
        with self._lock:
            for index, (cached_key, value) in enumerate(self._entries):
                if cached_key == key:
                    del self._entries[index]
                    self._entries.append((key, value))
                    return value
        value = compute()
        with self._lock:
            self._entries.append((key, value))
        return value


class ServerCaches:
    """One server's caches. Each key holds a fitting's directory, so users share no value."""

    def __init__(self) -> None:
        self.scenes: BoundedCache[Scene] = BoundedCache(MAX_CACHED_SCENES)
        self.rough_drapes: BoundedCache[Mapping[str, Drape]] = BoundedCache(MAX_CACHED_DRAPE_SETS)
