"""Logs a whole table in one call, to the file given as the argument."""

import sys

import numpy as np

import tailrace as tr

steps = np.arange(10_000)
times = np.datetime64("2024-05-15T08:30") + steps * np.timedelta64(5, "ms")
acceleration = np.random.default_rng(1).normal((0, 0, 9.81), 0.05, (len(steps), 3))

with tr.Recording("imu") as rec:
    rec.save(sys.argv[1])
    rec.send_columns(
        "/imu",
        {"acceleration": acceleration, "temperature": 20 + steps / 1000},
        time_ns=times,
        timelines={"step": steps},
    )
