"""The interface through which long-running work reports its progress."""

from typing import Protocol


class ProgressReporter(Protocol):
    def __call__(self, message: str, fraction: float | None = None, /) -> None:
        """Show `message`. `fraction`, if given, is how much of the work is done, from 0 to 1."""
