"""Sinks written in Python, files, and what a late one of either gets."""

import errno
import logging
import signal
import sys
import threading
from datetime import timedelta

import pytest

import tailrace as tr
from command import TIMEOUT, cat, get, row, run
from python_sdk import Collector, output_of_program, stored_values
from recordings import chunk_indexes, numbers


def joined(rec, **options):
    """What a sink gets that joins now."""
    sink = Collector()
    rec.remove_sink(rec.add_sink(sink, **options))
    return sink


def test_a_sink_gets_all_that_is_known_of_a_message(rec, sink):
    schema = tr.Schema("N", "jsonschema", b"{}")
    channel = rec.channel("/t", schema=schema, metadata={"unit": "m"})
    channel.log({"a": 1}, static=True)
    channel.log({"a": 1})
    rec.set_time("frame", sequence=7)
    channel.update({"a": 2}, time_ns=5, publish_time_ns=4)
    rec.attach("a.txt", "é", media_type="text/plain")
    rec.add_metadata("build", {"commit": "abc"})
    rec.close()

    static, _, last = sink.messages
    info = last.channel
    assert (info.topic, info.encoding, info.schema) == ("/t", "json", schema)
    assert (info.metadata, info.is_static, static.channel.is_static) == ({"unit": "m"}, False, True)
    frame = tr.TimelineValue("frame", "sequence", 7)
    assert last == tr.Message(info, 1, 5, 4, [frame], b'{"a":2}', ["a"], is_copy=False)
    assert sink.others == [
        tr.Attachment("a.txt", "text/plain", "é".encode()),
        tr.Metadata("build", {"commit": "abc"}),
        "closed",
    ]


def test_a_sink_is_flushed_on_the_timer(rec):
    class Waiter(Collector):
        def flush(self):
            if self.messages:
                flushed.set()

    flushed = threading.Event()
    rec.add_sink(Waiter())
    rec.log("/t", {})
    assert flushed.wait(TIMEOUT)


def test_after_flush_a_reader_sees_it_all(path):
    with tr.Recording("test", flush_interval=3600) as rec:
        rec.save(path)
        rec.log("/t", {"n": 1})
        rec.flush()
        assert numbers(run("cat", path).objects) == [1]


def test_a_removed_sink_has_all_that_came_before_and_is_let_go(rec):
    sink = Collector()
    references = sys.getrefcount(sink)
    sink_id = rec.add_sink(sink)
    rec.log("/t", {"n": 1})
    rec.remove_sink(sink_id)
    rec.log("/t", {"n": 2})
    rec.flush()
    assert (sink.values(), sink.others) == ([{"n": 1}], ["closed"])
    assert sys.getrefcount(sink) == references


def test_a_late_sink_gets_what_is_retained(rec):
    channels = [
        rec.channel("/plain"),
        rec.channel("/static", static=True),
        rec.channel("/last", latch=True),
        rec.channel("/last_two", latch=2),
        rec.channel("/old", latch=True, max_age=timedelta(seconds=1)),
    ]
    keyed = rec.channel("/keyed", latch=True)
    video = rec.channel("/video", video=True)
    for n in range(4):
        for channel in channels:
            channel.log({"n": n}, time_ns=n)
        keyed.log({"n": n}, key="odd" if n % 2 else "even", time_ns=n)
        video.log({"n": n}, keyframe=n == 1, time_ns=n)
    rec.log("/plain", {"n": 4}, time_ns=10**10)
    rec.attach("kept", b"")
    rec.attach("passing", b"", retain=False)
    rec.add_metadata("passing", {}, retain=False)

    sink = joined(rec)
    got = {}
    for message, value in zip(sink.messages, sink.values(), strict=True):
        assert message.is_copy
        got.setdefault(message.channel.topic, []).append(value["n"])
    assert got == {
        "/static": [3],
        "/last": [3],
        "/last_two": [2, 3],
        "/keyed": [2, 3],
        "/video": [1, 2, 3],
    }
    assert sink.others == [tr.Attachment("kept", "", b""), "closed"]


def test_replay_last():
    with tr.Recording("test", keep_last=True) as rec:
        rec.log("/t", {"n": 1})
        assert joined(rec).values() == []
        assert joined(rec, replay_last=True).values() == [{"n": 1}]


def test_repeat_every(rec):
    class Waiter(tr.Sink):
        def write(self, message):
            if message.is_copy:
                repeated.set()

    repeated = threading.Event()
    rec.add_sink(Waiter())
    rec.channel("/t", latch=True, repeat_every=0.01).log({})
    assert repeated.wait(TIMEOUT)


