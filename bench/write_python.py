"""Writes the scalar workload with a Python SDK: write_python.py SDK scalar OUTPUT COUNT ...

Each SDK is imported before the clock starts, and only by the Python that has it.
"""

import importlib
import sys
import time
from typing import Any


def with_tailrace(tr: Any, output: str, count: int) -> None:
    with tr.Recording("bench") as rec:
        rec.save(output, sync="never")
        channel = rec.channel("/0")
        for frame in range(count):
            rec.set_time("frame", sequence=frame)
            channel.log(tr.Scalars(frame / 2))


def with_rerun(rr: Any, output: str, count: int) -> None:
    rec = rr.RecordingStream("bench")
    rec.save(output)
    for frame in range(count):
        rec.set_time("frame", sequence=frame)
        rec.log("/0", rr.Scalars(frame / 2))
    rec.flush()


def with_foxglove(foxglove: Any, output: str, count: int) -> None:
    """It has neither timelines nor a scalar type, so both go in a dict."""
    options = foxglove.mcap.MCAPWriteOptions(compression_level=1, compression_threads=0)
    with foxglove.open_mcap(output, writer_options=options):
        channel = foxglove.Channel("/0")
        for frame in range(count):
            channel.log({"frame": frame, "value": frame / 2})


if __name__ == "__main__":
    name, _, path, messages = sys.argv[1:5]
    sdk = importlib.import_module(name)
    write = {"tailrace": with_tailrace, "rerun": with_rerun, "foxglove": with_foxglove}[name]
    start = time.perf_counter()
    write(sdk, path, int(messages))
    print(time.perf_counter() - start)
