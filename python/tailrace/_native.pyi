from collections.abc import Callable, Iterable, Mapping
from typing import (
    Any,
    ClassVar,
    Concatenate,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    type_check_only,
)

from ._messages import AssetVideo, Builtin
from ._sink import Courier
from ._times import Duration, Timestamp

__version__: str

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Self = TypeVar("_Self")

@type_check_only
class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]

@type_check_only
class _ProtobufMessage(Protocol):
    def SerializeToString(self) -> bytes: ...  # noqa: N802

Loggable: TypeAlias = (
    Builtin
    | Mapping[str, Any]
    | _Dataclass
    | _ProtobufMessage
    | str
    | bytes
    | bytearray
    | memoryview
)

class Inlet:
    def __init__(self, other: Inlet, /) -> None: ...
    def log(
        self,
        message: Loggable,
        *,
        static: bool = False,
        time_ns: int | None = None,
        publish_time_ns: int | None = None,
        key: str | None = None,
        keyframe: bool = False,
    ) -> None:
        """Logs a whole row. The message has been read when the call returns.

        static: it has no time, replaces the one before, hides the topic's other data, and is
            retained.
        time_ns: since the Unix epoch, or the start of a simulation. By default, now.
        publish_time_ns: by default, time_ns.
        key: on a latched channel. By default the type's, such as a child frame.
        keyframe: on a video channel, if the message's type cannot tell.
        """
    def update(
        self,
        message: Loggable,
        fields: Iterable[str] | None = None,
        *,
        static: bool = False,
        time_ns: int | None = None,
        publish_time_ns: int | None = None,
        key: str | None = None,
        keyframe: bool = False,
    ) -> None:
        """Logs a row that writes only `fields`: by default, a dict's keys."""
    def has_sinks(self) -> bool:
        """Whether log() has an effect: a sink takes the topic, or the channel retains."""
    def _send_columns(
        self, rows: object, time_ns: object, timelines: list[tuple[str, str, Any]]
    ) -> None: ...

class Recorder:
    def __init__(self, arguments: dict[str, Any], /) -> None: ...
    @property
    def id(self) -> str:
        """Programs that give the same id write one recording."""
    @property
    def dropped(self) -> int:
        """How many messages a full ring or a sink lost."""
    def log(
        self,
        topic: str,
        message: Loggable,
        *,
        static: bool = False,
        time_ns: int | None = None,
        publish_time_ns: int | None = None,
        key: str | None = None,
        keyframe: bool = False,
    ) -> None:
        """Logs a whole row, as Channel.log() does."""
    def update(
        self,
        topic: str,
        message: Loggable,
        fields: Iterable[str] | None = None,
        *,
        static: bool = False,
        time_ns: int | None = None,
        publish_time_ns: int | None = None,
        key: str | None = None,
        keyframe: bool = False,
    ) -> None:
        """Logs a row that writes only `fields`: by default, a dict's keys."""
    def has_sinks(self, topic: str) -> bool:
        """Whether log() has an effect: a sink takes the topic, or the channel retains."""
    def set_time(
        self,
        timeline: str,
        *,
        sequence: int | None = None,
        duration: Duration | None = None,
        timestamp: Timestamp | None = None,
    ) -> None:
        """Puts this thread's later messages at a point on a timeline of your own.

        A timeline keeps to one of the three kinds. Numbers for the last two are seconds.
        """
    def reset_time(self, timeline: str | None = None) -> None:
        """Takes this thread's later messages off that timeline, or off all of them."""
    def set_clock(self, time_ns: int | None) -> None:
        """Stops the recording's clock at this time, for all threads. None is the wall clock."""
    def _save(self, path: bytes, arguments: dict[str, Any], /) -> int: ...
    def _add_sink(self, courier: Courier, arguments: dict[str, Any], /) -> int: ...
    def _add_native_sink(self, capsule: object, arguments: dict[str, Any], /) -> int: ...
    def _remove_sink(self, sink_id: int) -> None: ...
    def _channel(self, arguments: dict[str, Any], /) -> Inlet: ...
    def _default_channel(self, topic: str) -> Inlet: ...
    def _clear(self, arguments: dict[str, Any], /) -> None: ...
    def _attach(self, arguments: dict[str, Any], /) -> None: ...
    def _add_metadata(self, arguments: dict[str, Any], /) -> None: ...
    def _flush(self) -> None: ...
    def _close(self) -> None: ...

def frame_timestamps_ns(video: AssetVideo) -> list[int]:
    """When each frame of an AssetVideo is shown, in rising order."""

def forward(
    method: Callable[Concatenate[_Self, _P], _R],
    holder: dict[None, _Self],
    make: Callable[[], _Self],
    doc: str,
    /,
) -> Callable[_P, _R]: ...
def is_in_callback() -> bool: ...
def end_callbacks() -> None: ...
def forget_running_callbacks() -> None: ...

# Only in a build that can serve.

class ServerHandle:
    def port(self) -> int: ...
    def url(self) -> str: ...
    def clients(self) -> int: ...
    def dropped(self) -> int: ...
    def send_status(self, arguments: dict[str, Any], /) -> None: ...
    def remove_status(self, id: str) -> None: ...
    def unadvertise(self, topic: str) -> None: ...
    def close(self) -> None: ...

def serve(recorder: Recorder, arguments: dict[str, Any], /) -> ServerHandle: ...
def spawn(recorder: Recorder, arguments: dict[str, Any], /) -> tuple[str, int, ServerHandle]: ...
