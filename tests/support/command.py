"""Runs the programs that the build made."""

import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TAILRACE_BIN", ROOT / "build/release/bin"))
SHARED = ROOT.parent / "shared"
TIMEOUT = 120

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not there")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    def one_line(self, status):
        """The only line on standard error, of a command that must have ended with `status`."""
        assert self.status == status, self.err
        assert self.err.count("\n") == 1, self.err
        return self.err


def command(*arguments):
    return [str(BIN / "tailrace"), *map(str, arguments)]


# A process's peak includes that of its parent, so a small one stands between it and pytest.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


def measured(*arguments):
    """As command(), and then prints the most memory that it held, in KiB, on standard error."""
    return [sys.executable, "-S", "-c", MEASURE, *command(*arguments)]


def run(*arguments, **options):
    done = subprocess.run(command(*arguments), capture_output=True, timeout=TIMEOUT, **options)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


def succeed(*arguments, **options):
    outcome = run(*arguments, **options)
    assert (outcome.status, outcome.err) == (0, "")
    return outcome


def sql(source, text, *options):
    return succeed("query", source, text, "--format", "jsonl", *options).objects


def row(source, text):
    """The values of a query's only row."""
    (only,) = sql(source, text)
    return list(only.values())


def cat(*arguments):
    return succeed("cat", *arguments).objects


def get(source, topic, *options):
    return json.loads(succeed("get", source, "--topic", topic, *options).out)


def info(*sources):
    return json.loads(succeed("info", *sources, "--format", "json").out)


def merge(output, *arguments):
    outcome = run("merge", *arguments, "-o", output)
    assert (outcome.status, outcome.out) == (0, ""), outcome.err
    assert outcome.err == "" or "the clip is empty" in outcome.one_line(0)
    return output


def topic_counts(*sources):
    """As `info` has them, over all recordings."""
    counts = Counter()
    for recording in info(*sources)["recordings"]:
        counts.update({topic["name"]: topic["count"] for topic in recording["topics"]})
    return dict(counts)
