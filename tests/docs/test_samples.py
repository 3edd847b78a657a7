"""Runs the manual's samples, among the files that they name."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

import tailrace as tr
from command import BIN, TIMEOUT, run
from doc_samples import DECLARATION, samples
from manual import PYTHON_PRELUDE, furnish, log_a_run
from server import serving

# tests/install and tests/fleet do what these lines do. The others need ROS, or start the build.
OTHER_PROGRAMS = {"./run", "cmake", "pip", "ros2", "sudo", "tar", "trino"}


def each(language, is_wanted=bool):
    wanted = [sample for sample in samples(language) if is_wanted(sample.text)]
    return pytest.mark.parametrize("text", [s.text for s in wanted], ids=[s.name for s in wanted])


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    furnish(folder := tmp_path_factory.mktemp("manual"))
    return folder


@pytest.fixture
def folder(furnished, tmp_path):
    return shutil.copytree(furnished, tmp_path / "home")


# tests/install has the dataframe libraries, and runs that sample.
@each("python", lambda text: "import pandas" not in text)
def test_python(text, folder):
    if '.save("run.mcap")' in text:
        (folder / "run.mcap").unlink()
    text = re.sub(r"serve\((port=\d+)?\)", "serve(port=0)", text)
    call = [sys.executable, "-W", "error", "-c", PYTHON_PRELUDE + text]
    done = subprocess.run(call, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name", [s.name for s in samples("cpp") if not DECLARATION.search(s.text)])
def test_cpp(name, folder):
    done = subprocess.run(
        [BIN / "doc_sample", name], cwd=folder, capture_output=True, timeout=TIMEOUT
    )
    assert (done.returncode, done.stderr) == (0, b"")


def run_line(line, folder):
    """A command that would run for good is interrupted, once it shows that it works."""
    is_server = re.match(r"tailrace +(view|serve) ", line)
    is_recorder = re.match(r"tailrace +record ", line)
    if is_server:
        line += " --port 0" + " --no-open" * (is_server[1] == "view")
    earlier = set(folder.rglob("*.mcap"))
    environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(folder)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        ["bash", "-c", f"exec {line}"], cwd=folder, env=environment, **pipes
    ) as program:
        if is_server:
            assert "127.0.0.1" in program.stdout.readline(), program.stderr.read()
        deadline = time.monotonic() + TIMEOUT
        while is_recorder and set(folder.rglob("*.mcap")) == earlier:
            assert program.poll() is None, program.stderr.read()
            if time.monotonic() > deadline:
                program.kill()
            time.sleep(0.02)
        if is_server or is_recorder:
            program.send_signal(signal.SIGINT)
        _, err = program.communicate(timeout=TIMEOUT)
    assert program.returncode == 0, (line, err)


@each("sh", lambda text: re.search(r"^(tailrace|curl) ", text, re.MULTILINE))
def test_shell(text, folder):
    with (
        tr.Recording("robot") as robot,
        serving(folder / "run", options=["--project", folder / "views"]) as viewer,
    ):
        address = robot.serve(port=0).url
        log_a_run(robot)
        viewer.wait_for_count(521)
        # The samples' hosts become our own.
        text = text.replace("ws://robot:8765", address).replace("curl ", "curl -sSf --noproxy '*' ")
        text = text.replace("127.0.0.1:8764", f"127.0.0.1:{viewer.port}")
        assert set(re.findall(r"://([^:/]+)", text)) <= {"127.0.0.1"}
        for line in text.replace("/opt/ros/jazzy", "~/ws").splitlines():
            if line.split()[0] not in OTHER_PROGRAMS:
                run_line(re.sub(r" +#.*", "", line), folder)


@each("yaml", lambda text: "type: connector" in text)
def test_a_connector_has_only_keys_that_exist(text, folder):
    """With its variable unset, it is read whole and reaches no server."""
    (folder / "views/other.yaml").write_text(text)
    view = folder / "views/battery.yaml"
    view.write_text(view.read_text() + "connector: other\n")
    (variable,) = re.findall(r"\.env\.(\w+)", text)
    assert variable in run("metrics", view, "--sql", env={}).one_line(1)


@each("json")
def test_json(text):
    assert isinstance(json.loads(text), dict)
