"""Names and text from a recording stay text: on a terminal, in CSV, in SQL and in paths."""

import csv
import json
import os
import pty
import re
import subprocess
import tty

import pytest

from command import TIMEOUT, cat, command, get, row, run, sql, succeed
from lakes import export, files
from recordings import record

STEERING = "\x1b\x07\x7f\x9b\x85\u061c\u200f\u2028\u202e\u2066"
ODD = f"é{STEERING}]0;x"


def write(path, topic, *messages):
    with record(path) as recorder:
        channel = recorder.channel(topic)
        for time, message in enumerate(messages):
            recorder.log(channel, time, message)
    return path


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd") / ODD
    folder.mkdir()
    with record(folder / f"{ODD}.mcap") as recorder:
        message = json.dumps({ODD: ODD, "word": ODD}, ensure_ascii=False).encode()
        recorder.log(recorder.channel(f"/{ODD}"), 0, message)
        recorder.log(recorder.channel(f"/raw{ODD}", ODD, (ODD, ODD, b"x")), 0, b"")
        recorder.writer.add_metadata(ODD, {ODD: ODD})
        recorder.writer.add_attachment(0, 0, ODD, ODD, b"")
    (folder.parent / "view.yaml").write_text(
        f"table: {json.dumps('/' + ODD)}\ndimensions: [{{column: word}}]\n"
        "measures: [{name: n, expression: count(*)}]"
    )
    return folder


def on_a_terminal(*arguments):
    """What a command shows of both its outputs, less its own progress line."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    with subprocess.Popen(command(*arguments), stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while True:
                shown += os.read(ours, 1 << 16)
        except OSError:  # The other end has closed.
            os.close(ours)
        process.wait(TIMEOUT)
    return shown.decode().replace("\r\x1b[K", "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["info", "SOURCE"],
        ["info", "SOURCE", "--format", "json"],
        ["cat", "SOURCE"],
        ["get", "SOURCE", "--topic", f"/{ODD}"],
        ["get", "SOURCE", "--topic", "/missing"],
        ["query", "SOURCE", "SHOW TABLES"],
        ["query", "SOURCE", f'SELECT word::INT FROM "/{ODD}"'],
        *(["query", "SOURCE", f'FROM "/{ODD}"', "--format", f] for f in ("table", "csv", "json")),
        *(["metrics", "VIEW", "SOURCE", "--by", "word", "--format", f] for f in ("table", "csv")),
    ],
    ids=lambda arguments: ascii(" ".join(arguments)),
)
def test_nothing_steers_a_terminal(odd, arguments):
    places = {"SOURCE": odd, "VIEW": odd.parent / "view.yaml"}
    shown = on_a_terminal(*(places.get(each, each) for each in arguments))
    assert "]0;x" in shown
    assert not set(shown) & set(STEERING), ascii(shown)


def test_programs_still_get_the_very_text(odd):
    topic = f"/{ODD}"
    assert cat(odd, "--topic", topic)[0]["message"] == get(odd, topic) == {ODD: ODD, "word": ODD}
    piped = run("query", odd, f'SELECT word FROM "{topic}"', "--format", "csv")
    assert piped.out == f'word\n"{ODD}"\n'


def test_no_csv_cell_or_header_is_a_formula_unless_raw(tmp_path):
    formulas = ["=1+1", "+a1", "-1+a1", "@sum(a1)", "\t=1", "\r=1", "  =1", "\n@a", "\uff1d1"]
    harmless = ["-12.5", "a=1", "1-1", "'"]
    texts = formulas + harmless
    source = write(tmp_path / "run.mcap", "/t", *({"=h": text, "n": -1.5} for text in texts))
    view = tmp_path / "view.yaml"
    view.write_text(
        "table: /t\ndimensions: [{name: text, column: '=h'}]\n"
        "measures: [{name: n, expression: min(n)}]"
    )

    def cells(*arguments):
        succeed(*arguments, "-o", tmp_path / "out.csv")
        with (tmp_path / "out.csv").open(newline="") as file:
            header, *rows = csv.reader(file)
        assert {number for _, number in rows} == {"-1.5"}
        return header[0], sorted(text for text, _ in rows)

    query = ["query", source, 'SELECT "=h", n FROM "/t"']
    metrics = ["metrics", view, source, "--by", "text"]
    neutral = sorted([f"'{text}" for text in formulas] + harmless)
    assert cells(*query) == ("'=h", neutral)
    assert cells(*metrics) == ("text", neutral)
    assert cells(*query, "--raw-csv") == ("=h", sorted(texts))
    assert cells(*metrics, "--raw-csv") == ("text", sorted(texts))


INJECTIONS = ["a\"; SELECT error('ran'); --", "a'); SELECT error('ran'); --", "a\\'\\\"\n/*$$"]


@pytest.mark.parametrize("name", INJECTIONS)
def test_a_name_is_never_sql(tmp_path, name):
    source = write(tmp_path / "run.mcap", name, {name: {name: 7}, f"{name}2": name})
    assert sql(source, "SHOW TABLES") == [{"name": name}]
    member = f"{quoted(name)}.{quoted(name)}"
    text = f"SELECT {member} FROM {quoted(name)} t WHERE log_time >= '1970-01-01'"
    assert row(source, text) == [7]
    view = {"table": name, "measures": [{"name": "n", "expression": "count(*)"}]}
    view["dimensions"] = [{"name": "d", "column": f"{name}2"}]
    (tmp_path / "view.yaml").write_text(json.dumps(view))
    answer = succeed("metrics", tmp_path / "view.yaml", source, "--by", "d", "--format", "jsonl")
    assert answer.objects == [{"d": name, "n": 1}]


@pytest.mark.parametrize("name", INJECTIONS)
def test_a_name_adds_no_statement_to_trino_s_scripts(tmp_path, name):
    lake = tmp_path / "lake"
    export(lake, write(tmp_path / "run.mcap", name, {name: {name: 7}}), robot=name)
    verbs = []
    for script in sorted(lake.rglob("*.sql")):
        bare = re.sub(r"""'[^']*'|"[^"]*"|--[^\n]*""", "", script.read_text())
        assert not set(bare) & set("'\"\\$*")
        verbs += [statement.split()[0] for statement in bare.split(";")[:-1]]
    assert sorted(verbs) == ["CALL", "CALL", "CREATE", "CREATE"]


@pytest.mark.parametrize(
    "topic",
    ["../../../up", "/up", "a\0/../b", "..\\..\\up", "../" * 3000, ""],
    ids=lambda topic: ascii(topic[:12]),
)
def test_an_export_stays_in_its_folder(tmp_path, topic):
    source = write(tmp_path / "run.mcap", topic, {"n": 1, f"{topic[:12]}\0": 2})
    lake = tmp_path / "a/b/c/lake"
    lake.parent.mkdir(parents=True)
    export(lake, source, "--label", "site=../up", robot="../..")
    (only,) = files(lake)
    assert [part.split("=")[0] for part in only.parts[:-1]] == ["topic", "robot", "day"]
    outside = {path for path in tmp_path.rglob("*") if not path.is_relative_to(lake)}
    assert outside == {source, *lake.parents[:3]}
    assert row(source, f"SELECT n FROM read_parquet('{lake}/*/*/*/*.parquet')") == [1]
