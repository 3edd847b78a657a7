"""The follow workload: the time from a log call to a follower's event."""

from statistics import quantiles

from measure import measure
from places import BIN
from report import Targets, print_table
from writing import scratch

MAX_EXTRA_MS = 5


def follow(rounds: int, scale: float) -> Targets:
    rows = max(round(2000 * rounds * scale), 100)
    table = {}
    targets = {}
    for flush_ms in (50, 5):
        with scratch() as folder:
            arguments = [BIN / "follow_latency", f"{folder}/run.mcap", flush_ms, rows]
            output = measure(list(map(str, arguments))).output
        delays = [int(microseconds) / 1000 for microseconds in output.split()]
        percentiles = quantiles(delays, n=100)
        table[f"flushed every {flush_ms} ms"] = (percentiles[49], percentiles[98], max(delays))
        targets[f"follow, {flush_ms} ms: every row comes once"] = len(delays) == rows
        targets[f"follow, {flush_ms} ms: p99 within {MAX_EXTRA_MS} ms more"] = (
            percentiles[98] <= flush_ms + MAX_EXTRA_MS
        )
    print_table(f"follow: milliseconds, of {rows:,} rows", ("p50", "p99", "most"), dict(table))
    return targets
