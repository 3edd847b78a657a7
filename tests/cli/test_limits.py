"""Past each limit of the readers the refusal names it, in little memory. Below them, all works."""

import bz2
import json
import random
import resource
import shutil
import sqlite3
import struct
import subprocess
import zlib

import lz4.frame
import pyarrow as pa
import pytest
import zstandard
from mcap.writer import CompressionType
from rosbags.rosbag1 import Writer as BagWriter

import tailrace as tr
from command import ROOT, TIMEOUT, command, run
from recordings import chunk_indexes, counting, numbers, record
from script import scripted
from server import serving
from wrecks import (
    CHUNK,
    CHUNK_INDEX,
    DATA_END,
    FOOTER,
    MESSAGE,
    METADATA_INDEX,
    first,
    frame,
    records_of,
    replace,
)

MIB = 1 << 20
GIB = 1 << 30


def little_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))


def few_descriptors():
    """The hard limit too, so that the program cannot raise it."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def refusal(path, status=3):
    outcome = run("cat", path, preexec_fn=little_memory)
    assert outcome.status == status, outcome.err
    return outcome


def framed(opcode, body):
    return struct.pack("<BQ", opcode, len(body)) + body


def zstd_zeros(size):
    """A frame that gives its size, of blocks that each repeat one byte 128 Ki times."""
    block = (128 << 10) << 3 | 2
    blocks = (block.to_bytes(3, "little") + b"\0") * (size // (128 << 10) - 1)
    last = (block | 1).to_bytes(3, "little") + b"\0"
    return b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", size) + blocks + last


def chunk(packed, size, name=b"zstd"):
    head = struct.pack(f"<QQQII{len(name)}sQ", 0, 0, size, 0, len(name), name, len(packed))
    return framed(CHUNK, head + packed)


def around(path, odd):
    """An unfinished file of the numbers up to 20, with these bytes after its first chunk."""
    content = counting(path, range(20)).read_bytes()
    records = records_of(content)
    second = [r for r in records if r.opcode == CHUNK][1].start
    path.write_bytes(content[:second] + odd + content[second : first(records, DATA_END).start])
    return path


def tiny_messages():
    content = framed(MESSAGE, struct.pack("<HIQQ", 1, 0, 0, 0)) * 3_000_000
    return chunk(zstandard.compress(content), len(content))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: struct.pack("<BQ", CHUNK, 3 * GIB), "above the limit of 2147483648"),
        (lambda: chunk(zstd_zeros(8 * GIB), 8 * GIB), "above the limit of 2147483648"),
        (lambda: chunk(zstd_zeros(GIB), GIB), "the limit of 512 MiB or 1024 times"),
        (lambda: chunk(zstd_zeros(500 * MIB), 500 * MIB), "the limit on this process's memory"),
        (lambda: chunk(zstd_zeros(GIB), MIB), "Destination buffer is too small"),
        (lambda: chunk(zstd_zeros(64 * MIB), 64 * MIB), "more records than the limit"),
        (tiny_messages, "more records than the limit"),
        (lambda: chunk(zstandard.compress(b"a"), 500 * MIB), "it holds 1 bytes"),
        (lambda: chunk(lz4.frame.compress(b"a"), 500 * MIB, b"lz4"), "it holds 1 bytes"),
    ],
    ids=[
        "record",
        "content",
        "expansion",
        "memory",
        "understated",
        "zeros",
        "tiny messages",
        "overstated zstd",
        "overstated lz4",
    ],
)
def test_an_mcap_chunk_past_a_limit_costs_only_itself(tmp_path, make, limit):
    outcome = refusal(around(tmp_path / "run.mcap", make()))
    assert limit in outcome.err
    assert numbers(outcome.objects) == list(range(20))


def test_an_index_that_understates_its_chunks_cannot_have_them_loaded_at_once(tmp_path):
    with record(path := tmp_path / "run.mcap", chunk_size=1) as recorder:
        channel = recorder.channel("/blank", "application/octet-stream")
        for n in range(12):
            recorder.log(channel, n, bytes(40 * MIB))
    content = path.read_bytes()
    records = list(frame(content, 8))
    for index in (r for r in records if r.opcode == CHUNK_INDEX):
        content = replace(content, index.end - 8, struct.pack("<Q", 1))
    crc = zlib.crc32(content[first(records, DATA_END).end : -12])
    path.write_bytes(replace(content, len(content) - 12, struct.pack("<I", crc)))
    outcome = run("query", path, 'SELECT max(log_time) FROM "/blank"', preexec_fn=little_memory)
    assert "above the limit of 67108864 bytes" in outcome.one_line(3)


def test_an_index_that_repeats_one_record_cannot_have_it_kept_each_time(tmp_path):
    with record(path := tmp_path / "run.mcap", use_summary_offsets=False) as recorder:
        recorder.writer.add_metadata("notes", {"text": "x" * MIB})
        recorder.log(recorder.channel("/n"), 0, {"n": 0})
    content = path.read_bytes()
    records = list(frame(content, 8))
    index, footer = first(records, METADATA_INDEX), first(records, FOOTER)
    repeats = content[index.start : index.end] * 1000
    path.write_bytes(
        content[: footer.start] + repeats + content[footer.start : -12] + bytes(4) + content[-8:]
    )
    outcome = run("cat", path, preexec_fn=little_memory)
    assert (outcome.status, numbers(outcome.objects)) == (0, [0]), outcome.err


def test_our_writer_stores_plain_what_readers_would_refuse_to_expand(tmp_path):
    with tr.Recording("rover") as rec:
        rec.save(path := tmp_path / "run.mcap")
        rec.channel("/blank", encoding="application/octet-stream").log(bytes(513 * MIB))
    assert [i.compression for i in chunk_indexes(path) if i.uncompressed_size > MIB] == [""]
    assert run("query", path, 'SELECT max(log_time) FROM "/blank"').status == 0
    path.unlink()


def test_a_search_for_sound_records_is_not_quadratic(tmp_path):
    """Each chunk is well-formed, fails to unpack, and holds the heads of all the later ones."""
    count, head = 100_000, len(chunk(b"", 0))
    layout = "<BQQQQII4sQ"
    sizes = (head * n for n in reversed(range(count)))
    nest = b"".join(
        struct.pack(layout, CHUNK, s + head - 9, 0, 0, 9, 0, 4, b"zstd", s) for s in sizes
    )
    outcome = refusal(around(tmp_path / "run.mcap", nest))
    assert "reached its limit of 64 passes over the file" in outcome.err


def test_thousands_of_gaps_stay_below_that_limit(tmp_path):
    content = counting(path := tmp_path / "run.mcap", range(6000), chunk_size=1).read_bytes()
    records = records_of(content)
    wreck = bytearray(content[: first(records, DATA_END).start])
    for broken in [r for r in records if r.opcode == CHUNK][1::2]:
        wreck[broken.start : broken.start + 50] = b"\xaa" * 50
    path.write_bytes(wreck)
    assert numbers(refusal(path).objects) == list(range(0, 6000, 2))


def test_a_message_that_was_compressed_alone(tmp_path):
    with record(path := tmp_path / "run.mcap") as recorder:
        channel = recorder.channel("/n", "cdr", ("p/msg/N", "ros2msg", "uint8 n"))
        recorder.log(channel, 0, zstd_zeros(GIB))
        recorder.log(channel, 1, b"\0\1\0\0\7")
    outcome = refusal(path)
    assert "the limit of 512 MiB or 1024 times" in outcome.err
    assert numbers(outcome.objects) == [7]


def test_a_file_that_was_compressed_whole(tmp_path):
    start = zstandard.compress(around(tmp_path / "run.mcap", b"").read_bytes())
    (path := tmp_path / "run.mcap.zstd").write_bytes(start + zstd_zeros(8 * GIB))
    outcome = refusal(path)
    assert "the limit of 512 MiB or 1024 times" in outcome.err
    assert numbers(outcome.objects) == list(range(20))


def test_a_compressed_log_that_is_cut_says_so_and_gives_no_part_of_a_line(tmp_path):
    chance = random.Random(1)
    values = [chance.randrange(10**8, 10**9) for _ in range(100_000)]
    text = "time,n\n" + "".join(f"{at}.5,{n}\n" for at, n in enumerate(values))
    packed = zstandard.compress(text.encode())
    (path := tmp_path / "log.csv.zstd").write_bytes(packed[: len(packed) // 2])
    outcome = run("cat", path, "--time-unit", "s")
    assert "cut short" in outcome.one_line(3)
    assert len(outcome.objects) > 30_000
    assert numbers(outcome.objects) == values[: len(outcome.objects)]


def test_a_compressed_file_that_is_cut_in_its_first_block(tmp_path):
    packed = zstandard.compress(counting(tmp_path / "run.mcap", range(20)).read_bytes())
    (path := tmp_path / "run.mcap.zstd").write_bytes(packed[:100])
    assert "cut short" in run("info", path).one_line(1)


def bag_record(data, **fields):
    pairs = [name.encode() + b"=" + value for name, value in fields.items()]
    header = b"".join(struct.pack("<I", len(pair)) + pair for pair in pairs)
    return struct.pack("<I", len(header)) + header + struct.pack("<I", len(data)) + data


def bag_chunk(content, size):
    return bag_record(
        bz2.compress(content), op=b"\5", compression=b"bz2", size=struct.pack("<I", size)
    )


@pytest.mark.parametrize(
    ("odd", "limit"),
    [
        (bag_chunk(b"", 3 * GIB), "above the limit of 2147483648"),
        (bag_chunk(b"", GIB), "the limit of 512 MiB or 1024 times"),
        (bag_chunk(b"", 500 * MIB), "the limit on this process's memory"),
        (bag_record(b"", op=b"\2")[:-4] + struct.pack("<I", 3 * GIB), "the limit of 2147483648"),
        (struct.pack("<I", 2 * MIB) + b"op", "above the limit of 1048576"),
        (bag_record(b"", op=b"\2", conn=struct.pack("<I", 70_000)), "past the limit of 65535"),
    ],
    ids=["content", "expansion", "memory", "record", "header", "connection"],
)
def test_a_ros1_bag(tmp_path, odd, limit):
    writer = BagWriter(path := tmp_path / "run.bag")
    writer.open()
    writer.abort()
    path.write_bytes(path.read_bytes() + odd)
    assert limit in refusal(path).err


@pytest.mark.parametrize(
    ("topic", "data", "limit"),
    [
        (70_000, "x'00'", "past the limit of 65535"),
        (1, "zeroblob(id * 2000000000)", "above the limit of 1000000000"),
    ],
)
def test_a_db3_file(tmp_path, topic, data, limit):
    database = sqlite3.connect(path := tmp_path / "run.db3")
    database.executescript(f"""
        CREATE TABLE topics(id, name, type, serialization_format);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp);
        INSERT INTO topics VALUES ({topic}, '/n', 'std_msgs/msg/Empty', 'cdr');
        INSERT INTO messages VALUES (1, {topic}, 1);
        ALTER TABLE messages ADD COLUMN data AS ({data});""")
    database.close()
    assert limit in refusal(path).err


def varint(number):
    return bytes([(number >> shift) & 127 | 128 for shift in range(0, 35, 7)]) + b"\0"


def rrd_chunk(size, payload=b"\x30abc", compression=b"\2"):
    """By default four bytes of LZ4, in a frame that says what they unpack to."""
    body = b"\x0a\x03\x12\x01r\x10" + compression + b"\x18" + varint(size)
    body += b"\x20\x01\x2a" + varint(len(payload)) + payload
    return struct.pack("<QQ", 2, len(body)) + body


def rrd_row(items, compression=None):
    """A chunk of one row, whose only component holds these items."""
    ids = pa.field("id", pa.binary(16), metadata={"rerun:kind": "control"})
    values = pa.ListArray.from_arrays([0, len(items)], items)
    schema = pa.schema([ids, pa.field("c", values.type)], {"rerun:entity_path": "/a"})
    stream = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with pa.ipc.new_stream(stream, schema, options=options) as writer:
        writer.write(pa.record_batch([pa.array([bytes(16)], ids.type), values], schema=schema))
    return rrd_chunk(stream.tell(), stream.getvalue().to_pybytes(), compression=b"\1")


def rrd_nest(count=100_000):
    """Each frame proves damaged only at its end, and holds the heads of all the later ones."""
    heads = []
    for later in reversed(range(count)):
        inner = b"\x0a\x03\x12\x01r\x2a" + varint(28 * later)
        heads.append(struct.pack("<QQ", 2, len(inner) + 28 * later + 1) + inner)
    return b"".join(heads) + b"\7"


PAST_BUDGET = "expand past the limit of 64 MiB and 16 times their size"


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: struct.pack("<QQ", 2, 5 * GIB) + b"\x0a" * 100, "above the limit of 4294967295"),
        (lambda: rrd_chunk(GIB), "the limit is 255 times its size"),
        (lambda: rrd_row(pa.repeat(0.0, 40 * MIB), "zstd"), PAST_BUDGET),
        (lambda: rrd_row(pa.DictionaryArray.from_arrays([0] * 1000, ["x" * MIB])), PAST_BUDGET),
        (lambda: rrd_row(pa.Array.from_buffers(pa.struct([]), GIB, [None])), PAST_BUDGET),
        (rrd_nest, "reached its limit of 64 passes over the file"),
    ],
    ids=["frame", "expansion", "compressed buffer", "dictionary", "empty items", "search"],
)
def test_an_rrd_file(tmp_path, make, limit):
    header = (ROOT / "tests/formats/rerun/0.28.2.rrd").read_bytes()[:12]
    (path := tmp_path / "run.rrd").write_bytes(header + make())
    assert limit in refusal(path).err


@pytest.mark.parametrize(
    ("make", "status", "limit"),
    [
        (lambda: "time,a\n1.5,1\n2," + "x" * 17 * MIB, 3, "longer than the limit of 16 MiB"),
        (lambda: "time" + ",a" * 20_000 + "\n1.5\n", 1, "above the limit of 16384"),
        (lambda: "time," + "a" * MIB + "\n" + "1.5,1\n" * 50_000, 1, "the limit of 1024 bytes"),
    ],
    ids=["line", "columns", "name"],
)
def test_a_text_log(tmp_path, make, status, limit):
    (path := tmp_path / "log.csv").write_text(make())
    outcome = run("cat", path, "--time-unit", "s", preexec_fn=little_memory)
    assert limit in outcome.one_line(status)


def succeed(*arguments):
    outcome = run(*arguments, preexec_fn=few_descriptors)
    assert outcome.status == 0, outcome.err[:2000]
    return outcome


def count(source):
    (found,) = succeed("info", source, "--format", "json").objects
    return sum(topic["count"] for each in found["recordings"] for topic in each["topics"])


def test_ten_thousand_topics(tmp_path):
    with scripted(path := tmp_path / "run.mcap") as script:
        for n in range(20_000):
            script.log(f"/fleet/{n % 10_000}", n, {"n": n})
    assert count(path) == 20_000
    succeed("merge", path, "-o", merged := tmp_path / "merged.mcap")
    assert numbers(succeed("cat", merged).objects) == list(range(20_000))
    text = 'SELECT sum(n)::INT AS n FROM "/fleet/9999"'
    assert succeed("query", path, text, "--format", "jsonl").objects == [{"n": 29_998}]
    with serving(path) as server:
        server.wait_for_count(20_000)
        assert server.ask("/api/sql", {"sql": text})["rows"] == [{"n": 29_998}]


def test_a_message_of_200_mb(tmp_path):
    size = 200_000_000
    with scripted(path := tmp_path / "run.mcap") as script:
        script.log("/map", 1, '{"cells":"' + "x" * size + '"}')
    assert count(path) == 1
    succeed("merge", path, "-o", merged := tmp_path / "merged.mcap")
    printed = subprocess.run(
        command("cat", merged), capture_output=True, check=True, timeout=TIMEOUT
    )
    assert len(json.loads(printed.stdout)["message"]["cells"]) == size
    text = 'SELECT strlen(cells) AS size FROM "/map"'
    assert succeed("query", path, text, "--format", "jsonl").objects == [{"size": size}]
    with serving(path) as server:
        server.wait_for_count(1)
        assert server.ask("/api/sql", {"sql": text})["rows"] == [{"size": size}]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Ten thousand files of one message each. Every tenth is unfinished."""
    folder = tmp_path_factory.mktemp("crowd")
    for n in range(10_000):
        path = counting(folder / f"part_{n}.mcap", [n], compression=CompressionType.NONE)
        if n % 10 == 0:
            path.write_bytes(path.read_bytes()[:-40])
    yield folder
    shutil.rmtree(folder)


