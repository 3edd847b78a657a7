"""`query` and `info` take a large file's blocks in bundles, which must change no answer."""

import shutil

import pytest

from command import cat, info, merge, row, run, sql, topic_counts
from recordings import chunk_indexes, damage_chunk, record, rewrite
from script import scripted

COUNT = 1500
PADDING = "." * 100_000  # So there are about 150 blocks, which is more than one bundle.
COUNTS = {"/even": COUNT // 2, "/odd": COUNT // 2}


def topic_of(n):
    return "/odd" if n % 2 else "/even"


def message_of(n):
    return {"n": n, **({"rare": True} if n == 700 else {}), "padding": PADDING}


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    path = tmp_path_factory.mktemp("stock") / "a.mcap"
    with record(path) as recorder:
        channels = {topic: recorder.channel(topic) for topic in COUNTS}
        for n in range(COUNT):
            recorder.log(channels[topic_of(n)], n, message_of(n))
    return path


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    path = tmp_path_factory.mktemp("ours") / "a.mcap"
    with scripted(path) as script:
        for n in range(COUNT):
            script.call("set_time", "frame", COUNT - n)
            script.log(topic_of(n), n, message_of(n))
            if n == 200:
                script.log("/calibration", n, {"fx": 525}, static=True)
    return path


@pytest.fixture(scope="module")
def merged(stock):
    return merge(stock.with_name("merged.mcap"), stock)


@pytest.fixture(params=["stock", "ours", "merged"])
def large(request):
    return request.getfixturevalue(request.param)


def counts_of(*sources):
    return {topic: count for topic, count in topic_counts(*sources).items() if topic in COUNTS}


def test_info_counts_every_row_and_keeps_no_chunk_for_each_block(large):
    (recording,) = info(large)["recordings"]
    times = next(each for each in recording["timelines"] if each["name"] == "log_time")
    assert (times["start"], times["end"]) == (0, COUNT - 1)
    assert counts_of(large) == COUNTS
    even = next(topic for topic in recording["topics"] if topic["name"] == "/even")
    assert even["bytes"] < 100 * 512


@pytest.mark.parametrize(("first", "last"), [(0, 0), (690, 710), (1000, 1499), (2000, 3000)])
def test_a_window_has_its_rows_and_all_the_fields(large, first, last):
    text = f'SELECT n, rare FROM "/even" WHERE epoch_ns(log_time) BETWEEN {first} AND {last}'
    numbers = range(first, min(last + 1, COUNT), 2)
    assert sql(large, text + " ORDER BY n") == [{"n": n, "rare": n == 700 or None} for n in numbers]


def test_a_table_that_the_query_names_only_as_text(large):
    assert row(large, "SELECT sum(n) FROM query_table('/odd')") == [sum(range(1, COUNT, 2))]


def test_a_window_on_a_timeline_of_the_users(ours):
    assert row(ours, 'SELECT n FROM "/even" WHERE frame = 100') == [COUNT - 100]
    assert row(ours, 'SELECT fx FROM "/calibration"') == [525]


def test_rows_that_two_files_hold_count_once(large, tmp_path):
    # Beside it, since in another folder a stock file is another recording.
    copy = shutil.copy(large, large.with_name(f"copy-of-{large.name}"))
    clip = merge(tmp_path / "clip.mcap", large, "--topic", "/odd")
    for sources in ([large, copy], [large, clip], [clip, large]):
        assert counts_of(*sources) == COUNTS


def test_a_part_of_a_bundle_that_another_file_holds_too(ours, tmp_path):
    def is_kept(channel, message):
        return channel.topic == "/tailrace/runs" or 900 <= message.log_time < 950

    part = rewrite([ours], tmp_path / "part.mcap", keep=is_kept)
    for sources in ([ours, part], [part, ours]):
        assert counts_of(*sources) == COUNTS
        outcome = run("query", *sources, 'SELECT sum(n) AS n FROM "/odd"', "--format", "jsonl")
        assert outcome.objects == [{"n": sum(range(1, COUNT, 2))}]


def test_a_sound_copy_stands_in_for_a_damaged_block(ours, tmp_path):
    damaged, sound = tmp_path / "1.mcap", tmp_path / "2.mcap"  # They are read in this order.
    for path in (damaged, sound):
        shutil.copy(ours, path)
    indexes = chunk_indexes(damaged)
    damage_chunk(damaged, indexes[len(indexes) // 2])
    text = 'SELECT count(n) AS n FROM (FROM "/odd" UNION ALL BY NAME FROM "/even")'
    outcome = run("query", damaged, sound, text, "--format", "jsonl")
    assert outcome.objects == [{"n": COUNT}]
    assert "skipped the chunk" in outcome.err


def test_cat_reads_ahead_and_keeps_the_order(ours):
    assert [line["message"]["n"] for line in cat(ours, "--topic", "/odd")] == [*range(1, COUNT, 2)]
