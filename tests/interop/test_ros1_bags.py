"""ROS 1 bags, as rosbags writes and reads them."""

import struct

import pytest
from mcap.reader import make_reader
from rosbags.rosbag1 import Reader, Writer

from command import SHARED, cat, info, merge, needs_shared, run, topic_counts
from containers import (
    check_cuts_give_a_start,
    check_damage_never_crashes,
    check_slices_equal_whole,
    read_in_slices,
)
from follower import following
from recordings import numbers, stock_messages

SECOND = 10**9
COUNT = {"msgtype": "test_msgs/msg/Count", "msgdef": "int32 n\nstring pad", "md5sum": "0" * 32}

compressions = pytest.mark.parametrize("compression", [None, "BZ2", "LZ4"])


def payload(n, pad=20):
    return struct.pack("<iI", n, pad) + b"x" * pad


def write_bag(path, compression=None, count=300, pad=20, chunk_size=2000):
    """Message n is at n seconds: the first three on /map by two publishers, the rest on /n."""
    writer = Writer(path)
    writer.chunk_threshold = chunk_size
    if compression:
        writer.set_compression(Writer.CompressionFormat[compression])
    with writer:
        maps = [writer.add_connection("/map", **COUNT, callerid=who, latching=1) for who in "ab"]
        plain = writer.add_connection("/n", **COUNT, latching=0)
        writer.add_connection("/silent", **COUNT)
        for n in range(count):
            writer.write(maps[n % 2] if n < 3 else plain, n * SECOND, payload(n, pad))
    return path


def with_field(content, name, value, start=0):
    at = content.index(name + b"=", start) + len(name) + 1
    return content[:at] + value + content[at + len(value) :]


def data_length_offset(content, record):
    return record + 4 + struct.unpack_from("<I", content, record)[0]


def index_offset(content):
    return struct.unpack_from("<Q", content, content.index(b"index_pos=") + 10)[0]


@compressions
@pytest.mark.parametrize(("pad", "chunk_size"), [(20, 2000), (20_000, 700_000)])
def test_every_message_comes_back(tmp_path, compression, pad, chunk_size):
    bag = write_bag(tmp_path / "run.bag", compression, pad=pad, chunk_size=chunk_size)
    assert [(line["topic"], line["log_time"], line["message"]) for line in cat(bag)] == [
        ("/map" if n < 3 else "/n", n * SECOND, {"n": n, "pad": "x" * pad}) for n in range(300)
    ]
    assert topic_counts(tmp_path) == {"/map": 3, "/n": 297, "/silent": 0}
    (file,) = info(bag)["sources"]
    assert (file["state"], file["profile"]) == ("finished", "ros1")
    assert cat(bag, "--follow") == cat(bag)


def test_a_bag_with_no_message(tmp_path):
    with Writer(tmp_path / "run.bag"):
        pass
    assert cat(tmp_path / "run.bag", "--follow") == []


@compressions
def test_slices_equal_the_whole(tmp_path, compression):
    check_slices_equal_whole(write_bag(tmp_path / "run.bag", compression), 300)


@compressions
def test_cut_short(tmp_path, compression):
    check_cuts_give_a_start(write_bag(tmp_path / "run.bag", compression))


@compressions
def test_random_damage(tmp_path, compression):
    check_damage_never_crashes(write_bag(tmp_path / "run.bag", compression))


@compressions
def test_a_damaged_chunk_costs_only_itself_and_info_does_not_read_it(tmp_path, compression):
    bag = write_bag(tmp_path / "run.bag", compression)
    with Reader(bag) as reader:
        lost = reader.chunk_infos[2]
    content = bytearray(bag.read_bytes())
    start = data_length_offset(content, lost.pos) + 4
    content[start : start + 8] = b"\xff" * 8
    bag.write_bytes(content)
    assert topic_counts(bag)["/n"] == 297
    outcome = run("cat", bag)
    assert "skipped" in outcome.one_line(3)
    missing = sorted(set(range(300)) - set(numbers(outcome.objects)))
    first = lost.start_time // SECOND
    assert missing == list(range(first, first + sum(lost.connection_counts.values())))


def test_a_damaged_index_costs_nothing(tmp_path):
    bag = write_bag(tmp_path / "run.bag", "LZ4")
    content = bag.read_bytes()
    start = index_offset(content)
    bag.write_bytes(content[:start] + b"\xff" * 8 + content[start + 8 :])
    assert numbers(cat(bag)) == list(range(300))


