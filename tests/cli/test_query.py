"""`tailrace query`: its sources, its tables and its output formats."""

import csv
import json
import os
import pty
import select
import subprocess

import pyarrow
import pyarrow.parquet
import pytest
from mcap.writer import CompressionType, IndexType

from command import TIMEOUT, cat, command, row, run, sql, succeed
from recordings import chunk_indexes, counting, damage_chunk, numbers, record

SUM = 'SELECT count(*), sum(n) FROM "/n"'


@pytest.fixture
def path(tmp_path):
    with record(tmp_path / "run.mcap") as recorder:
        channel = recorder.channel("/odom")
        recorder.log(channel, 1, {"pose": {"at": {"x": -1.5}}, "tags": [1, 2], "note": 'a,"b"\nc'})
        recorder.log(channel, 2, {"pose": None, "tags": [], "note": "=1+1"})
    return tmp_path / "run.mcap"


@pytest.mark.parametrize(
    "options",
    [
        {"compression": CompressionType.ZSTD},
        {"compression": CompressionType.LZ4},
        {"use_chunking": False},
        {"index_types": IndexType.NONE},
        {"index_types": IndexType.CHUNK},
        {"repeat_channels": False},
        {"enable_crcs": False},
    ],
    ids=str,
)
def test_every_layout_of_file(tmp_path, options):
    assert row(counting(tmp_path / "run.mcap", range(5000), **options), SUM) == [5000, 12497500]


def test_standard_input_and_whole_file_zstd(tmp_path):
    content = counting(tmp_path / "run.mcap", range(100)).read_bytes()
    (tmp_path / "any name").write_bytes(pyarrow.compress(content, "zstd", asbytes=True))
    assert row(tmp_path / "any name", SUM) == [100, 4950]
    assert succeed("query", "-", SUM, "--format", "csv", input=content).out.endswith("100,4950\n")


def test_a_folder_of_split_files_is_one_recording_in_time_order(tmp_path):
    for part in range(12):
        counting(tmp_path / f"part_{(part * 5) % 12}.mcap", range(100 * part, 100 * part + 100))
    (tmp_path / "metadata.yaml").write_text("not: a recording")
    assert [r["n"] for r in sql(tmp_path, 'SELECT n FROM "/n"')] == list(range(1200))
    assert numbers(cat(tmp_path, tmp_path / "part_3.mcap")) == list(range(1200))
    assert row(tmp_path, 'SELECT DISTINCT recording FROM "/n"') == [tmp_path.name]
    assert row(tmp_path / "part_1*.mcap", SUM)[0] == 3 * 100


def test_each_folder_is_a_recording_and_labels_are_columns(tmp_path):
    for robot in ("r1", "r2"):
        (tmp_path / robot).mkdir()
        counting(tmp_path / robot / "run.mcap", range(3))
    text = 'SELECT recording, site, count(*) AS rows FROM "/n" GROUP BY ALL ORDER BY 1'
    assert sql(tmp_path / "r*", text, "--label", "site=north") == [
        {"recording": "r1", "site": "north", "rows": 3},
        {"recording": "r2", "site": "north", "rows": 3},
    ]


def test_a_topic_is_a_table_under_its_exact_name(path):
    topics = ["/imu", "/IMU", "scan.json", 'it\'s "x"; --', "sqlite_master", "天気"]
    with record(path) as recorder:
        for n, topic in enumerate(topics):
            recorder.log(recorder.channel(topic), 0, {"n": n})
        recorder.channel("/silent")
    names = ['"' + topic.replace('"', '""') + '"' for topic in topics]
    assert row(path, "SELECT " + ", ".join(f"(SELECT n FROM {name})" for name in names)) == list(
        range(6)
    )
    assert row(path, 'SELECT count(*) FROM "/silent"') == [0]
    assert {"name": "scan.json"} in sql(path, "SHOW TABLES")


def test_chunks_outside_the_time_bounds_are_not_read(tmp_path):
    with record(tmp_path / "run.mcap", chunk_size=1) as recorder:
        channel = recorder.channel(
            "/n", "cdr", ("p/msg/N", "ros2msg", "uint8 n\nuint8[1100000] pad")
        )
        for n in range(4):
            recorder.log(channel, n * 10**9, b"\0\1\0\0" + bytes([n]) + bytes(1_100_000))
    path = tmp_path / "run.mcap"
    damage_chunk(path, chunk_indexes(path)[0])
    assert row(path, SUM + " WHERE log_time >= '1970-01-01 00:00:01'") == [3, 6]
    assert run("query", path, SUM).status == 3


