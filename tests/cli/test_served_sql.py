"""What SQL and metrics queries from HTTP can reach, and how they end."""

import json
import os
import re
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest
from websockets.sync.client import connect

from command import TIMEOUT, row, sql
from recordings import counting
from server import serving

CANARY = "canary-7f3a"
ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"
ENDLESS_SCAN = (
    'WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT max(n) FROM r, "/n") SELECT count(*) FROM r'
)
VIEWS = {
    "numbers": """
table: /n
timeseries: log_time
dimensions: [{name: word, expression: "'n' || n"}, {name: parity, expression: n % 2}]
measures: [{name: total, expression: sum(n)}]
""",
    "files": """
connector: csv
table: words.csv
timeseries: at
dimensions: [{column: word}, {name: parity, expression: n % 2}]
measures: [{name: total, expression: sum(n)}]
""",
    "slow": f"table: /n\nmeasures: [{{name: total, expression: 'max(({ENDLESS}))'}}]",
    "slow_files": "connector: csv\ntable: words.csv\n"
    f"measures: [{{name: total, expression: 'max(({ENDLESS}))'}}]",
}
SPILL = "measures: [{name: most, expression: \"max(current_setting('max_temp_directory_size'))\"}]"
VIEWS |= {
    "spill": f"table: /n\n{SPILL}",
    "spill_files": f"connector: csv\ntable: words.csv\n{SPILL}",
}
SLOW_QUERIES = [
    ("/api/sql", {"sql": ENDLESS}),
    ("/api/sql", {"sql": ENDLESS_SCAN}),
    ("/api/metrics", {"view": "slow"}),
    ("/api/metrics", {"view": "slow_files"}),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The server's home, and its working and temporary folder. It was given only n.mcap."""
    folder = tmp_path_factory.mktemp("served")
    counting(folder / "n.mcap", range(5000), chunk_size=10_000)
    (folder / "other.csv").write_text(f"word\n{CANARY}\n")
    (folder / "other.json").write_text(json.dumps({"word": CANARY}))
    (folder / "project").mkdir()
    (folder / "project/words.csv").write_text("at,word,n\n2024-01-01 00:00:00,n1,1\n")
    for name, text in VIEWS.items():
        (folder / f"project/{name}.yaml").write_text(text)
    return folder


@contextmanager
def start(folder, *options):
    environment = os.environ | {"HOME": str(folder), "TMPDIR": str(folder), "PRIVATE": CANARY}
    options = ["--project", folder / "project", "--memory-limit", "256MiB", *options]
    with serving(folder / "n.mcap", options=options, env=environment, cwd=folder) as server:
        server.wait_for_count(5000)
        yield server


@pytest.fixture(scope="module")
def server(folder):
    with start(folder, "--query-timeout", "1h") as server:
        server.ask("/api/metrics/views")
        yield server


@pytest.fixture
def listener():
    """The address of a mock web server, to which nobody may connect."""
    with socket.create_server(("127.0.0.1", 0)) as mock:
        yield f"http://127.0.0.1:{mock.getsockname()[1]}"
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()


def queries(server):
    return server.ask("/api/stats")["queries"]


@pytest.mark.parametrize(
    "text",
    [
        "FROM '{folder}/other.csv'",
        'FROM "other.json"',
        "FROM '~/other.csv'",
        "DESCRIBE 'other.csv'",
        "SUMMARIZE 'other.csv'",
        "FROM read_text('other.csv')",
        "FROM glob('*')",
        "FROM sniff_csv('other.csv')",
        "FROM pragma_table_info('other.csv')",
        "COPY (SELECT 1) TO 'made.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO 'made.csv'",
        "ATTACH 'made.duckdb'",
        "EXPORT DATABASE 'made'",
        "IMPORT DATABASE '.'",
        "FROM '{listener}/a.csv'",
        "FROM read_parquet('{listener}/a.parquet')",
        "INSTALL httpfs FROM '{listener}'",
        "LOAD '{folder}/other.csv'",
        "CREATE PERSISTENT SECRET (TYPE http, BEARER_TOKEN 'x')",
        "SET threads = 64",
        "PRAGMA enable_profiling",
        "SELECT 1; CREATE TABLE t AS SELECT 1",
        'DROP VIEW "/n"',
        "FROM enable_logging(storage = 'stdout')",
        "FROM enable_logging(storage_path = 'made')",
        "FROM enable_profiling(save_location = 'made.json')",
        "FROM duckdb_settings()",
        'FROM system.main."DuckDB_Settings"()',
        "FROM duckdb_secrets()",
        "FROM duckdb_extensions()",
        "FROM pg_catalog.PG_SETTINGS",
        "SUMMARIZE pg_settings",
        "SELECT getenv('PRIVATE')",
        "SELECT sleep_ms(1)",
        "SELECT current_setting('secret_directory')",
        "SELECT ('secret_directory').current_setting()",
        "SELECT list_transform([1], x -> system.current_setting('secret_directory'))",
        "WITH t AS (FROM range((SELECT count(*) FROM duckdb_settings()))) FROM t",
        "FROM query('FROM duckdb_' || 'settings()')",
        "FROM query_table('pg_' || 'settings')",
        "FROM histogram_values('pg_settings', setting)",
        "FROM json_execute_serialized_sql(json_serialize_sql('FROM duckdb_settings()'))",
        "SELECT json_serialize_plan('SELECT current_setting(''secret_directory'')')",
    ],
)
def test_sql_reaches_no_file_network_extension_or_setting(server, folder, listener, text):
    before = set(folder.rglob("*"))
    status, answer = server.request(
        "/api/sql", {"sql": text.format(folder=folder, listener=listener)}
    )
    assert status in (400, 404), answer
    assert "syntax error" not in answer["error"]
    assert CANARY not in answer["error"]
    assert "{folder}" in text or str(folder) not in answer["error"]
    assert set(folder.rglob("*")) == before


def test_no_view_or_macro_of_duckdb_leads_around_the_check(server, folder):
    """A later DuckDB may bring one."""
    reaches = (
        "'(?is).*\\b(current_setting|getenv|query|query_table|json_serialize_plan|sleep_ms|"
        "duckdb_(settings|secrets|extensions|temporary_files))\"?\\(.*'"
    )
    found = sql(
        folder / "n.mcap",
        f"SELECT 'FROM ' || view_name AS use FROM duckdb_views() WHERE sql SIMILAR TO {reaches} "
        "UNION SELECT if(function_type = 'macro', 'SELECT ', 'FROM ') || function_name || '()' "
        f"FROM duckdb_functions() WHERE macro_definition SIMILAR TO {reaches}",
    )
    assert {"use": "FROM pg_settings"} in found
    for each in found:
        assert "not allowed here" in server.request("/api/sql", {"sql": each["use"]})[1]["error"]


@pytest.mark.parametrize(
    "text",
    [
        "SHOW TABLES",
        'DESCRIBE "/n"',
        'SELECT min, max FROM (SUMMARIZE SELECT n FROM "/n")',
        "SELECT count(*) FROM tailrace_topic('/n'), unnest([1, 2]), generate_series(3)",
        "SELECT table_name FROM information_schema.tables",
        'PIVOT (SELECT n % 2 AS odd FROM "/n") ON odd IN (0, 1)',
        "SELECT 'current_setting' AS pg_settings; SELECT 2 AS two",
        pytest.param("SELECT 1" + "::INT" * 900 + " AS n", id="deep"),
    ],
)
def test_other_selects_answer_as_the_command_does(server, folder, text):
    assert server.ask("/api/sql", {"sql": text})["rows"] == sql(folder / "n.mcap", text)


def test_duckdb_s_limit_holds_with_no_temporary_file(server, folder):
    before = set(folder.rglob("*"))
    text = "SELECT count(*) FROM (FROM range(1000000000) ORDER BY -range OFFSET 5)"
    status, answer = server.request("/api/sql", {"sql": text})
    assert (status, "Out of Memory" in answer["error"]) == (400, True), answer
    assert set(folder.rglob("*")) == before


@pytest.mark.parametrize(
    "text",
    [
        "SELECT length(repeat('x', 2000000000))",
        "SELECT sum(length(repeat('x', 900000 + range))) FROM range(2048)",
        "SELECT len(range(10000000))",
        "SELECT len(range(250000000 + range)) FROM range(1)",
        "SELECT median(range) FROM range(200000000)",
    ],
)
def test_what_duckdb_does_not_count_is_bounded_too(folder, text):
    with start(folder) as server:
        status, answer = server.request("/api/sql", {"sql": text})
        assert status == 400, answer
        assert re.search(r"limit of \d+ MiB of memory", answer["error"])
        process = Path(f"/proc/{server.process_id}")
        if "asan" not in (process / "maps").read_text():
            assert int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]) < 512_000
        assert server.ask("/api/sql", {"sql": 'SELECT count(*) n FROM "/n"'})["rows"] == [
            {"n": 5000}
        ]


