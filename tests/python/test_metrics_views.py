"""Asking metrics views from Python."""

from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

import tailrace as tr

pytestmark = pytest.mark.filterwarnings("error")

SECOND = 10**9


@pytest.fixture
def db(hub, tmp_path):
    (tmp_path / "battery.yaml").write_text(
        "table: /battery\ntimeseries: log_time\ndimensions: [{column: cell}]\n"
        "measures: [{name: lowest, expression: min(volts), format_d3: .1f}]\n"
    )
    with tr.open(hub=hub, project=tmp_path) as database:
        yield database


@pytest.fixture(autouse=True)
def _rows(live):
    for second, volts in enumerate([24.5, 24.0, 23.5, 23.0]):
        live.log("/battery", {"cell": second % 2, "volts": volts}, time_ns=second * SECOND)
    live.flush()


def test_an_answer_follows_live_rows(db, live):
    def ask():
        answer = db.metrics("battery", dimensions="cell", sort="-lowest")
        return answer.table["lowest"].to_pylist(), answer.is_hit, answer.key_age

    assert [ask(), ask()] == [([23.5, 23.0], False, 0), ([23.5, 23.0], True, 0)]
    live.log("/battery", {"cell": 0, "volts": 1.5}, time_ns=1)
    live.flush()
    assert ask() == ([23.0, 1.5], False, 0)


@pytest.mark.parametrize(
    "end",
    [
        3 * SECOND,
        3.0,
        "1970-01-01T00:00:03Z",
        datetime.fromtimestamp(3, timezone.utc),
        np.datetime64(3, "s"),
    ],
)
def test_pythons_own_times_and_values_are_taken(db, end):
    answer = db.metrics(
        "battery",
        grain=timedelta(seconds=1),
        time_range={"end": end, "last": timedelta(seconds=2)},
        where={"cell": {"in": np.array([1, 5]), "lt": np.int8(3), "nin": {7}}},
        fill=True,
    )
    assert (answer.start, answer.end) == (SECOND, 3 * SECOND)
    assert answer.table["log_time"].cast("int64").to_pylist() == [SECOND, 2 * SECOND]
    assert answer.table["lowest"].to_pylist() == [24.0, None]


def test_views_their_times_and_their_sql(db):
    (view,) = db.metrics_views()
    assert (view.name, view.timeseries, view.error) == ("battery", "log_time", None)
    assert view.measures == [tr.MetricsField("lowest", None, None, None, ".1f")]
    assert db.metrics_time_range("battery") == tr.MetricsTimeRange(0, 3 * SECOND, 3 * SECOND)
    shown = db.metrics_sql("battery", where={"cell": 0})
    assert db.sql(shown).to_pylist() == [{"lowest": 23.5}]


def test_errors(db, tmp_path):
    with pytest.raises(ValueError, match="by: unknown key"):
        db.metrics("battery", by="cell")
    with pytest.raises(TypeError, match="cannot hold a bytes"):
        db.metrics("battery", where={"cell": b"1"})
    with pytest.raises(ValueError, match="no view's file or project's folder"):
        tr.open(project=tmp_path / "missing")
    with tr.open() as other, pytest.raises(ValueError, match="no project was given"):
        other.metrics("battery")
