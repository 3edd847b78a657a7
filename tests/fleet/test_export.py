"""What `export` writes: its layout, columns and types, and what it refuses."""

import re
import subprocess
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from command import ROOT, measured, row, run, sql
from lakes import DAY, column, contents, export, files, table
from recordings import counting, record
from script import scripted


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def source(tmp_path):
    return counting(tmp_path / "run.mcap", range(20))


def write_json(path, *messages, topic="/n"):
    with record(path) as recorder:
        channel = recorder.channel(topic)
        for time, message in enumerate(messages):
            recorder.log(channel, time, message)
    return path


def in_duckdb(lake, folder):
    return f"read_parquet('{lake}/{folder}/*/*/*.parquet', union_by_name = true)"


def test_files_go_by_topic_robot_and_day_in_utc(tmp_path, lake):
    with scripted(tmp_path / "a.mcap", recording="r1") as script:
        for time in [0, DAY - 1, DAY + 3723 * 10**9]:
            script.log("/imu/raw", time, {"n": time})
    with scripted(tmp_path / "b.mcap", recording="r2") as script:
        script.log("/mode", 5, {"n": 5})
    assert export(lake, tmp_path, robot=None).startswith("exported 4 messages in 3 files of ")
    (tmp_path / "old.csv").write_text("time,n\n1969-12-31T23:59:59.5Z,1\n")
    export(lake, tmp_path / "old.csv")
    assert [str(name).rsplit("-", 1)[0] for name in files(lake)] == [
        "topic=%2Fimu%2Fraw/robot=r1/day=1970-01-01/000000",
        "topic=%2Fimu%2Fraw/robot=r1/day=1970-01-02/010203",
        "topic=%2Fmode/robot=r2/day=1970-01-01/000000",
        "topic=%2Fold/robot=r7/day=1969-12-31/235959",
    ]
    assert column(lake, "/imu/raw", "log_time") == [0, DAY - 1, DAY + 3723 * 10**9]


def test_rows_equal_those_of_sql_over_the_recording(samples, lake):
    source = samples / "sdk-a.mcap"
    export(lake, source, robot=None)
    names = [column["column_name"] for column in sql(source, 'DESCRIBE "/depth"')]
    assert len(names) > 5
    chosen = f"SELECT {', '.join(names)}, _sequence FROM {{}} ORDER BY ALL"
    expected = sql(source, chosen.format('"/depth"'))
    assert len(expected) > 1
    assert sql(source, chosen.format(in_duckdb(lake, "topic=%2Fdepth"))) == expected


def test_unsigned_numbers_keep_their_values_in_signed_types(tmp_path, lake):
    schema = ("p/Limits", "ros1msg", "uint8 a\nuint16 b\nuint32 c\nuint64 d\nuint16[1] e")
    with record(tmp_path / "run.mcap") as recorder:
        recorder.log(recorder.channel("/n", "ros1", schema), 1, b"\xff" * 17)
    export(lake, tmp_path / "run.mcap")
    found = table(lake, "/n").select(list("abcde"))
    assert list(found.to_pylist()[0].values()) == [255, 65535, 2**32 - 1, 2**64 - 1, [65535]]
    assert found.schema.types[:4] == [pa.int16(), pa.int32(), pa.int64(), pa.decimal128(20, 0)]


def test_static_rows_have_no_time_and_are_all_kept(tmp_path, lake):
    with scripted(tmp_path / "run.mcap") as script:
        script.log("/map", 7, {"n": 1}, static=True)
        script.log("/map", 9, {"n": 2}, static=True)
    export(lake, tmp_path / "run.mcap")
    assert column(lake, "/map") == [1, 2]
    assert column(lake, "/map", "log_time") == [None, None]
    assert column(lake, "/map", "_static_since") == [7, 9]


def test_what_cannot_be_decoded_keeps_its_bytes(tmp_path, lake):
    with record(tmp_path / "run.mcap") as recorder:
        numbers = recorder.channel("/n")
        recorder.log(numbers, 1, {"n": 1})
        recorder.log(numbers, 2, b"{broken")
        recorder.log(recorder.channel("/secret", "rot13"), 3, b"uryyb")
    assert run("export", tmp_path / "run.mcap", "-o", lake).status == 3
    assert column(lake) == [1, None]
    assert column(lake, "/n", "_raw") == [b"{broken", None]
    assert column(lake, "/secret", "_raw") == [b"uryyb"]
    assert "rot13" in column(lake, "/secret", "_error")[0]


