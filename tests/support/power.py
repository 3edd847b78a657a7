"""What a disk may hold after a loss of power, worked out from a trace of a program's changes.

It keeps only what POSIX promises. A file's bytes are safe once it is synced, and a name once its
folder is. A rename is atomic. All else may be kept, forgotten, torn or read back as zeros.
"""

import os
import random
from dataclasses import dataclass, field
from pathlib import Path

from faults import snapshot

SECTOR = 512


@dataclass(eq=False)
class Node:
    """A file, or with no content a folder."""

    content: bytes | None
    synced: bytes | None
    entries: dict = field(default_factory=dict)


@dataclass
class Naming:
    """One atomic change of names: each step is a folder, a name, and its node or None."""

    steps: list
    is_synced: bool = False

    @property
    def destroys(self):
        return any(node is None for _, _, node in self.steps)


@dataclass
class Blackout:
    files: dict  # As snapshot() gives them.
    printed: str  # By the program, until then.
    has_ended: bool
    description: str


def forget(node, _):
    return node.synced


def keep(node, _):
    return node.content


def safe_size(node):
    """The programs only append, or else start over."""
    return len(node.synced) if node.content.startswith(node.synced) else 0


def tear(node, chance):
    return node.content[: chance.randint(safe_size(node), len(node.content))]


def zero(node, _):
    return node.content[: safe_size(node)].ljust(len(node.content), b"\0")


def riddle(node, chance):
    """Some sectors made it, in no order."""
    choices = (zero(node, chance), node.content, node.content)
    starts = range(0, len(node.content), SECTOR)
    return b"".join(chance.choice(choices)[start : start + SECTOR] for start in starts)


NAME_FATES = {
    "forgotten": lambda naming, chance: False,
    "kept": lambda naming, chance: True,
    "kept only if they destroy": lambda naming, chance: naming.destroys,
    "kept by chance": lambda naming, chance: chance.random() < 0.5,
}


class Disk:
    def __init__(self, folder, state):
        self.folder = folder
        self.root = Node(None, None)
        self.namings = []
        for name, content in sorted(state.items()):
            self.name([(*self.place(folder / name), Node(content, content))], is_synced=True)

    def find(self, path):
        """None for a file that has lost its name."""
        node = self.root
        for part in Path(os.path.normpath(path)).relative_to(self.folder).parts:
            node = node and node.entries.get(part)
        return node

    def place(self, path):
        path = Path(os.path.normpath(path))
        return self.find(path.parent), path.name

    def name(self, steps, is_synced=False):
        self.namings.append(Naming(steps, is_synced))
        for folder, name, node in steps:
            folder.entries[name] = node

    def apply(self, what, path, argument, data):
        node = self.find(path)
        if what in {"create", "mkdir"} and not node:
            content = b"" if what == "create" else None
            self.name([(*self.place(path), Node(content, content))])
        elif what == "remove":
            self.name([(*self.place(path), None)])
        elif what == "rename":
            self.name([(*self.place(path), None), (*self.place(argument), node)])
        elif what == "sync" and node:
            node.synced = node.content
            for naming in self.namings:
                naming.is_synced |= any(folder is node for folder, _, _ in naming.steps)
        elif what in {"write", "resize", "extend"} and node:
            at = int(argument)
            # Of a journal, which is written through a mapping, only the start is modelled.
            at = min(at, 4096) if what == "extend" else at
            rest = b"" if what == "resize" else node.content[at + len(data) :]
            node.content = node.content[:at].ljust(at, b"\0") + data + rest

    def after(self, name_fate, byte_fate, chance):
        entries = {}
        for naming in self.namings:
            if naming.is_synced or name_fate(naming, chance):
                for folder, name, node in naming.steps:
                    entries.setdefault(folder, {})[name] = node

        def walk(folder, prefix):
            for name, node in entries.get(folder, {}).items():
                if node and node.content is None:
                    yield prefix + name, None
                    yield from walk(node, f"{prefix}{name}/")
                elif node:
                    is_safe = node.content == node.synced
                    yield prefix + name, node.content if is_safe else byte_fate(node, chance)

        return dict(sorted(walk(self.root, "")))


def read_trace(path):
    with path.open("rb") as trace:
        while line := trace.readline():
            what, name, argument, size = line.decode().split("\t")
            yield what, name, argument, trace.read(int(size))


def blackouts(system, run):
    """Calls `run`, which must trace its programs. Returns the different things that a loss of power
    may leave, after each of their changes and after their end."""
    disk = Disk(system.folder, snapshot(system.folder))
    system.trace.write_bytes(b"")
    run()
    steps = list(read_trace(system.trace))
    chance, printed, found = random.Random(1), "", {}
    for step, (what, path, argument, data) in enumerate(steps, 1):
        if what == "print":
            printed += data.decode()
        else:
            disk.apply(what, path, argument, data)
        for names, name_fate in NAME_FATES.items():
            for byte_fate in (forget, keep, tear, zero, riddle):
                files = disk.after(name_fate, byte_fate, chance)
                text = f"after {step}, {what} {path}: names {names}, {byte_fate.__name__} the bytes"
                # Of two moments that leave the same, the later has promised more.
                found[tuple(files.items())] = Blackout(files, printed, step == len(steps), text)
    assert disk.after(NAME_FATES["kept"], keep, chance) == snapshot(system.folder), "untraced"
    return list(found.values())
