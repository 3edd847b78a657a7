"""The ingest workload: whether the store and an open plot keep up with a fast logger."""

import json
import math
import os
import struct
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from websockets.sync.client import connect
from websockets.typing import Subprotocol

from measure import measure
from memory import LIMIT, MAX_OVERSHOOT, MIB, memory_of
from places import BIN
from report import Targets, print_table
from viewer_client import Viewer, viewing
from writing import scratch

INGEST_LIVE = str(BIN / "ingest_live")
RATE = 1_000_000
MIN_SHARE_OF_RATE = 0.98
MAX_LAG_MS = 250

# As in ingest_live.cc.
TOPICS = 10
PLOT_PIXELS = 1000
FRAME_SECONDS = 1 / 60

Figures = dict[str, list[int]]


@dataclass(frozen=True)
class Run:
    count: int
    figures: Figures
    """What ingest_live prints of a store. Each drawing adds to `drawn`, `newest` and `value`."""
    cpu_seconds: float
    peak_bytes: int

    def row(self) -> tuple[float, ...]:
        """The rate counts until the plot shows the last message."""
        start, drawn, newest, values = (
            self.figures[name] for name in ("start", "drawn", "newest", "value")
        )
        if not drawn:
            raise RuntimeError("the plot never showed a point")
        seconds = (drawn[-1] - start[0]) / 1e9
        shown = min(self.count, (values[-1] + 1) * TOPICS)
        lags = [(at - point) / 1e6 for at, point in zip(drawn, newest, strict=True)]
        return (
            shown / seconds,
            median(lags),
            max(lags),
            len(drawn) / seconds,
            max(self.figures["dropped"][0], abs(self.count - self.figures["rows"][0])),
            self.cpu_seconds,
            self.peak_bytes / MIB,
        )


def read_figures(output: str) -> Figures:
    figures = defaultdict(list)
    for name, number in map(str.split, output.splitlines()):
        figures[name].append(int(number))
    return figures


def plotted_seconds(count: int) -> int:
    """How long a run may take."""
    return 2 + 3 * count // RATE


def in_process(count: int, rate: int) -> Run:
    run = measure([INGEST_LIVE, "store", *map(str, (LIMIT, count, rate, plotted_seconds(count)))])
    return Run(count, read_figures(run.output), run.cpu_seconds, run.peak_bytes)


def last_point(answer: bytes) -> tuple[float, float] | None:
    """Of a watch's answer for a line."""
    _, status, head_size = struct.unpack_from("<III", answer)
    head = json.loads(answer[12 : 12 + head_size]) if status == 200 else None
    if not head or head["times"]["shape"] == [0]:
        return None
    offset, value = (
        struct.unpack_from("<d", answer, 4 + head_size + each["offset"] + 8 * each["shape"][0])[0]
        for each in (head["times"], head["values"])
    )
    return None if math.isnan(value) else (offset, value)


def watch_plot(viewer: Viewer, count: int) -> Figures:
    """Takes an answer in each frame, as the page does, until one has the last message."""
    start = time.time_ns()
    end = start + plotted_seconds(count) * 10**9
    query = {"topic": "/sensor/0", "path": ["count"], "start": start, "end": end}
    figures: Figures = {"drawn": [], "newest": [], "value": []}
    address = f"ws://127.0.0.1:{viewer.port}/api/watch"
    with (
        connect(address, subprotocols=[Subprotocol("tailrace.watch.v1")], proxy=None) as socket,
        suppress(TimeoutError),
    ):
        socket.send(f"watch 1 /api/plot/line {json.dumps(query | {'buckets': PLOT_PIXELS})}")
        while time.time_ns() < end:
            began = time.perf_counter()
            answer = socket.recv((end - time.time_ns()) / 1e9)
            assert isinstance(answer, bytes)
            if point := last_point(answer):
                figures["drawn"].append(time.time_ns())
                figures["newest"].append(start + round(point[0]))
                figures["value"].append(round(point[1]))
                if point[1] == (count - 1) // TOPICS:
                    break
            time.sleep(max(0, began + FRAME_SECONDS - time.perf_counter()))
            socket.send("next 1")
    return figures


def cpu_seconds_of(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def through_file(count: int, rate: int) -> Run:
    with scratch() as folder, viewing(folder, LIMIT) as viewer, ThreadPoolExecutor() as pool:
        plot = pool.submit(watch_plot, viewer, count)
        writer = measure([INGEST_LIVE, "file", f"{folder}/robot.mcap", str(count), str(rate)])
        figures = read_figures(writer.output) | plot.result()
        deadline = time.monotonic() + 5
        while True:
            rows = sum(viewer.count(f"/sensor/{topic}") for topic in range(TOPICS))
            if rows >= count or time.monotonic() > deadline:
                break
            time.sleep(0.1)
        cpu_seconds = writer.cpu_seconds + cpu_seconds_of(viewer.pid)
        return Run(count, figures | {"rows": [rows]}, cpu_seconds, memory_of(viewer.pid, "VmHWM"))


def ingest(rounds: int, scale: float) -> Targets:
    count = round(15 * RATE * scale)
    table = {}
    targets = {}
    for name, run in (("in the process", in_process), ("through a file", through_file)):
        for title, rate in ((name, RATE), (f"{name}, unpaced", 0)):
            runs = [run(count, rate).row() for _ in range(rounds)]
            table[title] = [median(column) for column in zip(*runs, strict=True)]
            targets[f"ingest, {title}: nothing is lost"] = not any(lost for *_, lost, _, _ in runs)
        reached, _, worst_lag, *_, peak = table[name]
        targets |= {
            f"ingest, {name}: keeps up with {RATE:,} a second": reached >= MIN_SHARE_OF_RATE * RATE,
            f"ingest, {name}: the plot lags at most {MAX_LAG_MS} ms": worst_lag <= MAX_LAG_MS,
            f"ingest, {name}: within {MAX_OVERSHOOT} times the limit": (
                peak * MIB <= MAX_OVERSHOOT * LIMIT
            ),
        }
    print_table(
        f"ingest: {count:,} messages under {LIMIT // MIB} MiB, with a plot open",
        ("a second", "lag ms", "worst ms", "plots/s", "lost", "CPU s", "peak MiB"),
        dict(table),
    )
    return targets
