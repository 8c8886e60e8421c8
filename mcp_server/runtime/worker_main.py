"""A worker process of `ProcessPool`: it runs each task from stdin, and replies on stdout.

Each message is pickled twice. The outer pickle frames it, so a task that cannot be unpickled leaves
the stream usable.
"""

import os
import pickle
import signal
import traceback

from schemas.runtime.process_lifecycle import exit_immediately, watch_stdin


def run_task(request: bytes) -> bytes:
    """Return a pickle of `(result, None)` or `(None, exception)`."""
    try:
        return pickle.dumps((pickle.loads(request)(), None))
    except Exception as error:
        error.add_note(f"In the worker process:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    requests = watch_stdin()
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a task prints must not reach `responses`.
    while True:
        response = run_task(pickle.load(requests))
        try:
            pickle.dump(response, responses)
            responses.flush()
        except OSError:  # The server has exited.
            exit_immediately()


if __name__ == "__main__":
    main()
