"""Opening sources, and asking about them."""

import json
import queue
import threading
from datetime import datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest
from mcap.writer import Writer

import tailrace as tr
from command import TIMEOUT, get
from python_reading import log_numbers, numbers_in
from recordings import Recorder, chunk_indexes, counting, damage_chunk, record
from tailrace._arrow import to_value

pytestmark = pytest.mark.filterwarnings("error")

NOW_NS = 1_700_000_000_123_456_789


def test_sql_on_a_file_of_the_mcap_package_gives_a_table_that_outlives_the_database(path):
    with tr.open(counting(path, range(100)), labels={"robot": "r7"}) as db:
        table = db.sql('SELECT log_time, robot, n FROM "/n" WHERE n >= 98 ORDER BY n')
        assert db.sql('SELECT n FROM "/n" WHERE n < 0').to_pydict() == {"n": []}
    assert isinstance(table, pa.Table)
    assert table["log_time"].type == pa.timestamp("ns")
    assert table["log_time"].cast("int64").to_pylist() == [98, 99]
    assert table.drop_columns("log_time").to_pydict() == {"robot": ["r7"] * 2, "n": [98, 99]}


def test_sources_are_paths_or_lists_of_them(tmp_path):
    a, b, c = (counting(tmp_path / f"{n}.mcap", [n]) for n in range(3))
    for sources in [(a, str(b), bytes(c)), ([a, b], c), (iter([a, b, c]),), (tmp_path,)]:
        with tr.open(*sources) as db:
            assert numbers_in(db) == [0, 1, 2]
    with tr.open([]) as db:
        assert db.recordings() == []


def test_latest_at_gives_what_the_command_does(rec, path):
    rec.log("/pose", {"at": {"x": 1.5}, "tags": ["a"], "ok": True}, time_ns=NOW_NS)
    rec.log("/image", tr.EncodedImage(b"\xff\xd8\xff"), static=True)
    rec.close()
    with tr.open(path) as db:
        assert db.latest_at("/pose") == get(path, "/pose")
        assert db.latest_at("/pose").time_ns == NOW_NS
        assert db.latest_at("/pose", at=NOW_NS - 1) is None
        image = db.latest_at("/image", at=0)
        assert (image["data"], image.time_ns) == (b"\xff\xd8\xff", None)


def test_a_timestamp_in_a_value_keeps_its_nanoseconds():
    stamp = pa.timestamp("ns")
    rows = [None, {"at": NOW_NS, "all": [1, None]}]
    array = pa.array(rows, pa.struct({"at": stamp, "all": pa.list_(stamp)}))
    assert to_value(array[1:].__arrow_c_array__()) == rows[1]


@pytest.mark.parametrize(
    ("timeline", "at"),
    [
        ("log_time", 2 * 10**9),
        ("log_time", 2.5),
        ("log_time", datetime(1970, 1, 1, 0, 0, 2, tzinfo=timezone.utc)),
        ("log_time", np.datetime64(3 * 10**9 - 1, "ns")),
        ("frame", 20),
        ("frame", np.int32(29)),
        ("lap", 1.0),
        ("lap", timedelta(seconds=1.2)),
        ("lap", np.timedelta64(1499, "ms")),
        ("gps", 102.0),
        ("gps", np.int64(102 * 10**9)),
    ],
)
def test_times_are_taken_as_they_were_logged(db, live, timeline, at):
    for n in range(5):
        live.set_time("frame", sequence=10 * n)
        live.set_time("lap", duration=n / 2)
        live.set_time("gps", timestamp=100 + n)
        live.log("/n", {"n": n}, time_ns=n * 10**9)
    live.flush()
    (store,) = db.stores()
    for source in (db, store):
        assert source.latest_at("/n", timeline=timeline, at=at) == {"n": 2}
        assert source.range("/n", timeline=timeline, end=at)["n"].to_pylist() == [0, 1, 2]
    assert sum(db.histogram(timeline=timeline, end=at).counts) == 3
    assert db.drop(timeline=timeline, end=at) == 3


def test_a_range_has_the_chosen_fields_and_notes_its_clears(db, live):
    for n in range(5):
        live.log("/t", {"a": n, "b": -n}, time_ns=10 * n)
    live.clear("/t", time_ns=25)
    live.flush()
    table = db.range("/t", start=10, end=30, fields="b")
    assert table.column_names == ["log_time", "b"]
    assert table["b"].to_pylist() == [-1, -2, -3]
    assert json.loads(table.schema.metadata[b"tailrace.clears"]) == [25]
    assert db.latest_at("/t", at=29) is None


