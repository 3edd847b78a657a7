"""That `export` writes each message once, whatever was exported before and however that ended."""

import fcntl
import itertools
import random
import resource
import shutil
import signal
import subprocess

import pyarrow.parquet as pq
import pytest

from command import BIN, ROOT, TIMEOUT, command, merge, run
from lakes import DAY, column, contents, export, files
from recordings import chunk_indexes, counting, damage_chunk, record
from script import scripted

NOTHING = "nothing new to export\n"


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "run").mkdir()
    return tmp_path / "run"


def log_ours(path, count, **options):
    with scripted(path, **options) as script:
        script.channel("/mode", latch=1)
        script.log("/mode", 0, {"n": -1})
        script.log("/map", 0, {"n": -2}, static=True)
        for n in range(count):
            script.log("/n", n, {"n": n})
            if n % 10 == 9:
                script.call("flush")
    return path


def export_as_it_grows(path, lake, *options):
    """Returns how many of the exports found something new."""
    whole, reports = path.read_bytes(), []
    for eighths in range(3, 9):
        path.write_bytes(whole[: len(whole) * eighths // 8])
        reports.append(export(lake, path, *options))
        assert export(lake, path, *options) == NOTHING
    return sum(report != NOTHING for report in reports)


def test_a_second_run_changes_nothing(folder, lake):
    export(lake, counting(folder / "a.mcap", range(20)))
    before = contents(lake)
    assert export(lake, folder) == NOTHING
    assert contents(lake) == before


def test_rotated_files_and_their_copies(folder, lake):
    parts = sorted(log_ours(folder, 600, rotate_size=4096).iterdir())
    assert len(parts) > 3
    for part in [parts[2], parts[0], folder]:
        assert export(lake, part) != NOTHING
    assert column(lake) == list(range(600))
    assert (column(lake, "/mode", "log_time"), column(lake, "/map")) == ([0], [-2])


@pytest.mark.parametrize("is_ours", [True, False])
def test_overlapping_clips_and_their_source(tmp_path, folder, lake, is_ours):
    path = folder / "a.mcap"
    log_ours(path, 100) if is_ours else counting(path, range(100))
    for start, end in [(10, 50), (40, 70)]:
        export(lake, merge(tmp_path / "clip.mcap", path, "--start", start, "--end", end))
    assert column(lake) == list(range(10, 71))
    export(lake, path)
    assert column(lake) == list(range(100))


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_growing_file(folder, lake, is_ours):
    path = folder / "a.mcap"
    log_ours(path, 300) if is_ours else counting(path, range(300))
    assert export_as_it_grows(path, lake) > 2
    assert column(lake) == list(range(300))


def test_a_growing_rerun_file(tmp_path, folder, lake):
    path = folder / "a.rrd"
    shutil.copyfile(ROOT / "tests/formats/rerun/0.23.4.rrd", path)
    export(tmp_path / "whole", path)
    assert export_as_it_grows(path, lake) > 2
    topics = {line["topic"] for line in run("cat", path).objects}
    assert len(topics) > 1
    for topic in topics:
        assert column(lake, topic, "log_time") == column(tmp_path / "whole", topic, "log_time")


def test_topics_chosen_at_different_lengths(folder, lake):
    path = folder / "a.mcap"
    with record(path, chunk_size=200) as recorder:
        channels = [recorder.channel(topic) for topic in ["/n", "/n", "/m"]]
        for n in range(300):
            recorder.log(channels[n % 3], n, {"n": n})
    whole = path.read_bytes()
    for share, topic in [(0.3, "/n"), (0.4, "/m"), (0.5, "/m"), (1, "/n"), (1, "/m")]:
        path.write_bytes(whole[: int(len(whole) * share)])
        assert export(lake, path, "--topic", topic) != NOTHING
    assert sorted(column(lake) + column(lake, "/m")) == list(range(300))


def test_a_line_waits_until_its_writer_has_finished_it(folder, lake):
    with (folder / "n.csv").open("w") as log:
        for text, numbers in [("time_ns,n\n1,10\n2,2", [10]), ("0\n3,3", [10, 20])]:
            print(text, end="", file=log, flush=True)
            export(lake, log.name)
            assert column(lake) == numbers
    export(lake, log.name)
    assert column(lake) == [3, 10, 20]


def test_another_run_that_meets_the_first_is_not_taken_for_it(folder, lake):
    for lines in ["1,10\n2,0\n", "1,11\n2,0\n3,5\n"]:
        (folder / "n.csv").write_text("time_ns,n\n" + lines)
        export(lake, folder / "n.csv")
    assert column(lake) == [0, 0, 5, 10, 11]


def test_equal_messages_are_two_and_each_robot_has_its_own(folder, lake):
    path = counting(folder / "a.mcap", [4, 4])
    for robot in ["r1", "r2", "r1"]:
        export(lake, path, robot=robot)
    assert column(lake, "/n", "robot") == ["r1", "r1", "r2", "r2"]


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_sound_copy_brings_what_damage_cost(folder, lake, is_ours):
    """The file is large, so that it is damaged far from the ends by which it is known."""
    path, noise = folder / "a.mcap", random.Random(1)
    messages = [{"n": n, "pad": noise.randbytes(30_000).hex()} for n in range(20)]
    if is_ours:
        with scripted(path) as script:
            for n, message in enumerate(messages):
                script.log("/n", n, message)
                script.call("flush")
    else:
        with record(path, chunk_size=1000) as recorder:
            channel = recorder.channel("/n")
            for n, message in enumerate(messages):
                recorder.log(channel, n, message)
    sound, chunks = path.read_bytes(), chunk_indexes(path)
    damage_chunk(path, chunks[10])
    assert run("export", path, "-o", lake).status == 3
    assert len(column(lake)) == 19
    path.write_bytes(sound)
    export(lake, path, robot=None)
    assert column(lake) == list(range(20))


def test_a_deleted_day_does_not_come_back(folder, lake):
    export(lake, counting(folder / "a.mcap", [1, DAY]))
    shutil.rmtree(lake / files(lake)[0].parent)
    counting(folder / "b.mcap", [DAY + 1])
    export(lake, folder)
    assert column(lake) == [DAY, DAY + 1]


def test_killed_at_each_step_of_each_commit(tmp_path, folder):
    """The second recording widens a type, so that there is a rewrite to kill too."""
    for name, numbers in {"a": [1, DAY], "b": [2.5]}.items():
        with scripted(folder / f"{name}.mcap", recording=name) as script:
            for n in numbers:
                script.log("/n", int(n), {"n": n})
    partial = set()
    for step in itertools.count(1):
        lake = tmp_path / f"lake{step}"
        preload = {"LD_PRELOAD": str(BIN / "libkill_at_step.so"), "KILL_AT_STEP": str(step)}
        outcome = run("export", folder, "-o", lake, env=preload)
        if outcome.status != -signal.SIGKILL:
            break
        seen = [n for name in files(lake) for n in pq.read_table(lake / name)["n"].to_pylist()]
        assert len(seen) == len(set(seen))
        partial.add(len(seen))
        export(lake, folder, robot=None)
        assert column(lake) == [1, 2.5, DAY]
        assert '"n" double' in (lake / "trino-tables.sql").read_text()
        assert not list((lake / "_tailrace/staging").iterdir())
    assert outcome.status == 0, outcome.err
    assert partial == {0, 1, 2, 3}


def test_killed_between_the_files_of_one_recording(folder, lake):
    with record(folder / "a.mcap") as recorder:
        schema = ("p/Large", "ros1msg", "uint32 n\nuint8[99996] pad")
        channel = recorder.channel("/n", "ros1", schema)
        for n in range(400):
            recorder.log(channel, n, n.to_bytes(100_000, "little"))
    arguments = [folder, "--memory-limit", "64MiB"]
    preload = {"LD_PRELOAD": str(BIN / "libkill_at_step.so"), "KILL_AT_STEP": "20"}
    outcome = run("export", *arguments, "--label", "robot=r7", "-o", lake, env=preload)
    assert outcome.status == -signal.SIGKILL
    assert 0 < len(column(lake)) < 400
    export(lake, *arguments)
    assert column(lake) == list(range(400))


def test_a_full_disk_costs_nothing(folder, lake):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    counting(folder / "a.mcap", range(5000))
    outcome = run("export", folder, "--label", "robot=r7", "-o", lake, preexec_fn=limit_files)
    assert "File too large" in outcome.one_line(1)
    assert [path.name for path in contents(lake)] == ["lock"]
    export(lake, folder)
    assert column(lake) == list(range(5000))


def test_exports_to_one_folder_take_turns(folder, lake):
    export(lake, counting(folder / "a.mcap", [0]))
    counting(folder / "b.mcap", range(1, 50))
    arguments = command("export", folder, "--label", "robot=r7", "-o", lake)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (lake / "_tailrace/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        exports = [subprocess.Popen(arguments, **pipes) for _ in range(3)]
        assert all("waiting for another export" in each.stderr.readline() for each in exports)
        exports[0].send_signal(signal.SIGINT)
        assert exports[0].wait(TIMEOUT) == 130
    assert [each.communicate(timeout=TIMEOUT)[0] for each in exports].count(NOTHING) == 1
    assert column(lake) == list(range(50))
