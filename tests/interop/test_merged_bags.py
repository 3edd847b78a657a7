"""ROS bags through `merge`, as rosbags and the `mcap` package write and read them."""

import json
from dataclasses import replace

import numpy
import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from command import SHARED, cat, merge, needs_shared, run
from recordings import record, stock_messages

SECOND = 10**9
TYPES = get_typestore(Stores.ROS2_JAZZY)
STRING = "std_msgs/msg/String"
FOREVER = QosTime(9223372036, 854775807)


def qos(durability=QosDurability.TRANSIENT_LOCAL, depth=1, lifespan=FOREVER):
    reliable, automatic = QosReliability.RELIABLE, QosLiveliness.AUTOMATIC
    return Qos(
        QosHistory.KEEP_LAST,
        depth,
        reliable,
        durability,
        FOREVER,
        lifespan,
        automatic,
        FOREVER,
        False,
    )


VOLATILE = qos(QosDurability.VOLATILE)


def make(name, **fields):
    """A message whose other fields are zero."""
    described = TYPES.fielddefs[name][1]
    return TYPES.types[name](**{field: zero(*kind) for field, kind in described} | fields)


def zero(kind, detail):
    if kind.name == "NAME":
        return make(detail)
    if kind.name == "BASE":
        return "" if detail[0] == "string" else 0
    return numpy.zeros(0, "uint8") if detail[0][0].name == "BASE" else []


def text(value):
    return make(STRING, data=str(value))


