from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._batches import prepare_batch
from ._native import Inlet

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from numpy.typing import ArrayLike

    from ._native import Loggable, Recorder


class Channel(Inlet):
    """Where the messages of one topic go. Recording.channel() makes it. Any thread may use it."""

    def __init__(self, recording: Recorder, inlet: Inlet) -> None:
        super().__init__(inlet)
        self._recording = recording  # Which would close if nothing else referred to it.

    def log_lazy(
        self, make: Callable[[], Loggable], *, static: bool = False, **options: Any
    ) -> None:
        """Logs what `make` returns, with log()'s options. Calls it only if that has an effect."""
        if not callable(make):
            raise TypeError(f"make must be callable, not {type(make).__name__}")
        if static or self.has_sinks():
            self.log(make(), static=static, **options)

    def send_columns(
        self,
        rows: Mapping[str, ArrayLike] | Iterable[Loggable],
        *,
        time_ns: ArrayLike | None = None,
        timelines: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Logs a batch: a row for each index of a dict of columns, or for each of some messages.

        A column of two dimensions gives each row a list. A timeline's kind is told by its type:
        integers, timedelta64 or datetime64. The thread's own timelines do not apply. A batch always
        waits for room, as when_full="wait" does.
        """
        self._send_columns(*prepare_batch(rows, time_ns, timelines))
