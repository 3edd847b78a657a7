"""Cuts, flips, zeros and removals at every place of small files: exactly which messages survive."""

import random

import pytest
from mcap.writer import CompressionType, IndexType

from recordings import counting, record
from script import scripted
from wrecks import (
    CHANNEL,
    CHUNK,
    DATA_END,
    MESSAGE,
    first,
    flip,
    read_each,
    records_of,
    replace,
    rows_of,
)

START = 1_700_000_000_000_000_000
FOREIGN = {
    "zstd": {"compression": CompressionType.ZSTD},
    "lz4": {"compression": CompressionType.LZ4},
    "plain": {"compression": CompressionType.NONE},
    "no message indexes": {"compression": CompressionType.ZSTD, "index_types": IndexType.CHUNK},
}
CHUNKED = ["ours", *FOREIGN]


def write(kind, path):
    if kind == "ours":
        with scripted(path) as script:
            for n in range(8):
                script.log("/ab"[: 2 + n % 2], START + n, {"n": n})
                if n % 2:
                    script.call("flush")
        return path.read_bytes()
    options = FOREIGN.get(kind, {"use_chunking": False})
    with record(path, chunk_size=100, **options) as recorder:
        channels = [recorder.channel(t, schema=("N", "jsonschema", "{}")) for t in ("/a", "/ab")]
        for n in range(10):
            recorder.log(channels[n % 2], START + n, {"n": n})
            if n == 5:
                recorder.writer.add_attachment(1, 2, "note", "text/plain", b"words")
    return path.read_bytes()


def flips(content, chance):
    for at in range(len(content)):
        for mask in (1 << chance.randrange(8), chance.randrange(1, 256)):
            yield at, at + 1, flip(content, at, mask)


def holes(content, chance):
    for at in range(len(content)):
        size = min(chance.choice([9, chance.randint(2, 300)]), len(content) - at)
        yield at, at + size, replace(content, at, bytes(size))


def removals(content, chance):
    for at in range(len(content)):
        for size in (chance.randint(1, 8), chance.randint(9, 300)):
            yield at, at + size, content[:at] + content[at + size :]


def unnamed(rows):
    return {row[1:] for row in rows}


def as_written(content, finished):
    """A writer that died leaves no summary to find the chunks by."""
    records = records_of(content)
    return (content if finished else content[: first(records, DATA_END).start]), records


@pytest.mark.parametrize("tail", [0, 5, 600], ids=lambda size: f"{size} zeros")
@pytest.mark.parametrize("kind", [*CHUNKED, "unchunked"])
def test_a_cut_at_any_byte_gives_every_whole_chunk_and_is_no_damage(tmp_path, kind, tail):
    content = write(kind, tmp_path / "run.mcap")
    records = records_of(content)
    cuts = [content[:at] + bytes(tail) for at in range(1, len(content))]
    for at, (cut, reading) in enumerate(zip(cuts, read_each(cuts), strict=True), 1):
        whole = [r for r in records if cut[: r.end] == content[: r.end]]
        # Zeros that end just where a message does cannot be told from its payload.
        filled = [r for r in records if r.opcode == MESSAGE and at < r.end == len(cut)]
        assert (reading.get("damage"), reading["finished"]) == ("", False), (at, reading)
        assert reading["rows"] >= rows_of(whole), at
        assert len(reading["rows"] - rows_of(whole)) <= len(filled), at


@pytest.mark.parametrize("finished", [True, False], ids=["finished", "unfinished"])
@pytest.mark.parametrize("harm", [flips, holes, removals])
@pytest.mark.parametrize("kind", CHUNKED)
def test_damage_costs_only_the_chunks_that_it_touches(tmp_path, kind, harm, finished):
    content, records = as_written(write(kind, tmp_path / "run.mcap"), finished)
    chunks = [r for r in records if r.opcode == CHUNK]
    # Where these are harmed and no summary repeats them, a topic may lose its name.
    defining = [r for r in records if r.end <= chunks[0].start] if kind == "ours" else chunks[:1]
    channels = [r for r in records if r.opcode == CHANNEL and r.end < chunks[-1].start]
    cases = list(harm(content, random.Random(kind)))
    everything = rows_of(chunks)
    for (start, end, _), reading in zip(cases, read_each([c[2] for c in cases]), strict=True):
        case = (start, end, reading)
        if "error" in reading:
            assert start < 8, case
            continue
        untouched = rows_of(r for r in chunks if r.end <= start or r.start >= end)
        if harm is flips and any(r.start + 9 <= start < r.end for r in channels):
            # Outside chunks no CRC tells that a channel has become another's copy.
            continue
        found = {row for row in reading["rows"] if row[1:] in unnamed(everything)}
        # Our side channel shows, once nothing says what it is.
        is_defining = any(r.start < end and r.end > start for r in defining + channels)
        assert found == reading["rows"] or (is_defining and kind == "ours"), case
        assert unnamed(untouched) <= unnamed(found), case
        assert untouched <= found <= everything or is_defining, case
        for chunk in chunks:
            assert len(unnamed(chunk.rows) & unnamed(found)) in (0, len(chunk.rows)), case
        # With no summary, nothing misses a file's end, or chunks that were taken out whole.
        if lost := unnamed(everything) - unnamed(found):
            is_end = not found or min(lost) > max(unnamed(found))
            is_clean = harm is removals and not any(r.start < start < r.end for r in chunks)
            assert reading["damage"] or ((is_end or is_clean) and not reading["finished"]), case


