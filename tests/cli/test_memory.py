"""Data many times larger than the memory that a command may use."""

import subprocess
from itertools import pairwise

import pytest

from command import measured, topic_counts
from recordings import chunk_indexes, record

DATA_BYTES = 1_600_000_000
ALLOWED_BYTES = DATA_BYTES // 5
MESSAGE_BYTES = 40_000
CHUNKS = 200
PER_CHUNK = DATA_BYTES // MESSAGE_BYTES // CHUNKS


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Its chunks all span the same times."""
    path = tmp_path_factory.mktemp("large") / "run.mcap"
    with record(path, chunk_size=PER_CHUNK * MESSAGE_BYTES) as recorder:
        schema = ("p/Large", "ros1msg", f"uint32 n\nuint8[{MESSAGE_BYTES - 4}] pad")
        channel = recorder.channel("/n", "ros1", schema)
        for chunk in range(CHUNKS):
            for n in range(chunk, CHUNKS * PER_CHUNK, CHUNKS):
                recorder.log(channel, n, n.to_bytes(MESSAGE_BYTES, "little"))
    return path


def lines_in_bounded_memory(*arguments):
    """Yields the output's lines, then checks the most memory that the command held."""
    pipe = subprocess.PIPE
    with subprocess.Popen(measured(*arguments), stdout=pipe, stderr=pipe) as process:
        yield from process.stdout
        report = process.stderr.read()
    assert process.returncode == 0, report
    assert int(report) * 1024 < ALLOWED_BYTES


def test_sql_streams(path):
    text = 'SELECT sum(octet_length(pad) + 4) FROM "/n"'
    assert int(list(lines_in_bounded_memory("query", path, text))[-1]) == DATA_BYTES


def test_cat_merges_overlapping_chunks_in_time_order(path):
    times = [
        int(line[:60].split(b",")[1].split(b":")[1])
        for line in lines_in_bounded_memory("cat", path)
    ]
    assert times == list(range(CHUNKS * PER_CHUNK))


def test_merge_streams_and_sorts(path, tmp_path):
    assert not list(lines_in_bounded_memory("merge", path, "-o", tmp_path / "sorted.mcap"))
    chunks = chunk_indexes(tmp_path / "sorted.mcap")
    assert all(a.message_end_time < b.message_start_time for a, b in pairwise(chunks))
    assert topic_counts(tmp_path / "sorted.mcap") == {"/n": CHUNKS * PER_CHUNK}
