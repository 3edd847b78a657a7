"""The queries of one topic, which a database and a store both answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, TypeAlias

from ._answers import KeyedValue, LatestRow, to_latest, to_state
from ._arrow import to_table

if TYPE_CHECKING:
    from collections.abc import Iterable
    from contextlib import AbstractContextManager

    import pyarrow as pa

    from . import _engine
    from ._times import Duration, Timestamp

    Time: TypeAlias = int | Duration | Timestamp


class Queries(ABC):
    """A time that is an integer is the timeline's own: nanoseconds, or a step. A float is seconds,
    and Python's and numpy's times are taken too.

    `recording` is an id, and is needed if several recordings have the topic.
    """

    # The methods pass locals() on, and the native module checks each argument under its name.

    @abstractmethod
    def _querying(self) -> AbstractContextManager[_engine.Queries]: ...

    def latest_at(
        self,
        topic: str,
        *,
        timeline: str = "log_time",
        at: Time | None = None,
        recording: str | None = None,
    ) -> LatestRow | None:
        """A dict with each field's last value at or before a time, by default the newest.

        None if no row shows then. Raises CollectedError if the row that did may be gone.
        """
        with self._querying() as source:
            return to_latest(source.latest_at(locals()))

    def state_at(
        self,
        topic: str,
        *,
        timeline: str = "log_time",
        at: Time | None = None,
        recording: str | None = None,
    ) -> list[KeyedValue]:
        """The last row of each key, with deletions and lifetimes honoured. Fails as latest_at()."""
        with self._querying() as source:
            return to_state(source.state_at(locals()))

    def range(
        self,
        topic: str,
        *,
        timeline: str = "log_time",
        start: Time | None = None,
        end: Time | None = None,
        fields: str | Iterable[str] | None = None,
        recording: str | None = None,
    ) -> pa.Table:
        """The timeline and the fields of the rows between two times, both included, in order.

        A static field has its value in a first row that has no time. Warns with CollectedWarning
        if rows between those times are gone.
        """
        with self._querying() as source:
            return to_table(source.range(locals()))
