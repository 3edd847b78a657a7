"""The seek workload: `info`, and one second of one topic, in files of 100 MB, 1 GB and 10 GB.

They hold a megabyte a second, uncompressed, on 10 channels, in chunks of 1 MiB.
"""

import json
import os
from pathlib import Path

from contest import Commands, hold_contest
from measure import measure
from places import TAILRACE, script
from report import Targets
from writing import OURS, Workload, scratch

MESSAGE_BYTES = 10_000
RATE_HZ = 100
CHANNELS = 10
COUNTS = {"100 MB": 10_000, "1 GB": 100_000, "10 GB": 1_000_000}
POOL_MESSAGES = 640
MAX_SLOWDOWN = 2
RUNS_A_ROUND = 7  # Each takes a few hundredths of a second.


def one_second(path: Path, count: int) -> list[str]:
    """Near the middle, where the writer is at the start of its pool, so that answers are equal."""
    start = count // 2 // POOL_MESSAGES * POOL_MESSAGES * 10**9 // RATE_HZ
    window = f"epoch_ns(log_time) BETWEEN {start} AND {start + 10**9 - 1}"
    sql = f'SELECT count(*), sum(hash(_raw)) FROM "/0" WHERE {window}'
    return [TAILRACE, "query", "--format", "csv", str(path), sql]


def count_in(info: str) -> int:
    recordings = json.loads(info)["recordings"]
    return sum(topic["count"] for each in recordings for topic in each["topics"])


def seek_in(title: str, writer: list[str], rounds: int, scale: float) -> tuple[Targets, set[str]]:
    """Also gives the answers to the query. The files are gone afterwards."""
    counts = {size: max(round(count * scale), 2 * RATE_HZ) for size, count in COUNTS.items()}
    jobs: dict[str, Commands] = {"info": {}, "one second": {}}
    with scratch() as folder:
        for size, count in counts.items():
            path = Path(folder) / f"{size}.mcap"
            workload = Workload(
                "day-unflushed", count, "none", size=MESSAGE_BYTES, channels=CHANNELS
            )
            measure(workload.command(writer, path))
            with path.open("rb") as file:
                os.fsync(file.fileno())  # Or else the kernel writes it while we measure.
            jobs["info"][size] = [TAILRACE, "info", "--format", "json", str(path)]
            jobs["one second"][size] = one_second(path, count)
        contests = {
            job: hold_contest(f"seek: {job}, {title}", commands, rounds * RUNS_A_ROUND)
            for job, commands in jobs.items()
        }

    infos = contests["info"]
    targets = {
        f"seek: info counts every message of {title}": all(
            count_in(output) == count
            for size, count in counts.items()
            for output in infos.outputs([size])
        )
    }
    for job, contest in contests.items():
        name = f"seek: {job}, {title}"
        what = f"{name}: 10 GB within {MAX_SLOWDOWN} times 100 MB"
        targets |= contest.at_most(what, "10 GB", "100 MB", MAX_SLOWDOWN)
        targets |= contest.scales(name, "1 GB", "10 GB")
    return targets, {output.split()[-1] for output in contests["one second"].outputs(counts)}


def seek(rounds: int, scale: float) -> Targets:
    ours, our_answers = seek_in("our files", OURS, rounds, scale)
    stock, stock_answers = seek_in("stock files", script("write_stock.py"), rounds, scale)
    answers = our_answers | stock_answers
    agree = len(answers) == 1 and min(answers).startswith(f"{RATE_HZ // CHANNELS},")
    return {"seek: the answers agree": agree, **ours, **stock}
