"""Turns Python's and numpy's kinds of time into nanoseconds, exactly."""

from __future__ import annotations

import numbers
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Duration: TypeAlias = float | timedelta | np.timedelta64
    Timestamp: TypeAlias = float | datetime | np.datetime64

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def duration_ns(value: Any, name: str) -> int:
    if isinstance(value, timedelta):
        # pandas derives its times from Python's, and adds nanoseconds.
        return value // timedelta(microseconds=1) * 1000 + getattr(value, "nanoseconds", 0)
    return _scalar_ns(value, name, "m", "seconds, a timedelta or a timedelta64")


def timestamp_ns(value: Any, name: str) -> int:
    """A datetime without a zone is local time, as elsewhere in Python."""
    if isinstance(value, datetime):
        return duration_ns((value if value.tzinfo else value.astimezone()) - _EPOCH, name)
    return _scalar_ns(value, name, "M", "seconds, a datetime or a datetime64")


def array_ns(times: NDArray[Any], name: str) -> NDArray[np.int64]:
    """From timedelta64 or datetime64 of any unit."""
    import numpy as np

    if np.isnat(times).any():
        raise ValueError(f"{name} holds NaT")
    try:
        exact = times.astype(f"{times.dtype.kind}8[ns]", copy=False)
        # Some versions of numpy wrap around silently.
        fits = np.can_cast(exact.dtype, times.dtype) or (exact.astype(times.dtype) == times).all()
    except OverflowError:
        fits = False
    if not fits:
        raise ValueError(f"{name} does not fit in 64 bits as nanoseconds")
    return exact.view(np.int64)


def _scalar_ns(value: Any, name: str, dtype_kind: str, wanted: str) -> int:
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if kind == dtype_kind and value.ndim == 0:
        return int(array_ns(value.reshape(1), name)[0])
    if kind == "m" or not isinstance(value, numbers.Real):  # numpy counts timedelta64 as real.
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
    try:
        whole = int(float(value))
    except (OverflowError, ValueError):
        raise ValueError(f"{name} must be finite, not {value}") from None
    return whole * 10**9 + round((float(value) - whole) * 10**9)
