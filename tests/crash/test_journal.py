"""What readers make of a crash journal, and when it goes away."""

import json
import os
import random
import shutil
import struct
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcap.writer import Writer

import tailrace as tr
from command import TIMEOUT, get, run, succeed
from follower import following
from python_sdk import run_program, stored, stored_values

# No timer empties the journal, so whatever is not flushed by hand is there alone.
START = """
import os, sys
rec = tr.Recording("test", crash_safe=True, flush_interval=3600, labels={"robot": "r7"})
def count(numbers, topic="/n"):
    for n in numbers:
        rec.log(topic, {"n": n})
"""


def crash(folder, text):
    outcome = run_program(folder, START + textwrap.dedent(text) + "\nos.kill(os.getpid(), 9)")
    assert (outcome.status, outcome.err) == (-9, "")


@contextmanager
def living(folder, text):
    """A logger that has run `text`. A child that it forks may wait for its standard input."""
    program = (
        "import tailrace as tr" + START + textwrap.dedent(text) + "\nprint(flush=True)\ninput()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=folder, **pipes) as logger:
        try:
            assert logger.stdout.readline() == b"\n"
            yield logger
        finally:
            logger.kill()


def numbers(*sources, topic="/n", status=0):
    outcome = run("cat", *sources)
    assert outcome.status == status, outcome.err
    return [line["message"]["n"] for line in outcome.objects if line["topic"] == topic]


def journals(folder):
    return sorted(folder.rglob("*.journal"))


@pytest.fixture
def crashed(tmp_path):
    """A file that holds 0 to 4, and whose journal holds 5 to 9."""
    crash(tmp_path, "rec.save('run.mcap'); count(range(5)); rec.flush(); count(range(5, 10))")
    return tmp_path / "run.mcap"


def test_every_reader_gets_the_remainder(crashed, tmp_path):
    before = {path: path.read_bytes() for path in (crashed, *journals(tmp_path))}
    assert "its crash journal adds 5 messages" in run("cat", crashed).one_line(0)
    assert numbers(crashed) == numbers(tmp_path) == list(range(10))
    assert numbers(f"{tmp_path}/[rt]*") == numbers(*before) == list(range(10))
    with pytest.warns(tr.SourceWarning, match="adds 5"), tr.open(crashed) as db:
        assert db.sql('SELECT sum(n)::INT AS n FROM "/n"').to_pylist() == [{"n": 45}]
    assert "exported 10 messages" in run("export", crashed, "-o", tmp_path / "lake").out
    for verb in ("merge", "recover"):
        assert run(verb, crashed, "-o", tmp_path / f"{verb}.mcap").status == 0
        assert stored_values(tmp_path / f"{verb}.mcap", "/n") == [{"n": n} for n in range(10)]
    assert before == {path: path.read_bytes() for path in before}


def test_rows_keep_all_that_they_were_logged_with(tmp_path):
    crash(
        tmp_path,
        """
        rec.log("/early", {"n": 1}, static=True)
        rec.save("run.mcap")
        rec.log("/late", {"n": 2}, static=True)
        rec.set_time("frame", sequence=7)
        rec.log("/pose", {"x": 1, "y": 2}, time_ns=100)
        rec.update("/pose", {"y": 3}, time_ns=200)
        rec.log("/door", {"open": True}, time_ns=100)
        rec.clear("/door", time_ns=200)
        rec.log("/battery", tr.Scalars(24.5))
        for n in range(3):
            rec.log("/large", bytes([n]) * 5_000_000)
        """,
    )
    whole = tmp_path / "whole.mcap"
    assert run("recover", tmp_path / "run.mcap", "-o", whole).status == 0
    assert (get(whole, "/early"), get(whole, "/late")) == ({"n": 1}, {"n": 2})
    assert get(whole, "/pose", "--timeline", "frame", "--at", 7) == {"x": 1, "y": 3}
    assert (get(whole, "/door", "--at", 150), get(whole, "/door")) == ({"open": True}, None)
    answer = succeed("query", whole, 'SELECT value, robot FROM "/battery"', "--format", "jsonl")
    assert answer.objects == [{"value": 24.5, "robot": "r7"}]
    payloads = [message.data for _, _, message in stored(whole, "/large")]
    assert payloads == [bytes([n]) * 5_000_000 for n in range(3)]


def test_a_catalog_grows_past_its_first_part(tmp_path):
    crash(
        tmp_path,
        """
        rec.save("run.mcap")
        for n in range(300):
            rec.channel(f"/{n}", metadata={"note": "x" * 3000}).log({"n": n})
        """,
    )
    assert [line["message"]["n"] for line in run("cat", tmp_path).objects] == list(range(300))


def test_each_file_gets_only_its_own(tmp_path):
    crash(
        tmp_path,
        """
        rec.save("all/")
        count(range(3))
        rec.save("some/", exclude="/secret")
        count(range(3, 6))
        count([0], "/secret")
        rec.clear("/secret")
        """,
    )
    assert numbers(tmp_path / "all") == list(range(6))
    assert numbers(tmp_path / "some") == [3, 4, 5]
    assert numbers(tmp_path / "all", tmp_path / "some") == list(range(6))
    assert "secret" not in run("cat", tmp_path / "some").out


def test_rotated_files_hold_each_message_once(tmp_path):
    crash(
        tmp_path,
        """
        rec.save("other.mcap")
        rec.save("run/", rotate_size=8000, compression="none")
        count(range(500))
        rec.attach("note.txt", b"This makes the writer take them.")
        count(range(500, 510))
        """,
    )
    files = sorted((tmp_path / "run").glob("*.mcap"))
    assert len(files) > 3
    assert [n for file in files for n in numbers(file)] == list(range(510))


def test_the_journal_follows_a_recording_from_one_folder_to_the_next(tmp_path):
    crash(
        tmp_path,
        """
        first = rec.save("first/")
        count(range(3))
        rec.remove_sink(first)
        rec.save("second/")
        count(range(3, 6))
        """,
    )
    assert [path.parent.name for path in journals(tmp_path)] == ["second"]
    assert numbers(tmp_path / "first", tmp_path / "second") == list(range(6))


def test_it_is_left_alone_while_its_writer_lives(tmp_path):
    with living(tmp_path, "rec.save('run.mcap'); count([0]); rec.flush(); count([1])") as logger:
        assert numbers(tmp_path) == [0]
        logger.kill()
        logger.wait(TIMEOUT)
        assert numbers(tmp_path) == [0, 1]


@pytest.mark.parametrize("then", ["", "os.fork() or (sys.stdin.read(), os._exit(0))"])
def test_a_follower_gets_the_remainder_and_ends(tmp_path, then):
    text = f"rec.save('run.mcap'); count([0]); rec.flush(); count([1, 2]); {then}"
    with living(tmp_path, text) as logger, following(tmp_path / "run.mcap") as follower:
        assert follower.take(1) == [0]
        logger.kill()
        assert [json.loads(line)["message"]["n"] for line in follower.process.stdout] == [1, 2]
        assert follower.process.wait() == 0
        assert "adds 2 messages" in follower.note()


def test_it_moves_with_its_folder_and_survives_a_new_run(crashed, tmp_path):
    crashed.rename(tmp_path / "kept.mcap")
    crash(tmp_path, "rec.save('run.mcap'); count([100])")
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    assert numbers(moved / "kept.mcap") == list(range(10))
    assert numbers(moved / "run.mcap") == [100]


def test_it_goes_with_the_close(tmp_path):
    with tr.Recording("test", crash_safe=True) as rec:
        rec.save(tmp_path / "run.mcap")
        rec.log("/large", bytes(5_000_000))
        assert len(journals(tmp_path)) == 1
    assert list(tmp_path.iterdir()) == [tmp_path / "run.mcap"]
    assert str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_it_goes_with_the_file_that_needed_it(crashed, tmp_path):
    with tr.Recording("test") as rec:
        rec.save(crashed, overwrite=True)
    assert journals(tmp_path) == []

    crash(tmp_path, "rec.save('run/'); count([0])")
    for keep, left in ((2, 1), (1, 0)):
        with tr.Recording("test") as rec:
            rec.save(tmp_path / "run", keep=keep, prune_earlier_runs=True)
        assert len(journals(tmp_path)) == left


def test_it_stays_until_the_last_of_its_files_goes(tmp_path):
    crash(tmp_path, "rec.save('a.mcap'); rec.save('b.mcap'); count([0])")
    with tr.Recording("test") as rec:
        rec.save(tmp_path / "a.mcap", overwrite=True)
        assert numbers(tmp_path / "b.mcap") == [0]
        rec.save(tmp_path / "b.mcap", overwrite=True)
    assert journals(tmp_path) == []


def test_a_failed_save_leaves_none(crashed, tmp_path):
    before = journals(tmp_path)
    with tr.Recording("test", crash_safe=True) as rec:
        with pytest.raises(OSError, match="exists"):
            rec.save(crashed)
        with pytest.raises(ValueError, match="needs a regular file"):
            rec.save("/dev/null", overwrite=True)
        assert journals(tmp_path) == before


def test_logging_goes_on_when_the_journal_has_no_room(tmp_path):
    outcome = run_program(
        tmp_path,
        """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        rec = tr.Recording("test", crash_safe=True, on_error=print)
        rec.save("run.mcap")
        rec.log("/n", {"n": 0})
        rec.log("/large", bytes(5_000_000))
        try:
            rec.close()
        except OSError:
            print(rec.dropped)
        """,
    )
    assert "a crash would now lose messages: cannot make room in" in outcome.out
    assert outcome.out.endswith("\n0\n"), outcome.err
    assert numbers(tmp_path / "run.mcap") == [0]
    assert len(stored(tmp_path / "run.mcap", "/large")) == 1


def test_a_file_gets_nothing_from_another_recordings_journal(crashed, tmp_path):
    with (tmp_path / "other.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        values = {"id": "other", "journal": journals(tmp_path)[0].name}
        writer.add_metadata("tailrace.recording.0000000000000001", values)
    outcome = run("info", tmp_path / "other.mcap")
    assert "adds 0 messages" in outcome.err
    assert "r7" not in outcome.out


def test_a_later_version_is_named(crashed, tmp_path):
    with journals(tmp_path)[0].open("r+b") as journal:
        journal.seek(8)
        journal.write(struct.pack("<I", 2))
    assert "version 2, and this program reads version 1" in run("cat", crashed).err
    assert numbers(crashed, status=3) == list(range(5))


def test_naming_it_alone_is_explained(crashed, tmp_path):
    assert "name the recording" in run("cat", *journals(tmp_path)).one_line(1)


def test_a_damaged_journal_never_gives_a_wrong_message(crashed, tmp_path):
    (journal,) = journals(tmp_path)
    sound = journal.read_bytes()
    used = [at for at in range(0, len(sound), 8) if any(sound[at : at + 8])]
    chance = random.Random(1)
    statuses = set()
    with journal.open("r+b", buffering=0) as file:
        for at in chance.sample(used, 60):
            os.pwrite(file.fileno(), chance.choice([bytes(8), chance.randbytes(8)]), at)
            outcome = run("cat", crashed)
            found = [line["message"]["n"] for line in outcome.objects]
            assert found[:5] == list(range(5))
            assert set(found) <= set(range(10))
            statuses.add(outcome.status)
            os.pwrite(file.fileno(), sound[at : at + 8], at)
    assert statuses == {0, 3}
