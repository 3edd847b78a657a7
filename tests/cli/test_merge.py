"""What `merge` keeps of its sources, and how it treats the disk."""

import resource
import signal

import pytest
from mcap.reader import make_reader

from command import cat, get, info, merge, run, sql, topic_counts
from recordings import (
    chunk_indexes,
    counting,
    damage_chunk,
    numbers,
    record,
    rewrite,
    stock_messages,
    summary_of,
)
from script import scripted


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    return counting(tmp_path / "in/run.mcap", range(20))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.mcap"


def test_our_files_keep_their_timelines_labels_and_order(samples, out):
    sources = [samples / "sdk-a.mcap", samples / "sdk-b.mcap"]
    merge(out, *sources)
    assert cat(out) == cat(*sources)
    text = 'FROM "/depth" ORDER BY ALL'
    assert sql(out, text) == run("query", *sources, text, "--format", "jsonl").objects
    assert info(out)["recordings"] == info(*sources)["recordings"]
    assert get(out, "/offset", "--recording", "survey-b") == {"n": 800}


def test_clashing_ids_are_remapped_and_equal_channels_join(tmp_path, out):
    schemas = {name: (name, "jsonschema", f'{{"title": "{name}"}}') for name in "AB"}
    for n, name in enumerate("ABA"):
        with record(tmp_path / f"{n}.mcap") as recorder:
            channel = recorder.channel(f"/{name}", schema=schemas[name], metadata={"k": name})
            recorder.channel("/silent")
            recorder.log(channel, 10 - n, {"n": n}, sequence=70 + n, publish_time=n)
    merge(out, tmp_path / "?.mcap")
    with out.open("rb") as file:
        found = make_reader(file).iter_messages(topics=["/A", "/B"], log_time_order=False)
        assert [
            (c.topic, s.name, c.metadata["k"], m.log_time, m.publish_time, m.sequence)
            for s, c, m in found
        ] == [("/A", "A", "A", 8, 2, 72), ("/B", "B", "B", 9, 1, 71), ("/A", "A", "A", 10, 0, 70)]
    topics = sorted(channel.topic for channel in summary_of(out).channels.values())
    assert topics == ["/A", "/B", "/silent", "/tailrace/runs"]


def test_attachments_and_metadata_stay_and_identical_ones_collapse(tmp_path, out):
    for n in range(2):
        with record(tmp_path / f"{n}.mcap") as recorder:
            for value in ("shared", f"own {n}"):
                recorder.writer.add_attachment(1, 2, "notes", "text/plain", value.encode())
                recorder.writer.add_metadata("vehicle", {"value": value})
    merge(out, tmp_path / "?.mcap")
    with out.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        attachments = [a.data.decode() for a in reader.iter_attachments()]
        metadata = [m.metadata["value"] for m in reader.iter_metadata() if m.name == "vehicle"]
    assert attachments == metadata == ["shared", "own 0", "own 1"]


def test_rotated_files_give_a_stock_reader_each_thing_once_at_its_own_time(tmp_path, out):
    with scripted(tmp_path / "run", rotate_size=5000) as script:
        script.call("attach", "map", "pixels")
        script.call("metadata", "build", "7")
        script.log("/calibration", 1, {"fx": 525}, static=True)
        for n in range(100):
            script.log("/n", 100 + n, {"n": n})
            script.call("flush")
    first, *others = sorted((tmp_path / "run").iterdir())
    assert len(others) > 1
    merge(out, *others)
    times = [message.log_time for topic, message in stock_messages(out) if topic != "/n"]
    assert times == [1]
    merge(out, first, *others)
    (file,) = info(out)["sources"]
    assert (len(file["attachments"]), len(file["metadata"])) == (1, 1)
    assert len(stock_messages(out)) == 101


@pytest.mark.parametrize(("name", "stored"), [("zstd", "zstd"), ("lz4", "lz4"), ("none", "")])
def test_compression(source, out, name, stored):
    merge(out, source, "--compression", name)
    assert {index.compression for index in chunk_indexes(out)} == {stored}
    assert cat(out) == cat(source)


def test_both_ends_of_a_clip_are_included(source, out):
    assert numbers(cat(merge(out, source, "--start", 5, "--end", 7))) == [5, 6, 7]


