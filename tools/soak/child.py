"""The programs that the soak starts. None outlives it."""

import ctypes
import json
import os
import signal
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from soak.ledger import SoakError, require

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TAILRACE_BIN", ROOT / "build/release/bin"))
PATIENCE = 120  # Seconds, for what should take a moment.
PR_SET_PDEATHSIG = 1
PRCTL = ctypes.CDLL(None).prctl


class Child:
    """Its standard error goes to the file NAME.log in `place`."""

    def __init__(
        self,
        name: str,
        arguments: Sequence[object],
        place: Path,
        output: int | IO[bytes] = subprocess.DEVNULL,
    ) -> None:
        self.name = name
        self.log = place / f"{name}.log"
        with self.log.open("wb") as errors:
            self.process = subprocess.Popen(
                [str(argument) for argument in arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                # Or else Ctrl-C would reach it, and its end would look like a fault.
                start_new_session=True,
                preexec_fn=lambda: PRCTL(PR_SET_PDEATHSIG, signal.SIGKILL),
            )

    def describe_end(self) -> str:
        return f"{self.name} ended with {self.process.returncode}: {self.log.read_text()[-2000:]}"

    def check_running(self) -> None:
        if self.process.poll() is not None:
            raise SoakError(self.describe_end())

    def end(self, how: signal.Signals, *statuses: int) -> None:
        self.check_running()
        self.process.send_signal(how)
        require(self.process.wait(PATIENCE) in statuses, self.describe_end())


def tailrace(*arguments: object) -> list[str]:
    return [str(BIN / "tailrace"), *map(str, arguments)]


def read(*arguments: object) -> list[bytes]:
    """The lines that a command prints, which must find no damage."""
    done = subprocess.run(tailrace(*arguments), capture_output=True, timeout=PATIENCE, check=False)
    notes = [line for line in done.stderr.decode().splitlines() if ": unfinished: " not in line]
    # `keep` may delete a file between the listing of its folder and its opening.
    only_deleted = bool(notes) and all(line.endswith("No such file or directory") for line in notes)
    require(
        done.returncode == 0 or (done.returncode == 3 and only_deleted),
        f"{arguments[0]} ended with {done.returncode}: {notes}",
    )
    return done.stdout.splitlines(keepends=True)


def numbered(lines: Iterable[bytes]) -> Iterator[tuple[int, int]]:
    """The run and the number of each message on /n, from the whole lines that `cat` printed."""
    for line in lines:
        if line.startswith(b'{"topic":"/n"') and line.endswith(b"\n"):
            message = json.loads(line)["message"]
            yield message["run"], message["n"]
