from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from ._load import engine
from ._store import native_batch
from ._subscription import Publisher
from ._summaries import SubscriberStatistics

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from . import _engine
    from ._events import Event


class Hub(Publisher):
    """Tells subscribers of every change to the databases opened in it, future ones too.

    Its subscriptions end once nothing refers to it, to its databases or to their handles.
    """

    def __init__(self) -> None:
        """A new one, apart from the process's default."""
        super().__init__()
        self._handle = engine.Hub()

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing() and hasattr(self, "_handle"):
            for delivery in self._deliveries():
                delivery.inbox.end_when_heard()

    def feed(self, events: Iterable[Event]) -> None:
        """Gives every subscriber a batch of your own. No store changes."""
        self._handle.feed(native_batch(events))

    def subscribers(self) -> list[SubscriberStatistics]:
        """Its databases' too, with those that are built in."""
        return [SubscriberStatistics(*each) for each in self._handle.subscribers()]

    def _publishing(self) -> _engine.Hub:
        return self._handle


# A dict, whose setdefault() settles a race with no lock that a fork could leave held.
_holder: dict[None, Hub] = {}
os.register_at_fork(after_in_child=_holder.clear)


def default_hub() -> Hub:
    """The hub of every database that is opened without one. A forked child has its own."""
    return _holder.get(None) or _holder.setdefault(None, Hub())
