"""Each way to install the Python package, in an empty folder."""

import os
import re
import signal
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest

from command import BIN, ROOT, TIMEOUT
from doc_samples import samples
from installing import CLEAN, call, check_log_follow_and_query, clone, virtual_environment
from manual import furnish

PROGRAMS = Path(__file__).with_name("programs")
NEIGHBOURS = ["pyarrow", "duckdb", "google.protobuf.timestamp_pb2", "rerun"]
FOLLOW = """import sys, time, tailrace as tr
with tr.Recording("rover") as rec:
    rec.save("own/")
    with tr.open("own/", follow=True) as db:
        rec.log("/n", {"n": 7})
        while not any(each.topics for each in db.recordings()):
            time.sleep(0.01)
        print(db.sql('SELECT n FROM "/n"')[0][0])"""


def check_whole_package(programs, folder):
    check_log_follow_and_query(
        [programs / "python", PROGRAMS / "count.py"], programs / "tailrace", folder
    )
    assert call(programs / "python", "-c", FOLLOW, cwd=folder, timeout=TIMEOUT) == "7\n"


@pytest.fixture(scope="module")
def installed(packages, tmp_path_factory):
    others = ["duckdb==2.0.1", "protobuf==7.37.1", "rerun-sdk==0.47.0"]
    others += ["pandas==3.1.2", "polars==2.2.0", "ipython==9.19.1"]
    return virtual_environment(tmp_path_factory.mktemp("wheel"), packages[0], *others)


def test_the_wheel(installed, tmp_path):
    check_whole_package(installed, tmp_path)


def test_the_wheel_has_stubs_and_notices(packages):
    with zipfile.ZipFile(packages[0]) as wheel:
        names = set(wheel.namelist())
        notices = wheel.read(next(n for n in names if n.endswith("NOTICES.txt"))).decode()
    assert {"tailrace/py.typed", "tailrace/_native.pyi", "tailrace/_engine.pyi"} <= names
    listed = set(re.findall(r"^={80}\n(\S+).*\n={80}$", notices, re.MULTILINE))
    assert {"Apache", "libduckdb", "libstdcxx", "openssl", "libboost-headers", "three"} <= listed
    assert (
        "GNU GENERAL PUBLIC LICENSE" in notices.partition("\nlibstdcxx ")[2].partition("\nlibz")[0]
    )


@pytest.mark.parametrize(
    "order", [["tailrace", *NEIGHBOURS], [*NEIGHBOURS, "tailrace"]], ids=["first", "last"]
)
@pytest.mark.parametrize("preload", ["", "libstdc++.so.6"], ids=["private", "global libstdc++"])
def test_the_wheel_beside_its_neighbours(installed, tmp_path, order, preload):
    """PyTorch, for one, offers the system's libstdc++ to all that is loaded after it."""
    environment = CLEAN | {"LD_PRELOAD": preload}
    call(installed / "python", PROGRAMS / "neighbours.py", *order, cwd=tmp_path, env=environment)


def test_answers_in_dataframes_and_notebooks(installed, tmp_path):
    call(installed / "python", PROGRAMS / "dataframes.py", cwd=tmp_path)


def test_the_manual_s_dataframes(installed, tmp_path):
    furnish(tmp_path)
    (text,) = [each.text for each in samples("python") if "import pandas" in each.text]
    call(installed / "python", "-c", "import tailrace as tr\n" + text, cwd=tmp_path)


def test_the_wheel_spawns_its_own_viewer(installed):
    script = "import tailrace as tr; v = tr.spawn(open_browser=False); print(v.url, v.process_id)"
    with subprocess.Popen(
        [installed / "python", "-c", script], env=CLEAN, stdout=subprocess.PIPE, text=True
    ) as program:
        url, process_id = program.stdout.readline().split()
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT) as page:
            assert b"<title>Tailrace" in page.read()
    finally:
        os.kill(int(process_id), signal.SIGTERM)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "pins"), [("3.10", ["pyarrow==15.*", "numpy==1.24.*"]), ("3.14", [])]
)
def test_the_wheel_for_the_oldest_python_and_a_new_one(tmp_path, version, pins):
    wheel = subprocess.check_output([ROOT / "run", "package", version], text=True).split("\n")[0]
    python = Path(os.environ["TAILRACE_CACHE"], f"python-{version}/bin/python")
    check_whole_package(virtual_environment(tmp_path, wheel, *pins, python=python), tmp_path)


@pytest.mark.slow
def test_pip_builds_the_whole_package_from_git(tmp_path):
    # It needs the ways to conda-forge and npm, but not to be inside our environment.
    environment = {k: v for k, v in os.environ.items() if k not in ("CXX", "CMAKE_PREFIX_PATH")}
    environment["PATH"] = os.environ["PATH"].replace(f"{sys.prefix}/bin:", "")
    del environment["PYTHONPATH"]
    programs = virtual_environment(tmp_path, f"git+{clone(tmp_path)}", env=environment)
    check_whole_package(programs, tmp_path)


@pytest.mark.slow
def test_pip_builds_the_sdk_alone_with_the_system_s_compiler(tmp_path):
    options = ["--config-settings", "sdk-only=true", f"git+{clone(tmp_path)}"]
    programs = virtual_environment(tmp_path, *options)
    assert not (programs / "tailrace").exists()
    check_log_follow_and_query(
        [programs / "python", PROGRAMS / "count.py"], BIN / "tailrace", tmp_path
    )
