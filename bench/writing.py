"""The small, scalar and large workloads: how fast a program logs to a file.

A writer is called as `PROGRAM WORKLOAD OUTPUT COUNT COMPRESSION POOL SIZE CHANNELS`. It logs COUNT
messages in turn to the topics /0, /1 and so on, and prints the seconds from opening the file to
closing it. A message is SIZE bytes from the file POOL, or in the scalar workload half its number.
"""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import peer_programs
from measure import Measurement, measure
from places import BIN, TAILRACE, cache, generated, script
from report import Targets, print_table

CLOUD_BYTES = (1 << 20) // 12 * 12
OURS = [str(BIN / "write_tailrace")]


@dataclass(frozen=True)
class Workload:
    name: str
    count: int
    compression: str = "zstd"
    pool: str = "small"
    size: int = 64
    channels: int = 1

    def command(self, program: list[str], output: Path) -> list[str]:
        pool = generated(f"{self.pool}.bin", script("pools.py", self.pool))
        words = (self.name, output, self.count, self.compression, pool, self.size, self.channels)
        return [*program, *map(str, words)]


def scratch() -> tempfile.TemporaryDirectory[str]:
    """On a disk, which /tmp may not be."""
    return tempfile.TemporaryDirectory(dir=cache())


def summarise(path: Path, workload: Workload) -> tuple[int, str | None]:
    """How many messages the file holds, and a sum over their content if we can read it."""
    if path.suffix == ".rrd":
        return int(measure(peer_programs.python("peers/count_rrd.py", str(path))).output), None
    column = "value" if workload.name == "scalar" else "hash(_raw)"
    rows = " UNION ALL ".join(f'SELECT {column} AS x FROM "/{n}"' for n in range(workload.channels))
    sql = f"SELECT count(*) AS count, sum(x)::VARCHAR AS sum FROM ({rows})"
    answer = json.loads(measure([TAILRACE, "query", "--format", "jsonl", str(path), sql]).output)
    return answer["count"], answer["sum"]


def compare(title: str, workload: Workload, writers: dict[str, list[str]], rounds: int) -> Targets:
    """The first writer is ours."""
    runs: dict[str, list[Measurement]] = {name: [] for name in writers}
    sizes = {}
    summaries = []
    for _ in range(rounds):
        for name, program in writers.items():
            with scratch() as folder:
                output = Path(folder) / ("out.rrd" if name.startswith("Rerun") else "out.mcap")
                runs[name].append(measure(workload.command(program, output)))
                if name not in sizes:
                    sizes[name] = output.stat().st_size
                    summaries.append(summarise(output, workload))

    rates = {name: [workload.count / float(run.output) for run in runs[name]] for name in runs}
    our_rate = median(next(iter(rates.values())))
    print_table(
        f"{title}: {workload.count:,} messages",
        ("median /s", "least /s", "most /s", "CPU s", "peak MB", "B/message", "ours x"),
        {
            name: (
                median(rates[name]),
                min(rates[name]),
                max(rates[name]),
                median(run.cpu_seconds for run in each),
                max(run.peak_bytes for run in each) / 1e6,
                sizes[name] / workload.count,
                our_rate / median(rates[name]),
            )
            for name, each in runs.items()
        },
    )
    counts = {count for count, _ in summaries}
    sums = {total for _, total in summaries if total is not None}
    return {f"{title}: the files agree": counts == {workload.count} and len(sums) == 1}


def mcap_writers(compression: str) -> dict[str, list[str]]:
    rust = peer_programs.rust()
    writers = {"Tailrace C++": OURS}
    for crate in ("mcap", "foxglove"):
        writers[f"{crate} crate"] = [rust, crate, "0"]
    if compression == "zstd":
        writers["mcap crate, zstd threads"] = [rust, "mcap", str(os.cpu_count())]
    return writers


def small(rounds: int, scale: float) -> Targets:
    targets: Targets = {}
    for compression in ("zstd", "none"):
        workload = Workload("small", round(5_000_000 * scale), compression, channels=10)
        targets |= compare(f"small, {compression}", workload, mcap_writers(compression), rounds)
    return targets


def scalar(rounds: int, scale: float) -> Targets:
    native = {"Tailrace C++": OURS, "Rerun C++": [peer_programs.rerun()]}
    python = {
        "Tailrace Python": script("write_python.py", "tailrace"),
        "Rerun Python": peer_programs.python("write_python.py", "rerun"),
        "foxglove-sdk, as a dict": peer_programs.python("write_python.py", "foxglove"),
    }
    return {
        **compare("scalar, C++", Workload("scalar", round(1_000_000 * scale)), native, rounds),
        **compare("scalar, Python", Workload("scalar", round(200_000 * scale)), python, rounds),
    }


def large(rounds: int, scale: float) -> Targets:
    workload = Workload("large", max(round(500 * scale), 1), pool="large", size=CLOUD_BYTES)
    writers = {**mcap_writers("zstd"), "Rerun C++": [peer_programs.rerun()]}
    return compare("large, zstd", workload, writers, rounds)
