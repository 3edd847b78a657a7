import pytest

import tailrace as tr
from python_sdk import Collector


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mcap"


@pytest.fixture
def rec(path):
    """A recording that is saved to `path`."""
    with tr.Recording("test") as recording:
        recording.save(path)
        yield recording


@pytest.fixture
def sink(rec):
    collector = Collector()
    rec.add_sink(collector)
    return collector
