from __future__ import annotations

import logging

from . import _default
from ._messages import LogLevel, TextLog
from ._recording import Recording

_LEVELS: list[tuple[int, LogLevel]] = [
    (logging.CRITICAL, "fatal"),
    (logging.ERROR, "error"),
    (logging.WARNING, "warning"),
    (logging.INFO, "info"),
]


class LoggingHandler(logging.Handler):
    """Logs each record of Python's `logging` as a TextLog, by default to the default recording."""

    def __init__(
        self,
        topic: str = "/log",
        *,
        recording: Recording | None = None,
        level: int | str = logging.NOTSET,
    ) -> None:
        if not isinstance(topic, str):
            raise TypeError(f"topic must be a str, not {type(topic).__name__}")
        if not isinstance(recording, Recording | None):
            raise TypeError(f"recording must be a Recording, not {type(recording).__name__}")
        super().__init__(level)
        self._topic = topic
        self._recording = recording

    def handle(self, record: logging.LogRecord) -> bool:
        # Without the handler's lock: a thread that held it while it waited for room would wait
        # forever for a sink that uses `logging` too.
        passed = self.filter(record)
        if passed:
            self.emit(passed if isinstance(passed, logging.LogRecord) else record)
        return bool(passed)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            recording = self._recording or _default.recording()
            if recording.has_sinks(self._topic):
                line = TextLog(
                    _as_utf8(self.format(record)),
                    next((name for least, name in _LEVELS if record.levelno >= least), "debug"),
                    name=record.name or "",
                    file=_as_utf8(record.pathname),
                    line=record.lineno or 0,
                    timestamp_ns=round(record.created * 1e9),
                )
                recording.log(self._topic, line)
        except Exception:
            self.handleError(record)


def _as_utf8(text: str) -> str:
    """File names that are not UTF-8 reach Python with surrogates in them."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
