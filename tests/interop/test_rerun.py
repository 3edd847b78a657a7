"""Files that several versions of Rerun's SDK wrote, against what Rerun itself reads in them."""

import json
import struct
from collections import defaultdict

import pytest

from command import SHARED, cat, get, info, needs_shared, row, run, sql
from rerun_sdk import FIXTURES, is_like_batch, log_time_of, sdk_rows, times_in_sql
from server import serving

VERSIONS = ["0.23.4", "0.24.1", "0.28.2", "0.36.2", "0.47.0"]
ANSWERS = json.loads((FIXTURES / "answers.json").read_text())
CORPUS = SHARED / "corpus"


@pytest.fixture(params=VERSIONS)
def rrd(request):
    return FIXTURES / f"{request.param}.rrd"


def components(message):
    return {name: value for name, value in (message or {}).items() if name != "value"}


def assert_same(ours, theirs, where):
    assert ours.keys() == theirs.keys(), where
    for name, batch in theirs.items():
        assert is_like_batch(ours[name], batch), (where, name, ours[name], batch)


def assert_reads_as_the_sdk(path, expected):
    lines = defaultdict(list)
    for line in cat(path):
        lines[line["topic"]].append(line)
    assert lines.keys() == expected.keys()
    for entity, rows in expected.items():
        for line, theirs in zip(lines[entity], sorted(rows, key=log_time_of), strict=True):
            assert (line["log_time"], line["static"]) == (log_time_of(theirs), not theirs["times"])
            assert_same(components(line["message"]), theirs["components"], entity)


def test_every_row(rrd):
    assert_reads_as_the_sdk(rrd, sdk_rows(rrd))


def test_latest_at(rrd):
    with serving(rrd) as server:
        server.wait_for_count(sum(t["count"] for t in info(rrd)["recordings"][0]["topics"]))
        for entity, answers in ANSWERS.items():
            for frame, expected in answers["latest"].items():
                # Rerun's dataframes forget an ancestor's clear after its own frame.
                if entity.startswith("/world/") and int(frame) > 8:
                    expected = answers["latest"]["8"]
                question = {"topic": entity, "timeline": "frame", "at": frame}
                message = server.ask("/api/message", question).get("message")
                assert_same(components(message), expected, (entity, frame))


@pytest.mark.parametrize("entity", ANSWERS)
def test_ranges(rrd, entity):
    """Rerun gives one row for each time, with the static values, and an empty one for a clear."""
    static = {}
    found = defaultdict(dict)
    text = (
        f'SELECT * FROM "{entity}" WHERE frame IS NULL OR frame BETWEEN 1 AND 8 ORDER BY log_time'
    )
    for line in sql(rrd, text):
        written = {name: value for name, value in line.items() if ":" in name and value is not None}
        (static if line["frame"] is None else found[line["frame"]]).update(written)
    expected = {
        int(frame): values
        for frame, values in ANSWERS[entity]["range"].items()
        if 1 <= int(frame) <= 8 and values.keys() - static.keys()
    }
    if entity == "/world/c":
        # A clear follows this row at the same frame. Rerun shows the clear; SQL keeps the history.
        assert ANSWERS[entity]["range"]["8"] == {}
        expected[8] = {"Points3D:positions": [[0, 0, 2]]}
    assert found.keys() == expected.keys()
    for frame, values in expected.items():
        assert_same(found[frame] | static, values, frame)


def test_info(rrd):
    summary = info(rrd)
    assert summary["sources"][0]["state"] == "finished"
    assert summary["sources"][0]["library"] == f"Rerun {rrd.stem}"
    (recording,) = summary["recordings"]
    assert (recording["id"], recording["name"]) == (f"run-{rrd.stem}", "rover")
    lines = {t["name"]: (t["kind"], t["start"], t["end"]) for t in recording["timelines"]}
    assert lines["frame"] == ("sequence", 0, 9)
    assert lines["sim"] == ("duration", 0, 2_250_000_000)


