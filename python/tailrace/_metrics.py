"""Questions to a project's metrics views."""

from __future__ import annotations

import json
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypedDict

from ._arrow import to_table
from ._notebook import table_html
from ._times import duration_ns, timestamp_ns

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    import pyarrow as pa
    from typing_extensions import Unpack

    from . import _engine
    from ._times import Timestamp


class MetricsRange(TypedDict, total=False):
    """A time that is an integer is nanoseconds, a float is seconds, and a text is ISO 8601."""

    start: int | str | Timestamp | None
    end: int | str | Timestamp | None
    last: str | timedelta | None
    offset: str | timedelta | None


class MetricsQuery(TypedDict, total=False):
    """The keys of POST /api/metrics. None stands for a key's default."""

    measures: str | Iterable[str] | None
    dimensions: str | Iterable[str] | None
    grain: str | timedelta | None
    time_zone: str | None
    where: Mapping[str, Any] | None
    having: Mapping[str, Any] | None
    time_range: MetricsRange | None
    compare: bool | MetricsRange | None
    fill: bool
    sort: str | Iterable[str] | None
    limit: int | None
    offset: int
    use_cache: bool


@dataclass(frozen=True)
class MetricsAnswer:
    table: pa.Table
    start: int | None
    end: int | None
    """The query's range in nanoseconds, of which the end is left out. None where it is open."""
    is_hit: bool
    key_age: float | None
    """Seconds since the data was last seen to be unchanged. None if caching is off."""
    warnings: list[str]

    def _repr_html_(self) -> str:
        return table_html(self.table)


@dataclass(frozen=True)
class MetricsTimeRange:
    """In nanoseconds. None if there is no row."""

    min: int | None
    max: int | None
    watermark: int | None


@dataclass(frozen=True)
class MetricsField:
    name: str
    display_name: str | None
    description: str | None
    format_preset: str | None
    format_d3: str | None


@dataclass(frozen=True)
class MetricsView:
    name: str
    display_name: str | None
    description: str | None
    connector: str | None
    timeseries: str | None
    smallest_time_grain: str | None
    dimensions: list[MetricsField]
    measures: list[MetricsField]
    warnings: list[str]
    error: str | None
    """What is wrong with its files. The rest is then of the last good version, if there was one."""


class Metrics(ABC):
    """These ask the views of the project that open() was given, as their files are now."""

    @abstractmethod
    def _querying(self) -> AbstractContextManager[_engine.Database]: ...

    def metrics(self, view: str, **query: Unpack[MetricsQuery]) -> MetricsAnswer:
        """Such as metrics("battery", dimensions="robot", grain="1m", time_range={"last": "1h"}).

        Warns with CollectedWarning if the query met times whose rows are gone.
        """
        with self._querying() as source:
            table, *report = source.metrics(_to_json(view, query))
            return MetricsAnswer(to_table(table), *report)

    def metrics_sql(self, view: str, **query: Unpack[MetricsQuery]) -> str:
        """The SQL that computes the query whole, in the connector's dialect."""
        with self._querying() as source:
            return source.metrics_sql(_to_json(view, query))

    def metrics_time_range(self, view: str) -> MetricsTimeRange:
        with self._querying() as source:
            return MetricsTimeRange(*source.metrics_time_range(view))

    def metrics_views(self) -> list[MetricsView]:
        with self._querying() as source:
            return [_to_view(*view) for view in source.metrics_views()]


def _to_view(*members: Any) -> MetricsView:
    plain = list(members)
    plain[6:8] = ([MetricsField(*field) for field in fields] for fields in members[6:8])
    return MetricsView(*plain)


def _to_json(view: str, query: Mapping[str, Any]) -> str:
    body = {**query, "view": view}
    for key in ("time_range", "compare"):
        if isinstance(times := body.get(key), Mapping):
            body[key] = {
                name: timestamp_ns(time, name)
                if name in ("start", "end") and isinstance(time, float)
                else time
                for name, time in times.items()
            }
    return json.dumps(body, default=_to_plain, allow_nan=False)


def _to_plain(value: Any) -> object:
    kind = getattr(getattr(value, "dtype", None), "kind", None) if _is_scalar(value) else None
    if isinstance(value, datetime) or kind == "M":
        return timestamp_ns(value, "a time")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta) or kind == "m":
        return f"{duration_ns(value, 'a period')}ns"
    if kind is not None:
        return value.item()
    if isinstance(value, numbers.Number):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a query cannot hold a {type(value).__name__}")


def _is_scalar(value: object) -> bool:
    return getattr(value, "ndim", 0) == 0
