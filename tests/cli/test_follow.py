"""`tailrace cat --follow` on files that are being written."""

import random
import signal
import threading
import time

import foxglove
import pytest
from mcap.writer import CompressionType, Writer

from command import cat
from follower import following
from recordings import chunk_indexes, counting, numbers


@pytest.fixture
def live(tmp_path):
    (tmp_path / "live").mkdir()
    with (tmp_path / "live/run.mcap").open("wb", buffering=0) as file:
        yield file


@pytest.mark.parametrize(
    "options", [{"compression": CompressionType.ZSTD}, {}, {"use_chunking": False}], ids=str
)
def test_a_few_bytes_at_a_time(tmp_path, live, options):
    order = random.Random(1).sample(range(30), 30)
    content = counting(tmp_path / "whole.mcap", order, **options).read_bytes()
    chance = random.Random(2)
    with following(live.name) as follower:
        printed = []
        while content:
            size = chance.randint(1, 9)
            live.write(content[:size])
            content = content[size:]
            time.sleep(0.001)
            if len(content) < 60 and not printed:
                printed = follower.take(30)
                assert follower.process.poll() is None
        assert printed + follower.rest() == order


def test_each_chunk_is_printed_as_soon_as_it_is_whole(tmp_path, live):
    whole = counting(tmp_path / "whole.mcap", range(30))
    content = whole.read_bytes()
    with following(live.name) as follower:
        for index in chunk_indexes(whole):
            live.write(content[live.tell() : index.chunk_start_offset + index.chunk_length])
            expected = list(range(index.message_start_time, index.message_end_time + 1))
            assert follower.take(len(expected)) == expected
        live.write(content[live.tell() :])
        assert follower.rest() == []


def test_a_file_that_the_foxglove_sdk_is_writing(tmp_path):
    path = tmp_path / "foxglove.mcap"
    context = foxglove.Context()
    options = foxglove.mcap.MCAPWriteOptions(chunk_size=50_000)
    writer = foxglove.open_mcap(path, context=context, writer_options=options)
    channel = foxglove.Channel("/n", message_encoding="json", context=context)
    chance = random.Random(3)
    seen_unpatched_header = False
    with following(path) as follower:
        taken = []
        reader = threading.Thread(target=lambda: taken.extend(follower.rest()))
        reader.start()
        for n in range(100):
            channel.log({"n": n, "noise": chance.randbytes(5000).hex()})
            seen_unpatched_header |= b"\x06" + b"\xff" * 8 in path.read_bytes()
            time.sleep(0.005)
        writer.close()
        reader.join()
    assert seen_unpatched_header
    assert taken == list(range(100))


@pytest.mark.parametrize("options", [{"use_chunking": False}, {"chunk_size": 1}], ids=str)
def test_a_file_that_the_mcap_package_is_writing(live, options):
    writer = Writer(live, **options)
    writer.start()
    channel = writer.register_channel("/n", "json", 0)
    with following(live.name) as follower:
        for n in range(20):
            writer.add_message(channel, n, b'{"n": %d}' % n, n)
            writer.flush()
            assert follower.take(1) == [n]
        writer.finish()
        writer.flush()
        assert follower.rest() == []


def test_files_joined_end_to_end(tmp_path, live):
    for part in (range(10), range(10, 20)):
        live.write(counting(tmp_path / "part.mcap", part).read_bytes())
    assert numbers(cat(live.name)) == list(range(20))
    assert numbers(cat(live.name, "--follow")) == list(range(20))
    assert numbers(cat(live.name, "--follow", "--until", "first-end")) == list(range(10))


def test_a_folder_gains_a_file_and_ctrl_c_ends_cleanly(tmp_path):
    counting(tmp_path / "run_0.mcap", range(5))
    with following(tmp_path, "--until", "never") as follower:
        assert follower.take(5) == list(range(5))
        counting(tmp_path / "run_1.mcap", range(5, 10))
        assert follower.take(5) == list(range(5, 10))
        follower.process.send_signal(signal.SIGINT)
        assert follower.rest() == []


def test_a_file_that_shrinks_is_reported(tmp_path, live):
    live.write(counting(tmp_path / "whole.mcap", range(10)).read_bytes()[:-40])
    with following(live.name) as follower:
        follower.take(10)
        live.truncate(20)
        assert follower.process.wait() == 3
        assert b"the file shrank" in follower.process.stderr.read()
