"""The HTTP routes about what the store holds."""

import pytest

from recordings import counting
from server import serving

PLOT = {"topic": "/n", "path": ["n"], "start": 0, "end": 99, "buckets": 100}


@pytest.fixture
def server(tmp_path):
    with serving(counting(tmp_path / "run.mcap", range(100))) as running:
        running.wait_for_count(100)
        yield running


def test_a_dropped_range_leaves_every_answer(server):
    assert len(server.ask("/api/series", PLOT)["values"]) == 100
    assert server.ask("/api/drop", {"topic": "/n", "start": "10", "end": 59}) == {"rows": 50}
    assert server.ask("/api/series", PLOT)["values"] == [*range(10), *range(60, 100)]
    assert server.ask("/api/message", {"topic": "/n", "at": 30})["message"] == {"n": 9}
    assert server.ask("/api/sql", {"sql": 'SELECT count(*) n FROM "/n"'})["rows"] == [{"n": 50}]
    assert server.ask("/api/histogram", {"buckets": 5}) == {
        "start": "0",
        "width": "20",
        "exact": True,
        "counts": [10, 0, 0, 20, 20],
    }
    stats = server.ask("/api/stats")
    assert stats["dropped_rows"] == 50
    assert stats["resolvers"]["series tile"]["evictions"] == {"dropped": 1}
    assert stats["resolvers"]["series tile"]["bytes"] == stats["memory"]["answers"] > 0


def test_a_dropped_topic_is_gone(server):
    assert server.ask("/api/drop", {"topic": "/n"}) == {"rows": 100}
    assert server.ask("/api/state")["recordings"][0]["topics"] == []
    assert server.request("/api/series", PLOT)[0] == 404


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("drop", {}, 400, "say what to drop"),
        ("drop", {"topic": "/m"}, 404, '"/n"'),
        ("drop", {"start": 5, "end": 4}, 400, "after the end"),
        ("drop", {"start": 5, "timeline": "frame"}, 404, "no timeline"),
        ("drop", {"topic": "/", "recursive": "yes"}, 400, "true or false"),
        ("histogram", {"buckets": 0}, 400, "buckets must be"),
    ],
)
def test_a_wrong_request_changes_nothing(server, route, body, status, cause):
    got, answer = server.request(f"/api/{route}", body)
    assert (got, cause in answer["error"]) == (status, True)
    assert server.ask("/api/stats")["dropped_rows"] == 0