@pytest.mark.parametrize("harm", [flips, holes, removals])
def test_damage_among_loose_messages_costs_only_those_that_it_touches(tmp_path, harm):
    content = write("unchunked", tmp_path / "run.mcap")
    messages = [r for r in records_of(content) if r.opcode == MESSAGE]
    cases = [c for c in harm(content, random.Random(1)) if c[0] >= messages[0].start]
    for (start, end, _), reading in zip(cases, read_each([c[2] for c in cases]), strict=True):
        case = (start, end, reading)
        touched = [r for r in messages if r.start < end and r.end > start]
        missing = rows_of(r for r in messages if r not in touched) - reading["rows"]
        # With no CRC, a length that ends just where a later message starts looks sound.
        assert len(missing) <= 1, case
        assert len(reading["rows"] - rows_of(messages)) <= len(touched), case
        if reading["rows"] != rows_of(messages):
            assert reading["damage"] or not reading["finished"], case


@pytest.mark.parametrize("kind", ["ours", "zstd", "plain"])
def test_a_follower_passes_damage_as_the_file_grows(tmp_path, kind):
    content = write(kind, tmp_path / "run.mcap")
    chunks = [r for r in records_of(content) if r.opcode == CHUNK]
    hit = chunks[-2]
    wrecks = [flip(content, hit.start + at, mask) for at in range(9) for mask in (1, 6, 128)]
    wrecks += [replace(content, hit.start, bytes(size)) for size in range(1, hit.end - hit.start)]
    for reading in read_each(wrecks, follow=True):
        assert reading["rows"] in (rows_of(chunks) - hit.rows, rows_of(chunks)), reading
        assert reading["finished"]
        assert reading["damage"]


@pytest.mark.parametrize("compression", [CompressionType.NONE, CompressionType.ZSTD, None])
def test_a_file_in_a_payload_is_never_read_as_records(tmp_path, compression):
    chance = random.Random(1)
    with record(tmp_path / "inner.mcap", chunk_size=1) as recorder:
        channel = recorder.channel("/inner", "application/octet-stream")
        for n in range(3):
            recorder.log(channel, START - n, chance.randbytes(100))
    inner = (tmp_path / "inner.mcap").read_bytes()
    options = {"compression": compression} if compression else {"use_chunking": False}
    with record(tmp_path / "run.mcap", chunk_size=1, **options) as recorder:
        channel = recorder.channel("/files", "application/octet-stream")
        for n, payload in enumerate([b"a", inner, b"b", b"c", b"d"]):
            recorder.log(channel, START + 1 + n, payload)
            if n == 2:
                recorder.writer.add_attachment(1, 2, "inner.mcap", "", inner)
    whole = (tmp_path / "run.mcap").read_bytes()
    content, records = as_written(whole, finished=False)

    cuts = range(1, len(content))
    for at, reading in zip(cuts, read_each([content[:at] for at in cuts]), strict=True):
        assert reading["rows"] == rows_of(r for r in records if r.end <= at), at
        assert not reading["damage"], at

    holders = [r for r in records if r.end - r.start > len(inner) / 2]
    assert len(holders) == 2
    for holder in holders:
        wrecks = [flip(content, holder.start + at, 0xFF) for at in range(9)]
        wrecks += [replace(content, holder.start, bytes(size)) for size in range(1, 200)]
        for case, reading in enumerate(read_each(wrecks)):
            assert reading["rows"] >= rows_of(records) - holder.rows, (case, reading)
            assert {time for _, time, _ in reading["rows"]} <= {START + n for n in range(1, 6)}
            assert len(reading["rows"]) <= 5


def test_a_whole_file_that_is_joined_to_a_cut_one_keeps_its_own_channels(tmp_path):
    content = write("zstd", tmp_path / "run.mcap")
    records = records_of(content)
    other = counting(tmp_path / "other.mcap", range(20)).read_bytes()
    cuts = [at for r in records if r.opcode == CHUNK for at in range(r.start + 60, r.end - 9)]
    for at, reading in zip(cuts, read_each([content[:at] + other for at in cuts]), strict=True):
        kept = rows_of(r for r in records if r.end <= at)
        assert reading["rows"] == kept | rows_of(records_of(other)), at
        assert reading["damage"]


@pytest.mark.parametrize("kind", ["ours", "zstd"])
def test_no_byte_of_a_summary_without_a_crc_can_hide_a_message(tmp_path, kind):
    content = write(kind, tmp_path / "run.mcap")
    records = records_of(content)
    content = replace(content, len(content) - 12, bytes(4))
    summary = [r for r in records if r.start >= first(records, DATA_END).end]
    wrecks = [flip(content, at, 1) for r in summary for at in range(r.start, r.end)]
    for reading in read_each(wrecks):
        assert unnamed(reading["rows"]) >= unnamed(rows_of(records)), reading
