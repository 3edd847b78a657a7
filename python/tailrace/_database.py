from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

from . import _reading_exit
from ._arrow import to_table
from ._delivery import may_wait_for_subscribers
from ._errors import SourceWarning, warn_caller
from ._hub import Hub, default_hub
from ._load import engine
from ._metrics import Metrics
from ._notebook import recordings_html
from ._queries import Queries
from ._sink import DatabaseSink
from ._store import require
from ._subscribers import Counting
from ._subscription import Publisher
from ._summaries import RecordingSummary, Statistics, to_recordings, to_statistics

if TYPE_CHECKING:
    import pyarrow as pa

    from . import _engine
    from ._queries import Time
    from ._times import Duration

Source: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# A file that is still being written is a source like any other, and is worth no warning.
_UNFINISHED = ": unfinished: it has no "


def open(
    *sources: Source | Iterable[Source],
    follow: bool = False,
    memory_limit: int | str | None = None,
    limit_whole_process: bool = False,
    labels: Mapping[str, str] | None = None,
    hub: Hub | None = None,
    msg_paths: Source | Iterable[Source] = (),
    time_column: str | None = None,
    time_unit: str | None = None,
    date_order: str | None = None,
    decimal_mark: str | None = None,
    latch: str | Iterable[str] | None = None,
    listen: Duration = 1.0,
    project: Source | None = None,
) -> Database:
    """Opens files, folders, globs, ws:// addresses or "-", or nothing.

    On return, all that they held can be queried.

    follow: goes on reading what is written to them, on another thread.
    memory_limit: bytes, a size such as "512MiB", or a share such as "25%" of what the machine and
        the cgroup allow. By default half of that, and at most 2 GiB.
    limit_whole_process: counts all else in the process against the limit too.
    labels: for every recording, such as {"robot": "r7"}.
    hub: whose subscribers hear of its data. By default, default_hub().
    msg_paths, time_column, time_unit, date_order, decimal_mark: what a file may not say itself,
        as the command line's flags of these names.
    latch: the latched topics of a server that does not say. By default, ROS's usual ones.
    listen: how long to take a server's messages for, unless it is followed.
    project: a folder of metrics views, or one view's file.
    """
    project = None if project is None else os.fsdecode(project)
    msg_paths = [os.fsdecode(path) for path in _paths([msg_paths])]
    hub = default_hub() if hub is None else hub
    require(hub, Hub, "hub")
    database = Database(engine.Database.open(list(_paths(sources)), hub._handle, locals()), hub)
    database._warn_of_new_problems()
    return database


def _paths(sources: Iterable[object]) -> Iterator[bytes]:
    for source in sources:
        several = source if isinstance(source, Iterable) else [source]
        for path in [source] if isinstance(source, str | bytes | os.PathLike) else several:
            if not isinstance(path, str | bytes | os.PathLike):
                raise TypeError(f"a source must be a str or a Path, not {type(path).__name__}")
            if b"\0" in (encoded := os.fsencode(path)):
                raise ValueError(f"the source {path!r} has a null byte")
            yield encoded


class Database(Queries, Metrics, Counting, Publisher):
    """Recordings from files and from this program, in bounded memory. Any thread may use it.

    open() makes one. It is closed by close(), at the end of a `with` block, when nothing refers to
    it, its sink or its subscriptions' handles, or when the program exits.
    """

    _is_open = False

    def __init__(self, handle: _engine.Database, hub: Hub, /) -> None:
        super().__init__()
        self._handle = handle
        self._hub = hub
        self._problems_lock = threading.RLock()
        self._problems_seen = 0
        self._is_open = True
        _reading_exit.close_at_exit(self)

    def __enter__(self) -> Database:
        return self

    def __exit__(self, exception_type: object, *details: object) -> None:
        if exception_type is None:
            self.close()
        else:
            self._close_without_waiting()

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # The collector may have interrupted code that holds what a subscriber needs.
        if self._is_open and not is_finalizing():
            self._close_without_waiting()

    def __repr__(self) -> str:
        if not self._is_open or self._handle.is_inherited():
            return "<tailrace.Database, closed>"
        names = [recording.info.id for recording in to_recordings(self._handle.recordings())]
        return f"<tailrace.Database of {names}>"

    def _repr_html_(self) -> str | None:
        return recordings_html(self.recordings(), self.problems()) if self._is_open else None

    def sink(self) -> DatabaseSink:
        """For Recording.add_sink(): what is logged then arrives here with each flush.

        Once the database is closed, the sink refuses messages.
        """
        return DatabaseSink(lambda: self._publishing().sink())

    def sql(self, text: str) -> pa.Table:
        """Runs DuckDB's SQL, in which each topic is a table. Calls take turns; Ctrl-C stops one.

        Warns with CollectedWarning if the query met times whose rows are gone.
        """
        with self._querying() as source:
            return to_table(source.sql(locals()))

    def recordings(self) -> list[RecordingSummary]:
        """What each holds, in the order of their ids."""
        with self._querying() as source:
            return to_recordings(source.recordings())

    def drop(
        self,
        topic: str | None = None,
        *,
        recursive: bool = False,
        timeline: str = "log_time",
        start: Time | None = None,
        end: Time | None = None,
        recording: str | None = None,
    ) -> int:
        """Removes rows from memory and from every later answer, and returns how many.

        No file changes, and rows that arrive later are kept. With a start or an end, only the
        temporal rows between them go, both ends included. With neither, whole topics go. A call
        that narrows nothing is refused.
        """
        with self._querying() as source:
            return source.drop(locals())

    def statistics(self) -> Statistics:
        return to_statistics(self._handle.statistics())

    def problems(self) -> list[str]:
        """What was wrong with the sources and did not stop the work, a line for each."""
        return self._handle.problems()

    def close(self) -> None:
        """Stops following, and takes its recordings out of the hub. Later queries fail.

        It waits until its own subscribers have heard of that, and ends them. From a subscriber or
        a sink, or while holding a subscriber's lock, it leaves them to finish by themselves.
        """
        if self._handle.is_inherited():
            return
        awaited = self._deliveries() if may_wait_for_subscribers() else []
        try:
            # First, so that they can still query what they hear of.
            for delivery in awaited:
                delivery.wait_until_heard()
        finally:
            self._close_without_waiting()
        for delivery in awaited:
            delivery.wait_until_stopped()
        self._warn_of_new_problems()

    def _close_without_waiting(self) -> None:
        if self._handle.is_inherited():
            return
        self._is_open = False
        try:
            self._handle.close()
        finally:
            for delivery in self._deliveries():
                delivery.inbox.end_when_heard()

    def _publishing(self) -> _engine.Database:
        if not self._is_open:
            raise ValueError("the database is closed")
        return self._handle

    @contextlib.contextmanager
    def _querying(self) -> Iterator[_engine.Database]:
        yield self._publishing()
        self._warn_of_new_problems()

    def _warn_of_new_problems(self) -> None:
        # The list only grows, though the counts in its lines change.
        problems = self.problems()
        with self._problems_lock:
            new = problems[self._problems_seen :]
            self._problems_seen += len(new)
        for problem in new:
            if _UNFINISHED not in problem:
                warn_caller(SourceWarning(problem))
