"""The route of the text log, on what each family's own library wrote."""

from contextlib import contextmanager

import pytest
from foxglove import messages as foxglove
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

import tailrace as tr
from command import topic_counts
from recordings import record
from rerun_sdk import rr, writing
from server import serving

LEVELS = ["debug", "info", "warning", "error", "fatal"]
ROS_NAMES = ["DEBUG", "INFO", "WARN", "ERROR", "FATAL"]
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)


@contextmanager
def reading(path):
    count = sum(topic_counts(path).values())
    with serving(path) as server:
        server.wait_for_count(count)
        yield server


def window(server, *topics, **request):
    return server.ask("/api/log", {"topics": topics or ["/log"], **request})


def column(answer, name):
    return [line[name] for line in answer["lines"]]


def write_ros1(folder):
    name = "rosgraph_msgs/msg/Log"
    log, types = ROS1.types[name], ROS1.types
    with rosbag1.Writer(path := folder / "run.bag") as bag:
        connection = bag.add_connection("/log", name, typestore=ROS1)
        for n, level in enumerate(ROS_NAMES):
            stamp = types["builtin_interfaces/msg/Time"](100 - n, 0)
            header = types["std_msgs/msg/Header"](0, stamp, "")
            message = log(header, getattr(log, level), "node", f"line {n}", "a.cc", "f", 7, [])
            bag.write(connection, n + 1, ROS1.serialize_ros1(message, name))
    return path


def ros2_channel(recorder, topic, name):
    definition, _ = ROS2.generate_msgdef(name, ros_version=2)
    return recorder.channel(topic, "cdr", (name, "ros2msg", definition))


def write_ros2(folder):
    name = "rcl_interfaces/msg/Log"
    log, stamp = ROS2.types[name], ROS2.types["builtin_interfaces/msg/Time"](0, 0)
    with record(path := folder / "run.mcap") as recorder:
        channel = ros2_channel(recorder, "/log", name)
        for n, level in enumerate(ROS_NAMES):
            message = log(stamp, getattr(log, level), "node", f"line {n}", "a.cc", "f", 7)
            recorder.log(channel, 2 * n, bytes(ROS2.serialize_cdr(message, name)))
        string = "std_msgs/msg/String"
        payload = ROS2.serialize_cdr(ROS2.types[string]("chatter"), string)
        recorder.log(ros2_channel(recorder, "/chatter", string), 3, bytes(payload))
        recorder.log(ros2_channel(recorder, "/flag", "std_msgs/msg/Bool"), 3, b"\0\1\0\0\1")
    return path


def write_foxglove(folder):
    schema = foxglove.Log.get_schema()
    with record(path := folder / "run.mcap") as recorder:
        channel = recorder.channel("/log", "protobuf", (schema.name, schema.encoding, schema.data))
        for n, level in enumerate(LEVELS):
            level = getattr(foxglove.LogLevel, level.title())
            message = foxglove.Log(
                level=level, message=f"line {n}", name="node", file="a.cc", line=7
            )
            recorder.log(channel, n, message.encode())
    return path


def write_json(folder):
    with record(path := folder / "run.mcap") as recorder:
        channel = recorder.channel("/log")
        for n in range(5):
            source = {"name": "node", "file": "a.cc", "line": 7}
            recorder.log(channel, n, {"level": n + 1, "message": f"line {n}", **source})
    return path


def write_ours(folder):
    with tr.Recording("log") as recording:
        recording.save(path := folder / "run.mcap")
        for n, level in enumerate(LEVELS):
            line = tr.TextLog(f"line {n}", level=level, name="node", file="a.cc", line=7)
            recording.log("/log", line, time_ns=n)
    return path


@pytest.mark.parametrize("write", [write_ros1, write_ros2, write_foxglove, write_json, write_ours])
def test_each_family_has_the_same_levels(tmp_path, write):
    with reading(write(tmp_path)) as server:
        everything, severe = window(server), window(server, level="warning", words=["NODE"])
    assert column(everything, "level") == LEVELS
    assert {(line["name"], line["file"], line["line"]) for line in everything["lines"]} == {
        ("node", "a.cc", 7)
    }
    assert column(severe, "text") == ["line 2", "line 3", "line 4"]
    assert (severe["matched"], severe["total"]) == (3, 5)


def test_header_stamps_give_their_own_order(tmp_path):
    with reading(write_ros1(tmp_path)) as server:
        assert column(window(server, timeline="header_stamp"), "level") == LEVELS[::-1]


def test_rerun_on_its_own_timeline(tmp_path):
    levels = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "CRITICAL", "chatty", None]
    with writing(path := tmp_path / "run.rrd") as recording:
        for n, level in enumerate(levels):
            recording.set_time("frame", sequence=-n)
            recording.log("log", rr.TextLog(f"line {n}", level=level))
        recording.log("log", rr.TextLog.from_fields(color=[255, 0, 0]))
        recording.log("banner", rr.TextLog("hello"), static=True)
    with reading(path) as server:
        assert column(window(server), "level") == ["debug", *LEVELS, "unknown", "unknown"]
        by_frame = window(server, "/log", "/banner", timeline="frame", count=3)
    assert column(by_frame, "text") == ["hello", "line 7", "line 6"]
    assert column(by_frame, "time") == [None, "-7", "-6"]


def test_strings_merge_with_a_log_and_have_no_level(tmp_path):
    with reading(write_ros2(tmp_path)) as server:
        merged = window(server, "/log", "/chatter", **{"from": "3", "offset": -1, "count": 3})
        assert window(server, "/chatter", level="debug")["matched"] == 0
    assert column(merged, "text") == ["line 1", "chatter", "line 2"]
    assert column(merged, "topic") == ["/log", "/chatter", "/log"]
    assert (merged["before"], merged["first"]) == (2, 1)


def test_a_wrong_request_is_told_why(tmp_path):
    cases = [
        ({"topics": ["/flag"]}, 422, "/flag is not a log"),
        ({"topics": ["/nothing"]}, 404, "/nothing"),
        ({"timeline": "tick"}, 404, "tick"),
        ({"topics": []}, 400, "from 1 to 256"),
        ({"topics": "/log"}, 400, "array of strings"),
        ({"topics": ["/log", "/log"]}, 400, "twice"),
        ({"level": "loud"}, 400, '"level" must be'),
        ({"words": list("x" * 33)}, 400, "at most 32 words"),
        ({"count": 10**9}, 400, "from 0 to 1000"),
        ({"whole": True}, 400, "count must be 1"),
    ]
    with reading(write_ros2(tmp_path)) as server:
        for request, status, cause in cases:
            actual, answer = server.request("/api/log", {"topics": ["/log"], **request})
            assert (actual, cause in answer["error"]) == (status, True), answer
