"""Checks that hold for every kind of file that Tailrace reads."""

import json
import random
import subprocess

from command import BIN, TIMEOUT, run


def read_in_slices(path, seed=0, slices=1):
    """What programs/read_in_slices.cc prints. The copy that it reads lies beside the file."""
    copy = path.with_name("growing" + path.suffix)
    arguments = [BIN / "read_in_slices", path, copy, str(seed), str(slices)]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=TIMEOUT)
    copy.unlink()
    assert done.returncode == 0, done.stdout
    held = json.loads(done.stdout)
    held["rows"].sort()
    return held


def check_slices_equal_whole(path, rows):
    whole = read_in_slices(path)
    assert (len(whole["rows"]), whole["finished"], whole["damage"]) == (rows, True, [])
    for seed, slices in enumerate([2, 3, 10, 100, 2000]):
        assert read_in_slices(path, seed, slices) == whole


def check_cuts_give_a_start(path, cuts=12):
    """A file that is cut short gives its first messages, and says that it is unfinished."""
    content = path.read_bytes()
    whole = run("cat", path).objects
    counts = []
    for size in sorted(random.Random(1).sample(range(20, len(content)), cuts)):
        path.write_bytes(content[:size])
        outcome = run("cat", path)
        assert "unfinished" in outcome.one_line(0), size
        assert outcome.objects == whole[: len(outcome.objects)]
        counts.append(len(outcome.objects))
    assert counts == sorted(counts)
    assert counts[-1] > len(whole) / 2


def check_damage_never_crashes(path, rounds=40):
    content = path.read_bytes()
    statuses = set()
    for seed in range(rounds):
        chance = random.Random(seed)
        broken = bytearray(content)
        for _ in range(chance.choice([1, 4, 30])):
            size = chance.choice([1, 4, 200])
            start = chance.randrange(len(broken))
            broken[start : start + size] = chance.choice([bytes(size), chance.randbytes(size)])
        path.write_bytes(broken)
        outcome = run("cat", path)
        assert outcome.status in (0, 1, 3), (seed, outcome.err)
        assert outcome.err or outcome.status == 0
        statuses.add(outcome.status)
    assert 3 in statuses
