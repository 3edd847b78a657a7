from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import _native

if TYPE_CHECKING:
    from ._recording import Recording


class Server:
    """Serves a recording until either is closed. Recording.serve() makes one.

    Any thread may use it. It keeps its recording open.
    """

    def __init__(self, recording: Recording, handle: _native.ServerHandle, /) -> None:
        self._recording = recording
        self._handle = handle

    def __repr__(self) -> str:
        return f"<tailrace.Server at {self.url}>"

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def port(self) -> int:
        return self._handle.port()

    @property
    def url(self) -> str:
        """Such as "ws://127.0.0.1:8765". It holds no token."""
        return self._handle.url()

    @property
    def clients(self) -> int:
        return self._handle.clients()

    @property
    def dropped(self) -> int:
        """How many messages did not reach a client that had subscribed, over all clients."""
        return self._handle.dropped()

    def send_status(
        self,
        text: str,
        *,
        level: Literal["info", "warning", "error"] = "info",
        id: str | None = None,
    ) -> None:
        """Shows the clients that are connected a notice, in place of any with the same id."""
        self._handle.send_status(locals())

    def remove_status(self, id: str) -> None:
        self._handle.remove_status(id)

    def unadvertise(self, topic: str) -> None:
        """Takes a topic off the clients' lists, until it is next logged."""
        self._handle.unadvertise(topic)

    def close(self) -> None:
        """Stops listening, and gives the clients `linger` to take the rest."""
        self._handle.close()


class Viewer(NamedTuple):
    """A `tailrace view` that shows this program. Recording.spawn() starts one.

    It stays when the program has ended, until no page has used it for a minute.
    """

    url: str
    process_id: int
    server: Server


def require_live() -> None:
    if not hasattr(_native, "serve"):
        raise NotImplementedError(
            "this tailrace was built without the headers of Boost and nlohmann/json, which serving "
            "needs: install them, and then tailrace again"
        )


def find_program(program: str | os.PathLike[str] | None) -> bytes:
    """Empty if it is to be looked for as in C++."""
    from pathlib import Path

    if program is not None:
        return os.fsencode(program)
    if os.environ.get("TAILRACE_PROGRAM"):
        return b""
    # In a wheel, and in a build folder.
    package = Path(_native.__file__).parent
    own = [package / "bin/tailrace", package.parent.parent / "bin/tailrace"]
    return next((bytes(path) for path in own if path.exists()), b"")
