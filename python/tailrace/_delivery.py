"""The thread that runs a subscriber. The engine queues the batches, and never runs Python."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from . import _native
from ._store import EventBatch, to_batch

if TYPE_CHECKING:
    from . import _engine


class _Turns(threading.local):
    """How many subscribers this thread is running, or has locked."""

    held = 0


_turns = _Turns()
# A plain set, since copying one is atomic.
running: set[Delivery] = set()
os.register_at_fork(after_in_child=running.clear)


def may_wait_for_subscribers() -> bool:
    """Not if one of them may be waiting for this thread: for its lock, or for its recording."""
    return _turns.held == 0 and not _native.is_in_callback()


def _seconds_until(deadline: float | None) -> float | None:
    return None if deadline is None else max(deadline - time.monotonic(), 0)


class Delivery:
    """Runs until it is ended, whoever refers to it. A `deadline` is of time.monotonic()."""

    def __init__(
        self,
        inbox: _engine.Inbox,
        publisher_token: object,
        name: str,
        on_events: Callable[[EventBatch], object],
        on_error: Callable[[BaseException], object] | None,
    ) -> None:
        self.inbox = inbox
        self.publisher_token = publisher_token
        self.name = name
        self._on_events = on_events
        self._on_error = on_error
        self._printed: set[tuple[type, str, int | None]] = set()
        self._turn = threading.RLock()
        self._holder: int | None = None
        self._is_ended = False
        self._has_stopped = threading.Event()

    def start(self) -> None:
        running.add(self)
        try:
            threading.Thread(target=self._run, name=f"tailrace: {self.name}", daemon=True).start()
        except BaseException:
            self.end()
            running.discard(self)
            raise

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Keeps other threads from running the subscriber."""
        with self._turn:
            before, self._holder = self._holder, threading.get_ident()
            _turns.held += 1
            try:
                yield
            finally:
                _turns.held -= 1
                self._holder = before

    def wait_until_heard(self, deadline: float | None = None) -> None:
        if self._holder != threading.get_ident():
            self.inbox.wait(_seconds_until(deadline))

    def wait_until_stopped(self, deadline: float | None = None) -> bool:
        return self._has_stopped.wait(_seconds_until(deadline))

    def end(self) -> None:
        """Does not wait for a call that is running."""
        self._is_ended = True
        self.inbox.end()

    def _run(self) -> None:
        try:
            has_failed = False
            while batch := self.inbox.take(has_failed):
                with self.turn():
                    has_failed = not self._is_ended and not self._deliver(batch)
                del batch  # Or else its chunks would stay in memory until the next one comes.
        finally:
            self.end()
            running.discard(self)
            self._has_stopped.set()

    def _deliver(self, batch: _engine.Batch) -> bool:
        try:
            self._on_events(to_batch(batch))
        except BaseException as error:
            self._report(error)
            return False
        return True

    def _report(self, error: BaseException) -> None:
        if self._on_error:
            try:
                self._on_error(error)
                return
            except BaseException as second:
                error = second
        # Once for each type and place, since the same fault may come with every batch for days.
        place = traceback.extract_tb(error.__traceback__)[-1]
        if (fault := (type(error), place.filename, place.lineno)) not in self._printed:
            self._printed.add(fault)
            lines = "".join(traceback.format_exception(error))
            complain(f'the subscriber "{self.name}" failed:\n{lines.rstrip()}')


def complain(text: str) -> None:
    # Standard error may be closed, or None.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(f"tailrace: {text}\n")
