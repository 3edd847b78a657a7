"""A wrong argument raises an error that names it, and leaves the recording as it was."""

import re
from pathlib import Path

import numpy as np
import pytest

import tailrace as tr
from python_sdk import stored_values

LOOP = {}
LOOP["again"] = LOOP

TYPE_ERRORS = {
    "name must be a str, not int": lambda rec: tr.Recording(7),
    "labels['robot'] must be a str": lambda rec: tr.Recording("a", labels={"robot": 7}),
    "on_error must be callable": lambda rec: tr.Recording("a", on_error=7),
    "path must be a str or a Path": lambda rec: rec.save(None),
    "rotate_size must be an integer, not str": lambda rec: rec.save("a", rotate_size="1GiB"),
    "rotate_every must be seconds": lambda rec: rec.save("a", rotate_every="10m"),
    "each of topics must be a str": lambda rec: rec.save("a", topics=[7]),
    "sink must be a tailrace.Sink": lambda rec: rec.add_sink(print),
    "sink_id must be an integer": lambda rec: rec.remove_sink(None),
    "schema must be a Schema": lambda rec: rec.channel("/t", schema={"type": "object"}),
    "latch must be an integer": lambda rec: rec.channel("/t", latch="yes"),
    "topic must be a str, not PosixPath": lambda rec: rec.log(Path("/t"), {}),
    "message must be a type such as Scalars": lambda rec: rec.log("/t", None),
    "or bytes, not numpy.ndarray": lambda rec: rec.log("/t", np.ones(3)),
    "time_ns must be an integer, not float": lambda rec: rec.log("/t", {}, time_ns=1.5),
    "static must be True or False": lambda rec: rec.log("/t", {}, static="no"),
    "key must be a str": lambda rec: rec.log("/t", {}, key=7),
    "timeless": lambda rec: rec.log("/t", {}, timeless=True),
    "message.a[1].b is complex": lambda rec: rec.log("/t", {"a": [0, {"b": 1j}]}),
    "message has a key that is tuple": lambda rec: rec.log("/t", {(): 1}),
    "fields must name what to update": lambda rec: rec.update("/t", tr.Scalars(1)),
    "fields must be a list of str": lambda rec: rec.update("/t", {"ab": 1}, "ab"),
    "make must be callable": lambda rec: rec.log_lazy("/t", {}),
    "exactly one of sequence": lambda rec: rec.set_time("n", sequence=1, duration=1),
    "sequence must be an integer": lambda rec: rec.set_time("n", sequence=0.5),
    "timestamp must be seconds": lambda rec: rec.set_time("n", timestamp=np.timedelta64(1, "s")),
    "data must be bytes": lambda rec: rec.attach("a", Path("a")),
    "data must be an array of numbers, not object": lambda rec: rec.attach("a", np.array([None])),
    "positions must be an array of numbers": lambda rec: rec.log("/t", tr.Points3D(None)),
    "values must be a dict": lambda rec: rec.add_metadata("a", "b"),
    "rows must be a dict of columns": lambda rec: rec.send_columns("/t", 7),
    'each of the column "a" must be a str': lambda rec: rec.send_columns("/t", {"a": [None]}),
    "time_ns must hold integers": lambda rec: rec.send_columns("/t", {"a": [1]}, time_ns=[0.5]),
    "Points3D: colors must hold integers from 0 to 255, not float64": lambda rec: rec.log(
        "/t", tr.Points3D([0, 0, 0], colors=[1.0, 0.5, 0.0])
    ),
    "recording must be a Recording": lambda rec: tr.LoggingHandler(recording="rover"),
}