def test_single_values_need_no_index(rrd):
    assert row(rrd, 'SELECT max(value), count(sim) FROM "/speed"') == [13.5, 5]
    assert row(rrd, 'SELECT max(value), sum("Scalars:scalars"[2]) FROM "/joints"') == [None, 9]
    text = """SELECT "TextLog:text" FROM "/log" WHERE "TextLog:level" = 'WARN' """
    assert row(rrd, text) == ["low battery"]
    assert get(rrd, "/speed", "--timeline", "sim", "--at", "600ms")["value"] == 3


def test_plots():
    def plot(topic, *path):
        question = {"timeline": "frame", "start": 0, "end": 10, "buckets": 100}
        return server.ask("/api/series", {"topic": topic, "path": path, **question})["values"]

    with serving(FIXTURES / "0.47.0.rrd") as server:
        server.wait_for_count(42)
        assert plot("/joints", "Scalars:scalars", 1) == [3, 1, 5]
        assert plot("/speed", "value")[-1] == 13.5
        assert plot(r"/shapes/own\ values", "volts", 0) == [24.5]


def test_a_folder_holds_a_recording_for_each_id():
    text = 'SELECT list(DISTINCT recording ORDER BY recording), count(*) FROM "/speed"'
    assert row(FIXTURES, text) == [[f"run-{version}" for version in VERSIONS], 7 * len(VERSIONS)]


def test_an_old_file_names_its_version(tmp_path):
    (tmp_path / "old.rrd").write_bytes(b"RRF2\x00\x16\x01\x00\x01\x01\x00\x00" + bytes(20))
    assert "Rerun 0.22.1, which is too old" in run("info", tmp_path / "old.rrd").one_line(1)


def test_damage_is_reported_and_the_rest_is_read(rrd, tmp_path):
    content = bytearray(rrd.read_bytes())
    content[12] = 9
    (tmp_path / "damaged.rrd").write_bytes(content)
    outcome = run("cat", tmp_path / "damaged.rrd")
    assert "at byte 12, a frame has the unknown kind 9" in outcome.one_line(3)
    assert outcome.objects == cat(rrd)


def test_merge_refuses(rrd, tmp_path):
    outcome = run("merge", rrd, "-o", tmp_path / "merged.mcap")
    assert f"{rrd}: a Rerun file cannot be merged" in outcome.one_line(1)
    assert list(tmp_path.iterdir()) == []


def without_footer(path, folder):
    """The newest SDK refuses the footer of a development build, and reads the rest."""
    content = path.read_bytes()
    offset = 12
    while content[offset] != 0:
        offset += 16 + struct.unpack_from("<Q", content, offset + 8)[0]
    (folder / path.name).write_bytes(content[:offset])
    return folder / path.name


@needs_shared
@pytest.mark.parametrize(
    "name", ["foxglove-tutorials/so100.rrd", "rerun-io-rerun/dataset-file1-0.28.rrd"]
)
def test_corpus(name, tmp_path):
    expected = sdk_rows(without_footer(CORPUS / name, tmp_path))
    assert_reads_as_the_sdk(CORPUS / name, expected)
    for entity, rows in expected.items():
        stamps = [theirs["times"] for theirs in rows]
        for timeline in set().union(*stamps) - {"log_time"}:
            times = sorted(stamp[timeline] for stamp in stamps if timeline in stamp)
            assert times_in_sql(CORPUS / name, entity, timeline) == times


@needs_shared
def test_corpus_files_that_the_newest_sdk_refuses():
    (line,) = cat(CORPUS / "rerun-io-rerun/example-0.23.rrd")
    assert (line["topic"], list(line["message"])) == ("/foo", ["TextDocument:text"])
    assert "Rerun 0.12.0" in run("info", CORPUS / "rerun-io-rerun/example-0.12.rrd").one_line(1)