@pytest.mark.parametrize("text", ["../../up", "a'; --\"", "x=1/y%2F*", "grüße ☃", "a\nb", ".."])
def test_names_stay_text(tmp_path, lake, text):
    source = write_json(tmp_path / "run.mcap", {"n": 1}, topic=text)
    export(lake, source, robot=text)
    assert [len(name.parts) for name in files(lake)] == [4]
    assert column(lake, text, "robot") == [text]
    assert row(source, f"SELECT topic, robot FROM {in_duckdb(lake, '*')}") == [text, text]


def test_long_topics_get_folders_of_their_own(tmp_path, lake):
    for end in "ab":
        export(lake, write_json(tmp_path / "run.mcap", {"n": 1}, topic="/é" * 200 + end))
    assert len({name.parts[0] for name in files(lake)}) == 2


@pytest.mark.parametrize(("robot", "error"), [("r" * 300, "too long"), ("NULL", "takes for null")])
def test_a_robot_that_no_folder_can_name_is_refused(source, lake, robot, error):
    assert error in run("export", source, "--label", f"robot={robot}", "-o", lake).one_line(1)


def test_a_field_gives_way_to_a_partition_key(tmp_path, lake):
    source = write_json(tmp_path / "run.mcap", {"Day": 3, "robot": "own"})
    outcome = run("export", source, "--label", "robot=r7", "--label", "site=yard", "-o", lake)
    assert "/n: Day is exported as Day_1" in outcome.err
    found = table(lake, "/n").select(["Day_1", "robot_1", "robot", "site"]).to_pylist()
    assert found == [{"Day_1": 3, "robot_1": "own", "robot": "r7", "site": "yard"}]


def test_a_recording_with_no_robot_has_a_null_one(source, lake):
    assert "--label robot=" in run("export", source, "-o", lake).one_line(0)
    assert set(column(lake, "/n", "robot")) == {None}


def test_a_new_field_leaves_the_old_files_alone(tmp_path, lake):
    export(lake, write_json(tmp_path / "a.mcap", {"n": 1, "at": {"x": 1}}))
    before = contents(lake / "topic=%2Fn")
    export(lake, write_json(tmp_path / "b.mcap", {"m": 5, "at": {"y": 2}}))
    assert before.items() < contents(lake / "topic=%2Fn").items()
    text = f'SELECT n, m, "at".x, "at".y FROM {in_duckdb(lake, "*")} ORDER BY n'
    assert [list(found.values()) for found in sql(tmp_path / "a.mcap", text)] == [
        [1, None, 1, None],
        [None, 5, None, 2],
    ]


def test_a_wider_type_rewrites_the_old_files(tmp_path):
    lake = tmp_path / "lake [1]"
    export(lake, write_json(tmp_path / "a.mcap", {"other": 0}), robot="r0")
    export(lake, write_json(tmp_path / "b.mcap", {"n": 1, "at": None, "v": [1]}), robot="r1")
    wider = write_json(tmp_path / "c.mcap", {"n": 2.5, "at": {"x": 1}, "v": [0.5]})
    assert "rewritten" in run("export", wider, "--label", "robot=r2", "-o", lake).one_line(0)
    assert {pq.read_schema(lake / name).field("n").type for name in files(lake)} == {pa.float64()}
    assert table(lake, "/n").select(["other", "n", "at", "v"]).to_pylist() == [
        {"other": 0, "n": None, "at": None, "v": None},
        {"other": None, "n": 1.0, "at": None, "v": [1.0]},
        {"other": None, "n": 2.5, "at": {"x": 1}, "v": [0.5]},
    ]


