"""The routes under /api/metrics, as views and their data change."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from command import command
from recordings import counting
from server import Server, serving

VIEW = """\
table: /n
timeseries: log_time
dimensions: [{name: parity, expression: n % 2}]
measures: [{name: total, expression: sum(n), display_name: Total}]
"""
OF_FILES = "connector: csv\nmeasures: [{name: total, expression: sum(n)}]\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/numbers.yaml").write_text(VIEW)
    return tmp_path / "project"


@pytest.fixture
def server(project, tmp_path):
    with serving(
        counting(tmp_path / "n.mcap", range(10)), options=["--project", project]
    ) as server:
        server.wait_for_count(10)
        yield server


def total(server, view):
    answer = server.ask("/api/metrics", {"view": view})
    return answer["rows"][0]["total"], answer["cache"]["hit"]


def test_an_answer_says_its_range_and_whether_it_was_a_hit(server):
    query = {"view": "numbers", "dimensions": ["parity"], "time_range": {"last": "4ns"}}
    first, second = (server.ask("/api/metrics", query) for _ in range(2))
    assert first["rows"] == [{"parity": 0, "total": 14}, {"parity": 1, "total": 16}]
    assert first["time_range"] == {"start": "6", "end": "10"}
    assert first["cache"] == {"enabled": True, "hit": False, "key_age_seconds": 0}
    assert second == {**first, "cache": {**first["cache"], "hit": True}}
    fresh = server.ask("/api/metrics", {**query, "use_cache": False})
    assert fresh == {**first, "cache": {"enabled": False, "hit": False, "key_age_seconds": None}}


def test_views_their_times_and_their_sql(server, project):
    (project / "lake.yaml").write_text("type: connector\ndriver: parquet\n")
    (project / "broken.yaml").write_text("measures: [")
    broken, numbers = server.ask("/api/metrics/views")["views"]
    assert "broken.yaml:1: not valid YAML" in broken["error"]
    assert (numbers["connector"], numbers["error"]) == ("recordings", None)
    assert [(m["name"], m["display_name"]) for m in numbers["measures"]] == [("total", "Total")]
    view = {"view": "numbers"}
    assert server.ask("/api/metrics/time_range", view) == {"min": "0", "max": "9", "watermark": "9"}
    assert server.ask("/api/sql", server.ask("/api/metrics/sql", view))["rows"] == [{"total": 45}]


def test_an_edit_shows_at_once_and_a_broken_one_leaves_the_last_good_view(server, project):
    file = project / "numbers.yaml"
    assert total(server, "numbers") == (45, False)
    file.write_text(VIEW.replace("sum(n)", "max(n)"))
    assert total(server, "numbers") == (9, False)
    for broken in ("", VIEW.replace("sum(n)", "sum(m)"), VIEW.replace("/n", "/m")):
        file.write_text(broken)
        assert total(server, "numbers") == (9, True)
        (warning,) = server.ask("/api/metrics", {"view": "numbers"})["warnings"]
        assert "last good version" in warning
        assert server.ask("/api/metrics/views")["views"][0]["error"] in warning
    file.unlink()
    assert server.ask("/api/metrics/views") == {"views": []}
    assert server.ask("/api/stats")["resolvers"]["metrics answer"]["entries"] == 0
    assert server.request("/api/metrics", {"view": "numbers"})[0] == 404


@pytest.mark.parametrize("source", ["table: data", "table: data/*/*.csv", "model: all"])
def test_a_changed_added_replaced_or_removed_file_is_noticed(server, project, source):
    (project / "all.sql").write_text("FROM read_csv('data/**/*.csv')")
    (project / "files.yaml").write_text(OF_FILES + source)
    first, second, new = (project / name for name in ("data/a/1.csv", "data/b/2.csv", "new"))
    first.parent.mkdir(parents=True)
    first.write_text("n\n1\n")
    assert [total(server, "files") for _ in range(2)] == [(1, False), (1, True)]
    before = first.stat()
    for file, value in ((first, 2), (new, 3)):  # The same size and time.
        file.write_text(f"n\n{value}\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        file.replace(first)
        assert total(server, "files") == (value, False)
    second.parent.mkdir()
    second.write_text("n\n10\n")
    assert total(server, "files") == (13, False)
    first.unlink()
    assert [total(server, "files") for _ in range(2)] == [(10, False), (10, True)]


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ({}, 400, 'needs a "view"'),
        ({"view": "../project/numbers"}, 404, "no view is named"),
        ({"view": "numbers", "measure": ["total"]}, 400, "measure: unknown key"),
        ({"view": "numbers", "limit": "3"}, 400, "limit: expected an integer"),
        ({"view": "numbers", "where": "n > 1"}, 400, "where: expected an object"),
        ({"view": "numbers", "where": {"parity": {"like": 1}}}, 400, '"like" is not one of'),
        ({"view": "numbers", "time_range": {"start": "noon"}}, 400, "time_range: start: 'noon'"),
    ],
)
def test_a_wrong_request_names_its_cause(server, query, status, cause):
    answered, answer = server.request("/api/metrics", query)
    assert (answered, cause in answer["error"]) == (status, True), answer


def test_a_project_needs_no_source(project):
    (project / "numbers.yaml").write_text(OF_FILES + "table: n.csv")
    (project / "n.csv").write_text("n\n7\n")
    with serving(f"--project={project}") as server:
        assert total(server, "numbers") == (7, False)


def test_the_demo_ships_a_view():
    arguments = command("demo", "--no-open", "--port", 0, "--seconds", 100)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = [process.stdout.readline() for _ in range(3)]
            server = Server(int(re.search(r"127\.0\.0\.1:(\d+)", lines[1])[1]))
            state = server.ask("/api/state")
            while not any(
                topic["name"] == "/battery" and topic["count"]
                for recording in state["recordings"]
                for topic in recording["topics"]
            ):
                state = server.ask(f"/api/state?after={state['version']}")
            (row,) = server.ask("/api/metrics", {"view": "battery", "dimensions": "robot"})["rows"]
            file = Path(lines[2].split()[-1])
            assert "mean_volts" in file.read_text()
        finally:
            process.send_signal(signal.SIGINT)
    assert (row["robot"], 21 < row["mean_volts"] < 26) == ("demo", True)
    assert not file.parent.exists()
