"""Metrics views on PostgreSQL and on a Trino cluster. One file, so that each starts once."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import mean
from threading import Barrier
from zoneinfo import ZoneInfo

import pytest

from command import TIMEOUT, command, run
from databases import PASSWORD, PREFIX, USER, start_postgres, start_trino, wait_until
from fleet import HOSTILE, ROBOTS, VIEW, Project, insert_readings, make_readings, record_readings
from lakes import export
from recordings import record
from server import serving

pytestmark = pytest.mark.skipif(not PREFIX.is_dir(), reason="`./run test` installs the servers")
on_each_server = pytest.mark.parametrize("engine", ["postgres", "trino"])

READINGS = make_readings()
TABLES = {"postgres": "public.battery", "trino": "battery"}
SECRET = "{{ .env.FLEET_SECRET }}"


@pytest.fixture(scope="module", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLEET_SECRET", PASSWORD)
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    (folder / "run").mkdir()
    record_readings(folder / "run", READINGS)
    export(folder / "lake", folder / "run", robot=None)
    return folder


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with start_postgres(tmp_path_factory.mktemp("postgres")) as server:
        insert_readings(server, READINGS)
        yield server


@pytest.fixture(scope="module")
def trino(tmp_path_factory, folder):
    with start_trino(tmp_path_factory.mktemp("trino")) as server:
        server.run_script(folder / "lake/trino-tables.sql")
        yield server


@pytest.fixture
def database(request, engine):
    return request.getfixturevalue(engine)


@pytest.fixture(scope="module")
def project(folder, postgres, trino):
    project = Project(folder / "project")
    address = {"host": "127.0.0.1", "port": postgres.port, "dbname": "postgres"}
    project.connector("postgres", "postgres", **address, user=USER, password=SECRET)
    project.connector("trino", "trino", url=trino.url, catalog="lake", schema="tailrace")
    project.view("recording", table="/battery", **VIEW)
    project.view("parquet", connector="parquet", table=folder / "lake/topic=%2Fbattery", **VIEW)
    for engine, table in TABLES.items():
        project.view(engine, connector=engine, table=table, **VIEW)
    return project


@pytest.fixture(scope="module")
def ask(folder, project):
    with serving(folder / "run", options=["--project", project.folder]) as server:
        server.wait_for_count(len(READINGS))
        # So that their checks are in no test's share of the servers' logs.
        server.ask("/api/metrics/views")
        yield lambda view, **query: server.ask("/api/metrics", {"view": view, **query})


def metrics(view, *options, secret=PASSWORD):
    environment = os.environ | {"FLEET_SECRET": secret}
    return run("metrics", view, *options, "--format", "jsonl", env=environment)


def by(*names):
    return [word for name in names for word in ["--by", name]]


AUTUMN = {"start": "2024-10-26T20:00:00Z", "end": "2024-10-27T05:00:00Z"}
QUERIES = {
    "totals": {},
    "nulls as keys": {"dimensions": ["robot", "charging", "faults", "level"]},
    "text in byte order": {"dimensions": ["mode"], "sort": ["-mode"], "limit": 9, "offset": 1},
    "having": {"dimensions": ["mode"], "having": {"sag": {"gt": 2.3}}, "sort": ["-all_faults"]},
    "milliseconds": {"grain": "1ms", "time_range": {"last": "20h"}},
    "hours": {"grain": "1h", "dimensions": ["robot"]},
    "hours that repeat": {"grain": "1h", "time_zone": "Europe/Berlin"},
    "hours on the quarter": {"grain": "1h", "time_zone": "Asia/Kathmandu"},
    "days": {"grain": "day", "time_zone": "America/New_York"},
    "days in a zone named like an abbreviation": {"grain": "day", "time_zone": "CET"},
    "weeks": {"grain": "week", "time_zone": "Pacific/Auckland"},
    "months": {"grain": "month", "time_zone": "Asia/Tokyo", "fill": True},
    "quarters": {"grain": "quarter", "time_zone": "Asia/Tokyo"},
    "years": {"grain": "year"},
    "gaps": {"grain": "10m", "time_range": AUTUMN, "fill": True, "dimensions": ["robot"]},
    "a bound inside a microsecond": {
        "time_range": {"start": "2024-10-27T01:00:00.000000001Z", "end": "2024-10-27T01:00:01Z"}
    },
    "the range before": {"time_range": {"last": "6h"}, "compare": True, "dimensions": ["robot"]},
    "a week before": {"time_range": {"last": "2d"}, "compare": {"offset": "7d"}, "grain": "6h"},
    "no row": {"where": {"robot": "nobody"}},
    "a robot like a number": {"where": {"robot": ROBOTS[1:]}, "dimensions": ["robot"]},
    "hostile text": {"where": {"mode": HOSTILE}, "dimensions": ["mode"]},
    "all but hostile text": {"where": {"mode": {"nin": HOSTILE}}, "dimensions": ["mode"]},
    "patterns": {
        "where": {"or": [{"mode": {"ilike": p}} for p in ["éC_", "%\\%\\_%", "\\\\", "%' or %"]]},
        "dimensions": ["mode"],
    },
    "text in order": {"where": {"mode": {"gte": "Zed", "lt": "b"}}, "dimensions": ["mode"]},
    "numbers, flags and null": {"where": {"faults": [5, None], "charging": {"neq": True}}},
}


def up_to_rounding(row):
    """Engines add floats up in different orders."""
    floats = {key: value for key, value in row.items() if isinstance(value, float)}
    return row | {key: pytest.approx(value, abs=1e-11) for key, value in floats.items()}


@pytest.mark.parametrize("name", QUERIES)
def test_one_view_answers_alike_on_every_engine(ask, name):
    expected = ask("recording", **QUERIES[name])
    assert any(row["samples"] for row in expected["rows"]) == (name != "no row")
    for engine in ["parquet", "postgres", "trino"]:
        answer = ask(engine, **QUERIES[name])
        assert answer["rows"] == list(map(up_to_rounding, expected["rows"])), engine
        assert answer["time_range"] == expected["time_range"], engine


def test_that_answer_is_the_true_one(ask):
    days = {}
    for reading in READINGS:
        if reading["mode"] in HOSTILE:
            day = reading["log_time"].astimezone(ZoneInfo("Europe/Berlin")).date()
            days.setdefault(day, []).append(reading["volts"])
    rows = ask("trino", grain="day", time_zone="Europe/Berlin", where={"mode": HOSTILE})["rows"]
    assert [(row["samples"], row["mean_volts"]) for row in rows] == [
        (len(volts), pytest.approx(mean(filter(None, volts)))) for volts in days.values()
    ]


@on_each_server
def test_a_hit_sends_no_query(ask, project, engine, database):
    cache = {"enabled": True, "key_ttl": "1h"}
    project.view(f"{engine}_kept", connector=engine, table=TABLES[engine], cache=cache, **VIEW)
    query = {"dimensions": ["robot"], "time_range": {"last": "1d"}}
    first = ask(f"{engine}_kept", **query)
    sent = database.queries()
    again = ask(f"{engine}_kept", **query)
    assert (first["cache"]["hit"], again["cache"]["hit"]) == (False, True)
    assert again["rows"] == first["rows"]
    assert database.queries() == sent
    # Unless it is turned on, there is no caching.
    for _ in range(2):
        assert not ask(engine, **query)["cache"]["hit"]
        assert len(sent) < len(sent := database.queries())


@on_each_server
def test_fifty_callers_cost_one_probe_in_each_key_ttl(ask, project, engine, database):
    view, ttl, together = f"{engine}_probed", 3, Barrier(50)
    key_sql = f"SELECT count(*) AS probe_of_{engine} FROM battery"
    cache = {"enabled": True, "key_sql": key_sql, "key_ttl": f"{ttl}s"}
    project.view(view, connector=engine, table=TABLES[engine], cache=cache, **VIEW)
    query = {"measures": ["samples"], "where": {"robot": {"neq": view}}}

    def call(_):
        together.wait(TIMEOUT)
        return ask(view, **query)["rows"]

    def count(is_meant):
        return sum(is_meant(text.strip()) for text in database.queries())

    ask(view, measures=["samples"], use_cache=False)  # Loads the view.
    for _ in range(2):
        before, start = count(lambda text: text.endswith(key_sql)), time.monotonic()
        with ThreadPoolExecutor(50) as callers:
            assert list(callers.map(call, range(50))) == [[{"samples": len(READINGS)}]] * 50
        # It is one, unless this machine is so busy that the burst outlasts the key.
        terms = 1 + (time.monotonic() - start) // ttl
        assert 1 <= count(lambda text: text.endswith(key_sql)) - before <= terms
        time.sleep(ttl)
    assert count(lambda text: f"'{view}'" in text) == 1


def test_a_new_export_changes_the_key_and_a_wider_type_the_table(tmp_path, ask, project, trino):
    def add(robot, message):
        with record(tmp_path / "run.mcap") as recorder:
            recorder.log(recorder.channel("/a'; --\" é"), 10**18 + len(robot), message)
        export(tmp_path / "lake", tmp_path / "run.mcap", "--trino-schema", "o'dd", robot=robot)

    add("a", {"n": 1, "$path": 1, "a,b": {"x-y": [1]}})
    trino.run_script(tmp_path / "lake/trino-tables.sql")
    cache = {"enabled": True, "key_ttl": "1ms"}
    sql = 'SELECT log_time, robot, n FROM "o\'dd".a'
    project.listing("growing", "trino", sql, "robot", timeseries="log_time", cache=cache)
    assert [ask("growing")["cache"]["hit"] for _ in range(2)] == [False, True]

    add("b=/%", {"n": 2})
    trino.run_script(tmp_path / "lake/trino-partitions.sql")
    assert ask("growing")["rows"] == [{"total": 2}]

    add("grüße '☃'", {"n": 2.5, "a,b": {"z": True}})
    trino.run_script(tmp_path / "lake/trino-tables.sql")
    assert trino.execute('SELECT robot, n, _path, a_b FROM "o\'dd".a ORDER BY n') == [
        ["a", 1, 1, [[1], None]],
        ["b=/%", 2, None, None],
        ["grüße '☃'", 2.5, None, [None, True]],
    ]


def test_trino_reads_every_type(tmp_path, trino):
    fields = (
        "uint8 a\nuint16 b\nuint32 c\nuint64 d\nint8 e\nbool f\nuint8[1] g\nuint32[1] h\nfloat32 i"
    )
    with record(tmp_path / "run.mcap") as recorder:
        channel = recorder.channel("/limits", "ros1", ("p/Limits", "ros1msg", fields))
        recorder.log(channel, 2**62 + 1, b"\xff" * 22 + b"\0\0\xc0\x3f")
    export(tmp_path / "lake", tmp_path / "run.mcap")
    trino.run_script(tmp_path / "lake/trino-tables.sql")
    (found,) = trino.execute("SELECT log_time, day, a, b, c, d, e, f, g, h, i FROM tailrace.limits")
    assert found[:2] == ["2116-02-20 23:53:38.427387905", "2116-02-20"]
    assert found[2:] == [255, 65535, 2**32 - 1, str(2**64 - 1), -1, True, "/w==", [2**32 - 1], 1.5]


VALUES = {
    "CAST(0.1 AS real)": 0.1,
    "CAST('0.30000000000000004' AS double precision)": 0.30000000000000004,
    "CAST('-Infinity' AS double precision)": "-Infinity",
    "CAST(12 AS decimal(9, 2))": 12,
    "CAST(1.25 AS decimal(9, 2))": 1.25,
    "9223372036854775807": 2**63 - 1,
    "DATE '1969-07-20'": "1969-07-20T00:00:00Z",
    "TIMESTAMP '1969-12-31 23:59:59.999999'": "1969-12-31T23:59:59.999999Z",
}


@on_each_server
def test_values_arrive_whole(project, engine):
    zoned = {"postgres": "TIMESTAMPTZ", "trino": "TIMESTAMP"}[engine]
    values = VALUES | {
        f"{zoned} '2024-07-01 12:00:00.000001 {zone}'": "2024-07-01T10:00:00.000001Z"
        for zone in ["Europe/Berlin", "+02:00"]
    }
    names = [f"c{index}" for index in range(len(values))]
    sql = f"SELECT * FROM (VALUES ({', '.join(values)})) AS v ({', '.join(names)})"
    outcome = metrics(project.listing("values", engine, sql, *names), *by(*names))
    assert [list(row.values()) for row in outcome.objects] == [[*values.values(), 1]], outcome.err


@pytest.mark.parametrize(
    ("engine", "literal", "shown"),
    [
        ("postgres", "TIMESTAMP '1969-12-31 23:59:59.999999'", "1969-12-31T23:59:59.999999Z"),
        ("postgres", "DATE '1969-12-31'", "1969-12-31T00:00:00Z"),
        ("trino", "DATE '1969-12-31'", "1969-12-31T00:00:00Z"),
        ("trino", "TIMESTAMP '1969-12-31 23:59:59.999999999'", "1969-12-31T23:59:59.999999999Z"),
        (
            "trino",
            "TIMESTAMP '2200-01-01 08:59:59.123456789 +09:00'",
            "2199-12-31T23:59:59.123456789Z",
        ),
    ],
)
def test_times_keep_every_digit(project, engine, literal, shown):
    view = project.listing("instant", engine, f"SELECT {literal} AS t", timeseries="t")
    assert metrics(view, "--time-range").objects[0]["watermark"] == shown
    assert metrics(view, "--start", shown).objects == [{"total": 1}]
    assert metrics(view, "--end", shown).objects == [{"total": 0}]


def numbers_up_to(engine, thousands):
    if engine == "postgres":
        return f"SELECT generate_series(1, {thousands} * 1000) AS n"
    sequences = f"UNNEST(sequence(0, {thousands - 1})) AS a (a), UNNEST(sequence(1, 1000)) AS b (b)"
    return f"SELECT a * 1000 + b AS n FROM {sequences}"


@on_each_server
def test_an_answer_of_many_pages(project, engine):
    view = project.listing("long", engine, numbers_up_to(engine, 200), "n")
    assert [row["n"] for row in metrics(view, *by("n")).objects] == list(range(1, 200_001))


ENDLESS = {
    "postgres": "SELECT 1 AS endless FROM pg_sleep(300)",
    "trino": "SELECT a + b + c AS endless FROM "
    + ", ".join(f"UNNEST(sequence(1, 9999)) AS {name} ({name})" for name in "abc"),
}


@on_each_server
def test_an_interrupt_stops_the_servers_work(project, engine, database):
    view = project.listing("endless", engine, ENDLESS[engine])

    def is_running():
        return any("endless" in q and "LIMIT 0" not in q for q in database.running_queries())

    with subprocess.Popen(command("metrics", view)) as process:
        try:
            wait_until(is_running)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    wait_until(lambda: not is_running(), seconds=30)


@on_each_server
def test_what_the_server_refuses_is_told_with_its_place(project, engine):
    measures = [{"name": "wrong", "expression": "avg(vlots)"}]
    view = project.view("wrong", connector=engine, table=TABLES[engine], measures=measures)
    error = metrics(view).one_line(1)
    assert "wrong.yaml:8" in error
    assert "vlots" in error


def test_postgres_is_only_read(project, postgres):
    postgres.execute("CREATE SEQUENCE serial")
    view = project.listing("writer", "postgres", "SELECT nextval('serial') AS n", "n")
    assert "read-only" in metrics(view, *by("n")).one_line(1)


def test_postgres_gives_no_more_rows_than_can_be_held(project):
    view = project.listing("vast", "postgres", numbers_up_to("postgres", 1001), "n")
    assert "over 1000000 rows" in metrics(view, *by("n")).one_line(1)


def test_a_connection_that_postgres_ended_is_replaced(ask, postgres):
    expected = ask("postgres")["rows"]
    ours = "FROM pg_stat_activity WHERE application_name = 'tailrace'"
    assert "t" in postgres.execute(f"SELECT pg_terminate_backend(pid, 60000) {ours}")
    assert ask("postgres")["rows"] == expected


def assert_needs_secret(project, connector, right, wrong, error):
    view = project.listing("secret", connector, "SELECT current_user AS who", "who")
    outcome = metrics(view, *by("who"), secret=right)
    assert (outcome.objects, outcome.err) == ([{"who": USER, "total": 1}], "")
    for secret in wrong:
        told = metrics(view, secret=secret).one_line(1)
        assert error in told
        assert "hunter" not in told


def test_postgres_over_tls_with_a_dsn(project, postgres):
    checked = {"sslmode": "verify-full", "sslrootcert": postgres.certificate}
    connector = project.connector("dsn", "postgres", dsn=SECRET, **checked)
    dsn = f"postgresql://{USER}:{{}}@127.0.0.1:{postgres.port}/postgres"
    right = dsn.format(PASSWORD.replace("/", "%2F").replace("@", "%40"))
    spilled = f"postgresql://127.0.0.1:hunter1/hunter2@127.0.0.1:{postgres.port}/postgres"
    assert_needs_secret(project, connector, right, [dsn.format("hunter2"), spilled], "PostgreSQL")
    assert_needs_secret(project, connector, right, [dsn.format("hunter%zz")], "dsn: it is neither")


def test_postgres_checked_by_the_system_s_authorities(project, postgres, monkeypatch):
    address = {"host": "127.0.0.1", "port": postgres.port, "dbname": "postgres", "user": USER}
    connector = project.connector(
        "system", "postgres", password=SECRET, sslrootcert="system", **address
    )
    view = project.listing("system", connector, "SELECT current_user AS who", "who")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    assert "certificate" in metrics(view).one_line(1)
    monkeypatch.setenv("SSL_CERT_FILE", str(postgres.certificate))
    assert metrics(view, *by("who")).objects == [{"who": USER, "total": 1}]


@pytest.mark.parametrize("key", ["password", "token"])
def test_trino_over_tls_with_a_secret(project, trino, key):
    settings = {"url": trino.tls_url, key: SECRET} | ({"user": USER} if key == "password" else {})
    connector = project.connector("tls", "trino", ca_file=trino.certificate, **settings)
    right = PASSWORD if key == "password" else trino.token
    assert_needs_secret(project, connector, right, ["hunter2"], "log-in was refused")
    project.connector("tls", "trino", **settings)
    assert "certificate" in metrics(project.folder / "metrics/secret.yaml", secret=right).one_line(
        1
    )