@pytest.mark.parametrize(
    ("name", "sibling"), [("lake[1]", "lake1"), ("l*k?", "lake"), ("a\\b[1]", "a/b1")]
)
def test_a_folder_s_name_is_no_pattern(tmp_path, name, sibling):
    for number, folder in enumerate([name, sibling]):
        export(tmp_path / folder, write_json(tmp_path / "a.mcap", {"n": number}))
    # Its file gets the same name as the other's, as in a copy that was changed since.
    (own,), (other,) = files(tmp_path / name), files(tmp_path / sibling)
    (tmp_path / sibling / other).rename(tmp_path / sibling / own)
    export(tmp_path / name, write_json(tmp_path / "b.mcap", {"n": 2.5}))
    assert column(tmp_path / name) == [0, 2.5]


def test_topics_with_like_names_get_tables_of_their_own(tmp_path, lake):
    for topic in ["/imu/raw", "/IMU_raw/", "/☃"]:
        export(lake, write_json(tmp_path / "run.mcap", {"n": 1}, topic=topic))
    names = re.findall(r"'tailrace', '(\w+)'", (lake / "trino-partitions.sql").read_text())
    assert sorted(names) == ["imu_raw", "imu_raw_1", "topic"]


def test_the_place_for_trino_is_remembered(source, lake):
    export(lake, source, "--trino-location", "s3://fleet/lake", "--trino-schema", "yard")
    export(lake, source, robot="r8")
    definitions = (lake / "trino-tables.sql").read_text()
    assert 'CREATE TABLE IF NOT EXISTS "yard"."n"' in definitions
    assert "'s3://fleet/lake/topic=%2Fn'" in definitions


def test_wrong_outputs_and_topics_are_refused(source, lake):
    assert "is not a folder" in run("export", source, "-o", source).one_line(1)
    assert "on this machine" in run("export", source, "-o", "s3://fleet").one_line(1)
    assert '"/n"' in run("export", source, "--topic", "/m", "-o", lake).one_line(1)
    assert not lake.exists()


def test_namesake_folders_are_refused(tmp_path, lake):
    for robot in "ab":
        (tmp_path / robot / "logs").mkdir(parents=True)
        counting(tmp_path / robot / "logs/run.mcap", range(3))
    outcome = run("export", tmp_path / "a/logs", tmp_path / "b/logs", "-o", lake)
    assert "one at a time" in outcome.one_line(1)


@pytest.mark.parametrize(
    ("name", "text", "error"),
    [
        ("tables.json", None, "name another folder"),
        ("tables.json", '{"version": 2}', "a later Tailrace"),
        ("recordings/*/*.json", '{"version": 1, "exported": [["x"]]}', "is damaged"),
        ("recordings/*/*.json", "", "is damaged"),
    ],
)
def test_state_that_cannot_be_read_stops_it(source, lake, name, text, error):
    export(lake, source)
    (state,) = (lake / "_tailrace").glob(name)
    state.unlink() if text is None else state.write_text(text)
    before = contents(lake)
    assert error in run("export", source, "--label", "robot=r7", "-o", lake).one_line(1)
    assert contents(lake) == before


def test_memory_does_not_follow_the_data(tmp_path, lake):
    size, count, limit = 100_000, 8000, 256 << 20
    with record(tmp_path / "run.mcap") as recorder:
        schema = ("p/Large", "ros1msg", f"uint32 n\nuint8[{size - 4}] pad")
        channels = [recorder.channel(f"/{n}", "ros1", schema) for n in range(4)]
        for n in range(count):
            recorder.log(channels[n % 4], n, n.to_bytes(size, "little"))
    arguments = ["export", tmp_path / "run.mcap", "--memory-limit", limit, "-o", lake]
    done = subprocess.run(measured(*arguments), capture_output=True, check=True)
    assert int(done.stderr.split()[-1]) * 1024 < limit < size * count / 2
    numbers = [pq.read_table(lake / name, columns=["n"])["n"] for name in files(lake)]
    assert sorted(n for part in numbers for n in part.to_pylist()) == list(range(count))


def assert_holds_every_message(source, lake):
    export(lake, source)
    topics = Counter(line["topic"] for line in run("cat", source).objects)
    assert topics
    assert {topic: table(lake, topic).num_rows for topic in topics} == topics


@pytest.mark.parametrize("source", sorted((ROOT / "tests/formats/rerun").glob("0.[24][37]*.rrd")))
def test_rerun_files(source, lake):
    assert_holds_every_message(source, lake)