def test_a_sink_that_joins_while_a_thread_logs_sees_no_gap_or_repeat():
    with tr.Recording("test", ring_bytes=4096) as rec:
        channel = rec.channel("/t", latch=True)
        channel.log({"n": 0})
        thread = threading.Thread(target=lambda: [channel.log({"n": n}) for n in range(1, 5000)])
        thread.start()
        sinks = [Collector() for _ in range(10)]
        for sink in sinks:
            rec.add_sink(sink)
        thread.join()
    for sink in sinks:
        seen = [value["n"] for value in sink.values()]
        assert seen == list(range(seen[0], 5000))


def test_nothing_is_made_or_encoded_for_a_topic_that_nobody_takes(path):
    with tr.Recording("test") as rec:
        rec.save(path, topics="/a*", exclude=["/a/b"])
        assert [rec.has_sinks(topic) for topic in ("/a/c", "/a/b", "/b")] == [True, False, False]
        rec.log("/b", {"has no JSON form": object()})
        rec.log_lazy("/b", pytest.fail)
        rec.channel("/a/b").log_lazy(pytest.fail)
        rec.log_lazy("/a", lambda: {"n": 1}, time_ns=1)
        rec.channel("/a/c").log_lazy(lambda: {"n": 2}, time_ns=2)
        rec.log_lazy("/b", lambda: {"n": 3}, static=True)
        assert joined(rec).values() == [{"n": 3}]
        assert rec.channel("/c", latch=True).has_sinks()
    assert [(line["log_time"], line["message"]["n"]) for line in cat(path)] == [(1, 1), (2, 2)]


def test_an_exception_in_a_sink_loses_one_message_and_is_reported(path):
    class Picky(Collector):
        def write(self, message):
            if message.sequence == 1:
                raise KeyError("no")
            super().write(message)

    errors, sink = [], Picky()
    with tr.Recording("test", on_error=errors.append) as rec:
        rec.save(path)
        rec.add_sink(sink)
        for n in range(3):
            rec.log("/t", {"n": n})
        with pytest.raises(OSError, match=r"Picky raised KeyError\('no'\) at .*test_sinks.py:\d+"):
            rec.flush()
        assert rec.dropped == 1
    assert [value["n"] for value in sink.values()] == [0, 2]
    assert numbers(cat(path, "--topic", "/t")) == [0, 1, 2]
    assert [type(error) for error in errors] == [OSError]


def test_what_a_signal_raises_in_a_sink_reaches_the_program():
    class Interrupted(Collector):
        def write(self, message):
            if message.sequence == 1:
                signal.raise_signal(signal.SIGINT)
            super().write(message)

    sink = Interrupted()
    with tr.Recording("test", flush_interval=3600) as rec:
        rec.add_sink(sink)
        for n in range(3):
            rec.log("/t", {"n": n})
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            rec.flush()
        signal.signal(signal.SIGINT, handler)
    assert (sink.values(), sink.others, rec.dropped) == ([{"n": 0}, {"n": 2}], ["closed"], 1)


def test_a_sink_gets_many_messages_for_each_turn_with_the_gil():
    class Spy(tr.Sink):
        def write(self, message):
            # Each turn of a thread that Python did not start has a new thread state.
            turns.append(not hasattr(state, "seen"))
            state.seen = True
            if message.sequence == 999:
                done.set()

    turns, state, done = [], threading.local(), threading.Event()
    with tr.Recording("test") as rec:
        rec.add_sink(Spy())
        rec.send_columns("/t", {"n": range(1000)})
        assert done.wait(TIMEOUT)
    assert 0 < sum(turns) < 100


def test_a_sink_may_log_but_not_wait_for_its_recording(rec, path):
    class Echo(tr.Sink):
        def write(self, message):
            rec.log("/echo", message.data.decode())
            rec.flush()

    sink_id = rec.add_sink(Echo(), topics="/t")
    rec.log("/t", {"n": 1})
    with pytest.raises(OSError, match="cannot call its own recording's flush"):
        rec.flush()
    rec.remove_sink(sink_id)
    rec.close()
    assert stored_values(path, "/echo") == [{"n": 1}]


