"""Prepares the arguments of send_columns for the native module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._arrays import any_array, as_array
from ._times import array_ns

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TIMELINE_KINDS = {"m": "duration", "M": "timestamp"}


def prepare_rows(rows: object) -> dict[str, object] | list[object]:
    # As dict() does, this takes whatever has keys for a mapping, and so a pandas DataFrame.
    if hasattr(rows, "keys") and hasattr(rows, "__getitem__"):
        return {name: _column(rows[name], f'the column "{name}"') for name in rows.keys()}  # noqa: SIM118
    if isinstance(rows, Iterable) and not isinstance(rows, str | bytes):
        return list(rows)
    raise TypeError(
        f"rows must be a dict of columns or a list of messages, not {type(rows).__name__}"
    )


def prepare_log_times(time_ns: object) -> NDArray[Any] | None:
    return None if time_ns is None else _times(time_ns, "time_ns")[1]


def prepare_timelines(timelines: object) -> list[tuple[str, str, NDArray[Any]]]:
    if timelines is None:
        return []
    if not isinstance(timelines, Mapping):
        raise TypeError(f"timelines must be a dict, not {type(timelines).__name__}")
    return [(name, *_times(times, f'the timeline "{name}"')) for name, times in timelines.items()]


def _column(values: object, name: str) -> object:
    array = any_array(values, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have 1 or 2 dimensions, not {array.ndim}")
    if array.dtype.kind in "UTO":
        return array.ravel().tolist(), array.shape[1] if array.ndim == 2 else None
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