def test_table(path):
    assert succeed("query", path, 'SELECT pose, note FROM "/odom"').out == (
        'pose.at.x  note\n---------  --------\n     -1.5  a,"b"\\nc\n     NULL  =1+1\n'
    )


def test_csv_is_flat_and_no_cell_is_a_formula(path, tmp_path):
    text = 'SELECT * EXCLUDE (publish_time, recording) FROM "/odom"'
    succeed("query", path, text, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["log_time", "pose.at.x", "tags", "note"],
            ["1970-01-01T00:00:00.000000001Z", "-1.5", "[1,2]", 'a,"b"\nc'],
            ["1970-01-01T00:00:00.000000002Z", "", "[]", "'=1+1"],
        ]
    assert succeed("query", path, text, "--format", "csv", "--raw-csv").out.endswith(",=1+1\n")


def test_json_holds_each_type_of_sql(path):
    values = {
        "170141183460469231731687303715884105727": 2**127 - 1,
        "1.50": 1.5,
        "'nan'::DOUBLE": "NaN",
        "DATE '2024-05-15'": "2024-05-15",
        "TIMESTAMPTZ '2024-05-15 10:30:00+02'": "2024-05-15T08:30:00Z",
        "INTERVAL 90 SECONDS": "PT1M30S",
        "MAP {'a': [1, NULL]}": {"a": [1, None]},
        "[1, 2]::INT[2]": [1, 2],
        "'b'::ENUM('a', 'b')": "b",
        "union_value(k := 7)": 7,
        "'\\xFF'::BLOB": "/w==",
        "'00000000-0000-0000-0000-000000000001'::UUID": "00000000-0000-0000-0000-000000000001",
        "NULL": None,
    }
    outcome = succeed(
        "query", path, "SELECT " + ", ".join(f"{v} AS v" for v in values), "--format", "json"
    )
    assert list(json.loads(outcome.out)[0].values()) == list(values.values())
    assert succeed("query", path, "SELECT 1 WHERE false", "--format", "json").out == "[]\n"


def test_parquet(path, tmp_path):
    succeed("query", path, 'FROM "/odom"; -- all of it', "-o", tmp_path / "it's.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "it's.parquet")
    assert table["log_time"].cast("int64").to_pylist() == [1, 2]
    assert table["pose"].to_pylist() == [{"at": {"x": -1.5}}, None]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failed_query_leaves_an_earlier_output_alone(path, tmp_path, name):
    (tmp_path / name).write_text("earlier")
    assert run("query", path, 'SELECT note::INT FROM "/odom"', "-o", tmp_path / name).status == 1
    assert (tmp_path / name).read_text() == "earlier"
    assert {file.name for file in tmp_path.iterdir()} == {name, "run.mcap"}


def test_output_errors(path):
    assert "one of the sources" in run("query", path, "SELECT 1", "-o", path).one_line(1)
    assert "No space left" in run("query", path, "SELECT 1", "-o", "/dev/full").one_line(1)


def test_an_error_late_in_a_streamed_result_is_reported(tmp_path):
    path = counting(tmp_path / "run.mcap", range(3))
    text = "SELECT if(range < 900000, range, error('too far')) FROM range(1000000)"
    assert "too far" in run("query", path, text, "--format", "csv").one_line(1)


def test_progress_shows_on_a_terminal_and_ctrl_c_ends_the_work(path):
    ours, theirs = pty.openpty()
    endless = 'SELECT sum(hash(range, (SELECT max(note) FROM "/odom"))) FROM range(1e15::BIGINT)'
    # On all cores, it can keep the very threads that would end it from running.
    arguments = command("query", path, "SET threads = 1; " + endless)
    with subprocess.Popen(arguments, stderr=theirs) as process:
        try:
            shown = b""
            while b"Querying" not in shown:
                assert select.select([ours], [], [], TIMEOUT)[0], shown
                shown += os.read(ours, 100)
            process.send_signal(2)
            process.wait(TIMEOUT)
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 130
