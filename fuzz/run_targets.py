"""Runs the fuzz targets, and fails on a crash, a leak, a timeout or a large allocation."""

import argparse
import hashlib
import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from command import ROOT
from seeds import all_seeds

# No input is larger than 64 KiB, so none may take this long, or ask for more than the 512 MiB that
# docs/limits.md lets any chunk expand to.
LIMITS = ["-timeout=25", "-malloc_limit_mb=513", "-rss_limit_mb=3072"]
LARGEST_INPUT = 65536


@dataclass
class Target:
    name: str
    program: Path
    seeds: list[bytes]

    def command(self, *arguments: object) -> list[str]:
        flags = [f"--target={self.name}", *LIMITS, "-print_final_stats=1"]
        return [str(self.program), *flags, *map(str, arguments)]

    def write_seeds(self, folder: Path) -> None:
        for seed in self.seeds:
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def find_programs(folder: Path) -> dict[str, Path]:
    """By target."""
    return {
        name: program
        for program in sorted(folder.glob("fuzz_*"))
        for name in subprocess.check_output([program], text=True).split()
    }


def last_number(pattern: str, log: str) -> int:
    return int([0, *re.findall(pattern + r" *(\d+)", log)][-1])


def execute(command: list[str]) -> tuple[int, str, float]:
    """Its exit status, its log, and the seconds of processor time that it got."""
    with (
        tempfile.TemporaryDirectory() as scratch,  # A crash would leave the target's folder behind.
        subprocess.Popen(
            command, env={**os.environ, "TMPDIR": scratch}, stderr=subprocess.PIPE
        ) as process,
    ):
        assert process.stderr
        log = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    return status, log, usage.ru_utime + usage.ru_stime


def run(target: Target, seconds: int, home: Path) -> bool:
    """With no seconds, it tries only the seeds, and leaves the corpus alone."""
    corpus, findings = home / "corpus" / target.name, home / "findings"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    length = min(LARGEST_INPUT, max(4096, 2 * max(map(len, target.seeds))))
    busy, runs, accepted = 0.0, 0, 0
    with tempfile.TemporaryDirectory() as seeds:
        target.write_seeds(Path(seeds))
        # libFuzzer goes by the wall clock, so on a busy machine it is started again for the rest.
        while True:
            rest = math.ceil(seconds - busy)
            work = (
                [f"-max_total_time={rest}", f"-max_len={length}", corpus] if rest else ["-runs=0"]
            )
            command = target.command(f"-artifact_prefix={findings}/{target.name}-", *work, seeds)
            status, log, spent = execute(command)
            busy += spent
            runs += last_number("stat::number_of_executed_units:", log)
            accepted += last_number("stat::accepted:", log)
            if status != 0 or busy >= seconds:
                break
    edges = last_number("cov:", log)
    report = f"{target.name:14}{busy:5.0f} s of CPU, {runs:10,} runs, {edges:6,} edges"
    if status != 0:
        progress = re.compile(r"#\d+\t|INFO: |\tNEW_FUNC")
        trace = "\n".join(line for line in log.splitlines() if not progress.match(line))
        report += f": a finding\n{trace}\nTo repeat it: {' '.join(target.command('FILE'))}"
    elif accepted == 0:
        report += ": the parser refused every input, so the seeds are out of date"
    else:
        report += f", {accepted:9,} accepted"
    print(report, flush=True)
    return status == 0 and accepted > 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default, all")
    parser.add_argument("--seconds", type=int, default=300, help="of CPU each; 0 tries the seeds")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many run at once")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/asan/bin", metavar="FOLDER")
    options = parser.parse_args()
    if options.seconds < 0 or options.jobs < 1:
        parser.error("--seconds must be 0 or more, and --jobs 1 or more")
    programs = find_programs(options.programs)
    if not programs:
        parser.error(f"{options.programs} has no fuzzers")
    for name in set(options.targets) - programs.keys():
        parser.error(f"no target is named {name!r}: choose from {', '.join(programs)}")
    seeds = all_seeds()
    targets = [Target(name, programs[name], seeds[name]) for name in options.targets or programs]
    home = Path(os.environ["TAILRACE_CACHE"]) / "fuzz"
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(lambda target: run(target, options.seconds, home), targets))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
