"""What the commands make of broken framing and wrong indexes, and `tailrace recover`."""

import json
import os
import resource
import signal
import struct
import subprocess

import pytest
from mcap.reader import NonSeekingReader, make_reader
from mcap.writer import CompressionType, Writer

from command import ROOT, cat, get, info, merge, row, run, sql, topic_counts
from recordings import Recorder, chunk_indexes, counting, damage_chunk, numbers, record
from script import scripted
from server import serving
from wrecks import (
    ATTACHMENT,
    CHUNK,
    CHUNK_INDEX,
    DATA_END,
    STATISTICS,
    first,
    flip,
    records_of,
    replace,
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in").mkdir()
    return counting(tmp_path / "in/run.mcap", range(20))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.mcap"


def without(index):
    return [n for n in range(20) if not index.message_start_time <= n <= index.message_end_time]


def unfinished(content):
    return content[: first(records_of(content), DATA_END).start]


def stock_numbers(path):
    """As each of Python's and JavaScript's readers has them, with all checks on."""
    readings = []
    for reader in (make_reader, NonSeekingReader):
        with path.open("rb") as file:
            found = reader(file, validate_crcs=True).iter_messages(topics=["/n"])
            readings.append([json.loads(message.data)["n"] for _, _, message in found])
    script = ROOT / "tests/interop/read_with_mcap_core.mjs"
    found = json.loads(subprocess.check_output(["node", script, path]))
    assert found["done"]
    for way in ("streamed", "indexed"):
        payloads = [bytes.fromhex(data) for _, data in found[way]]
        readings.append([json.loads(p)["n"] for p in payloads if p.startswith(b'{"n"')])
    assert readings == [readings[0]] * 4
    return readings[0]


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("at", [0, 2, 8], ids=["opcode", "length", "absurd length"])
def test_broken_framing_is_passed_and_its_bytes_are_named(path, at, finished):
    second, content = chunk_indexes(path)[1], path.read_bytes()
    content = content if finished else unfinished(content)
    path.write_bytes(flip(content, second.chunk_start_offset + at, 0x80))
    outcome = run("cat", path)
    assert (outcome.status, numbers(outcome.objects)) == (3, without(second))
    skipped = f"skipped {second.chunk_length} bytes from byte {second.chunk_start_offset}: "
    assert skipped in outcome.err


def test_each_of_several_faults_is_named(path):
    indexes = chunk_indexes(path)[1:4]
    for index in indexes:
        damage_chunk(path, index)
    line = run("cat", path).one_line(3)
    assert all(f"at byte {index.chunk_start_offset}:" in line for index in indexes)


@pytest.mark.parametrize(
    ("end", "topic", "note"),
    [
        (None, "/n", "skipped"),
        (-40, "/n", "skipped"),
        (0, "/lost_channel/1", "no channel has the id 1"),
    ],
    ids=["summary", "cut summary", "no summary"],
)
def test_the_channel_was_defined_in_the_lost_chunk(path, end, topic, note):
    index, content = chunk_indexes(path)[0], path.read_bytes()
    content = unfinished(content) if end == 0 else content[:end]
    path.write_bytes(replace(content, index.chunk_start_offset, bytes(index.chunk_length)))
    outcome = run("cat", path)
    assert (outcome.status, note in outcome.err) == (3, True)
    found = [(line["topic"], line["log_time"]) for line in outcome.objects]
    assert found == [(topic, n) for n in without(index)]


@pytest.mark.parametrize("compression", list(CompressionType))
def test_definitions_are_salvaged_from_the_damaged_chunk_at_last(path, compression):
    with record(path, chunk_size=200, compression=compression) as recorder:
        channel = recorder.channel("/n", "cdr", ("p/msg/N", "ros2msg", "uint8 n"))
        for n in range(20):
            recorder.log(channel, n, b"\0\1\0\0" + bytes([n]))
    index = chunk_indexes(path)[0]
    path.write_bytes(flip(unfinished(path.read_bytes()), index.chunk_start_offset, 0xFF))
    outcome = run("cat", path)
    assert numbers(outcome.objects) == without(index)
    assert "took channel 1 from damaged bytes, so it may be wrong" in outcome.err


def test_a_chunk_that_was_taken_out_whole_is_missed(path):
    counting(path, range(20), enable_data_crcs=False)
    _, second, third, *_ = chunk_indexes(path)
    content = path.read_bytes()
    path.write_bytes(content[: second.chunk_start_offset] + content[third.chunk_start_offset :])
    outcome = run("cat", path)
    assert numbers(outcome.objects) == without(second)
    assert "with 1 chunk are missing" in outcome.one_line(3)


def edit_index(at, change):
    def edit(content, records):
        place = [r for r in records if r.opcode == CHUNK_INDEX][1].start + 9 + at
        (old,) = struct.unpack_from("<Q", content, place)
        return replace(content, place, struct.pack("<Q", change(old)))

    return edit


def drop_index(content, records):
    """The statistics agree with the indexes that are left."""
    dropped = [r for r in records if r.opcode == CHUNK_INDEX][1]
    left = struct.pack("<Q", 20 - len([r for r in records if r.opcode == CHUNK][1].rows))
    statistics = first(records, STATISTICS)
    content = replace(replace(content, statistics.start + 9, left), statistics.end - 8, left)
    return replace(content, dropped.start, b"\x80")


def wrong_count(content, records):
    return flip(content, first(records, STATISTICS).start + 9, 1)


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(edit_index(0, lambda time: time + 2), id="start time"),
        pytest.param(edit_index(8, lambda time: time - 2), id="end time"),
        pytest.param(edit_index(16, lambda offset: offset + 1), id="offset"),
        pytest.param(edit_index(24, lambda length: length - 1), id="length"),
        drop_index,
        wrong_count,
    ],
)
def test_every_front_scans_when_a_summary_without_a_crc_is_wrong(path, out, edit):
    second, content = chunk_indexes(path)[1], path.read_bytes()
    path.write_bytes(replace(edit(content, records_of(content)), len(content) - 12, bytes(4)))
    start, end = second.message_start_time, second.message_end_time
    assert topic_counts(path) == {"/n": 20}
    assert numbers(cat(path)) == list(range(20))
    for n in (start, end):
        at = f"SELECT n FROM \"/n\" WHERE log_time = '1970-01-01 00:00:00.{n:09}'::TIMESTAMP_NS"
        assert row(path, at) == [n]
        assert numbers(cat(merge(out, path, "--start", n, "--end", n))) == [n]
    with serving(path) as server:
        server.wait_for_count(20)


