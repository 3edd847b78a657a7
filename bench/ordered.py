"""The ordered workload: every message of `small`, in time order, as a whole process.

Each reader prints how many messages it met, how often the log time went back, and the sum, modulo
2^64, of each message's log time XOR its first eight bytes.
"""

from pathlib import Path

import peer_programs
from contest import GROWTH, hold_contest, warm
from measure import measure
from places import BIN, script
from querying import floor
from report import Targets
from writing import OURS as WRITER
from writing import Workload, scratch

OURS = "Tailrace C++"
LONG = "  ten times the size"
FLOOR = "floor: zstd, all cores"
PYTHON = "mcap for Python, one run"  # It takes a minute.
MIN_SPEEDUP = 3
MIN_SHARE_OF_FLOOR = 0.8


def ordered(rounds: int, scale: float) -> Targets:
    count = round(5_000_000 * scale)
    reader, rust = str(BIN / "read_tailrace"), peer_programs.rust("read_mcap")
    with scratch() as folder:
        path, long_path = Path(folder) / "small.mcap", Path(folder) / "long.mcap"
        for output, messages in ((path, count), (long_path, GROWTH * count)):
            measure(Workload("small", messages, channels=10).command(WRITER, output))
        warm(path, long_path)
        peers = {
            "mcap crate, indexed, no CRCs": [rust, "indexed", str(path)],
            "mcap crate, in file order": [rust, "linear", str(path)],
            PYTHON: script("read_python.py", path),
        }
        ours = {OURS: [reader, str(path)], LONG: [reader, str(long_path)]}
        title = f"ordered: {count:,} messages, {path.stat().st_size / 1e6:.0f} MB"
        commands = {**ours, FLOOR: floor(path), **peers}
        contest = hold_contest(title, commands, rounds, only_once=[PYTHON])

    digests = [output.split() for output in contest.outputs([OURS, *peers])]
    agree = all(digest == [str(count), "0", digests[0][2]] for digest in digests) and all(
        output.split()[:2] == [str(GROWTH * count), "0"] for output in contest.outputs([LONG])
    )
    speedup = min(map(contest.seconds, peers)) / contest.seconds(OURS)
    share = contest.seconds(FLOOR) / contest.seconds(OURS)
    speed = (
        f"ordered: {MIN_SPEEDUP} times the fastest reader (it is {speedup:.3g}), "
        f"or {MIN_SHARE_OF_FLOOR:.0%} of the floor (it is {share:.0%})"
    )
    return {
        "ordered: the readers agree": agree,
        speed: speedup >= MIN_SPEEDUP or share >= MIN_SHARE_OF_FLOOR,
        **contest.scales("ordered", OURS, LONG),
    }
