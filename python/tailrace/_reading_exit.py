"""Closes the databases that a program leaves open, while Python can still run their subscribers."""

from __future__ import annotations

import contextlib
import os
import threading
import time
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import _exit
from ._delivery import complain, running

if TYPE_CHECKING:
    from ._database import Database

# For each wait, so that a subscriber that is stuck cannot keep the program from ending.
PATIENCE_SECONDS = 5.0

_live: set[weakref.ref[Database]] = set()
_converting: set[int] = set()  # Threads.
_ended_by: int | None = None  # The thread that runs the exit.


def close_at_exit(database: Database) -> None:
    _live.add(weakref.ref(database, _live.discard))
    _exit.watch_worker()


@contextlib.contextmanager
def before_the_end() -> Iterator[None]:
    """For pyarrow's readers, which abort a process that ends while a daemon thread frees one."""
    thread = threading.get_ident()
    _converting.add(thread)
    if _ended_by not in (None, thread):
        _converting.discard(thread)
        threading.Event().wait()
    try:
        yield
    finally:
        _converting.discard(thread)


def _end_conversions(deadline: float) -> None:
    global _ended_by
    _ended_by = threading.get_ident()
    while _converting and time.monotonic() < deadline:
        time.sleep(0.001)


@contextlib.contextmanager
def _wind_down() -> Iterator[None]:
    # Subscribers hear of the last rows while they can still query and log.
    if running:
        _exit.flush_all()
    deadline = time.monotonic() + PATIENCE_SECONDS
    # Ctrl-C ends the wait, and the files are still finished.
    with contextlib.suppress(KeyboardInterrupt):
        for delivery in running.copy():
            delivery.wait_until_heard(deadline)
    yield
    _close_all(time.monotonic() + PATIENCE_SECONDS)
    _end_conversions(time.monotonic() + PATIENCE_SECONDS)


def _close_all(deadline: float) -> None:
    for reference in _live.copy():
        if (database := reference()) is not None:
            database._close_without_waiting()
    deliveries = running.copy()
    for delivery in deliveries:
        delivery.inbox.end_when_heard()
    for delivery in deliveries:
        if not delivery.wait_until_stopped(deadline):
            delivery.end()
            complain(f'the program ends before the subscriber "{delivery.name}" has finished')


_exit.around_closing = _wind_down
os.register_at_fork(after_in_child=_converting.clear)
