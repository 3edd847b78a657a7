"""Builds the peers' writers from their packages, outside the checkout."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

from places import BENCH, cache

SOURCES = BENCH / "peers"


def prefix() -> Path:
    return Path(os.environ["TAILRACE_PEERS"])


def python(script: str, *arguments: str) -> list[str]:
    return [str(prefix() / "bin/python"), str(BENCH / script), *arguments]


@functools.cache
def rust(program: str = "write_rust") -> str:
    crate = shutil.copytree(SOURCES, cache() / "rust", dirs_exist_ok=True)
    environment = {**os.environ, "PATH": f"{prefix() / 'bin'}:{os.environ['PATH']}"}
    build = ["cargo", "build", "--release", "-q", "--bin", program]
    subprocess.run(build, cwd=crate, env=environment, check=True)
    return str(crate / "target/release" / program)


@functools.cache
def rerun() -> str:
    program, libraries = cache() / "write_rerun", prefix() / "lib"
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", f"-I{prefix() / 'include'}"]
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lrerun_sdk"]
    source = str(SOURCES / "write_rerun.cc")
    subprocess.run([*compiler, source, *linking, "-o", program], check=True)
    return str(program)