def test_a_result_is_cut_before_it_passes_32_mib(server):
    text = "SELECT repeat(chr(1), 2000000) AS x FROM range(3)"  # Six bytes each in JSON.
    answer = server.ask("/api/sql", {"sql": text})
    assert (len(answer["rows"]), answer["truncated"]) == (2, True)


def test_the_time_limit_ends_queries_that_run_or_wait(folder):
    with start(folder, "--query-timeout", "0.5s") as server:
        for connection in [server.send(*query) for query in SLOW_QUERIES]:
            response = connection.getresponse()
            assert response.status == 503
            assert "limit of 0.5 seconds" in json.load(response)["error"]
            connection.close()
        assert queries(server)["timed_out"] == len(SLOW_QUERIES)


@pytest.mark.parametrize("query", SLOW_QUERIES)
def test_a_query_ends_when_its_client_leaves(server, query):
    abandoned = queries(server)["abandoned"]
    running = server.send(*query)
    server.wait_until(lambda: server.ask("/api/stats")["memory"]["sql"] > 0)
    waiting = server.send(*query)
    server.wait_until(lambda: queries(server)["in_progress"] == 2)
    waiting.close()
    server.wait_until(lambda: queries(server)["in_progress"] == 1)
    running.close()
    server.wait_until(lambda: queries(server)["in_progress"] == 0)
    assert queries(server)["abandoned"] == abandoned + 2
    assert server.ask("/api/metrics", {"view": "files"})["rows"] == [{"total": 1}]