@pytest.mark.parametrize("crc", [None, bytes(4)], ids=["wrong CRC", "no CRC"])
def test_a_wrong_span_index_is_not_believed(tmp_path, crc):
    with scripted(path := tmp_path / "ours.mcap") as script:
        for n in range(10):
            script.call("set_time", "frame", 40 + n)
            script.log("/n", n, {"n": n})
    content = path.read_bytes()
    index = first(records_of(content), ATTACHMENT)
    # The frames seem to begin at 45.
    place = content.index(b"\x20" + bytes([2 * 40]), content.index(b"frame", index.start))
    content = replace(content, place + 1, bytes([2 * 45]))
    path.write_bytes(replace(content, index.end - 4, crc) if crc else content)
    assert get(path, "/n", "--timeline", "frame", "--at", 42) == {"n": 2}


def test_a_file_cut_inside_its_chunk_index_is_recovered_whole(path, out):
    content = path.read_bytes()
    path.write_bytes(cut := content[: first(records_of(content), CHUNK_INDEX).start + 20])
    outcome = run("recover", path, "-o", out)
    assert outcome.status == 0
    assert outcome.err.endswith(f"kept 20 messages on 1 topic in {out}\n")
    assert stock_numbers(out) == list(range(20))
    assert info(out)["sources"][0]["state"] == "finished"
    assert path.read_bytes() == cut


