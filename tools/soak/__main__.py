"""Runs loggers, followers, live clients, queries and kills. Fails unless all counts agree, and
memory and descriptors stay level."""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from soak.child import PATIENCE
from soak.ledger import SoakError, disagreement, require
from soak.level import MIB, Gauge
from soak.loggers import KEEP, KEPT_SECONDS, PROGRAMS, ROTATE_SECONDS, Logger, Run, Site
from soak.readers import VIEW_MEMORY_LIMIT, Client, Files, Follower, Viewer

LONGEST_MINUTES = 24 * 60
# Several times what the loggers' `keep` should leave.
DISK_LIMIT = 100 * MIB
# Until the folder is full and files are deleted, readers grow with it.
LEAST_SECONDS_TO_BE_LEVEL = 4 * KEPT_SECONDS


class Soak:
    def __init__(self, place: Path, seconds: float, seed: int) -> None:
        self.seconds = seconds
        self.site = site = Site(place, random.Random(seed), min(seconds / 5, 15), [])
        for folder in (site.folder, place / "counters"):
            folder.mkdir()
        self.files, self.follower, self.viewer = Files(site), Follower(site), Viewer(site)
        self.ledgers = [self.files.ledger, self.follower.ledger, self.viewer.ledger]
        self.steady = [Logger(site, language, is_killed=False) for language in PROGRAMS]
        self.killed = [Logger(site, language, is_killed=True) for language in PROGRAMS]
        self.loggers = self.steady + self.killed
        rotation = ["--rotate-every", f"{ROTATE_SECONDS}s", "--keep", KEEP]
        self.recorder = Client(site, "record", self.killed[0], *rotation)
        self.visitors = {name: self.visit(name) for name in ("cat-visitor", "record-visitor")}
        self.lasting = [self.follower.child, self.viewer.child, self.recorder.child]
        self.lasting += [logger.child for logger in self.steady]
        self.gauges = {child.name: Gauge(child.name, child.process.pid) for child in self.lasting}
        self.tally: Counter[str] = Counter()
        self.most_disk = 0

    def visit(self, name: str) -> Client:
        return Client(self.site, name, self.site.chance.choice(self.loggers))

    def wait_for(self, complaint: Callable[[], str]) -> None:
        deadline = time.monotonic() + PATIENCE
        while text := complaint():
            require(time.monotonic() < deadline, text)
            self.follower.check()
            time.sleep(0.2)

    def run(self) -> None:
        self.wait_for(lambda: "" if self.viewer.has_numbers() else "view shows no message")
        start = time.monotonic()
        next_round, next_note = start, start + 60
        # However slow the machine, it does not end before something was killed.
        while (now := time.monotonic()) < start + self.seconds or not self.kills():
            self.tend()
            if now >= next_round:
                self.ask()
                next_round = time.monotonic() + self.site.life / 3
            if now >= next_note:
                print(f"{(now - start) / 60:3.0f} min: {self.progress()}", flush=True)
                next_note += 60
            time.sleep(0.1)
        self.finish()

    def tend(self) -> None:
        self.follower.check()
        for child in self.lasting:
            child.check_running()
        for logger in self.killed:
            logger.tend()
        for name, visitor in self.visitors.items():
            if visitor.is_done():
                visitor.leave(self.tally, is_killed=self.site.chance.random() < 0.3)
                self.visitors[name] = self.visit(name)

    def ask(self) -> None:
        self.files.ask()
        self.tally["queries of the folder"] += 1
        self.viewer.ask(self.site.chance.choice(self.steady).run)
        journals = len(list(self.site.folder.glob("*.journal")))
        for gauge in self.gauges.values():
            gauge.measure(journals)
        self.most_disk = max(self.most_disk, disk_usage(self.site.place))
        require(self.most_disk <= DISK_LIMIT, f"the files take {self.most_disk / MIB:.0f} MiB")
        # So that a long soak fails soon after the fault.
        long_ago = time.monotonic() - KEPT_SECONDS
        old = [run for run in self.site.runs if run.ended_at and run.ended_at < long_ago]
        require(not (text := self.disagreements(old)), text)

    def disagreements(self, runs: list[Run]) -> str:
        found = (disagreement(r.number, r.returned, r.was_killed, self.ledgers) for r in runs)
        return "; ".join(filter(None, found))

    def finish(self) -> None:
        for logger in self.killed:
            logger.spare()
        self.wait_for(
            lambda: ", ".join(f"{x.name} is idle" for x in self.loggers if not x.run.returned)
        )
        for client in (self.recorder, *self.visitors.values()):
            client.leaves_at = 0
            self.wait_for(lambda: "" if client.is_done() else f"{client.child.name} is idle")  # noqa: B023
            client.leave(self.tally)
        for logger in self.loggers:
            logger.stop()
        self.files.ask()

        def unsettled() -> str:
            self.viewer.ask(self.steady[0].run)
            return self.disagreements(self.site.runs) or self.viewer.metrics_disagreement()

        self.wait_for(unsettled)
        self.follower.stop()
        self.viewer.child.end(signal.SIGINT, 0)
        require(not (text := self.disagreements(self.site.runs)), text)

    def kills(self) -> int:
        return sum(run.was_killed for run in self.site.runs)

    def progress(self) -> str:
        counts = {
            "calls returned": sum(run.returned for run in self.site.runs),
            "kills": self.kills(),
            **self.tally,
            "answers from view": self.viewer.answers,
        }
        return ", ".join(f"{count:,} {what}" for what, count in counts.items())

    def report(self) -> None:
        print(self.progress())
        print(", ".join(f"{each.reader} held {each.counts.total():,}" for each in self.ledgers))
        print(f"at most {self.most_disk / MIB:.1f} MiB on the disk")
        for gauge in self.gauges.values():
            print(gauge.describe())
        require(max(self.gauges["view"].memory) <= VIEW_MEMORY_LIMIT, "view passed its limit")
        if self.seconds < LEAST_SECONDS_TO_BE_LEVEL:
            print(f"levels are judged only from {LEAST_SECONDS_TO_BE_LEVEL // 60} minutes")
            return
        complaints = [text for gauge in self.gauges.values() for text in gauge.complaints()]
        require(not complaints, "; ".join(complaints))


def disk_usage(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                total += Path(parent, name).stat().st_blocks * 512
            except FileNotFoundError:
                continue
    return total


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="by default 30")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="for the kills")
    arguments = parser.parse_args()
    if not 0.05 <= arguments.minutes <= LONGEST_MINUTES:
        parser.error(f"--minutes must be from 0.05 to {LONGEST_MINUTES}")
    place = Path(tempfile.mkdtemp(prefix="tailrace-soak-"))
    print(f"soaking for {arguments.minutes:g} minutes, with seed {arguments.seed}", flush=True)
    start = time.monotonic()
    try:
        soak = Soak(place, arguments.minutes * 60, arguments.seed)
        soak.run()
        soak.report()
    except (SoakError, subprocess.TimeoutExpired, OSError) as error:
        print(f"soak failed: {error}\nits files are in {place}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"soak interrupted; its files are in {place}", file=sys.stderr)
        return 130
    shutil.rmtree(place)
    print(f"soak passed, with {sum(os.times()[:4]) / (time.monotonic() - start):.0%} of a core")
    return 0


if __name__ == "__main__":
    sys.exit(main())