def test_ten_thousand_files(crowd, tmp_path):
    assert count(crowd) == 10_000
    assert numbers(succeed("cat", crowd).objects) == list(range(10_000))
    succeed("merge", crowd, "-o", merged := tmp_path / "merged.mcap")
    text, expected = 'SELECT sum(n)::INT AS n FROM "/n"', [{"n": sum(range(10_000))}]
    for source in (crowd, merged):
        assert succeed("query", source, text, "--format", "jsonl").objects == expected


def test_a_file_that_was_scanned_keeps_no_buffer(tmp_path):
    for n in range(600):
        with record(path := tmp_path / f"{n}.mcap", compression=CompressionType.NONE) as recorder:
            recorder.log(recorder.channel("/blank", "application/octet-stream"), n, bytes(MIB))
        path.write_bytes(path.read_bytes()[:-40])
    outcome = run("info", tmp_path, "--format", "json", preexec_fn=little_memory)
    assert outcome.status == 0, outcome.err[:2000]
    assert outcome.objects[0]["recordings"][0]["topics"][0]["count"] == 600
    shutil.rmtree(tmp_path)


def test_a_viewer_follows_ten_thousand_files_as_they_come_and_go(crowd, tmp_path):
    (folder := tmp_path / "run").mkdir()
    for path in crowd.iterdir():
        (folder / path.name).hardlink_to(path)
    with serving(folder, preexec_fn=few_descriptors) as server:
        server.wait_for_count(10_000)
        # These were closed to make room for the later ones.
        (folder / "part_1.mcap").rename(folder / "renamed.mcap")
        (folder / "part_2.mcap").unlink()
        (folder / "part_3.mcap").unlink()
        server.wait_for_count(9_998)
        counting(folder / "new.mcap", [10_000])
        server.wait_for_count(9_999)
        found = server.ask("/api/sql", {"sql": 'SELECT sum(n)::INT AS n FROM "/n"'})
        assert found["rows"] == [{"n": sum(range(10_001)) - 5}]
    shutil.rmtree(folder)
