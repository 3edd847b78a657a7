"""Counts the numbered messages that a reader holds. Each run of a logger counts from 0."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

# One row for each unbroken stretch of a run's numbers.
STRETCHES_SQL = """
SELECT run, min(n) AS first, max(n) AS last, count(*) AS count
FROM (SELECT run, n, n - dense_rank() OVER (PARTITION BY run ORDER BY n) AS stretch FROM "/n")
GROUP BY run, stretch ORDER BY run, first"""


class SoakError(Exception):
    """A promise was broken."""


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise SoakError(complaint)


class Ledger:
    """For each run, how many messages a reader has had from the first on, with no gap."""

    def __init__(self, reader: str) -> None:
        self.reader = reader
        self.counts: Counter[int] = Counter()

    def add_next(self, run: int, n: int) -> None:
        due = self.counts[run]
        require(n == due, f"{self.reader} gave message {n} of run {run} where {due} was due")
        self.counts[run] += 1

    def add_stretches(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Takes an answer to STRETCHES_SQL. Its oldest files may be deleted by now, so it need only
        join on to what was seen before. What lies past a gap does not count."""
        for row in rows:
            run, first, last, count = (int(row[key]) for key in ("run", "first", "last", "count"))
            require(count == last - first + 1, f"{self.reader} has repeats in {dict(row)}")
            if first <= self.counts[run]:
                self.counts[run] = max(self.counts[run], last + 1)


def check_visit(client: str, messages: Iterable[tuple[int, int]]) -> dict[int, int]:
    """A client joins a run anywhere, and from there misses nothing. Returns each run's last."""
    last: dict[int, int] = {}
    for run, n in messages:
        before = last.get(run, n - 1)
        require(n == before + 1, f"{client} got message {n} of run {run} after {before}")
        last[run] = n
    return last


def disagreement(run: int, returned: int, was_killed: bool, ledgers: Iterable[Ledger]) -> str:
    """Empty if all hold each message whose call returned. A kill may cut in after one more."""
    held = {ledger.reader: ledger.counts[run] for ledger in ledgers}
    allowed = [{returned}, {returned + 1}] if was_killed else [{returned}]
    if set(held.values()) in allowed:
        return ""
    return f"{returned} calls of run {run} returned, but the counts are {held}"
