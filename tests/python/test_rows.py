"""Every kind of row comes back through the command, also after a stock tool rewrote the file."""

import threading
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from mcap.reader import make_reader

import tailrace as tr
from command import cat, get, info, row, sql
from recordings import rewrite


def log_survey(rec):
    rec.attach("map.yaml", b"resolution: 0.05", media_type="application/yaml")
    rec.add_metadata("build", {"commit": "abc"})
    rec.log("/camera", {"fx": 1.0}, time_ns=5)
    rec.log("/camera", {"fx": 500.0}, static=True)
    rec.log("/camera", {"fx": 525.0}, static=True)

    rec.set_time("frame", sequence=1)
    rec.log("/battery", {"volts": 24.5, "amps": 2.0}, time_ns=10, publish_time_ns=9)
    rec.set_time("frame", sequence=2)
    rec.set_time("lap", duration=1.5)
    rec.update("/battery", {"amps": 3.0}, time_ns=20)
    rec.reset_time("frame")
    rec.log("/battery", {"volts": 23.0}, time_ns=30)
    rec.reset_time()

    for topic in ("/world", "/world/car"):
        rec.log(topic, {"n": 1}, time_ns=10)
    rec.clear("/world", time_ns=20)
    rec.clear("/world", recursive=True, time_ns=30)
    rec.log("/sign", {"n": 1}, static=True)
    rec.clear("/sign", static=True)

    rec.send_columns(
        "/track",
        {"speed": np.array([0.5, 1.5]), "at": np.arange(4).reshape(2, 2), "mode": ["a", "é"]},
        time_ns=[100, 200],
        timelines={"frame": np.array([7, 8])},
    )


