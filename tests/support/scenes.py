"""Writes ROS's spatial messages with rosbags, and reads the answers of /api/scene."""

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from media import recorded

ROS = {1: get_typestore(Stores.ROS1_NOETIC), 2: get_typestore(Stores.ROS2_JAZZY)}
QUARTER_TURN = (0, 0, 0.5**0.5, 0.5**0.5)


def build(store, node, given):
    """A message from a dict or a tuple of its members. What is left out is zero or empty."""
    kind, detail = node
    if kind == Nodetype.BASE:
        return given or ("" if detail[0] == "string" else 0)
    if kind == Nodetype.NAME:
        fields = store.fielddefs[detail][1]
        names = [name for name, _ in fields]
        members = given if isinstance(given, dict) else dict(zip(names, given or (), strict=False))
        assert members.keys() <= set(names)
        return store.types[detail](*(build(store, node, members.get(n)) for n, node in fields))
    element, count = detail
    if given is None:
        given = [0] * count if kind == Nodetype.ARRAY else []
    if element[0] == Nodetype.BASE:
        return np.array(bytearray(given) if isinstance(given, bytes) else given, element[1][0])
    return [build(store, element, each) for each in given]


def encode_ros(version, name, *messages):
    """The message encoding, the schema and the payloads."""
    store, kind = ROS[version], name.replace("/", "/msg/")
    text, _ = store.generate_msgdef(kind, ros_version=version)
    serialize = store.serialize_ros1 if version == 1 else store.serialize_cdr
    payloads = [bytes(serialize(build(store, (Nodetype.NAME, kind), m), kind)) for m in messages]
    if version == 1:
        return "ros1", (name, "ros1msg", text), *payloads
    return "cdr", (kind, "ros2msg", text), *payloads


def from_ros(folder, name, *messages, version=2):
    """Serves them at the times 0, 10, 20 and so on."""
    return recorded(folder, *encode_ros(version, name, *messages))


def shapes(ask, **request):
    """Of the only item."""
    (item,) = ask("scene", **request)
    assert item["error"] is None
    return item["shapes"]


def shape(ask, **request):
    (only,) = shapes(ask, **request)
    return only


def item_error(ask, **request):
    (item,) = ask("scene", **request)
    assert item["shapes"] == []
    return item["error"]


def rotate(quaternion, points):
    axis, w = np.float64(quaternion[:3]), quaternion[3]
    return points + 2 * np.cross(axis, np.cross(axis, points) + w * np.float64(points))


def placed(shape, points=None):
    """Where the shape's positions, or those points, are in the item's frame."""
    points = np.float64(shape["positions"] if points is None else points)
    return rotate(shape["orientation"], points * shape["scale"]) + shape["position"]


def axis_ends(solids, index=0):
    """The middles of the bottom and of the top of a cylinder or a cone."""
    half = solids["sizes"][index][2] / 2
    ends = rotate(solids["orientations"][index], np.float64([[0, 0, -half], [0, 0, half]]))
    return placed(solids, ends + solids["positions"][index])
