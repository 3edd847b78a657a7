import pytest

from faults import FaultySystem


@pytest.fixture
def system(tmp_path):
    return FaultySystem(tmp_path)


@pytest.fixture
def disk(system):
    """The folder whose calls go wrong."""
    return system.folder
