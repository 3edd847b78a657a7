"""What people expect of any command: times as they write them, pipes, terminals and completion."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess

import pytest

from command import BIN, TIMEOUT, cat, command, get, merge, run, succeed
from recordings import counting, numbers, record

START = 1_715_761_800 * 10**9  # 2024-05-15T08:30:00Z
WITH_OURS = {"PATH": f"{BIN}:/usr/bin:/bin"}


@pytest.fixture
def path(tmp_path):
    """/first begins a minute before /n, which has a message each second."""
    with record(tmp_path / "run.mcap") as recorder:
        recorder.log(recorder.channel("/first"), START, {})
        channel = recorder.channel("/n")
        for n in range(60, 200):
            recorder.log(channel, START + n * 10**9, {"n": n})
    return tmp_path / "run.mcap"


@pytest.mark.parametrize(
    "at", ["+90s", "+1m30s", "+1.5min", "2024-05-15T10:31:30+02:00", START + 90 * 10**9]
)
def test_times(path, at):
    assert get(path, "/n", "--at", at) == {"n": 90}


def test_an_offset_on_a_timeline_that_the_index_lacks(path):
    assert get(path, "/n", "--timeline", "publish_time", "--at", "+90s") == {"n": 90}


def test_an_offset_counts_from_the_topic_s_own_recording(path, tmp_path):
    (tmp_path / "other").mkdir()
    with record(earlier := tmp_path / "other/earlier.mcap") as recorder:
        recorder.log(recorder.channel("/earlier"), START - 30 * 10**9, {})
    for timeline in ("log_time", "publish_time"):
        outcome = succeed(
            "get", path, earlier, "--topic", "/n", "--timeline", timeline, "--at", "+90s"
        )
        assert outcome.objects == [{"n": 90}]


def test_an_end_that_lacks_its_plus(path, tmp_path):
    outcome = run("merge", path, "-o", tmp_path / "clip.mcap", "--start", "+10s", "--end", "20s")
    assert "and 1970-01-01T00:00:20Z; only +90s counts from the start" in outcome.one_line(1)


def test_a_clip_between_an_offset_and_a_date(path, tmp_path):
    clip = merge(tmp_path / "clip.mcap", path, "--start", "+2m", "--end", "2024-05-15 08:32:02")
    assert numbers(cat(clip)) == [120, 121, 122]


@pytest.mark.parametrize("at", ["+", "+-5s", "+2024-05-15", "+5 parsecs"])
def test_a_wrong_offset(path, at):
    assert "such as +90s" in run("get", path, "--topic", "/n", "--at", at).one_line(2)


def test_version():
    assert re.fullmatch(r"tailrace \d+\.\d+\.\d+\n", succeed("--version").out)


@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
@pytest.mark.parametrize("call", [["cat"], ["query", 'FROM "/n"', "--format", "csv"]])
def test_a_closed_pipe_ends_it_quietly(tmp_path, call, inherited):
    path = counting(tmp_path / "run.mcap", range(20_000), chunk_size=1 << 20)
    with subprocess.Popen(
        command(call[0], path, *call[1:]),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, inherited),
    ) as program:
        assert program.stdout.readline()
        program.stdout.close()
        assert (program.stderr.read(), program.wait(TIMEOUT)) == (b"", -signal.SIGPIPE)


def on_a_terminal(arguments, environment, typed=b"", until=None):
    """What the program shows, until it ends or has shown `until`."""
    ours, theirs = pty.openpty()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "--ctty", *arguments], env=environment, **ends) as program:
        os.close(theirs)
        os.write(ours, typed)
        shown = b""
        try:
            while not (until and until in shown) and select.select([ours], [], [], TIMEOUT)[0]:
                shown += os.read(ours, 4096)
        except OSError:  # Its end is closed.
            pass
        program.kill()
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("call", [["info"], ["query", 'FROM "/n"'], ["query", "wrong"], ["-h"]])
def test_no_color(path, call):
    arguments = command(call[0], path, *call[1:])
    shown = on_a_terminal(arguments, WITH_OURS | {"TERM": "xterm-256color", "NO_COLOR": "1"})
    assert shown
    assert not re.search(r"\x1b\[[\d;]*m", shown)


COMPLETIONS = {
    "mer": "merge",
    "merge --compr": "merge --compression",
    "merge --compression z": "merge --compression zstd",
    "merge --compression=l": "merge --compression=lz4",
    "info r": "info run.mcap",
    "completion f": "completion fish",
}


def need(shell):
    if not shutil.which(shell, path=WITH_OURS["PATH"]):
        pytest.skip(f"{shell} is not installed")


@pytest.mark.parametrize(("typed", "completed"), COMPLETIONS.items())
@pytest.mark.parametrize("shell", [["bash", "--norc"], ["zsh", "-f"]], ids=["bash", "zsh"])
def test_completion(path, monkeypatch, shell, typed, completed):
    need(shell[0])
    monkeypatch.chdir(path.parent)
    # After Tab, Ctrl-A turns the line into one that prints it.
    keys = f"source <(tailrace completion {shell[0]})\n"
    keys += f"tailrace {typed}\t\x01echo $((6*7)) \x05 $((6*9))\n"
    environment = WITH_OURS | {"TERM": "xterm", "HOME": str(path.parent)}
    shown = on_a_terminal(shell, environment, keys.encode(), until=b" 54\r\n")
    assert f"42 tailrace {completed} 54" in shown


@pytest.mark.parametrize(("typed", "completed"), COMPLETIONS.items())
def test_completion_in_fish(path, typed, completed):
    need("fish")
    script = "tailrace completion fish | source; complete -C $argv[1]"
    shown = subprocess.check_output(
        ["fish", "--no-config", "-c", script, f"tailrace {typed}"],
        env=WITH_OURS | {"HOME": str(path.parent)},
        cwd=path.parent,
        text=True,
    )
    assert [line.split("\t")[0] for line in shown.splitlines()] == [completed.split()[-1]]
