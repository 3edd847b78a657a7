"""What a database says about its content and its memory.

A time whose name ends in `_ns` is its timeline's own integer: nanoseconds, or a sequence's step.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ._load import engine

if TYPE_CHECKING:
    from ._engine import Plain
    from ._sink import TimelineKind


@dataclass(frozen=True, slots=True)
class RecordingInfo:
    id: str
    name: str = ""
    labels: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class TimelineBounds:
    """A range that holds all the times of some rows on one timeline. Both ends count."""

    name: str
    kind: TimelineKind
    start_ns: int
    end_ns: int


@dataclass(frozen=True, slots=True)
class ChannelFormat:
    """One way in which a topic's messages are encoded. A topic may have several."""

    topic: str
    schema_name: str
    encoding: str


@dataclass(frozen=True, slots=True)
class Totals:
    temporal_rows: int
    static_rows: int
    chunks: int
    bytes: int

    @property
    def rows(self) -> int:
        return self.temporal_rows + self.static_rows


@dataclass(frozen=True, slots=True)
class TopicSummary(Totals):
    """`version` changes whenever an answer about the topic may."""

    channels: list[ChannelFormat]
    timelines: dict[str, TimelineBounds]
    version: int


@dataclass(frozen=True, slots=True)
class RecordingSummary:
    store_id: int
    info: RecordingInfo
    topics: dict[str, TopicSummary]
    timelines: dict[str, TimelineBounds]

    def subtree(self, root: str) -> Totals:
        """Of a topic and its descendants. "/" stands for all."""
        topics = [topic for name, topic in self.topics.items() if engine.is_in_subtree(name, root)]
        return Totals(
            sum(topic.temporal_rows for topic in topics),
            sum(topic.static_rows for topic in topics),
            sum(topic.chunks for topic in topics),
            sum(topic.bytes for topic in topics),
        )


@dataclass(frozen=True, slots=True)
class Histogram:
    """Bucket `i` counts the rows from `start_ns + i * width_ns`, up to the next bucket."""

    start_ns: int
    width_ns: int
    counts: list[int]
    is_exact: bool


@dataclass(frozen=True, slots=True)
class SubscriberStatistics:
    """`missed_events` were left out of a full queue."""

    name: str
    events: int
    missed_events: int
    errors: int
    backlog_bytes: int


@dataclass(frozen=True, slots=True)
class MemoryStatistics:
    """Where the memory limit goes, in bytes."""

    limit: int
    live: int
    index: int
    loaded: int
    answers: int
    sql: int
    queues: int
    other: int


@dataclass(frozen=True, slots=True)
class CacheStatistics:
    """Of one cached function. `evictions` are by cause."""

    hits: int
    misses: int
    entries: int
    bytes: int
    evictions: dict[str, int]


@dataclass(frozen=True, slots=True)
class Statistics:
    memory: MemoryStatistics
    collected_rows: int
    dropped_rows: int
    compactions: int
    unloaded_chunks: int
    resolvers: dict[str, CacheStatistics]
    subscribers: list[SubscriberStatistics]


def to_timelines(timelines: list[Plain]) -> dict[str, TimelineBounds]:
    return {bounds[0]: TimelineBounds(*bounds) for bounds in timelines}


def _to_topic(topic: Plain) -> TopicSummary:
    temporal_rows, static_rows, chunks, size, channels, timelines, version = topic
    formats = [ChannelFormat(*channel) for channel in channels]
    bounds = to_timelines(timelines)
    return TopicSummary(temporal_rows, static_rows, chunks, size, formats, bounds, version)


def to_recordings(recordings: list[Plain]) -> list[RecordingSummary]:
    return [
        RecordingSummary(
            store_id,
            RecordingInfo(*info),
            {name: _to_topic(topic) for name, topic in topics.items()},
            to_timelines(timelines),
        )
        for store_id, info, topics, timelines in recordings
    ]


def to_statistics(statistics: Plain) -> Statistics:
    memory, (collected, dropped, compactions, unloaded), resolvers, subscribers = statistics
    return Statistics(
        MemoryStatistics(*memory),
        collected,
        dropped,
        compactions,
        unloaded,
        {name: CacheStatistics(*cache) for name, cache in resolvers.items()},
        [SubscriberStatistics(*subscriber) for subscriber in subscribers],
    )
