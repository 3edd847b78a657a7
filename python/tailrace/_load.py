"""Loads the engine on first use, since a program that only logs has no need of it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

_NAME = f"{__package__}._engine"


def _import_engine() -> Any:
    try:
        module = importlib.import_module(_NAME)
    except ModuleNotFoundError as error:
        if error.name != _NAME:
            raise
        raise ImportError(
            "this build of tailrace only logs: to read recordings, install the whole package"
        ) from None
    except ImportError as error:
        if "libstdc++" not in str(error):
            raise
        raise ImportError(
            "tailrace's engine needs a newer libstdc++ than an earlier import has loaded: use "
            f"`./run python`, or open a database before importing pyarrow ({error})"
        ) from None
    # Now, since a subscriber might otherwise be the first to want it, while the program exits.
    importlib.import_module("pyarrow")
    return module


class _Engine:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(_import_engine(), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    from . import _engine as engine
else:
    engine = _Engine()

__all__ = ["engine"]
