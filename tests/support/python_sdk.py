"""What the tests of the Python package share."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from mcap.reader import make_reader

import tailrace as tr
from command import TIMEOUT, Outcome


class Collector(tr.Sink):
    def __init__(self):
        self.messages = []
        self.others = []

    def write(self, message):
        self.messages.append(message)

    def attach(self, attachment):
        self.others.append(attachment)

    def add_metadata(self, metadata):
        self.others.append(metadata)

    def close(self):
        self.others.append("closed")

    def values(self):
        return [json.loads(message.data) for message in self.messages]


def logged(message, **options):
    """The message as a sink gets it."""
    sink = Collector()
    with tr.Recording("test") as rec:
        rec.add_sink(sink)
        rec.log("/t", message, **options)
    (only,) = sink.messages
    return only


def stored(path, topic):
    """The schema, channel and message of each of a topic's rows, as the `mcap` package reads."""
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        return list(reader.iter_messages(topics=[topic], log_time_order=False))


def stored_values(path, topic):
    return [json.loads(message.data) for _, _, message in stored(path, topic)]


def run_program(folder, text):
    """Runs Python in `folder`, with `tr` imported. A program that hangs fails the test."""
    script = folder / "program.py"
    script.write_text("import tailrace as tr\n" + textwrap.dedent(text))
    done = subprocess.run(
        [sys.executable, "-X", "dev", "-W", "ignore::DeprecationWarning", script],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(tr.__file__).parent.parent)},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def output_of_program(folder, text):
    outcome = run_program(folder, text)
    assert (outcome.status, outcome.err) == (0, "")
    return outcome.out
