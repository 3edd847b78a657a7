"""Times one whole process."""

import os
import subprocess
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    output: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Linux counts the parent's size at the fork too, so the caller should stay small."""


def measure(command: list[str]) -> Measurement:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Measurement(output, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
