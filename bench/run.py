"""Measures Tailrace beside its peers, as whole processes taking turns, and checks the targets."""

import argparse
import math
import os
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from measure import Measurement, measure

ROOT = Path(__file__).resolve().parent.parent
TAILRACE = str(ROOT / "build/release/bin/tailrace")
IMU_SQL = 'SELECT avg(linear_acceleration.x) FROM "/imu"'
MIN_SPEEDUP = 20
MAX_MEGABYTES = 200


@dataclass
class Contender:
    name: str
    command: list[str]
    runs: list[Measurement] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def megabytes(self) -> float:
        return max(run.peak_bytes for run in self.runs) / 1e6

    def row(self, baseline: "Contender") -> str:
        times = [run.seconds for run in self.runs]
        cpu = statistics.median(run.cpu_seconds for run in self.runs)
        return (
            f"{self.name:<20}{self.seconds:>9.3f}{min(times):>9.3f}{max(times):>9.3f}{cpu:>9.2f}"
            f"{self.megabytes:>9.0f}{self.seconds / baseline.seconds:>9.1f}"
        )


def imu_command(*arguments: object) -> list[str]:
    return [sys.executable, str(ROOT / "bench/imu.py"), *map(str, arguments)]


def imu_file(messages: int) -> Path:
    """The workload's file, made once and kept in the user's cache."""
    path = Path(os.environ["TAILRACE_CACHE"]) / "bench" / f"imu-{messages}.mcap"
    if not path.exists():
        print(f"Writing {messages:,} messages...", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".part")
        measure(imu_command("generate", partial, messages))
        partial.rename(path)
    return path


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="turns for each contender")
    parser.add_argument("--messages", type=int, default=1_000_000, help="in the imu workload")
    options = parser.parse_args()

    path = imu_file(options.messages)
    query = [TAILRACE, "query", "--format", "csv", str(path)]
    ours = Contender("tailrace query", [*query, IMU_SQL])
    peer = Contender("rosbags", imu_command("average", path))
    start_up = Contender("tailrace, SELECT 1", [*query, "SELECT 1"])
    measure(ours.command)  # Warms the page cache for everyone.
    for _ in range(options.rounds):
        for contender in (ours, peer, start_up):
            contender.runs.append(measure(contender.command))

    print(f"imu: {options.messages:,} messages, {path.stat().st_size / 1e6:.0f} MB, ", end="")
    print(f"{options.rounds} rounds, {os.cpu_count()} cores\n")
    headings = ("median s", "least s", "most s", "CPU s", "peak MB", "x ours")
    print(" " * 20 + "".join(f"{heading:>9}" for heading in headings))
    for contender in (ours, peer, start_up):
        print(contender.row(ours))

    answers = [float(run.output.split()[-1]) for run in ours.runs + peer.runs]
    targets = {
        "the answers agree": all(math.isclose(a, answers[0], rel_tol=1e-9) for a in answers),
        f"at least {MIN_SPEEDUP} times as fast as rosbags": peer.seconds / ours.seconds
        >= MIN_SPEEDUP,
        f"under {MAX_MEGABYTES} MB": ours.megabytes < MAX_MEGABYTES,
    }
    print()
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':<8}{target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
