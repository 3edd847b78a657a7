"""Each way to use Tailrace from CMake, in an empty folder, with Debian's compiler and packages."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from command import BIN, ROOT
from doc_samples import samples
from installing import CLEAN, call, check_log_follow_and_query, clone

PROGRAMS = Path(__file__).with_name("programs")
FIND_THE_ARCHIVE, FETCH = (sample.text for sample in samples("cmake"))
LINK_THE_SDK = "target_link_libraries(my_robot PRIVATE tailrace::log tailrace::live)"
GLIBC = {"linux-vdso", "ld-linux-x86-64", "libgcc_s", "statically"}
GLIBC |= {"libc", "libdl", "libm", "libpthread", "libresolv", "librt"}
CONNECTORS = {
    "trino": "type: connector\ndriver: trino\nurl: http://127.0.0.1:{}\n",
    "postgres": "type: connector\ndriver: postgres\nhost: 127.0.0.1\nport: {}\n",
}
VIEW = (
    "type: metrics_view\nconnector: server\ntable: t\nmeasures: [{name: n, expression: count(*)}]"
)


def build(source, folder, *options, env=CLEAN):
    call("cmake", "-S", source, "-B", folder, *options, env=env)
    call("cmake", "--build", folder, "--parallel", "2", env=env)
    return folder


def build_a_project(folder, option, *lines):
    """A user's, which logs with my_robot."""
    source = shutil.copytree(PROGRAMS, folder / "source")
    head = ["cmake_minimum_required(VERSION 3.25)", "project(robot LANGUAGES CXX)"]
    head.append("add_executable(my_robot count.cc)")
    (source / "CMakeLists.txt").write_text("\n".join([*head, *lines]))
    return build(source, folder / "build", option)


def test_the_archive(archive, tmp_path):
    lines = ["add_executable(my_tool sum.cc)", FIND_THE_ARCHIVE, LINK_THE_SDK]
    built = build_a_project(tmp_path, f"-DCMAKE_PREFIX_PATH={archive}", *lines)
    check_log_follow_and_query([built / "my_robot"], archive / "bin/tailrace", tmp_path)
    assert call(built / "my_tool", tmp_path / "run") == "45"


def test_the_archive_needs_nothing_outside_it_but_glibc(archive):
    libraries = sorted(archive.glob("lib/tailrace/*.so*"))
    names = {path.name.split(".")[0].removeprefix("libtailrace-") for path in libraries}
    assert {"assimp", "curl", "pq"} <= names
    for path in [archive / "bin/tailrace", *libraries]:
        listing = call("ldd", "-r", path)
        assert "undefined symbol" not in listing, path
        outside = {line.split()[0] for line in listing.splitlines() if str(archive) not in line}
        assert {Path(name).name.split(".")[0] for name in outside} <= GLIBC, path


@pytest.mark.parametrize("driver", ["trino", "postgres"])
def test_the_archive_loads_its_own_client_libraries(archive, tmp_path, driver):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        (tmp_path / "server.yaml").write_text(CONNECTORS[driver].format(closed.getsockname()[1]))
        (tmp_path / "view.yaml").write_text(VIEW)
        done = subprocess.run(
            [archive / "bin/tailrace", "metrics", tmp_path / "view.yaml"],
            env=CLEAN | {"LD_DEBUG": "files"},
            capture_output=True,
            text=True,
        )
    assert "connect" in next(
        line for line in done.stderr.splitlines() if line.startswith("tailrace:")
    )
    assert re.search(r"calling init: .*/libtailrace-(curl|pq)\.so", done.stderr)


def test_find_package_after_installing_the_sdk(tmp_path):
    # The folder and ccache only spare a second run the same work.
    environment = CLEAN | {"CCACHE_BASEDIR": str(ROOT)}
    options = ["-DTAILRACE_ENGINE=OFF", f"-DCMAKE_CXX_COMPILER_LAUNCHER={shutil.which('ccache')}"]
    options.append("-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
    sdk = build(ROOT, ROOT / "build/installed", *options, env=environment)
    call("cmake", "--install", sdk, "--prefix", tmp_path / "prefix")
    built = build_a_project(
        tmp_path,
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}",
        "find_package(tailrace 0.1 REQUIRED COMPONENTS log live)",
        LINK_THE_SDK,
    )
    check_log_follow_and_query([built / "my_robot"], BIN / "tailrace", tmp_path)


@pytest.mark.slow
def test_fetch_content(tmp_path):
    built = build_a_project(tmp_path, f"-DTAILRACE_REPOSITORY={clone(tmp_path)}", FETCH)
    check_log_follow_and_query([built / "my_robot"], BIN / "tailrace", tmp_path)
