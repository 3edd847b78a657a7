"""Logs at random to rotating folders that come and go, and puts the files together again."""

import json
import random
import threading

import pytest

import tailrace as tr
from command import cat, get, sql, succeed

CHANNELS = {
    "/plain": {},
    "/world/static": {"static": True},
    "/world/last": {"latch": True},
    "/world/keyed": {"latch": 2},
    "/video": {"video": True},
}
RETAINED = ["/world/static", "/world/last", "/world/keyed"]
STEPS = 500


class Run:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.folder = folder
        self.logged = []
        self.time = 0
        with tr.Recording("test", ring_bytes=4096, flush_interval=0.001) as self.rec:
            self.channels = {t: self.rec.channel(t, **options) for t, options in CHANNELS.items()}
            sinks = [self.join()]
            for step in range(STEPS):
                if self.one_in(80):
                    sinks.append(self.join())
                if len(sinks) > 1 and self.one_in(50):
                    self.rec.remove_sink(sinks.pop(self.random.randrange(len(sinks))))
                self.time += self.random.choice([0, 0, 1, 10])
                if self.one_in(10):
                    thread = threading.Thread(target=self.log, args=[step])
                    thread.start()
                    thread.join()
                else:
                    self.log(step)
            self.rec.save(folder / "late.mcap", sync="never")
        self.files = sorted(folder.rglob("*.mcap"))

    def one_in(self, count):
        return self.random.randrange(count) == 0

    def join(self):
        return self.rec.save(
            self.folder / f"sink-{len(self.logged)}-{self.random.random()}",
            compression=self.random.choice(["zstd", "lz4", "none"]),
            chunk_bytes=self.random.choice([200, 2000]),
            rotate_every=self.random.randrange(50, 300) * 1e-9,
            sync="never",
        )

    def log(self, step):
        self.rec.set_time("countdown", sequence=-step)
        if self.one_in(70):
            self.rec.clear("/world", recursive=True, time_ns=self.time)
            return
        topic = self.random.choice(list(CHANNELS))
        partial = topic.startswith("/world") and self.one_in(3)
        # Few values, so that many messages are equal.
        message = {name: self.random.randrange(2) for name in self.random.sample("abc", 2)}
        write = self.channels[topic].update if partial else self.channels[topic].log
        key = self.random.choice("xy") if topic == "/world/keyed" else ""
        write(message, time_ns=self.time, key=key, keyframe=self.one_in(8))
        self.logged.append((self.time, topic, message, -step))

    def some_order(self, files):
        return self.random.sample(files, len(files))


def shown(*sources):
    return [
        (
            line["log_time"],
            line["topic"],
            {k: v for k, v in line["message"].items() if v is not None},
        )
        for line in cat(*sources)
        if line["topic"] in CHANNELS
    ]


@pytest.fixture(scope="module", params=range(4))
def run(request, tmp_path_factory):
    return Run(tmp_path_factory.mktemp("run"), request.param)


def test_the_files_hold_exactly_what_was_logged(run, tmp_path):
    expected = [entry[:3] for entry in run.logged]
    assert len(run.files) > 8
    assert shown(*run.some_order(run.files)) == expected

    merged = tmp_path / "merged.mcap"
    succeed("merge", *run.some_order(run.files), "-o", merged)
    assert shown(merged) == expected
    stored = sql(merged, 'SELECT countdown FROM "/world/keyed" ORDER BY _sequence')
    assert [row["countdown"] for row in stored] == [
        countdown for _, topic, _, countdown in run.logged if topic == "/world/keyed"
    ]


def test_merges_of_overlapping_parts_merge_too(run, tmp_path):
    files = run.some_order(run.files)
    third = len(files) // 3
    parts = [tmp_path / "a.mcap", tmp_path / "b.mcap"]
    succeed("merge", *files[: 2 * third], "-o", parts[0])
    succeed("merge", *files[third:], "-o", parts[1])
    assert shown(*parts, files[0]) == [entry[:3] for entry in run.logged]


def test_a_late_file_and_a_clip_know_the_state_of_the_whole(run, tmp_path):
    merged, clip = tmp_path / "merged.mcap", tmp_path / "clip.mcap"
    succeed("merge", *run.files, "-o", merged)
    succeed("merge", *run.files, "-o", clip, "--start", run.time - 5)

    def state(source):
        values = [get(source, topic) or {} for topic in RETAINED]
        return json.dumps(
            [{k: v for k, v in sorted(row.items()) if v is not None} for row in values]
        )

    assert state(run.folder / "late.mcap") == state(clip) == state(merged) != "[{}, {}, {}]"
