"""Bundles shared libraries, so that a package needs only glibc and clashes with no other copy."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile

BINUTILS = "x86_64-conda-linux-gnu-"
# What every glibc system has.
SYSTEM = {
    "ld-linux-x86-64",
    "libc",
    "libdl",
    "libgcc_s",
    "libm",
    "libpthread",
    "libresolv",
    "librt",
}
# Of the symbols that may be asked of it. Ubuntu 22.04 has 2.35 and 12.
NEWEST = {"GLIBC": (2, 34), "GCC": (7, 0, 0)}
GLOBAL, UNIQUE = 1, 10


def patchelf(*arguments: str | Path) -> str:
    program = Path(sys.executable).with_name("patchelf")
    return subprocess.run([program, *arguments], check=True, capture_output=True, text=True).stdout


def private_name(name: str) -> str:
    """A process has one library of each name, whoever asked first. See SharedLibrary."""
    return "libtailrace-" + name.removeprefix("lib")


def needs_of(path: Path) -> list[str]:
    names = patchelf("--print-needed", path).split()
    return [name for name in names if name.split(".")[0] not in SYSTEM]


def check_portable(path: Path) -> None:
    """auditwheel cannot tell this: it takes the bundled libstdc++ for the system's."""
    listing = subprocess.check_output([BINUTILS + "readelf", "--version-info", path], text=True)
    needed = listing.partition("Version needs section")[2]
    for kind, version in re.findall(r"Name: (GLIBC|GCC)_(\S+)", needed):
        if not version[0].isdigit() or tuple(map(int, version.split("."))) > NEWEST[kind]:
            raise RuntimeError(f"{path.name} needs {kind}_{version}, which older systems lack")


def drop_unique_symbols(path: Path) -> None:
    """The loader merges GNU's unique symbols across all libraries, even privately loaded ones. Two
    copies of libstdc++ would then number their locales' facets from one table, and crash."""
    with path.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        assert table is not None
        start, size = table["sh_offset"], table["sh_entsize"]
        symbols = bytearray(table.data())
        for at in range(4, len(symbols), size):  # st_info, of which the high half is the binding.
            if symbols[at] >> 4 == UNIQUE:
                symbols[at] = GLOBAL << 4 | symbols[at] & 0xF
        file.seek(start)
        file.write(symbols)


class Bundle:
    """A folder of private copies."""

    def __init__(self, folder: Path, search: Iterable[Path]) -> None:
        self.folder = folder
        self.originals: dict[str, Path] = {}
        self._search = list(search)
        folder.mkdir(parents=True)

    def add(self, name: str) -> None:
        """Copies the library of this name, with all that it needs."""
        if name in self.originals:
            return
        found = [folder / name for folder in self._search if (folder / name).exists()]
        if not found:
            raise FileNotFoundError(f"the environment has no {name} to bundle")
        self.originals[name] = found[0].resolve()
        copy = self.folder / private_name(name)
        shutil.copyfile(found[0], copy)
        if copy.suffix != ".a":
            self.adopt(copy, self.folder)
            patchelf("--set-soname", copy.name, copy)

    def adopt(self, path: Path, installed_as: Path) -> None:
        """Makes a program or library use the copies, which it will find in `installed_as`."""
        subprocess.run([BINUTILS + "strip", "--strip-unneeded", path], check=True)
        check_portable(path)
        drop_unique_symbols(path)
        for name in needs_of(path):
            self.add(name)
            patchelf("--replace-needed", name, private_name(name), path)
        patchelf("--set-rpath", f"$ORIGIN/{os.path.relpath(installed_as, path.parent)}", path)
