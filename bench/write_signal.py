"""usage: write_signal.py ROWS FILE

Writes a noisy ramp with one spike. It lasts as long whatever the number of rows.
"""

import sys

import numpy as np

import tailrace as tr

START_NS = 1_700_000_000 * 10**9
DURATION_NS = 1000 * 10**9
SPIKE = 2000.0
BATCH = 1_000_000


def write(rows: int, path: str) -> None:
    random = np.random.default_rng(1)
    with tr.Recording("signal") as recording:
        recording.save(path, overwrite=True)
        for first in range(0, rows, BATCH):
            index = np.arange(first, min(first + BATCH, rows))
            # Every other row has no noise, so the least value in a range tells where that starts.
            values = 1000 * index / rows + random.uniform(0, 300, len(index)) * (index % 2)
            values[index == rows // 3 | 1] = SPIKE
            times = START_NS + index * (DURATION_NS // rows)
            recording.send_columns("/signal", {"value": values}, time_ns=times)


if __name__ == "__main__":
    write(int(sys.argv[1]), sys.argv[2])
