"""The process's default recording, for programs that would rather not pass one around."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from ._exit import close_quietly
from ._native import forward
from ._recording import Recording

_P = ParamSpec("_P")
_R = TypeVar("_R")

# A dict, whose setdefault() settles a race with no lock that a fork could leave held.
_holder: dict[None, Recording] = {}


def _as_default(make: Callable[_P, Recording]) -> Callable[_P, Recording]:
    def init(*arguments: _P.args, **options: _P.kwargs) -> Recording:
        """Makes a new default recording, with Recording's arguments, and closes the one before."""
        made = make(*arguments, **options)
        before, _holder[None] = _holder.get(None), made
        if before is not None:
            close_quietly(before)
        return made

    return init


init = _as_default(Recording)


def recording() -> Recording:
    """The default recording. Without init(), it is made on first use, with the script's name."""
    if not _holder:
        from pathlib import Path

        script = getattr(sys.modules.get("__main__"), "__file__", "python")
        _holder.setdefault(None, Recording(Path(script).stem))
    return _holder[None]


def _on_default(method: Callable[Concatenate[Recording, _P], _R]) -> Callable[_P, _R]:
    doc = f"Recording.{method.__name__}(), on the default recording.\n\n{inspect.getdoc(method)}"
    return forward(method, _holder, recording, doc)


save = _on_default(Recording.save)
serve = _on_default(Recording.serve)
spawn = _on_default(Recording.spawn)
add_sink = _on_default(Recording.add_sink)
remove_sink = _on_default(Recording.remove_sink)
channel = _on_default(Recording.channel)
log = _on_default(Recording.log)
log_lazy = _on_default(Recording.log_lazy)
update = _on_default(Recording.update)
send_columns = _on_default(Recording.send_columns)
has_sinks = _on_default(Recording.has_sinks)
clear = _on_default(Recording.clear)
set_time = _on_default(Recording.set_time)
reset_time = _on_default(Recording.reset_time)
set_clock = _on_default(Recording.set_clock)
attach = _on_default(Recording.attach)
add_metadata = _on_default(Recording.add_metadata)
flush = _on_default(Recording.flush)
close = _on_default(Recording.close)