def test_the_state_has_the_last_of_each_key(db, live):
    for time_ns, (child, x) in enumerate([("arm", 1), ("base", 2), ("arm", 3)]):
        live.log("/tf", tr.Transform3D("map", child, (x, 0, 0)), time_ns=time_ns)
    live.flush()

    def state(**options):
        found = db.state_at("/tf", **options)
        return [(each.key, each.value["translation"]["x"], each.time_ns) for each in found]

    assert state() == [("arm", 3, 2), ("base", 2, 1)]
    assert state(at=1) == [("arm", 1, 0), ("base", 2, 1)]


def test_recordings_are_kept_apart_and_summarised(db, live):
    log_numbers(live, range(4), "/arm/joint")
    live.log("/arm", {"joints": 1}, static=True)
    live.flush()
    with tr.Recording("other", id="r2", labels={"site": "quay"}) as other:
        other.add_sink(db.sink(), topics="/arm/*")
        log_numbers(other, [7], "/arm/joint")
        log_numbers(other, [8], "/left_out")
    with pytest.raises(ValueError, match=r"several recordings.*r1, r2"):
        db.latest_at("/arm/joint")
    assert db.latest_at("/arm/joint", recording="r2") == {"n": 7}
    first, second = db.recordings()
    assert second.info == tr.RecordingInfo("r2", "other", {"site": "quay"})
    assert list(second.topics) == ["/arm/joint"]
    assert first.timelines["log_time"] == tr.TimelineBounds("log_time", "timestamp", 0, 3)
    assert first.topics["/arm/joint"].channels[0].encoding == "json"
    assert (first.subtree("/arm").temporal_rows, first.subtree("/arm").static_rows) == (4, 1)
    assert first.subtree("/ar").rows == 0
    assert [store.id for store in db.stores()] == [first.store_id, second.store_id]
    assert db.histogram(recording="r1", buckets=2) == tr.Histogram(0, 2, [2, 2], is_exact=True)


def test_a_drop_changes_the_answers_and_not_the_file(path):
    content = counting(path, range(100)).read_bytes()
    with tr.open(path) as db:
        assert db.drop("/n", start=2, end=97) == 96
        assert numbers_in(db) == [0, 1, 98, 99]
        assert db.latest_at("/n", at=50) == {"n": 1}
        assert db.drop("/", recursive=True) == 4
        assert db.recordings()[0].topics == {}
        assert db.statistics().dropped_rows == 100
    assert path.read_bytes() == content


def follow(path):
    """A database, and a function that returns once the newest row of /n is the given one."""
    db = tr.open(path, follow=True)
    changes = queue.SimpleQueue()
    db.subscribe(lambda events: changes.put(None))

    def wait_for(n):
        while db.latest_at("/n") != {"n": n}:
            changes.get(timeout=TIMEOUT)

    return db, wait_for


def test_following_a_file_that_the_mcap_package_is_writing(path):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        recorder = Recorder(writer)
        channel = recorder.channel("/n")
        recorder.log(channel, 0, {"n": 0})
        writer.flush()
        db, wait_for = follow(path)
        with db:
            for n in range(1, 5):
                recorder.log(channel, n, {"n": n})
                writer.flush()
                wait_for(n)
            assert numbers_in(db) == list(range(5))


def test_following_a_folder_that_rotates(tmp_path):
    with tr.Recording("rover") as rec:
        rec.save(tmp_path, rotate_every=timedelta(microseconds=1))
        log_numbers(rec, [0])
        db, wait_for = follow(tmp_path)
        with db:
            for n in (2000, 4000, 6000):
                log_numbers(rec, [n])
                wait_for(n)
            assert numbers_in(db) == [0, 2000, 4000, 6000]
    assert len(list(tmp_path.iterdir())) > 1


def test_damage_is_warned_of_once_at_the_callers_line(path):
    damage_chunk(counting(path, range(100)), chunk_indexes(path)[1])
    with tr.open(path) as db:
        with pytest.warns(tr.SourceWarning, match="run.mcap") as caught:
            assert 0 < len(numbers_in(db)) < 100
        assert [warning.filename for warning in caught] == [numbers_in.__code__.co_filename]
        numbers_in(db)
        assert db.problems() == [str(caught[0].message)]


def test_a_message_that_cannot_be_decoded_keeps_its_bytes(path):
    with record(path) as recorder:
        recorder.log(recorder.channel("/odd", encoding="morse"), 1, b"...")
    with pytest.warns(tr.SourceWarning, match="/odd.*morse"), tr.open(path) as db:
        assert db.latest_at("/odd")["_raw"] == b"..."


def test_an_unfinished_file_is_listed_and_not_warned_of(rec, path):
    log_numbers(rec, [1])
    with tr.open(path) as db:
        assert numbers_in(db) == [1]
        assert "unfinished" in db.problems()[0]