def test_an_empty_clip_says_where_the_data_is(source, out):
    note = run("merge", source, "-o", out, "--start", "1s").one_line(0)
    assert "from 1970-01-01T00:00:00Z to 1970-01-01T00:00:00.000000019Z" in note
    assert topic_counts(out) == {"/n": 0}


def test_topics_bring_their_own_clears(tmp_path, out):
    with scripted(tmp_path / "run.mcap") as script:
        for topic in ("/world/a", "/world/b"):
            script.log(topic, 1, {"n": 1})
        script.clear("/world/b", 2)
        script.clear("/world", 3, recursive=True)
    merge(out, tmp_path / "run.mcap", "--topic", "/world/a")
    assert topic_counts(out) == {"/world/a": 1, "/tailrace/clears": 1}
    assert [get(out, "/world/a", "--at", at) for at in (2, 3)] == [{"n": 1}, None]


def test_labels_are_stored(source, out):
    merge(out, source, "--label", "robot=r7")
    assert sql(out, 'SELECT DISTINCT recording, robot FROM "/n"') == [
        {"recording": "in", "robot": "r7"}
    ]


@pytest.mark.parametrize(
    "keep",
    [
        lambda channel, message: channel.topic == "/n",
        lambda channel, message: channel.topic != "/n" or message.log_time % 3 == 0,
    ],
    ids=["no side channel", "some messages"],
)
def test_a_stock_filter_leaves_the_rest_whole(source, out, tmp_path, keep):
    filtered = rewrite([merge(out, source)], tmp_path / "filtered.mcap", keep=keep, chunk_size=99)
    assert numbers(cat(filtered)) == [m.log_time for _, m in stock_messages(filtered)]
    if len(summary_of(filtered).channels) > 1:
        assert cat(filtered, out) == cat(source)


def test_standard_input_and_an_unfinished_file(source, out):
    cut = source.read_bytes()[: chunk_indexes(source)[2].chunk_start_offset + 9]
    assert "unfinished" in run("merge", "-", "-o", out, input=cut).one_line(0)
    assert numbers(cat(out)) == list(range(chunk_indexes(source)[2].message_start_time))


def test_damage_is_reported_and_costs_only_itself(source, out):
    with record(source, chunk_size=1) as recorder:
        recorder.writer.add_attachment(0, 0, "map.pgm", "", b"pixels")
        channel = recorder.channel("/n")
        for n in range(3):
            recorder.log(channel, n, {"n": n})
    damage_chunk(source, chunk_indexes(source)[1])
    source.write_bytes(source.read_bytes().replace(b"pixels", b"pixies"))
    assert "'map.pgm' fails its CRC check" in run("merge", source, "-o", out).one_line(3)
    assert numbers(cat(out)) == [0, 2]


def test_a_source_is_never_the_output(source, tmp_path):
    (tmp_path / "link.mcap").symlink_to(source)
    unreadable = source.with_name("notes.mcap")
    unreadable.write_text("precious")
    before = source.read_bytes()
    for output in (source, tmp_path / "link.mcap", unreadable):
        assert "is one of the sources" in run("merge", source.parent, "-o", output).one_line(1)
    with source.open("rb") as file:
        assert "is one of the sources" in run("merge", "-", "-o", source, stdin=file).one_line(1)
    assert "is not empty" in run("merge", source, "-o", source.parent).one_line(1)
    assert (source.read_bytes(), unreadable.read_text()) == (before, "precious")


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))


@pytest.mark.parametrize("name", ["out.mcap", "folder"])
def test_a_failed_write_changes_nothing(source, out, tmp_path, name):
    out.write_text("earlier")
    outcome = run("merge", source, "-o", tmp_path / name, preexec_fn=limit_file_size)
    assert "File too large" in outcome.one_line(1)
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.mcap"]


def test_mistakes_name_their_cause(source, out, tmp_path):
    assert 'the nearest is "/n"' in run("merge", source, "-o", out, "-t", "n").one_line(1)
    assert "No such file" in run("merge", source, "-o", tmp_path / "no/out.mcap").one_line(1)
    assert "is not a folder" in run("merge", source, "-o", f"{source}/").one_line(1)
    with record(source) as recorder:
        recorder.channel("/future", metadata={"tailrace.version": "2"})
    outcome = run("merge", source, "-o", out)
    assert outcome.status == 1
    assert "cannot merge /future: it follows version 2" in outcome.err
    assert not out.exists()
