"""`tailrace metrics`: what a query means, and what is said of a wrong one."""

import json
from collections import Counter
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from command import run, sql, succeed
from recordings import record

START = 1_704_067_200  # 2024 begins.
VIEW = """\
type: metrics_view
table: /battery
timeseries: log_time
dimensions:
  - column: robot
  - name: is_low
    expression: volts < 22
  - column: cell
measures:
  - name: samples
    expression: count(*)
    treat_nulls_as: 0
  - name: total
    expression: sum(volts) -- in volts
  - name: mean
    type: derived
    requires: [total, samples]
    expression: total / samples
"""
ROWS = [  # Seconds, robot, volts and cell.
    (0, "r1", 24, 1),
    (30, "R2", 20, 2),
    (60, "r1", 22, 1),
    (180, "o'; --\\", 21, 3),
    (200, None, 25, None),
    (240, "r1", 18, 2),
]


def write_recording(path, rows):
    with record(path) as recorder:
        channel = recorder.channel("/battery")
        for seconds, robot, volts, cell in rows:
            recorder.log(channel, seconds * 10**9, {"robot": robot, "volts": volts, "cell": cell})
    return path


@pytest.fixture
def view(tmp_path):
    (tmp_path / "battery.yaml").write_text(VIEW)
    return tmp_path / "battery.yaml"


@pytest.fixture
def path(tmp_path):
    return write_recording(tmp_path / "run.mcap", [(START + s, *rest) for s, *rest in ROWS])


def ask(*arguments):
    answer = succeed("metrics", *arguments, "--format", "jsonl").objects
    return [tuple(row.values()) for row in answer]


def minute(number):
    return f"2024-01-01T00:{number:02}:00Z"


def test_offsets_count_from_the_first_row(view, path):
    assert ask(view, path, "--start", "+30s", "--end", "+3m") == [(2, 42, 21)]


def test_by_default_all_measures_of_all_rows(view, path):
    assert json.loads(succeed("metrics", view, path, "--format", "json").out) == [
        {"samples": 6, "total": 130, "mean": 130 / 6}
    ]


def test_groups_sort_by_their_bytes_with_null_last(view, path):
    assert ask(view, path, "-m", "mean", "--by", "robot") == [
        ("R2", 20),
        ("o'; --\\", 21),
        ("r1", 64 / 3),
        (None, 25),
    ]


def test_having_sort_limit_and_offset(view, path):
    by_robot = (view, path, "-m", "total", "--by", "robot", "--sort", "total:desc")
    assert ask(*by_robot, "--having", "total<=25", "--offset", 1, "--limit", 1) == [
        ("o'; --\\", 21)
    ]


@pytest.mark.parametrize(
    ("conditions", "total"),
    [
        (["robot=r1"], 64),
        (["robot = 'r1'", "robot=R2"], 84),
        (["robot!=r1"], 66),
        (["robot=o'; --\\"], 21),
        (["robot=x' OR 1=1 --"], None),
        (["robot~r_"], 84),
        (["robot!~r%"], 46),
        (["robot~%\\\\"], 21),
        (["cell>=2", "is_low=true"], 59),
        (['{"robot": null}'], 25),
        (['{"robot": ["R2", null]}'], 45),
        (['{"robot": {"nin": ["r1", null]}}'], 41),
        (['{"robot": []}'], None),
        (['{"or": [{"cell": 3}, {"cell": {"gt": 0.5, "lt": 2}, "is_low": false}]}'], 67),
    ],
)
def test_where(view, path, conditions, total):
    flags = [word for condition in conditions for word in ("--where", condition)]
    assert ask(view, path, "-m", "total", *flags) == [(total,)]


@pytest.mark.parametrize(
    ("flags", "total"),
    [
        (["--start", minute(1), "--end", minute(3)], 22),
        (["--last", "1m"], 43),
        (["--last", "PT61S"], 64),
        (["--last", "1m", "--end", minute(1)], 44),
        (["--last", "1m", "--shift", "3m"], 42),
    ],
)
def test_a_range_leaves_out_its_end_and_takes_in_the_watermark(view, path, flags, total):
    assert ask(view, path, "-m", "total", *flags) == [(total,)]


def test_a_watermark_of_the_views_own(view, path):
    view.write_text(VIEW + "watermark: max(log_time) - INTERVAL 1 MINUTE\n")
    assert ask(view, path, "--time-range") == [(minute(0), minute(4), minute(3))]
    assert ask(view, path, "-m", "total", "--last", "1m") == [(21,)]


