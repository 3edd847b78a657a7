"""Writes the day workload with the `mcap` package, called as writing.py describes."""

import sys
from pathlib import Path

from mcap.writer import CompressionType, Writer

ENCODING = "application/octet-stream"
PERIOD_NS = 10_000_000


def main() -> None:
    _, output, count, compression, pool_path, size, channels = sys.argv[1:]
    pool, step = Path(pool_path).read_bytes(), int(size)
    messages = [pool[start : start + step] for start in range(0, len(pool), step)]
    with Path(output).open("wb") as file:
        writer = Writer(file, chunk_size=1 << 20, compression=CompressionType[compression.upper()])
        writer.start()
        ids = [writer.register_channel(f"/{n}", ENCODING, 0) for n in range(int(channels))]
        for n in range(int(count)):
            time = n * PERIOD_NS
            writer.add_message(ids[n % len(ids)], time, messages[n % len(messages)], time)
        writer.finish()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    main()
