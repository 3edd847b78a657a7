"""The answers to latest-at queries."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._arrow import to_value

if TYPE_CHECKING:
    from ._engine import Plain


class LatestRow(dict[str, Any]):
    """A topic's fields at one time. For a message that cannot be decoded, `_error` and `_raw`."""

    time_ns: int | None = None
    """Of the newest temporal row that gave a field; None if all are static."""


@dataclass(frozen=True, slots=True)
class KeyedValue:
    """The last that a topic said about one key. `time_ns` is None if that is static.

    Of a key that was given to a log call, only the hash is stored, as 16 hexadecimal digits.
    """

    key: str
    value: Any
    time_ns: int | None


def to_latest(answer: Plain | None) -> LatestRow | None:
    if answer is None:
        return None
    fields, time_ns = answer
    row = LatestRow(to_value(fields))
    row.time_ns = time_ns
    return row


def to_state(answer: list[Plain]) -> list[KeyedValue]:
    return [KeyedValue(key, to_value(value), time_ns) for key, value, time_ns in answer]
