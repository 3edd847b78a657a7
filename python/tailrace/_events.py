"""The events that describe each change to a store."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ._chunk import Chunk
from ._load import engine
from ._summaries import ChannelFormat

if TYPE_CHECKING:
    from ._engine import Plain


class _Name(str, Enum):
    __str__ = str.__str__


class EventKind(_Name):
    """Each equals its name. Later releases may add kinds, so ignore those that you do not know."""

    recording_added = "recording_added"
    recording_changed = "recording_changed"
    recording_removed = "recording_removed"
    channel_added = "channel_added"
    channel_removed = "channel_removed"
    chunk_added = "chunk_added"
    chunk_removed = "chunk_removed"
    chunk_unloaded = "chunk_unloaded"
    clear_added = "clear_added"
    clear_removed = "clear_removed"
    reset = "reset"
    """The subscriber missed events. It should forget every store, whose content then follows."""


class Reason(_Name):
    """Why an event happened. Each equals its name."""

    logged = "logged"
    replayed = "replayed"
    overwritten = "overwritten"
    hidden = "hidden"
    collected = "collected"
    dropped = "dropped"
    closed = "closed"
    compacted = "compacted"
    unloaded = "unloaded"


class RowId(NamedTuple):
    """Orders rows that have the same time, in a way that does not depend on when they arrived."""

    order: int = 0
    origin: int = 0
    position: int = 0


@dataclass(frozen=True, slots=True)
class Clear:
    """Hides from latest-at what ranks below it. `times_ns` is by timeline, and empty if static."""

    topic: str
    recursive: bool = False
    times_ns: dict[str, int] = field(default_factory=dict, hash=False)
    id: RowId = field(default_factory=RowId)

    def covers(self, topic: str) -> bool:
        return engine.is_in_subtree(topic, self.topic) if self.recursive else topic == self.topic


_Choice = TypeVar("_Choice", bound=_Name)
_SUBJECTS = {"chunk": Chunk, "channel": ChannelFormat, "clear": Clear}


@dataclass(frozen=True, slots=True, init=False)
class Event:
    """It has the chunk, the channel or the clear that its kind names, and None for the others.

    `number` counts from 0 in each store, with no gaps. A replayed event has the number of the last
    event that came before the replay.
    """

    kind: EventKind
    reason: Reason
    number: int
    chunk: Chunk | None
    channel: ChannelFormat | None
    clear: Clear | None

    def __init__(
        self,
        kind: EventKind | str,
        reason: Reason | str = Reason.logged,
        *,
        number: int = 0,
        chunk: Chunk | None = None,
        channel: ChannelFormat | None = None,
        clear: Clear | None = None,
    ) -> None:
        object.__setattr__(self, "kind", _choose(EventKind, kind, "kind"))
        object.__setattr__(self, "reason", _choose(Reason, reason, "reason"))
        object.__setattr__(self, "number", number)
        for (name, wanted), subject in zip(_SUBJECTS.items(), (chunk, channel, clear), strict=True):
            if not kind.startswith(name):
                if subject is not None:
                    raise TypeError(f"a {kind} event has no {name}")
            elif not isinstance(subject, wanted):
                raise TypeError(
                    f"the {name} of a {kind} event must be a tailrace.{wanted.__name__}, "
                    f"not {type(subject).__name__}"
                )
            object.__setattr__(self, name, subject)

    @property
    def topic(self) -> str:
        """Of its chunk, channel or clear. Otherwise empty."""
        subject = self.chunk or self.channel or self.clear
        return subject.topic if subject else ""

    @property
    def changes_content(self) -> bool:
        """False for compaction and unloading, which change no answer."""
        return self.reason not in (Reason.compacted, Reason.unloaded)


def _choose(choices: type[_Choice], given: str, name: str) -> _Choice:
    try:
        return choices(given)
    except ValueError:
        raise ValueError(f"{name} is {given!r}, not one of {', '.join(choices)}") from None


def to_event(event: Plain) -> Event:
    number, kind, reason, chunk, channel, clear = event
    if clear:
        topic, recursive, times_ns, *row_id = clear
        clear = Clear(topic, recursive, times_ns, RowId(*row_id))
    return Event(
        kind,
        reason,
        number=number,
        chunk=chunk and Chunk(chunk),
        channel=channel and ChannelFormat(*channel),
        clear=clear,
    )
