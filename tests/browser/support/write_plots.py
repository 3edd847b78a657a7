"""Writes the recording of plots.spec.ts, which lasts from second 0 to second 100."""

import math
import sys

import numpy as np

import tailrace as tr


def at(second):
    return 1_700_000_000 * 10**9 + round(second * 1e9)


with tr.Recording("plots") as rec:
    rec.save(sys.argv[1])
    rows = np.arange(200_001)
    times = at(0) + rows * 500_000
    rec.send_columns("/dense", {"level": np.where(rows == 60_001, 9.0, 0.0)}, time_ns=times)
    phases = np.where(rows == 140_001, "fault", np.where(rows % 2, "push", "pull"))
    rec.send_columns("/pump", {"phase": phases.tolist()}, time_ns=times)

    for second, mode in [(0, "idle"), (20, "drive"), (50, "<b class=logged>"), (50.001, "drive")]:
        rec.log(
            "/robot", {"status": {"mode": mode}, "doors": [False, second > 0]}, time_ns=at(second)
        )
    rec.clear("/robot", time_ns=at(80))
    rec.log("/name", {"text": "rover"}, static=True)

    for second in range(101):
        rec.log("/gappy", tr.Scalars(math.nan if 20 < second < 30 else 1), time_ns=at(second))
        if second == 60:
            rec.clear("/gappy", time_ns=at(60.5))
    for second in (0, 100):
        rec.log("/sparse", tr.Scalars(second), time_ns=at(second))