def write_bag(path, topics, version=9):
    """`topics` gives each one's QoS profiles, and its messages by their time in seconds."""
    with Writer(path, version=version, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic, (profiles, messages) in topics.items():
            name = next(iter(messages.values())).__msgtype__
            connection = writer.add_connection(
                topic, name, typestore=TYPES, offered_qos_profiles=profiles
            )
            for time, message in messages.items():
                writer.write(connection, time * SECOND, TYPES.serialize_cdr(message, name))
    return path


def read_bag(path):
    """Each message's topic, time, bytes and QoS. The side channel must deserialize too."""
    found = []
    with AnyReader([path]) as reader:
        for connection, time, data in reader.messages():
            if connection.topic == "/tailrace/runs":
                assert len(reader.deserialize(data, connection.msgtype).data) == len(data) - 16
            else:
                found.append((connection.topic, time, bytes(data), connection.ext))
    return found


def carried(bag, topic):
    clip = merge(bag.with_name("clip.mcap"), bag, "--start", "10s")
    return [line["log_time"] // SECOND for line in cat(clip, "-t", topic)]


@pytest.mark.parametrize("version", [8, 9])
@pytest.mark.parametrize("name", ["clip", "clip.mcap"])
def test_a_clip_is_a_bag_that_starts_with_what_was_latched(tmp_path, version, name):
    topics = {
        "/map": ([qos()], {0: text("old"), 1: text("map"), 15: text("new")}),
        "/n": ([VOLATILE], {n: text(n) for n in range(30)}),
    }
    bag = write_bag(tmp_path / "bag", topics, version)
    whole = sorted(read_bag(bag), key=lambda message: message[1])
    clip = merge(tmp_path / name, bag, "--start", "10s", "--end", "20s")
    (latched,) = [message for message in whole if message[:2] == ("/map", SECOND)]
    assert read_bag(clip) == [
        ("/map", 10 * SECOND, *latched[2:]),
        *[message for message in whole if 10 * SECOND <= message[1] <= 20 * SECOND],
    ]
    with Reader(clip) as reader:
        assert (reader.start_time, reader.end_time - 1) == (10 * SECOND, 20 * SECOND)
        assert reader.message_count == sum(1 for _ in reader.messages())
        assert reader.topics["/map"].msgcount == 2

    others = [
        merge(tmp_path / "before.mcap", bag, "--end", "12s"),
        merge(tmp_path / "after.mcap", bag, "--start", "18s"),
    ]
    assert read_bag(merge(tmp_path / "joined", clip, *others)) == whole


def test_an_empty_clip_is_a_bag_too(tmp_path):
    bag = write_bag(tmp_path / "bag", {"/n": ([VOLATILE], {1: text(1)})})
    with Reader(merge(tmp_path / "clip", bag, "--start", "5s")) as reader:
        assert (list(reader.topics), reader.message_count) == (["/n"], 0)


@pytest.mark.parametrize("version", [8, 9])
@pytest.mark.parametrize(
    ("profiles", "times"),
    [
        ([qos(depth=0)], [9]),
        ([qos(depth=3)], [7, 8, 9]),
        ([qos(), qos()], [8, 9]),
        ([qos(depth=100, lifespan=QosTime(2, 500))], [8, 9]),
        ([qos(), VOLATILE], []),
        ([], []),
    ],
)
def test_qos_says_what_is_latched(tmp_path, version, profiles, times):
    topics = {"/a": (profiles, {n: text(n) for n in range(10)})}
    assert carried(write_bag(tmp_path / "bag", topics, version), "/a") == times


@pytest.mark.parametrize(("topic", "profile"), [("/tf", VOLATILE), ("/tf_static", qos())])
def test_each_frame_s_last_transform(tmp_path, topic, profile):
    def transforms(children):
        each = [make("geometry_msgs/msg/TransformStamped", child_frame_id=c) for c in children]
        return make("tf2_msgs/msg/TFMessage", transforms=each)

    messages = dict(enumerate(map(transforms, ["a", "bc", "a", "b", "d", "d"])))
    assert carried(write_bag(tmp_path / "bag", {topic: ([profile], messages)}), topic) == [
        1,
        2,
        3,
        5,
    ]


def test_markers_honour_deletions_and_lifetimes(tmp_path):
    def marker(ns, number, action=0, seconds=0):
        lifetime = make("builtin_interfaces/msg/Duration", sec=seconds)
        name = "visualization_msgs/msg/Marker"
        return make(name, ns=ns, id=number, action=action, lifetime=lifetime)

    markers = [
        marker("a", 1),
        marker("", 0, action=3),
        marker("a", 2),
        marker("b", 2),
        marker("b", 0, action=3),
        marker("a", 3),
        marker("a", 3, action=2),
        marker("a", 4, seconds=1),
        marker("a", 5, seconds=5),
    ]
    arrays = [make("visualization_msgs/msg/MarkerArray", markers=[each]) for each in markers]
    topics = {"/one": ([], dict(enumerate(markers))), "/many": ([], dict(enumerate(arrays)))}
    bag = write_bag(tmp_path / "bag", topics)
    assert carried(bag, "/one") == carried(bag, "/many") == [2, 8]


def test_another_program_s_video_from_its_keyframe(tmp_path):
    schema = ("foxglove_msgs/CompressedVideo", "ros1msg", "uint8[] data\nstring format")
    with record(tmp_path / "run.mcap", chunk_size=100) as recorder:
        channel = recorder.channel("/video", "ros1", schema)
        for n in range(10):
            picture = b"\x65" if n % 4 == 2 else b"\x41"  # IDR, or not
            frame = b"\6\0\0\0" + b"\0\0\0\1" + picture + b"\x88" + b"\4\0\0\0h264"
            recorder.log(channel, n * SECOND, frame)
    assert carried(tmp_path / "run.mcap", "/video") == [6, 7, 8, 9]


def test_restamped_repeats_go_only_when_asked(tmp_path):
    latched = {"offered_qos_profiles": "- depth: 2\n  durability: transient_local"}
    files = [
        [("/map", 0, "a"), ("/map", 1, "b"), ("/n", 2, "x")],
        [("/map", 2, "a"), ("/map", 2, "b"), ("/n", 2, "x"), ("/map", 3, "b")],
        [("/map", 5, "b"), ("/map", 5, "b"), ("/map", 5, "c"), ("/n", 6, "x")],
        [("/n", 7, "x"), ("/map", 8, "c")],
    ]
    (tmp_path / "bag").mkdir()
    for n, messages in enumerate(files):
        with record(tmp_path / f"bag/{9 - n}.mcap") as recorder:
            ids = {"/map": recorder.channel("/map", metadata=latched), "/n": recorder.channel("/n")}
            for topic, time, value in messages:
                recorder.log(ids[topic], time, {"value": value})

    def merged(*options):
        found = stock_messages(merge(tmp_path / "out.mcap", tmp_path / "bag", *options))
        return sorted((topic, m.log_time, json.loads(m.data)["value"]) for topic, m in found)

    assert merged() == sorted(message for file in files for message in file)
    assert merged("--drop-repeats") == sorted(files[0] + files[1][2:] + files[2][2:] + files[3])


def test_a_bag_mixed_with_other_encodings_does_not_claim_to_be_one(tmp_path, samples):
    bag = write_bag(tmp_path / "bag", {"/n": ([VOLATILE], {1: text(1)})})
    mixed = merge(tmp_path / "mixed", bag, samples / "sdk-a.mcap")
    (file,) = mixed.iterdir()
    assert profile_of(file) == "tailrace"
    assert read_bag(merge(tmp_path / "only", bag, samples / "sdk-a.mcap", "-t", "/n")) == read_bag(
        bag
    )


def profile_of(path):
    with path.open("rb") as file:
        return make_reader(file).get_header().profile


CORPUS = SHARED / "corpus"
SOUND = [path for path in sorted(CORPUS.rglob("*.mcap")) if path.name != "2024-05-15.mcap"]


@needs_shared
@pytest.mark.parametrize("path", SOUND, ids=lambda path: path.name)
def test_a_corpus_file_cut_in_two_and_joined_again(tmp_path, path):
    def content(source):
        found = sorted(stock_messages(source), key=lambda pair: pair[1].log_time)
        return [(topic, replace(message, channel_id=0)) for topic, message in found]

    whole = content(path)
    times = [message.log_time for _, message in whole] or [0]
    clips = [tmp_path / "late.mcap", tmp_path / "early.mcap"]
    joined = tmp_path / "joined.mcap"
    for arguments in [
        (path, "--start", times[len(times) // 3], "-o", clips[0]),
        (path, "--end", times[len(times) * 2 // 3], "-o", clips[1]),
        (*clips, "-o", joined),
    ]:
        assert run("merge", *arguments).status == 0
    assert content(joined) == whole
    assert profile_of(joined) == (profile_of(path) if "ros" in profile_of(path) else "tailrace")


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "ros2-rosbag2/wbag",
        "ros2-rosbag2/talker/talker.mcap",
        "Extelligence-ai-bagel/mcap",
        "Extelligence-ai-bagel/mcap_zstd",
        "ros-event-camera-event_camera_py/test_events_2/test_events_2_0.mcap",
        "rerun-io-rerun/rosbag2_2025_09_10-13_03_56_0.mcap",
    ],
)
def test_rosbags_reads_a_merged_corpus_bag(tmp_path, name):
    def content(path):
        with Reader(path) as reader:
            found = [(time, c.topic, c.msgtype, bytes(data)) for c, time, data in reader.messages()]
        return sorted(message for message in found if message[1] != "/tailrace/runs")

    whole = content(CORPUS / name)
    assert whole
    assert content(merge(tmp_path / "bag", CORPUS / name)) == whole
