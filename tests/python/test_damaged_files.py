"""Wrong indexes and crowded folders, as a Python program meets them."""

import resource
import struct

import pytest

import tailrace as tr
from recordings import chunk_indexes, counting
from wrecks import CHUNK_INDEX, records_of, replace


def test_a_summary_with_no_crc_and_wrong_bounds_is_not_believed(path):
    second, content = chunk_indexes(counting(path, range(20)))[1], path.read_bytes()
    index = [r for r in records_of(content) if r.opcode == CHUNK_INDEX][1]
    content = replace(content, index.start + 9, struct.pack("<Q", second.message_end_time))
    path.write_bytes(replace(content, len(content) - 12, bytes(4)))
    with tr.open(path) as db:
        assert db.latest_at("/n", at=second.message_start_time) == {"n": second.message_start_time}


@pytest.fixture
def few_descriptors():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.usefixtures("few_descriptors")
def test_a_folder_of_more_files_than_descriptors(tmp_path):
    for n in range(1200):
        counting(tmp_path / f"part_{n}.mcap", [n])
    with tr.open(tmp_path) as db:
        assert db.sql('SELECT sum(n)::INT AS n FROM "/n"').to_pydict() == {"n": [sum(range(1200))]}
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 1024