def test_gaps_are_filled_for_each_group_up_to_the_ranges_end(view, path):
    flags = ("-m", "samples,total", "--grain", "2m", "--by", "cell", "--where", "cell<3", "--fill")
    assert ask(view, path, *flags, "--start", minute(2), "--end", minute(8)) == [
        (minute(2), 2, 0, None),
        (minute(4), 2, 1, 18),
        (minute(6), 2, 0, None),
    ]
    assert ask(view, path, *flags, "--having", "samples=0") == [
        (minute(2), 1, 0, None),
        (minute(2), 2, 0, None),
        (minute(4), 1, 0, None),
    ]


@pytest.mark.parametrize("other", ["previous", "3m", f"{minute(0)}/{minute(3)}"])
def test_a_comparison_joins_groups_and_grains(view, path, other):
    flags = ("-m", "total", "--start", minute(3), "--end", minute(6), "--compare", other)
    assert ask(view, path, *flags, "--by", "cell", "--sort", "total_delta") == [
        (2, 18, 20, -2, -0.1),
        (1, None, 46, None, None),
        (3, 21, None, None, None),
        (None, 25, None, None, None),
    ]
    assert ask(view, path, *flags, "--grain", "minute") == [
        (minute(3), 46, 44, 2, 2 / 44),
        (minute(4), 18, 22, -4, -4 / 22),
    ]


