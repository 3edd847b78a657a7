"""CSV and JSON Lines logs, as people and programs save them."""

import json
import signal

import pytest

from command import cat, info, merge, row, run, succeed
from containers import check_damage_never_crashes, check_slices_equal_whole
from follower import following
from recordings import numbers

SECOND = 10**9
START = 1715761800 * SECOND  # 2024-05-15T08:30:00Z

CSV = 'time,volts,note\n1715761800.25,24.1,"a, ""b""\nc"\n1715761801,-1234.5,20 °C\n'
MESSAGES = [
    (START + SECOND // 4, {"time": 1715761800.25, "volts": 24.1, "note": 'a, "b"\nc'}),
    (START + SECOND, {"time": 1715761801, "volts": -1234.5, "note": "20 °C"}),
]
JSON_LINES = "".join(json.dumps(message, ensure_ascii=False) + "\n" for _, message in MESSAGES)
GERMAN = 'time;volts;note\n1715761800,25;24,1;"a, ""b""\nc"\n1715761801;-1.234,5;20 °C\n'


@pytest.fixture
def save(tmp_path):
    def write(content, name="log.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def read(path, *options):
    return [(line["log_time"], line["message"]) for line in cat(path, *options)]


def values(path, *options):
    return [message["v"] for _, message in read(path, *options)]


@pytest.mark.parametrize("text", [CSV, GERMAN, JSON_LINES], ids=["csv", "german", "jsonl"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(save, text, encoding, ending):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert read(save((mark + text.replace("\n", ending)).encode(encoding))) == MESSAGES


@pytest.mark.parametrize(
    "text",
    [
        CSV.rstrip(),
        JSON_LINES.rstrip(),
        "// rover 7\n \n" + JSON_LINES.replace("\n", "\n\n"),
        "Battery test\nDate,2024-05-15\nTime,08:30\n,,\n\n" + CSV + ",,\n\n",
        "sep=;\n" + GERMAN,
        "# rover 7\n# " + CSV.replace("\n1715761801", "\n# paused\n1715761801"),
        CSV.replace("\n1715761801", "\ntime,volts,note\n1715761801"),
        CSV.replace("note\n", "note,\n").replace("°C", "°C,,"),
        CSV.replace("time,volts,", ' "time" , volts,').replace("-1234.5", ' "-1,234.5"'),
        GERMAN.replace(";", "\t"),
        GERMAN.replace(";", "|").replace("1.234", "1\u202f234"),
    ],
)
def test_layouts(save, text):
    assert read(save(text, "log.txt")) == MESSAGES


@pytest.mark.parametrize(
    ("name", "text", "nanos"),
    [
        ("time", "1715761800.123456789", 123456789),
        ("%time", "1715761800123456789", 123456789),
        ("timestamp", "1715761800123456", 123456000),
        ("ts", "1715761800123", 123000000),
        ("t", "1.7157618005e9", SECOND // 2),
        ("Time", "2024-05-15T08:30:00.5Z", SECOND // 2),
        ("Time (UTC)", "2024-05-15 08:30:00,5", SECOND // 2),
        ("DateTime", "2024-05-15T10:30:00+02:00", 0),
        ("time", "2024/5/15 03:30 -0500", 0),
        ("time", "20240515T083001", SECOND),
        ("time", "15.05.2024 08:30:00", 0),
        ("time", "15/05/24 8:30", 0),
        ("time", "5/15/2024 8:30:00 AM", 0),
        ("time", "May 15, 2024 12:30 pm", 4 * 3600 * SECOND),
        ("date", "Wed, 15 May 2024 08:30:00 GMT", 0),
        ("date", "15-May-2024", -30600 * SECOND),
        ("time", "0.5", SECOND // 2 - START),
        ("time_ms", "250", SECOND // 4 - START),
        ("Time [µs]", "-7", -7000 - START),
        ("time", "00:01:02.5", 62 * SECOND + SECOND // 2 - START),
    ],
)
def test_times(save, name, text, nanos):
    for content in (f"v;{name}\n1;{text}\n", json.dumps({"v": 1, name: text})):
        assert [time for time, _ in read(save(content))] == [START + nanos]


def test_times_in_two_parts(save):
    for content in (
        "Date,Time,v\n2024-05-15,08:30:00.000000007,1\n",
        '{"v": NaN, "header": {"stamp": {"sec": 1715761800, "nanosec": 7}}}',
        '{"time": 1715761800.000000007}',
    ):
        assert [time for time, _ in read(save(content))] == [START + 7]


@pytest.mark.parametrize(
    ("text", "flag", "choices"),
    [
        ("time,v\n0,1\n100,1\n", "--time-unit", {"ms": SECOND // 10, "s": 100 * SECOND}),
        ("time,v\n45427.5,1\n", "--time-unit", {"us": 45427500}),
        ("time\n01/02/1970\n", "--date-order", {"dmy": 31 * 86400 * SECOND, "mdy": 86400 * SECOND}),
        ("time_s;v\n1,234;1\n", "--decimal-mark", {"comma": 1234 * 10**6, "point": 1234 * SECOND}),
        ("time_s,time_ms\n1,2\n", "--time-column", {"time_s": SECOND, "time_ms": 2 * 10**6}),
        ("when,v\n0.5,1\n", "--time-column", {"when": SECOND // 2}),
        ('{"a": {"at": 0.5}}\n', "--time-column", {"a.at": SECOND // 2}),
    ],
)
def test_an_ambiguity_names_the_flag_that_settles_it(save, text, flag, choices):
    outcome = run("cat", save(text))
    assert flag in outcome.one_line(1)
    assert outcome.out == ""
    for choice, time in choices.items():
        assert read(save(text), flag, choice)[-1][0] == time


def test_a_later_line_settles_an_earlier_one(save):
    filler = "0;0\n" * 100_000
    assert row(save(f"t;v\n0;1,234\n{filler}0;0,5\n"), 'SELECT max(v) FROM "/log"') == [1.234]
    assert values(save("t;v\n0;1.234\n0;0,5\n")) == [1234, 0.5]
    assert values(save("t;v\n0;1.234\n0;0.5\n")) == [1.234, 0.5]
    assert values(save("t\tv\n0\t1.234\n")) == [1.234]
    assert values(save('t,v\n0,1.234\n0,"1,2"\n')) == [1.234, 1.2]
    assert "line 2: in 1.234" in run("cat", save("t;v\n0;1.234\n")).one_line(1)
    assert read(save("t\n01/02/1970\n01/13/1970\n"))[0][0] == 86400 * SECOND


def test_cells(save):
    cells = {"": None, "N/A": None, "TRUE": True, "007": "007", "+.5": 0.5, "1e3": 1000}
    cells |= {"192.168.100.200": "192.168.100.200", "1.2.3": "1.2.3", '5"': '5"', "nan": "NaN"}
    cells |= {"#DIV/0!": None}
    assert values(save("t,v\n" + "".join(f"0,{cell}\n" for cell in cells))) == list(cells.values())
    assert read(save("t,v,v,\n0,1,2,3\n0,1\n")) == [
        (0, {"t": 0, "v": 1, "v_1": 2, "column_4": 3}),
        (0, {"t": 0, "v": 1, "v_1": None}),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Total,3", "'Total' is not a time"),
        (",3", "it has no t"),
        ("0,24,1", "it has 3 cells, and the header 2"),
        ('0,"open', "a quote is left open"),
    ],
)
def test_a_bad_line_costs_only_itself(save, line, cause):
    outcome = run("cat", save(f't,n\n0,"0"\n{line}\n0,"1"\n0,2\n'))
    assert f"skipped line 3: {cause}" in outcome.one_line(3)
    assert numbers(outcome.objects) == [0, 1, 2]


def test_json_that_is_not_lines(save):
    assert "JSON array" in run("cat", save(json.dumps([{"t": 0}], indent=1))).one_line(1)
    assert "whole JSON object" in run("cat", save(json.dumps({"t": 0}, indent=1))).one_line(1)
    outcome = run("cat", save('{"t": 0, "n": 0}\n{"t": 0, "n\n{"t": 0, "n": 1} x\n'))
    assert "skipped line 2: it is not a JSON object (and 1 more fault)" in outcome.one_line(3)


@pytest.mark.parametrize("text", ['{"t": 0, "n": 0}\n{"t": 0, "n', "t,n,v\n0,0,0\n0,1"])
def test_a_last_line_that_is_cut_short_is_no_damage(save, text):
    outcome = run("cat", save(text))
    assert "unfinished" in outcome.one_line(0)
    assert numbers(outcome.objects) == [0]


def long_log(kind):
    if kind == "jsonl":
        return "".join(
            json.dumps({"t": n / 8, "n": n, "s": "é"}) + "\n" for n in range(500)
        ).encode()
    rows = "".join(f'{n};{n};{n},5;"é\r\n""{n}"""\r\n' for n in range(500))
    text = "Title\r\n\r\ntime_ms;n;v;s\r\n" + rows
    return text.encode(kind)


@pytest.mark.parametrize("kind", ["jsonl", "utf-8", "utf-16"])
def test_slices_equal_the_whole(save, kind):
    check_slices_equal_whole(save(long_log(kind)), 500)


@pytest.mark.parametrize("kind", ["jsonl", "utf-16"])
def test_random_damage(save, kind):
    check_damage_never_crashes(save(long_log(kind)), rounds=20)


@pytest.mark.parametrize(("head", "line"), [("t,n\n", "0,%d\n"), ("", '{"t": 0, "n": %d}\n')])
def test_following(save, head, line):
    with save("").open("w", buffering=1) as live, following(live.name) as follower:
        live.write(head)
        for n in range(70):
            live.write(line % n)
            assert follower.take(1) == [n]
        follower.process.send_signal(signal.SIGINT)
        assert follower.rest() == []


def test_a_log_is_a_topic_named_after_its_file(save, tmp_path):
    logs = [save(CSV, "left.csv"), save(CSV, "right.csv")]
    (recording,) = info(*logs)["recordings"]
    assert [(t["name"], t["count"]) for t in recording["topics"]] == [("/left", 2), ("/right", 2)]
    assert row(logs[0], 'SELECT max(volts) FROM "/left"') == [24.1]
    assert succeed("cat", "-", "--follow", input=CSV.rstrip().encode()).out.count("/stdin") == 2
    assert "no recording is in" in run("info", tmp_path).one_line(1)

    clip = merge(tmp_path / "clip.mcap", *logs, "--start", START + SECOND)
    assert len(cat(clip)) == 2
    assert len(cat(clip, *logs)) == 4
