from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._arrow import to_table
from ._load import engine
from ._summaries import TimelineBounds, to_timelines

if TYPE_CHECKING:
    import pyarrow as pa

    from . import _engine


class Chunk:
    """An immutable run of one topic's rows, or one static row. It comes with an event.

    Holding it keeps its memory in use and its file open, so keep its id where that will do.
    """

    __slots__ = ("_handle",)

    def __init__(self, handle: _engine.Chunk, /) -> None:
        self._handle = handle

    @staticmethod
    def from_json(topic: str, rows: Iterable[tuple[int, Mapping[str, Any] | str]]) -> Chunk:
        """A chunk that belongs to no store, for feeding a subscriber by hand.

        rows: each is a log time in nanoseconds, and a dict or its JSON.
        """
        texts = [_as_json(row, number) for number, row in enumerate(rows)]
        return Chunk(engine.Chunk.from_json({"topic": topic, "texts": texts}))

    @property
    def id(self) -> int:
        """Unique in the process."""
        return self._handle.id()

    @property
    def topic(self) -> str:
        return self._handle.topic()

    @property
    def row_count(self) -> int:
        return self._handle.row_count()

    @property
    def bytes(self) -> int:
        """The memory that it takes while it is in the store. A file holds the rows of most."""
        return self._handle.bytes()

    @property
    def is_static(self) -> bool:
        return self._handle.is_static()

    @property
    def is_live(self) -> bool:
        """Whether it holds its rows itself, with no file behind it."""
        return self._handle.is_live()

    @property
    def timelines(self) -> dict[str, TimelineBounds]:
        """Bounds that hold its rows' times, as far as they are known without reading the rows."""
        return to_timelines(self._handle.timelines())

    def read(self, fields: str | Iterable[str] | None = None) -> pa.Table:
        """Its rows by log time: the timelines, then those of `fields` that it has, or else all."""
        return to_table(self._handle.read(fields))

    def __eq__(self, other: object) -> bool:
        return self.id == other.id if isinstance(other, Chunk) else NotImplemented

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<Chunk id={self.id} topic={self.topic!r} row_count={self.row_count}>"


def _as_json(row: object, number: int) -> tuple[object, str]:
    match row:
        case (time_ns, Mapping() as message):
            return time_ns, json.dumps(dict(message))
        case (time_ns, str() as text):
            try:
                json.loads(text)
            except ValueError as error:
                raise ValueError(f"row {number} is not JSON: {error}") from None
            return time_ns, text
    raise TypeError(f"row {number} must be a pair of a time and a dict or its JSON")
