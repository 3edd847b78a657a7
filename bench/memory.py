"""The live and scrub workloads: resident memory under a limit, with far more data than that."""

import random
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from places import BIN
from report import Targets, print_table
from viewer_client import Viewer, viewing
from writing import scratch

MIB = 1 << 20
LIMIT = 256 * MIB
TINY_LIMIT = 16 * MIB
MAX_OVERSHOOT = 1.15
MAX_GROWTH = 1.1
HOLD_LIVE = str(BIN / "hold_live")

# As in robot.h.
STEP_NS = 10_000_000
STEP_BYTES = 105_120
SENSOR_SQL = 'SELECT count(*) AS n, avg("values"[1]) AS mean FROM "/sensor/0"'


def memory_of(pid: int, figure: str) -> int:
    """0 once the process has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(figure))


def watch(
    arguments: list[object], pid: int | None = None, meanwhile: Callable[[], None] | None = None
) -> tuple[float, ...]:
    """Runs hold_live, and measures it or `pid`: MiB in the third tenth, the last, and at most."""
    tenths: list[list[int]] = [[]]
    peak = 0
    start = time.perf_counter()
    with subprocess.Popen([HOLD_LIVE, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        reader = threading.Thread(target=lambda: tenths.extend([] for _ in process.stdout or ()))
        reader.start()
        while process.poll() is None:
            tenths[-1].append(memory_of(pid or process.pid, "VmRSS"))
            peak = max(peak, memory_of(pid or process.pid, "VmHWM"))
            if meanwhile:
                meanwhile()
            time.sleep(0.02)
        reader.join()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    early, late = (max(tenths[index], default=0) / MIB for index in (2, 9))
    return early, late, peak / MIB, time.perf_counter() - start


def look_around(viewer: Viewer, chance: random.Random) -> None:
    for recording in viewer.ask("/api/state")["recordings"]:
        if not any(topic["name"] == "/sensor/7" for topic in recording["topics"]):
            continue
        end = int(recording["timelines"][0]["end"])
        start = max(0, end - 5_000_000_000)
        viewer.ask("/api/message", topic="/camera", at=chance.randint(start, end))
        viewer.ask(
            "/api/series", topic="/sensor/0", path=["count"], start=start, end=end, buckets=999
        )
        if chance.random() < 0.02:
            viewer.ask("/api/sql", sql=SENSOR_SQL)


def live(_rounds: int, scale: float) -> Targets:
    data = round(50 * LIMIT * scale)
    table = {"logged in the process": watch(["robot", LIMIT, data])}
    with scratch() as folder, viewing(Path(folder), LIMIT) as viewer:
        chance = random.Random(1)
        table["viewing rotating files"] = watch(
            ["folder", folder, data], viewer.pid, lambda: look_around(viewer, chance)
        )
    targets = {
        f"live, {name}: within {MAX_OVERSHOOT} times the limit": peak * MIB <= MAX_OVERSHOOT * LIMIT
        for name, (_, _, peak, _) in table.items()
    }
    table["tiny batches, 16 MiB store"] = watch(
        ["tiny", TINY_LIMIT, round(100 * TINY_LIMIT * scale)]
    )
    print_table(
        f"live: {data / 1e9:.1f} GB under {LIMIT // MIB} MiB; resident MiB",
        ("3rd tenth", "last tenth", "peak", "seconds"),
        dict(table),
    )
    return targets | {
        f"live, {name}: level": late <= MAX_GROWTH * early
        for name, (early, late, *_) in table.items()
    }


def scrub(_rounds: int, scale: float) -> Targets:
    size = round(10e9 * scale)
    steps = size // STEP_BYTES
    chance = random.Random(1)
    table: dict[str, tuple[float, float]] = {}
    with scratch() as folder:
        path = Path(folder) / "robot.mcap"
        subprocess.run([HOLD_LIVE, "file", path, str(size)], stdout=subprocess.DEVNULL, check=True)
        start = time.perf_counter()
        with viewing(path, LIMIT) as viewer:

            def note(name: str, seconds: float) -> None:
                table[name] = (seconds * 1000, memory_of(viewer.pid, "VmHWM") / MIB)

            def timed(name: str, route: str, **body: object) -> dict[str, Any]:
                began = time.perf_counter()
                answer = viewer.ask(route, **body)
                note(name, time.perf_counter() - began)
                return answer

            while viewer.count("/camera") < steps:
                time.sleep(0.01)
            note("opening", time.perf_counter() - start)
            delays = []
            is_right = True
            for step in (chance.randrange(steps) for _ in range(1000)):
                began = time.perf_counter()
                answer = viewer.ask("/api/message", topic="/camera", at=step * STEP_NS + 1)
                delays.append(time.perf_counter() - began)
                is_right &= answer["message"]["number"] == step
            note("a frame at a random time", median(delays))
            whole = {"start": 0, "end": steps * STEP_NS, "buckets": 1000}
            for name in ("a plot of all of it", "the same again"):
                timed(name, "/api/series", topic="/sensor/0", path=["values", 0], **whole)
            timed("its histogram", "/api/histogram", **whole)
            counted = viewer.ask("/api/stats")["collected_rows"] == 0
            answer = timed("SQL over one topic", "/api/sql", sql=SENSOR_SQL)
            is_right &= counted and answer["rows"][0]["n"] == 10 * steps
    print_table(
        f"scrub: {size / 1e9:.1f} GB under {LIMIT // MIB} MiB", ("ms", "peak MiB"), dict(table)
    )
    peak = max(mebibytes for _, mebibytes in table.values()) * MIB
    return {"scrub: the answers are right": is_right, "scrub: under the limit": peak <= LIMIT}
