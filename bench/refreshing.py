"""The metrics workload: a refresh after one more second of data, beside computing it whole."""

from collections import defaultdict
from statistics import mean, median

from measure import measure
from places import BENCH, BIN
from report import Targets, print_table

MIN_SPEEDUP = 50
REFRESHES_IN_A_ROUND = 50


def metrics(rounds: int, scale: float) -> Targets:
    rows = round(10_000_000 * scale)
    command = [
        BIN / "refresh_metrics",
        BENCH / "imu_view.yaml",
        rows,
        rounds * REFRESHES_IN_A_ROUND,
    ]
    figures: dict[str, list[float]] = defaultdict(list)
    for name, value in map(str.split, measure(list(map(str, command))).output.splitlines()):
        figures[name].append(float(value))
    agreements = figures.pop("agrees")
    whole = median(figures["whole"])
    print_table(
        f"metrics: milliseconds for three measures by minute and status, of {rows:,} live rows",
        ("median", "mean", "most", "x faster"),
        {
            name: (median(times), mean(times), max(times), whole / median(times))
            for name, times in figures.items()
        },
    )
    return {
        "metrics: a refresh gives what computing it whole does": all(agreements),
        f"metrics: a refresh is at least {MIN_SPEEDUP} times as fast": whole
        >= MIN_SPEEDUP * median(figures["refresh"]),
    }
