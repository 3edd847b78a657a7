"""Makes the messages that the writers go round: pools.py small|large FILE."""

import sys
from pathlib import Path

import numpy as np

CLOUD_POINTS = (1 << 20) // 12


def small() -> bytes:
    """64 bytes each: a stamp, two counters and 12 noisy floats. Many chunks' worth."""
    layout = np.dtype([("stamp", "<u8"), ("counters", "<u4", 2), ("values", "<f4", 12)])
    messages = np.zeros(100_000, layout)
    index = np.arange(len(messages))
    messages["stamp"] = 1_700_000_000 * 10**9 + index * 100_000
    messages["counters"] = np.column_stack([index, index // 10])
    messages["values"] = np.random.default_rng(1).normal(np.arange(12), 0.05, (len(index), 12))
    return messages.tobytes()


def large() -> bytes:
    """Clouds of 1 MiB, from 64 beams that sweep a wavy wall, on a grid of 1 cm."""
    random = np.random.default_rng(1)
    step = np.linspace(0, 64, CLOUD_POINTS, endpoint=False)
    azimuth = 2 * np.pi * step
    elevation = np.radians(np.floor(step) / 2 - 16)
    flat = np.cos(elevation)
    rays = np.column_stack([flat * np.cos(azimuth), flat * np.sin(azimuth), np.sin(elevation)])
    clouds = []
    for turn in range(10):
        ranges = 15 + 8 * np.sin(3 * azimuth + turn) + random.normal(0, 0.02, CLOUD_POINTS)
        clouds.append(np.round(rays * ranges[:, None], 2))
    return np.array(clouds, "<f4").tobytes()


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes({"small": small, "large": large}[sys.argv[1]]())
