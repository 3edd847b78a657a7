"""Where the benchmarks' programs and inputs are."""

import os
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BIN = BENCH.parent / "build/release/bin"
TAILRACE = str(BIN / "tailrace")


def cache() -> Path:
    folder = Path(os.environ["TAILRACE_CACHE"]) / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def script(name: str, *arguments: object) -> list[str]:
    return [sys.executable, str(BENCH / name), *map(str, arguments)]


def generated(name: str, command: list[str]) -> Path:
    """An input that `command` writes to the path that follows it. It is made once, and kept."""
    path = cache() / name
    if not path.exists():
        print(f"Writing {name}...", file=sys.stderr)
        partial = path.with_suffix(".part")
        subprocess.run([*command, partial], check=True)
        partial.rename(path)
    return path