def test_a_watched_query_ends_with_its_websocket(server):
    address = f"ws://127.0.0.1:{server.port}/api/watch"
    with connect(address, subprotocols=["tailrace.watch.v1"], proxy=None) as page:
        page.send('watch 1 /api/metrics {"view": "slow"}')
        server.wait_until(lambda: queries(server)["in_progress"] == 1)
        assert server.ask("/api/stats")["connections"]["websockets"] == 1
    server.wait_until(lambda: queries(server)["in_progress"] == 0)


def test_a_watched_query_that_timed_out_is_tried_again(tmp_path):
    count = "(SELECT count(*) FROM range(rows) WHERE hash(range) > 0 OR range = 0)"
    measures = f"measures: [{{name: total, expression: 'max({count})'}}]"
    (tmp_path / "sized.yaml").write_text(f"connector: csv\ntable: size.csv\n{measures}")
    (tmp_path / "size.csv").write_text("rows\n1000000000000000\n")
    options = ["--project", tmp_path, "--query-timeout", "0.5s"]
    (tmp_path / "in").mkdir()
    with serving(counting(tmp_path / "in/n.mcap", [1]), options=options) as server:
        server.wait_for_count(1)
        address = f"ws://127.0.0.1:{server.port}/api/watch"
        with connect(address, subprotocols=["tailrace.watch.v1"], proxy=None) as page:
            page.send('watch 1 /api/metrics {"view": "sized"}')
            assert b"limit of 0.5 seconds" in page.recv(TIMEOUT)
            page.send("next 1")
            server.wait_until(lambda: queries(server)["timed_out"] > 1)
            # No event tells of this.
            (tmp_path / "small").write_text("rows\n7\n")
            (tmp_path / "small").replace(tmp_path / "size.csv")
            assert json.loads(page.recv(TIMEOUT)[8:])["rows"] == [{"total": 7}]


@pytest.mark.parametrize("view", ["numbers", "files"])
def test_nothing_in_a_metrics_query_is_taken_for_sql(server, folder, view):
    read = f"(SELECT content FROM read_text('{folder}/other.csv'))"
    assert CANARY in row(folder / "n.mcap", f"SELECT {read}")[0], "trusted SQL could read it"
    for text in (read, f"' || error({read}) || '", f"\\') OR error({read}) --", f'", {read} "'):
        for where in ({"word": text}, {"word": {"ilike": text}}, {"word": {"lt": "\1" + text}}):
            query = {"view": view, "dimensions": ["word"]}
            assert server.ask("/api/metrics", {**query, "where": where})["rows"] == []
            assert server.ask("/api/metrics", {**query, "having": where})["rows"] == []
        for member in (
            {"view": text},
            {"measures": [text]},
            {"dimensions": [text]},
            {"sort": [text]},
            {"where": {text: 1}},
            {"where": {"parity": text}},
            {"having": {"total": {"gt": text}}},
            {"grain": text},
            {"grain": "day", "time_zone": text},
            {"time_range": {"last": text}},
            {"time_range": {"start": text}},
            {"time_range": {"last": "1d"}, "compare": {"offset": text}},
            {"limit": text},
        ):
            # That route runs nothing of the query, so a refusal there is Tailrace's own.
            for path in ("/api/metrics/sql", "/api/metrics"):
                status, answer = server.request(path, {"view": view, **member})
                assert status in (400, 404), (member, answer)
                assert CANARY not in answer["error"]


def test_sql_shares_nothing_with_a_view(server):
    assert server.ask("/api/metrics", {"view": "files", "use_cache": False})["rows"]
    for text in (server.ask("/api/metrics/sql", {"view": "files"})["sql"], "FROM 'words.csv'"):
        assert server.request("/api/sql", {"sql": text})[0] in (400, 404)
    assert server.ask("/api/sql", {"sql": "SHOW TABLES"})["rows"] == [{"name": "/n"}]


@pytest.mark.parametrize("view", ["spill", "spill_files"])
def test_a_view_s_temporary_files_are_bounded(server, view):
    assert server.ask("/api/metrics", {"view": view})["rows"] == [{"most": "4.0 GiB"}]
