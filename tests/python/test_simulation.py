"""Recordings whose log times are a simulation's."""

import logging

import pytest

import tailrace as tr
from command import get, row, succeed
from python_sdk import stored


def clip(path, *bounds):
    output = path.with_name("clip.mcap")
    succeed("merge", path, "-o", output, *bounds)
    return output


@pytest.mark.parametrize(("bounds", "start"), [(["--start", 10], 10), ([], 0)])
def test_a_clip_has_the_static_rows_that_bear_the_wall_clock(rec, path, bounds, start):
    for version in range(4):
        rec.log("/calibration", {"version": version}, static=True)
        for time in range(version * 10, version * 10 + 10):
            rec.log("/imu", {}, time_ns=time)
    rec.close()
    output = clip(path, *bounds, "--end", 15)
    assert get(output, "/calibration") == {"version": 1}
    assert [message.log_time for _, _, message in stored(output, "/calibration")] == [start]


def test_the_clock_stamps_the_logging_modules_records(rec, path):
    logger = logging.Logger("rover")
    logger.addHandler(tr.LoggingHandler(recording=rec))
    rec.set_clock(42)
    logger.warning("slipping")
    rec.close()
    assert [message.log_time for _, _, message in stored(path, "/log")] == [42]
    with pytest.raises(ValueError, match="time_ns is negative"):
        rec.set_clock(-1)


@pytest.mark.parametrize("latch", [False, True])
def test_a_clip_leaves_out_entities_past_their_lifetime(rec, path, latch):
    tracks = rec.channel("/tracks", latch=latch)
    tracks.log(tr.Boxes((0, 0, 0), (1, 1, 1), id="0"), time_ns=0)
    for time in range(20):
        tracks.log(tr.Boxes((0, 0, 0), (1, 1, 1), id=str(time), lifetime_ns=2), time_ns=time)
    rec.close()
    sql = 'SELECT list(entities[1].id) FROM "/tracks"'
    assert row(clip(path, "--start", 19), sql) == [["17", "18", "19"]]
