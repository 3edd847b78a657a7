"""Runs programs over programs/faulty_system.cc, which fails their calls to the system."""

import errno
import io
import json
import os
import random
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from mcap.records import Channel, Message
from mcap.stream_reader import StreamReader

from command import BIN, TIMEOUT, Outcome

FOREVER = 10**9
# With this, no test takes a sample: each tries every call, and every state of the disk.
IS_EXHAUSTIVE = bool(os.environ.get("TAILRACE_EVERY_FAULT"))
CHANGES = "create mkdir write allocate sync rename remove"


@dataclass(frozen=True)
class Fault:
    calls: str
    effect: int | str

    @property
    def cause(self):
        return os.strerror(self.effect)


FAULTS = {
    "full": Fault("create mkdir write allocate sync rename", errno.ENOSPC),
    "writing": Fault("write sync close rename remove", errno.EIO),
    "reading": Fault("read stat list", errno.EIO),
    "descriptors": Fault("create open folder", errno.EMFILE),
    "threads": Fault("thread", errno.EAGAIN),
    "mapping": Fault("map", errno.ENOMEM),
}
# These must make no difference at all.
HICCUPS = {
    "short": Fault("read write", "short"),
    "interrupted": Fault("create open read write allocate sync close", errno.EINTR),
}


def sample(items, most):
    items = list(items)
    if IS_EXHAUSTIVE or len(items) <= most:
        return items
    return [items[i] for i in sorted(random.Random(1).sample(range(len(items)), most))]


def logger(path, **settings):
    return [BIN / "log_numbers", path, *(f"{name}={value}" for name, value in settings.items())]


def snapshot(folder):
    """Each file's bytes, and None for each folder, by relative name."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in sorted(folder.rglob("*"))
    }


def restore(folder, state):
    shutil.rmtree(folder)
    folder.mkdir()
    for name, content in sorted(state.items()):
        if content is None:
            (folder / name).mkdir()
        else:
            (folder / name).write_bytes(content)


def stock_read(content):
    """The topics and messages that a stock reader gets out of these bytes, before any damage."""
    topics, found = {}, []
    # What it raises at a torn end depends on the place.
    with suppress(Exception):
        for record in StreamReader(io.BytesIO(content), validate_crcs=True).records:
            if isinstance(record, Channel):
                topics[record.id] = record.topic
            elif isinstance(record, Message):
                found.append((topics[record.channel_id], record.data))
    return found


def numbers_in(state, run=0):
    """What one run of the logger has in a snapshot's files, in the order of their names."""
    files = (content for name, content in sorted(state.items()) if name.endswith(".mcap"))
    found = (
        json.loads(data) for file in files for topic, data in stock_read(file) if topic == "/n"
    )
    return [message["n"] for message in found if message["run"] == run]


class FaultySystem:
    """A folder, and programs whose calls about it go wrong."""

    def __init__(self, place):
        self.folder = place.resolve() / "disk"
        self.folder.mkdir()
        self.log = place / "faults.log"
        self.trace = place / "trace"

    def environment(self, fault=None, at=1, count=FOREVER):
        self.log.write_bytes(b"")
        return {
            **os.environ,
            "LD_PRELOAD": str(BIN / "libfaulty_system.so"),
            "FAULT_FOLDER": str(self.folder),
            "FAULT_CALLS": fault.calls if fault else "",
            "FAULT_EFFECT": str(fault.effect) if fault else "",
            "FAULT_AT": str(at),
            "FAULT_COUNT": str(count),
            "FAULT_LOG": str(self.log),
        }

    def run(self, arguments, *fault, traced=False):
        """Fails the test if the program hangs or aborts."""
        environment = self.environment(*fault)
        if traced:
            environment["FAULT_TRACE"] = str(self.trace)
        done = subprocess.run(
            arguments, env=environment, capture_output=True, text=True, timeout=TIMEOUT
        )
        assert done.returncode >= 0, f"{self.struck()[:1]} ended it: {done.stderr}"
        return Outcome(done.returncode, done.stdout, done.stderr)

    def struck(self):
        return self.log.read_text().splitlines()

    def count_calls(self, arguments, calls):
        before = snapshot(self.folder)
        outcome = self.run(arguments, Fault(calls, "none"))
        assert outcome.status == 0, outcome.err
        restore(self.folder, before)
        return len(self.struck())

    def fail_each_call(self, arguments, fault, most=FOREVER):
        """Yields the outcome with each call failing once, and with all from it on failing. Each
        run starts from the folder as it is now."""
        before = snapshot(self.folder)
        calls = range(1, self.count_calls(arguments, fault.calls) + 1)
        assert calls
        for at, count in sample([(at, count) for at in calls for count in (1, FOREVER)], most):
            restore(self.folder, before)
            outcome = self.run(arguments, fault, at, count)
            print(f"call {at}, {'once' if count == 1 else 'for good'}:", self.struck()[:1], outcome)
            yield outcome

    @contextmanager
    def stopped_at(self, arguments, calls, at):
        """Holds a program just before that call. Gives a function that lets it run to its end."""
        environment = self.environment(Fault(calls, "stop"), at, 1)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(arguments, env=environment, **pipes) as process:

            def finish():
                process.send_signal(signal.SIGCONT)
                out, err = process.communicate(timeout=TIMEOUT)
                return Outcome(process.returncode, out, err)

            try:
                os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                print(f"held at call {at}:", self.struck())
                yield finish
            finally:
                process.kill()
