"""Following sources that come, go, are replaced, or are pipes."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import foxglove
import pytest
import zstandard

import tailrace as tr
from command import run
from follower import following
from recordings import chunk_indexes, counting, record
from server import serving

SUM = {"sql": 'SELECT count(*) AS count, sum(n) AS sum FROM "/n"'}


def content_of(tmp_path, numbers, **options):
    return counting(tmp_path / ".draft", numbers, **options).read_bytes()


def state_when(server, condition):
    state = server.ask("/api/state")
    while not condition(state):
        state = server.ask(f"/api/state?after={state['version']}")
    return state


def has_problem(text):
    return lambda state: any(text in problem["message"] for problem in state["problems"])


@pytest.mark.parametrize("source", ["run/a.mcap", "run/*.mcap", "run/new/"])
def test_a_source_that_does_not_exist_yet(tmp_path, source):
    (tmp_path / "run").mkdir()
    with following(f"{tmp_path}/{source}") as follower:
        assert "waiting for it to appear" in follower.note()
        (tmp_path / "run/new").mkdir()
        counting(tmp_path / ("run/new/a.mcap" if "new" in source else "run/a.mcap"), range(10))
        assert follower.rest() == list(range(10))


def test_standard_input_is_printed_as_it_comes(tmp_path):
    content = content_of(tmp_path, range(30))
    first = chunk_indexes(tmp_path / ".draft")[0]
    cut = first.chunk_start_offset + first.chunk_length + 3
    with following("-", stdin=subprocess.PIPE, bufsize=0) as follower:
        follower.process.stdin.write(content[:cut])
        count = first.message_end_time + 1
        assert follower.take(count) == list(range(count))
        follower.process.stdin.write(content[cut:] + content_of(tmp_path, range(30, 40)))
        follower.process.stdin.close()
        assert follower.rest() == list(range(count, 40))


@pytest.mark.parametrize("compress", [bytes, zstandard.compress], ids=["plain", "zstd"])
def test_a_named_pipe(tmp_path, compress):
    os.mkfifo(tmp_path / "pipe")
    with following(tmp_path / "pipe") as follower:
        (tmp_path / "pipe").write_bytes(compress(content_of(tmp_path, range(10))))
        assert follower.rest() == list(range(10))


def test_a_named_pipe_outlives_its_writers_until_ctrl_c(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with serving(tmp_path / "pipe") as server:
        for count, numbers in ((10, range(10)), (15, range(10, 15))):
            (tmp_path / "pipe").write_bytes(content_of(tmp_path, numbers))
            server.wait_for_count(count)
        assert server.ask("/api/sql", SUM)["rows"] == [{"count": 15, "sum": 105}]


def test_a_pipe_that_is_cut_short_is_unfinished(tmp_path):
    outcome = run("cat", "--follow", "-", input=content_of(tmp_path, range(10))[:-40])
    assert "unfinished" in outcome.one_line(0)
    assert len(outcome.objects) == 10


def test_a_long_pipe_does_not_fill_the_disk(tmp_path):
    with record(tmp_path / "long.mcap", use_chunking=False) as recorder:
        wanted, other = recorder.channel("/n"), recorder.channel("/other")
        for n in range(150):
            recorder.log(other, n, bytes(1 << 20))
            recorder.log(wanted, n, {"n": n})
    with following("-", "--topic", "/n", stdin=subprocess.PIPE) as follower:
        follower.process.stdin.write((tmp_path / "long.mcap").read_bytes())
        follower.process.stdin.flush()
        assert follower.take(150) == list(range(150))
        files = [path.stat() for path in Path(f"/proc/{follower.process.pid}/fd").iterdir()]
        spool = max(files, key=lambda file: file.st_size)
        assert spool.st_size > 150 << 20 > 2 * spool.st_blocks * 512


def test_our_rotation_with_old_files_deleted_has_no_gap_or_repeat(tmp_path):
    chance = random.Random(1)
    (tmp_path / "run").mkdir()
    with following(tmp_path / "run") as follower:
        with tr.Recording("rover") as recording:
            recording.save(tmp_path / "run", rotate_size=64 << 10, keep=3)
            recording.log("/static", {"n": -1}, static=True)
            recording.flush()
            assert follower.take(1) == [-1]
            for n in range(100):
                recording.log("/n", {"n": n, "noise": chance.randbytes(8000).hex()})
                recording.flush()
                assert follower.take(1) == [n]
            assert len(list(Path(f"/proc/{follower.process.pid}/fd").iterdir())) < 16
        assert follower.rest() == []
    assert min(path.name for path in (tmp_path / "run").iterdir()) > "rover-000009.mcap"


@pytest.mark.parametrize("compresses", [False, True])
def test_a_ros2_bag_is_followed_across_its_splits(tmp_path, compresses):
    """Its recorder closes a file before it makes the next, and may then compress it."""
    (bag := tmp_path / "bag").mkdir()
    with following(bag) as follower:
        for part in range(3):
            path = counting(bag / f"bag_{part}.mcap", range(part * 5, part * 5 + 5))
            assert follower.take(5) == list(range(part * 5, part * 5 + 5))
            if compresses:
                Path(f"{path}.zstd").write_bytes(zstandard.compress(path.read_bytes()))
                path.unlink()
        assert follower.rest() == []


def test_a_file_that_came_and_went_unseen_is_reported(tmp_path):
    (folder := tmp_path / "run").mkdir()
    counting(folder / "part_0.mcap", range(5))
    with following(folder, "--until", "never") as follower:
        follower.take(5)
        follower.process.send_signal(signal.SIGSTOP)
        os.waitpid(follower.process.pid, os.WUNTRACED)
        counting(folder / "part_1.mcap", range(5, 10)).unlink()
        counting(folder / "part_2.mcap", range(10, 15))
        follower.process.send_signal(signal.SIGCONT)
        assert follower.take(5) == list(range(10, 15))
        follower.process.send_signal(signal.SIGINT)
        assert "part_1.mcap: skipped: it was deleted before" in follower.note()
        assert follower.process.wait() == 3


def replace_by_renaming(path, content):
    path.with_name("new").write_bytes(content)
    path.with_name("new").replace(path)


def overwrite_in_place(path, content):
    with path.open("r+b") as file:
        file.write(content)


@pytest.mark.parametrize("replace", [replace_by_renaming, overwrite_in_place, Path.write_bytes])
def test_a_file_replaced_by_one_of_equal_size_gives_the_new_answers(tmp_path, replace):
    path = counting(tmp_path / "run.mcap", range(10, 20))
    content = content_of(tmp_path, range(20, 30))
    assert len(content) == path.stat().st_size
    plot = {"topic": "/n", "path": ["n"], "start": 0, "end": 99, "buckets": 100}
    with serving(path) as server:
        server.wait_for_count(10)
        assert server.ask("/api/series", plot)["values"] == list(range(10, 20))
        replace(path, content)
        state_when(server, has_problem("is read from its start"))
        state_when(
            server,
            lambda s: (
                [r["timelines"][0]["end"] for r in s["recordings"] if r["timelines"]] == ["29"]
            ),
        )
        assert server.ask("/api/series", plot)["values"] == list(range(20, 30))
        assert server.ask("/api/sql", SUM)["rows"] == [{"count": 10, "sum": 245}]


def test_our_file_replaced_by_a_copy_of_itself_keeps_its_rows(tmp_path):
    with tr.Recording("rover") as recording:
        recording.save(path := tmp_path / "run.mcap")
        recording.log("/n", {"n": 7})
    with serving(path) as server:
        before = server.wait_for_count(1)["recordings"]
        shutil.copy(path, tmp_path / "copy").replace(path)
        state_when(server, lambda s: s["recordings"] not in ([], before))
        server.wait_for_count(1)


def test_a_file_that_is_truncated_serves_nothing_stale(tmp_path):
    path = counting(tmp_path / "run.mcap", range(10))
    with serving(path) as server:
        server.wait_for_count(10)
        path.write_bytes(b"")
        state_when(server, lambda state: has_problem("shrank")(state) and not state["recordings"])
        assert server.request("/api/message", {"topic": "/n"})[0] == 404


@pytest.mark.parametrize("source", ["run", "run/a.mcap"])
def test_a_file_that_is_renamed_goes_on_with_no_repeat(tmp_path, source):
    content = content_of(tmp_path, range(30))
    cut = chunk_indexes(tmp_path / ".draft")[1]
    (tmp_path / "run").mkdir()
    with (
        (tmp_path / "run/a.mcap").open("wb", buffering=0) as file,
        following(tmp_path / source) as follower,
    ):
        file.write(content[: cut.chunk_start_offset])
        assert follower.take(cut.message_start_time) == list(range(cut.message_start_time))
        (tmp_path / "run/a.mcap").rename(tmp_path / "run/b.mcap")
        assert "a.mcap: renamed" in follower.note()
        file.write(content[cut.chunk_start_offset :])
        assert follower.rest() == list(range(cut.message_start_time, 30))


def test_a_deleted_file_is_reported_and_its_past_is_gone(tmp_path):
    path = counting(tmp_path / "run.mcap", range(10))
    with serving(path) as server:
        server.wait_for_count(10)
        path.unlink()
        state = state_when(server, lambda s: has_problem("deleted")(s) and s["collected"])
        assert [(span["start"], span["end"]) for span in state["collected"]] == [("0", "8")]
        assert server.request("/api/message", {"topic": "/n", "at": 3})[0] == 410
        assert server.ask("/api/message", {"topic": "/n"})["message"] == {"n": 9}
        assert server.ask("/api/sql", SUM)["collected"] == state["collected"]


def test_a_writer_that_died_leaves_an_unfinished_recording(tmp_path):
    program = f"""import sys, tailrace as tr
