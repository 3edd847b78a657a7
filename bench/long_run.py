"""The day workload: what the small chunks of timed flushes cost, in one file at 100 Hz."""

from pathlib import Path

from measure import measure
from places import TAILRACE
from report import Targets, print_table
from writing import OURS, Workload, scratch

MESSAGES_AN_HOUR = 100 * 3600
MAX_GROWTH = 1.25


def day(_rounds: int, scale: float) -> Targets:
    """One round is enough, as the targets are about memory."""
    hour = round(MESSAGES_AN_HOUR * scale)
    workloads = {
        "an hour": Workload("day", hour),
        "a day": Workload("day", 24 * hour),
        "a day, in 1 MiB chunks": Workload("day-unflushed", 24 * hour),
    }
    rows = {}
    counts_agree = True
    for name, workload in workloads.items():
        with scratch() as folder:
            path = Path(folder) / "day.mcap"
            writer = measure(workload.command(OURS, path))
            opening = measure([TAILRACE, "info", str(path)])
            sql = 'SELECT count(_raw) FROM "/0"'
            scan = measure([TAILRACE, "query", "--format", "csv", str(path), sql])
            counts_agree &= int(scan.output.split()[-1]) == workload.count
            rows[name] = (
                path.stat().st_size / 1e6,
                writer.peak_bytes / 1e6,
                opening.seconds,
                opening.peak_bytes / 1e6,
                scan.seconds,
                scan.peak_bytes / 1e6,
            )
    print_table(
        f"day: {24 * hour:,} messages of 64 bytes, flushed after every fifth",
        ("file MB", "writer MB", "open s", "open MB", "scan s", "scan MB"),
        dict(rows),
    )
    growth = rows["a day"][1] / rows["an hour"][1]
    return {
        "day: every message is read back": counts_agree,
        f"day: the writer needs under {MAX_GROWTH} times an hour's memory": growth < MAX_GROWTH,
    }
