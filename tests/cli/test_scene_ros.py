"""/api/scene, on the clouds, scans, poses and grids that rosbags encodes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from media import Views, recorded
from recordings import record
from scenes import QUARTER_TURN, encode_ros, from_ros, item_error, placed, shape, shapes
from server import serving

CLOUD = "sensor_msgs/PointCloud2"
DATATYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8"]
XYZ = [("x", "f4"), ("y", "f4"), ("z", "f4")]
both_versions = pytest.mark.parametrize("version", [1, 2])


def cloud(points, padding=0, **changes):
    """Of a structured array of one or two dimensions."""
    rows = np.atleast_2d(points)
    fields = [
        (name, offset, DATATYPES.index(kind.str[1:]) + 1, 1)
        for name, (kind, offset) in points.dtype.fields.items()
    ]
    return {
        "height": rows.shape[0],
        "width": rows.shape[1],
        "fields": fields,
        "is_bigendian": any(kind.str[0] == ">" for kind, _ in points.dtype.fields.values()),
        "point_step": points.itemsize,
        "row_step": rows[0].nbytes + padding,
        "data": b"".join(row.tobytes() + b"\xff" * padding for row in rows),
    } | changes


def xyz(points):
    return np.stack([points[axis].ravel() for axis in "xyz"], axis=1)


@both_versions
def test_an_item_has_its_messages_frame_and_stamp(tmp_path, version):
    points = np.array([(1, 2, 3), (4, 5, 6)], XYZ)
    stamped = cloud(points, header={"frame_id": "/lidar", "stamp": (1_700_000_000, 5)})
    with from_ros(
        tmp_path, CLOUD, stamped, cloud(points), cloud(points[:1]), version=version
    ) as ask:
        assert ask("scene", at=-1) == []
        (first,), (same,), (other,) = (ask("scene", at=at) for at in (9, 10, 20))
    assert (first["id"], first["time"], first["static"]) == ("", "0", False)
    assert (first["frame_id"], first["stamp"]) == ("lidar", "1700000000000000005")
    assert (same["frame_id"], same["stamp"]) == ("", None)
    assert first["revision"] == same["revision"] != other["revision"]
    (drawn,) = first["shapes"]
    assert (drawn["kind"], drawn["fields"]) == ("points", ["x", "y", "z"])
    assert (drawn["field"], drawn["min"], drawn["max"]) == ("z", 3, 6)
    assert_array_equal(placed(drawn), xyz(points))


@pytest.mark.parametrize("order", "<>")
def test_fields_of_every_type_in_padded_rows(tmp_path, order):
    layout = [("x", "f8"), ("y", "i2"), ("z", "f4"), *((kind, kind) for kind in DATATYPES)]
    points = np.zeros((3, 5), [(name, order + kind) for name, kind in layout])
    random = np.random.default_rng(1)
    for name, kind in layout:
        numbers = random.integers(-100, 100, points.shape)
        points[name] = numbers.astype(kind)  # An unsigned one wraps round to its highest values.
    with from_ros(tmp_path, CLOUD, cloud(points, padding=7)) as ask:
        assert_array_equal(shape(ask)["positions"], xyz(points))
        for kind in DATATYPES:
            drawn, expected = shape(ask, color_by=kind), np.float32(points[kind].ravel())
            assert_array_equal(drawn["values"], expected)
            assert (drawn["min"], drawn["max"]) == (float(expected.min()), float(expected.max()))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("name", "kind", "argb", "rgba"),
    [
        ("rgb", "f4", 0x00102030, [16, 32, 48, 255]),
        ("rgb", "f4", 0xFF902030, [144, 32, 48, 255]),  # As a float, a signalling NaN.
        ("rgba", "u4", 0x80102030, [16, 32, 48, 128]),
        ("rgba", "u4", 0x00102030, [16, 32, 48, 255]),
    ],
)
def test_packed_colours(tmp_path, order, name, kind, argb, rgba):
    layout = [*XYZ, ("intensity", "f4"), (name, kind)]
    points = np.ones(2, [(field, order + each) for field, each in layout])
    points[name].view(order + "u4")[:] = argb
    with from_ros(tmp_path, CLOUD, cloud(points)) as ask:
        assert shape(ask)["colors"].tolist() == [rgba] * 2
        assert shape(ask, color_by=name)["colors"].tolist() == [rgba] * 2
        assert "colors" not in shape(ask, color_by="intensity")


def test_points_that_are_not_finite_go_with_their_values(tmp_path):
    rows = [(1, 0, 0, 5), (np.nan, 0, 0, 99), (2, 0, 0, np.nan), (0, 0, np.inf, -99), (3, 0, 0, 7)]
    points = np.array(rows, [*XYZ, ("intensity", "f4")])
    with from_ros(tmp_path, CLOUD, cloud(points), cloud(points[1:2]), {}) as ask:
        drawn = shape(ask, at=0)
        assert shape(ask, at=10)["positions"].shape == shape(ask)["positions"].shape == (0, 3)
    assert drawn["positions"][:, 0].tolist() == [1, 2, 3]
    assert_array_equal(drawn["values"], [5, np.nan, 7])
    assert (drawn["field"], drawn["min"], drawn["max"]) == ("intensity", 5, 7)


def test_a_million_points_and_a_limit_that_they_exceed(tmp_path):
    numbers = np.random.default_rng(1).random((1000, 4000), np.float32)
    points = numbers.view([*XYZ, ("intensity", "f4")])
    with from_ros(tmp_path, CLOUD, cloud(points)) as ask:
        drawn = shape(ask)
    assert_array_equal(drawn["positions"], xyz(points))
    assert_array_equal(drawn["values"], points["intensity"].ravel())

    small = np.zeros(4_000_000, [(axis, "u1") for axis in "xy"])
    encoding, schema, payload = encode_ros(2, CLOUD, cloud(small))
    with record(tmp_path / "wide.mcap") as recorder:
        recorder.log(recorder.channel("/t", encoding, schema), 0, payload)
    with serving(tmp_path / "wide.mcap", options=("--memory-limit", "100MiB")) as server:
        server.wait_for_count(1)
        assert "4000000 points would take 64000000 bytes" in item_error(Views(server))


def test_a_damaged_cloud_says_what_is_wrong(tmp_path):
    points = np.ones((2, 3), XYZ)
    cases = {
        "its data has 72 bytes, too few for 3 by 3": {"height": 3},
        "too few for 4294967295 by 1 elements": {"height": 1, "width": 2**32 - 1},
        "too few for 3 by 4294967295": {"height": 2**32 - 1, "row_step": 2**32 - 1},
        "its rows are 20 bytes apart, but each takes 36": {"row_step": 20},
        '"z" at offset 8 does not fit in a stride of 11': {"point_step": 11},
        '"x" at offset 4294967295 does not fit': {"fields": [("x", 2**32 - 1, 7, 1)]},
        "needs two of the fields x, y and z, but has x": {"fields": [("x", 0, 7, 1)]},
        "no field of a known type": {"fields": [("x", 0, 77, 1)]},
    }
    messages = [cloud(points, **changes) for changes in cases.values()]
    with from_ros(tmp_path, CLOUD, *messages, cloud(points)) as ask:
        for n, cause in enumerate(cases):
            assert cause in item_error(ask, at=10 * n)
        assert 'no field is named "ring"' in item_error(ask, color_by="ring")
        assert "color_by" in ask.error("scene", 400, color_by=3)


def test_a_message_that_is_cut_short_is_an_items_error(tmp_path):
    encoding, schema, payload = encode_ros(2, CLOUD, cloud(np.ones(2, XYZ)))
    with recorded(tmp_path, encoding, schema, payload[:30], status=3) as ask:
        assert "cannot be decoded" in item_error(ask)


def test_a_topic_that_is_not_spatial_is_refused_at_any_time(tmp_path):
    with from_ros(tmp_path, "sensor_msgs/Imu", {}) as ask:
        for at in (-1, 0):
            assert "Imu is not a type that is drawn in 3D" in ask.error("scene", at=at)
        assert "/nothing" in ask.error("scene", 404, topic="/nothing")


def test_the_old_point_cloud(tmp_path):
    points = [(1, 2, 3), (4, 5, 6)]
    rgb = ("rgb", np.uint32([0xFF0000, 0x0000FF]).view(np.float32))
    channels = [("intensity", [7, 8]), ("short", [1])]
    messages = [{"points": points, "channels": each} for each in ([], channels, [*channels, rgb])]
    with from_ros(tmp_path, "sensor_msgs/PointCloud", *messages, version=1) as ask:
        bare, bright, colored = (shape(ask, at=at) for at in (0, 10, 20))
    assert_array_equal(bare["positions"], points)
    assert (bare["values"].tolist(), bright["values"].tolist()) == ([3, 6], [7, 8])
    assert bright["fields"] == ["x", "y", "z", "intensity"]
    assert colored["colors"].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]


@both_versions
def test_a_scan_leaves_out_readings_beyond_its_range(tmp_path, version):
    scan = {
        "angle_min": -np.pi / 2,
        "angle_increment": np.pi / 2,
        "range_min": 0.5,
        "range_max": 10,
        "ranges": [1, 0.1, 10, np.inf, np.nan, 2, 11, -np.inf],
    }
    bright = scan | {"intensities": range(8)}
    with from_ros(tmp_path, "sensor_msgs/LaserScan", scan, bright, version=version) as ask:
        plain = shape(ask, at=0)
        assert shape(ask)["values"].tolist() == [0, 2, 5]
        assert_allclose(shape(ask, color_by="y")["values"], [-1, 10, 0], atol=1e-5)
        assert "intensity" in item_error(ask, at=0, color_by="intensity")
    assert_allclose(plain["positions"], [[0, -1, 0], [0, 10, 0], [2, 0, 0]], atol=1e-5)
    assert (plain["field"], plain["values"].tolist()) == ("range", [1, 10, 2])


POSE = ((1, 2, 3), QUARTER_TURN)


@both_versions
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("geometry_msgs/PoseStamped", {"pose": POSE}),
        ("geometry_msgs/PoseWithCovarianceStamped", {"pose": {"pose": POSE}}),
        ("geometry_msgs/PoseArray", {"poses": [POSE, ((np.nan, 0, 0),)]}),
        ("nav_msgs/Odometry", {"pose": {"pose": POSE}, "child_frame_id": "base"}),
    ],
)
def test_poses(tmp_path, version, name, message):
    with from_ros(
        tmp_path, name, message | {"header": {"frame_id": "map"}}, version=version
    ) as ask:
        assert ask("scene")[0]["frame_id"] == "map"
        drawn = shape(ask)
    assert (drawn["kind"], placed(drawn).tolist()) == ("poses", [[1, 2, 3]])
    assert_allclose(drawn["orientations"], [QUARTER_TURN])


def test_a_path_keeps_its_millimetres_far_from_the_origin(tmp_path):
    corners = np.add([[0, 0, 0], [0.001, 0, 0], [0.001, 0.002, 0]], [500_000, 5_000_000, 0])
    path = {"poses": [{"pose": [tuple(corner)]} for corner in corners]}
    with from_ros(tmp_path, "nav_msgs/Path", path, {}) as ask:
        assert_allclose(placed(shape(ask, at=0)), corners[[0, 1, 1, 2]], rtol=0, atol=1e-6)
        assert shape(ask)["positions"].shape == (0, 3)


def test_a_point_and_a_polygon(tmp_path):
    with from_ros(tmp_path, "geometry_msgs/PointStamped", {"point": (1, 2, 3)}) as ask:
        assert placed(shape(ask)).tolist() == [[1, 2, 3]]
    corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    with from_ros(tmp_path, "geometry_msgs/PolygonStamped", {"polygon": [corners]}) as ask:
        assert_array_equal(shape(ask)["positions"], np.take(corners, [0, 1, 1, 2, 2, 0], axis=0))


@both_versions
def test_an_occupancy_grid(tmp_path, version):
    info = {"resolution": 0.25, "width": 3, "height": 2, "origin": POSE}
    grid = {"info": info, "data": [-1, 0, 100, 50, 0, -1]}
    damaged = [grid | {"data": [0]}, grid | {"info": info | {"resolution": 0}}]
    with from_ros(tmp_path, "nav_msgs/OccupancyGrid", grid, *damaged, {}, version=version) as ask:
        drawn = shape(ask, at=0)
        assert item_error(ask, at=10) == "its data has 1 cell, but it is 3 by 2"
        assert item_error(ask, at=20) == "its cells measure 0 by 0"
        assert shapes(ask) == []
    assert drawn["occupancy"].tolist() == [[-1, 0, 100], [50, 0, -1]]
    assert (drawn["cell_size"], drawn["position"]) == ([0.25, 0.25], [1, 2, 3])


@both_versions
def test_a_camera(tmp_path, version):
    k, p = "KP" if version == 1 else "kp"
    size = {"width": 640, "height": 480}
    plain = size | {k: [500, 0, 320, 0, 510, 240, 0, 0, 1]}
    rectified = size | {p: [500, 0, 320, 0, 0, 510, 240, 0, 0, 0, 1, 0]}
    with from_ros(
        tmp_path, "sensor_msgs/CameraInfo", plain, rectified, size, version=version
    ) as ask:
        expected = size | {"kind": "frustum", "fx": 500, "fy": 510, "cx": 320, "cy": 240}
        assert expected.items() <= shape(ask, at=0).items()
        assert shape(ask, at=10) == shape(ask, at=0)
        assert "not calibrated" in item_error(ask)
