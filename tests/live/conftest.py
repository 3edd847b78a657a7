import pytest

import tailrace as tr


@pytest.fixture
def rec():
    with tr.Recording("rover", id="r1", labels={"robot": "r7"}, flush_interval=0.005) as recording:
        yield recording
