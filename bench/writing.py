"""The small, scalar and large workloads: how fast a program logs to a file.

A writer is called as `PROGRAM WORKLOAD OUTPUT COUNT COMPRESSION POOL SIZE CHANNELS`. It logs COUNT
messages in turn to the topics /0, /1 and so on, and prints the seconds from opening the file to
closing it. A message is SIZE bytes from the file POOL, or in the scalar and dict workloads half
 its number.
"""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, median

import peer_programs
from measure import Measurement, measure
from places import BIN, TAILRACE, cache, generated, script
from report import Targets, print_table

CLOUD_BYTES = (1 << 20) // 12 * 12
OURS = [str(BIN / "write_tailrace")]
FLOOR = str(BIN / "write_floor")
NEAR_THE_FLOOR = 0.8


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
    column = "value" if workload.name in ("scalar", "dict") else "hash(_raw)"
    rows = " UNION ALL ".join(f'SELECT {column} AS x FROM "/{n}"' for n in range(workload.channels))
    sql = f"SELECT count(*) AS count, sum(x)::VARCHAR AS sum FROM ({rows})"
    answer = json.loads(measure([TAILRACE, "query", "--format", "jsonl", str(path), sql]).output)
    return answer["count"], answer["sum"]


def write_once(workload: Workload, program: list[str]) -> Measurement:
    with scratch() as folder:
        return measure(workload.command(program, Path(folder) / "out.mcap"))


@dataclass(frozen=True)
class Outcome:
    """Median rates, by writer. The first is ours."""

    title: str
    rates: dict[str, float]
    sizes: dict[str, int]
    floor: float | None
    checks: Targets

    def ahead_of(self, prefix: str, times: float) -> Targets:
        """Of the fastest peer whose name starts so. Near enough to the floor will do instead."""
        ours, *peers = self.rates
        ratio = self.rates[ours] / max(self.rates[p] for p in peers if p.startswith(prefix))
        text = f"{self.title}: {times:g}x {prefix or 'the fastest peer'} ({ratio:.2f}x)"
        if self.floor is None:
            return {text: ratio >= times}
        share = self.rates[ours] / self.floor
        met = ratio >= times or share >= NEAR_THE_FLOOR
        return {f"{text}, or {NEAR_THE_FLOOR:.0%} of the floor ({share:.0%})": met}


def check_tenfold(title: str, workload: Workload, program: list[str]) -> Targets:
    # All the files stay to the end. A virtual machine is slow to get memory that it has not just
    # freed, so otherwise only the large one would pay for its pages.
    with scratch() as folder:
        runs = [measure(workload.command(program, Path(folder) / f"{n}.mcap")) for n in range(10)]
        tenfold = replace(workload, count=10 * workload.count)
        run = measure(tenfold.command(program, Path(folder) / "tenfold.mcap"))
    slower = float(run.output) / mean(float(each.output) for each in runs)
    larger = run.peak_bytes / max(each.peak_bytes for each in runs)
    text = f"{title}, ten times the size"
    return {
        f"{text}: at most 11x the time ({slower:.1f}x)": slower <= 11,
        f"{text}: level memory ({larger:.2f}x)": larger <= 1.25,
    }


