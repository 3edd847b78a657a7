from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _exit, _native
from ._channel import Channel
from ._native import Recorder
from ._server import Server, Viewer, find_program, require_live
from ._sink import Courier, DatabaseSink, Schema, Sink, SinkId

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from numpy.typing import ArrayLike

    from ._messages import Bytes
    from ._native import Loggable
    from ._times import Duration

_Self = TypeVar("_Self", bound="Recording")


class Recording(Recorder):
    """A set of channels, and the sinks that receive their messages. Any thread may use it.

    It is closed by close(), at the end of a `with` block, when nothing refers to it or its
    channels, or when the program exits. Times are seconds or timedeltas, unless named `_ns`.
    """

    # The methods pass locals() on, and the native module checks each argument under its name.

    _is_open = False

    def __init__(
        self,
        name: str,
        *,
        id: str | None = None,
        labels: Mapping[str, str] | None = None,
        ring_bytes: int = 4 << 20,
        when_full: Literal["wait", "drop"] = "wait",
        flush_interval: Duration = 0.05,
        keep_last: bool = False,
        on_error: Callable[[Exception], object] | None = None,
        crash_safe: bool = False,
    ) -> None:
        """
        id: programs that give the same one write one recording. By default it is random.
        labels: such as {"robot": "r7"}. They are columns in SQL.
        ring_bytes: the queue of each thread that logs. `when_full` is what a log call does then.
        flush_interval: how long a message may wait before it reaches the sinks.
        keep_last: holds every channel's last message from the start, for a sink's `replay_last`.
        on_error: hears of failed writes, which by default go to standard error. Several threads may
            call it at once. It may make only the calls that a Sink may.
        crash_safe: keeps the queues in a journal beside the first file, so that readers get every
            message whose call returned, however the process dies.
        """
        super().__init__(locals())
        self._database_sinks: dict[SinkId, DatabaseSink] = {}  # They keep their databases open.
        self._is_open = True
        _exit.close_at_exit(self)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._is_open:
            _exit.close_abandoned(self)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        compression: Literal["zstd", "lz4", "none"] = "zstd",
        chunk_bytes: int = 1 << 20,
        overwrite: bool = False,
        sync: Literal["never", "on_close", "periodic"] = "on_close",
        sync_interval: Duration = 1.0,
        rotate_size: int | None = None,
        rotate_every: Duration | None = None,
        keep: int | None = None,
        keep_bytes: int | None = None,
        prune_earlier_runs: bool = False,
        topics: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        replay_last: bool = False,
    ) -> SinkId:
        """Writes to an MCAP file, or to rotating files if `path` is a folder.

        It is one if it exists as one, is new and has no extension, ends with "/", or comes with
        an option for one.

        sync: when a file is forced to the disk. "periodic" is every `sync_interval`.
        rotate_size, rotate_every: when a folder's next file starts. By default, at 1 GiB.
        keep, keep_bytes: the oldest files are deleted to stay within these.
        prune_earlier_runs: counts, and so may delete, earlier runs' files of this name too.
        topics, exclude, replay_last: as for add_sink().
        """
        if not isinstance(path, str | bytes | os.PathLike):
            raise TypeError(f"path must be a str or a Path, not {type(path).__name__}")
        return SinkId(self._save(os.fsencode(path), locals()))

    def serve(
        self,
        port: int = 8765,
        *,
        host: str = "127.0.0.1",
        token: str | None = None,
        no_token: bool = False,
        allow_origins: str | Iterable[str] | None = None,
        allow_hosts: str | Iterable[str] | None = None,
        max_clients: int = 64,
        queue_bytes: int = 32 << 20,
        max_delay: Duration = 1.0,
        timeout: Duration = 30.0,
        linger: Duration = 2.0,
        topics: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        replay_last: bool = False,
    ) -> Server:
        """Offers the recording to Foxglove, Lichtblick and Tailrace.

        A client that subscribes gets what is retained first, and a slow one holds nothing up.

        port: 0 for any that is free.
        host: the IP address to listen on. Any but a loopback one needs `token` or `no_token`.
        token: what a client must give, as "?token=" in its address or as a bearer token.
        allow_origins: web pages that may connect besides Foxglove's app.
        allow_hosts: names that clients may call this machine by, besides its own.
        queue_bytes, max_delay: past either, a client loses its oldest messages.
        timeout: a client that gives no sign of life for this long is disconnected.
        linger: on closing, how long the clients have to take what is queued for them.
        topics, exclude, replay_last: as for add_sink().
        """
        require_live()
        return Server(self, _native.serve(self, locals()))

    def spawn(
        self,
        *,
        open_browser: bool = True,
        memory_limit: int | str | None = None,
        program: str | os.PathLike[str] | None = None,
        topics: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        replay_last: bool = False,
    ) -> Viewer:
        """Starts the viewer on this program, and returns once it is connected.

        memory_limit: the viewer's, as for open().
        program: the tailrace command. By default $TAILRACE_PROGRAM, the package's, or PATH's.
        topics, exclude, replay_last: as for add_sink().
        """
        require_live()
        limit = "" if memory_limit is None else str(memory_limit)
        arguments = locals() | {"program": find_program(program), "memory_limit": limit}
        url, process_id, handle = _native.spawn(self, arguments)
        return Viewer(url, process_id, Server(self, handle))

    def add_sink(
        self,
        sink: Sink | DatabaseSink,
        *,
        topics: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        replay_last: bool = False,
    ) -> SinkId:
        """Gives `sink` what is retained, and then all later messages.

        topics, exclude: patterns, in which "*" stands for any text. By default it gets all topics.
        replay_last: starts it with the last message of every channel, retained or not.
        """
        if isinstance(sink, DatabaseSink):
            sink_id = SinkId(self._add_native_sink(sink._make_capsule(), locals()))
            self._database_sinks[sink_id] = sink
            return sink_id
        if not isinstance(sink, Sink):
            raise TypeError(f"sink must be a tailrace.Sink, not {type(sink).__name__}")
        return SinkId(self._add_sink(Courier(sink), locals()))

    def remove_sink(self, sink_id: SinkId) -> None:
        """Gives the sink or file all that was logged before the call, and closes it."""
        self._remove_sink(sink_id)
        self._database_sinks.pop(sink_id, None)

    def channel(
        self,
        topic: str,
        *,
        encoding: str | None = None,
        schema: Schema | None = None,
        metadata: Mapping[str, str] | None = None,
        static: bool = False,
        latch: bool | int = False,
        video: bool = False,
        max_age: Duration | None = None,
        repeat_every: Duration | None = None,
    ) -> Channel:
        """Declares a channel. The recording's own log() uses the topic's last declared one,
        which is also what this gives without options.

        encoding, schema: of messages that come as bytes or str. By default each message tells.
        static: makes every message static.
        latch: retains the last message, or this many, of each key for later sinks and files.
        video: retains all from the last keyframe.
        max_age: forgets a latched message or a video this long after its log time.
        repeat_every: gives the sinks copies of what is retained this often.
        """
        return Channel(self, self._channel(locals()))

    def log_lazy(
        self, /, topic: str, make: Callable[[], Loggable], *, static: bool = False, **options: Any
    ) -> None:
        """Logs what `make` returns, with log()'s options. Calls it only if that has an effect."""
        if not callable(make):
            raise TypeError(f"make must be callable, not {type(make).__name__}")
        if static or self.has_sinks(topic):
            self.log(topic, make(), static=static, **options)

    def send_columns(
        self,
        topic: str,
        rows: Mapping[str, ArrayLike] | Iterable[Loggable],
        *,
        time_ns: ArrayLike | None = None,
        timelines: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Logs a batch, as Channel.send_columns() does."""
        channel = Channel(self, self._default_channel(topic))
        channel.send_columns(rows, time_ns=time_ns, timelines=timelines)

    def clear(
        self,
        topic: str,
        *,
        recursive: bool = False,
        static: bool = False,
        time_ns: int | None = None,
    ) -> None:
        """Hides the topic's earlier data from latest-at queries, and stops retaining it.

        recursive: covers the topic's descendants too.
        static: hides all that was logged before, static data too, at any time.
        """
        self._clear(locals())

    def attach(
        self, name: str, data: Bytes | str, *, media_type: str = "", retain: bool = True
    ) -> None:
        """Stores a file with the recording. If retained, later sinks and files get it too."""
        self._attach(locals())

    def add_metadata(self, name: str, values: Mapping[str, str], *, retain: bool = True) -> None:
        """Stores facts with the recording. If retained, later sinks and files get them too."""
        self._add_metadata(locals())

    def flush(self) -> None:
        """On return, a reader of the files sees every message logged before the call.

        Raises OSError for the first failure since the last flush(), if there was one.
        """
        self._flush()

    def close(self) -> None:
        """Flushes, and closes every sink. Later log calls do nothing."""
        self._close()
        self._is_open = False
        self._database_sinks.clear()
