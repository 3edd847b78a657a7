"""However many files hold a message, every command shows it once."""

import random
import shutil

import pytest

from command import cat, get, merge, row, run, topic_counts
from recordings import (
    chunk_indexes,
    counting,
    damage_chunk,
    numbers,
    record,
    rewrite,
    stock_messages,
)
from script import scripted

COUNT = 300
COUNTS = {"/calibration": 1, "/mode": 2, "/n": COUNT}


@pytest.fixture
def folder(tmp_path):
    with scripted(tmp_path / "run", rotate_size=6000) as script:
        script.call("attach", "map", "pixels")
        script.channel("/mode", latch=2)
        script.log("/calibration", 1, {"fx": 525}, static=True)
        script.log("/mode", 2, {"name": "auto"})
        script.log("/mode", 2, {"name": "auto"})
        for n in range(COUNT):
            script.call("set_time", "frame", n)
            script.log("/n", 100 + n, {"n": n})
            if n % 20 == 0:
                script.call("flush")
    return tmp_path / "run"


def files_in(folder):
    files = sorted(folder.iterdir())
    assert len(files) >= 3
    return files


def check_once_each(*sources):
    lines = cat(*sources)
    assert [(line["topic"], line["log_time"]) for line in lines] == [
        ("/calibration", 1),
        *[("/mode", 2)] * 2,
        *[("/n", 100 + n) for n in range(COUNT)],
    ]
    assert sorted(cat(*sources, "--follow"), key=str) == sorted(lines, key=str)
    assert topic_counts(*sources) == COUNTS
    text = 'SELECT (SELECT count(*) FROM "/mode") AS modes, sum(frame) AS frames FROM "/n"'
    outcome = run("query", *sources, text, "--format", "jsonl")
    assert outcome.objects == [{"modes": 2, "frames": sum(range(COUNT))}]


def test_rotated_files_in_any_order(folder):
    files = files_in(folder)
    assert all("/mode" in dict(stock_messages(file)) for file in files)
    check_once_each(folder)
    for seed in range(3):
        random.Random(seed).shuffle(files)
        files = [file.rename(folder / f"{seed}-{n}.mcap") for n, file in enumerate(files)]
        check_once_each(folder)


def test_a_copy_stands_in_for_a_deleted_original(folder):
    files_in(folder)[0].unlink()
    assert [line["log_time"] for line in cat(folder, "-t", "/mode")] == [2, 2]
    assert get(folder, "/mode", "--at", 2) == {"name": "auto"}
    assert get(folder, "/calibration") == {"fx": 525}


@pytest.mark.parametrize("in_time_order", [True, False])
@pytest.mark.parametrize("chunk_size", [300, 1 << 20])
def test_copies_and_overlaps_inside_one_file(folder, tmp_path, chunk_size, in_time_order):
    clips = [
        merge(tmp_path / f"{start}.mcap", folder, "--start", start, "--end", end)
        for start, end in [(150, 300), (0, 200), (160, 170), (250, 1000)]
    ]
    for sources in (files_in(folder), clips):
        joined = rewrite(sources, tmp_path / "joined.mcap", chunk_size=1 << 20)
        check_once_each(
            rewrite([joined], tmp_path / "stock.mcap", in_time_order, chunk_size=chunk_size)
        )


def test_each_file_under_two_names(folder):
    for file in files_in(folder):
        shutil.copy(file, folder / f"backup-{file.name}")
    check_once_each(folder)


def test_periodic_copies_count_once_and_are_known_from_the_index(tmp_path):
    path = tmp_path / "run.mcap"
    with scripted(path) as script:
        script.channel("/mode", latch=1, repeat_every=1000)
        script.log("/mode", 5, {"name": "auto"})
        for n in range(2000):
            script.log("/n", 10 + n, {"pad": "x" * 2000})
            script.call("flush")
    assert [topic for topic, _ in stock_messages(path)].count("/mode") > 4
    assert [line["log_time"] for line in cat(path, "-t", "/mode")] == [5]
    # Only the original's span is read, to see that it is sound.
    damage_chunk(path, next(i for i in chunk_indexes(path) if i.message_start_time > 1000))
    assert topic_counts(path) == {"/mode": 1, "/n": 2000}


def test_a_sound_instance_takes_the_place_of_a_damaged_one(tmp_path):
    source = counting(tmp_path / "source.mcap", range(20))
    first, second = (merge(tmp_path / name, source) for name in ("a.mcap", "b.mcap"))
    damage_chunk(first, chunk_indexes(first)[0])
    outcome = run("cat", first, second)
    assert "a.mcap: skipped the chunk" in outcome.one_line(3)
    assert numbers(outcome.objects) == list(range(20))


@pytest.mark.parametrize("damaged", range(1, 4))
def test_a_damaged_chunk_that_ends_a_block_shifts_no_identity(tmp_path, damaged):
    with record(sound := tmp_path / "b.mcap") as recorder:
        channel = recorder.channel("/n")
        for n in range(20):
            recorder.log(channel, n, {"n": n, "pad": random.Random(n).randbytes(150_000).hex()})
    chunks = chunk_indexes(sound)
    assert len(chunks) == 5
    sound.write_bytes(sound.read_bytes()[:-40])
    damage_chunk(shutil.copy(sound, tmp_path / "a.mcap"), chunks[damaged])
    outcome = run("cat", tmp_path)
    assert (outcome.status, numbers(outcome.objects)) == (3, list(range(20)))


@pytest.mark.parametrize("chunked", [True, False])
def test_another_program_s_file_under_two_names_and_beside_its_clip(tmp_path, chunked):
    source = counting(tmp_path / "b.mcap", range(50), use_chunking=chunked)
    shutil.copy(source, tmp_path / "c.mcap")
    merge(tmp_path / "a.mcap", source, "--start", 13, "--end", 31)
    assert numbers(cat(tmp_path)) == list(range(50))
    assert sorted(numbers(cat(tmp_path, "--follow"))) == list(range(50))
    assert row(tmp_path, 'SELECT count(*), sum(n) FROM "/n"') == [50, sum(range(50))]
    assert topic_counts(tmp_path) == {"/n": 50}


def test_equal_messages_of_different_files_all_stay(tmp_path):
    for last in (1, 2):
        with record(tmp_path / f"{last}.mcap", chunk_size=1) as recorder:
            channel = recorder.channel("/n")
            for n in (0, 0, last):
                recorder.log(channel, 7, {"n": n})
    assert numbers(cat(tmp_path)) == [0, 0, 1, 0, 0, 2]
    assert numbers(cat(merge(tmp_path / "all.mcap", tmp_path))) == [0, 0, 1, 0, 0, 2]
