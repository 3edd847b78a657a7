import os
import signal

# rosbags needs sqlite3, which needs the environment's libstdc++. If pyarrow came first, it would
# load the system's, which may be too old.
import sqlite3  # noqa: F401
import subprocess

import pytest

from command import BIN

# A shell's background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The folder of files that programs/write_samples.cc writes."""
    folder = tmp_path_factory.mktemp("samples")
    subprocess.run([BIN / "write_samples"], cwd=folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def ordinary_priority():
    """As root, SVT-AV1 leaves its caller real-time. Later tests' programs would inherit that, and a
    busy one would then starve the machine."""
    policy, priority = os.sched_getscheduler(0), os.sched_getparam(0)
    yield
    os.sched_setscheduler(0, policy, priority)
