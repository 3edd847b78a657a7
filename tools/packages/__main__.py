"""Builds dist/: a wheel for each Python, and the archive."""

import argparse
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from . import wheels
from .libraries import Bundle
from .notices import all_notices

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/package"
STAGE = BUILD / "stage"
DIST = ROOT / "dist"


def cmake(*arguments: str | Path) -> None:
    subprocess.run(["cmake", *arguments], cwd=ROOT, check=True, stdout=sys.stderr)


def ask(python: Path, expression: str) -> str:
    module = expression.partition(".")[0]
    script = f"import {module}; print({expression}, end='')"
    return subprocess.check_output([python, "-c", script], text=True)


def build(prefix: Path, python: Path) -> None:
    """One folder serves every Python in turn, since only the two modules differ."""
    settings = {
        "CMAKE_INSTALL_LIBDIR": "lib",
        "CMAKE_INSTALL_MESSAGE": "NEVER",
        "Python_EXECUTABLE": python,
        "Python3_EXECUTABLE": prefix / "bin/python",
        "nanobind_ROOT": ask(prefix / "bin/python", "nanobind.cmake_dir()"),
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    cmake("--preset", "release", "-B", BUILD, "--fresh", "--log-level=WARNING", *options)
    cmake("--build", BUILD)


def stage_archive(prefix: Path, folder: Path) -> Bundle:
    cmake("--install", BUILD, "--prefix", folder)
    pyarrow = Path(ask(prefix / "bin/python", "pyarrow.__path__[0]"))
    bundle = Bundle(folder / "lib/tailrace", [pyarrow, prefix / "lib"])
    bundle.adopt(folder / "bin/tailrace", bundle.folder)
    bundle.add("libupb.a")
    for name in (BUILD / "loaded_on_use.txt").read_text().splitlines():
        bundle.add(name)
    notices = all_notices(prefix, pyarrow, ROOT / "viewer", bundle.originals.values())
    (folder / "NOTICES.txt").write_text(notices)
    return bundle


def stage_wheel(archive: Path, bundle: Bundle, folder: Path) -> None:
    """The command and the libraries lie in the package as they do in the archive."""
    package = folder / "tailrace"
    shutil.copytree(ROOT / "python/tailrace", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "python/_tailrace_command.py", folder)
    shutil.copytree(archive / "bin", package / "bin")
    cmake("--install", BUILD, "--component", "python", "--prefix", folder)
    libraries = package / bundle.folder.relative_to(archive)
    for module in package.glob("*.so"):
        bundle.adopt(module, libraries)
    shutil.copytree(bundle.folder, libraries, ignore=shutil.ignore_patterns("*.a"))


def pack_archive(folder: Path) -> Path:
    def disown(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    path = DIST / f"{folder.name}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=disown)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="the environment that builds Tailrace")
    parser.add_argument("pythons", type=Path, nargs="+", help="the interpreters to build for")
    arguments = parser.parse_args()
    (version,) = re.findall(r"tailrace VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    archive = STAGE / f"tailrace-{version}-linux-x86_64"
    shutil.rmtree(STAGE, ignore_errors=True)
    DIST.mkdir(exist_ok=True)
    bundle = None
    for python in arguments.pythons:
        build(arguments.prefix, python)
        bundle = bundle or stage_archive(arguments.prefix, archive)
        release = ask(python, "sysconfig.get_python_version()")
        stage_wheel(archive, bundle, folder := STAGE / release)
        wheels.describe(folder, ROOT, version, release, (archive / "NOTICES.txt").read_text())
        print(wheels.pack(folder, DIST))
    print(pack_archive(archive))
    shutil.rmtree(STAGE)


if __name__ == "__main__":
    main()
