"""Closes the recordings that a program leaves open, while Python can still run their sinks."""

from __future__ import annotations

import _thread
import atexit
import contextlib
import os
import sys
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from ._recording import Recording

# Plain sets, since copying one is atomic and iterating over a WeakSet is not.
_live: set[weakref.ref[Recording]] = set()
_abandoned: set[Recording] = set()
_watched_worker: int | None = None

# The reading side puts its own steps before and after the closing of the recordings.
around_closing: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext


def close_at_exit(recording: Recording) -> None:
    _live.add(weakref.ref(recording, _live.discard))
    watch_worker()


def close_abandoned(recording: Recording) -> None:
    """For a recording that is being collected, which may happen on any thread."""
    _abandoned.add(recording)
    if not _native.is_in_callback():
        close_quietly(recording)
        return
    # This may be its own writer, which cannot wait for itself. The threading module's locks may be
    # held by the code that the collector interrupted. If no thread starts, the exit closes it.
    with contextlib.suppress(RuntimeError):
        _thread.start_new_thread(close_quietly, (recording,))


def close_quietly(recording: Recording) -> None:
    """For when there is no caller to raise an error to. on_error has heard of it."""
    with contextlib.suppress(OSError, ValueError):
        recording.close()
    _abandoned.discard(recording)


def _recordings() -> list[Recording]:
    live = [reference() for reference in _live.copy()]
    return [recording for recording in live if recording is not None] + list(_abandoned.copy())


def flush_all() -> None:
    for recording in _recordings():
        with contextlib.suppress(OSError, ValueError):
            recording.flush()


def _close_all() -> None:
    with around_closing():
        for recording in _recordings():
            close_quietly(recording)


def watch_worker() -> None:
    """A worker of multiprocessing may end without atexit, but it runs that module's finalizers."""
    global _watched_worker
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process() and _watched_worker != os.getpid():
        from multiprocessing.util import Finalize

        _watched_worker = os.getpid()
        Finalize(None, _close_all, exitpriority=0)


# The last to be registered runs first.
atexit.register(_native.end_callbacks)
atexit.register(_close_all)
os.register_at_fork(after_in_child=_native.forget_running_callbacks)
