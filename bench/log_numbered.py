"""usage: log_numbered.py scalar|image LAST HERTZ FLUSH_MS [FILE]

Logs message 0 to the file, or else to a live server, and prints that source. After a line of input
it logs the others, and prints when each call began, in milliseconds. It ends with its input.
"""

import json
import random
import sys
import time

import numpy as np

import tailrace as tr

PIXELS = np.random.default_rng(1).integers(0, 256, (480, 640, 3), np.uint8)


def message(kind: str, number: int) -> tr.Scalars | tr.Image:
    if kind == "scalar":
        return tr.Scalars(number)
    PIXELS[:16, :16] = (*divmod(number, 256), 0)
    return tr.Image(PIXELS)


def log(kind: str, last: int, hertz: float, flush_ms: float, path: str | None) -> None:
    with tr.Recording("numbered", flush_interval=flush_ms / 1000) as recording:
        if path:
            recording.save(path)
        source = path or recording.serve(port=0).url
        channel = recording.channel(f"/{kind}", latch=True)
        channel.log(message(kind, 0))
        recording.flush()
        print(source, flush=True)
        if not sys.stdin.readline():
            return
        calls = []
        pauses = random.Random(1)
        for number in range(1, last + 1):
            # Uneven pauses, so that calls fall in every phase of the flushes and the frames.
            time.sleep(pauses.uniform(0.5, 1.5) / hertz)
            made = message(kind, number)
            calls.append(time.time() * 1000)
            channel.log(made)
        print(json.dumps(calls), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    kind, last, hertz, flush_ms, *file = sys.argv[1:]
    log(kind, int(last), float(hertz), float(flush_ms), file[0] if file else None)
