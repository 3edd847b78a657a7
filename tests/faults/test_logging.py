"""The SDK's files, when each call to the system fails in turn and when the power goes."""

import errno
import re
import subprocess

import pytest

from command import run
from faults import (
    FAULTS,
    HICCUPS,
    Fault,
    logger,
    numbers_in,
    restore,
    sample,
    snapshot,
    stock_read,
)
from power import blackouts

COUNT = 60
SMALL = {"count": COUNT, "flush_every": 12}
ROTATING = {**SMALL, "rotate_size": 5000}
LAYOUTS = {
    "file": ("run.mcap", {**SMALL, "sync": "periodic"}),
    # Large enough to be compressed on other threads.
    "large": ("run.mcap", {"count": COUNT, "noise": 10_000, "chunk_bytes": 150_000}),
    "folder": ("new/run/", ROTATING),
    "journal": ("new/run/", {**SMALL, "crash_safe": 1}),
}
SDK_FAULTS = ["full", "writing", "reading", "descriptors", "threads"]


def last_number(word, printed):
    return max(map(int, re.findall(rf"{word} (\d+)", printed)), default=0)


def earlier_run(folder):
    subprocess.run(logger(folder, run=1, **ROTATING), check=True, capture_output=True)


@pytest.mark.parametrize("fault", SDK_FAULTS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_message_is_stored_or_counted(system, disk, layout, fault):
    path, settings = LAYOUTS[layout]
    for outcome in system.fail_each_call(logger(f"{disk}/{path}", **settings), FAULTS[fault]):
        stored = numbers_in(snapshot(disk))
        assert stored == sorted(set(stored))
        if outcome.status != 0 or stored != list(range(COUNT)):
            assert FAULTS[fault].cause in outcome.err
        if "started" in outcome.out:
            assert len(stored) + last_number("dropped", outcome.out) == COUNT
        if any(call.startswith(("write", "sync")) for call in system.struck()[1:]):
            assert FAULTS[fault].cause in outcome.err


@pytest.mark.parametrize("fault", ["full", "descriptors", "mapping"])
def test_a_journal_that_cannot_be_had_is_told_and_leaves_nothing_behind(system, disk, fault):
    # Each message is too large for the ring, and gets its own room in the journal.
    arguments = logger(disk / "run.mcap", count=2, noise=100_000, crash_safe=1)
    for outcome in system.fail_each_call(arguments, FAULTS[fault]):
        # A write that succeeds when it is tried again at once is no news.
        if system.struck() != [f"write {disk}/run.mcap"] or outcome.status != 0:
            assert FAULTS[fault].cause in outcome.err
        assert list(snapshot(disk)) == (["run.mcap"] if "started" in outcome.out else [])
        if outcome.status == 0 or (fault == "mapping" and "started" in outcome.out):
            assert numbers_in(snapshot(disk)) == [0, 1]


@pytest.mark.parametrize("hiccup", HICCUPS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_short_and_interrupted_calls_change_nothing(system, disk, layout, hiccup):
    path, settings = LAYOUTS[layout]
    outcome = system.run(logger(f"{disk}/{path}", **settings), HICCUPS[hiccup])
    assert system.struck()
    assert (outcome.status, outcome.err) == (0, "")
    assert numbers_in(snapshot(disk)) == list(range(COUNT))


@pytest.mark.parametrize("fault", SDK_FAULTS)
def test_an_earlier_run_is_untouched_and_stays_first(system, disk, fault):
    earlier_run(disk)
    (disk / "numbers-000001.mcap").unlink()
    before = snapshot(disk)
    for _ in system.fail_each_call(logger(disk, **ROTATING, keep=2), FAULTS[fault]):
        after = snapshot(disk)
        assert before.items() <= after.items()
        assert all(name > max(before) for name in after.keys() - before.keys())


@pytest.mark.parametrize("fault", ["full", "writing"])
def test_keep_deletes_no_file_for_one_that_lacks_the_retained_data(system, disk, fault):
    for outcome in system.fail_each_call(logger(disk, **ROTATING, keep=1), FAULTS[fault]):
        if "flushed" in outcome.out:
            assert any("/config" in dict(stock_read(file)) for file in snapshot(disk).values())


@pytest.mark.parametrize("fault", ["full", "descriptors", "threads"])
def test_a_save_that_failed_leaves_nothing_in_the_way(system, disk, fault):
    for outcome in system.fail_each_call(logger(disk / "run.mcap", count=1), FAULTS[fault]):
        assert "started" in outcome.out or snapshot(disk) == {}


# A loss of power.


def promised(blackout):
    return COUNT if "closed" in blackout.printed else last_number("flushed", blackout.printed)


def check_blackouts(system, found, check, most=12):
    """With a stock reader for all, and with `cat` for some."""
    for blackout in found:
        print(blackout.description)
        check(blackout, numbers_in(blackout.files))
    for blackout in sample(filter(promised, found), most):
        print(blackout.description)
        restore(system.folder, blackout.files)
        outcome = run("cat", next(system.folder.rglob("*.mcap")).parent)
        assert outcome.status in {0, 3}, outcome.err
        stored = [line["message"]["n"] for line in outcome.objects if line["topic"] == "/n"]
        assert stored == sorted(set(stored))
        check(blackout, stored)


def check_promises(blackout, stored):
    assert stored[: promised(blackout)] == list(range(promised(blackout)))


@pytest.mark.parametrize("layout", ["file", "folder", "journal"])
def test_what_a_periodic_flush_returned_survives(system, disk, layout):
    path, settings = LAYOUTS[layout]
    arguments = logger(f"{disk}/{path}", **{**settings, "sync": "periodic"})
    found = blackouts(system, lambda: system.run(arguments, traced=True))
    assert {promised(blackout) for blackout in found} == set(range(0, COUNT + 1, 12))
    check_blackouts(system, found, check_promises)


@pytest.mark.parametrize("layout", ["file", "folder"])
def test_what_was_closed_survives_by_default(system, disk, layout):
    arguments = logger(f"{disk}/{LAYOUTS[layout][0]}", count=COUNT)
    found = blackouts(system, lambda: system.run(arguments, traced=True))
    assert any(map(promised, found))
    check_blackouts(system, found, check_promises)


def test_the_disk_does_lose_what_is_never_synced(system, disk):
    arguments = logger(disk / "run.mcap", count=COUNT, sync="never")
    found = blackouts(system, lambda: system.run(arguments, traced=True))
    assert {0, COUNT} <= {len(numbers_in(each.files)) for each in found if each.has_ended}


def test_a_flush_after_a_failed_sync_promises_nothing(system, disk):
    """Linux gives up on the pages that it could not write, and lets the next sync succeed."""
    arguments = logger(disk / "run.mcap", **SMALL, sync="periodic")
    outcome = system.run(arguments, Fault("sync", errno.EIO), 1, 1)
    assert system.struck() == [f"sync {disk}/run.mcap"]
    assert (outcome.status, outcome.out) == (1, "started\ndropped 0\n")


@pytest.mark.parametrize(
    "fault", [Fault("sync", errno.EIO), Fault("folder", errno.EMFILE)], ids=str
)
def test_promises_hold_after_a_call_that_failed_once(system, disk, fault):
    arguments = logger(disk / "run.mcap", **SMALL, sync="periodic")
    for at in range(1, system.count_calls(arguments, fault.calls) + 1):
        restore(disk, {})
        for each in blackouts(
            system, lambda at=at: system.run(arguments, fault, at, 1, traced=True)
        ):
            check_promises(each, numbers_in(each.files))


@pytest.mark.parametrize("sync", ["on_close", "periodic"])
@pytest.mark.parametrize("keep", [1, 2])
def test_a_file_is_deleted_only_once_what_replaces_it_is_safe(system, disk, keep, sync):
    earlier_run(disk)
    arguments = logger(disk, **ROTATING, keep=keep, sync=sync, prune_earlier_runs=1)
    found = blackouts(system, lambda: system.run(arguments, traced=True))
    assert len(snapshot(disk)) == keep
    for blackout in found:
        print(blackout.description)
        assert any("/config" in dict(stock_read(file)) for file in blackout.files.values())
        if "closed" in blackout.printed:
            assert snapshot(disk).items() <= blackout.files.items()
