"""Reads a file with the `mcap` package, and prints the digest that ordered.py describes."""

import sys
from pathlib import Path

from mcap.reader import make_reader


def main(path: str) -> None:
    count = steps_back = total = last_time = 0
    with Path(path).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        summary = reader.get_summary()
        assert summary is not None
        topics = [each.topic for each in summary.channels.values()]
        wanted = [topic for topic in topics if not topic.startswith("/tailrace/")]
        for _, _, message in reader.iter_messages(wanted, log_time_order=True):
            count += 1
            steps_back += message.log_time < last_time
            last_time = message.log_time
            total += int.from_bytes(message.data[:8], "little") ^ last_time
    print(count, steps_back, total % 2**64)


if __name__ == "__main__":
    main(sys.argv[1])
