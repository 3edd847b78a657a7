"""What the tests of reading from Python share."""

import threading
from collections import Counter

from command import TIMEOUT


class Ledger:
    """Adds up events, and so knows the stores' content."""

    name = "ledger"

    def __init__(self):
        self.events = []
        self.chunks = {}
        self.rows = Counter()

    def on_events(self, events):
        for event in events:
            self.events.append((event.number, event.kind, event.reason, event.topic))
            if event.kind == "reset":
                self.chunks.clear()
                self.rows.clear()
            elif event.kind == "chunk_added":
                self.chunks[event.chunk.id] = event.chunk.row_count
                self._count(event, event.chunk.row_count)
            elif event.kind == "chunk_removed":
                self._count(event, -self.chunks.pop(event.chunk.id))

    def _count(self, event, rows):
        if event.changes_content:
            self.rows[event.topic] += rows

    def reasons(self, wanted_kind):
        return [reason for _, kind, reason, _ in self.events if kind == wanted_kind]


class Gated(Ledger):
    """Is stuck in its first batch until `gate` is set."""

    def __init__(self):
        super().__init__()
        self.entered, self.gate = threading.Event(), threading.Event()

    def on_events(self, events):
        self.entered.set()
        assert self.gate.wait(TIMEOUT)
        super().on_events(events)


def assert_adds_up(subscription, db):
    topics = [item for recording in db.recordings() for item in recording.topics.items()]
    with subscription.lock() as ledger:
        assert {topic: rows for topic, rows in ledger.rows.items() if rows} == {
            name: topic.rows for name, topic in topics if topic.rows
        }
        assert len(ledger.chunks) == sum(topic.chunks for _, topic in topics)
        assert sum(ledger.chunks.values()) == ledger.rows.total()
    assert subscription.statistics().errors == 0


def log_numbers(rec, numbers, topic="/n"):
    """Logs {"n": n} at each time n, in nanoseconds, and flushes."""
    for n in numbers:
        rec.log(topic, {"n": n}, time_ns=n)
    rec.flush()


def numbers_in(db, topic="/n"):
    return db.sql(f'SELECT n FROM "{topic}" ORDER BY n')["n"].to_pylist()
