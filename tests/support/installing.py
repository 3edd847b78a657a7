"""A user's machine: Debian's own tools, and nothing of our environment."""

import json
import os
import re
import subprocess
import threading
from pathlib import Path

import pytest

from command import ROOT, TIMEOUT

SYSTEM_PYTHON = Path("/usr/bin/python3")
# How to reach the package registries, and the caches that spare a second run the same work.
KEPT = ("PIP_", "SSL_", "CCACHE_DIR", "CCACHE_NOHASHDIR", "CCACHE_SLOPPINESS", "HOME", "LANG")
CLEAN = {k: v for k, v in os.environ.items() if k.startswith(KEPT) or k.lower().endswith("_proxy")}
CLEAN["PATH"] = "/usr/bin:/bin"


def call(*arguments, env=CLEAN, **options):
    done = subprocess.run(arguments, env=env, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def skip_unless_the_system_builds():
    needed = ["bin/cmake", "bin/c++", "include/zstd.h", "include/lz4.h", "include/libdeflate.h"]
    needed += ["include/boost/beast.hpp", "include/nlohmann/json.hpp"]
    if missing := [name for name in needed if not Path("/usr", name).exists()]:
        pytest.skip(f"the system lacks {', '.join(missing)}")
    for probe, least in ((["cmake", "--version"], [3, 25]), (["c++", "-dumpversion"], [12])):
        if list(map(int, re.findall(r"\d+", call(*probe)))) < least:
            pytest.skip(f"the system's {probe[0]} is too old")


def virtual_environment(folder, *requirements, python=SYSTEM_PYTHON, env=CLEAN):
    """Returns its folder of programs."""
    call(python, "-m", "venv", folder / "venv")
    call(folder / "venv/bin/pip", "install", "--no-compile", *requirements, env=env)
    return folder / "venv/bin"


def clone(folder):
    """A repository of the working tree, with what is not committed yet."""
    repository = folder / "tailrace.git"
    call("git", "init", "--bare", repository)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT]
    call(*git, "add", "--all")
    call(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test")
    return repository.as_uri()


def check_log_follow_and_query(logger, tailrace, folder):
    """`logger` logs /n from 0 to 9 into the folder that it is given, one for each line read."""
    (run := folder / "run").mkdir()
    follow = [tailrace, "cat", "--follow", "--until", "never", run]
    with (
        subprocess.Popen(follow, env=CLEAN, stdout=subprocess.PIPE) as follower,
        subprocess.Popen([*logger, run], env=CLEAN, stdin=subprocess.PIPE, bufsize=0) as program,
    ):
        watchdog = threading.Timer(TIMEOUT, follower.kill)
        watchdog.start()
        try:
            for n in range(10):
                program.stdin.write(b"\n")
                assert json.loads(follower.stdout.readline())["message"] == {"n": n}
        finally:
            watchdog.cancel()
            follower.kill()
    assert program.returncode == 0
    assert call(
        tailrace, "query", run, 'SELECT sum(n) AS n FROM "/n"', "--format", "csv"
    ).split() == ["n", "45"]