def test_zeros_after_a_loss_of_power_are_no_damage(tmp_path):
    content = write_bag(tmp_path / "run.bag").read_bytes()
    active = with_field(content[: index_offset(content)], b"index_pos", bytes(8))
    (tmp_path / "run.bag").write_bytes(active + bytes(5000))
    outcome = run("cat", tmp_path / "run.bag")
    assert "unfinished" in outcome.one_line(0)
    assert numbers(outcome.objects) == list(range(300))


@compressions
def test_following_a_recorder_that_fills_in_its_sizes_later(tmp_path, compression):
    """As rosbag does: a chunk opens with sizes of zero, and the bag's header is written last."""
    whole = write_bag(tmp_path / "whole.bag", compression)
    content = whole.read_bytes()
    with Reader(whole) as reader:
        chunks = [(each.pos, sum(each.connection_counts.values())) for each in reader.chunk_infos]
    ends = [start for start, _ in chunks[1:]] + [index_offset(content)]
    with (tmp_path / "run.bag.active").open("wb", buffering=0) as live:
        live.write(with_field(content[: chunks[0][0]], b"index_pos", bytes(8)))
        with following(live.name) as follower:
            taken = []
            for (start, count), end in zip(chunks, ends, strict=True):
                data = data_length_offset(content, start) + 4
                data_end = data + struct.unpack_from("<I", content, data - 4)[0]
                live.write(with_field(content[start : data - 4], b"size", bytes(4)) + bytes(4))
                live.write(content[data:data_end])
                if not compression:
                    taken += follower.take(count)
                live.seek(start)
                live.write(content[start:end])
                if compression:
                    taken += follower.take(count)
            live.write(content[ends[-1] :])
            live.seek(0)
            live.write(content[: chunks[0][0]])
            assert taken + follower.rest() == list(range(300))


def test_a_folder_is_followed_across_a_split(tmp_path):
    content = write_bag(tmp_path / "whole.bag").read_bytes()
    (tmp_path / "run").mkdir()
    active = tmp_path / "run/run_0.bag.active"
    active.write_bytes(content[: index_offset(content)])
    with following(active.parent) as follower:
        assert follower.take(300) == list(range(300))
        write_bag(tmp_path / "next.bag", count=5).rename(tmp_path / "run/run_1.bag")
        assert follower.take(5) == list(range(5))
        active.rename(active.with_suffix(""))
        assert "renamed" in follower.note()
        with active.with_suffix("").open("ab") as file:
            file.write(content[index_offset(content) :])
        assert follower.rest() == []


def test_each_latching_connection_counts(tmp_path):
    bag = write_bag(tmp_path / "run.bag")
    latches = {"/map": 2, "/n": 0, "/silent": 0}
    assert read_in_slices(bag)["latches"] == latches
    merged = read_in_slices(merge(tmp_path / "run.mcap", bag))
    assert merged["latches"] == latches


@compressions
def test_clips_carry_what_was_latched_and_join_without_duplicates(tmp_path, compression):
    bag = write_bag(tmp_path / "run.bag", compression)
    late = merge(tmp_path / "late.mcap", bag, "--start", "100s")
    early = merge(tmp_path / "early.mcap", bag, "--end", "200s")
    assert numbers(cat(late)) == [1, 2, *range(100, 300)]
    assert cat(late, bag) == cat(merge(tmp_path / "joined.mcap", late, early)) == cat(bag)
    with late.open("rb") as file:
        reader = make_reader(file)
        assert reader.get_header().profile == "ros1"
        schema, channel, _ = next(reader.iter_messages(topics=["/map"]))
    assert (schema.name, schema.encoding) == ("test_msgs/Count", "ros1msg")
    assert (channel.metadata["md5sum"], channel.metadata["latching"]) == ("0" * 32, "1")


def test_an_encrypted_bag_is_named(tmp_path):
    content = write_bag(tmp_path / "run.bag").read_bytes()
    field = b"encryptor=rosbag/AesCbcEncryptor"
    header = struct.pack("<I", len(field)) + field + content[17 : data_length_offset(content, 13)]
    (tmp_path / "run.bag").write_bytes(
        content[:13] + struct.pack("<I", len(header)) + header + bytes(4)
    )
    assert "encrypted" in run("info", tmp_path / "run.bag").one_line(1)


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("corpus/*/*.bag")), ids=lambda path: path.name)
def test_a_merged_corpus_bag_holds_what_rosbags_reads(tmp_path, path):
    with Reader(path) as reader:
        expected = sorted((c.topic, time, bytes(data)) for c, time, data in reader.messages())
    merged = stock_messages(merge(tmp_path / "out.mcap", path))
    assert sorted((topic, m.log_time, m.data) for topic, m in merged) == expected
