"""Messages that other people's libraries encoded, through to SQL and JSON."""

import base64
import json

import numpy as np
import pytest
from google.protobuf import struct_pb2, type_pb2
from mcap_protobuf.schema import build_file_descriptor_set
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from command import cat, get, row, run, sql
from recordings import record

SURVEY = """
std_msgs/Header header
bool ok
int8 small
float64[2] fixed
uint8[] blob
string[] words
geometry_msgs/Point[] points
uint64 large
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mcap"


@pytest.mark.parametrize("wire", ["cdr little-endian", "cdr big-endian", "ros1"])
def test_ros_messages(path, wire):
    ros1 = wire == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    name = "lab/msg/Survey"
    store.register(get_types_from_msg(SURVEY, name))
    definition, _ = store.generate_msgdef(name, ros_version=1 if ros1 else 2)
    with record(path) as recorder:
        schema = (name, "ros1msg" if ros1 else "ros2msg", definition)
        channel = recorder.channel("/survey", wire.split()[0], schema)
        for n in range(3000):
            stamp = store.types["builtin_interfaces/msg/Time"](3000 - n, 5)
            header = store.types["std_msgs/msg/Header"](*[0] * ros1, stamp, "é" * (n % 4))
            points = [store.types["geometry_msgs/msg/Point"](n, i, 0) for i in range(n % 5)]
            blob = np.array([255, 0, n % 256], np.uint8)
            message = store.types[name](
                header, n % 2 == 0, -3, np.array([0.5, n]), blob, ["a"] * (n % 3), points, 2**64 - 1
            )
            if ros1:
                data = store.serialize_ros1(message, name)
            else:
                data = store.serialize_cdr(message, name, little_endian="little" in wire)
            recorder.log(channel, n, bytes(data))

    assert get(path, "/survey", "--timeline", "header_stamp", "--at", "2998.5s") == {
        "header": {"seq": 0, "stamp": {"sec": 2998, "nanosec": 5}, "frame_id": "éé"}
        if ros1
        else {"stamp": {"sec": 2998, "nanosec": 5}, "frame_id": "éé"},
        "ok": True,
        "small": -3,
        "fixed": [0.5, 2],
        "blob": "/wAC",
        "words": ["a", "a"],
        "points": [{"x": 2, "y": 0, "z": 0}, {"x": 2, "y": 1, "z": 0}],
        "large": 2**64 - 1,
    }
    selected = sql(
        path, 'SELECT * EXCLUDE (log_time, publish_time, header_stamp, recording) FROM "/survey"'
    )
    assert selected == [line["message"] for line in cat(path)]
    assert row(path, 'SELECT min(header_stamp), sum(points[-1].y) FROM "/survey"') == [
        "1970-01-01T00:00:01.000000005Z",
        3600,
    ]


def protobuf_schema(kind):
    return (
        kind.DESCRIPTOR.full_name,
        "protobuf",
        build_file_descriptor_set(kind).SerializeToString(),
    )


def test_protobuf_messages(path):
    with record(path) as recorder:
        types = recorder.channel("/types", "protobuf", protobuf_schema(type_pb2.Type))
        for n in range(10):
            message = type_pb2.Type(syntax="SYNTAX_PROTO3", fields=[{"number": n}])
            recorder.log(types, n, message.SerializeToString())
        values = recorder.channel("/values", "protobuf", protobuf_schema(struct_pb2.Struct))
        nested = struct_pb2.Struct()
        nested.update({"speed": 2.5})
        recorder.log(values, 0, nested.SerializeToString())

    text = """SELECT count(*), count(source_context.file_name), sum(fields[1].number), max(syntax)
              FROM "/types" """
    assert row(path, text) == [10, 0, 45, "SYNTAX_PROTO3"]
    text = (
        'SELECT f.key, f.value.number_value, f.value.bool_value FROM "/values", unnest(fields) u(f)'
    )
    assert row(path, text) == ["speed", 2.5, None]


def test_a_topic_is_the_union_of_its_schemas(path):
    with record(path) as recorder:
        old = recorder.channel("/a", "cdr", ("p/msg/A", "ros2msg", "int8 level\nbool old"))
        new = recorder.channel("/a", "json")
        recorder.log(old, 1, b"\0\1\0\0\x07\x01")
        recorder.log(new, 2, {"level": 1.5, "pose": {"x": 1}})
    assert sql(path, 'SELECT level, old, pose.x FROM "/a" ORDER BY 1') == [
        {"level": 1.5, "old": None, "x": 1},
        {"level": 7, "old": True, "x": None},
    ]
    assert get(path, "/a") == {"level": 1.5, "pose": {"x": 1}, "old": None}


def test_json_without_a_schema_is_typed_by_all_its_messages(path):
    padding = "x" * 400_000
    messages = [{"v": 1}, {"v": None, "list": []}, {"v": 2.5, "list": [{"k": 1}]}, {"late": True}]
    with record(path, chunk_size=1) as recorder:
        channel = recorder.channel("/a")
        for time, message in enumerate(messages):
            recorder.log(channel, time, {**message, "pad": padding * 3})
    assert row(path, 'SELECT sum(v), sum(list[1].k), count(late) FROM "/a"') == [3.5, 1, 1]


def test_awkward_names_and_types_still_make_a_table(path):
    message = {
        "log_time": 1,
        "K": 2,
        "k": 3,
        "": 4,
        "empty": {},
        "none": None,
        "in": {"A": 5, "a": 6},
    }
    with record(path) as recorder:
        recorder.log(recorder.channel("/a"), 0, message)
    assert sql(path, 'SELECT * EXCLUDE (log_time, publish_time, recording) FROM "/a"') == [
        {
            "log_time_1": 1,
            "K": 2,
            "k_1": 3,
            "_": 4,
            "empty": "{}",
            "none": None,
            "in": {"A": 5, "a_1": 6},
        }
    ]
    assert cat(path)[0]["message"] == message


@pytest.fixture
def mixed(path):
    with record(path) as recorder:
        good = recorder.channel("/good", "cdr", ("p/msg/A", "ros2msg", "int32 n"))
        alien = recorder.channel("/alien", "capnproto", ("A", "capnproto", "?"))
        for n, payload in enumerate([b"\1\0\0\0", b"\xff", b"\2\0\0\0", b""]):
            recorder.log(good, n, b"\0\1\0\0" + payload)
        recorder.log(alien, 9, b"\xff\0\xfe")
    return path


def test_a_bad_message_is_named_counted_and_kept(mixed):
    text = """SELECT n, _raw, _error IS NOT NULL AS bad, (SELECT sum(n) FROM "/good") AS total
              FROM "/good" """
    outcome = run("query", mixed, text, "--format", "jsonl")
    assert "/good: 2 messages could not be decoded: n:" in outcome.one_line(3)
    assert [(r["n"], r["bad"]) for r in outcome.objects] == [
        (1, False),
        (None, True),
        (2, False),
        (None, True),
    ]
    assert base64.b64decode(outcome.objects[1]["_raw"]) == b"\0\1\0\0\xff"


def test_an_unknown_encoding_keeps_its_times_and_bytes(mixed):
    outcome = run("query", mixed, 'FROM "/alien"', "--format", "json")
    assert "capnproto" in outcome.one_line(0)
    (only,) = json.loads(outcome.out)
    assert (only["log_time"], only["_raw"]) == ("1970-01-01T00:00:00.000000009Z", "/wD+")

    lines = run("cat", mixed).objects
    assert [line["message"] for line in lines] == [{"n": 1}, None, {"n": 2}, None, None]
    assert lines[-1]["raw"] == "/wD+"
