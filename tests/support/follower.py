"""Runs `tailrace cat --follow`."""

import json
import subprocess
import threading
from contextlib import contextmanager

from command import TIMEOUT, command
from recordings import numbers


class Follower:
    def __init__(self, process):
        self.process = process

    def take(self, count):
        return numbers(json.loads(self.process.stdout.readline()) for _ in range(count))

    def note(self):
        return self.process.stderr.readline().decode()

    def rest(self):
        """What it prints until it ends by itself."""
        printed = numbers(map(json.loads, self.process.stdout))
        assert (self.process.wait(), self.process.stderr.read()) == (0, b"")
        return printed


@contextmanager
def following(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command("cat", "--follow", *arguments), **pipes, **options) as process:
        watchdog = threading.Timer(TIMEOUT, process.kill)
        watchdog.start()
        try:
            yield Follower(process)
        finally:
            watchdog.cancel()
            process.kill()
