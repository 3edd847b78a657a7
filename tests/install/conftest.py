import subprocess
from pathlib import Path

import pytest

from command import ROOT
from installing import SYSTEM_PYTHON, call


@pytest.fixture(scope="session", autouse=True)
def debian_s_tools():
    needed = ["bin/cmake", "bin/c++", "bin/git", "include/zstd.h", "include/boost/beast.hpp"]
    needed += ["include/libdeflate.h", "include/lz4.h", "include/nlohmann/json.hpp"]
    if missing := [name for name in needed if not Path("/usr", name).exists()]:
        pytest.skip(f"the system lacks {', '.join(missing)}")


@pytest.fixture(scope="session")
def packages():
    """The wheel for the system's Python, and the archive."""
    version = call(SYSTEM_PYTHON, "-c", "import sysconfig; print(sysconfig.get_python_version())")
    return subprocess.check_output([ROOT / "run", "package", version.strip()], text=True).split(
        "\n"
    )[:2]


@pytest.fixture(scope="session")
def archive(packages, tmp_path_factory):
    """Unpacked, and then moved."""
    folder = tmp_path_factory.mktemp("archive")
    call("tar", "-xf", packages[1], "-C", folder)
    (unpacked,) = folder.iterdir()
    return unpacked.rename(folder / "moved here")
