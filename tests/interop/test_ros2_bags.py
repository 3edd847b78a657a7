"""ROS 2 bags in SQLite, and bag folders, as rosbags writes and reads them."""

import re
import shutil
import sqlite3
import struct
from contextlib import closing

import numpy
import pytest
import zstandard
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from command import ROOT, cat, info, merge, run, succeed, topic_counts
from containers import (
    check_cuts_give_a_start,
    check_damage_never_crashes,
    check_slices_equal_whole,
    read_in_slices,
)
from follower import following
from recordings import numbers, record

SECOND = 10**9
COUNT = "test_msgs/msg/Count"
DEFINITION = "int32 n\nstring pad\n"
HUMBLE = get_typestore(Stores.ROS2_HUMBLE)
LATCHED = "- history: 1\n  depth: 2\n  reliability: 1\n  durability: 1"


def payload(n, pad=20):
    return b"\0\1\0\0" + struct.pack("<iI", n, pad + 1) + b"x" * pad + b"\0"


def write_bag(path, mode="NONE", storage="SQLITE3", count=600, pad=20):
    """Message n is logged at n seconds: the first three on /map, the rest on /n."""
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    writer.set_custom_data("site", "pier: 7")
    with writer:
        topics = [
            writer.add_connection(topic, COUNT, msgdef=DEFINITION, rihs01="RIHS01_" + "0" * 64)
            for topic in ("/map", "/n", "/silent")
        ]
        for n in range(count):
            writer.write(topics[n >= 3], n * SECOND, payload(n, pad))
    return path


def old_database(path, topics, journal="MEMORY"):
    """As rosbag2 made one up to Humble: with no definitions. Each statement is a commit."""
    path.parent.mkdir(exist_ok=True)
    database = sqlite3.connect(path, timeout=0, isolation_level=None)
    database.executescript(f"""
        PRAGMA journal_mode = {journal}; PRAGMA synchronous = OFF;
        CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format,
                            offered_qos_profiles);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);
        CREATE INDEX timestamp_idx ON messages(timestamp)""")
    database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', ?)", topics)
    return closing(database)


def insert(database, topic_id, time, data):
    database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", (topic_id, time, data))


def close_bag(folder):
    (folder / "metadata.yaml").write_text("rosbag2_bagfile_information: {relative_file_paths: []}")


@pytest.fixture
def msg_path(tmp_path):
    (tmp_path / "src/test_msgs/msg").mkdir(parents=True)
    (tmp_path / "src/test_msgs/msg/Count.msg").write_text(DEFINITION)
    return "--msg-path", tmp_path / "src"


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
@pytest.mark.parametrize("mode", ["NONE", "FILE", "MESSAGE"])
def test_every_message_comes_back_and_merges_into_a_bag(tmp_path, storage, mode):
    bag = write_bag(tmp_path / "bag", mode, storage, pad=5000)
    (bag / "notes.txt").write_text("windy")
    (bag / "battery.csv").write_text("time,volts\n1715761800,24\n")
    before = sorted(bag.iterdir())
    assert [(line["topic"], line["log_time"], line["message"]) for line in cat(bag)] == [
        ("/map" if n < 3 else "/n", n * SECOND, {"n": n, "pad": "x" * 5000}) for n in range(600)
    ]
    assert topic_counts(bag) == {"/map": 3, "/n": 597, "/silent": 0}
    assert cat(bag, "--follow") == cat(bag)
    assert sorted(bag.iterdir()) == before

    with Reader(merge(tmp_path / "out", bag)) as reader:
        assert reader.storage.metadata.custom == {"site": "pier: 7"}
        found = [(t, bytes(data)) for c, t, data in reader.messages() if c.msgtype == COUNT]
    assert found == [(n * SECOND, payload(n, 5000)) for n in range(600)]


@pytest.fixture
def lone(tmp_path):
    """A finished file, away from its folder."""
    return shutil.copy(write_bag(tmp_path / "bag", pad=200) / "bag.db3", tmp_path / "lone.db3")


def test_slices_equal_the_whole(lone):
    check_slices_equal_whole(lone, 600)


def test_cut_short(lone):
    check_cuts_give_a_start(lone)


def test_random_damage(lone):
    check_damage_never_crashes(lone)


@pytest.mark.parametrize("options", [(), ("--follow",)])
def test_standard_input(lone, options):
    assert numbers(succeed("cat", "-", *options, input=lone.read_bytes()).objects) == list(
        range(600)
    )