VALUE_ERRORS = {
    "ring_bytes must be at least 4096": lambda rec: tr.Recording("a", ring_bytes=1),
    'when_full is "block", not one of wait, drop': lambda rec: tr.Recording("a", when_full="block"),
    "flush_interval must be from": lambda rec: tr.Recording("a", flush_interval=0),
    'compression is "gzip"': lambda rec: rec.save("a", compression="gzip"),
    "keep must be at least 1": lambda rec: rec.save("a", keep=0),
    "topics is empty": lambda rec: rec.save("a", topics=[]),
    "no sink with the id 99": lambda rec: rec.remove_sink(99),
    "latch must be at least 0": lambda rec: rec.channel("/t", latch=-1),
    "max_age needs a latched": lambda rec: rec.channel("/t", max_age=1),
    "the channel's encoding is cdr": lambda rec: rec.channel("/u", encoding="cdr").log({}),
    "the topic is empty": lambda rec: rec.log("", {}),
    "reserved": lambda rec: rec.clear("/tailrace/drops"),
    "time_ns is negative": lambda rec: rec.log("/t", {}, time_ns=-1),
    "time_ns does not fit in 64 bits": lambda rec: rec.log("/t", {}, time_ns=2**63),
    "message.n does not fit in 64 bits": lambda rec: rec.log("/t", {"n": 2**64}),
    "message.s has a surrogate": lambda rec: rec.log("/t", {"s": "\udc80"}),
    "message holds itself": lambda rec: rec.log("/t", LOOP),
    'no field is named "valeu"': lambda rec: rec.update("/t", tr.Scalars(1), ["valeu"]),
    "the timeline log_time is built in": lambda rec: rec.set_time("log_time", sequence=1),
    "timestamp is in seconds": lambda rec: rec.set_time("n", timestamp=1715761800 * 10**9),
    "duration is in seconds": lambda rec: rec.set_time("n", duration=float("nan")),
    "timestamp holds NaT": lambda rec: rec.set_time("n", timestamp=np.datetime64("NaT", "s")),
    "timestamp does not fit": lambda rec: rec.set_time("n", timestamp=np.datetime64("3000")),
    'the column "b" has 1 value for 2 rows': lambda rec: rec.send_columns(
        "/t", {"a": [1, 2], "b": [1]}
    ),
    "time_ns is empty": lambda rec: rec.send_columns("/t", {"a": [1]}, time_ns=[]),
    'the column "a" is not an array': lambda rec: rec.send_columns("/t", {"a": [[1], [1, 2]]}),
    "row 1: Image": lambda rec: rec.send_columns(
        "/t", [{"n": 0}, tr.Image(b"", "rgb8", width=1, height=1)]
    ),
    "Points3D: positions must have the shape (N, 3), not (3, 2)": lambda rec: rec.log(
        "/t", tr.Points3D(np.ones((3, 2)))
    ),
    "Mesh3D: indices must hold integers from 0": lambda rec: rec.log(
        "/t", tr.Mesh3D(np.eye(3), [0, 1, -1])
    ),
    "Transform3D: rotation must have 4 numbers, not 3": lambda rec: rec.log(
        "/t", tr.Transform3D("a", "b", rotation=(0, 0, 1))
    ),
    "Image: data needs an encoding": lambda rec: rec.log("/t", tr.Image(np.ones((2, 2, 3)))),
    "needs a width and a height": lambda rec: rec.log("/t", tr.Image(b"abc", "rgb8")),
    'TextLog: level is "warn"': lambda rec: rec.log("/t", tr.TextLog("a", "warn")),
}


@pytest.mark.parametrize("words", TYPE_ERRORS | VALUE_ERRORS)
def test_the_error_is_raised_once(rec, path, capfd, monkeypatch, words):
    monkeypatch.chdir(path.parent)
    with pytest.raises(TypeError if words in TYPE_ERRORS else ValueError, match=re.escape(words)):
        (TYPE_ERRORS | VALUE_ERRORS)[words](rec)
    rec.log("/t", {"n": 1})
    rec.close()
    assert stored_values(path, "/t") == [{"n": 1}]
    assert (rec.dropped, capfd.readouterr().err) == (0, "")
    assert list(path.parent.iterdir()) == [path]


def test_a_closed_recording_ignores_messages_and_takes_no_sinks(rec, path):
    channel = rec.channel("/t", latch=True)
    rec.close()
    channel.log({"n": 1})
    rec.log("/t", {"n": 2}, static=True)
    rec.flush()
    with pytest.raises(ValueError, match="closed"):
        rec.save(path.with_name("late.mcap"))
    assert stored_values(path, "/t") == []
