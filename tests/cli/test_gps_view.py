"""The routes of the GPS track, on what each family's own library wrote."""

import math
import struct

import numpy as np
import pytest
from foxglove import messages as foxglove
from numpy.testing import assert_allclose
from rosbags.typesys import Stores, get_typestore

import tailrace as tr
from command import topic_counts
from media import from_foxglove, logged, recorded, unpack, viewing
from rerun_sdk import rr, writing

ROS2 = get_typestore(Stores.ROS2_JAZZY)
NAV_SAT_FIX = "sensor_msgs/msg/NavSatFix"
# The members of gps_msgs/GPSFix that are read.
GPS_FIX = f"""GPSStatus status
float64 latitude
float64 longitude
float64 altitude
float64 err_horz
float64[9] position_covariance
uint8 position_covariance_type
{"=" * 80}
MSG: gps_msgs/GPSStatus
int16 status
"""
CORNER = [(48.0, 11.0), (48.001, 11.0), (48.001, 11.001)]
# Deviations of 2 m and 1 m, along axes that are turned by 45 degrees.
COVARIANCE = [2.5, 1.5, 0, 1.5, 2.5, 0, 0, 0, 9]
ACCURACY = 2 * math.sqrt(-2 * math.log(0.05))


def track(views, **request):
    answer = views.server.ask("/api/gps/track", {"topics": ["/t"], **request})
    (only,) = unpack(answer)["tracks"]
    return {**only, "places": np.column_stack([only["latitudes"], only["longitudes"]])}


def fix(views, **request):
    (only,) = views.server.ask("/api/gps/fix", {"topics": ["/t"], **request})["fixes"]
    return only


def nav_sat_fixes(folder, *fixes):
    types = ROS2.types
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](0, 0), "gps")

    def encode(latitude, longitude, status=0):
        state = types["sensor_msgs/msg/NavSatStatus"](status, 1)
        covariance = np.array(COVARIANCE)
        message = types[NAV_SAT_FIX](header, state, latitude, longitude, 520.5, covariance, 3)
        return bytes(ROS2.serialize_cdr(message, NAV_SAT_FIX))

    schema = (NAV_SAT_FIX, "ros2msg", ROS2.generate_msgdef(NAV_SAT_FIX, ros_version=2)[0])
    return recorded(folder, "cdr", schema, *(encode(*each) for each in fixes))


def from_ros(folder):
    return nav_sat_fixes(folder, *CORNER)


def from_gps_msgs(folder):
    layout = "<4Bh6x4d9dB"
    payloads = [
        struct.pack(layout, 0, 1, 0, 0, 0, *place, 520.5, ACCURACY, *[99] * 9, 0)
        for place in CORNER
    ]
    return recorded(folder, "cdr", ("gps_msgs/msg/GPSFix", "ros2msg", GPS_FIX), *payloads)


def from_foxglove_sdk(folder):
    known = foxglove.LocationFixPositionCovarianceType.Known
    rest = {"altitude": 520.5, "position_covariance": COVARIANCE, "position_covariance_type": known}
    fixes = [foxglove.LocationFix(latitude=a, longitude=b, **rest) for a, b in CORNER]
    return from_foxglove(folder, *fixes)


def from_ours(folder):
    rest = {"altitude": 520.5, "position_covariance": COVARIANCE}
    return logged(folder, *(tr.GpsFix(*place, **rest) for place in CORNER))


@pytest.mark.parametrize("serve", [from_ros, from_gps_msgs, from_foxglove_sdk, from_ours])
def test_each_family_gives_the_same_track_and_fix(tmp_path, serve):
    with serve(tmp_path) as views:
        line, middle = track(views), fix(views, at=15)
        assert fix(views, at=-1) is None
    assert_allclose(line["places"], CORNER, rtol=0, atol=1e-11)
    assert (list(line["times"]), list(line["breaks"])) == ([0, 10, 20], [1, 0, 0])
    assert middle == {
        "time": "10",
        "static": False,
        "latitude": 48.001,
        "longitude": 11.0,
        "altitude": 520.5,
        "accuracy": pytest.approx(ACCURACY, rel=1e-4),
    }


def test_what_is_no_fix_is_left_out_and_breaks_the_line(tmp_path):
    lost = [(1.0, 1.0, -1), (math.nan, 11.0), (91.0, 11.0), (48.0, math.inf)]
    good = [(48 + n / 1000, 11.0) for n in range(5)]
    fixes = [good[0], *(each for pair in zip(lost, good[1:], strict=True) for each in pair)]
    with nav_sat_fixes(tmp_path, *fixes) as views:
        line = track(views)
        assert [fix(views, at=time)["latitude"] for time in (10, 30, 50, 70)] == [None] * 4
    assert_allclose(line["places"], good, rtol=0, atol=1e-11)
    assert (line["fixes"], list(line["breaks"])) == (5, [1] * 5)


def test_a_straight_line_over_the_antimeridian_needs_two_points(tmp_path):
    fixes = [tr.GpsFix(-17, math.remainder(179.995 + n / 10_000, 360)) for n in range(101)]
    with logged(tmp_path, *fixes) as views:
        assert_allclose(track(views)["longitudes"], [179.995, -179.995], rtol=0, atol=1e-9)
        assert fix(views)["accuracy"] is None


def test_rerun_joins_single_points_and_not_batches(tmp_path):
    with writing(path := tmp_path / "run.rrd") as recording:
        for frame, places in enumerate([CORNER[:1], CORNER[1:2], CORNER[::-1]]):
            recording.set_time("frame", sequence=frame)
            recording.log("t", rr.GeoPoints(lat_lon=places))
        recording.log("beacons", rr.GeoPoints(lat_lon=CORNER), static=True)
    with viewing(path, sum(topic_counts(path).values())) as views:
        line, beacons = track(views, timeline="frame"), track(views, topics=["/beacons"])
        assert fix(views, timeline="frame", at=1)["latitude"] == 48.001
    assert_allclose(line["places"], CORNER[:2] + CORNER[::-1], rtol=0, atol=1e-11)
    assert list(line["breaks"]) == [1, 0, 1, 1, 1]
    assert (beacons["static"], list(beacons["breaks"])) == (True, [1, 1, 1])


def test_a_wrong_request_is_told_why(tmp_path):
    focus = {"topics": ["/t"], "latitude": 0, "longitude": 0, "radius": 1, "tolerance": 1}
    with logged(tmp_path, tr.TextLog("no place")) as views:
        assert "/t is not a track" in views.error("gps/track", topics=["/t"])
        assert "/t is not a track" in views.error("gps/fix", topics=["/t"])
        assert "no place on earth" in views.error("gps/track", 400, **{**focus, "latitude": 99})
        assert "positive radius" in views.error("gps/track", 400, **{**focus, "tolerance": 0})
        assert '"radius" must be' in views.error("gps/track", 400, **{**focus, "radius": None})
