"""Runs whole processes in turns, and compares their times."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import Measurement, measure
from report import Targets, print_table

Commands = dict[str, list[str]]

GROWTH = 10
MAX_TIME_GROWTH = 11
MAX_MEMORY_GROWTH = 1.25


@dataclass(frozen=True)
class Contest:
    runs: dict[str, list[Measurement]]

    def seconds(self, name: str) -> float:
        return median(run.seconds for run in self.runs[name])

    def megabytes(self, name: str) -> float:
        return max(run.peak_bytes for run in self.runs[name]) / 1e6

    def outputs(self, names: Iterable[str]) -> list[str]:
        return [run.output for name in names for run in self.runs[name]]

    def at_least(self, what: str, ours: str, peers: Iterable[str], ratio: float) -> Targets:
        """Against the fastest of `peers`."""
        reached = min(map(self.seconds, peers)) / self.seconds(ours)
        return {f"{what} (it is {reached:.3g})": reached >= ratio}

    def at_most(self, what: str, ours: str, base: str, ratio: float) -> Targets:
        reached = self.seconds(ours) / self.seconds(base)
        return {f"{what} (it is {reached:.3g})": reached <= ratio}

    def scales(self, title: str, short: str, long: str) -> Targets:
        """`long` is the same job as `short`, at ten times the size."""
        growth = self.megabytes(long) / self.megabytes(short)
        time = f"{title}: at ten times the size, at most {MAX_TIME_GROWTH} times the time"
        memory = f"{title}: and at most {MAX_MEMORY_GROWTH} times the memory (it is {growth:.3g})"
        return self.at_most(time, long, short, MAX_TIME_GROWTH) | {
            memory: growth <= MAX_MEMORY_GROWTH
        }


def warm(*paths: Path) -> None:
    """Puts the files in the page cache."""
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass


def hold_contest(
    title: str, commands: Commands, rounds: int, only_once: Container[str] = ()
) -> Contest:
    """Prints a table, whose ratios are to the first command. `only_once` names the slowest."""
    contest = Contest({name: [] for name in commands})
    for turn in range(rounds):
        for name, command in commands.items():
            if turn == 0 or name not in only_once:
                contest.runs[name].append(measure(command))
    first = contest.seconds(next(iter(commands)))
    print_table(
        title,
        ("median s", "least s", "most s", "CPU s", "peak MB", "x first"),
        {
            name: (
                contest.seconds(name),
                min(run.seconds for run in runs),
                max(run.seconds for run in runs),
                median(run.cpu_seconds for run in runs),
                contest.megabytes(name),
                contest.seconds(name) / first,
            )
            for name, runs in contest.runs.items()
        },
    )
    return contest
