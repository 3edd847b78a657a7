"""Each mistake gets one clear line and the right exit status, and damage costs only itself."""

import random
import struct

import pyarrow
import pytest
from mcap.writer import CompressionType

from command import cat, info, run, succeed
from recordings import chunk_indexes, counting, damage_chunk, numbers, record

READERS = [["info"], ["cat"], ["get", "--topic", "/n"], ["query", 'FROM "/n"']]


@pytest.fixture
def path(tmp_path):
    return counting(tmp_path / "run.mcap", range(20))


def read_with(reader, source):
    return run(reader[0], source, *reader[1:])


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "the file is empty"),
        (b"time,volts\n1,24.1\n", "not an MCAP file"),
        (b"#ROSBAG V1.2\n", "ROS 1 bags of version 2.0"),
        (b"\x89MCAP0\n\x01", "line-ending conversion"),
    ],
)
def test_a_file_that_is_no_recording(tmp_path, reader, content, cause):
    source = tmp_path / "odd.mcap"
    if content is not None:
        source.write_bytes(content)
    outcome = read_with(reader, source)
    assert cause in outcome.one_line(1)
    assert str(source) in outcome.err
    assert outcome.out == ""


@pytest.mark.parametrize("name", ["no folder/missing.mcap", "notes.txt"])
def test_view_refuses_them_too(tmp_path, name):
    (tmp_path / "notes.txt").write_text("not a recording")
    assert name in run("view", tmp_path / name, "--no-open", "--port", 0).one_line(1)


def test_a_folder_or_glob_with_no_recording(tmp_path):
    assert "no recording is in" in run("info", tmp_path).one_line(1)
    assert "no file matches" in run("info", tmp_path / "*.mcap").one_line(1)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["cut", "cut and zero-filled"])
def test_a_cut_file_opens_and_is_called_unfinished(path, reader, tail):
    third = chunk_indexes(path)[2]
    path.write_bytes(path.read_bytes()[: third.chunk_start_offset + 60] + tail)
    assert "unfinished" in read_with(reader, path).one_line(0)
    assert numbers(run("cat", path).objects) == list(range(third.message_start_time))


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("compression", list(CompressionType))
def test_a_damaged_chunk_costs_only_itself(tmp_path, compression, finished):
    path = counting(tmp_path / "run.mcap", range(20), compression=compression)
    second = chunk_indexes(path)[1]
    damage_chunk(path, second)
    if not finished:
        path.write_bytes(path.read_bytes()[:-40])
    outcome = run("cat", path)
    assert outcome.status == 3
    assert f"skipped the chunk at byte {second.chunk_start_offset}" in outcome.err
    lost = range(second.message_start_time, second.message_end_time + 1)
    assert numbers(outcome.objects) == [n for n in range(20) if n not in lost]


def test_the_crc_of_unchunked_data_is_checked(tmp_path):
    path = counting(tmp_path / "run.mcap", range(20), use_chunking=False)
    path.write_bytes(path.read_bytes().replace(b'{"n": 7}', b'{"n": 8}'))
    assert "fails its CRC check" in run("cat", path).one_line(3)


def test_the_crc_of_an_attachment_is_checked_when_it_is_read(path):
    with record(path, use_statistics=False) as recorder:
        recorder.writer.add_attachment(0, 0, "map.pgm", "", b"pixels")
    path.write_bytes(path.read_bytes().replace(b"pixels", b"pixies"))
    assert "'map.pgm' fails its CRC check" in run("info", path).one_line(3)


def test_a_wrong_summary_is_ignored(path):
    content = bytearray(path.read_bytes())
    (summary_start,) = struct.unpack("<Q", content[-28:-20])
    content[summary_start + 100] ^= 1
    path.write_bytes(content)
    assert numbers(cat(path)) == list(range(20))


@pytest.mark.parametrize("checked", [True, False], ids=["with a CRC", "without"])
def test_damage_to_a_summary_s_framing_loses_nothing(path, checked):
    content = bytearray(path.read_bytes())
    (summary_start,) = struct.unpack("<Q", content[-28:-20])
    content[summary_start + 5] = 0xFF
    if not checked:
        content[-12:-8] = bytes(4)
    path.write_bytes(content)
    assert numbers(cat(path)) == list(range(20))
    assert info(path)["sources"][0]["state"] == "finished"


def test_a_wrong_length_is_damage_and_not_an_unfinished_file(tmp_path):
    path = counting(tmp_path / "run.mcap", range(20), use_statistics=False)
    content = bytearray(path.read_bytes())
    content[chunk_indexes(path)[1].chunk_start_offset + 3] = 0x10
    path.write_bytes(content)
    assert "runs past the file's footer" in run("cat", path).one_line(3)


