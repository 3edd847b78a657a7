"""The call and idle workloads: what logging costs a control loop, and what waiting costs."""

import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from places import TAILRACE
from report import Targets, print_table
from writing import OURS, Workload, mcap_writers, scratch, write_once

SETTLING_SECONDS = 3
IDLE_SECONDS = 5
MOST_IDLE_PERCENT = 0.1
IDLE_LOGGER = """
import sys, tailrace as tr
with tr.Recording("idle") as rec:
    rec.save(sys.argv[1])
    rec.log("/0", {"value": 1})
    rec.flush()
    print(flush=True)
    sys.stdin.read()
"""


def call(rounds: int, scale: float) -> Targets:
    """A hundred small messages each millisecond, with zstd. A writer prints its p50 and p99.99."""
    workload = Workload("latency", round(500_000 * scale), channels=10)
    writers = mcap_writers("zstd")
    runs: dict[str, list[list[float]]] = {name: [] for name in writers}
    for _ in range(rounds):
        for name, program in writers.items():
            runs[name].append([*map(float, write_once(workload, program).output.split())])
    rows = {
        name: [
            pick(run[column] for run in each) for column in (0, 1) for pick in (median, min, max)
        ]
        for name, each in runs.items()
    }
    headings = ("p50 ns", "least", "most", "p99.99 ns", "least", "most")
    print_table(f"a log call: {workload.count:,} at 100 kHz", headings, {**rows})

    ours, *peers = rows.values()
    p50, tail = (min(peer[column] for peer in peers) / ours[column] for column in (0, 3))
    unheard = Workload("no sink", round(500_000_000 * scale), channels=10)
    seconds = median(float(write_once(unheard, OURS).output) for _ in range(rounds))
    nanoseconds = seconds / unheard.count * 1e9
    return {
        f"a log call: p50 a third of the best peer's (1/{p50:.1f})": p50 >= 3,
        f"a log call: p99.99 a tenth of the best peer's (1/{tail:.1f})": tail >= 10,
        f"a log call: under 3 ns with no sink ({nanoseconds:.2f} ns)": nanoseconds < 3,
    }


def cpu_seconds(pid: int) -> float:
    """Of its threads, as the scheduler counts: finer than the ticks in `stat`."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def idle(rounds: int, _scale: float) -> Targets:
    """A recording with a file that nothing is logged to, and two programs that follow that file."""
    with scratch() as folder:
        path = f"{folder}/idle.mcap"
        commands = {
            "a recording": [sys.executable, "-c", IDLE_LOGGER, path],
            "tailrace cat --follow": [TAILRACE, "cat", path, "--follow", "--until", "never"],
            "tailrace view": [TAILRACE, "view", path, "--no-open", "--port", "0"],
        }
        processes = {}
        percents: dict[str, list[float]] = {name: [] for name in commands}
        try:
            for name, command in commands.items():
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                processes[name] = process
                assert process.stdout is not None
                process.stdout.readline()
            time.sleep(SETTLING_SECONDS)
            for _ in range(rounds):
                before = {name: cpu_seconds(each.pid) for name, each in processes.items()}
                time.sleep(IDLE_SECONDS)
                for name, each in processes.items():
                    percents[name].append(
                        (cpu_seconds(each.pid) - before[name]) / IDLE_SECONDS * 100
                    )
        finally:
            for process in processes.values():
                process.send_signal(signal.SIGTERM)
                process.communicate()
    rows = {name: (median(each), min(each), max(each)) for name, each in percents.items()}
    print_table("idle: percent of one core", ("median", "least", "most"), {**rows})
    return {
        f"idle, {name}: under {MOST_IDLE_PERCENT}% of a core": row[0] < MOST_IDLE_PERCENT
        for name, row in rows.items()
    }