def test_a_damaged_page_costs_little_more_than_itself(lone):
    content = bytearray(lone.read_bytes())
    page = content.index(payload(300, 200)) // 4096 * 4096
    content[page : page + 4096] = b"\xff" * 4096
    lone.write_bytes(content)
    outcome = run("cat", lone)
    first, last = map(int, re.findall(r"the rows (\d+) to (\d+)", outcome.one_line(3))[0])
    assert numbers(outcome.objects) == [n for n in range(600) if not first <= n + 1 <= last]
    assert last - first < 25


def test_rows_that_were_deleted_leave_no_fault(lone):
    with closing(sqlite3.connect(lone)) as database, database:
        database.execute("DELETE FROM messages WHERE id % 7 = 1")
    close_bag(lone.parent)
    assert numbers(cat(lone)) == [n for n in range(600) if n % 7]


@pytest.mark.parametrize("journal", ["MEMORY", "DELETE", "WAL"])
def test_following_never_makes_the_recorder_wait(tmp_path, msg_path, journal):
    """The writer has no patience: any lock of ours would fail its commit."""
    path = tmp_path / "bag/bag_0.db3"
    with (
        old_database(path, [("/n", COUNT, "")], journal) as database,
        following(path.parent, *msg_path) as follower,
    ):
        taken = []
        for n in range(3000):
            insert(database, 1, n, payload(n, 9000 if n % 100 == 0 else 20))
            if n % 500 == 499:
                taken += follower.take(400)
        outcome = run("cat", path, *msg_path)
        assert "unfinished" in outcome.one_line(0)
        assert numbers(outcome.objects) == list(range(3000))
        close_bag(path.parent)
        assert taken + follower.rest() == list(range(3000))


def test_a_split_is_finished_once_the_next_has_begun(tmp_path):
    for n in range(2):
        with old_database(tmp_path / f"bag_{n}.db3", [("/n", "std_msgs/msg/Int8", "")]) as database:
            insert(database, 1, n, b"\0\1\0\0\7")
    outcome = run("cat", tmp_path)
    assert "bag_1.db3: unfinished" in outcome.one_line(0)
    assert [line["message"] for line in outcome.objects] == [{"data": 7}] * 2


