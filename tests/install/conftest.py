import subprocess
from pathlib import Path

import pytest

from command import ROOT
from installing import CLEAN, SYSTEM_PYTHON, call, skip_unless_the_system_builds


@pytest.fixture(scope="session", autouse=True)
def debian_s_tools():
    skip_unless_the_system_builds()
    probe = subprocess.run([SYSTEM_PYTHON, "-c", "import ensurepip"], env=CLEAN)
    if probe.returncode != 0 or not Path("/usr/bin/git").exists():
        pytest.skip("the system lacks git or python3-venv")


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
