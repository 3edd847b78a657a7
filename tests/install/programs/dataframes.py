"""An answer in pandas, Polars, DuckDB and a notebook."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from IPython.core.interactiveshell import InteractiveShell

import tailrace as tr

shell = InteractiveShell.instance()


def html(value):
    return shell.display_formatter.format(value)[0].get("text/html")


def address(table):
    return table["volts"].chunks[0].buffers()[1].address


with tr.Recording("<rover>", labels={"robot": "r7"}) as rec:
    rec.save("run.mcap")
    rec.send_columns("/battery", {"volts": np.arange(1000.0)}, time_ns=np.arange(1000) + 1)
    rec.log("/<b>", {"<i>": "<script>", "cells": list(range(100))}, static=True)

with tr.open("run.mcap") as db:
    answer = db.sql('SELECT log_time, volts FROM "/battery"')
    in_pandas = answer.to_pandas(types_mapper=pd.ArrowDtype)
    in_polars = pl.from_arrow(answer, rechunk=False)
    assert address(pa.Table.from_pandas(in_pandas)) == address(answer)
    assert address(in_polars.to_arrow()) == address(answer)
    assert in_pandas["volts"].sum() == in_polars["volts"].sum() == 499_500
    assert duckdb.sql("SELECT sum(volts) FROM answer").fetchall() == [(499_500,)]

    assert "20 of 1,000 rows, 2 columns" in html(answer)
    assert "<td>1970-01-01T00:00:00.000000002</td><td>1.0</td>" in html(answer)
    assert "<td>/battery</td>" in html(db)
    assert "&lt;rover&gt;, robot=r7, 2 topics" in html(db)
    marked = html(db) + html(db.sql('FROM "/<b>"'))
    assert "[0, 1, 2, 3, 4, 5, 6, 7, …]" in marked
    assert not any(tag in marked for tag in ("<b>", "<i>", "<script>"))
    assert "<th>pose.at.x</th>" in html(db.sql("SELECT {'at': {'x': 1}} AS pose"))
    assert "2147483647" in html(db.sql("SELECT 'infinity'::DATE"))
    assert html(pa.table({"theirs": [1]})) is None
assert html(db) is None
