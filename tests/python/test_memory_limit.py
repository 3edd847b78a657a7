"""Many times as much live data as the memory limit."""

import json

import pytest

import tailrace as tr
from python_reading import Ledger, assert_adds_up, numbers_in

pytestmark = pytest.mark.filterwarnings("error")

LIMIT = 32 << 20
ROWS = 8000
ROW_BYTES = 40_000


@pytest.fixture(scope="module")
def flooded():
    """A database, and a ledger that has heard of all that happened to it."""
    with tr.open(memory_limit=LIMIT) as db, tr.Recording("rover", id="r1") as rec:
        subscription = db.subscribe(Ledger())
        rec.add_sink(db.sink())
        rec.log("/calibration", {"fx": 525.0}, static=True)
        rec.channel("/mode", latch=True).log({"name": "auto"}, time_ns=0)
        for n in range(ROWS):
            rec.log("/n", {"n": n, "padding": "x" * ROW_BYTES}, time_ns=n)
            if n % 20 == 0:
                rec.flush()
                subscription.wait()
        rec.flush()
        yield db, subscription


def test_the_oldest_rows_are_collected_and_counted(flooded):
    db, subscription = flooded
    statistics = db.statistics()
    held = db.recordings()[0].topics["/n"].rows
    assert held * ROW_BYTES < statistics.memory.live < LIMIT
    assert held + statistics.collected_rows == ROWS
    assert_adds_up(subscription, db)
    with subscription.lock() as ledger:
        assert "collected" in ledger.reasons("chunk_removed")


def test_an_old_time_is_an_error_and_a_new_one_is_not(flooded):
    db, _ = flooded
    for query in (db.latest_at, db.state_at, db.stores()[0].latest_at):
        with pytest.raises(tr.CollectedError, match="/n"):
            query("/n", at=10)
    assert db.latest_at("/n", at=ROWS - 10)["n"] == ROWS - 10
    assert db.range("/n", start=ROWS - 2)["n"].to_pylist() == [ROWS - 2, ROWS - 1]


def test_static_and_latched_rows_survive(flooded):
    db, _ = flooded
    assert db.latest_at("/calibration", at=10) == {"fx": 525.0}
    assert db.latest_at("/mode") == {"name": "auto"}


def test_an_incomplete_table_warns_and_names_what_is_missing(flooded):
    db, _ = flooded
    with pytest.warns(tr.CollectedWarning, match='"/n" of r1 from log_time 0 to') as caught:
        held = numbers_in(db)
    assert held == list(range(held[0], ROWS))
    (span,) = caught[0].message.spans
    assert span == tr.CollectedSpan("r1", "/n", "log_time", 0, span.end_ns)
    assert span.end_ns >= held[0] - 1
    with pytest.warns(tr.CollectedWarning) as caught:
        table = db.range("/n", end=10)
    assert (table.num_rows, caught[0].filename) == (0, __file__)
    assert json.loads(table.schema.metadata[b"tailrace.collected"])[0]["topic"] == "/n"