def compare(title: str, workload: Workload, writers: dict[str, list[str]], rounds: int) -> Outcome:
    """The first writer is ours."""
    ours = next(iter(writers))
    runs: dict[str, list[Measurement]] = {name: [] for name in writers}
    floors = []
    sizes = {}
    summaries = []
    with scratch() as kept:
        plain = Path(kept) / "plain.mcap"
        if workload.name in ("small", "large"):
            measure(replace(workload, compression="none").command(OURS, plain))
            os.sync()
        for _ in range(rounds):
            for name, program in writers.items():
                with scratch() as folder:
                    output = Path(folder) / ("out.rrd" if name.startswith("Rerun") else "out.mcap")
                    runs[name].append(measure(workload.command(program, output)))
                    if name not in sizes:
                        sizes[name] = output.stat().st_size
                        summaries.append(summarise(output, workload))
            if plain.exists():
                with scratch() as folder:
                    floor = [FLOOR, str(plain), f"{folder}/out", workload.compression]
                    floors.append(workload.count / float(measure(floor).output))

    rates = {name: [workload.count / float(run.output) for run in runs[name]] for name in runs}

    def spread(each: list[float]) -> tuple[float, ...]:
        return median(each), min(each), max(each), median(rates[ours]) / median(each)

    rows: dict[str, Sequence[float]] = {
        name: (
            *spread(rates[name]),
            median(run.cpu_seconds for run in each),
            median(run.seconds - float(run.output) for run in each),
            max(run.peak_bytes for run in each) / 1e6,
            sizes[name] / workload.count,
        )
        for name, each in runs.items()
    }
    if floors:
        work = "zstd" if workload.compression == "zstd" else "write"
        rows[f"floor: only {work}"] = spread(floors)
    headings = ("median /s", "least /s", "most /s", "ours x", "CPU s", "start-up s", "peak MB")
    print_table(f"{title}: {workload.count:,} messages", (*headings, "B/message"), rows)

    counts = {count for count, _ in summaries}
    sums = {total for _, total in summaries if total is not None}
    checks = {f"{title}: the files agree": counts == {workload.count} and len(sums) == 1}
    checks |= check_tenfold(title, workload, writers[ours])
    medians = {name: median(each) for name, each in rates.items()}
    return Outcome(title, medians, sizes, median(floors) if floors else None, checks)


def mcap_writers(compression: str) -> dict[str, list[str]]:
    rust = peer_programs.rust()
    writers = {"Tailrace C++": OURS}
    for crate in ("mcap", "foxglove"):
        writers[f"{crate} crate"] = [rust, crate, "0"]
    if compression == "zstd":
        writers["mcap crate, zstd threads"] = [rust, "mcap", str(os.cpu_count())]
    return writers


def small(rounds: int, scale: float) -> Targets:
    workload = Workload("small", round(5_000_000 * scale), channels=10)
    zstd = compare("small, zstd", workload, mcap_writers("zstd"), rounds)
    ours, *others = zstd.sizes.values()
    larger = ours / min(others)
    workload = replace(workload, compression="none")
    plain = compare("small, uncompressed", workload, mcap_writers("none"), rounds)
    return {
        **zstd.checks,
        **zstd.ahead_of("", 2),
        f"small, zstd: files at most 1.1x the smallest ({larger:.2f}x)": larger <= 1.1,
        **plain.checks,
        **plain.ahead_of("", 4),
    }


def scalar(rounds: int, scale: float) -> Targets:
    writers = {"Tailrace C++": OURS, "Rerun C++": [peer_programs.rerun()]}
    workload = Workload("scalar", round(1_000_000 * scale))
    by_default = compare("scalar, C++, zstd", workload, writers, rounds)
    # Rerun has only LZ4, so the target is for that.
    alike = compare("scalar, C++, LZ4", replace(workload, compression="lz4"), writers, rounds)
    targets = by_default.checks | alike.checks | alike.ahead_of("Rerun", 40)
    writers = {
        "Tailrace Python": script("write_python.py", "tailrace"),
        "Rerun Python": peer_programs.python("write_python.py", "rerun"),
        "foxglove-sdk, as a dict": peer_programs.python("write_python.py", "foxglove"),
    }
    for name in ("scalar", "dict"):
        python = compare(f"{name}, Python", Workload(name, round(100_000 * scale)), writers, rounds)
        targets |= python.checks | python.ahead_of("Rerun", 30) | python.ahead_of("foxglove", 2)
    return targets


def large(rounds: int, scale: float) -> Targets:
    workload = Workload("large", max(round(500 * scale), 1), pool="large", size=CLOUD_BYTES)
    writers = {**mcap_writers("zstd"), "Rerun C++": [peer_programs.rerun()]}
    outcome = compare("large, zstd", workload, writers, rounds)
    return outcome.checks | outcome.ahead_of("", 1.7)
