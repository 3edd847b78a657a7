"""Writes a few lines of text as another program would: python write_foreign.py FILE.bag|FILE.rrd"""

import os
import sys


def write_bag(path):
    from rosbags.rosbag1 import Writer
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC)
    types = store.types
    header = types["std_msgs/msg/Header"](0, types["builtin_interfaces/msg/Time"](0, 0), "")
    messages = {
        "/rosout": types["rosgraph_msgs/msg/Log"](header, 2, "node", "from ROS", "", "", 0, []),
        "/chatter": types["std_msgs/msg/String"]("a string"),
    }
    with Writer(path) as bag:
        for time, (topic, message) in enumerate(messages.items(), start=1):
            connection = bag.add_connection(topic, message.__msgtype__, typestore=store)
            bag.write(connection, time, store.serialize_ros1(message, message.__msgtype__))


def write_rrd(path):
    os.environ["CI"] = "1"  # Switches Rerun's analytics off.
    import rerun as rr

    recording = rr.RecordingStream("rover")
    recording.save(path)
    recording.log("log", rr.TextLog("from Rerun", level="WARN"))
    recording.log("beacons", rr.GeoPoints(lat_lon=[(48, 11), (48.001, 11)]), static=True)
    recording.disconnect()


if __name__ == "__main__":
    (write_bag if sys.argv[1].endswith(".bag") else write_rrd)(sys.argv[1])