def test_threads_query_while_rows_arrive(db, live):
    log_numbers(live, [0])
    answers = []
    readers = [
        threading.Thread(target=lambda: answers.extend(numbers_in(db) for _ in range(5)))
        for _ in range(3)
    ]
    for reader in readers:
        reader.start()
    for n in range(1, 200):
        log_numbers(live, [n])
    for reader in readers:
        reader.join()
    assert len(answers) == 15
    assert all(answer == list(range(len(answer))) for answer in answers)


@pytest.mark.parametrize(
    ("limit", "size"), [(3 << 20, 3 << 20), ("1GiB", 1 << 30), ("5 MB", 5 * 10**6)]
)
def test_the_forms_of_a_memory_limit(limit, size):
    assert tr.open(memory_limit=limit).statistics().memory.limit == size


def test_a_memory_limit_may_be_a_share():
    half, quarter = (tr.open(memory_limit=s).statistics().memory.limit for s in ("50%", "25%"))
    assert half // 2 == quarter


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda db: tr.open("/no/such.mcap"), FileNotFoundError, "such.mcap"),
        (lambda db: tr.open(7), TypeError, "a source must be a str or a Path, not int"),
        (lambda db: tr.open("a\0b"), ValueError, "null byte"),
        (lambda db: tr.open(memory_limit="lots"), ValueError, '"lots" is no memory limit'),
        (lambda db: tr.open(memory_limit=100), ValueError, "too small"),
        (lambda db: tr.open(memory_limit=0.5), TypeError, "memory_limit must be"),
        (lambda db: tr.open(labels={"a": 1}), TypeError, r"labels\['a'\] must be a str"),
        (lambda db: tr.open(hub=db), TypeError, "hub must be a tailrace.Hub"),
        (lambda db: db.sql("SELEC 1"), ValueError, "syntax error"),
        (lambda db: db.sql(None), TypeError, "text must be a str"),
        (lambda db: db.latest_at("n"), ValueError, 'no topic is named "n"'),
        (lambda db: db.latest_at(None), TypeError, "topic must be a str"),
        (lambda db: db.latest_at("/n", timeline="fram", at=1), ValueError, '"fram".*"frame"'),
        (lambda db: db.latest_at("/n", timeline="frame", at=1.5), TypeError, "at must be an int"),
        (lambda db: db.latest_at("/n", at=timedelta(1)), TypeError, "at must be seconds, a date"),
        (lambda db: db.latest_at("/n", at=float(NOW_NS)), ValueError, "in seconds"),
        (lambda db: db.latest_at("/n", recording="r9"), ValueError, 'recording is named "r9"'),
        (lambda db: db.range("/n", start=2, end=1), ValueError, "start is after the end"),
        (lambda db: db.range("/n", fields=["m"]), ValueError, 'no field is named "m"'),
        (lambda db: db.histogram(buckets=0), ValueError, "buckets"),
        (lambda db: db.drop(), ValueError, "say what to drop"),
        (lambda db: db.drop("", end=5), ValueError, "topic is empty"),
    ],
)
def test_a_wrong_call_names_its_fault(db, live, call, error, words):
    live.set_time("frame", sequence=1)
    log_numbers(live, [1])
    with pytest.raises(error, match=words):
        call(db)
    assert db.latest_at("/n") == {"n": 1}


def test_a_closed_database_refuses_all_but_another_close(db):
    rec = tr.Recording("late", on_error=lambda error: None)
    rec.add_sink(db.sink())
    db.close()
    db.close()
    for call in (
        lambda: db.sql("SELECT 1"),
        lambda: db.latest_at("/n"),
        lambda: db.subscribe(print),
        lambda: rec.add_sink(db.sink()),
        lambda: log_numbers(rec, [1]),
    ):
        with pytest.raises(ValueError, match="the database is closed"):
            call()


def test_what_a_text_log_leaves_open_is_settled_by_options(tmp_path):
    (path := tmp_path / "pack.csv").write_text("day;level\n01/02/2024 00:00;1.250\n")
    with pytest.raises(ValueError, match="date_order must be one of dmy, mdy"):
        tr.open(path, date_order="ymd")
    with pytest.raises(ValueError, match="msg_paths: no folder"):
        tr.open(path, msg_paths=tmp_path / "missing")
    for order, mark, month, level in [("dmy", "point", 2, 1.25), ("mdy", "comma", 1, 1250)]:
        with tr.open(path, time_column="day", date_order=order, decimal_mark=mark) as db:
            (topic,) = db.recordings()[0].topics
            rows = db.sql(f'SELECT month(log_time) AS month, level FROM "{topic}"').to_pylist()
        assert rows == [{"month": month, "level": level}]
