"""What a query raises, and warns of."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

_MOST_SPANS_NAMED = 8


@dataclass(frozen=True, slots=True)
class CollectedSpan:
    """Times at which some of a topic's rows were given up. Both ends count."""

    recording: str
    topic: str
    timeline: str
    start_ns: int
    end_ns: int


class CollectedError(LookupError):
    """The answer needs rows that were given up, for the memory limit or with their file."""


class CollectedWarning(UserWarning):
    """A table is incomplete, since its query met collected rows. `spans` says where."""

    def __init__(self, spans: Iterable[CollectedSpan]) -> None:
        self.spans = list(spans)
        super().__init__(self.spans)

    def __str__(self) -> str:
        named = [
            f'"{span.topic}" of {span.recording} from {span.timeline} {span.start_ns} '
            f"to {span.end_ns}"
            for span in self.spans[:_MOST_SPANS_NAMED]
        ]
        if more := len(self.spans) - len(named):
            named.append(f"and {more} more")
        return f"the table is incomplete, since rows were collected: {'; '.join(named)}"


class SourceWarning(UserWarning):
    """Part of a source was damaged, could not be decoded, or was deleted."""


def warn_caller(warning: Warning) -> None:
    """Blames the nearest code outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and _is_ours(frame.f_globals.get("__name__", "")):
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)


def _is_ours(module: str) -> bool:
    return module == "contextlib" or module.startswith(f"{__package__}.")
