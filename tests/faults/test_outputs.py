"""The commands that write files, when each call to the system fails and when the power goes."""

import errno
import io
import re
import subprocess

import pyarrow.parquet as pq
import pytest

from command import command, run
from faults import FAULTS, HICCUPS, Fault, logger, numbers_in, restore, sample, snapshot
from lakes import export
from power import blackouts
from recordings import counting

COUNT = 40
ALL = list(range(COUNT))
EARLIER = b"an earlier output"
NUMBERS = 'SELECT n FROM "/n" ORDER BY n'
VIEW = "table: /n\ndimensions: [{column: n}]\nmeasures: [{name: rows, expression: count(*)}]"
COMMAND_FAULTS = ["full", "writing", "reading", "descriptors", "threads"]


def read_mcap(content):
    return numbers_in({".mcap": content}) if content.endswith(b"\x89MCAP0\r\n") else None


def read_csv(content):
    return [int(line.split(b",")[0]) for line in content.split()[1:]]


def read_parquet(content):
    return pq.read_table(io.BytesIO(content))["n"].to_pylist()


def is_given_up_by_duckdb(outcome):
    """It does not repeat an interrupted call, but says so."""
    return outcome.status == 1 and re.search("IO Error: .*Interrupted system call", outcome.err)


# The words before and after the source, the output, the file to read and how, and how many faults
# of a kind to try: a command with SQL takes several times as long.
WRITERS = {
    "merge": (["merge"], [], "out.mcap", "out.mcap", read_mcap, 16),
    "merge to a folder": (["merge"], [], "out", "out/out_0.mcap", read_mcap, 6),
    "merge to an empty folder": (["merge"], [], "out", "out/out_0.mcap", read_mcap, 6),
    "merge of a crash": (["merge"], [], "out.mcap", "out.mcap", read_mcap, 16),
    "recover a crash": (["recover"], [], "out.mcap", "out.mcap", read_mcap, 8),
    "query to CSV": (["query"], [NUMBERS], "out.csv", "out.csv", read_csv, 3),
    "query to Parquet": (["query"], [NUMBERS], "out.parquet", "out.parquet", read_parquet, 3),
    "metrics": (["metrics"], ["--by", "n", "--sort", "n"], "out.csv", "out.csv", read_csv, 2),
}


class Writer:
    def __init__(self, name, disk):
        verb, rest, output, self.file, self.read, self.most = WRITERS[name]
        # A crash leaves the last messages in its journal.
        crash = {"crash_safe": 1, "flush_every": 15, "die": 1} if "crash" in name else {}
        source = disk / ("in.mcap" if verb == ["recover"] else "in")
        rotation = {} if source.suffix else {"rotate_size": 5000}
        logging = logger(source, count=COUNT, sync="never", **rotation, **crash)
        assert subprocess.run(logging, capture_output=True).returncode == (-9 if crash else 0)
        if output == self.file:
            (disk / output).write_bytes(EARLIER)
        elif "empty" in name:
            (disk / output).mkdir()
        if name == "metrics":
            (disk.parent / "view.yaml").write_text(VIEW)
            verb = [*verb, disk.parent / "view.yaml"]
        self.arguments = command(*verb, source, *rest, "-o", disk / output)
        self.before = snapshot(disk)

    def stored(self, state):
        """None while the output is as it was."""
        if state.get(self.file) == self.before.get(self.file):
            return None
        numbers = self.read(state[self.file])
        assert numbers is not None, "the output is torn"
        return numbers


@pytest.fixture(params=WRITERS)
def writer(request, disk):
    return Writer(request.param, disk)


@pytest.mark.parametrize("fault", COMMAND_FAULTS)
def test_an_output_is_whole_or_as_it_was(system, disk, writer, fault):
    for outcome in system.fail_each_call(writer.arguments, FAULTS[fault], writer.most):
        after = snapshot(disk)
        stored = writer.stored(after)
        if outcome.status == 0:
            assert stored == ALL
            continue
        assert FAULTS[fault].cause in outcome.err
        if outcome.status == 3:
            assert fault == "reading" or "skipped this crash journal" in outcome.err
        elif stored is not None:
            assert stored == ALL
            assert "was written" in outcome.err
        elif after != writer.before:
            assert writer.before.items() < after.items()
            # A draft stays only if it could not be deleted.
            assert any(re.match(r"(remove|folder|list) .*\.part", c) for c in system.struck())


