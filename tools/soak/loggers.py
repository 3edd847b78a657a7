"""Programs that log to one folder and serve live, some of which are killed and started again."""

import random
import signal
import socket
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from soak.child import BIN, Child
from soak.ledger import require

PROGRAMS: dict[str, list[object]] = {
    "cpp": [BIN / "log_numbers"],
    "python": [sys.executable, Path(__file__).with_name("log_numbers.py")],
}
PAUSE_MS = 10
ROTATE_SECONDS = 3
KEEP = 40
# How long a logger's files last, if kills do not add more.
KEPT_SECONDS = ROTATE_SECONDS * KEEP


@dataclass
class Run:
    """One process's life."""

    number: int
    recording: str
    counter: Path
    ended_at: float | None = None
    was_killed: bool = False

    @property
    def returned(self) -> int:
        """Its log calls that have, from the counter that it keeps mapped."""
        return int.from_bytes(self.counter.read_bytes(), sys.byteorder)


@dataclass
class Site:
    """What the loggers share."""

    place: Path
    chance: random.Random
    life: float  # The mean, in seconds, of what comes and goes.
    runs: list[Run]

    @property
    def folder(self) -> Path:
        return self.place / "run"

    def draw_life(self) -> float:
        # Some die while they start.
        return self.chance.uniform(0, 0.3 if self.chance.random() < 0.1 else 2 * self.life)


class Logger:
    def __init__(self, site: Site, language: str, is_killed: bool) -> None:
        self.site = site
        self.language = language
        self.is_killed = is_killed
        self.name = f"{language}-{'killed' if is_killed else 'steady'}"
        # Bound but not listening, so that no other program gets the port between two runs.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.port}"
        self.killer: threading.Timer | None = None
        self.start(is_doomed=is_killed)

    def start(self, is_doomed: bool) -> None:
        number = len(self.site.runs)
        # One goes on with its recording, and the other begins a new one each time.
        recording = self.name if self.language == "cpp" else f"{self.name}-{number}"
        self.run = Run(number, recording, self.site.place / f"counters/{number}")
        self.run.counter.write_bytes(bytes(8))
        self.site.runs.append(self.run)
        settings = {
            "name": self.name,
            "id": recording,
            "run": number,
            "counter": self.run.counter,
            "port": self.port,
            "pause_ms": PAUSE_MS,
            "flush_ms": 50,
            "rotate_ms": round(1000 * min(ROTATE_SECONDS, self.site.life)),
            "keep": KEEP,
            "prune_earlier_runs": 1,
            "crash_safe": 1,
        }
        words = [f"{name}={value}" for name, value in settings.items()]
        arguments = [*PROGRAMS[self.language], f"{self.site.folder}/", *words]
        self.child = Child(self.name, arguments, self.site.place)
        if is_doomed:
            # On a thread, so that it may come while a query runs.
            self.killer = threading.Timer(self.site.draw_life(), self.kill)
            self.killer.daemon = True
            self.killer.start()

    def kill(self) -> None:
        self.run.was_killed = True
        self.child.process.kill()

    def tend(self, is_doomed: bool = True) -> None:
        """Starts it again if it was killed."""
        if not self.run.was_killed:
            if self.child.process.poll() is not None:
                require(self.run.was_killed, self.child.describe_end())
            return
        require(self.child.process.wait() == -signal.SIGKILL, self.child.describe_end())
        self.note_end()
        self.start(is_doomed)

    def spare(self) -> None:
        """From here on it is not killed."""
        if self.killer:
            self.killer.cancel()
            self.killer.join()
        self.tend(is_doomed=False)

    def stop(self) -> None:
        self.child.end(signal.SIGTERM, 0)
        self.note_end()

    def note_end(self) -> None:
        self.run.ended_at = time.monotonic()
        require(self.child.log.read_text() == "", self.child.describe_end())
