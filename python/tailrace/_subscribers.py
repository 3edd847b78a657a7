"""Subscribers that come with Tailrace. Subscribe them with `replay`, or before any data."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from ._load import engine
from ._store import native_batch
from ._summaries import Histogram, RecordingSummary, to_recordings

if TYPE_CHECKING:
    from collections.abc import Iterable

    from . import _engine
    from ._events import Event
    from ._queries import Time


class TopicTree:
    """Keeps count of what each recording's topics hold."""

    name = "topic tree"

    def __init__(self) -> None:
        self._handle = engine.TopicTree()

    def on_events(self, events: Iterable[Event]) -> None:
        self._handle.on_events(native_batch(events))

    def recordings(self) -> list[RecordingSummary]:
        """In the order of their ids."""
        return to_recordings(self._handle.recordings())


class Counting(ABC):
    @abstractmethod
    def _querying(self) -> AbstractContextManager[_engine.Counting]: ...

    def histogram(
        self,
        topic: str | None = None,
        *,
        recursive: bool = False,
        timeline: str = "log_time",
        start: Time | None = None,
        end: Time | None = None,
        buckets: int = 100,
        exact: bool = False,
        recording: str | None = None,
    ) -> Histogram:
        """Counts rows over time: by default those of all topics and recordings, from end to end.

        recursive: counts the topic's descendants too.
        buckets: at most, from 1 to 65,536.
        exact: reads as many chunks from their files as an exact count takes. By default it reads
            32, and spreads the rows of the others evenly between their bounds.
        """
        with self._querying() as source:
            return Histogram(*source.histogram(locals()))


class TimeHistograms(Counting):
    """Counts rows over time, for each timeline and topic, at any zoom."""

    name = "time histograms"

    def __init__(self) -> None:
        self._handle = engine.TimeHistograms()

    def on_events(self, events: Iterable[Event]) -> None:
        self._handle.on_events(native_batch(events))

    def _querying(self) -> AbstractContextManager[_engine.TimeHistograms]:
        return nullcontext(self._handle)
