"""The plot and frame workloads: what a person waits for in the viewer, in Chromium."""

import json
import subprocess
from bisect import bisect_left
from collections import defaultdict
from itertools import product
from statistics import median, quantiles

from measure import measure
from places import BENCH, generated, script
from report import Targets, print_table
from viewer_client import viewing
from writing import scratch

MEMORY_LIMIT = 2 << 30
MAX_RATIO = 2
SPIKE = 2000
COMPARED = ("cached page, ms", "cached plot, ms", "cached page, kB", "zoom, ms", "zoom, kB")
HERTZ = {"scalar": 50, "image": 15}
SECONDS_IN_A_ROUND = 7
MOST_NUMBERS = 0xFFFF  # What an image's corner can tell.


def driver(name: str, port: int, *arguments: object) -> list[str]:
    url = f"http://127.0.0.1:{port}/"
    return ["node", str(BENCH / "browser" / name), url, *map(str, arguments)]


def plot(rounds: int, scale: float) -> Targets:
    """`scale` shortens only the large recording, since the small one must fill every pixel."""
    sizes = (100_000, max(round(10_000_000 * scale), 100_000))
    files = [generated(f"signal-{n}.mcap", script("write_signal.py", n)) for n in sizes]
    small, large = figures = [defaultdict[str, list[float]](list) for _ in sizes]
    for turn, (file, noted) in product(range(rounds), zip(files, figures, strict=True)):
        with viewing(file, MEMORY_LIMIT) as viewer:
            output = measure(driver("plot.ts", viewer.port, turn)).output
            for name, values in json.loads(output).items():
                noted[name] += values
            tiles = viewer.ask("/api/stats")["resolvers"]["series tile"]
            noted["tiles, MB"].append(tiles["bytes"] / 1e6)

    spikes = {*small.pop("greatest"), *large.pop("greatest")}
    medians = {name: (median(small[name]), median(large[name])) for name in small}
    table = {name: (few, many, many / few) for name, (few, many) in medians.items()}
    print_table("plot: medians, by rows", (*(f"{n:,}" for n in sizes), "ratio"), dict(table))
    return {"plot: the one spike shows": spikes == {SPIKE}} | {
        f"plot: {name} within {MAX_RATIO} times": table[name][2] <= MAX_RATIO for name in COMPARED
    }


def delays_of(kind: str, count: int, flush_ms: int, file: list[str]) -> tuple[list[float], int]:
    """Each message's, until a frame shows it or a later one; and how many a frame showed."""
    command = script("log_numbered.py", kind, count, HERTZ[kind], flush_ms, *file)
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as logger:
        assert logger.stdin is not None
        assert logger.stdout is not None
        with (
            viewing(logger.stdout.readline().strip(), MEMORY_LIMIT) as viewer,
            subprocess.Popen(driver("frame.ts", viewer.port, kind, count), stdout=pipe) as browser,
        ):
            assert browser.stdout is not None
            if not browser.stdout.readline():
                raise RuntimeError(f"the page did not show the first {kind}")
            print("go", file=logger.stdin, flush=True)
            calls = json.loads(logger.stdout.readline())
            sightings = json.loads(browser.stdout.readline())
    numbers = [sighting["value"] for sighting in sightings]
    if numbers != sorted(numbers):
        raise RuntimeError(f"the page went back to an earlier {kind}")
    drawn = [sightings[bisect_left(numbers, number)]["at"] for number in range(1, count + 1)]
    return [at - call for at, call in zip(drawn, calls, strict=True)], len(set(numbers) - {0})


def frame(rounds: int, scale: float) -> Targets:
    table = {}
    are_in_order = True
    for kind, is_live, flush_ms in product(HERTZ, (False, True), (50, 5)):
        count = min(max(round(HERTZ[kind] * SECONDS_IN_A_ROUND * rounds * scale), 20), MOST_NUMBERS)
        with scratch() as folder:
            file = [] if is_live else [f"{folder}/run.mcap"]
            delays, shown = delays_of(kind, count, flush_ms, file)
        percentiles = quantiles(delays, n=100, method="inclusive")
        name = f"{kind}, {'live' if is_live else 'file'}, flush {flush_ms} ms"
        table[name] = (percentiles[49], percentiles[98], max(delays), count, shown)
        are_in_order &= min(delays) > 0
    print_table(
        "frame: milliseconds from a log call to the drawn frame",
        ("p50", "p99", "most", "messages", "frames"),
        dict(table),
    )
    return {"frame: every message, or a later one, is drawn after its call": are_in_order}
