"""Keeps daemon threads out of pyarrow's readers, which abort a process that ends in one."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Iterator

_threads: set[int] = set()
_ended_by: int | None = None  # The thread that runs the exit.


@contextlib.contextmanager
def converting() -> Iterator[None]:
    """After end_conversions(), any thread but its caller waits here for ever."""
    thread = threading.get_ident()
    _threads.add(thread)
    if _ended_by not in (None, thread):
        _threads.discard(thread)
        threading.Event().wait()
    try:
        yield
    finally:
        _threads.discard(thread)


def end_conversions(deadline: float) -> None:
    global _ended_by
    _ended_by = threading.get_ident()
    while _threads and time.monotonic() < deadline:
        time.sleep(0.001)


os.register_at_fork(after_in_child=_threads.clear)