def test_clips_carry_latched_and_keyed_state_and_play(tmp_path, msg_path):
    tf = "tf2_msgs/msg/TFMessage"
    topics = [("/map", COUNT, LATCHED), ("/n", COUNT, ""), ("/tf", tf, ""), ("/tf_static", tf, "")]
    bag = tmp_path / "bag"
    with old_database(bag / "bag_0.db3", topics) as database:
        for n, child in enumerate("aba"):
            message = example(tf)
            message.transforms[0].child_frame_id = child
            insert(database, 3, n * SECOND, bytes(HUMBLE.serialize_cdr(message, tf)))
        for n in range(30):
            insert(database, 1 if n < 3 else 2, n * SECOND, payload(n))
    close_bag(bag)
    latches = {"/map": 2, "/n": 0, "/tf": 0, "/tf_static": 1}
    assert read_in_slices(bag / "bag_0.db3")["latches"] == latches

    late = merge(tmp_path / "late", bag, "--start", "10s", *msg_path)
    early = merge(tmp_path / "early", bag, "--end", "20s", *msg_path)
    assert numbers(cat(late, "-t", "/map")) == [1, 2]
    assert [line["log_time"] // SECOND for line in cat(late, "-t", "/tf")] == [1, 2]
    assert cat(merge(tmp_path / "joined.mcap", late, early)) == cat(bag, *msg_path)


def test_a_merge_defines_its_types_for_other_readers(tmp_path):
    name = "nav_msgs/msg/Odometry"
    with old_database(tmp_path / "bag/bag_0.db3", [("/odom", name, "")]) as database:
        insert(database, 1, 1, bytes(HUMBLE.serialize_cdr(example(name), name)))
    close_bag(tmp_path / "bag")
    with AnyReader([merge(tmp_path / "out", tmp_path / "bag")]) as reader:
        ((connection, _, data),) = reader.messages(reader.topics["/odom"].connections)
        assert reader.deserialize(data, connection.msgtype).twist.twist.angular.z == 3


def example(name):
    fields = HUMBLE.fielddefs[name][1]
    return HUMBLE.types[name](**{field: example_of(*kind) for field, kind in fields})


def example_of(kind, detail):
    if kind.name == "NAME":
        return example(detail)
    if kind.name == "BASE":
        return {"string": "text", "bool": True}.get(detail[0], 3)
    (item_kind, item), count = detail
    items = [example_of(item_kind, item) for _ in range(count if kind.name == "ARRAY" else 1)]
    if item_kind.name == "NAME" or item[0] == "string":
        return items
    return numpy.array(items, {"byte": "uint8", "char": "uint8"}.get(item[0], item[0]))


def test_standard_types_read_as_with_their_own_definitions(tmp_path):
    table = (ROOT / "src/source/ros/standard_types.cc").read_text()
    names = [f"{package}/msg/{name}" for package, name in re.findall(r'{"(\w+)/(\w+)"', table)]
    assert len(names) > 100
    with (
        old_database(tmp_path / "old/old.db3", [(f"/{name}", name, "") for name in names]) as old,
        Writer(tmp_path / "new", version=9) as new,
    ):
        for n, name in enumerate(names, start=1):
            data = bytes(HUMBLE.serialize_cdr(example(name), name))
            insert(old, n, n, data)
            new.write(new.add_connection(f"/{name}", name, typestore=HUMBLE), n, data)
    close_bag(tmp_path / "old")
    assert cat(tmp_path / "old") == cat(tmp_path / "new")


def test_msg_files_are_found_with_what_they_use(tmp_path):
    with old_database(tmp_path / "bag/bag.db3", [("/a", "mine/msg/Outer", "")]) as database:
        insert(database, 1, 1, b"\0\1\0\0" + struct.pack("<iIi", 5, 6, 7))
    close_bag(tmp_path / "bag")
    outcome = run("cat", tmp_path / "bag")
    assert "does not define mine/msg/Outer; give --msg-path" in outcome.one_line(0)
    assert outcome.objects[0]["message"] is None

    files = {
        "one/mine/msg/Outer.msg": "\ufeffint8 LOW=1\r\nbuiltin_interfaces/Time at\r\nInner[1] in",
        "one/other/msg/Inner.msg": "string wrong",
        "two/share/mine/msg/Inner.msg": "int32 n 4 # A default",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    (line,) = cat(tmp_path / "bag", "--msg-path", tmp_path / "one", "--msg-path", tmp_path / "two")
    assert line["message"] == {"at": {"sec": 5, "nanosec": 6}, "in": [{"n": 7}]}
    assert run("cat", tmp_path / "bag", "--msg-path", tmp_path / "three").status == 2


def test_mcap_tells_the_store_what_is_latched_and_takes_msg_files(tmp_path, msg_path):
    with record(tmp_path / "run.mcap") as recorder:
        qos = {"offered_qos_profiles": LATCHED}
        channel = recorder.channel("/map", "cdr", (COUNT, "ros2msg", ""), metadata=qos)
        recorder.log(channel, 1, payload(1))
    assert read_in_slices(tmp_path / "run.mcap")["latches"] == {"/map": 2}
    assert numbers(cat(tmp_path / "run.mcap", *msg_path)) == [1]


def test_a_file_that_was_decompressed_beside_itself_counts_once(tmp_path):
    bag = write_bag(tmp_path / "bag", "FILE")
    packed = (bag / "bag.db3.zstd").read_bytes()
    (bag / "bag.db3").write_bytes(zstandard.ZstdDecompressor().decompressobj().decompress(packed))
    assert numbers(cat(bag)) == list(range(600))


def test_what_is_wrong_with_a_folder_is_named(tmp_path):
    bag = write_bag(tmp_path / "bag")
    yaml = bag / "metadata.yaml"
    assert "name the folder" in run("cat", yaml).one_line(1)
    text = yaml.read_text()
    for encoding in ("utf-8-sig", "utf-16"):
        yaml.write_text(text.replace("- bag.db3", "- bag/bag.db3\n  - gone.db3"), encoding)
        assert "it lists gone.db3, which is missing" in run("info", bag).one_line(3)
    yaml.write_text(text + "\n\t[")
    outcome = run("cat", bag)
    assert "the bag was read without it" in outcome.one_line(0)
    assert len(outcome.objects) == 600
    yaml.write_text("some: other program's")
    assert info(bag)["sources"][0]["state"] == "finished"


def test_another_database_is_no_bag(tmp_path):
    write_bag(tmp_path / "bag")
    with closing(sqlite3.connect(tmp_path / "bag/map.sqlite")) as database:
        database.execute("CREATE TABLE nodes(id)")
    assert "not a ROS 2 bag" in run("info", tmp_path / "bag/map.sqlite").one_line(1)
    assert len(cat(tmp_path / "bag")) == 600