def grain_start(seconds, grain, zone):
    local = datetime.fromtimestamp(seconds, zone).replace(minute=0, second=0)
    if grain != "hour":
        local = local.replace(hour=local.hour // 6 * 6 if grain == "6h" else 0, fold=0)
    if grain == "week":
        local -= timedelta(days=local.isoweekday() % 7)
    if grain == "quarter":
        local = local.replace(month=(local.month - 1) // 3 * 3 + 1, day=1)
    return local.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Havana"])
@pytest.mark.parametrize("grain", ["hour", "6h", "day", "week", "quarter"])
def test_grains_follow_the_zone_through_its_changes_of_the_clock(view, tmp_path, zone, grain):
    times = range(START + 60 * 86_400, START + 320 * 86_400, 1700)
    path = write_recording(tmp_path / "year.mcap", [(time, "r1", 1, 1) for time in times])
    view.write_text(VIEW + "first_day_of_week: 7\n")
    expected = Counter(grain_start(time, grain, ZoneInfo(zone)) for time in times)
    # Every grain has rows, so filling may add none.
    flags = ("-m", "samples", "--grain", grain, "--time-zone", zone, "--fill")
    assert ask(view, path, *flags) == sorted(expected.items())


def test_the_sql_that_is_shown_gives_the_answer(view, path):
    flags = ("--by", "robot", "--last", "3m", "--where", "robot!=o'; --\\")
    shown = succeed("metrics", view, path, *flags, "--sql").out
    assert [tuple(row.values()) for row in sql(path, shown)] == ask(view, path, *flags) != []


@pytest.mark.parametrize("connector", ["parquet", "csv", "file"])
def test_files_give_what_the_recording_does(view, path, tmp_path, connector):
    table = "battery" if connector == "file" else f"battery.{connector}"
    store = f"""COPY (FROM "/battery") TO '{tmp_path / table}'"""
    if connector == "file":
        store = f"""ATTACH '{tmp_path}/b.duckdb'; CREATE TABLE b.battery AS FROM "/battery" """
    sql(path, store)
    (tmp_path / "file.yaml").write_text("type: connector\ndriver: duckdb\npath: b.duckdb\n")
    other = tmp_path / "other.yaml"
    other.write_text(VIEW.replace("/battery", f"{table}\nconnector: {connector}"))
    flags = ("--by", "robot", "--grain", "1m", "--last", "2m", "--compare", "previous", "--fill")
    assert ask(other, *flags) == ask(view, path, *flags) != []


def test_an_answer_as_parquet(view, path, tmp_path):
    flags = ("--by", "robot", "--grain", "1m")
    succeed("metrics", view, path, *flags, "-o", tmp_path / "out.parquet")
    written = sql(path, f"FROM '{tmp_path}/out.parquet'")
    assert [tuple(row.values()) for row in written] == ask(view, path, *flags) != []
    assert "needs a file" in run("metrics", view, path, "--format", "parquet").one_line(2)


def test_a_file_in_the_working_folder_is_not_taken_for_the_projects(tmp_path):
    for folder, number in (("project", 1), ("elsewhere", 2)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "n.csv").write_text(f"n\n{number}\n")
    (tmp_path / "project/m.sql").write_text("FROM 'n.csv'")
    view = tmp_path / "project/v.yaml"
    view.write_text("connector: csv\nmodel: m\nmeasures: [{name: s, expression: sum(n)}]")
    assert ask(view) == [(1,)]
    assert "in place of" in run("metrics", view, cwd=tmp_path / "elsewhere").one_line(1)


def test_the_view_comes_before_the_sources(view, path):
    assert "YAML file first" in run("metrics", path, view).one_line(2)


def test_a_project_has_folders_for_views_and_models(path, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/low.sql").write_text(
        '\ufeffFROM "/battery"\r\nWHERE volts < 21; -- Low\r\n'
    )
    (tmp_path / "metrics").mkdir()
    (tmp_path / "metrics/low.yml").write_text(VIEW.replace("table: /battery", "model: low"))
    assert ask(tmp_path / "metrics/low.yml", path, "-m", "total") == [(38,)]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("timeseries", "timeserie", "3: timeserie: unknown key; the nearest are timeseries"),
        ("type: metrics_view", "version: 2", "1: version: this release reads version 1, not 2"),
        ("type: metrics_view", "table: /x", "2: table: this key is given twice"),
        ("table: /battery", "table: /batery", '2: table: no topic is named "/batery"'),
        ("table: /battery", "model: gone", "2: model: no file is at"),
        ("type: metrics_view", "connector: lake", "1: connector: it is none of recordings"),
        ("log_time", "recording", "3: timeseries: expected a timestamp"),
        ("  - column: cell", "\t- column: cell", "8: not valid YAML"),
        ("column: cell", "column: cel", "8: dimensions[2].column: Binder Error"),
        ("volts < 22", "max(volts)", "7: dimensions[1].expression: Binder Error"),
        ("name: total", "name: Robot", '13: measures[1].name: the name "Robot" is taken'),
        ("sum(volts)", "volts", "14: measures[1].expression: Binder Error"),
        ("sum(volts)", "sum(volts", "14: measures[1].expression: syntax error"),
        ("total / samples", "total / volts", "18: measures[2].expression: Binder Error"),
        ("[total, samples]", "[totl]", '17: measures[2].requires: no measure is named "totl"'),
        ("[total, samples]", "[total]", "18: measures[2].expression: Binder Error"),
        ("sum(volts)", "samples * 2", "14: measures[1].expression: Binder Error"),
        ("[total, samples]", "[mean]", "17: measures[2].requires: the measures require each"),
        ("type: metrics_view", "cache: {key_ttl: 60}", '1: cache.key_ttl: "60" is not a period'),
        ("type: metrics_view", "cache: {key_sql: SELEC 1}", "1: cache.key_sql: syntax error"),
    ],
)
def test_an_error_in_a_view_gives_its_file_line_and_key(view, path, old, new, error):
    view.write_text(VIEW.replace(old, new))
    assert f"{view}:{error}" in run("metrics", view, path).one_line(1)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["-m", "totl"], 1, 'no measure is named "totl"; the nearest are "total"'),
        (["--by", "robot,robot"], 1, "two columns named robot"),
        (["--by", "log_time"], 1, "give a grain"),
        (["--where", "total>1"], 1, 'where: no dimension is named "total"'),
        (["--where", "cell=1 OR true"], 1, 'cell is compared with a number, not with "1 OR true"'),
        (["--where", "robot"], 2, "--where: 'robot' is not a condition"),
        (["--sort", "1; SELECT"], 1, "sort: no column is named"),
        (["--grain", "7m"], 1, '"7m" is not a grain'),
        (["--grain", "1ms", "--fill"], 1, "over 100000 grains"),
        (["--time-zone", "Mars'"], 1, "no time zone is named"),
        (["--last", "soon"], 1, 'time_range: "soon" is not a period'),
        (["--compare", "previous"], 1, "a comparison needs a time range"),
        (["--fill"], 1, "needs a grain"),
        (["--limit", "-1"], 1, "cannot be negative"),
    ],
)
def test_a_wrong_query_names_its_cause(view, path, flags, status, cause):
    assert cause in run("metrics", view, path, *flags).one_line(status)


@pytest.mark.parametrize("table", ["rows/a.csv", "rows", "rows/*.csv", "b[1].csv"])
def test_a_project_s_folder_is_no_pattern(tmp_path, table):
    for folder, n in [("fleet[1]", 1), ("fleet1", 20)]:
        (tmp_path / folder / "rows").mkdir(parents=True)
        for name, value in [("rows/a.csv", n), ("b[1].csv", n), ("b1.csv", 300)]:
            (tmp_path / folder / name).write_text(f"n\n{value}\n")
    view = tmp_path / "fleet[1]/view.yaml"
    measures = "measures: [{name: total, expression: sum(n)}]"
    view.write_text(f"connector: csv\ntable: '{table}'\n{measures}")
    assert ask(view) == [(1,)]
