"""Runs every example. The C++ ones are built as a project of their own, by the system's tools."""

import os
import shutil
import subprocess
import sys

import pytest
from mcap.reader import make_reader

from command import ROOT, TIMEOUT, cat, get, row, sql
from installing import skip_unless_the_system_builds

CPP = ROOT / "examples/cpp"
EXAMPLES = sorted([*CPP.glob("*.cc"), *ROOT.glob("examples/python/*.py")])
SYSTEM_ONLY = {"PATH": "/usr/bin:/bin"}


@pytest.fixture(scope="session")
def programs():
    skip_unless_the_system_builds()
    build = ROOT / "build/examples"
    # ccache only spares a second clone the same work.
    environment = SYSTEM_ONLY | {k: v for k, v in os.environ.items() if k.startswith("CCACHE_")}
    launcher = f"-DCMAKE_CXX_COMPILER_LAUNCHER={shutil.which('ccache') or ''}"
    for arguments in (
        ["-S", CPP, "-B", build, "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", launcher],
        ["--build", build, "--parallel", "2"],
    ):
        subprocess.run(["/usr/bin/cmake", *arguments], env=environment, check=True)
    return build


@pytest.fixture
def run(request, tmp_path):
    """Runs an example, and gives the path that it wrote and what it printed."""

    def run_example(source):
        output = tmp_path / ("out" if source.stem == "rotation" else "out.mcap")
        if source.suffix == ".py":
            program = [sys.executable, source]
        else:
            program = [request.getfixturevalue("programs") / source.stem]
        done = subprocess.run([*program, output], capture_output=True, text=True, timeout=TIMEOUT)
        assert (done.returncode, done.stderr) == (0, "")
        return output, done.stdout

    return run_example


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda path: path.name)
def test_writes_files_that_we_and_a_stock_reader_decode(run, source):
    output, _ = run(source)
    files = sorted(output.iterdir()) if output.is_dir() else [output]
    assert files
    for path in files:
        with path.open("rb") as file:
            messages = make_reader(file, validate_crcs=True).iter_messages()
            topics = [channel.topic for _, channel, _ in messages]
        ours = [message["topic"] for message in cat(path)]
        assert ours
        assert sorted(ours) == sorted(topic for topic in topics if topic != "/tailrace/runs")


@pytest.mark.parametrize("program", ["first_log", "serve"])
def test_the_sdk_links_only_the_compression_libraries(programs, program):
    linked = subprocess.run(["ldd", programs / program], capture_output=True, text=True).stdout
    names = {line.split()[0].split(".")[0] for line in linked.splitlines() if "=>" in line}
    assert names - {"libc", "libm", "libgcc_s", "libstdc++"} == {"libzstd", "liblz4", "libdeflate"}


def test_serve(programs, tmp_path):
    arguments = [programs / "serve", tmp_path / "out.mcap", str(TIMEOUT)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as example:
        try:
            assert get(example.stdout.readline().split()[-1], "/camera/calibration") == {"fx": 525}
        finally:
            example.kill()


def test_first_log(run):
    output, _ = run(CPP / "first_log.cc")
    assert get(output, "/battery") == {"volts": pytest.approx(24.21), "amps": 0}
    assert get(output, "/battery", "--timeline", "frame", "--at", 10)["amps"] == 3.5
    assert row(output, 'SELECT count(*), count(volts), min(robot) FROM "/battery"') == [
        101,
        100,
        "r7",
    ]


def test_rotation(run):
    output, _ = run(CPP / "rotation.cc")
    files = sorted(output.iterdir())
    assert [path.name for path in files] == [f"rover-{n:06}.mcap" for n in (8, 9, 10)]
    for source in [output, *files]:
        assert get(source, "/mode") == {"name": "auto"}
        assert get(source, "/camera/calibration")["width"] == 640
        frames = 'SELECT list(child_frame_id), max(epoch_ns(log_time)) FROM "/tf_static"'
        assert row(source, frames) == [["camera", "lidar"], 0]
    assert row(output, 'SELECT count(*) FROM "/speed"') == [1800]


def test_columns(run):
    output, _ = run(CPP / "columns.cc")
    assert sql(output, 'SELECT ping, depth, position FROM "/sonar" WHERE ping = 9') == [
        {"ping": 9, "depth": 13, "position": [2, 0.5]}
    ]


def test_custom_sink(run):
    _, printed = run(CPP / "custom_sink.cc")
    assert printed == '/mode {"name": "manual"} (retained)\n/mode {"name": "auto"}\n'


def test_recording_index(run):
    _, printed = run(ROOT / "examples/python/recording_index.py")
    assert printed.splitlines() == [
        "with both:",
        "  /battery in monday from 0 s to 9 s",
        "  /battery in today from 20 s to 29 s",
        "  /lidar in monday from 0 s to 9 s",
        "after a drop:",
        "  /battery in monday from 0 s to 9 s",
        "  /battery in today from 25 s to 29 s",
        "  /lidar in monday from 0 s to 9 s",
        "after the file was closed:",
        "  /battery in today from 25 s to 29 s",
    ]


def test_threshold_trigger(run):
    _, printed = run(ROOT / "examples/python/threshold_trigger.py")
    assert printed == "rover: 21.5 V at 2 s\nrover: 20.5 V at 6 s\n"