def test_a_full_ring_drops_and_counts(path):
    class Stuck(tr.Sink):
        def write(self, message):
            entered.set()
            resume.wait(TIMEOUT)

    entered, resume = threading.Event(), threading.Event()
    with tr.Recording("test", ring_bytes=4096, when_full="drop") as rec:
        rec.save(path)
        rec.add_sink(Stuck())
        rec.log("/first", {})
        assert entered.wait(TIMEOUT)
        for n in range(1000):
            rec.log("/t", {"n": n})
        resume.set()
    assert 0 < rec.dropped == 1000 - len(stored_values(path, "/t"))
    assert row(path, 'SELECT sum(count) FROM "/tailrace/drops"') == [rec.dropped]


@pytest.mark.parametrize(("compression", "name"), [("none", ""), ("lz4", "lz4"), ("zstd", "zstd")])
def test_compression_and_chunk_size(path, compression, name):
    with tr.Recording("test", flush_interval=3600) as rec:
        rec.save(path, compression=compression, chunk_bytes=4096, sync="periodic", sync_interval=2)
        rec.send_columns("/t", [b"a" * 1000] * 20)
    assert {chunk.compression for chunk in chunk_indexes(path)} == {name}
    assert len(chunk_indexes(path)) >= 4


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"rotate_size": 8192, "keep": 3}, range(3, 4)),
        ({"rotate_size": 8192, "keep_bytes": 40_000}, range(2, 6)),
        ({"rotate_every": 25}, range(4, 5)),
    ],
)
def test_every_rotated_file_stands_alone(tmp_path, options, count):
    with tr.Recording("test") as rec:
        rec.save(tmp_path, compression="none", **options)
        rec.log("/calibration", {"fx": 525}, static=True, time_ns=0)
        for n in range(100):
            rec.log("/t", {"n": n, "padding": "x" * 1000}, time_ns=n * 10**9)
    files = list(tmp_path.iterdir())
    assert len(files) in count
    for file in files:
        assert stored_values(file, "/calibration") == [{"fx": 525}]
    assert get(tmp_path, "/t")["n"] == 99


@pytest.mark.parametrize(("prune", "count"), [(False, 2), (True, 1)])
def test_earlier_runs_are_pruned_only_on_request(tmp_path, prune, count):
    for _ in range(2):
        with tr.Recording("test") as rec:
            rec.save(tmp_path, keep=1, prune_earlier_runs=prune)
            rec.log("/t", {})
    assert len(list(tmp_path.iterdir())) == count


def test_save_raises_what_open_would(path):
    path.write_text("precious")
    with tr.Recording("test") as rec:
        with pytest.raises(FileExistsError, match=path.name):
            rec.save(path)
        assert path.read_text() == "precious"
        with pytest.raises(NotADirectoryError):
            rec.save(path / "inside.mcap")
        rec.save(path, overwrite=True)
        rec.log("/t", {"n": 1})
    assert stored_values(path, "/t") == [{"n": 1}]


def test_a_failed_write_is_raised_by_flush_and_not_by_log(tmp_path):
    program = """
        import os, resource
        heard = set()
        rec = tr.Recording("test", on_error=lambda error: heard.add(error.errno))
        rec.save("run.mcap")
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
        for _ in range(100):
            rec.log("/noise", os.urandom(100_000))
        try:
            rec.flush()
        except OSError as error:
            print(error.errno, *heard, rec.dropped > 0)
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        for n in range(3):
            try:
                rec.flush()
            except OSError:
                pass
        rec.log("/t", {"n": 1})
        rec.close()
    """
    assert output_of_program(tmp_path, program) == f"{errno.EFBIG} {errno.EFBIG} True\n"
    assert stored_values(tmp_path / "run.mcap", "/t") == [{"n": 1}]


def test_records_of_the_logging_module(rec, path):
    logger = logging.Logger("rover.motor")
    handler = tr.LoggingHandler(recording=rec, level="INFO")
    handler.addFilter(lambda record: "secret" not in record.msg)
    logger.addHandler(handler)
    logger.debug("below the level")
    logger.info("a secret")
    logger.log(25, "%d amps in %s", 3, "caf\udce9")
    logger.critical("stalled", exc_info=KeyError("gear"))
    rec.close()
    first, second = (line["message"] for line in cat(path, "--topic", "/log"))
    assert (first["level"], first["message"]) == ("INFO", "3 amps in caf\\udce9")
    assert (first["name"], first["file"]) == ("rover.motor", __file__)
    assert second["line"] == first["line"] + 1
    assert (second["level"], second["message"]) == ("FATAL", "stalled\nKeyError: 'gear'")