def test_a_cut_zstd_file_gives_what_it_holds(tmp_path):
    whole = counting(tmp_path / "run.mcap", range(20_000)).read_bytes()
    packed = pyarrow.compress(whole, "zstd", asbytes=True)
    (tmp_path / "cut.mcap.zstd").write_bytes(packed[: len(packed) // 2])
    outcome = run("cat", tmp_path / "cut.mcap.zstd")
    assert "unfinished" in outcome.one_line(0)
    assert 1000 < len(outcome.objects) < 20_000
    assert numbers(outcome.objects) == list(range(len(outcome.objects)))


def test_one_bad_file_does_not_stop_its_folder(path):
    (path.parent / "other.mcap").write_text("garbage")
    outcome = run("cat", path.parent)
    assert "other.mcap: skipped: not an MCAP file" in outcome.one_line(3)
    assert len(outcome.objects) == 20


@pytest.mark.parametrize("name", ["sdk-a.mcap", "none.mcap", "unchunked.mcap"])
def test_random_damage_never_crashes(samples, tmp_path, name):
    chance = random.Random(name)
    whole = (samples / name).read_bytes()
    for _ in range(25):
        content = bytearray(whole)
        for _ in range(chance.choice([1, 5, 50])):
            content[chance.randrange(len(content))] = chance.choice([0, 1, 127, 255])
        (tmp_path / name).write_bytes(content)
        outcome = run("cat", tmp_path / name)
        assert outcome.status in (0, 1, 3), outcome.err
        assert all("topic" in line for line in outcome.objects)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SELEC 1", 'syntax error at or near "SELEC"'),
        ("SELECT * FROM /n", "double quotes"),
        ('SELECT volts FROM "/n"', '"volts" not found'),
        ("SELECT sum('a', 1, 2)", "No function matches"),
        ("SELECT ('x' || n)::INT FROM \"/n\"", "Could not convert"),
        ("  ", "the query is empty"),
    ],
)
def test_wrong_sql(path, text, cause):
    assert cause in run("query", path, text).one_line(1)


@pytest.mark.parametrize(
    "reader", [["cat", "-t", "imu"], ["get", "-t", "imu"], ["query", "FROM imu"]]
)
def test_an_unknown_topic_lists_the_nearest(path, reader):
    with record(path) as recorder:
        for topic in ["/camera/image", "/gps", "/imu/data", "/imu/mag", "/battery/state"]:
            recorder.channel(topic)
    assert read_with(reader, path).one_line(1) == (
        'tailrace: no topic is named "imu"; the nearest are "/imu/mag", "/imu/data", "/gps"\n'
    )


def test_an_unknown_timeline_lists_the_nearest(path):
    assert '"log_time"' in run("get", path, "-t", "/n", "--timeline", "logtime").one_line(1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a command"),
        (["veiw", "a"], "'veiw' is not a command"),
        (["info"], "SOURCE is required"),
        (["query", "a"], "then the SQL"),
        (["query", "a", "b", "--format", "xml"], "xml"),
        (["query", "a", "b", "--format", "parquet"], "-o FILE"),
        (["query", "a", "b", "--label", "robot"], "KEY=VALUE"),
        (["cat", "a", "--until", "never"], "--follow"),
        (["get", "a", "-t", "b", "--at", "noon"], "'noon' is not a time"),
        (["merge", "a"], "--output is required"),
        (["merge", "a", "-o", "b", "--start", "noon"], "'noon' is not a time"),
        (["merge", "a", "-o", "b", "--start", "2s", "--end", "1s"], "--start is after --end"),
        (["merge", "a", "-o", "b", "--compression", "gzip"], "gzip"),
        (["view", "a", "--memory-limit", "1MiB"], "at least 64MiB"),
        (["view", "a", "--port", "70000"], "--port"),
    ],
)
def test_a_wrong_call(arguments, cause):
    assert cause in run(*arguments).one_line(2)


@pytest.mark.parametrize(
    "name", ["demo", "view", "info", "cat", "get", "query", "merge", "recover", "metrics"]
)
def test_each_command_has_help(name):
    assert name in succeed("--help").out
    assert f"tailrace {name} [OPTIONS]" in succeed(name, "--help").out


def test_names_from_a_file_cannot_steer_the_terminal(path):
    with record(path) as recorder:
        recorder.log(recorder.channel("/a\x1b[2J", "\x1b]0;x"), 0, b"")
        recorder.log(recorder.channel("/b"), 0, {"\x1b[1m": "\x1b[2J"})
    for outcome in [run("info", path), run("cat", path), run("query", path, 'FROM "/b"')]:
        assert outcome.status == 0
        assert "\x1b" not in outcome.out + outcome.err
