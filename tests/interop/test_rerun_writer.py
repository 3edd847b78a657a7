"""What the newest Rerun SDK writes while the test runs."""

import json
import subprocess
import threading
import time
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from command import TIMEOUT, cat, command, get, info, row, run
from rerun_sdk import rr, writing
from server import serving


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.rrd"


def test_following_shows_each_line_as_it_is_written(path):
    path.touch()
    arguments = command("cat", "--follow", path, "--topic", "/log")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as follower:
        watchdog = threading.Timer(TIMEOUT, follower.kill)
        watchdog.start()
        try:
            with writing(path) as rec:
                for frame in range(8):
                    rec.set_time("frame", sequence=frame)
                    rec.log("log", rr.TextLog(f"line {frame}"))
                    # Nothing is flushed, and the next line is not logged until this one shows.
                    line = json.loads(follower.stdout.readline())
                    assert line["message"] == {"TextLog:text": f"line {frame}"}
                    time.sleep(0.2)
                assert follower.poll() is None
            assert follower.communicate() == (b"", b"")
            assert follower.returncode == 0
        finally:
            watchdog.cancel()
            follower.kill()
    assert get(path, "/log", "--timeline", "frame", "--at", 3) == {"TextLog:text": "line 3"}


def test_the_viewer_follows_through_many_small_frames(path):
    """More than one joined chunk holds, so each row is replaced several times."""
    total = 'SELECT count(*) AS n, sum(value) AS total, count(DISTINCT frame) AS frames FROM "/n"'
    with writing(path) as rec:
        rec.flush()
        with serving(path) as server:
            for n in range(300):
                rec.set_time("frame", sequence=n)
                rec.log("n", rr.Scalars(n))
                rec.flush()
                server.wait_for_count(n + 2)  # With the recording's start time.
            assert server.ask("/api/sql", {"sql": total})["rows"] == [
                {"n": 300, "total": sum(range(300)), "frames": 300}
            ]
            question = {"topic": "/n", "timeline": "frame", "at": 40}
            assert server.ask("/api/message", question)["message"]["value"] == 40


def test_a_file_with_no_footer_is_unfinished(path):
    with writing(path, write_footer=False) as rec:
        rec.log("n", rr.Scalars(1))
    outcome = run("cat", path, "--topic", "/n")
    assert "unfinished" in outcome.one_line(0)
    assert [line["message"]["value"] for line in outcome.objects] == [1]


def test_blueprints_are_skipped(path):
    blueprint = rr.blueprint.Blueprint(rr.blueprint.TextLogView(origin="/log"))
    with writing(path, default_blueprint=blueprint) as rec:
        rec.log("log", rr.TextLog("hello"))
    assert rr.chunk.RrdReader(path).blueprints()
    (recording,) = info(path)["recordings"]
    assert [topic["name"] for topic in recording["topics"]] == ["/__properties", "/log"]


def test_recordings_in_one_file_stay_apart(path, tmp_path):
    for number, (application, name) in enumerate([("rover", "a"), ("rover", "b"), ("arm", "a")]):
        with writing(tmp_path / "part", application, name) as rec:
            if name == "b":
                rec.send_recording_name("second drive")
            rec.log("n", rr.Scalars(number), static=True)
        with path.open("ab") as joined:
            joined.write((tmp_path / "part").read_bytes())
    names = {recording["id"]: recording["name"] for recording in info(path)["recordings"]}
    assert names == {"a": "rover", "b": "second drive", "arm/a": "arm"}
    text = 'SELECT list(recording ORDER BY value) FROM "/n"'
    assert row(path, text) == [["a", "b", "arm/a"]]


def test_a_static_clear_hides_what_came_before_it(path):
    with writing(path) as rec:
        rec.log("a", rr.AnyValues(old=1), static=True)
        rec.log("a", rr.Clear(), static=True)
        rec.log("a", rr.AnyValues(new=2), static=True)
    assert get(path, "/a") == {"new": [2]}


def test_a_row_that_is_split_over_chunks_keeps_all_its_parts(path, tmp_path):
    with writing(tmp_path / "whole.rrd") as rec:
        rec.log("a", rr.AnyValues(left=1, right=2))
    stream = rr.chunk.RrdReader(tmp_path / "whole.rrd").stream
    halves = [stream().filter(components=name) for name in ("left", "right")]
    rr.chunk.LazyChunkStream.merge(*halves).write_rrd(path, application_id="a", recording_id="b")
    assert len(cat(path, "--topic", "/a")) == 2
    assert get(path, "/a") == {"left": [1], "right": [2]}


def test_many_rows_out_of_order(path):
    frames = np.random.default_rng(1).permutation(200_000)
    with writing(path) as rec:
        indexes = [
            rr.TimeColumn("frame", sequence=frames),
            rr.TimeColumn("log_time", timestamp=frames.astype("datetime64[s]")),
        ]
        rec.send_columns("n", indexes, rr.Scalars.columns(scalars=frames / 2))
    text = 'SELECT count(*), bool_and(value * 2 = frame AND epoch(log_time) = frame) FROM "/n"'
    assert row(path, text) == [200_000, True]


def test_other_arrow_types_become_ours(path):
    sparse = pa.UnionArray.from_sparse(
        pa.array([1, 0], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])], ["n", "s"]
    )
    cases = {
        "half": (pa.array(np.float16([0.5])), [0.5]),
        "long_text": (pa.array(["a", None], pa.large_string()), ["a", None]),
        "fixed_bytes": (pa.array([b"abc"], pa.binary(3)), ["YWJj"]),
        "bytes": (pa.array([1, 2], pa.uint8()), [1, 2]),
        "stamp": (pa.array([5], pa.timestamp("ns")), [5]),
        "money": (pa.array([Decimal("1.25")]), [1.25]),
        "choice": (pa.array(["x", None, "y", "x"]).dictionary_encode(), ["x", None, "y", "x"]),
        "pairs": (
            pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
            [[{"key": "k", "value": 1}]],
        ),
        "record": (
            pa.array(
                [{"v": [1, 2], "w": [3]}, None],
                pa.struct({"v": pa.list_(pa.int8(), 2), "w": pa.large_list(pa.int8())}),
            ),
            [{"v": [1, 2], "w": [3]}, None],
        ),
        "either": (sparse, [{"n": None, "s": "a"}, {"n": 2, "s": None}]),
    }
    with writing(path) as rec:
        rec.log("a", [rr.AnyBatchValue(name, array) for name, (array, _) in cases.items()])
    expected = {name: values for name, (_, values) in cases.items()}
    assert get(path, "/a") == expected
    assert row(path, f'SELECT {", ".join(cases)} FROM "/a"') == list(expected.values())


def test_what_is_left_out_is_reported(path):
    with writing(path) as rec:
        rec.log("log", rr.TextLog(["first", "second"]))
        interval = pa.array([(1, 2, 3)], pa.month_day_nano_interval())
        rec.log("odd", [rr.AnyBatchValue("interval", interval), rr.AnyBatchValue("n", [1])])
    outcome = run("cat", path, "--topic", "/log", "--topic", "/odd")
    assert outcome.status == 0
    assert [line["message"] for line in outcome.objects] == [{"TextLog:text": "first"}, {"n": [1]}]
    assert "TextLog:text has several values in a row" in outcome.err
    assert "interval is left out: its type is month_day_nano_interval" in outcome.err