recording = tr.Recording("rover")
recording.save({str(tmp_path / "run.mcap")!r})
recording.log("/n", {{"n": 1}})
recording.flush()
sys.stdin.read()"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as writer:
        with serving(tmp_path / "run.mcap") as server:
            server.wait_for_count(1)
            assert server.ask("/api/state")["sources"][0]["state"] == "following"
            writer.kill()
            state_when(server, lambda state: state["sources"][0]["state"] == "unfinished")
        with serving(tmp_path / "run.mcap") as server:
            server.wait_for_count(1)
            state_when(server, lambda state: state["sources"][0]["state"] == "unfinished")


@pytest.mark.parametrize("use_chunks", [True, False])
def test_the_setting_that_is_named_removes_a_recorders_lag(tmp_path, use_chunks):
    context = foxglove.Context()
    options = foxglove.mcap.MCAPWriteOptions(use_chunks=use_chunks)
    with foxglove.open_mcap(path := tmp_path / "run.mcap", context=context, writer_options=options):
        channel = foxglove.Channel("/n", message_encoding="json", context=context)
        for n in range(100):
            channel.log({"n": n, "pad": "x" * 1000})
        outcome = run("cat", path)
        assert (len(outcome.objects) > 80) if not use_chunks else outcome.objects == []
        assert "the Foxglove SDK may be holding messages back" in outcome.one_line(0)
        with serving(path) as server:
            state = state_when(server, lambda state: "lag" in state["sources"][0])
            assert "use_chunks" in state["sources"][0]["lag"]["advice"]


def test_an_idle_follower_never_wakes(tmp_path):
    (tmp_path / "run").mkdir()
    path = counting(tmp_path / "run/a.mcap", range(5))
    with following(path, "--until", "never") as follower:
        follower.take(5)

        def wakings():
            tasks = Path(f"/proc/{follower.process.pid}/task").glob("*/status")
            return [
                line for task in tasks for line in task.read_text().split("\n") if "ctxt" in line
            ]

        # It may still be on its way to sleep.
        for _ in range(100):
            before = wakings()
            time.sleep(0.3)
            if wakings() == before:
                return
        pytest.fail("it wakes by itself")
