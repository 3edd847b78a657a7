"""Two processes with one folder or path. The first is held at each of its calls in turn, while the
second does all its work."""

import fcntl
import subprocess

import pytest

from command import TIMEOUT, command, run
from faults import CHANGES, FAULTS, logger, numbers_in, restore, sample, snapshot
from lakes import column
from recordings import counting

COUNT = 60
ALL = list(range(COUNT))
ROTATING = {"count": COUNT, "flush_every": 12, "rotate_size": 5000}
CALLS = f"{CHANGES} lock close"


def each_hold(system, arguments, most=1000):
    """Yields a function that lets the held program finish."""
    before = snapshot(system.folder)
    for at in sample(range(1, system.count_calls(arguments, CALLS) + 1), most):
        restore(system.folder, before)
        with system.stopped_at(arguments, CALLS, at) as finish:
            yield finish


def log(path, **settings):
    return subprocess.run(logger(path, **settings), capture_output=True, text=True, timeout=TIMEOUT)


def test_two_of_one_name_share_a_folder_and_keep_deletes_only_its_own(system, disk):
    for finish in each_hold(system, logger(disk / "run", **ROTATING)):
        assert log(disk / "run", **ROTATING, run=1, keep=1).returncode == 0
        assert finish().status == 0
        assert numbers_in(snapshot(disk)) == ALL
        assert numbers_in(snapshot(disk), run=1)[-1] == COUNT - 1


def test_a_name_that_another_has_used_and_deleted_is_not_used_again(system, disk):
    with system.stopped_at(logger(disk, **ROTATING), "write", 2) as finish:
        assert log(disk, **ROTATING, run=1, keep=1).returncode == 0
        between = snapshot(disk)
        assert finish().status == 0
    assert min(snapshot(disk).keys() - between.keys()) > max(between)


@pytest.mark.parametrize("fault", ["descriptors", "reading"])
def test_a_run_that_goes_on_is_not_an_earlier_run(system, disk, fault):
    first = logger(disk, **ROTATING)
    system.count_calls(first, "write")
    at = 2 + [call.endswith("3.mcap") for call in system.struck()].index(True)
    second = logger(disk, count=1, run=1, keep=1, prune_earlier_runs=1)
    with system.stopped_at(first, "write", at) as finish:
        for call in range(1, 1000):
            system.run(second, FAULTS[fault], call, 1)
            if not system.struck():
                break
            for name, content in snapshot(disk).items():
                if numbers_in({name: content}, run=1):
                    (disk / name).unlink()
        assert finish().status == 0
    assert numbers_in(snapshot(disk)) == ALL


@pytest.mark.parametrize("first_overwrites", [0, 1])
@pytest.mark.parametrize("second_overwrites", [0, 1])
def test_one_path_has_one_writer_at_a_time(system, disk, first_overwrites, second_overwrites):
    path = disk / "run.mcap"
    for finish in each_hold(system, logger(path, count=COUNT, overwrite=first_overwrites)):
        second = log(path, count=COUNT, run=1, overwrite=second_overwrites)
        first = finish()
        stored = [numbers_in(snapshot(disk), run) for run in (0, 1)]
        assert sorted(stored) == [[], ALL]
        assert run("cat", path).status == 0
        # Whoever's messages are not there was told so, or was overwritten after its end.
        assert first.status == 0 if stored[0] else first.status == 1 or second_overwrites
        assert second.returncode == 0 if stored[1] else second.returncode == 1 or first_overwrites


def test_a_reader_that_looks_for_the_lock_does_not_cost_the_writer_it(system, disk):
    path = disk / "run.mcap"
    arguments = logger(path, count=COUNT, overwrite=1)
    path.touch()
    with path.open() as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        with system.stopped_at(arguments, "lock", 2) as finish:
            reader.close()
            assert finish().status == 0
    assert numbers_in(snapshot(disk)) == ALL


@pytest.mark.parametrize("output", ["out.mcap", "out"])
def test_two_merges_to_one_output_leave_one_of_them_whole(system, disk, tmp_path, output):
    for number in (0, 1):
        log(tmp_path / f"{number}.mcap", count=COUNT, run=number)
    first = command("merge", tmp_path / "0.mcap", "-o", disk / output)
    for finish in each_hold(system, first, 8):
        second = run("merge", tmp_path / "1.mcap", "-o", disk / output)
        statuses = [finish().status, second.status]
        stored = [numbers_in(snapshot(disk), run) for run in (0, 1)]
        assert sorted(stored) == [[], ALL]
        assert statuses[stored.index(ALL)] == 0
        assert sorted(statuses) == ([0, 1] if output == "out" else [0, 0])
        assert [path.name for path in disk.iterdir()] == [output]


def test_a_merge_does_not_replace_a_file_that_is_being_written(system, disk, tmp_path):
    source = counting(tmp_path / "in.mcap", range(3))
    with system.stopped_at(logger(disk / "run.mcap", count=COUNT), "write", 2) as finish:
        assert "it is being written" in run("merge", source, "-o", disk / "run.mcap").one_line(1)
        assert finish().status == 0
    assert numbers_in(snapshot(disk)) == ALL


def test_two_exports_to_one_folder_add_each_message_once(system, disk, tmp_path):
    source = counting(tmp_path / "in.mcap", ALL)
    arguments = command("export", source, "--label", "robot=r7", "-o", disk / "lake")
    for finish in each_hold(system, arguments, 5):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(arguments, **pipes) as second:
            note = second.stderr.readline()
            assert (finish().status, second.wait(TIMEOUT)) == (0, 0), note
        assert column(disk / "lake") == ALL


def test_two_merges_to_one_empty_folder_leave_one_of_them_whole(system, disk, tmp_path):
    for number in (0, 1):
        log(tmp_path / f"{number}.mcap", count=COUNT, run=number)
    (disk / "out").mkdir()
    first = command("merge", tmp_path / "0.mcap", "-o", disk / "out")
    for finish in each_hold(system, first, 8):
        second = run("merge", tmp_path / "1.mcap", "-o", disk / "out")
        statuses = [finish().status, second.status]
        assert sorted(statuses) == [0, 1]
        assert numbers_in(snapshot(disk), statuses.index(0)) == ALL
        assert [path.name for path in (disk / "out").iterdir()] == ["out_0.mcap"]
