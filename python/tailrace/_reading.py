"""The names for reading, which the package imports when one of them is first asked for."""

from ._answers import KeyedValue, LatestRow
from ._chunk import Chunk
from ._database import Database, open
from ._errors import CollectedError, CollectedSpan, CollectedWarning, SourceWarning
from ._events import Clear, Event, EventKind, Reason, RowId
from ._hub import Hub, default_hub
from ._metrics import (
    MetricsAnswer,
    MetricsField,
    MetricsQuery,
    MetricsRange,
    MetricsTimeRange,
    MetricsView,
)
from ._sink import DatabaseSink
from ._store import EventBatch, Store
from ._subscribers import TimeHistograms, TopicTree
from ._subscription import Subscriber, Subscription
from ._summaries import (
    CacheStatistics,
    ChannelFormat,
    Histogram,
    MemoryStatistics,
    RecordingInfo,
    RecordingSummary,
    Statistics,
    SubscriberStatistics,
    TimelineBounds,
    TopicSummary,
    Totals,
)

__all__ = [
    "CacheStatistics",
    "ChannelFormat",
    "Chunk",
    "Clear",
    "CollectedError",
    "CollectedSpan",
    "CollectedWarning",
    "Database",
    "DatabaseSink",
    "Event",
    "EventBatch",
    "EventKind",
    "Histogram",
    "Hub",
    "KeyedValue",
    "LatestRow",
    "MemoryStatistics",
    "MetricsAnswer",
    "MetricsField",
    "MetricsQuery",
    "MetricsRange",
    "MetricsTimeRange",
    "MetricsView",
    "Reason",
    "RecordingInfo",
    "RecordingSummary",
    "RowId",
    "SourceWarning",
    "Statistics",
    "Store",
    "Subscriber",
    "SubscriberStatistics",
    "Subscription",
    "TimeHistograms",
    "TimelineBounds",
    "TopicSummary",
    "TopicTree",
    "Totals",
    "default_hub",
    "open",
]
