"""Runs clang-tidy on every file of the build that has changed since it last passed.

A pass is remembered in the user's cache, under a hash of the tool, its configuration, the compile
command and all that the compiler read. So a fresh clone on a warm machine checks only what differs.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=BUILD, check=True, capture_output=True, text=True).stdout


@functools.cache
def content_hash(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def inputs_by_object() -> dict[Path, list[Path]]:
    inputs: dict[Path, list[Path]] = {}
    for block in output_of("ninja", "-t", "deps").strip().split("\n\n"):
        heading, *lines = block.splitlines()
        inputs[BUILD / heading.split(": #")[0]] = [BUILD / line.strip() for line in lines]
    return inputs


def fingerprint(setup: str, command: str, inputs: list[Path]) -> str:
    digest = hashlib.sha256((setup + command.replace(str(ROOT), "")).encode())
    for content in sorted(map(content_hash, inputs)):
        digest.update(content)
    return digest.hexdigest()


def check(source: str, stamp: Path) -> bool:
    result = subprocess.run(
        ["clang-tidy", "-p", str(BUILD), "--quiet", source], capture_output=True, text=True
    )
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    passed = Path(os.environ["TAILRACE_CACHE"]) / "tidy"
    passed.mkdir(parents=True, exist_ok=True)
    setup = output_of("clang-tidy", "--version") + (ROOT / ".clang-tidy").read_text()
    inputs = inputs_by_object()
    stamps = {
        entry["file"]: passed
        / fingerprint(setup, entry["command"], inputs[BUILD / entry["output"]])
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if Path(entry["file"]).is_relative_to(ROOT)
        and not Path(entry["file"]).is_relative_to(BUILD)
    }
    due = {source: stamp for source, stamp in stamps.items() if not stamp.exists()}
    print(f"clang-tidy: checking {len(due)} of {len(stamps)} files", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, due.keys(), due.values()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
