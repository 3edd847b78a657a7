"""Runs `tailrace view`, and asks it what its page would."""

import http.client
import json
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from places import TAILRACE

GONE = 410


@dataclass(frozen=True)
class Viewer:
    pid: int
    port: int

    def ask(self, route: str, **body: object) -> dict[str, Any]:
        """Empty if the answer was collected."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request("POST" if body else "GET", route, json.dumps(body) if body else None)
            response = connection.getresponse()
            answer: dict[str, Any] = json.loads(response.read())
        finally:
            connection.close()
        if response.status not in {200, GONE}:
            raise RuntimeError(f"{route}: {answer['error']}")
        return {} if response.status == GONE else answer

    def count(self, topic: str) -> int:
        recordings = self.ask("/api/state")["recordings"]
        return sum(t["count"] for r in recordings for t in r["topics"] if t["name"] == topic)


@contextmanager
def viewing(source: Path | str, limit: int) -> Iterator[Viewer]:
    options = ["--no-open", "--port", "0", "--memory-limit", str(limit)]
    with subprocess.Popen([TAILRACE, "view", source, *options], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        try:
            address = re.search(rb"127\.0\.0\.1:(\d+)", process.stdout.readline())
            assert address is not None
            yield Viewer(process.pid, int(address[1]))
        finally:
            process.send_signal(signal.SIGINT)
