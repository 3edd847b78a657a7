"""The HTTP API of `tailrace view`, and the demo."""

import base64
import socket

import numpy
import pytest

from command import TIMEOUT, get, info, row, run, succeed
from recordings import chunk_indexes, counting
from server import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(counting(tmp_path_factory.mktemp("served") / "run.mcap", range(100))) as server:
        server.wait_for_count(100)
        yield server


def test_answers_follow_a_growing_file(tmp_path):
    whole = counting(tmp_path / "whole.mcap", range(30))
    content = whole.read_bytes()
    plot = {"topic": "/n", "path": ["n"], "start": "0", "end": "29", "buckets": 100}
    with (tmp_path / "live.mcap").open("wb", buffering=0) as live, serving(live.name) as server:
        for index in chunk_indexes(whole):
            live.write(content[live.tell() : index.chunk_start_offset + index.chunk_length])
            last = index.message_end_time
            assert server.wait_for_count(last + 1)["sources"][0]["state"] == "following"
            assert server.ask("/api/series", plot)["values"] == list(range(last + 1))
            assert server.ask("/api/message", {"topic": "/n"})["message"] == {"n": last}
            assert server.ask("/api/sql", {"sql": 'SELECT max(n) m FROM "/n"'})["rows"] == [
                {"m": last}
            ]
        assert server.ask("/api/stats")["cache"]["evicted_by_change"] > 0


def test_the_page_and_health(server):
    assert b"<script" in server.ask("/")
    assert server.ask("/healthz") == b"ok\n"
    assert server.request("/../etc/passwd")[0] == 404


def test_fields_and_message(server):
    assert server.ask("/api/fields", {"topic": "/n"}) == {
        "fields": [{"name": "n", "kind": "number", "type": "int64", "children": []}]
    }
    assert server.ask("/api/message", {"topic": "/n", "at": "7"}) == {
        "message": {"n": 7},
        "time": "7",
        "static": False,
        "error": None,
    }


def test_a_long_result_is_cut_and_says_so(server):
    answer = server.ask("/api/sql", {"sql": "FROM range(1000000000000)"})
    assert (len(answer["rows"]), answer["truncated"]) == (10_000, True)
    assert not server.ask("/api/sql", {"sql": "FROM range(10000)"})["truncated"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/api/sql", b"SELECT 1", 400, "not a JSON object"),
        ("/api/sql", {"sql": 1}, 400, '"sql" must be a string'),
        ("/api/sql", {"sql": "SELEC"}, 400, "syntax error"),
        ("/api/sql", {"sql": "FROM n"}, 404, 'the nearest is "/n"'),
        ("/api/sql", None, 405, "use POST"),
        ("/api/message", {"topic": "/n", "at": "soon"}, 400, '"at" must be'),
        ("/api/message", {"topic": "/n", "recording": "x"}, 404, "no recording"),
        (
            "/api/series",
            {"topic": "/n", "path": ["n"], "start": 0, "end": 1, "buckets": 0},
            400,
            "buckets",
        ),
    ],
)
def test_a_wrong_request_is_explained(server, path, body, status, cause):
    answer = server.request(path, body)
    assert answer[0] == status
    assert cause in answer[1]["error"]


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (b"nonsense\r\n\r\n", b"400"),
        (b"POST /api/sql HTTP/1.1\r\nContent-Length: 9999999\r\n\r\n", b"413"),
    ],
)
def test_a_malformed_request_costs_only_its_connection(server, request_bytes, status):
    with socket.create_connection(("127.0.0.1", server.port), TIMEOUT) as connection:
        connection.sendall(request_bytes)
        assert connection.recv(100).split()[1] == status
    assert server.ask("/healthz") == b"ok\n"


@pytest.mark.parametrize("headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}])
def test_other_sites_are_refused(server, headers):
    assert server.request("/api/sql", {"sql": "SELECT 1"}, headers)[0] == 403


def test_sql_sees_only_the_recordings(server, tmp_path):
    (tmp_path / "other.csv").write_text("word\nprivate\n")
    for text in [
        f"FROM '{tmp_path}/other.csv'",
        f"FROM read_text('{tmp_path}/other.csv')",
        f"COPY (SELECT 1) TO '{tmp_path}/made.csv'",
        "SET enable_external_access = true",
        "SELECT 1; CREATE TABLE t AS SELECT 1",
    ]:
        status, answer = server.request("/api/sql", {"sql": text})
        assert status == 400, text
        assert "private" not in answer["error"]
    assert not (tmp_path / "made.csv").exists()


def test_a_port_that_is_taken(server, tmp_path):
    outcome = run("view", counting(tmp_path / "a.mcap", []), "--no-open", "--port", server.port)
    assert "Address already in use" in outcome.one_line(1)


def test_the_demo_records_a_rover(tmp_path):
    path = tmp_path / "rover.mcap"
    succeed("demo", "--no-open", "--port", 0, "--seconds", 0.5, "-o", path)
    assert info(path)["sources"][0]["state"] == "finished"
    count, last_step, gravity = row(
        path, 'SELECT count(*), max(step), median(linear_acceleration.z) FROM "/imu"'
    )
    assert (count, last_step) == (50, 49)
    assert gravity == pytest.approx(9.81, abs=0.5)
    assert get(path, "/calibration", "--at", 0)["wheel_radius"] == 0.11
    assert (get(path, "/camera/image")["width"], get(path, "/tf")["child_frame_id"]) == (
        256,
        "rover",
    )
    assert row(path, 'SELECT list(child_frame_id) FROM "/tf_static"') == [["lidar", "camera"]]
    scan = get(path, "/lidar")
    points = numpy.frombuffer(base64.b64decode(scan["data"]), "<f4").reshape(-1, 3)
    assert points[:, 2].min() == pytest.approx(-0.6), "the floor is below the lidar"
    assert 6 < numpy.hypot(points[:, 0], points[:, 1]).max() < 10, "the walls are around it"