@pytest.mark.parametrize("finished", [True, False])
def test_recover_says_what_it_lost(path, out, finished):
    second, content = chunk_indexes(path)[1], path.read_bytes()
    content = content if finished else unfinished(content)
    path.write_bytes(replace(content, second.chunk_start_offset, bytes(70)))
    outcome, kept = run("recover", path, "-o", out), without(second)
    assert outcome.status == 3
    assert f"from byte {second.chunk_start_offset}" in outcome.err
    assert f"kept {len(kept)} messages" in outcome.err
    assert f"and lost {20 - len(kept) if finished else 'what was skipped'}\n" in outcome.err
    assert stock_numbers(out) == numbers(cat(out)) == kept


@pytest.mark.parametrize("profile", ["", "ros2", "acme"])
def test_recover_keeps_the_profile_and_what_lies_beside_the_messages(path, out, profile):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start(profile)
        recorder = Recorder(writer)
        recorder.log(recorder.channel("/n", metadata={"qos": "reliable"}), 5, {"n": 1}, 7, 6)
        recorder.channel("/silent")
        writer.add_attachment(1, 2, "map.pgm", "image/x-pgm", b"pixels")
        writer.add_metadata("site", {"name": "quarry"})
        writer.finish()
    path.write_bytes(unfinished(path.read_bytes()))
    assert run("recover", path, "-o", out).status == 0
    assert cat(out) == run("cat", path).objects
    with out.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_header().profile == profile
        assert ("map.pgm", b"pixels") in [(a.name, a.data) for a in reader.iter_attachments()]
        assert ("site", {"name": "quarry"}) in [(m.name, m.metadata) for m in reader.iter_metadata()]
        channels = {c.topic: c.metadata for c in reader.get_summary().channels.values()}
    assert (channels["/n"]["qos"], "/silent" in channels) == ("reliable", True)


def test_recover_keeps_identities_timelines_and_what_is_static_or_latched(tmp_path, out):
    with scripted(sound := tmp_path / "sound.mcap") as script:
        script.channel("/mode", latch=1)
        script.log("/config", 0, {"n": -1}, static=True)
        script.log("/mode", 1, {"n": -2})
        for n in range(4):
            script.call("flush")
            script.call("set_time", "frame", 100 + n)
            script.log("/n", 10 + n, {"n": n})
    content = sound.read_bytes()
    lost = [r for r in records_of(content) if r.opcode == CHUNK][-2]
    (path := tmp_path / "wreck.mcap").write_bytes(flip(unfinished(content), lost.start + 3, 1))
    assert run("recover", path, "-o", out).status == 3
    assert sql(out, 'SELECT frame, n, robot FROM "/n"') == [
        {"frame": 100 + n, "n": n, "robot": "rover"} for n in (0, 1, 3)
    ]
    assert cat(out, sound) == cat(sound)
    clip = cat(merge(tmp_path / "clip.mcap", out, "--start", 13))
    assert [(line["message"]["n"], line["static"]) for line in clip] == [
        (-1, True),
        (-2, False),
        (3, False),
    ]


def test_recover_never_writes_to_its_input(path, tmp_path):
    before = path.read_bytes()
    (tmp_path / "soft.mcap").symlink_to(path)
    os.link(path, tmp_path / "hard.mcap")
    for output in (path, path.parent / "../in/run.mcap", *tmp_path.glob("*.mcap")):
        assert "is the input" in run("recover", path, "-o", output).one_line(1)
        assert "is the input" in run("recover", output, "-o", path).one_line(1)
    with path.open("rb") as file:
        assert "is the input" in run("recover", "-", "-o", path, stdin=file).one_line(1)
    assert path.read_bytes() == before


def test_a_recovery_that_fails_leaves_the_old_output(path, out, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    out.write_text("precious")
    assert "too large" in run("recover", path, "-o", out, preexec_fn=fill_the_disk).one_line(1)
    assert "is a folder" in run("recover", path.parent, "-o", out).one_line(1)
    assert "No such file" in run("recover", path.parent / "*.mcap", "-o", out).one_line(1)
    path.write_text("garbage")
    assert "not an MCAP file" in run("recover", path, "-o", out).one_line(1)
    assert out.read_text() == "precious"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in", "out.mcap"]
