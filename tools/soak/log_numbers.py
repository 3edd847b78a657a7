"""usage: log_numbers.py PATH NAME=VALUE...

As tests/programs/log_numbers.cc, with the Python SDK.
"""

import mmap
import random
import signal
import sys
import threading
import time
from pathlib import Path

import tailrace as tr


def log_numbers(path: str, settings: dict[str, str]) -> None:
    told_to_end = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: told_to_end.set())
    run = int(settings["run"])
    with Path(settings["counter"]).open("r+b") as file:
        returned = memoryview(mmap.mmap(file.fileno(), 8)).cast("Q")
    with tr.Recording(
        settings["name"],
        id=settings["id"],
        ring_bytes=256 << 10,
        flush_interval=int(settings["flush_ms"]) / 1000,
        crash_safe=settings["crash_safe"] == "1",
    ) as recording:
        recording.save(
            path,
            rotate_every=int(settings["rotate_ms"]) / 1000,
            keep=int(settings["keep"]),
            prune_earlier_runs=settings["prune_earlier_runs"] == "1",
        )
        recording.serve(port=int(settings["port"]), max_delay=60)
        recording.log("/config", {"wheels": 6}, static=True)
        n = 0
        while not told_to_end.is_set():
            recording.log("/n", {"run": run, "n": n, "noise": random.randbytes(50).hex()})
            returned[0] = n = n + 1
            time.sleep(int(settings["pause_ms"]) / 1000)


if __name__ == "__main__":
    log_numbers(sys.argv[1], dict(word.split("=", 1) for word in sys.argv[2:]))
