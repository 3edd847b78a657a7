"""Turns a folder that holds the Python package into a wheel."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

# Ubuntu 22.04 has glibc 2.35.
GLIBC = (2, 34)
PLATFORM = "manylinux_{}_{}_x86_64".format(*GLIBC)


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
    """Fails unless auditwheel agrees that the wheel needs no more than its tag says."""
    draft = folder.with_name("draft")
    draft.mkdir()
    run = [sys.executable, "-m"]
    subprocess.run([*run, "wheel", "pack", folder, "-d", draft], check=True, stdout=subprocess.PIPE)
    (wheel,) = draft.iterdir()
    verdict = json.loads(subprocess.check_output([*run, "auditwheel", "show", "--json", wheel]))
    kind, *glibc = verdict["overall_tag"].removesuffix("_x86_64").split("_")
    if kind != "manylinux" or tuple(map(int, glibc)) > GLIBC:
        raise RuntimeError(f"{wheel.name} needs more than {PLATFORM}: {verdict}")
    wheel = wheel.replace(output / wheel.name)
    draft.rmdir()
    return wheel
