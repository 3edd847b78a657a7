"""The files and names that the manual's samples take for granted."""

import shutil

import numpy as np
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

import tailrace as tr
from command import merge
from doc_samples import samples
from rerun_sdk import rr, writing

START = 1_715_761_800 * 10**9  # 2024-05-15T08:30:00Z
SECONDS = range(130)

PYTHON_PRELUDE = """
import logging, types
import numpy as np
import tailrace as tr

rec = tr.Recording("rover", keep_last=True)
db = tr.open()
subscription = db.subscribe(len)
radio = types.SimpleNamespace(send=print)
times, celsius, samples = np.arange(5), np.zeros(5), np.zeros((5, 3))
points, pixels = np.zeros((5, 3)), np.zeros((4, 4, 3), np.uint8)
"""


def log_a_run(rec):
    rec.log("/tf_static", tr.Transform3D("room", "lidar"), static=True)
    for n in SECONDS:
        rec.set_clock(START + n * 10**9)
        rec.set_time("frame", sequence=n)
        rec.log("/battery", {"volts": 24 - n / 100})
        rec.log("/imu", {"linear_acceleration": {"x": 0.1, "y": 0.0, "z": 9.8}})
        rec.log("/odom", {"x": n})
        rec.log("/gps", tr.GpsFix(48.0, 11.0))


def write_ros2_bag(path):
    store = get_typestore(Stores.ROS2_JAZZY)
    # With all zeros, the strings and lists are empty.
    kinds = {"/imu": ("sensor_msgs/msg/Imu", 312), "/tf": ("tf2_msgs/msg/TFMessage", 4)}
    kinds["/map"] = ("std_msgs/msg/Int32", 4)
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic, (kind, size) in kinds.items():
            connection = writer.add_connection(topic, kind, typestore=store)
            for n in SECONDS:
                writer.write(connection, START + n * 10**9, b"\0\1\0\0" + bytes(size))


def write_rrd(path):
    with writing(path) as rec:
        rec.set_time("frame", sequence=7)
        rec.log("/log", rr.TextLog("started", level="INFO"))
        rec.log("/world/points", rr.Points3D(np.zeros((2, 3))))
        rec.log("/speed", rr.Scalars(1.5))


def furnish(folder):
    with tr.Recording("rover", labels={"robot": "r7"}) as rec:
        rec.set_clock(START)
        rec.save(folder / "run")
        log_a_run(rec)
    merge(folder / "run.mcap", folder / "run")
    merge(folder / "stop.mcap", folder / "run", "--start", "+30s")
    write_ros2_bag(folder / "bag")
    with Ros1Writer(folder / "old.bag") as writer:
        connection = writer.add_connection("/n", "p/msg/N", msgdef="uint8 n", md5sum="0" * 32)
        writer.write(connection, START, b"\7")
    write_rrd(folder / "run.rrd")
    (folder / "battery.csv").write_text("time,volts\n1.5,24\n")
    (folder / "imu.jsonl").write_text('{"clock": {"now": 5}, "z": 9.8}\n')
    (view,) = [each.text for each in samples("yaml") if each.text.startswith("# battery.yaml")]
    (folder / "battery.yaml").write_text(view)
    for name in ("views", "ws"):
        (folder / name).mkdir()
    shutil.copy(folder / "battery.yaml", folder / "views")
