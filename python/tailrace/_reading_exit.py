"""Closes the databases that a program leaves open, while Python can still run their subscribers."""

from __future__ import annotations

import contextlib
import time
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import _exit
from ._conversions import end_conversions
from ._delivery import complain, running

if TYPE_CHECKING:
    from ._database import Database

# For each wait, so that a subscriber that is stuck cannot keep the program from ending.
PATIENCE_SECONDS = 5.0

_live: set[weakref.ref[Database]] = set()


def close_at_exit(database: Database) -> None:
    _live.add(weakref.ref(database, _live.discard))
    _exit.watch_worker()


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
    end_conversions(time.monotonic() + PATIENCE_SECONDS)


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
