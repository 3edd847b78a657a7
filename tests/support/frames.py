"""ROS's transforms as rosbags writes them, and rigid motion as numpy computes it."""

from contextlib import contextmanager

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from server import serving

SECOND = 10**9
MILLI = 10**6


def rigid(translation=(0, 0, 0), axis=(0, 0, 1), angle=0.0):
    """By Rodrigues' formula."""
    x, y, z = np.asarray(axis) / np.linalg.norm(axis)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    matrix[:3, 3] = translation
    return matrix


def quaternion(axis=(0, 0, 1), angle=0.0):
    return (*(np.sin(angle / 2) * np.asarray(axis) / np.linalg.norm(axis)), np.cos(angle / 2))


def between(first, second, fraction):
    """With no quaternion: by a power of the matrix that turns one into the other."""
    values, vectors = np.linalg.eig(first[:3, :3].T @ second[:3, :3])
    power = vectors @ np.diag(values.astype(complex) ** fraction) @ np.linalg.inv(vectors)
    matrix = (1 - fraction) * first + fraction * second
    matrix[:3, :3] = first[:3, :3] @ power.real
    return matrix


def matrix_of(entry):
    assert entry["error"] is None
    return np.reshape(entry["matrix"], (4, 4)).T


def assert_close(actual, expected, tolerance=1e-9):
    np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)


class Bag:
    def __init__(self, writer, ros):
        self.writer, self.ros, self.connections, self.count = writer, ros, {}, 0
        self.store = get_typestore(Stores.ROS1_NOETIC if ros == 1 else Stores.ROS2_JAZZY)
        self.list_type = "tf/msg/tfMessage" if ros == 1 else "tf2_msgs/msg/TFMessage"
        if ros == 1:
            text = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(text, self.list_type))

    def make(self, name, *values):
        return self.store.types[name.replace("/", "/msg/")](*values)

    def header(self, stamp, frame=""):
        time = self.make("builtin_interfaces/Time", *divmod(stamp, SECOND))
        return self.make("std_msgs/Header", *[0][: self.ros == 1], time, frame)

    def transform(self, parent, child, stamp=0, translation=(0, 0, 0), rotation=(0, 0, 0, 1)):
        motion = self.make(
            "geometry_msgs/Transform",
            self.make("geometry_msgs/Vector3", *translation),
            self.make("geometry_msgs/Quaternion", *rotation),
        )
        header = self.header(stamp, parent)
        return self.make("geometry_msgs/TransformStamped", header, child, motion)

    def write(self, topic, time, message):
        name = message.__msgtype__
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, name, typestore=self.store)
        serialize = self.store.serialize_ros1 if self.ros == 1 else self.store.serialize_cdr
        self.writer.write(self.connections[topic], time, serialize(message, name))
        self.count += 1

    def tf(self, time, *transforms, topic="/tf"):
        self.write(topic, time, self.store.types[self.list_type](list(transforms)))

    def urdf(self, text, time=0, topic="/robot_description"):
        self.write(topic, time, self.make("std_msgs/String", text))

    def joints(self, time, **positions):
        values, none = np.array([*positions.values()], float), np.zeros(0)
        state = (self.header(time), [*positions], values, none, none)
        self.write("/joint_states", time, self.make("sensor_msgs/JointState", *state))


@contextmanager
def writing_bag(folder, ros=2):
    """Its `path` and `count` outlast it."""
    if ros == 1:
        writer = rosbag1.Writer(folder / "run.bag")
    else:
        writer = rosbag2.Writer(
            folder / "run", version=9, storage_plugin=rosbag2.StoragePlugin.MCAP
        )
    with writer:
        bag = Bag(writer, ros)
        bag.path = writer.path
        yield bag


class Frames:
    def __init__(self, server):
        self.server = server

    def ask(self, **request):
        return self.server.ask("/api/transforms", request)

    def tree(self, **request):
        return {frame["name"]: frame for frame in self.ask(**request)["frames"]}

    def look_up(self, frame, stamp=None, **request):
        lookups = [{"frame": frame, "stamp": None if stamp is None else str(stamp)}]
        return self.ask(lookups=lookups, **request)["lookups"][0]

    def matrix(self, frame, stamp=None, **request):
        return matrix_of(self.look_up(frame, stamp, **request))

    def x(self, frame, stamp=None, **request):
        return round(self.matrix(frame, stamp, **request)[0, 3], 9)


@contextmanager
def viewing_frames(path, count, *options):
    with serving(path, options=options) as server:
        server.wait_for_count(count)
        yield Frames(server)
