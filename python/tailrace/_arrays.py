"""Copies values into the layout that the native module reads, when they do not have it already.

numpy is imported on first use, because it takes longer to load than all of Tailrace.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


def any_array(values: object, name: str) -> NDArray[Any]:
    import numpy as np

    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None


def as_array(values: object, name: str, dtype: str = "") -> NDArray[Any]:
    """A contiguous array of numbers: of `dtype`, or by default of their own type."""
    import numpy as np

    array = any_array(values, name)
    target = np.dtype(dtype) if dtype else array.dtype.newbyteorder("=")
    if array.size == 0 and dtype:
        return np.empty(array.shape, target)
    if array.dtype.kind not in "biuf" or target.itemsize > 8:
        given = array.dtype if array.ndim else type(values).__name__
        raise TypeError(f"{name} must be an array of numbers, not {given}")
    if target.kind in "iu" and target != array.dtype:
        limits = np.iinfo(target)
        wanted = f"{name} must hold integers from {limits.min} to {limits.max}"
        if array.dtype.kind == "f":
            raise TypeError(f"{wanted}, not {array.dtype}")
        if array.size and not limits.min <= int(array.min()) <= int(array.max()) <= limits.max:
            raise ValueError(wanted)
    return np.require(array, target, ["C_CONTIGUOUS", "ALIGNED"])


def as_colors(values: object, name: str) -> NDArray[Any]:
    """Rows of red, green, blue and alpha."""
    import numpy as np

    colors = as_array(values, name, "uint8")
    if colors.shape[-1:] != (3,):
        return colors
    opaque = np.full((*colors.shape[:-1], 4), 255, np.uint8)
    opaque[..., :3] = colors
    return opaque
