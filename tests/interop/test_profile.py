"""The `tailrace` profile: the SDK's files, stock rewrites of them, and files made from the docs."""

import shutil

import pytest
from google.protobuf import descriptor_pb2, message_factory
from mcap.reader import make_reader

from command import cat, get, info, row, run, sql
from recordings import chunk_indexes, damage_chunk, numbers, record, rewrite


@pytest.fixture(params=["as written", "rechunked", "sorted", "unchunked"])
def survey(request, samples, tmp_path):
    source = samples / "sdk-a.mcap"
    options = {
        "rechunked": {"chunk_size": 300},
        "sorted": {"chunk_size": 5000, "in_time_order": True},
        "unchunked": {"use_chunking": False},
    }
    if request.param not in options:
        return source
    return rewrite([source], tmp_path / "copy.mcap", **options[request.param])


def test_timelines_labels_and_order_come_back(survey):
    rows = sql(survey, 'SELECT n, countdown, dive, recording, robot FROM "/depth" ORDER BY n')
    assert [list(row.values()) for row in rows] == [
        [n, 999 - n, None if n < 500 else (n - 500) * 10**9, "survey-a", "a"] for n in range(1000)
    ]
    assert numbers(cat(survey, "--topic", "/depth")) == list(range(1000))
    assert get(survey, "/depth", "--at", 1999) == {"n": 19}
    assert get(survey, "/depth", "--timeline", "countdown", "--at", 10) == {"n": 989}
    assert get(survey, "/depth", "--timeline", "dive", "--at", "2.5s") == {"n": 502}
    assert get(survey, "/depth", "--timeline", "dive", "--at", "-1") is None


def test_the_last_static_call_wins_whatever_its_log_time(survey):
    assert get(survey, "/offset", "--at", 0) == {"n": 800}
    assert row(survey, 'SELECT log_time, n FROM "/offset"') == [None, 800]
    history = cat(survey, "--topic", "/offset")
    assert [(line["static"], line["message"]["n"]) for line in history] == [
        (True, 800),
        (True, 400),
        (True, 0),
    ]
    (recording,) = info(survey)["recordings"]
    assert [(t["name"], t["count"], t["static"]) for t in recording["topics"]] == [
        ("/depth", 1000, False),
        ("/offset", 1, True),
    ]


def test_two_robots_stay_apart_in_a_stock_merge(samples, tmp_path):
    merged = rewrite([samples / "sdk-a.mcap", samples / "sdk-b.mcap"], tmp_path / "both.mcap")
    assert sql(merged, 'SELECT robot, n FROM "/offset" ORDER BY 1') == [
        {"robot": "a", "n": 800},
        {"robot": "b", "n": 800},
    ]
    assert "survey-a, survey-b" in run("get", merged, "--topic", "/depth").one_line(1)
    assert get(merged, "/depth", "--recording", "survey-b") == {"n": 999}


def test_our_index_finds_a_frame_without_reading_other_chunks(samples, tmp_path):
    path = tmp_path / "long.mcap"
    shutil.copy(samples / "sdk-long.mcap", path)
    for index in chunk_indexes(path):
        if not 50_000 < index.message_start_time < 150_000:
            damage_chunk(path, index)
    assert get(path, "/count", "--timeline", "frame", "--at", 200_001) == {"n": 100_000}
    assert run("cat", path).status == 3


class Author:
    """Writes the profile as docs/mcap-profile.md describes it."""

    def __init__(self, recorder, samples):
        with (samples / "sdk-a.mcap").open("rb") as file:
            (schema,) = make_reader(file).get_summary().schemas.values()
        files = descriptor_pb2.FileDescriptorSet.FromString(schema.data).file
        self.message = message_factory.GetMessages(files)["tailrace.Runs"]
        self.recorder = recorder
        self.log = recorder.log
        self.side = self.channel(
            "/tailrace/runs",
            0,
            "runs",
            encoding="protobuf",
            schema=(schema.name, "protobuf", schema.data),
        )

    def channel(self, topic, number, role="temporal", extra=None, **options):
        tag = {
            "version": "1",
            "recording": "r",
            "writer": "f" * 16,
            "channel": str(number),
            "role": role,
        }
        metadata = {f"tailrace.{key}": value for key, value in (tag | (extra or {})).items()}
        return self.recorder.channel(topic, metadata=metadata, **options)

    def runs(self, *runs):
        self.log(self.side, 0, self.message(version=1, runs=runs).SerializeToString())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "authored.mcap"


def test_partial_rows_and_clears(samples, path):
    with record(path) as recorder:
        author = Author(recorder, samples)
        arm = author.channel("/robot/arm", 1)
        clears = author.channel("/tailrace/clears", 2, "clears")
        author.runs(
            {"channel": 1, "first_sequence": 1, "count": 2, "partial": True, "fields": ["b"]}
        )
        author.log(arm, 10, {"a": 1, "b": 1}, sequence=0)
        author.log(arm, 20, {"a": 0, "b": 2}, sequence=1)
        author.log(clears, 30, {"topic": "/robot", "recursive": True})
        author.log(arm, 40, {"b": 3}, sequence=2)
    assert [get(path, "/robot/arm", "--at", at) for at in (10, 20, 30, 40)] == [
        {"a": 1, "b": 1},
        {"a": 1, "b": 2},
        None,
        {"b": 3},
    ]
    assert row(path, 'SELECT list(a ORDER BY b), list(b ORDER BY b) FROM "/robot/arm"') == [
        [1, None, None],
        [1, 2, 3],
    ]


def test_a_copy_shows_at_its_original_time_and_with_its_whole_sequence_number(samples, path):
    with record(path) as recorder:
        author = Author(recorder, samples)
        copies = author.channel("/mode", 1, extra={"copy": "true"})
        author.runs(
            {
                "channel": 1,
                "copy": True,
                "first_sequence": 2**32 + 5,
                "count": 1,
                "log_time": [70, 1],
            }
        )
        author.log(copies, 9000, {"name": "auto"}, sequence=5)
    assert [(line["log_time"], line["sequence"]) for line in cat(path)] == [(70, 2**32 + 5)]
    assert get(path, "/mode", "--at", 70) == {"name": "auto"}


def test_a_later_version_is_read_as_plain_mcap_and_named(samples, path):
    with record(path) as recorder:
        author = Author(recorder, samples)
        author.log(author.channel("/a", 1, "hologram", {"version": "2"}), 1, {"n": 1})
    outcome = run("cat", path)
    assert numbers(outcome.objects) == [1]
    assert "version 2" in outcome.one_line(0)
