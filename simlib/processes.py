"""Ties a worker process's life to its parent's."""

import os


def end_with_parent() -> None:
    """Leave Ctrl-C to the parent, and exit if it dies. Call it first in a worker whose jobs are safe to kill."""
    import multiprocessing
    import signal
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
