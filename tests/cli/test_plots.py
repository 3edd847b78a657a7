"""The HTTP routes for lines and bands."""

import math

import numpy as np
import pytest

import tailrace as tr
from media import unpack
from server import serving

MODES = ["idle", "run", "run", "fault", "run"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("plots") / "run.mcap"
    with tr.Recording("plots") as rec:
        rec.save(path)
        for index, mode in enumerate(MODES):
            message = {"volts": math.nan if index == 2 else index + 0.5, "mode": mode}
            rec.log("/t", message, time_ns=1000 * index)
        rec.clear("/t", time_ns=5000)
    with serving(path) as running:
        running.wait_for_count(len(MODES) + 1)  # The clear is a message too.
        yield running


def question(field, **changes):
    return {"topic": "/t", "path": [field], "start": 900, "end": 6000, "buckets": 100, **changes}


def test_a_line_breaks_where_the_json_series_leaves_a_value_out(server):
    line = unpack(server.ask("/api/plot/line", question("volts")))
    assert line["times"].tolist() == [-900, 100, 1100, 2100, 3100, 4100]
    np.testing.assert_array_equal(line["values"], [0.5, 1.5, math.nan, 3.5, 4.5, math.nan])
    assert not line["static"]
    assert server.ask("/api/series", question("volts")) == {
        "times": [-900, 100, 2100, 3100, 4100],
        "values": [0.5, 1.5, 3.5, 4.5, None],
    }


def test_bands_list_their_states(server):
    bands = unpack(server.ask("/api/plot/bands", question("mode")))
    assert bands["times"].tolist() == [-900, 100, 2100, 3100, 4100]
    assert bands["counts"].tolist() == [1, 1, 1, 1, 0]
    assert [bands["labels"][state] for state in bands["states"]] == ["idle", "run", "fault", "run"]


@pytest.mark.parametrize("route", ["/api/plot/line", "/api/plot/bands"])
@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"buckets": 8193}, 400, "buckets must be from 1 to 8192"),
        ({"end": 0}, 400, "the start is after the end"),
        ({"path": [0]}, 400, "must start with a field's name"),
        ({"topic": "/u"}, 404, "/u"),
        ({"timeline": "frame"}, 404, "frame"),
    ],
)
def test_a_wrong_request_is_explained(server, route, changes, status, cause):
    answer = server.request(route, question("mode", **changes))
    assert answer[0] == status
    assert cause in answer[1]["error"]
