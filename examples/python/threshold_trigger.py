"""Fires each time the battery falls below a threshold, and logs to the file given as the argument.

The trigger hears of live data here. It would work as well on tr.open(path, follow=True).
"""

import sys
from collections.abc import Callable

import tailrace as tr

SECOND = 1_000_000_000


class FallsBelow:
    def __init__(
        self, topic: str, field: str, threshold: float, fire: Callable[[str, int, float], None]
    ) -> None:
        self.name = f"{topic} below {threshold}"
        self._topic, self._field, self._threshold, self._fire = topic, field, threshold, fire
        self._is_below: dict[int, bool] = {}  # By store, so that two robots do not mix.

    def on_events(self, events: tr.EventBatch) -> None:
        for event in events:
            if event.kind == "recording_removed":
                self._is_below.pop(events.store.id, None)
            # Chunks also arrive by compaction and replay, with rows that are not new.
            is_new = event.kind == "chunk_added" and event.reason == "logged"
            if is_new and event.chunk and event.topic == self._topic:
                self._check(events, event.chunk)

    def _check(self, events: tr.EventBatch, chunk: tr.Chunk) -> None:
        table = chunk.read(self._field)
        if self._field not in table.column_names:
            return
        times = table["log_time"].cast("int64").to_pylist()  # A datetime has no nanoseconds.
        for time_ns, value in zip(times, table[self._field].to_pylist(), strict=True):
            if time_ns is None or value is None:
                continue
            is_below = value < self._threshold
            if is_below and not self._is_below.get(events.store.id):
                self._fire(events.recording.name, time_ns, value)
            self._is_below[events.store.id] = is_below


def sound_alarm(recording: str, time_ns: int, volts: float) -> None:
    print(f"{recording}: {volts} V at {time_ns // SECOND} s")


# The recording closes first, and the database then waits for its subscriber.
with tr.open() as db, tr.Recording("rover") as rec:
    db.subscribe(FallsBelow("/battery", "volts", 22.0, sound_alarm))
    rec.save(sys.argv[1])
    rec.add_sink(db.sink())
    for second, volts in enumerate([24.0, 23.0, 21.5, 21.0, 22.5, 23.0, 20.5, 20.0]):
        rec.log("/battery", {"volts": volts}, time_ns=second * SECOND)
        rec.flush()
