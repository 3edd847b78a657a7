"""The journal workload: what `crash_safe` costs a program that logs to a file."""

from pathlib import Path
from statistics import median

from measure import measure
from report import Targets, print_table
from writing import CLOUD_BYTES, OURS, Workload, scratch, summarise

WRITERS = (OURS, [*OURS, "--crash-safe"])
# Linux saves a page 30 s after it was changed, and the next store to it then faults.
LATENCY_SECONDS = 40


def journal(rounds: int, scale: float) -> Targets:
    small = round(5_000_000 * scale)
    workloads = {
        "small, zstd": Workload("small", small, channels=10),
        "small, uncompressed": Workload("small", small, "none", channels=10),
        "scalar, zstd": Workload("scalar", small),
        "large, zstd": Workload(
            "large", max(round(500 * scale), 1), pool="large", size=CLOUD_BYTES
        ),
        "a call": Workload("latency", round(LATENCY_SECONDS * 100_000 * scale), channels=10),
    }
    rows = {}
    targets = {}
    for title, workload in workloads.items():
        runs: list[list[list[float]]] = [[] for _ in WRITERS]
        summaries = set()
        for turn in range(rounds):
            for figures, program in zip(runs, WRITERS, strict=True):
                with scratch() as folder:
                    output = Path(folder) / "out.mcap"
                    printed = measure(workload.command(program, output)).output
                    figures.append([*map(float, printed.split())])
                    if turn == 0:
                        summaries.add(summarise(output, workload))
        targets[f"journal, {title}: the files agree"] = len(summaries) == 1
        units = ("p50 ns", "p99.99 ns") if workload.name == "latency" else ("seconds",)
        for column, unit in enumerate(units):
            without, within = ([run[column] for run in figures] for figures in runs)
            rows[f"{title}: {unit}"] = (
                *(pick(each) for each in (without, within) for pick in (median, min, max)),
                median(within) / median(without),
            )
    headings = ("without", "least", "most", "with", "least", "most", "ratio")
    print_table("the crash journal", headings, {**rows})
    return targets
