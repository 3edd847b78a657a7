"""Imports the modules that are named, in that order, using each at once and then all together."""

import importlib
import os
import sys

os.environ["CI"] = "1"  # Switches Rerun's analytics off.


def use_tailrace(tr):
    with tr.open() as db, tr.Recording("rover") as rec:
        rec.add_sink(db.sink())
        rec.log("/speed", tr.Scalars(1.5))
        rec.flush()
        assert db.sql("SELECT printf('%.1f', value) FROM \"/speed\"")[0].to_pylist() == ["1.5"]


def use_pyarrow(pa):
    assert "1.5" in str(pa.array([1.5]))


def use_duckdb(duckdb):
    assert duckdb.sql("SELECT sum(range) FROM range(10)").fetchall() == [(45,)]


def use_timestamp_pb2(module):
    assert module.Timestamp(seconds=1).SerializeToString() == b"\x08\x01"


def use_rerun(rr):
    stream = rr.RecordingStream("rover")
    stream.save("run.rrd")
    stream.log("/speed", rr.Scalars(1.5))
    stream.disconnect()


for name in sys.argv[1:] * 2:
    globals()["use_" + name.rpartition(".")[2]](importlib.import_module(name))

with sys.modules["tailrace"].open("run.rrd") as db:
    answer = db.sql('SELECT value FROM "/speed"')
    assert sys.modules["duckdb"].sql("FROM answer").fetchall() == [(1.5,)]
