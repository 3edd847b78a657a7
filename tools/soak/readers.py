"""What reads while the loggers write: followers, queries, and live clients that come and go."""

import http.client
import json
import re
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import closing
from typing import Any

from soak.child import PATIENCE, Child, numbered, read, tailrace
from soak.ledger import STRETCHES_SQL, Ledger, SoakError, check_visit, require
from soak.level import MIB
from soak.loggers import Logger, Run, Site

VIEW_MEMORY_LIMIT = 192 * MIB
METRICS_VIEW = """\
table: /n
timeseries: log_time
dimensions:
  - column: run
measures:
  - name: messages
    expression: count(*)
  - name: last
    expression: max(n)
"""


class Files:
    """Asks the folder with a new `query` each time."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.ledger = Ledger("query")

    def ask(self) -> None:
        lines = read("query", self.site.folder, STRETCHES_SQL, "--format", "jsonl")
        self.ledger.add_stretches(map(json.loads, lines))


class Follower:
    """One `cat --follow` from start to end."""

    def __init__(self, site: Site) -> None:
        arguments = tailrace("cat", "--follow", "--until", "never", site.folder)
        self.child = Child("cat", arguments, site.place, subprocess.PIPE)
        self.ledger = Ledger("cat --follow")
        self.error: Exception | None = None
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()

    def listen(self) -> None:
        try:
            for run, n in numbered(self.child.process.stdout or ()):
                self.ledger.add_next(run, n)
        except (SoakError, ValueError, TypeError) as error:
            self.error = error

    def check(self) -> None:
        require(self.error is None, str(self.error))
        self.child.check_running()

    def stop(self) -> None:
        self.child.end(signal.SIGINT, 0, 130)
        self.listener.join()
        require(self.error is None, str(self.error))


class Viewer:
    """One `view` from start to end, which is asked for SQL, plots and metrics."""

    def __init__(self, site: Site) -> None:
        project = site.place / "project"
        project.mkdir()
        (project / "numbers.yaml").write_text(METRICS_VIEW)
        options = ["--project", project, "--memory-limit", f"{VIEW_MEMORY_LIMIT // MIB}MiB"]
        arguments = tailrace("view", site.folder, "--no-open", "--port", 0, *options)
        self.child = Child("view", arguments, site.place, subprocess.PIPE)
        address = re.search(
            rb"127\.0\.0\.1:(\d+)", next(self.child.process.stdout or iter([]), b"")
        )
        if address is None:
            raise SoakError(self.child.describe_end())
        self.port = int(address[1])
        self.ledger = Ledger("view")
        self.answers = 0

    def post(self, route: str, **request: object) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)) as connection:
            connection.request(
                "POST" if request else "GET", route, json.dumps(request) if request else None
            )
            response = connection.getresponse()
            content = response.read()
        require(response.status == 200, f"{route} gave {response.status}: {content!r}")
        self.answers += 1
        return json.loads(content)

    def has_numbers(self) -> bool:
        recordings = self.post("/api/state")["recordings"]
        return any(topic["name"] == "/n" for each in recordings for topic in each["topics"])

    def ask(self, plotted: Run) -> None:
        """Each answer must reach as far as the SQL's. `plotted` has a recording to itself."""
        stretches = self.post("/api/sql", sql=STRETCHES_SQL)["rows"]
        self.ledger.add_stretches(stretches)
        seen = self.ledger.counts[plotted.number]
        if seen == 0:
            return
        lasts = {int(row["run"]): int(row["last"]) for row in self.metrics()}
        now = time.time_ns()
        span = {"start": now - 600 * 10**9, "end": now + 600 * 10**9, "buckets": 500}
        plot = self.post("/api/series", recording=plotted.recording, topic="/n", path=["n"], **span)
        for what, last in ("metrics", lasts.get(plotted.number)), ("a plot", plot["values"][-1]):
            require(
                last is not None and seen - 1 <= last <= plotted.returned,
                f"{what} has run {plotted.number} up to {last}, and SQL up to {seen - 1}",
            )

    def metrics(self) -> Any:
        return self.post("/api/metrics", view="numbers", dimensions=["run"])["rows"]

    def metrics_disagreement(self) -> str:
        """Once nothing changes, what the cache has pieced together must be what a scan gives."""
        rows = self.post("/api/sql", sql='SELECT run, count(*) AS messages FROM "/n" GROUP BY run')
        scanned, cached = (
            {int(row["run"]): int(row["messages"]) for row in each}
            for each in (rows["rows"], self.metrics())
        )
        return "" if scanned == cached else f"SQL counts {scanned}, and metrics {cached}"


class Client:
    """A `cat` or a `record` that is connected to a logger, and again after each of its kills."""

    def __init__(self, site: Site, name: str, logger: Logger, *record_options: object) -> None:
        self.site = site
        self.records = name.startswith("record")
        self.output = site.place / name
        self.output.mkdir()
        self.leaves_at = time.monotonic() + site.draw_life()
        if self.records:
            arguments = tailrace("record", logger.url, "-o", self.output, *record_options)
            self.child = Child(name, arguments, site.place)
            return
        with (self.output / "lines.jsonl").open("wb") as lines:
            arguments = tailrace("cat", "--follow", "--until", "never", logger.url)
            self.child = Child(name, arguments, site.place, lines)

    def is_done(self) -> bool:
        """Not before it has had some messages."""
        self.child.check_running()
        files = self.output.glob("*.mcap" if self.records else "*")
        return time.monotonic() > self.leaves_at and sum(f.stat().st_size for f in files) > 8000

    def leave(self, tally: Counter[str], is_killed: bool = False) -> None:
        if is_killed:
            self.child.end(signal.SIGKILL, -signal.SIGKILL)
        else:
            self.child.end(signal.SIGINT, 0, 130)
        if self.records:
            lines = read("cat", self.output)
        else:
            lines = (self.output / "lines.jsonl").read_bytes().splitlines(keepends=True)
        messages = list(numbered(lines))
        require(bool(messages), f"{self.child.name} got nothing")
        for run, last in check_visit(self.child.name, messages).items():
            require(last <= self.site.runs[run].returned, f"run {run} never logged {last}")
        tally.update({"live clients": 1, "messages to them": len(messages)})
        shutil.rmtree(self.output)