@pytest.mark.parametrize("hiccup", HICCUPS)
def test_short_and_interrupted_calls_change_no_output(system, disk, writer, hiccup):
    outcome = system.run(writer.arguments, HICCUPS[hiccup])
    assert system.struck()
    if is_given_up_by_duckdb(outcome):
        assert snapshot(disk) == writer.before
    else:
        assert (outcome.status, writer.stored(snapshot(disk))) == (0, ALL), outcome.err


def test_a_loss_of_power_leaves_the_old_output_or_the_new(system, writer):
    found = blackouts(system, lambda: system.run(writer.arguments, traced=True))
    assert any(blackout.has_ended for blackout in found)
    for blackout in found:
        print(blackout.description)
        assert writer.stored(blackout.files) in ([ALL] if blackout.has_ended else [ALL, None])


# Export.


class Export:
    """Adds to an earlier export, whose files it must also rewrite for a wider type; or is the
    first."""

    def __init__(self, disk, is_first):
        self.source, self.lake = disk / "in", disk / "fleet/lake"
        self.source.mkdir()
        counting(self.source / "a.mcap", range(3))
        self.earlier = set() if is_first else {0, 1, 2}
        if not is_first:
            export(self.lake, self.source)
        wider = counting(self.source / "b.mcap", [125], enable_crcs=False, enable_data_crcs=False)
        wider.write_bytes(wider.read_bytes().replace(b": 125}", b": 3.5}"))
        self.all = [0, 1, 2, 3.5]
        self.arguments = command("export", self.source, "--label", "robot=r7", "-o", self.lake)
        self.mended = set()

    def stored(self, state):
        files = (content for name, content in state.items() if name.endswith(".parquet"))
        numbers = sorted(n for file in files for n in read_parquet(file))
        assert self.earlier <= set(numbers)
        assert len(numbers) == len(set(numbers))
        return numbers

    def check_the_next_completes_it(self, disk):
        state = tuple(snapshot(disk).items())
        if state not in self.mended:
            export(self.lake, self.source)
            assert self.stored(snapshot(disk)) == self.all
            assert '"n" double' in (self.lake / "trino-tables.sql").read_text()
            self.mended.add(state)


@pytest.mark.parametrize("fault", COMMAND_FAULTS)
def test_a_failed_export_costs_nothing(system, disk, fault):
    job = Export(disk, is_first=False)
    for outcome in system.fail_each_call(job.arguments, FAULTS[fault], 8):
        stored = job.stored(snapshot(disk))
        if outcome.status == 0:
            assert stored == job.all
        else:
            # The second is DuckDB's word for a file that it cannot examine.
            assert re.search(f"{FAULTS[fault].cause}|No files found", outcome.err)
        job.check_the_next_completes_it(disk)


@pytest.mark.parametrize("hiccup", HICCUPS)
def test_short_and_interrupted_calls_change_no_export(system, disk, hiccup):
    job = Export(disk, is_first=False)
    outcome = system.run(job.arguments, HICCUPS[hiccup])
    assert system.struck()
    if is_given_up_by_duckdb(outcome):
        job.check_the_next_completes_it(disk)
    else:
        assert (outcome.status, job.stored(snapshot(disk))) == (0, job.all), outcome.err


def test_a_commit_that_cannot_be_examined_is_not_discarded(system, disk):
    job = Export(disk, is_first=False)
    failing = Fault("rename stat", errno.EIO)
    system.count_calls(job.arguments, failing.calls)
    renames = [at for at, call in enumerate(system.struck(), 1) if call.startswith("rename")]
    assert system.run(job.arguments, failing, renames[-1]).status == 1
    job.check_the_next_completes_it(disk)
    assert run(*job.arguments[1:]).out == "nothing new to export\n"


@pytest.mark.parametrize("is_first", [True, False])
def test_an_export_survives_a_loss_of_power(system, disk, is_first):
    job = Export(disk, is_first)
    found = blackouts(system, lambda: system.run(job.arguments, traced=True))
    assert any(blackout.has_ended for blackout in found)
    for blackout in found:
        print(blackout.description)
        assert job.stored(blackout.files) == job.all or not blackout.has_ended
    for blackout in sample(found, 10):
        print(blackout.description)
        restore(disk, blackout.files)
        job.check_the_next_completes_it(disk)
