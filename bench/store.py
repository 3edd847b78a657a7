"""The latest and rows workloads: what live rows cost to search and to hold."""

from collections import defaultdict
from statistics import median

from measure import measure
from places import BIN
from report import Targets, print_table

MAX_SLOWDOWN = 5
MAX_OVERHEAD = 1.3


def query_store(kind: str, rows: int, rounds: int) -> dict[str, list[tuple[float, int]]]:
    """Each figure that the program printed, with the sum of the answers behind it."""
    figures = defaultdict(list)
    output = measure([str(BIN / "query_store"), kind, str(rows), str(rounds)]).output
    for name, value, checksum in map(str.split, output.splitlines()):
        figures[name].append((float(value), int(checksum)))
    return figures


def latest(rounds: int, scale: float) -> Targets:
    table = {}
    targets = {}
    for count in (round(1_000_000 * scale), round(10_000_000 * scale)):
        figures = query_store("small", count, rounds)
        bare, find, decode = (
            median(nanos for nanos, _ in figures[name][1:]) for name in ("bare", "find", "decode")
        )
        table[f"{count:,} rows"] = (bare, find, find / bare, decode)
        sums = [[checksum for _, checksum in figures[name]] for name in ("bare", "find")]
        targets[f"latest, {count:,}: it finds the same rows"] = sums[0] == sums[1]
        targets[f"latest, {count:,}: within {MAX_SLOWDOWN} times a binary search"] = (
            find <= MAX_SLOWDOWN * bare
        )
    print_table(
        "latest: nanoseconds for a random time",
        ("bare", "find", "x bare", "decoded"),
        dict(table),
    )
    return targets


def rows(_rounds: int, scale: float) -> Targets:
    count = round(5_000_000 * scale)
    table = {}
    for kind in ("small", "scalar", "json"):
        figures = query_store(kind, count, 0)
        resident, arrow = (figures[name][0][0] / count for name in ("resident", "arrow"))
        table[kind] = (resident, arrow, resident / arrow)
    print_table(f"rows: bytes for each of {count:,}", ("resident", "Arrow", "ratio"), dict(table))
    return {
        f"rows, {kind}: at most {MAX_OVERHEAD} times the Arrow bytes": ratio <= MAX_OVERHEAD
        for kind, (_, _, ratio) in table.items()
    }