@pytest.fixture(scope="module", params=["as written", "rechunked", "sorted"])
def survey(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("survey") / "survey.mcap"
    with tr.Recording("survey", id="s1", labels={"robot": "r7"}) as rec:
        rec.save(path)
        log_survey(rec)
    options = {"rechunked": {"chunk_size": 300}, "sorted": {"in_time_order": True}}
    if request.param not in options:
        return path
    return rewrite([path], path.with_name("rewritten.mcap"), **options[request.param])


def test_a_whole_row_writes_every_field_and_a_partial_row_its_own(survey):
    assert get(survey, "/battery", "--at", 10) == {"volts": 24.5, "amps": 2}
    assert get(survey, "/battery", "--at", 20) == {"volts": 24.5, "amps": 3}
    assert get(survey, "/battery", "--at", 30) == {"volts": 23}
    first = cat(survey, "--topic", "/battery")[0]
    assert (first["log_time"], first["publish_time"]) == (10, 9)


def test_the_newest_static_row_hides_the_rest(survey):
    assert get(survey, "/camera", "--at", 0) == {"fx": 525}
    assert row(survey, 'SELECT log_time, fx FROM "/camera"') == [None, 525]
    lines = cat(survey, "--topic", "/camera")
    assert sorted((line["message"]["fx"], line["static"]) for line in lines) == [
        (1, False),
        (500, True),
        (525, True),
    ]


def test_timelines_hold_the_rows_logged_while_they_were_set(survey):
    assert sql(survey, 'SELECT frame, lap FROM "/battery" ORDER BY log_time') == [
        {"frame": 1, "lap": None},
        {"frame": 2, "lap": 1_500_000_000},
        {"frame": None, "lap": 1_500_000_000},
    ]
    assert get(survey, "/battery", "--timeline", "frame", "--at", 1) == {"volts": 24.5, "amps": 2}


def test_clears(survey):
    def seen(topic):
        return [get(survey, topic, "--at", time) is not None for time in (10, 20, 30)]

    assert seen("/world") == [True, False, False]
    assert seen("/world/car") == [True, True, False]
    assert get(survey, "/sign") is None


def test_columns(survey):
    assert sql(
        survey, 'SELECT epoch_ns(log_time) AS t, frame, speed, "at", mode FROM "/track"'
    ) == [
        {"t": 100, "frame": 7, "speed": 0.5, "at": [0, 1], "mode": "a"},
        {"t": 200, "frame": 8, "speed": 1.5, "at": [2, 3], "mode": "é"},
    ]


def test_the_recording_its_attachments_and_its_metadata(survey):
    assert row(survey, 'SELECT DISTINCT recording, robot FROM "/battery"') == ["s1", "r7"]
    (source,) = info(survey)["sources"]
    assert source["attachments"] == [
        {"name": "map.yaml", "media_type": "application/yaml", "bytes": 16}
    ]
    assert source["metadata"] == [{"name": "build", "values": {"commit": "abc"}}]
    with survey.open("rb") as opened:
        reader = make_reader(opened)
        attachments = {a.name: (a.media_type, a.data) for a in reader.iter_attachments()}
        metadata = {record.name: record.metadata for record in reader.iter_metadata()}
    assert attachments["map.yaml"] == ("application/yaml", b"resolution: 0.05")
    assert metadata["build"] == {"commit": "abc"}


@pytest.mark.parametrize(
    ("kind", "value", "time"),
    [
        ("sequence", np.int32(-3), -3),
        ("duration", -2, -2 * 10**9),
        ("duration", 0.1, 10**8),
        ("duration", np.float32(0.5), 5 * 10**8),
        ("duration", timedelta(days=-1, microseconds=1), -86400 * 10**9 + 1000),
        ("duration", np.timedelta64(7, "ms"), 7 * 10**6),
        ("timestamp", 1715761800.25, 1715761800_250_000_000),
        ("timestamp", datetime(2024, 5, 15, 8, 30, 0, 1, timezone.utc), 1715761800_000_001_000),
        ("timestamp", datetime.fromtimestamp(1715761800), 1715761800 * 10**9),
        ("timestamp", np.datetime64(1715761800_000_000_001, "ns"), 1715761800_000_000_001),
    ],
)
def test_times_are_exact(rec, sink, kind, value, time):
    rec.set_time("mine", **{kind: value})
    rec.log("/t", {})
    rec.flush()
    assert sink.messages[0].timelines == [tr.TimelineValue("mine", kind, time)]


def test_each_thread_has_its_own_timelines(rec, path):
    def count(start):
        for n in range(start, start + 2000):
            rec.set_time("n", sequence=n)
            rec.log("/t", {"value": n})

    threads = [threading.Thread(target=count, args=(2000 * i,)) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    rec.close()
    assert row(path, 'SELECT count(DISTINCT value) FROM "/t" WHERE n = value') == [8000]


def test_a_batch_of_messages_on_timelines_of_each_kind(rec, sink):
    rec.set_time("ignored", sequence=1)
    rec.channel("/t").send_columns(
        ({"n": n} for n in range(2)),
        timelines={"lap": np.array([1, 2], "m8[s]"), "gps": np.array([3, 4], "M8[ms]")},
    )
    rec.flush()
    assert sink.values() == [{"n": 0}, {"n": 1}]
    assert sink.messages[1].timelines == [
        tr.TimelineValue("lap", "duration", 2 * 10**9),
        tr.TimelineValue("gps", "timestamp", 4 * 10**6),
    ]


def test_columns_of_any_layout(rec, path):
    table = np.arange(6.0).reshape(3, 2)
    columns = {
        "strided": table[:, 1],
        "swapped": np.arange(3, dtype=">i4"),
        "half": np.arange(3, dtype=np.float16),
        "flag": [True, False, True],
        "columnwise": np.asfortranarray(table),
        "names": [["a", "b"]] * 3,
    }
    rec.send_columns("/t", columns)
    rec.send_columns("/t", {"strided": np.empty(0)}, time_ns=[])
    rec.close()
    last = cat(path)[-1]["message"]
    assert list(last.values()) == [5, 2, 2, True, [4, 5], ["a", "b"]]


def test_a_batch_larger_than_the_ring_is_not_dropped(path):
    with tr.Recording("test", ring_bytes=4096, when_full="drop") as rec:
        rec.save(path)
        rec.send_columns("/t", {"n": np.arange(20_000)})
    assert row(path, 'SELECT count(DISTINCT n) FROM "/t"') == [20_000]


def test_update_names_the_fields_of_a_typed_message(rec, path):
    position = rec.channel("/gps")
    position.log(tr.GpsFix(48, 11, 520))
    position.update(tr.GpsFix(0, 0, 600), ["altitude"])
    rec.close()
    latest = get(path, "/gps")
    assert (latest["latitude"], latest["altitude"]) == (48, 600)


def test_static_rows_of_different_keys_stand_side_by_side(rec, path):
    for x, child in enumerate(["arm", "wheel", "arm"]):
        rec.log("/mounts", tr.Transform3D("base", child, (x, 0, 0)), static=True)
    rec.close()
    assert sql(path, 'SELECT child_frame_id AS child, translation.x FROM "/mounts" ORDER BY 1') == [
        {"child": "arm", "x": 2},
        {"child": "wheel", "x": 1},
    ]


def test_plain_bytes_are_no_cause_for_a_warning(rec, path):
    rec.log("/blob", b"abc")
    rec.close()
    assert sql(path, 'SELECT decode(_raw) AS text FROM "/blob"') == [{"text": "abc"}]
