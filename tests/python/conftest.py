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


@pytest.fixture
def hub():
    return tr.Hub()


@pytest.fixture
def db(hub):
    with tr.open(hub=hub) as database:
        yield database


@pytest.fixture
def live(db):
    """A recording whose only sink is `db`."""
    with tr.Recording("rover", id="r1") as recording:
        recording.add_sink(db.sink())
        yield recording
