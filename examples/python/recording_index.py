"""Keeps an index across recordings: which of them has which topic, over which times.

It logs one to the file given as the argument, and reads that beside a live one.
"""

import sys
from dataclasses import dataclass

import tailrace as tr

SECOND = 1_000_000_000


@dataclass
class Entry:
    recording: str
    topic: str
    times: tr.TimelineBounds


class Index:
    name = "index across recordings"

    def __init__(self) -> None:
        # By the chunk's id, since holding the chunk would keep its rows in memory.
        self._entries: dict[int, Entry] = {}

    def on_events(self, events: tr.EventBatch) -> None:
        for event in events:
            if event.kind == "reset":
                self._entries.clear()
            elif (chunk := event.chunk) is None or chunk.is_static:
                continue
            elif event.kind == "chunk_added":
                times = chunk.timelines["log_time"]
                self._entries[chunk.id] = Entry(events.recording.id, chunk.topic, times)
            elif event.kind == "chunk_removed":
                del self._entries[chunk.id]

    def spans(self) -> dict[tuple[str, str], tuple[int, int]]:
        """The first and last log time, by topic and recording."""
        spans: dict[tuple[str, str], tuple[int, int]] = {}
        for entry in self._entries.values():
            key, times = (entry.topic, entry.recording), entry.times
            start, end = spans.get(key, (times.start_ns, times.end_ns))
            spans[key] = min(start, times.start_ns), max(end, times.end_ns)
        return spans


def show(title: str, subscription: tr.Subscription[Index]) -> None:
    print(title)
    with subscription.lock() as index:
        for (topic, recording), (start, end) in sorted(index.spans().items()):
            print(f"  {topic} in {recording} from {start // SECOND} s to {end // SECOND} s")


with tr.Recording("rover", id="monday") as rec:
    rec.save(sys.argv[1])
    for second in range(10):
        rec.log("/battery", {"volts": 24.0}, time_ns=second * SECOND)
        rec.log("/lidar", {"nearest": 2.5}, time_ns=second * SECOND)

hub = tr.Hub()
subscription = hub.subscribe(Index())

with tr.open(hub=hub) as live, tr.Recording("rover", id="today") as rec:
    rec.add_sink(live.sink())
    for second in range(20, 30):
        rec.log("/battery", {"volts": 23.0}, time_ns=second * SECOND)
    rec.flush()
    with tr.open(sys.argv[1], hub=hub):
        show("with both:", subscription)
        live.drop("/battery", end=24.0)  # A float is seconds.
        show("after a drop:", subscription)
    show("after the file was closed:", subscription)
