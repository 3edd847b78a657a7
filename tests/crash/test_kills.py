"""A logger with crash_safe dies at a random moment, and no message whose call returned is lost."""

import mmap
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from command import BIN, TIMEOUT, run

THREADS = 3
BATCH = 25
KILLS = int(os.environ.get("TAILRACE_KILLS", "250"))
SIGNALS = {"kill": signal.SIGKILL, "abort": signal.SIGABRT, "segfault": signal.SIGSEGV}
EXPECTED = """printf('%02X%02X%02X0000000000', step & 255, step >> 8 & 255, step >> 16)
    || repeat(printf('%02X', step & 255), if(step % 997 = 500, 40000, step * 7 % 90))"""


def log_and_die(folder, seed, end):
    """Returns its output, and how many calls of each thread had returned."""
    folder.mkdir(parents=True)
    chance = random.Random(seed)
    output = f"{folder}/{chance.choice(['run/', 'run.mcap'])}"
    (folder / "counts").write_bytes(bytes(8 * (THREADS + 1)))
    program = [BIN / "log_until_killed", output, folder / "counts", str(seed), end]
    with (
        (folder / "counts").open("r+b") as file,
        mmap.mmap(file.fileno(), 0) as shared,
        memoryview(shared).cast("Q") as counts,
        subprocess.Popen(program) as logger,
    ):
        if end == "kill":
            while not counts[THREADS] and logger.poll() is None:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.2) ** 2)
            logger.kill()
        assert logger.wait(TIMEOUT) == -SIGNALS[end]
        return output, counts[:THREADS].tolist()


def check(returned, outputs):
    """`returned` is by the recording's id and the thread."""
    threads = sorted({thread for (_, thread), count in returned.items() if count > 0})
    rows = " UNION ALL ".join(
        f'SELECT recording, {thread} AS thread, step, _raw FROM "/{thread}"' for thread in threads
    )
    statement = f"""SELECT recording, thread, count(*) AS rows, count(DISTINCT step) AS steps,
        max(step) + 1 AS span, count_if(hex(_raw) = {EXPECTED})::BIGINT AS right
        FROM ({rows}) GROUP BY ALL"""
    outcome = run("query", *outputs, statement, "--format", "jsonl")
    assert outcome.status == 0, outcome.err
    found = {}
    for group in outcome.objects:
        assert group["rows"] == group["steps"] == group["span"] == group["right"], group
        found[group["recording"], group["thread"]] = group["rows"]
    for key, count in returned.items():
        # The call that had not returned may have got through too.
        assert found.get(key, 0) - count in (0, 1), key

    statement = 'SELECT count(DISTINCT recording) AS n FROM "/calibration" WHERE focal = 525'
    assert run("query", *outputs, statement, "--format", "jsonl").objects == [{"n": len(outputs)}]


@pytest.mark.parametrize(("end", "deaths"), [("kill", KILLS), ("abort", 50), ("segfault", 50)])
def test_no_returned_message_is_lost_or_repeated(tmp_path, end, deaths):
    for first in range(0, deaths, BATCH):
        returned, outputs = {}, []
        for seed in range(first, first + BATCH):
            output, counts = log_and_die(tmp_path / f"batch/{seed}", seed, end)
            outputs.append(output)
            returned |= {(str(seed), thread): count for thread, count in enumerate(counts)}
        check(returned, outputs)
        shutil.rmtree(tmp_path / "batch")
