"""Whether a process's memory and descriptors stay level."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

MIB = 2**20
# An allocator's pools and a reader's connections come and go by about this much.
MEMORY_SLACK = 2 * MIB
MEMORY_SHARE = 0.05
DESCRIPTOR_SLACK = 3


def early_and_late(samples: Sequence[int]) -> tuple[float, float]:
    """The medians of the second quarter and of the last. In the first, rings and folders fill."""
    quarter = max(len(samples) // 4, 1)
    return median(samples[quarter : 2 * quarter] or samples), median(samples[-quarter:])


class Gauge:
    def __init__(self, name: str, pid: int) -> None:
        self.name = name
        self.process = Path(f"/proc/{pid}")
        self.memory: list[int] = []
        self.descriptors: list[int] = []

    def measure(self, journals: int) -> None:
        """`journals` is how many are in the folder."""
        resident = re.search(r"VmRSS:\s*(\d+) kB", (self.process / "status").read_text())
        if resident is None:
            return  # It has ended, which its owner reports.
        targets = []
        for link in (self.process / "fd").iterdir():
            with suppress(FileNotFoundError):
                targets.append(str(link.readlink()))
        # A reader has one for each file in the folder. One for a deleted file does count.
        files = {target for target in targets if target.endswith(".mcap")}
        # And a temporary file for what each journal added.
        remainders = min(journals, sum("/.tailrace-" in target for target in targets))
        self.memory.append(int(resident[1]) * 1024)
        self.descriptors.append(len(targets) - len(files) - remainders)

    def complaints(self) -> list[str]:
        found = []
        early, late = early_and_late(self.memory)
        if late > early * (1 + MEMORY_SHARE) + MEMORY_SLACK:
            found.append(f"{self.name} grew from {early / MIB:.1f} to {late / MIB:.1f} MiB")
        early, late = early_and_late(self.descriptors)
        if late > early + DESCRIPTOR_SLACK:
            found.append(f"{self.name} went from {early:.0f} to {late:.0f} descriptors")
        return found

    def describe(self) -> str:
        early, late = (each / MIB for each in early_and_late(self.memory))
        before, after = early_and_late(self.descriptors)
        return (
            f"{self.name:<16} {early:6.1f} -> {late:6.1f} MiB,"
            f" at most {max(self.memory) / MIB:6.1f}; {before:3.0f} -> {after:3.0f} descriptors"
        )
