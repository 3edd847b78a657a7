"""Writes the scalar or dict workload with a Python SDK: write_python.py SDK WORKLOAD OUTPUT ...

Each SDK is imported before the clock starts, and only by the Python that has it.
"""

import importlib
import sys
import time
from typing import Any


def log_dicts(channel: Any, count: int) -> None:
    for frame in range(count):
        channel.log({"step": frame, "value": frame / 2})


def with_tailrace(tr: Any, workload: str, output: str, count: int) -> None:
    with tr.Recording("bench") as rec:
        rec.save(output, sync="never")
        channel = rec.channel("/0")
        if workload == "dict":
            log_dicts(channel, count)
            return
        for frame in range(count):
            rec.set_time("frame", sequence=frame)
            channel.log(tr.Scalars(frame / 2))


def with_rerun(rr: Any, workload: str, output: str, count: int) -> None:
    rec = rr.RecordingStream("bench")
    rec.save(output)
    for frame in range(count):
        if workload == "dict":
            rec.log("/0", rr.AnyValues(step=frame, value=frame / 2))
        else:
            rec.set_time("frame", sequence=frame)
            rec.log("/0", rr.Scalars(frame / 2))
    rec.flush()


def with_foxglove(foxglove: Any, _workload: str, output: str, count: int) -> None:
    """It has neither timelines nor a scalar type, so it logs dicts in both workloads."""
    options = foxglove.mcap.MCAPWriteOptions(compression_level=1, compression_threads=0)
    with foxglove.open_mcap(output, writer_options=options):
        log_dicts(foxglove.Channel("/0"), count)


if __name__ == "__main__":
    name, kind, path, messages = sys.argv[1:5]
    sdk = importlib.import_module(name)
    write = {"tailrace": with_tailrace, "rerun": with_rerun, "foxglove": with_foxglove}[name]
    start = time.perf_counter()
    write(sdk, kind, path, int(messages))
    print(time.perf_counter() - start)
