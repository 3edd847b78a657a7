"""Sinks written in Python, and what they receive."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NewType, TypeAlias

SinkId = NewType("SinkId", int)

TimelineKind: TypeAlias = Literal["sequence", "duration", "timestamp"]
_TIMELINE_KINDS: tuple[TimelineKind, ...] = ("sequence", "duration", "timestamp")


@dataclass(frozen=True, slots=True)
class Schema:
    """Describes a channel's messages. `encoding` is such as "jsonschema" or "ros2msg"."""

    name: str
    encoding: str
    data: bytes | str


@dataclass(frozen=True, slots=True, eq=False)
class ChannelInfo:
    """The messages of one topic and type. `id` is unique in the recording."""

    id: int
    topic: str
    encoding: str
    schema: Schema | None
    metadata: dict[str, str]
    is_static: bool


@dataclass(slots=True)
class TimelineValue:
    """Where a message is on a timeline of the user's: a step, or nanoseconds."""

    name: str
    kind: TimelineKind
    time: int


@dataclass(slots=True)
class Message:
    """An encoded message, which the sink may keep.

    `sequence` counts from 0 in each channel. `fields` is what a partial row writes, and is empty
    for a whole one. A copy was retained, and is now replayed or repeated.
    """

    channel: ChannelInfo
    sequence: int
    time_ns: int
    publish_time_ns: int
    timelines: list[TimelineValue]
    data: bytes
    fields: list[str]
    is_copy: bool


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    media_type: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Metadata:
    name: str
    values: dict[str, str]


class Sink(ABC):
    """A destination of your own.

    One thread at a time calls it, never inside a log call; while it does, other sinks wait. It may
    log, but not flush or close its recording, or change its sinks. An exception is reported as the
    recording's error, and later calls still come.
    """

    @abstractmethod
    def write(self, message: Message) -> None:
        """An exception counts the message as dropped."""

    def attach(self, attachment: Attachment) -> None:  # noqa: B027
        """By default, attachments are ignored."""

    def add_metadata(self, metadata: Metadata) -> None:  # noqa: B027
        """By default, metadata is ignored."""

    def flush(self) -> None:  # noqa: B027
        """Called on the recording's timer and by its flush(), if anything came since last time."""

    def close(self) -> None:  # noqa: B027
        """The last call."""


class DatabaseSink:
    """What Database.sink() gives, for add_sink(). Its messages never pass through Python."""

    def __init__(self, make_capsule: Callable[[], object], /) -> None:
        self._make_capsule = make_capsule


class Courier:
    """Calls a sink for native/python_sink.cc, and keeps its first error."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._channels: dict[int, ChannelInfo] = {}
        self._error: str | None = None

    def add_channel(
        self,
        id: int,
        topic: str,
        encoding: str,
        schema: tuple[str, str, bytes],
        metadata: dict[str, str],
        is_static: bool,
    ) -> None:
        described = Schema(*schema) if any(schema) else None
        self._channels[id] = ChannelInfo(id, topic, encoding, described, metadata, is_static)

    def write(
        self,
        channel_id: int,
        sequence: int,
        time_ns: int,
        publish_time_ns: int,
        times: list[tuple[str, int, int]],
        data: bytes,
        fields: list[str],
        is_copy: bool,
    ) -> bool:
        channel = self._channels[channel_id]
        timelines = [TimelineValue(name, _TIMELINE_KINDS[kind], time) for name, kind, time in times]
        return self._attempt(
            self._sink.write,
            Message(channel, sequence, time_ns, publish_time_ns, timelines, data, fields, is_copy),
        )

    def attach(self, name: str, media_type: str, data: bytes) -> None:
        self._attempt(self._sink.attach, Attachment(name, media_type, data))

    def add_metadata(self, name: str, values: dict[str, str]) -> None:
        self._attempt(self._sink.add_metadata, Metadata(name, values))

    def flush(self) -> None:
        self._attempt(self._sink.flush)

    def close(self) -> None:
        self._attempt(self._sink.close)

    def take_error(self) -> str | None:
        error, self._error = self._error, None
        return error

    def _attempt(self, method: Callable[..., None], *arguments: object) -> bool:
        try:
            method(*arguments)
        except Exception as error:
            if self._error is None:
                self._error = f"the sink {type(self._sink).__name__} raised {_summary(error)}"
            return False
        return True


def _summary(error: Exception) -> str:
    """One line, with the place where it was raised."""
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    summary = f"{error!r} at {place.filename}:{place.lineno}"
    return summary.encode(errors="backslashreplace").decode()
