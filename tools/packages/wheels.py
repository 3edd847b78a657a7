"""Turns a folder that holds the Python package into a wheel."""

import subprocess
import sys
import tomllib
from pathlib import Path

from .libraries import NEWEST

PLATFORM = "manylinux_{}_{}_x86_64".format(*NEWEST["GLIBC"])


def describe(folder: Path, root: Path, version: str, python: str, notices: str) -> None:
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    tag = "cp" + python.replace(".", "")
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {name}" for name in project["dependencies"]),
        "License-File: NOTICES.txt",
    ]
    files = {
        "METADATA": metadata,
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: false", f"Tag: {tag}-{tag}-{PLATFORM}"],
        "entry_points.txt": ["[console_scripts]", "tailrace = _tailrace_command:main"],
        "licenses/NOTICES.txt": [notices],
    }
    for name, lines in files.items():
        path = folder / f"tailrace-{version}.dist-info" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines) + "\n")


def pack(folder: Path, output: Path) -> Path:
    call = [sys.executable, "-m", "wheel", "pack", str(folder), "--dest-dir", str(folder.parent)]
    subprocess.run(call, check=True, stdout=subprocess.DEVNULL)
    (wheel,) = folder.parent.glob("*.whl")
    return wheel.replace(output / wheel.name)
