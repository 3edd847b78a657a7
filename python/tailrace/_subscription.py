"""Subscribing, which a hub and a database both offer."""

from __future__ import annotations

import contextlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from ._delivery import Delivery, may_wait_for_subscribers, running
from ._events import Event
from ._store import EventBatch, Store, native_batch
from ._summaries import SubscriberStatistics

if TYPE_CHECKING:
    from . import _engine


class Subscriber(Protocol):
    """Hears of one batch at a time, on a thread of its own. It need not derive from this."""

    name: str
    """For statistics and error messages."""

    @abstractmethod
    def on_events(self, events: EventBatch, /) -> object:
        """An exception is counted and reported, and later batches still come."""


_T = TypeVar("_T", bound=Subscriber | Callable[[EventBatch], object])


class Subscription(Generic[_T]):
    """A handle to a subscriber, which runs on if this is discarded. Any thread may use it.

    The end of a `with` block waits for the subscriber, unless an exception left the block, and
    then ends the subscription.
    """

    def __init__(self, subscriber: _T, delivery: Delivery, publisher: Publisher, /) -> None:
        self._subscriber = subscriber
        self._delivery = delivery
        self._publisher = publisher  # It is closed when nothing refers to it.

    def __enter__(self) -> Subscription[_T]:
        return self

    def __exit__(self, exception_type: object, *details: object) -> None:
        try:
            if exception_type is None and self._delivery in running and may_wait_for_subscribers():
                self.wait()
        finally:
            self.end()

    def wait(self) -> None:
        """Returns once the subscriber has heard of every change made before the call.

        From the subscriber itself, or while holding its lock, it returns at once.
        """
        self._delivery.wait_until_heard()

    @contextlib.contextmanager
    def lock(self) -> Iterator[_T]:
        """Waits as wait() does, and gives the subscriber, which does not run during the block."""
        self.wait()
        with self._delivery.turn():
            yield self._subscriber

    def feed(self, events: Iterable[Event]) -> None:
        """Gives this subscriber a batch of your own, in turn with the others. No store changes."""
        self._delivery.inbox.feed(native_batch(events))

    def end(self) -> None:
        """Discards what is queued. On return the subscriber is not running.

        From a subscriber or a sink, or while holding a lock, it does not wait for a running call.
        """
        if self._delivery.inbox.is_inherited():
            return
        self._delivery.end()
        if may_wait_for_subscribers():
            self._delivery.wait_until_stopped()

    def statistics(self) -> SubscriberStatistics:
        return SubscriberStatistics(*self._delivery.inbox.statistics())


class Publisher(ABC):
    def __init__(self) -> None:
        # Stands for this in its deliveries, which must not keep it alive.
        self._token = object()

    @abstractmethod
    def _publishing(self) -> _engine.Publisher: ...

    def subscribe(
        self,
        subscriber: _T,
        *,
        name: str | None = None,
        replay: bool = False,
        backlog_bytes: int | None = None,
        on_error: Callable[[BaseException], object] | None = None,
    ) -> Subscription[_T]:
        """Tells a function, or an object's on_events(), of every later change to the stores.

        name: by default the subscriber's `name`, or that of its function or class.
        replay: starts with the present content, as events.
        backlog_bytes: how much memory its queue may keep in use. Past that the queue is emptied,
            and it gets a `reset`. By default an eighth of a database's limit, or 64 MiB for a hub.
        on_error: hears of each of its exceptions, on its thread. By default their tracebacks go
            to standard error, once for each type and place.
        """
        on_events = _entry_of(subscriber)
        if on_error is not None and not callable(on_error):
            raise TypeError(f"on_error must be callable, not {type(on_error).__name__}")
        name = _name_of(subscriber) if name is None else name
        delivery = Delivery(
            self._publishing().subscribe(locals()), self._token, name, on_events, on_error
        )
        delivery.start()
        try:
            self._publishing()  # Another thread may have closed it, and not seen this delivery.
        except ValueError:
            delivery.inbox.end_when_heard()
        return Subscription(subscriber, delivery, self)

    def stores(self) -> list[Store]:
        """One for each recording, in the order that they arrived."""
        return [Store(handle) for handle in self._publishing().stores()]

    def _deliveries(self) -> list[Delivery]:
        return [each for each in running.copy() if each.publisher_token is self._token]


def _entry_of(subscriber: Any) -> Callable[[EventBatch], object]:
    if isinstance(subscriber, type):
        raise TypeError(f"subscriber must be an instance, not the class {subscriber.__name__}")
    entry: Callable[[EventBatch], object] = getattr(subscriber, "on_events", subscriber)
    if not callable(entry):
        raise TypeError(
            f"subscriber must be callable or have on_events(), not {type(subscriber).__name__}"
        )
    if inspect.iscoroutinefunction(entry) or inspect.isgeneratorfunction(entry):
        raise TypeError("subscriber cannot be async or a generator, since nothing would run it")
    return entry


def _name_of(subscriber: object) -> str:
    default = getattr(subscriber, "__name__", type(subscriber).__name__)
    name: str | Callable[[], str] = getattr(subscriber, "name", default)
    return name() if callable(name) else name
