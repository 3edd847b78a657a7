"""Stores, and the batches of events in which they change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, overload

from ._events import Event, to_event
from ._load import engine
from ._queries import Queries
from ._summaries import RecordingInfo

if TYPE_CHECKING:
    from . import _engine


class Store(Queries):
    """One recording's data. Each call sees it as of one moment. Once it has left, it is empty."""

    def __init__(self, handle: _engine.Store | None = None, /) -> None:
        """An empty store, whose id is 0."""
        self._handle = handle or engine.Store()

    @property
    def id(self) -> int:
        """Unique in the process. Two stores may be of the same recording."""
        return self._handle.id()

    @property
    def recording(self) -> RecordingInfo:
        return RecordingInfo(*self._handle.recording())

    def topics(self) -> list[str]:
        return self._handle.topics()

    def replay(self) -> EventBatch:
        """The present content, as events with the reason `replayed`."""
        return to_batch(self._handle.replay())

    def _querying(self) -> AbstractContextManager[_engine.Store]:
        return nullcontext(self._handle)

    def __eq__(self, other: object) -> bool:
        return self.id == other.id if isinstance(other, Store) else NotImplemented

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<Store id={self.id} recording={self.recording.id!r}>"


class EventBatch(Sequence[Event]):
    """One atomic change to one store, as a sequence of events."""

    _handle: _engine.Batch
    _events: tuple[Event, ...] | None = None

    def __init__(
        self,
        events: Iterable[Event] = (),
        *,
        recording: RecordingInfo | str | None = None,
        store: Store | None = None,
    ) -> None:
        """A batch of your own, for feed().

        recording: or its id. By default the store's, which by default is an empty one.
        """
        self._events = tuple(events)
        for event in self._events:
            require(event, Event, "each event")
        store = Store() if store is None else store
        require(store, Store, "store")
        if recording is None:
            recording = store.recording
        elif isinstance(recording, str):
            recording = RecordingInfo(recording)
        require(recording, RecordingInfo, "recording")
        self._handle = engine.Batch.make(self._events, recording, store._handle)

    @property
    def store(self) -> Store:
        """It may have changed again by the time that a subscriber looks."""
        return Store(self._handle.store())

    @property
    def recording(self) -> RecordingInfo:
        return RecordingInfo(*self._handle.recording())

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | Sequence[Event]:
        return self._all()[index]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __repr__(self) -> str:
        return f"EventBatch({list(self)}, recording={self.recording.id!r})"

    def _all(self) -> tuple[Event, ...]:
        # On demand, since the built-in subscribers read only the native batch.
        if self._events is None:
            self._events = tuple(map(to_event, self._handle.events()))
        return self._events


def require(value: object, wanted: type, name: str) -> None:
    if not isinstance(value, wanted):
        raise TypeError(f"{name} must be a tailrace.{wanted.__name__}, not {type(value).__name__}")


def to_batch(handle: _engine.Batch) -> EventBatch:
    batch = EventBatch.__new__(EventBatch)
    batch._handle = handle
    return batch


def native_batch(events: Iterable[Event]) -> _engine.Batch:
    return (events if isinstance(events, EventBatch) else EventBatch(events))._handle
