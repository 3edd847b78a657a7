"""Prepares the arguments of send_columns for the native module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._arrays import any_array, as_array
from ._times import array_ns

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TIMELINE_KINDS = {"m": "duration", "M": "timestamp"}


def prepare_batch(
    rows: object, time_ns: object, timelines: object
) -> tuple[object, NDArray[Any] | None, list[tuple[str, str, NDArray[Any]]]]:
    prepared, is_empty = _rows(rows)
    log_times = None if time_ns is None else _times(time_ns, "time_ns")[1]
    if log_times is not None and log_times.size == 0 and not is_empty:
        raise ValueError("time_ns is empty, but rows is not")  # C++ would take it for the present.
    if not isinstance(timelines, Mapping | None):
        raise TypeError(f"timelines must be a dict, not {type(timelines).__name__}")
    named = (timelines or {}).items()
    return prepared, log_times, [(n, *_times(times, f'the timeline "{n}"')) for n, times in named]


def _rows(rows: Any) -> tuple[object, bool]:
    """A dict of columns or a list of messages, and whether it has no rows."""
    # As for dict(), whatever has keys is a mapping, and so is a pandas DataFrame.
    if hasattr(rows, "keys"):
        given = dict(rows)
        columns = {name: _column(values, f'the column "{name}"') for name, values in given.items()}
        return columns, not any(map(len, given.values()))
    if isinstance(rows, Iterable) and not isinstance(rows, str | bytes):
        messages = list(rows)
        return messages, not messages
    raise TypeError(
        f"rows must be a dict of columns or a list of messages, not {type(rows).__name__}"
    )


def _column(values: object, name: str) -> object:
    array = any_array(values, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have 1 or 2 dimensions, not {array.ndim}")
    if array.dtype.kind in "UTO":
        return array.ravel().tolist(), array.shape[1] if array.ndim == 2 else None
    if array.dtype.kind in "iu":
        # An integer's encoded size depends on its value. If another thread changed it after its
        # room was reserved, the row would overrun that.
        array = array.copy()
    return as_array(array, name, "float32" if array.dtype.name == "float16" else "")


def _times(values: object, name: str) -> tuple[str, NDArray[Any]]:
    """The kind of timeline that the values' type stands for, and the values as int64."""
    array = any_array(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must have 1 dimension, not {array.ndim}")
    if kind := _TIMELINE_KINDS.get(array.dtype.kind):
        return kind, array_ns(array, name)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, timedelta64 or datetime64, not {array.dtype}")
    return "sequence", as_array(array, name, "int64")
