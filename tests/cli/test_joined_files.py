"""Files that `cat a b > c` joined after a crash: no message may land on another file's topic."""

import random

import pytest
from mcap.writer import CompressionType

from recordings import record
from wrecks import CHUNK, DATA_END, first, read_each, records_of, rows_of

KINDS = [CompressionType.ZSTD, CompressionType.NONE]


def written(folder, topic, compression, count=12, size=60, chunk_size=200):
    """Every file gives its one topic the same channel id."""
    chance = random.Random(topic)
    with record(path := folder / "part.mcap", chunk_size=chunk_size, compression=compression) as r:
        channel = r.channel(topic, "application/octet-stream")
        for n in range(count):
            r.log(channel, n, chance.randbytes(size))
    content = path.read_bytes()
    return content, records_of(content)


def cuts_in_chunks(records, step):
    chunks = [r for r in records if r.opcode == CHUNK][1:]
    return [at for r in chunks for at in range(r.start + 60, r.end - 9, step)]


def whole_before(records, at):
    return rows_of(r for r in records if r.end <= at)


@pytest.mark.parametrize("compression", KINDS)
def test_an_unfinished_file_after_a_cut_one(tmp_path, compression):
    a, a_records = written(tmp_path, "/a", compression)
    b, b_records = written(tmp_path, "/b", compression)
    b = b[: first(b_records, DATA_END).start]
    cuts = cuts_in_chunks(a_records, 1)
    # A payload that ended its chunk would give the same bytes.
    doubtful = {r.end - b_records[0].end for r in a_records if r.opcode == CHUNK}
    for at, reading in zip(cuts, read_each([a[:at] + b for at in cuts]), strict=True):
        if at in doubtful:
            assert "the channels of later messages may be wrong" in reading["damage"]
            continue
        assert reading["rows"] == whole_before(a_records, at) | rows_of(b_records), at
        assert reading["damage"], at


@pytest.mark.parametrize("compression", KINDS)
def test_two_cut_files_and_a_whole_one(tmp_path, compression):
    (a, a_records), (b, b_records), (c, c_records) = (
        written(tmp_path, topic, compression) for topic in ("/a", "/b", "/c")
    )
    cuts = [(x, y) for x in cuts_in_chunks(a_records, 17) for y in cuts_in_chunks(b_records, 23)]
    for (x, y), reading in zip(cuts, read_each([a[:x] + b[:y] + c for x, y in cuts]), strict=True):
        expected = whole_before(a_records, x) | whole_before(b_records, y) | rows_of(c_records)
        assert reading["rows"] == expected, (x, y, reading["damage"])


@pytest.mark.parametrize("compression", KINDS)
def test_a_file_that_begins_between_two_records_of_another(tmp_path, compression):
    a, a_records = written(tmp_path, "/a", compression)
    b, b_records = written(tmp_path, "/b", compression)
    cuts = [r.end for r in a_records if r.end <= first(a_records, DATA_END).start]
    for at, reading in zip(cuts, read_each([a[:at] + b for at in cuts]), strict=True):
        assert reading["rows"] == whole_before(a_records, at) | rows_of(b_records), at


@pytest.mark.parametrize("compression", KINDS)
def test_a_small_file_within_the_length_that_a_cut_chunk_claims(tmp_path, compression):
    a, a_records = written(tmp_path, "/a", compression, size=5000, chunk_size=20_000)
    b, b_records = written(tmp_path, "/b", compression, count=2)
    cuts = cuts_in_chunks(a_records, 499)
    for at, reading in zip(cuts, read_each([a[:at] + b for at in cuts]), strict=True):
        assert reading["rows"] == whole_before(a_records, at) | rows_of(b_records), at
        assert reading["damage"], at
