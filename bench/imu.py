"""The imu workload: one average over a ROS 2 bag of a million IMU messages.

imu.py generate COUNT FILE    writes the bag
imu.py average FILE           answers with rosbags
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

TOPIC = "/imu"
TYPE = "sensor_msgs/msg/Imu"
START_NS = 1_700_000_000 * 10**9
PERIOD_NS = 5_000_000


def make_readings(count: int) -> NDArray[np.float64]:
    """A row for each message: orientation, angular velocity and linear acceleration."""
    noise = np.random.default_rng(seed=1).normal(scale=0.05, size=(count, 10))
    return noise + np.array([0, 0, 0, 1, 0, 0, 0, 0.3, 0, 9.81], np.float64)


def generate(path: Path, count: int) -> None:
    """Writes noisy messages at 200 Hz with other people's code: rosbags encodes, mcap stores."""
    from mcap.writer import CompressionType, Writer  # Not in the contender's timed start-up.

    typestore = get_typestore(Stores.ROS2_HUMBLE)
    types = typestore.types
    vector = types["geometry_msgs/msg/Vector3"]
    covariance = np.diag([0.01, 0.01, 0.01]).ravel()

    with path.open("wb") as file:
        writer = Writer(file, chunk_size=1 << 20, compression=CompressionType.ZSTD)
        writer.start(profile="ros2")
        definition, _ = typestore.generate_msgdef(TYPE, ros_version=2)
        schema = writer.register_schema(TYPE, "ros2msg", definition.encode())
        channel = writer.register_channel(TOPIC, "cdr", schema)
        for index, values in enumerate(make_readings(count)):
            time = START_NS + index * PERIOD_NS
            stamp = types["builtin_interfaces/msg/Time"](*divmod(time, 10**9))
            message = types[TYPE](
                types["std_msgs/msg/Header"](stamp, "imu_link"),
                types["geometry_msgs/msg/Quaternion"](*values[:4]),
                covariance,
                vector(*values[4:7]),
                covariance,
                vector(*values[7:]),
                covariance,
            )
            writer.add_message(channel, time, bytes(typestore.serialize_cdr(message, TYPE)), time)
        writer.finish()  # type: ignore[no-untyped-call]


def average_with_rosbags(path: Path) -> float:
    total = 0.0
    count = 0
    with AnyReader([path]) as reader:
        connections = [each for each in reader.connections if each.topic == TOPIC]
        for connection, _, payload in reader.messages(connections):
            message = reader.deserialize(payload, connection.msgtype)
            total += message.linear_acceleration.x  # type: ignore[attr-defined]
            count += 1
    return total / count


if __name__ == "__main__":
    if sys.argv[1] == "generate":
        generate(Path(sys.argv[3]), int(sys.argv[2]))
    else:
        print(average_with_rosbags(Path(sys.argv[2])))
